"""Least squares and ridge regression.

The squared error has a constant curvature, so one linear system gives the fit. A penalty on the
coefficients makes that system solvable for any data, and the dual trades its p unknowns for n.
"""

import sympy

from derivations.engine import (
    POSITIVE,
    Derivation,
    Eq,
    Exercise,
    Primal,
    Sum,
    apply,
    at_least,
    define,
    diff,
    equals,
    function,
    half,
    identity,
    iff,
    indices,
    inverse,
    main,
    matrix,
    norm,
    scalar,
    sizes,
    vector,
)
from derivations.engine.losses import Loss

target, score = sympy.symbols("y z", real=True)
loss = sympy.Lambda((target, score), (target - score) ** 2 / 2)
model = Loss(loss).derivation

n, p = sizes("n p")
(i,) = indices("i", n)
X, y, beta, v = matrix("X", n, p), vector("y", n), vector("beta", p), vector("v", p)
strength = scalar("lambda", POSITIVE)

S = function("S", [beta], Sum(apply(loss, y[i], X[i].T @ beta), i))
least_squares_gradient = Derivation(
    "The gradient of the squared error",
    diff(S(beta), beta),
    equals(model.entries["gradient"].result, "the gradient from above"),  # type: ignore[union-attr]
    equals(X.T @ (X @ beta - y), "u is the prediction minus the target"),
    equals(X.T @ X @ beta - X.T @ y, "multiply out"),
)

ordinary = define("b", inverse(X.T @ X) @ X.T @ y)
normal_equations = Derivation(
    "At the least-squares fit, the residual is orthogonal to every column",
    Eq(diff(S(beta), beta), 0),
    iff(Eq(X.T @ (X @ beta - y), 0), "each entry is one column times the residual"),
    iff(Eq(X.T @ X @ beta, X.T @ y), "these are the normal equations"),
    iff(Eq(beta, ordinary), "XᵀX has an inverse if the columns are independent"),
)

J = function("J", [beta], S(beta) + strength / 2 * norm(beta) ** 2)
A = define("A", X.T @ X + strength * identity(p))
ridge_gradient = Derivation(
    "The gradient with a ridge penalty",
    diff(J(beta), beta),
    equals(X.T @ X @ beta - X.T @ y + strength * beta, "the penalty adds λβ"),
    equals(A @ beta - X.T @ y, "collect the terms in β"),
)
always_solvable = Derivation(
    "A is positive definite, whatever the columns",
    v.T @ A @ v,
    equals(norm(X @ v) ** 2 + strength * norm(v) ** 2, "each part is a squared norm"),
    at_least(strength * norm(v) ** 2, "and this is positive unless v = 0"),
)

estimate = define(r"\beta^*", inverse(A) @ X.T @ y)
ridge_solution = Derivation(
    "The gradient is zero at the ridge estimate, and nowhere else",
    Eq(A @ beta - X.T @ y, 0),
    iff(Eq(A @ beta, X.T @ y), "move the second term across"),
    iff(Eq(beta, estimate), "multiply by A⁻¹"),
)
gap = beta - estimate
ridge_minimum = Derivation(
    "The ridge estimate is the minimiser",
    J(beta),
    equals(J(estimate) + half * (gap.T @ A @ gap), "complete the square"),
    equals(J(estimate) + half * (norm(X @ gap) ** 2 + strength * norm(gap) ** 2), "write out A"),
    at_least(J(estimate), "squared norms are not negative"),
)

# The same problem, divided by λ, with each row's shortfall, −u, as a variable of its own.
r = vector("r", n)
primal = Primal(
    half * norm(beta) ** 2 + Sum(r[i] ** 2, i) / (2 * strength),
    over=[beta, r],
    subject_to={"alpha": Eq(X[i].T @ beta + r[i], y[i])},
    shown=["problem", "lagrangian", "kkt", "dual_function", "dual_problem", "way_back"],
)

K, multipliers = define("K", X @ X.T), primal.multipliers["alpha"]
dual_gradient = Derivation(
    "The dual has no constraints, so its maximum is where its gradient is zero",
    diff(primal.dual.objective, multipliers),
    equals(y - K @ multipliers - strength * multipliers, "differentiate each term"),
    equals(y - (K + strength * identity(n)) @ multipliers, "collect the terms in α"),
)
alpha = define(r"\alpha^*", inverse(K + strength * identity(n)) @ y)
dual_stationary = Derivation(
    "Set that gradient to zero",
    Eq(dual_gradient.result, 0),
    iff(Eq(multipliers, alpha), "K + λI has an inverse, for the same reason as A"),
)
dual_solution = Derivation(
    "The way back from the dual's solution solves the primal's equations",
    A @ (X.T @ alpha),
    equals(X.T @ X @ X.T @ alpha + strength * (X.T @ alpha), "write out A"),
    equals(X.T @ (K + strength * identity(n)) @ alpha, "take Xᵀ out on the left"),
    equals(X.T @ y, "the dual's gradient is zero"),
)

x = vector("x", n)
shrinkage = Exercise(
    "With one column x, by what factor does the penalty shrink the least-squares coefficient?",
    (x.T @ y) / (norm(x) ** 2 + strength),
    equals(
        norm(x) ** 2 / (norm(x) ** 2 + strength) * ((x.T @ y) / norm(x) ** 2),
        "multiply and divide by ‖x‖²: the first factor is below 1",
    ),
)
P = define("P", X @ inverse(X.T @ X) @ X.T)
projection = Exercise(
    "The least-squares predictions are Py. Show that fitting them again changes nothing.",
    P @ P,
    equals(X @ inverse(X.T @ X) @ (X.T @ X) @ inverse(X.T @ X) @ X.T, "write out P twice"),
    equals(P, "the middle factors cancel"),
)
residuals = Exercise(
    "Show that the dual variables are minus the residuals, divided by λ.",
    y - X @ (X.T @ alpha),
    equals((K + strength * identity(n)) @ alpha - K @ alpha, "the dual's gradient is zero"),
    equals(strength * alpha, "the terms in K cancel"),
)

if __name__ == "__main__":
    main()
