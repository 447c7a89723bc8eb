"""Seeded primal problems, which differ in their structure as well as their data."""

import random

import numpy as np

from derivations.engine import (
    POSITIVE,
    SIGN,
    Eq,
    Primal,
    Sum,
    exp,
    half,
    indices,
    log,
    matrix,
    maximum,
    minimum,
    norm,
    scalar,
    sizes,
    vector,
)
from derivations.engine.duality.tools import involves

n, p, m = sizes("n p m")
(i,), (j,) = indices("i", n), indices("j", p)
X, A, Q = matrix("X", n, p), matrix("A", m, p), matrix("Q", p, p, structure="definite")
y, z, r, e = vector("y", n, SIGN), vector("z", n), vector("r", p), vector("e", m)
c, q = vector("c", n, POSITIVE), vector("q", p, POSITIVE)
C, D, U = (scalar(name, POSITIVE) for name in "CDU")
w, t, xi, eta = vector("w", p), vector("t", p), vector("xi", n), vector("eta", n)
b, s = scalar("b"), scalar("s")


def data(seed):
    draw = np.random.default_rng(seed)
    root = draw.normal(size=(3, 3))
    values = {"n": 6, "p": 3, "m": 2, "Q": root @ root.T + np.eye(3)}
    shapes = {"X": (6, 3), "A": (2, 3), "z": 6, "r": 3, "e": 2}
    values |= {name: draw.normal(size=size) for name, size in shapes.items()}
    shapes = {"c": 6, "q": 3, "C": (), "D": (), "U": ()}
    values |= {name: draw.uniform(0.3, 2, size) for name, size in shapes.items()}
    return values | {"y": draw.permutation([-1.0, 1.0] * 3)}


def programme(seed):
    """A penalty, an intercept, a loss and side constraints, each in one of several spellings."""
    draw = random.Random(seed)
    pick = lambda *choices: draw.choice(choices)  # noqa: E731
    offset = pick(0, b, b, -b, 2 * b)
    score = w.T @ X[i] + offset if offset != 0 else w.T @ X[i]
    terms, constraints = _loss(draw, score)
    ridge = half * norm(w) ** 2
    others = D * norm(w - r) ** 2, Sum(q[j] * w[j] ** 2, j), w.T @ Q @ w, norm(X @ w - z) ** 2
    terms.append(pick(ridge, ridge, D * ridge, ridge + r.T @ w, pick(*others), None))
    if offset != 0:
        coupled = (b - s) ** 2 + pick(s / 8, s**2)
        terms.append(pick(None, None, None, b**2, half * (b - 1) ** 2, coupled))
    side = pick(*range(11))
    if side < 2 or terms[-1 - (offset != 0)] is None:
        terms.append(pick(D * Sum(t[j], j), Sum(q[j] * t[j], j)))
        constraints += pick([w <= t, -t <= w], [w[j] <= t[j], w[j] >= -2 * t[j]])
        constraints += pick([], [], [t >= 0], [t[j] <= U])
    if 2 <= side < 6:
        constraints += pick([w >= 0], [A @ w <= e], [Eq(Sum(w[j], j), 1)], [w[j] <= U, w[j] >= -U])
    return _stated(draw, terms, constraints)


def convex(seed):
    """A loss, a penalty and a constraint, with their functions as a user would write them."""
    draw = random.Random(seed)
    pick = lambda *choices: draw.choice(choices)  # noqa: E731
    score = pick(w.T @ X[i], w.T @ X[i] + b, (X @ w)[i] - b)
    margin, error = y[i] * score, z[i] - score
    losses = [
        maximum(0, 1 - margin),
        maximum(1 - margin, 0) ** 2,
        -minimum(margin, U),
        abs(error),
        maximum(abs(error) - U / 4, 0),
        maximum(D * error, -error),
        maximum(error, -error, error / 2 + U),
        error**2,
        log(1 + exp(-margin)),
        exp(-margin / 2),
        exp(score) - c[i] * score,
    ]
    terms = [pick(C, c[i], 1 / n) * each for each in draw.sample(losses, pick(1, 1, 2))]
    terms = [Sum(each, i) for each in terms]
    terms.append(
        pick(half * norm(w) ** 2, D * norm(w - r) ** 2, w.T @ Q @ w, Sum(w[j] ** 2 / q[j], j))
    )
    terms.append(
        pick(None, D * norm(w, 1) / 4, norm(A @ w - e, 1), Sum(w[j] * log(w[j] / q[j]), j))
    )
    sides = [norm(w, 1) <= U, norm(w) ** 2 <= U / 9, abs(w[j]) <= q[j] / 4, Eq(Sum(w[j], j), 1)]
    return _stated(draw, terms, draw.sample(sides[:3], pick(0, 1)) or sides[3:] * pick(0, 1))


def _stated(draw, terms, constraints):
    draw.shuffle(constraints)
    objective = sum((term for term in terms[1:] if term is not None), terms[0])
    everything = [objective, *constraints]
    variables = [v for v in (w, b, s, t, xi, eta) if any(involves(k, [v]) for k in everything)]
    draw.shuffle(variables)
    names = ["alpha", "beta", "gamma", "delta", "kappa", "mu", "nu", "rho", "tau", "omega"]
    return Primal(objective, variables, dict(zip(names, map(_spelled(draw), constraints))))  # noqa: B905


def _loss(draw, score):
    pick = lambda *choices: draw.choice(choices)  # noqa: E731
    cost = lambda slack: pick(C * Sum(slack[i], i), Sum(c[i] * slack[i], i))  # noqa: E731
    margin, error = y[i] * score, z[i] - score
    match draw.randrange(9):
        case 0 | 1:
            more = pick([], [xi[i] <= 9], [xi[i] <= 1 + U], [xi[i] >= -margin * 3])
            floor = pick(xi[i] >= 0, xi >= 0, xi[i] >= -U, D * xi[i] >= 0)
            return [cost(xi)], [margin >= 1 - pick(1, 1, 2, D) * xi[i], floor, *more]
        case 2:
            dearer = pick([C * Sum(xi[i] + 2 * eta[i], i)], [cost(xi), cost(eta) + norm(eta) ** 2])
            signs = [xi[i] >= 0, eta[i] >= 0, *pick([], [], [xi[i] <= U])]
            return dearer, [margin >= 1 - xi[i] - eta[i], *signs]
        case 3:
            return [-cost(xi)], [xi[i] <= margin - 1, xi[i] <= 0]
        case 4:
            fit = pick(margin >= 1 - xi[i], Eq(error, xi[i]))
            return [C * norm(xi) ** 2], [fit, *pick([], [xi[i] >= 0])]
        case 5:
            return [cost(xi)], [error <= xi[i], -error <= xi[i], *pick([], [xi[i] >= U])]
        case 6:
            tube = [error <= U / 4 + xi[i], -error <= U / 4 + eta[i]]
            fit = pick(tube, [Eq(error, xi[i] - eta[i])])
            return [cost(xi), cost(eta)], [*fit, xi >= 0, eta >= 0]
        case 7:
            return [cost(xi)], [Eq(xi[i], eta[i] + 1), eta[i] >= -margin, xi[i] >= 0]
    return [cost(xi), norm(eta) ** 2], [error - eta[i] <= xi[i], eta[i] - error <= xi[i]]


def _spelled(draw):
    def either_way(relation):
        flipped = {"=": "=", "≤": "≥", "≥": "≤"}[relation.kind]
        return draw.choice([relation, type(relation)(flipped, relation.right, relation.left)])

    return either_way
