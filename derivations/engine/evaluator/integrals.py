"""The values of integrals, series and expectations.

An expectation is a finite weighted sum wherever that is exact: for a discrete law, for the small
distribution that stands in for an undefined one, and for a polynomial in normal variables.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from itertools import product
from operator import add, mul
from typing import Any

import numpy as np

from derivations.engine.evaluator import quadrature
from derivations.engine.evaluator.arithmetic import Matrix, OutOfRangeError, Real, arithmetic
from derivations.engine.evaluator.batches import Batch, BatchArithmetic, batch
from derivations.engine.evaluator.exactness import ROUGH_TOLERANCE, degree, is_rough
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.meanings import as_sum, meaning
from derivations.engine.notation.shapes import UnsupportedError

Point = Any  # an `Evaluation`, which calls on this module
Outcome = tuple[Real, list[Real]]  # a probability, and the entries of the value that has it

_MAX_OUTCOMES = 750


def measured(at: Point, term: t.Term) -> Matrix:
    """The value of an integral, a series, an expectation or a shorthand."""
    match term:
        case m.Integral(body, variable, lower, upper):
            limits = [None if end is None else batch(at(end)[0, 0]).plain for end in (lower, upper)]
            size = at.dimensions(variable.shape)[0]
            return _iterated(
                at, size, limits, lambda inside, x: _at(inside, variable, x)(body), is_rough(body)
            )
        case m.Series(body, variable, first):
            is_nested = at.arithmetic.depth > 0 or is_rough(body)
            return _by_quadrature(
                at,
                lambda inside, k: _at(inside, variable, [k])(body),
                partial(quadrature.series, first=first, is_nested=is_nested),
            )
        case m.Expectation(body, over):
            return _expectation(at, *term.peeled()) if over else at(body)
        case m.Divergence(_, law) | m.Likelihood(law):
            _require_valid(at, law)
    assert isinstance(term, m.Shorthand)
    try:
        return at(meaning(term))
    except UnsupportedError as error:
        raise OutOfRangeError(str(error)) from None


def unknown_density(at: Point, term: m.UnknownDensity) -> Real:
    """A mixture of two normal densities, whose means move with the parameters."""
    numbers, one = at.arithmetic, at.arithmetic.context.one
    value, *given = ([*at(argument).flat] for argument in term.arguments)
    # Bounded inputs keep the means from oscillating for ever, which no quadrature could follow.
    inputs = [one, *(numbers.function("atan")(entry) for argument in given for entry in argument)]
    drawn = at.stand_ins.values(term.name, inputs, 2 * len(value), numbers)
    at.stand_ins.described[term.name] = "a mixture of two normal densities"
    means = list(map(numbers.function("sin"), drawn))
    two_pi, exp = 2 * at(t.Constant("pi"))[0, 0], numbers.function("exp")

    def component(centre: list[Real], variance: int) -> Real:
        distance = reduce(add, ((x - c) ** 2 for x, c in zip(value, centre, strict=True)))
        volume = numbers.function("sqrt")((two_pi * variance) ** len(value))
        return exp(-distance / (2 * variance)) / volume

    return (2 * component(means[::2], 1) + component(means[1::2], 2)) / 3


def _expectation(at: Point, draws: tuple[m.Random, ...], body: t.Term) -> Matrix:
    draw, law = draws[0], draws[0].law
    _require_valid(at, law)
    if isinstance(law, m.WithDensity):
        return at(as_sum(body, draw))
    copies = 1 if draw.count is None else at.whole(draw.count)
    if isinstance(law, m.Normal):
        return _normal_expectation(at, draw, law, copies, body)
    if draw.is_joint:
        columns = zip(*(_outcomes(at, each.law) for each in draws), strict=True)
        parts = []
        for row in columns:
            values = {each: _shaped(at, each, x) for each, (_, x) in zip(draws, row, strict=True)}
            parts.append(at.inside(values)(body) * row[0][0])
        return reduce(add, parts)
    return _weighted_sum(_outcomes(at, law), copies, lambda x: _at(at, draw, x)(body))


def _outcomes(at: Point, law: m.Law) -> list[Outcome]:
    number = at.arithmetic.number
    match law:
        case m.Bernoulli(probability):
            chance = at(probability)[0, 0]
            return [(chance, [number(1)]), (1 - chance, [number(0)])]
        case m.Categorical(probabilities):
            return [(chance, [number(k)]) for k, chance in enumerate(at(probabilities).flat, 1)]
    assert isinstance(law, m.Arbitrary)
    values, odds = map(at, law.stand_in)
    return [(each / odds.sum(), [*row]) for each, row in zip(odds.flat, values, strict=True)]


def _weighted_sum(
    outcomes: Sequence[Outcome], copies: int, value: Callable[[list[Real]], Matrix]
) -> Matrix:
    """The mean over independent copies. The value at an impossible outcome is not asked for."""
    possible = [outcome for outcome in outcomes if outcome[0] != 0]
    if len(possible) ** copies > _MAX_OUTCOMES:
        raise OutOfRangeError("an expectation has too many outcomes")
    parts = (
        value([x for _, entries in chosen for x in entries]) * reduce(mul, (p for p, _ in chosen))
        for chosen in product(possible, repeat=copies)
    )
    return reduce(add, parts)


def _normal_expectation(
    at: Point, draw: m.Random, law: m.Normal, copies: int, body: t.Term
) -> Matrix:
    root, mean = _cholesky(at, at(law.covariance)), at(law.mean)
    size = copies * len(root)

    def value(point: Point, noise: list[Real]) -> Matrix:
        columns = np.array(noise, dtype=object).reshape(copies, -1).T
        return _at(point, draw, [*(point.adopted(mean) + point.adopted(root) @ columns).T.flat])(
            body
        )

    def weighted(point: Point, noise: list[Real]) -> Matrix:
        squares = reduce(add, (entry**2 for entry in noise))
        weight = point.arithmetic.function("exp")(-squares / 2) / math.tau ** (size / 2)
        return value(point, noise) * weight

    if (highest := degree(body, draw)) is None:
        return _iterated(at, size, [None, None], weighted, is_rough(body))
    rule = at.adopted(_hermite(highest // 2 + 1, at.arithmetic.digits))
    return _weighted_sum([(p, [x]) for p, x in rule], size, lambda noise: value(at, noise))


@cache
def _hermite(count: int, digits: int) -> Matrix:
    """Gauss's weights and nodes for the standard normal law, as rows."""
    context = arithmetic(0, 1).context.clone()
    context.dps = digits + 10
    nodes, weights = context.gauss_quadrature(count, "hermite")
    rows = zip(weights / context.sqrt(context.pi), nodes * context.sqrt(2), strict=True)
    return np.array(list(rows), dtype=object)


def _cholesky(at: Point, covariance: Matrix) -> Matrix:
    numbers = at.arithmetic
    # A derivative moves one entry, and so breaks the symmetry by a hair.
    rest = (covariance + covariance.T) / 2
    if len(rest) == 1:
        return np.array([[numbers.function("sqrt")(rest[0, 0])]], dtype=object)
    columns = []
    for place in range(len(rest)):
        column = rest[:, place]
        if all(numbers.compare("=", 1 + entry, numbers.context.one) == 1 for entry in column):
            columns.append(column * 0)
            continue
        pivot = numbers.function("sqrt")(column[place])
        columns.append(np.array([numbers.quotient(entry, pivot) for entry in column]))
        rest = rest - np.outer(columns[-1], columns[-1])
    return np.array(columns).T


def _require_valid(at: Point, law: m.Law) -> None:
    """Skip a point at which the parameters do not give a distribution."""

    def require(condition: t.Term, advice: str) -> None:
        if any(entry == 0 for entry in at(condition).flat):
            raise OutOfRangeError(f"{law} is no distribution unless {advice}")

    match law:
        case m.Bernoulli(probability):
            require((probability >= 0) & (probability <= 1), f"{probability} is between 0 and 1")
        case m.Categorical(probabilities):
            total = t.Ones(probabilities.shape).T @ probabilities
            require(probabilities >= 0, "its probabilities are non-negative")
            require(abs(total - 1) < 1e-12, "its probabilities are assumed to add up to 1")
        case m.Normal(_, covariance):
            require(abs(covariance - covariance.T) < 1e-12, f"{covariance} is symmetric")
            require(t.Diagonal(covariance) >= 0, f"{covariance} is not negative")
        case m.WithDensity(formula, variable):
            mass = m.over_domain(t.Table(((formula, abs(formula)),)), variable)
            require(abs(mass - 1) < 10 * ROUGH_TOLERANCE, "it is non-negative, with the total 1")


def _at(point: Point, variable: t.Variable, entries: list[Real]) -> Point:
    return point.inside({variable: _shaped(point, variable, entries)})


def _shaped(point: Point, variable: t.Variable, entries: list[Real]) -> Matrix:
    return np.array(entries, dtype=object).reshape(point.dimensions(variable.shape))


def _iterated(
    at: Point,
    size: int,
    limits: list[Any],
    value: Callable[[Point, list[Real]], Matrix],
    holds_more: bool = False,
) -> Matrix:
    """The integral over `size` coordinates, of a value that may hold another integral."""
    if at.arithmetic.depth + size > 2:
        raise OutOfRangeError("an integral has more than two dimensions")

    def inner(inside: Point, x: Batch) -> Matrix:
        if size == 1:
            return value(inside, [x])
        return _iterated(inside, size - 1, limits, lambda point, rest: value(point, [x, *rest]))

    lower, upper = limits
    return _by_quadrature(
        at,
        inner,
        partial(quadrature.integral, lower=lower, upper=upper, is_nested=holds_more or size > 1),
    )


def _by_quadrature(
    at: Point, value: Callable[[Point, Batch], Matrix], rule: Callable[..., list[Batch]]
) -> Matrix:
    effort, depth = at.arithmetic.effort, at.arithmetic.depth + 1
    if depth > 2:
        raise OutOfRangeError("an integral has more than two dimensions")
    shapes = []

    def integrand(nodes: np.ndarray) -> tuple[list[Batch], list[np.ndarray]]:
        numbers = BatchArithmetic(effort, depth)
        entries = value(at.inside({}, numbers), Batch(nodes))
        shapes.append(entries.shape)
        if depth == 2:
            # The outer integral watches the same values, along one line.
            lines = (
                part[len(part) * 4 // 9] if part.ndim == 2 else part for part in numbers.watched
            )
            at.arithmetic.watched += lines
        return list(map(batch, entries.flat)), [
            part for part in numbers.watched if part.ndim == depth
        ]

    with np.errstate(all="ignore"):
        results: list[Any] = rule(integrand, effort=effort, depth=depth)
    if depth == 1:
        if not all(np.isfinite(each.mantissa) for each in results):
            raise OutOfRangeError("an integral or a series diverges, or is too hard to compute")
        results = [_precise(at.arithmetic.context, each) for each in results]
    return np.array(results, dtype=object).reshape(shapes[0])


def _precise(context: Any, value: Batch) -> Real:
    mantissa = context.mpf(float(value.mantissa))
    return mantissa * context.exp(float(value.scale)) if mantissa else mantissa
