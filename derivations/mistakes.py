"""Common mistakes.

Each of these has appeared in a published tutorial. The wrong form is refuted by a computed
counterexample, and the correction that follows it is proved.
"""

from derivations import logistic, svm
from derivations.engine import (
    NONNEGATIVE,
    POSITIVE,
    Derivation,
    Eq,
    Exercise,
    Mistake,
    Product,
    Sum,
    at_most,
    cases,
    define,
    diff,
    equals,
    exp,
    function,
    indices,
    inverse,
    log,
    main,
    more_than,
    scalar,
    vector,
)
from derivations.logistic import L, W, X, beta, i, j, n, p, r, sigma, u, y, z

features, slopes, offset = vector("x", p), vector("theta", p), scalar("b")
score = define("s", offset + features.T @ slopes)

numerator = Mistake(
    "The score in the numerator",
    1 - 1 / (1 + exp(score)),
    equals(features.T @ slopes / (1 + exp(score)), "as published"),
)
numerator_corrected = Derivation(
    "The numerator is the exponential",
    numerator.start,
    equals(exp(score) / (1 + exp(score)), "take a common denominator"),
)

likelihood_sign = Mistake(
    "The loss, called the log-likelihood",
    log(Product(sigma(y[i] * z[i]), i)),
    equals(Sum(log(1 + exp(-y[i] * z[i])), i), "as published"),
)
likelihood_sign_corrected = Derivation(
    "That sum is the negative log-likelihood",
    likelihood_sign.start,
    equals(-likelihood_sign.result, "turning a fraction over flips its logarithm's sign"),
)

slipped = define("g", exp(y[i] * z[i]), i)

exponent_sign = Mistake(
    "A lost sign in the gradient's exponent",
    diff(L, beta[j]),
    equals(-Sum(X[i, j] * y[i] * slipped[i] / (1 + slipped[i]), i), "as published"),
)
exponent_sign_corrected = Derivation(
    "The exponent is negative",
    exponent_sign.start,
    equals(-Sum(X[i, j] * y[i] * logistic.v[i] / (1 + logistic.v[i]), i), "the chain rule"),
)
exponent_sign_hidden = Derivation(
    "The weights hide the slip",
    slipped[i] / (1 + slipped[i]) ** 2,
    equals(logistic.w[i], "multiply above and below by vᵢ²"),
)

(other,) = indices("k", p + 1)
exponent_sign_curvature = Derivation(
    "But the wrong gradient's derivative is minus the Hessian",
    diff(exponent_sign.result, beta[other]),
    equals(
        -Sum(X[i, j] * y[i] ** 2 * slipped[i] / (1 + slipped[i]) ** 2 * X[i, other], i),
        "the quotient rule; no second minus comes down from the exponent",
    ),
    equals(-Sum(X[i, j] * logistic.w[i] * X[i, other], i), "yᵢ² = 1, and the fraction is wᵢ"),
)

gradient_length = Mistake(
    "A gradient with n entries", diff(L, beta)[i], equals((X.T @ u)[i], "as published")
)
gradient_length_corrected = Derivation(
    "The gradient has p + 1 entries",
    diff(L, beta)[j],
    equals(Sum(X[i, j] * u[i], i), "one for each coefficient; the rows are summed over"),
)

missing_inverse = Mistake(
    "IRLS without the inverse",
    logistic.newton_step.result,
    equals(X.T @ W @ X @ X.T @ W @ r, "as published"),
)
missing_inverse_corrected = Derivation(
    "IRLS solves a system",
    missing_inverse.start,
    equals(inverse(X.T @ W @ X) @ X.T @ W @ r, "factor out the inverse"),
)

t = scalar("t")
cubic = function("q", [t], t**3 - 2 * t + 2)
cubic_slope = function("q'", [t], diff(cubic(t), t))
newton = function("N", [t], t - cubic(t) / cubic_slope(t))

always_converges = Mistake(
    "Newton's iterates always approach a root",
    abs(cubic(newton(t))),
    at_most(abs(cubic(t)), "as published: each step improves on the last"),
)
always_converges_corrected = Derivation(
    "From 0 they cycle",
    newton(newton(0)),
    equals(newton(1), "the first step goes from 0 to 1"),
    equals(0, "and the second goes back"),
)

overflow = Mistake(
    "exp(z)/(1 + exp(z)) as code",
    710,
    at_most(1024 * log(2), "as published: exp(710) must fit in a float64, which is below 2¹⁰²⁴"),
)
small = define("h", exp(-abs(t)))
overflow_corrected = Derivation(
    "A form in which no exponential is above 1",
    sigma(t),
    equals(
        cases((1 / (1 + small), t > 0), otherwise=small / (1 + small)), "divide by exp(t) if t > 0"
    ),
)

(k,) = indices("k", n)
_stationary = Eq(svm.w, svm.soft.dual.way_back[svm.w])

stray_index = Mistake(
    "A stray index in the decision function",
    svm.w.T @ svm.phi(svm.x),
    equals(Sum(svm.alpha[i] * y[i] * svm.K(svm.X[k], svm.X[i]), i), "as published"),
    assuming=[_stationary],
)
stray_index_corrected = Derivation(
    "The kernel takes the new point",
    stray_index.start,
    equals(Sum(svm.alpha[i] * y[i] * svm.K(svm.x, svm.X[i]), i), "insert w"),
    assuming=[_stationary],
)

# One row at the hard margin's optimum: its score m = y f(x), and its multiplier.
m, multiplier = scalar("m"), scalar("alpha", NONNEGATIVE)
_optimal = [m >= 1, Eq(multiplier * (m - 1), 0)]

margin_equality = Mistake(
    "Margin constraints as equations", m, equals(1, "as published"), assuming=_optimal
)
margin_equality_corrected = Derivation(
    "Equality holds where the multiplier is positive",
    m,
    equals(1, "divide complementary slackness by α"),
    assuming=[Eq(scalar("alpha", POSITIVE) * (m - 1), 0)],
)

positive_multipliers = Mistake(
    "Every multiplier is positive", multiplier, more_than(0, "as published"), assuming=_optimal
)
excess = scalar("epsilon", POSITIVE)
positive_multipliers_corrected = Derivation(
    "A row that clears the margin by ε has the multiplier 0",
    multiplier,
    equals(0, "divide complementary slackness by ε"),
    assuming=[Eq(multiplier * excess, 0)],
)

# Two rows of opposite classes, Δ apart, share one multiplier.
apart = scalar("Delta", POSITIVE)
two_row_dual = define("D", 2 * multiplier - apart**2 * multiplier**2 / 2)

hard_margin_bound = Mistake(
    "The bound C in the hard margin's dual",
    multiplier,
    at_most(svm.C, "as published"),
    assuming=[Eq(diff(two_row_dual, multiplier), 0)],
)
hard_margin_bound_corrected = svm.soft.entries["bound_mu"]

slip_exercise = Exercise(
    "The gradient with the lost sign is the true gradient of something. Of what?",
    exponent_sign.result,
    equals(-Sum(diff(slipped[i], beta[j]) / (1 + slipped[i]), i), "recognise the derivative of gᵢ"),
    equals(
        diff(-Sum(log(1 + slipped[i]), i), beta[j]), "the log-likelihood with each label flipped"
    ),
)

overflow_exercise = Exercise(
    "The loss log(1 + exp(t)) overflows at t = 710 too. Find an equal form that is safe there.",
    log(1 + exp(t)),
    equals(log(exp(t) * (exp(-t) + 1)), "factor out the larger term"),
    equals(t + log(1 + exp(-t)), "the logarithm of a product is a sum"),
)

if __name__ == "__main__":
    main()
