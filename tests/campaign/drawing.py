"""Random formulas over the whole notation."""

import random

from derivations.engine import (
    BINARY,
    COUNT,
    NONNEGATIVE,
    POSITIVE,
    SIGN,
    Eq,
    Largest,
    Ne,
    Product,
    Smallest,
    Sum,
    as_term,
    at,
    between,
    cases,
    define,
    det,
    diag,
    diff,
    erf,
    exp,
    function,
    half,
    identity,
    indicator,
    indices,
    inverse,
    labels,
    log,
    matrix,
    maximum,
    minimum,
    norm,
    ones,
    pi,
    scalar,
    sizes,
    sqrt,
    table,
    tanh,
    trace,
    unknown,
    vector,
)
from derivations.engine.notation import terms as t

n, K = sizes("n K")
i, k = indices("i k", n)
(c,) = indices("c", K)
(h,) = indices("h", n - 1)
later = t.Index("l", n, as_term(2))
a, b, s = scalar("a"), scalar("b"), scalar("s")
q, r, m = scalar("q", POSITIVE), scalar("r", NONNEGATIVE), scalar("m", COUNT)
share, bit = scalar("rho", between(0, 1)), scalar("beta", BINARY)
x, z, w = vector("x", n), vector("z", n), vector("w", n, NONNEGATIVE)
y, flag, label = vector("y", n, SIGN), vector("t", n, BINARY), vector("g", n, labels(K))
A, B, X = matrix("A", n, n), matrix("B", n, n), matrix("X", n, K)
S = matrix("S", n, n, structure="symmetric")
G = matrix("G", n, n, structure="semidefinite")
Q, E = matrix("Q", n, n, structure="definite"), matrix("E", K, K, structure="definite")
f, field = unknown("f", [s]), unknown("F", [z])
sigma = function("sigma", [s], 1 / (1 + exp(-s)))
VARIABLES = [n, K, a, b, q, r, m, share, bit, x, z, w, y, flag, label, A, B, X, S, G, Q, E]

LEAVES = [a, a, b, q, r, m, share, bit, n, n - 1, K, i, x[i], x[i], x[k], z[i], w[i], w[k], y[i]]
LEAVES += [flag[i], flag[k], A[i, k], A[k, i], S[k, i], Q[i, i], X[i, c], X[i, label[k]], x[1]]
LEAVES += [identity(n)[i, k], x[i] - x[k], Sum(flag[i], i), Sum(x[k], k), pi]
LEAVES += [as_term(1), as_term(2), half]
UNARY = [exp, log, sqrt, tanh, erf, abs, f, sigma]
UNARY += [lambda u, name=name: t.Apply(name, (u,)) for name in ("sign", "sin", "cos", "atan")]
UNARY += [
    lambda u: -u,
    lambda u: u**2,
    lambda u: u**3,
    lambda u: u**m,
    lambda u: u ** (3 * half),
    lambda u: 1 / u,
    lambda u: u - 1,
    lambda u: define("u", u),
    lambda u: at(u, a, b),
    lambda u: maximum(0, u),
    lambda u: Largest(u, i),
    lambda u: Smallest(u, k),
    lambda u: Product(u, i),
    lambda u: Sum(u, i),
    lambda u: Sum(u, k),
    lambda u: Sum(u, c),
    lambda u: diff(u, a),
    lambda u: diff(u, x[i]),
    lambda u: diff(u, A[k, i]),
]
BINARY_OPERATIONS = [maximum, minimum] + 2 * [
    lambda u, v: u + v,
    lambda u, v: u - v,
    lambda u, v: u * v,
    lambda u, v: u / v,
]
MATRICES = [A, A, B, S, G, Q, Q, identity(n), diag(x), diag(w), diag(flag), x @ z.T, X @ X.T]
MATRICES += [define("L", E[label[i], label[k]], i, k), define("D", Q[i, i], i, k)]


class Draw(random.Random):
    """A seeded source of terms."""

    def scalar(self, depth=1):
        kind = self.random()
        if depth == 0 or kind < 0.25:
            return self.choice(LEAVES)
        if kind < 0.55:
            return self.choice(UNARY)(self.scalar(depth - 1))
        if kind < 0.85:
            return self.choice(BINARY_OPERATIONS)(self.scalar(depth - 1), self.scalar(depth - 1))
        if kind < 0.93:
            return self.only_where(self.condition(depth - 1), self.scalar(depth - 1))
        M, u = self.matrix(depth - 1), self.vector(depth - 1)
        return self.choice([det(M), trace(M), M[i, k], u[i], norm(u), norm(u, 1), field(u)])

    def vector(self, depth=1):
        if depth == 0 or self.random() < 0.4:
            return self.choice([x, x, z, w, y, flag, ones(n), A[i]])
        u, v = self.vector(depth - 1), self.vector(depth - 1)
        return self.choice([u + v, u - v, u * v, a * u, exp(u), abs(u), self.matrix(depth - 1) @ u])

    def matrix(self, depth=1):
        if depth == 0 or self.random() < 0.4:
            return self.choice(MATRICES)
        M, N = self.matrix(depth - 1), self.matrix(depth - 1)
        return self.choice([M + N, M - N, M @ N, M * N, M.T, a * M, r * M, inverse(M)])

    def small_matrix(self):
        return table(*([self.scalar(0) for _ in range(2)] for _ in range(2)))

    def condition(self, depth=0):
        if self.random() < 0.4:
            return self.choice([Ne(i, k), Eq(flag[i], 1), Eq(label[i], c), Eq(bit, 1), y[k] > 0])
        single = t.Relation(self.choice("=≠≠<≤>≥"), self.scalar(depth), self.choice(_LEVELS))
        if self.random() < 0.15:
            return t.Connective(self.choice(["and", "or"]), (single, self.condition()))
        return single

    def nonzero(self, u):
        """One of the ways to write that u is not zero, or has a sign."""
        return self.choice([Ne(u, 0), Ne(u, 0), Ne(abs(u), 0), u**2 > 0, u > 0, (u > 0) | (u < 0)])

    def only_where(self, condition, u):
        """A term in which u need be defined only where the condition holds."""
        otherwise = self.choice([0, 0, 1, b])
        return self.choice(
            [cases((u, condition), otherwise=otherwise)] * 3
            + [Sum(u, i, where=condition), Sum(u, k, where=condition)]
            + [Product(u, i, where=condition)]
        )

    def spike(self):
        """A term that is zero except at degenerate points."""
        u = self.choice([self.scalar(0), self.scalar(), det(self.matrix(0)), Product(x[i], i)])
        zero = indicator(Eq(u, 0))
        ties = [1 - t.Apply("sign", (u,)) ** 2, indicator(u >= 0) - indicator(u > 0)]
        return self.choice([zero, zero, zero, *ties, indicator(Eq(n, 1)), identity(n)[i, k]])

    def context(self):
        """Something to do to both sides of an equation."""
        v, kind = self.scalar(0), self.random()
        if kind < 0.4:
            return lambda u: u
        if kind < 0.7:
            return self.choice(UNARY)
        operation = self.choice(BINARY_OPERATIONS)
        return lambda u: operation(u, v)


_LEVELS = [as_term(0), as_term(0), as_term(1), b, x[k]]
