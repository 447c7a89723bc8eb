"""Softmax regression.

One score for each of K classes, turned into probabilities. The gradient and the Hessian have the
same form as in logistic regression, which is the case of two classes.
"""

from derivations import logistic
from derivations.engine import (
    Derivation,
    Eq,
    Exercise,
    Largest,
    Product,
    Sum,
    at_least,
    define,
    diag,
    diff,
    equals,
    exp,
    indicator,
    indices,
    labels,
    log,
    main,
    matrix,
    scalar,
    sizes,
    substitute,
    vector,
)

n, p, K = sizes("n p K")
(i,), (j, h), (k, m, r) = indices("i", n), indices("j h", p), indices("k m r", K)
X, B, y = matrix("X", n, p), matrix("B", p, K), vector("y", n, labels(K))
Z = define("Z", X @ B)
P = define("P", exp(Z[i, k]) / Sum(exp(Z[i, r]), r), i, k)
T = define("T", indicator(Eq(y[i], k)), i, k)
L = define("L", -Sum(log(P[i, y[i]]), i))

probabilities_sum_to_one = Derivation(
    "The probabilities sum to 1",
    Sum(P[i, k], k),
    equals(Sum(exp(Z[i, k]), k) / Sum(exp(Z[i, r]), r), "every class has the same denominator"),
    equals(1, "the two sums differ only in the name of their index"),
)

log_odds = Derivation(
    "The log-odds of two classes are linear in x",
    log(P[i, k] / P[i, m]),
    equals(Z[i, k] - Z[i, m], "the denominators cancel, and log undoes exp"),
    equals(Sum(X[i, j] * (B[j, k] - B[j, m]), j), "write out the scores"),
)

loss = Derivation(
    "The loss is the negative log-likelihood",
    -log(Product(P[i, y[i]], i)),
    equals(L, "the logarithm of a product is a sum"),
    equals(Sum(log(Sum(exp(Z[i, r]), r)) - Z[i, y[i]], i), "the logarithm of a quotient"),
    equals(
        Sum(log(Sum(exp(Z[i, r]), r)) - Sum(T[i, k] * Z[i, k], k), i),
        "row i of T is 1 at the true class and 0 elsewhere",
    ),
)

U = define("U", P - T)

gradient = Derivation(
    "The gradient",
    diff(L, B[j, k]),
    equals(
        Sum(exp(Z[i, k]) * X[i, j] / Sum(exp(Z[i, r]), r) - T[i, k] * X[i, j], i),
        "chain rule: this coefficient enters only the score of class k",
    ),
    equals(Sum(X[i, j] * (P[i, k] - T[i, k]), i), "the quotient is a probability"),
    equals((X.T @ U)[j, k], "a matrix product"),
)

same = indicator(Eq(k, m))
w = define("w", P[i, k] * (same - P[i, m]), i)

probability_slope = Derivation(
    "How a probability responds to a coefficient",
    diff(P[i, k], B[h, m]),
    equals(
        same * exp(Z[i, k]) * X[i, h] / Sum(exp(Z[i, r]), r)
        - exp(Z[i, k]) * exp(Z[i, m]) * X[i, h] / Sum(exp(Z[i, r]), r) ** 2,
        "quotient rule: the numerator moves only if k = m, the denominator always",
    ),
    equals(P[i, k] * (same - P[i, m]) * X[i, h], "each quotient is a probability"),
)

hessian = Derivation(
    "The Hessian has a block for each pair of classes",
    diff(L, B[j, k], B[h, m]),
    equals(Sum(X[i, j] * diff(P[i, k], B[h, m]), i), "differentiate the gradient; T is constant"),
    equals(Sum(X[i, j] * P[i, k] * (same - P[i, m]) * X[i, h], i), "the slope of a probability"),
    equals((X.T @ diag(w) @ X)[j, h], "a matrix product, with weights that depend on k and m"),
)

V = matrix("V", p, K)
D = define("D", X @ V)
mu = define("mu", Sum(P[i, k] * D[i, k], k), i)

convexity = Derivation(
    "The loss is convex: its curvature in any direction V is a sum of variances",
    Sum(V[j, k] * diff(L, B[j, k], B[h, m]) * V[h, m], j, k, h, m),
    equals(
        Sum(D[i, k] * P[i, k] * (same - P[i, m]) * D[i, m], i, k, m),
        "insert the Hessian; D = XV is the change in the scores",
    ),
    equals(Sum(Sum(P[i, k] * D[i, k] ** 2, k) - mu[i] ** 2, i), "μ is the mean change under P"),
    equals(Sum(P[i, k] * (D[i, k] - mu[i]) ** 2, i, k), "the probabilities sum to 1"),
    at_least(0, "probabilities times squares"),
)

hessian_product = Derivation(
    "The Hessian times a direction needs no block for each pair of classes",
    Sum(w[i] * D[i, m], m),
    equals(
        P[i, k] * (D[i, k] - mu[i]), "only m = k is left of the first term; the second is the mean"
    ),
)

a, b = scalar("z_1"), scalar("z_2")

two_classes = Derivation(
    "Two classes give logistic regression",
    exp(b) / (exp(a) + exp(b)),
    equals(exp(b) * exp(-a) / (1 + exp(b) * exp(-a)), "multiply above and below by exp(−z₁)"),
    equals(logistic.sigma(b - a), "the logistic curve at the difference of the scores"),
)

M = define("M", Largest(Z[i, k], k), i)
G = define("G", Z[i, k] - M[i], i, k)
E = define("E", exp(G[i, k]), i, k)
S = define("S", Sum(E[i, r], r), i)

safe_probability = Derivation(
    "Probabilities that cannot overflow",
    P[i, k],
    equals(
        exp(Z[i, k]) * exp(-M[i]) / Sum(exp(Z[i, r]) * exp(-M[i]), r),
        "multiply above and below by the same number, where M is the row's largest score",
    ),
    equals(E[i, k] / S[i], "no exponent is now above 0, and one of them is 0"),
)

safe_log_probability = Derivation(
    "Their logarithms, which cannot underflow",
    log(P[i, k]),
    equals(log(E[i, k] / S[i]), "the safe form of the probability"),
    equals(G[i, k] - log(S[i]), "log undoes exp, and S lies between 1 and K"),
)

safe_loss = Derivation(
    "The loss of one row",
    -log(P[i, y[i]]),
    equals(log(S[i]) - G[i, y[i]], "the safe form of the logarithm"),
    equals(log(S[i]) - Sum(T[i, k] * G[i, k], k), "T picks out the true class"),
)

Q = define("Q", E[i, k] / S[i], i, k)
# The safe forms are made from the definitions of U and w, so the solver follows any change in them.
_residuals = substitute(U.definition, {P: Q})
R = define("R", _residuals - T * _residuals)

safe_slope = Derivation(
    "The gradient's terms, without subtracting a probability from 1",
    U[i, k],
    equals(
        _residuals[i, k] - T[i, k] * Sum(_residuals[i, r], r),
        "Q is P in its safe form, and each row of residuals sums to 0",
    ),
    equals(R[i, k] - T[i, k] * Sum(R[i, r], r), "the true class cancels, so R leaves it out"),
)

N = define("N", Q[i, k] * Sum((1 - indicator(Eq(r, k))) * Q[i, r], r), i, k)

safe_variance = Derivation(
    "The weights of a class with itself, likewise",
    P[i, k] * (1 - P[i, k]),
    equals(N[i, k], "what is left of 1 is the sum of the other probabilities"),
)

safe_weight = Derivation(
    "The weights of any two classes",
    w[i],
    equals(
        same * N[i, k] + (1 - same) * substitute(w.definition, {P: Q}).body,
        "take k = m and k ≠ m in turn",
    ),
)

c = vector("c", p)

exercise_shift = Exercise(
    "Show that adding the same vector c to the coefficients of every class changes no probability.",
    exp(Z[i, k] + X[i].T @ c) / Sum(exp(Z[i, r] + X[i].T @ c), r),
    equals(
        exp(X[i].T @ c) * exp(Z[i, k]) / (exp(X[i].T @ c) * Sum(exp(Z[i, r]), r)),
        "split each exponential, and take the common factor out of the sum",
    ),
    equals(P[i, k], "the factor cancels"),
)

exercise_gradient_sum = Exercise(
    "Show that the gradient sums to 0 over the classes, so that descent keeps their mean fixed.",
    Sum(diff(L, B[j, k]), k),
    equals(Sum(X[i, j] * (Sum(P[i, k], k) - Sum(T[i, k], k)), i), "insert it, and swap the sums"),
    equals(0, "each row of P sums to 1, and so does each row of T"),
)

exercise_entropy = Exercise(
    "Write the entropy of a row's probabilities in terms of its scores.",
    -Sum(P[i, k] * log(P[i, k]), k),
    equals(Sum(P[i, k] * (log(Sum(exp(Z[i, r]), r)) - Z[i, k]), k), "the logarithm of a quotient"),
    equals(log(Sum(exp(Z[i, r]), r)) - Sum(P[i, k] * Z[i, k], k), "the probabilities sum to 1"),
)

if __name__ == "__main__":
    main()
