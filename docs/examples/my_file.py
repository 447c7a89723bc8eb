"""Weighted least squares.

Some rows count for more than others.
"""

# --8<-- [start:symbols]
from derivations.engine import (
    POSITIVE,
    Derivation,
    Eq,
    Sum,
    at_least,
    define,
    diag,
    diff,
    equals,
    half,
    indices,
    matrix,
    sizes,
    vector,
)

n, p = sizes("n p")
(i,) = indices("i", n)
(j,) = indices("j", p)
X, y, beta = matrix("X", n, p), vector("y", n), vector("beta", p)
c = vector("c", n, POSITIVE)
# --8<-- [end:symbols]

# --8<-- [start:definitions]
r = define("r", X[i].T @ beta - y[i], i)
L = define("L", half * Sum(c[i] * r[i] ** 2, i))
# --8<-- [end:definitions]

# --8<-- [start:gradient]
gradient = Derivation(
    "One entry of the gradient",
    diff(L, beta[j]),
    equals(Sum(c[i] * r[i] * diff(r[i], beta[j]), i), "the chain rule"),
    equals(Sum(c[i] * r[i] * X[i, j], i), "r is linear in β"),
    equals((X.T @ diag(c) @ r)[j], "a matrix product"),
)
# --8<-- [end:gradient]

# --8<-- [start:convexity]
d = vector("d", p)
convexity = Derivation(
    "The loss is convex",
    d.T @ diff(L, beta, beta) @ d,
    equals(Sum(c[i] * (X[i].T @ d) ** 2, i), "differentiate again"),
    at_least(0, "positive weights times squares"),
)
# --8<-- [end:convexity]

# --8<-- [start:balance]
balance = Derivation(
    "With an intercept, the weighted residuals cancel",
    Sum(c[i] * r[i], i),
    equals(Sum(c[i] * r[i] * X[i, 1], i), "the first column is all ones"),
    equals(0, "the gradient's first entry is zero"),
    assuming=[Eq(X[i, 1], 1), Eq(Sum(c[i] * r[i] * X[i, 1], i), 0)],
)
# --8<-- [end:balance]
