"""Random formulas to differentiate, and slipped results of `derive` on them."""

from derivations.engine import (
    Eq,
    Ne,
    Sum,
    cases,
    define,
    det,
    diag,
    diff,
    exp,
    function,
    identity,
    indices,
    inverse,
    log,
    maximum,
    norm,
    ones,
    sqrt,
    tanh,
    trace,
)
from derivations.engine.calculus.lines import Lines
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from tests.campaign.drawing import A, B, E, K, Q, S, X, a, b, c, f, field, i, k, n, q, sigma, x, z
from tests.derivations.engine.mutants import slipped

(d,) = indices("d", K)
INDICES = {n: (i, k), K: (c, d)}
softmax = function("softmax", [z], exp(z) / Sum(exp(z[i]), i))
ENTRYWISE = [exp, tanh, sigma, f, abs, lambda u: u**2, lambda u: u**3, lambda u: maximum(0, u)]
ENTRYWISE += [lambda u: log(1 + u**2), lambda u: sqrt(q + u**2), lambda u: 1 / (1 + exp(u))]
ENTRYWISE += [lambda u: cases((u**2, u < 1), otherwise=2 * u - 1), lambda u: 1 - u]


class Formulas:
    """Smooth or piecewise smooth terms of a given shape, written with matrices or with indices."""

    def __init__(self, draw):
        self.draw, self.names = draw, iter("ghjlmoprtuvwy" + "CDFHJLMNOPRTUVWYZ")

    def one_of(self, *makers):
        term = self.draw.choice(makers)()
        return define(f"{next(self.names)}_1", term) if self.draw.random() < 0.12 else term

    def size(self):
        return self.draw.choice([n, n, K])

    def entrywise(self, make):
        return (
            lambda: self.draw.choice(ENTRYWISE)(make()),
            lambda: make() + make(),
            lambda: make() - make(),
            lambda: make() * make(),
            lambda: self.scalar(0) * make(),
        )

    def scalar(self, depth):
        if depth == 0:
            return self.draw.choice([a, b, q, t.as_term(2), 1 / n])
        size, other, less = self.size(), self.size(), depth - 1
        (row, second), column = INDICES[size], INDICES[other][1]
        return self.one_of(
            *self.entrywise(lambda: self.scalar(less))[: 4 * bool(less)],
            lambda: self.vector(size, less).T @ self.vector(size, less),
            lambda: norm(self.vector(size, less)) ** self.draw.choice([1, 2, 2]),
            lambda: norm(self.matrix(size, other, less)) ** 2,
            lambda: trace(self.matrix(size, size, less)),
            lambda: log(det(self.invertible(size, less)) ** 2),
            lambda: Sum(self.draw.choice(ENTRYWISE)(self.vector(size, less)[row]), row),
            lambda: Sum(self.vector(size, less)[row] * self.vector(size, 0)[row], row),
            lambda: log(Sum(exp(self.vector(size, less)[row]), row)),
            lambda: Sum(self.matrix(size, other, less)[row, column] ** 2, row, column),
            lambda: Sum(
                self.matrix(size, size, less)[row, second], row, second, where=Ne(row, second)
            ),
            lambda: field(self.vector(n, less)),
        )

    def vector(self, size, depth):
        if depth == 0:
            return self.draw.choice([x, x, z, ones(n)]) if size == n else X.T @ self.vector(n, 0)
        other, less, row = self.size(), depth - 1, INDICES[size][0]
        return self.one_of(
            *self.entrywise(lambda: self.vector(size, less)),
            *[lambda: self.matrix(size, other, less) @ self.vector(other, less)] * 2,
            lambda: self.vector(size, less) / (1 + self.scalar(less) ** 2),
            lambda: diag(self.matrix(size, size, less)),
            lambda: softmax(self.vector(n, less)) if size == n else self.vector(size, less),
            lambda: t.Array(self.matrix(size, other, less)[row].T @ self.vector(other, 0), (row,)),
        )

    def matrix(self, rows, columns, depth):
        if depth == 0:
            leaves = {(n, n): [A, A, B, S, A.T], (n, K): [X], (K, n): [X.T], (K, K): [E, X.T @ X]}
            return self.draw.choice(leaves[rows, columns])
        other, less = self.size(), depth - 1
        square = [
            lambda: diag(self.vector(rows, less)),
            lambda: inverse(self.invertible(rows, less)),
        ]
        return self.one_of(
            *self.entrywise(lambda: self.matrix(rows, columns, less)),
            *[lambda: self.matrix(rows, other, less) @ self.matrix(other, columns, less)] * 2,
            lambda: self.matrix(columns, rows, less).T,
            lambda: self.vector(rows, less) @ self.vector(columns, less).T,
            *square * (rows == columns),
        )

    def invertible(self, size, depth):
        if depth == 0:
            return self.draw.choice([A, Q] if size == n else [E, X.T @ X + q * identity(K)])
        return self.matrix(size, size, depth) + q * identity(size)


def problem(draw, depth):
    """A term, and what to differentiate it by: once, or for a Hessian twice."""
    while True:
        formulas = Formulas(draw)
        is_scalar = draw.random() < 0.75
        term = formulas.scalar(depth) if is_scalar else formulas.vector(formulas.size(), depth)
        used = [node for node in walk(term) if node in (a, x, A, X) or isinstance(node, t.Named)]
        allowed = [part for part in used if part != term and (is_scalar or t.ONE in part.shape)]
        if allowed:
            by = draw.choice(allowed)
            if not by.is_scalar and draw.random() < 0.2:
                by = by[INDICES[by.shape[0]][0]]
            is_twice = is_scalar and t.ONE in by.shape and draw.random() < 0.25
            return term, (by, by) if is_twice else (by,)


def derived(draw):
    """What `derive` finds, or a line on its way there, with one slip in it."""
    term, (by, *_) = problem(draw, draw.choice([1, 2, 2]))
    lines = Lines(term, by)
    line = lines.result if draw.random() < 0.7 else lines.line(draw.choice(lines.moments))
    return Eq(diff(term, by), draw.choice([changed for _, changed in slipped(line)] or [-line]))
