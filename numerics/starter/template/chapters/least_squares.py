"""Least squares.

The gradient and the Hessian of a sum of squares, and why its flat point is the lowest.
"""

from derivations.engine import (
    Derivation,
    at_least,
    define,
    derive,
    equals,
    half,
    matrix,
    norm,
    sizes,
    vector,
)

n, p = sizes("n p")
X, y, w = matrix("X", n, p), vector("y", n), vector("w", p)
L = define("L", half * norm(X @ w - y) ** 2)

gradient = derive(L, w)
hessian = derive(L, w, w)

v = vector("v", p)
convexity = Derivation(
    "The loss curves upwards in every direction",
    v.T @ hessian.result @ v,
    equals(norm(X @ v) ** 2, "a vector times itself"),
    at_least(0, "a square"),
)
