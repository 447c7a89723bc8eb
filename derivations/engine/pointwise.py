"""Any loss, row by row.

A linear model scores row i by zᵢ = xᵢᵀβ and pays a loss ℓ(yᵢ, zᵢ) for it. Whatever that loss is,
the gradient is Xᵀu and the Hessian is XᵀWX, where u holds the slopes of ℓ and W its curvatures.
"""

import sympy

from derivations.engine import (
    NONNEGATIVE,
    Derivation,
    Eq,
    Exercise,
    Sum,
    apply,
    at_least,
    define,
    diag,
    diff,
    equals,
    function,
    identity,
    indices,
    main,
    matrix,
    norm,
    scalar,
    sizes,
    unknown,
    vector,
)

n, p = sizes("n p")
(i,) = indices("i", n)
j, k = indices("j k", p)
X, y, beta, v = matrix("X", n, p), vector("y", n), vector("beta", p), vector("v", p)
label, score = scalar("t"), scalar("s")

loss = unknown("ell", [label, score])
slope = function("ell'", [label, score], diff(loss(label, score), score))
curvature = function("ell''", [label, score], diff(slope(label, score), score))

scores = X @ beta
z = define("z", scores)
L = define("L", Sum(loss(y[i], z[i]), i))
u = define("u", slope(y[i], z[i]), i)
w = define("w", curvature(y[i], z[i]), i)
W = define("W", diag(w))

score_derivative = Derivation(
    "How a score depends on a coefficient",
    diff(z[i], beta[j]),
    equals(diff(Sum(X[i, k] * beta[k], k), beta[j]), "write out row i of Xβ"),
    equals(X[i, j], "only the term with k = j moves"),
)

gradient_entry = Derivation(
    "One entry of the gradient",
    diff(L, beta[j]),
    equals(Sum(slope(y[i], z[i]) * diff(z[i], beta[j]), i), "the chain rule, row by row"),
    equals(Sum(X[i, j] * u[i], i), "insert the derivative of the score"),
)

gradient = Derivation(
    "The gradient",
    diff(L, beta),
    equals(X.T @ u, "by the chain rule, each entry is a column of X times u"),
)

hessian_entry = Derivation(
    "One entry of the Hessian",
    diff(L, beta[j], beta[k]),
    equals(Sum(X[i, j] * diff(u[i], beta[k]), i), "differentiate the gradient's entry"),
    equals(Sum(X[i, j] * w[i] * X[i, k], i), "the chain rule again"),
)

hessian = Derivation(
    "The Hessian",
    diff(L, beta, beta),
    equals(X.T @ diag(w) @ X, "the weight of row i stands between two copies of that row"),
    equals(X.T @ W @ X, "name the diagonal matrix"),
)

convexity = Derivation(
    "A loss that curves upward gives a convex objective",
    v.T @ diff(L, beta, beta) @ v,
    equals((X @ v).T @ W @ (X @ v), "insert the Hessian, and regroup"),
    equals(Sum(w[i] * (X[i].T @ v) ** 2, i), "W is diagonal"),
    at_least(0, "each term is a non-negative weight times a square"),
    assuming=[w[i] >= 0],
)

_strength, _coefficient = sympy.symbols("lambda theta", real=True)
ridge = sympy.Lambda((_strength, _coefficient), _strength * _coefficient**2 / 2)
strength = scalar("lambda", NONNEGATIVE)
J = define("J", L + Sum(apply(ridge, strength, beta[j]), j))

ridge_gradient = Derivation(
    "The gradient with a ridge penalty",
    diff(J, beta),
    equals(diff(L + strength / 2 * norm(beta) ** 2, beta), "the penalty is a squared norm"),
    equals(gradient.result + strength * beta, "differentiate each part"),
)

ridge_hessian = Derivation(
    "The Hessian with a ridge penalty",
    diff(J, beta, beta),
    equals(hessian.result + strength * identity(p), "the penalty adds λ to the diagonal"),
)

c = vector("c", n)

weights_exercise = Exercise(
    "Row i is to count cᵢ times. What becomes of the gradient?",
    diff(Sum(c[i] * loss(y[i], z[i]), i), beta),
    equals(Sum(c[i] * u[i] * X[i], i), "each term is a constant times what it was"),
    equals(X.T @ diag(c) @ u, "so a row's weight only scales its slope"),
)

orthogonal_exercise = Exercise(
    "Show that, where the gradient is zero, the slopes are orthogonal to the scores.",
    Sum(u[i] * z[i], i),
    equals(beta.T @ (X.T @ u), "write z as Xβ, and regroup"),
    equals(0, "Xᵀu is the gradient"),
    assuming=[Eq(X.T @ u, 0)],
)

if __name__ == "__main__":
    main()
