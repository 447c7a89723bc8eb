"""The normal form of an integral or an expectation.

    ∫ (a f + b g) = a ∫ f + b ∫ g        ∫ Σᵢ fᵢ = Σᵢ ∫ fᵢ, for a finite sum        E 1 = 1

An independent draw has a variable of its own, so whatever else there is comes out as a constant.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from derivations.engine.algebra.entries import Entry
from derivations.engine.algebra.functions import Exp, Opaque, exp, opaque
from derivations.engine.algebra.index_form import DENSITY
from derivations.engine.algebra.integration.antiderivatives import Limit, closed_integral, linear
from derivations.engine.algebra.integration.moments import by_independence, by_isserlis, by_tilting
from derivations.engine.algebra.intervals import POSITIVE_REALS, Interval, exactly
from derivations.engine.algebra.polynomial import (
    ONE,
    ZERO,
    Atom,
    Continuum,
    Monomial,
    Polynomial,
    Position,
    add_all,
    canonical_positions,
    fresh_positions,
    is_total,
    memoised,
    monomial,
)
from derivations.engine.algebra.powers import power
from derivations.engine.algebra.series import closed_series
from derivations.engine.algebra.steps import IsPositive, IsZero
from derivations.engine.algebra.sums import pulled_outward, total
from derivations.engine.notation.shapes import UnsupportedError


class Integrated(Atom):
    """The integral of one monomial. The first bound index is its variable.

    The other arguments are its limits or its law's parameters, written in the other bound indices.
    """

    is_total = False

    def __init__(self, arguments: list[Polynomial], bound: list[Position]) -> None:
        super().__init__("", arguments, bound)
        body, *limits = arguments
        kind = kind_of(bound[0])
        mass = POSITIVE_REALS if kind.startswith(("line", "series", "space")) else exactly(1)
        self.bounds = body.bounds * ((limits[1] - limits[0]).bounds if len(limits) == 2 else mass)

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return integral(arguments[0], bound, arguments[1:])


def kind_of(variable: Position) -> str:
    assert isinstance(variable.size.atom, Continuum)
    return variable.size.atom.kind


def line(lower: Limit, upper: Limit) -> Polynomial:
    """The range between two limits. Its ends are left out, as single points do not count."""
    below = Interval(upper=-math.inf) if lower is None else lower.bounds
    above = Interval(math.inf) if upper is None else upper.bounds
    members = replace(below | above, open_below=True, open_above=True)
    kind = "line" + " from" * (lower is not None) + " to" * (upper is not None)
    return Continuum(kind, members).polynomial


def limits_of(variable: Position, finite: Sequence[Polynomial]) -> tuple[Limit, Limit]:
    kind = kind_of(variable)
    return finite[0] if "from" in kind else None, finite[-1] if "to" in kind else None


def integral(
    body: Polynomial, bound: Sequence[Position], parameters: Sequence[Polynomial]
) -> Polynomial:
    """The integral of `body` over the first of `bound`."""
    variable = bound[0]
    if kind_of(variable) == "standard":
        scale = power(opaque("pi", [], []) * 2, Fraction(-1, 2))
        return _between(body * exp(-(variable.polynomial**2) / 2) * scale, variable, None, None)
    if kind_of(variable).startswith("line"):
        return _between(body, variable, *limits_of(variable, parameters))
    return _termwise(body, tuple(bound), tuple(parameters))


def _between(body: Polynomial, variable: Position, lower: Limit, upper: Limit) -> Polynomial:
    if lower is not None and upper is not None:
        if lower == upper:
            return ZERO
        if (upper - lower).terms[(upper - lower).leading] < 0:
            return -_between(body, variable, upper, lower)
    if (pieces := _in_two_pieces(body, variable, lower, upper)) is not None:
        return pieces
    finite = tuple(limit for limit in (lower, upper) if limit is not None)
    taken = [index for part in (body, *finite) for index in part.indices]
    inside = fresh_positions([line(lower, upper)], taken)
    return _termwise(body.renamed([variable], inside), tuple(inside), finite)


def _termwise(
    body: Polynomial, bound: tuple[Position, ...], parameters: tuple[Polynomial, ...]
) -> Polynomial:
    return add_all(_term(factors, bound, parameters) * number for factors, number in body)


@memoised
def _term(
    factors: Monomial, bound: tuple[Position, ...], parameters: tuple[Polynomial, ...]
) -> Polynomial:
    variable = bound[0]
    taken = [*bound, *(index for part in parameters for index in part.indices)]
    body, sums = pulled_outward(factors, taken, [variable])
    if sums:
        return total(_termwise(body, bound, parameters), sums)
    constants = monomial({a: e for a, e in factors if variable not in a.indices})
    varying = tuple(pair for pair in factors if variable in pair[0].indices)
    closed = _closed_form(varying, bound, parameters)
    if closed is not None:
        return constants * closed
    body = Polynomial({varying: 1})
    names = canonical_positions(bound, [body, *parameters])
    named = [part.renamed(bound, names) for part in parameters]
    return constants * add_all(
        Integrated([Polynomial({part: 1}), *named], names).polynomial * number
        for part, number in body.renamed(bound, names)
    )


def _closed_form(
    factors: Monomial, bound: tuple[Position, ...], parameters: tuple[Polynomial, ...]
) -> Polynomial | None:
    variable, kind = bound[0], kind_of(bound[0])
    if kind in ("line", "space") and _is_density(factors, variable):
        return ONE
    if kind.startswith("line"):
        limits = limits_of(variable, parameters)
        clipped = _clipped(factors, variable, *limits)
        return closed_integral(factors, variable, *limits) if clipped is None else clipped
    if kind == "series":
        return closed_series(factors, variable, int(parameters[0].number or 0))
    if kind == "space":
        return None
    if not factors:
        return ONE
    if kind == "normal" and any(isinstance(atom, Exp) for atom, _ in factors):
        return by_tilting(factors, variable, lambda body: integral(body, bound, parameters))
    if kind == "normal":
        return by_isserlis(factors, variable, parameters[0], bound[1:])
    if kind.startswith("copies "):
        single = Continuum(kind.removeprefix("copies "), Interval()).polynomial
        return by_independence(
            factors,
            variable,
            single,
            lambda body, outcome: _one_draw(body, outcome, bound[1:], parameters),
            avoiding=[*bound, *(index for part in parameters for index in part.indices)],
        )
    return None


def _one_draw(
    body: Polynomial,
    outcome: Position,
    places: Sequence[Position],
    parameters: Sequence[Polynomial],
) -> Polynomial:
    if kind_of(outcome) == "bernoulli":
        success, failure = (body.substituted({outcome: value}) for value in (ONE, ZERO))
        return failure + (success - failure) * parameters[0]
    if kind_of(outcome) == "categorical":
        if not (parameters[0].bounds.is_nonzero or all(map(is_total, body.terms))):
            raise UnsupportedError("the value at a label that cannot occur may be undefined")
        label = fresh_positions([places[0].size], [*body.indices, *parameters[0].indices])
        return total(body.renamed([outcome], label) * parameters[0].renamed(places, label), label)
    return integral(body, [outcome, *places], parameters)


def _is_density(factors: Monomial, variable: Position) -> bool:
    """Whether this is an undefined density at the variable itself, with fixed parameters."""
    if len(factors) != 1 or factors[0][1] != 1 or not isinstance(factors[0][0], Exp):
        return False
    call = factors[0][0].arguments[0].atom
    # The label ends with the number of derivatives that have been taken.
    if not (isinstance(call, Opaque) and DENSITY in call.label and call.label.endswith(" 0)")):
        return False
    value, *others = call.arguments
    coordinates = tuple(index.polynomial for index in (variable, *call.bound[:1]))
    is_whole = isinstance(value.atom, Entry) and value.atom.arguments == coordinates
    is_variable = is_whole if kind_of(variable) == "space" else value == variable.polynomial
    return is_variable and not any(variable in part.indices for part in others)


def _clipped(
    factors: Monomial, variable: Position, lower: Limit, upper: Limit
) -> Polynomial | None:
    """∫ [x > c] f dx starts at c, and ∫ [x = c] f dx is 0."""
    for atom, _ in factors:
        if isinstance(atom, IsZero) and linear(atom.arguments[0], variable):
            return ZERO
        if sides := _sides(atom, variable, lower, upper):
            return _between(Polynomial({factors: 1}).with_value(atom, 1), variable, *sides[1])
    return None


def _in_two_pieces(
    body: Polynomial, variable: Position, lower: Limit, upper: Limit
) -> Polynomial | None:
    """A closed form from those on both sides of a kink. Term by term, exp(-|x|) would diverge."""
    for atom in body.atoms:
        if sides := _sides(atom, variable, lower, upper):
            pieces = (_between(body.with_value(atom, v), variable, *sides[v]) for v in (0, 1))
            whole = add_all(pieces)
            return None if Integrated.__name__ in whole.key else whole
    return None


def _sides(
    atom: Atom, variable: Position, lower: Limit, upper: Limit
) -> list[tuple[Limit, Limit]] | None:
    """The limits within which a step is 0, and then 1, if it is known to lie in the range."""
    if not isinstance(atom, IsPositive) or not (parts := linear(atom.arguments[0], variable)):
        return None
    slope, cut = parts[0], -parts[1] * power(parts[0], -1)
    rooms = [cut - lower] if lower is not None else []
    rooms += [upper - cut] if upper is not None else []
    for sign in (1, -1) if len(rooms) == 2 else (1,):
        if all((room * sign).bounds.is_nonnegative for room in rooms):
            sides: list[tuple[Limit, Limit]] = [(lower, cut), (cut, upper)]
            return sides if (slope * sign).bounds.is_positive else sides[::-1]
    return None
