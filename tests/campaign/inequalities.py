"""The named inequalities and the identities of inverses, stretched past their conditions."""

from derivations.engine import (
    Eq,
    Largest,
    Sum,
    as_term,
    at,
    concave,
    convex,
    det,
    diff,
    exp,
    for_all,
    function,
    identity,
    inverse,
    log,
    maximum,
    norm,
    sqrt,
    trace,
)
from derivations.engine.notation.terms import Relation
from tests.campaign.drawing import a, b, f, i, k, n, q, r, s, share, w, x, z
from tests.derivations.engine.mutants import slipped


def _spoiled(draw, left, right, kind="≥"):
    """The relation as it is, which may lack a condition; or strict, reversed, or with a slip."""
    left, right, how = as_term(left), as_term(right), draw.random()
    if how < 0.4:
        right = draw.choice([changed for _, changed in slipped(right)] or [right + 1])
    elif how < 0.5:
        left, right = right, left
    return Relation(">" if how > 0.75 and kind == "≥" else kind, left, right)


def classics(draw):
    u, v, c = (draw.scalar(draw.choice([0, 0, 1])) for _ in range(3))
    p, g, M = draw.vector(), draw.vector(0), draw.matrix()
    sides = draw.choice(
        [
            (abs(u) + abs(v), abs(u + v)),
            (c * maximum(u, v), c * u),
            (c * u**2 + v**2 / c, 2 * u * v),
            (u + v, 2 * sqrt(u * v)),
            (u**2 + c * v**2, u * v),
            (sqrt(u**2 + v), u),
            (norm(p) + norm(g), norm(p + g)),
            (c * norm(p) * norm(g), c * (p.T @ g)),
            (Sum(c * u**2, i) * Sum(c * v**2, i), Sum(c * u * v, i) ** 2),
            (Sum(u, i) * Sum(1 / u, i), n**2),
            (Sum(u, i), u),
            (Largest(u, i) * Sum(v, i), Sum(u * v, i)),
            (p.T @ inverse(M) @ p, 0),
            (trace(M @ draw.matrix(0)), 0),
            ((p.T @ M @ p) * (g.T @ M @ g), (p.T @ M @ g) ** 2),
            (x.T @ M @ x + z.T @ inverse(M) @ z, 2 * (x.T @ z)),
        ]
    )
    return _spoiled(draw, *sides)


def tangents(draw):
    u, v, c = (draw.scalar(draw.choice([0, 0, 1])) for _ in range(3))
    weight = draw.choice([w[i] / Sum(w[k], k), x[i] / Sum(x[k], k), 1 / n, w[i], exp(x[i])])
    curve = draw.choice(
        [s**3, s**4, abs(s), 1 / s, s * log(s), -sqrt(s), exp(s), draw.scalar() * s**2]
    )
    h, variable = function("h", [s], curve), draw.choice([a, q, r, share])
    sides = draw.choice(
        [
            (c * exp(u), c * (1 + u)),
            (exp(u), exp(v) * (1 + u - v)),
            (c * (u - 1), c * log(u)),
            (u**2 - 1, v * log(u**2)),
            (Sum(u * log(u / v), i), Sum(u - v, i)),
            (Sum(u * log(u / v), i), 0),
            (log(Sum(weight * u, i)), Sum(weight * log(u), i)),
            (Sum(weight * h(u), i), h(Sum(weight * u, i))),
            (h(u), h(v) + at(diff(h(s), s), s, v) * (u - v)),
            (h(variable) + u, at(h(variable) + u, variable, draw.choice([0, 1, b, v]))),
            (exp(u), 1 + u + u**2 / 2),
        ]
    )
    return _spoiled(draw, *sides)


def for_all_values(draw):
    u, v, c = draw.scalar(0), draw.scalar(0), draw.scalar(0)
    slope = function("g", [s], diff(f(s), s))
    weight = draw.choice([x[i] / Sum(x[k], k), 1 / n, w[i]])
    tangent, chord = f(v) + slope(v) * (u - v), c * f(u) + (1 - c) * f(v)
    sides, fact = draw.choice(
        [
            ((f(u), tangent), convex(f)),
            ((chord, f(c * u + (1 - c) * v)), convex(f)),
            ((Sum(weight * f(u), i), f(Sum(weight * u, i))), convex(f)),
            ((f(u), f(v)), concave(function("h", [s], -f(s)))),
            ((f(u) + 0 * v, u**2), for_all([s], f(s) >= s**2)),
            ((slope(u), 0), for_all([r], slope(r) >= 0)),
            ((slope(u) * c, 0), for_all([q], slope(q) > 0)),
            ((2 * u, f(u)), for_all([share], f(share) <= 2 * share)),
            ((tangent + 2 * c * (u - v) ** 2, f(u)), for_all([s], diff(f(s), s, s) <= 4)),
        ]
    )
    return _spoiled(draw, *sides), [fact]


def inverses(draw):
    M, N, u, v, one = draw.matrix(0), draw.matrix(0), draw.vector(0), draw.vector(0), identity(n)
    c, W = draw.scalar(0), inverse(M)
    left, right = draw.choice(
        [
            (inverse(one + M @ N) @ M, M @ inverse(one + N @ M)),
            (inverse(M + u @ v.T), W - W @ u @ v.T @ W / (1 + v.T @ W @ u)),
            (u.T @ inverse(M + c * (u @ u.T)) @ u, u.T @ W @ u / (1 + u.T @ W @ u)),
            (det(M + u @ v.T), det(M) * (1 + v.T @ W @ u)),
            (det(c * one + M @ N), det(one + N @ M)),
            (det(c * M), abs(c) ** n * det(M)),
            (inverse(M + N) @ M, one - N @ inverse(M + N)),
        ]
    )
    return _spoiled(draw, left, right, "=")


def rearrangements(draw):
    u, v, c = draw.scalar(), draw.scalar(0), draw.scalar(0)
    M, p, g = draw.matrix(0), draw.vector(0), draw.vector(0)
    claim, fact = draw.choice(
        [
            (u <= v / c, c * u <= v),
            (1 / u <= 1 / v, u >= v),
            (abs(u) <= v, u**2 <= v**2),
            (log(u**2) <= log(v**2), u <= v),
            (Eq(u, sqrt(v)), Eq(u**2, v)),
            (Eq(p, g), Eq(M @ p, M @ g)),
            (Eq(p, inverse(M.T) @ g), Eq(M @ p, g)),
            (Eq(maximum(u, v) * c, u), u >= v),
            (u * c > 0, u > 0),
            (Eq(sqrt(u**2), u), u >= -1),
        ]
    )
    return claim, [fact]
