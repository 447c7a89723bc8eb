"""Logistic regression.

The likelihood of a logistic model gives a convex loss with gradient Xᵀu and Hessian XᵀWX, so each
Newton step is a weighted least-squares fit. On separable data the loss has no minimum.
"""

import sympy

from derivations.engine import (
    BINARY,
    POSITIVE,
    SIGN,
    Cited,
    Derivation,
    Eq,
    Exercise,
    Ne,
    Product,
    Sum,
    apply,
    at,
    at_least,
    at_most,
    define,
    diag,
    diff,
    equals,
    exp,
    function,
    half,
    identity,
    indicator,
    indices,
    inverse,
    less_than,
    log,
    main,
    matrix,
    more_than,
    norm,
    scalar,
    sizes,
    vector,
)

# The model. The solver is lambdified from these two lines, and from the results below.
_y, _z = sympy.symbols("y z", real=True)
probability = sympy.Lambda(_z, sympy.exp(_z) / (1 + sympy.exp(_z)))
loss = sympy.Lambda((_y, _z), sympy.log(1 + sympy.exp(-_y * _z)))

s, Y = scalar("s"), scalar("Y", SIGN)
sigma = function("sigma", [s], probability)

other_class = Derivation(
    "The probability of the other class",
    1 - sigma(s),
    equals((1 + exp(s) - exp(s)) / (1 + exp(s)), "take a common denominator"),
    equals(1 / (1 + exp(s)), "the exponentials in the numerator cancel"),
    equals(sigma(-s), "multiply above and below by exp(−s)"),
)

probabilities_sum_to_one = Derivation(
    "The two probabilities sum to 1",
    sigma(s) + sigma(-s),
    equals(exp(s) / (1 + exp(s)) + 1 / (1 + exp(s)), "insert both"),
    equals(1, "the numerators add up to the denominator"),
)

log_odds = Derivation(
    "The score is the log-odds",
    log(sigma(s) / (1 - sigma(s))),
    equals(log(exp(s)), "the two denominators cancel"),
    equals(s, "log undoes exp"),
)

either_label = Derivation(
    "One formula for both labels",
    indicator(Eq(Y, 1)) * sigma(s) + indicator(Eq(Y, -1)) * sigma(-s),
    equals(sigma(Y * s), "the label is the sign that the score needs"),
    equals(1 / (1 + exp(-Y * s)), "divide above and below by the exponential"),
)

n, p = sizes("n p")
(i,) = indices("i", n)
j, k = indices("j k", p + 1)
X, y, beta = matrix("X", n, p + 1), vector("y", n, SIGN), vector("beta", p + 1)
z = define("z", X @ beta)

intercept = Derivation(
    "A column of ones carries the intercept",
    z[i],
    equals(Sum(X[i, j] * beta[j], j), "write out row i of Xβ"),
    equals(beta[1] + Sum(X[i, j] * beta[j], j, where=Ne(j, 1)), "the first column is all ones"),
    assuming=[Eq(X[i, 1], 1)],
)

L = define("L", Sum(apply(loss, y[i], z[i]), i))

log_likelihood = Derivation(
    "The log-likelihood is minus the loss",
    log(Product(sigma(y[i] * z[i]), i)),
    equals(log(Product(1 / (1 + exp(-y[i] * z[i])), i)), "insert each row's probability"),
    equals(Sum(log(1 / (1 + exp(-y[i] * z[i]))), i), "the logarithm of a product is a sum"),
    equals(
        -Sum(log(1 + exp(-y[i] * z[i])), i), "turning a fraction over flips its logarithm's sign"
    ),
    equals(-L, "that sum is the loss"),
)

v = define("v", exp(-y[i] * z[i]), i)
slope = sympy.Lambda((_y, _z), loss.expr.diff(_z))
u = define("u", apply(slope, y[i], z[i]), i)
w = define("w", v[i] / (1 + v[i]) ** 2, i)
W = define("W", diag(w))

odds_derivative = Derivation(
    "How one row responds to a coefficient",
    diff(v[i], beta[j]),
    equals(-y[i] * v[i] * diff(z[i], beta[j]), "the chain rule for exp"),
    equals(-y[i] * v[i] * X[i, j], "the score is linear in β"),
)

gradient_entry = Derivation(
    "One entry of the gradient",
    diff(L, beta[j]),
    equals(Sum(diff(log(1 + v[i]), beta[j]), i), "differentiate term by term"),
    equals(Sum(1 / (1 + v[i]) * diff(v[i], beta[j]), i), "the chain rule for log"),
    equals(-Sum(y[i] * v[i] / (1 + v[i]) * X[i, j], i), "insert the derivative of vᵢ"),
    equals(Sum(X[i, j] * u[i], i), "minus the fraction is uᵢ"),
)

gradient = Derivation(
    "The gradient", diff(L, beta), equals(X.T @ u, "those sums are the entries of a product")
)

residual_derivative = Derivation(
    "Where the weights come from",
    diff(u[i], beta[k]),
    equals(-y[i] / (1 + v[i]) ** 2 * diff(v[i], beta[k]), "the quotient rule"),
    equals(y[i] ** 2 * v[i] / (1 + v[i]) ** 2 * X[i, k], "insert the derivative of vᵢ"),
    equals(w[i] * X[i, k], "yᵢ² = 1, because each label is −1 or 1"),
)

hessian_entry = Derivation(
    "One entry of the Hessian",
    diff(L, beta[j], beta[k]),
    equals(Sum(X[i, j] * diff(u[i], beta[k]), i), "differentiate the gradient's entry"),
    equals(Sum(X[i, j] * w[i] * X[i, k], i), "insert the derivative of uᵢ"),
)

hessian = Derivation(
    "The Hessian",
    diff(L, beta, beta),
    equals(X.T @ W @ X, "the weight of row i stands between two copies of that row"),
)

d = vector("d", p + 1)

convexity = Derivation(
    "The loss curves upward in every direction",
    d.T @ diff(L, beta, beta) @ d,
    equals(d.T @ X.T @ W @ X @ d, "insert the Hessian"),
    equals(Sum(w[i] * (X[i].T @ d) ** 2, i), "W is diagonal"),
    at_least(0, "each term is a positive weight times a square"),
)

second_order_condition = Cited(
    "The second-order condition for convexity",
    "A twice differentiable function whose Hessian is positive semidefinite everywhere is convex, "
    "and each point where its gradient is zero is a global minimum.",
)

t = vector("t", n, BINARY)
q = define("q", sigma(z[i]), i)
E = define("E", -Sum(t[i] * log(q[i]) + (1 - t[i]) * log(1 - q[i]), i))

binary_coding = Derivation(
    "Labels 0 and 1 give the same loss",
    E,
    equals(
        Sum(t[i] * log(1 + exp(-z[i])) + (1 - t[i]) * log(1 + exp(z[i])), i),
        "insert both probabilities",
    ),
    equals(Sum(log(1 + exp(-(2 * t[i] - 1) * z[i])), i), "one of the two terms is always 0"),
    equals(at(L, y, 2 * t - 1), "2tᵢ − 1 is the label as −1 or 1"),
)

binary_gradient = Derivation(
    "The gradient for labels 0 and 1",
    diff(E, beta),
    equals(diff(Sum(log(1 + exp(z[i])) - t[i] * z[i], i), beta), "collect the terms in tᵢ"),
    equals(Sum((q[i] - t[i]) * X[i], i), "the derivative of log(1 + exp(z)) is σ(z)"),
    equals(X.T @ (q - t), "stack the rows"),
)

strength = scalar("lambda", POSITIVE)
J = define("J", L + strength / 2 * norm(beta) ** 2)

ridge_gradient = Derivation(
    "The gradient with a ridge penalty",
    diff(J, beta),
    equals(gradient.result + strength * beta, "the gradient of ½‖β‖² is β"),
)

ridge_hessian = Derivation(
    "The Hessian with a ridge penalty",
    diff(J, beta, beta),
    equals(hessian.result + strength * identity(p + 1), "the penalty adds λ to the diagonal"),
)

newton_step = Derivation(
    "The Newton step",
    beta - inverse(diff(L, beta, beta)) @ diff(L, beta),
    equals(beta - inverse(X.T @ W @ X) @ X.T @ u, "insert the Hessian and the gradient"),
)

r = define("r", X @ beta - inverse(W) @ u)

irls = Derivation(
    "The Newton step is a weighted least-squares fit",
    newton_step.result,
    equals(
        inverse(X.T @ W @ X) @ (X.T @ W @ X @ beta - X.T @ u),
        "write β as (XᵀWX)⁻¹XᵀWXβ, and factor",
    ),
    equals(inverse(X.T @ W @ X) @ X.T @ W @ (X @ beta - inverse(W) @ u), "factor out XᵀW"),
    equals(inverse(X.T @ W @ X) @ X.T @ W @ r, "the bracket is the working response r"),
)

separation = Derivation(
    "Along a separating direction the loss always falls",
    d.T @ diff(L, beta),
    equals(Sum(u[i] * X[i].T @ d, i), "insert the gradient"),
    equals(-Sum(v[i] / (1 + v[i]) * (y[i] * X[i].T @ d), i), "write out uᵢ"),
    less_than(0, "both factors are positive in every row, so the gradient is never zero"),
    assuming=[y[i] * X[i].T @ d > 0],
)

loss_is_positive = Derivation(
    "The loss never reaches zero",
    L,
    equals(Sum(log(1 + v[i]), i), "write it in terms of vᵢ"),
    more_than(0, "each logarithm is of a number above 1"),
)

slope_exercise = Exercise(
    "Write the slope of the logistic curve in terms of its height.",
    diff(sigma(s), s),
    equals(exp(s) / (1 + exp(s)) ** 2, "the quotient rule"),
    equals(sigma(s) * (1 - sigma(s)), "split the fraction into the two probabilities"),
)

weight_exercise = Exercise(
    "Show that no row's weight is above 1/4.",
    w[i],
    equals(q[i] * (1 - q[i]), "the weight is the same for either label"),
    equals(1 / 4 - (q[i] - half) ** 2, "complete the square"),
    at_most(1 / 4, "a square is not negative"),
)

calibration_exercise = Exercise(
    "Show that, at the minimum, the fitted probabilities add up to the number of ones.",
    Sum(q[i], i),
    equals(Sum(t[i], i) + Sum(X[i, 1] * (q[i] - t[i]), i), "the first column is all ones"),
    equals(Sum(t[i], i), "the second sum is the first entry of the gradient, which is zero"),
    assuming=[Eq(X[i, 1], 1), Eq((X.T @ (q - t))[1], 0)],
)

if __name__ == "__main__":
    main()
