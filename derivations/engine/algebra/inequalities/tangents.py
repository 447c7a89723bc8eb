"""The tangent bound of the logarithm, which is also that of the exponential.

    log W ≥ 1 - 1/W        for W > 0

W is made of one or two quantities whose logarithms, or reciprocals, the goal adds up. Summed with
weights, this gives the inequalities of Jensen and Gibbs.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from derivations.engine.algebra.functions import Exp, Log, exp
from derivations.engine.algebra.grounds import Ground
from derivations.engine.algebra.inequalities.facts import Fact
from derivations.engine.algebra.polynomial import (
    ONE,
    ZERO,
    Polynomial,
    Position,
    add_all,
    fresh_positions,
    memoised,
)
from derivations.engine.algebra.sums import pulled_outward, total
from derivations.engine.notation.shapes import UnsupportedError

_MAX_QUANTITIES = 8


class _Quantity(NamedTuple):
    logarithm: Polynomial
    is_exponential: bool  # the goal adds its reciprocal, rather than its logarithm


@memoised
def tangent_facts(goal: Polynomial, fixed: frozenset[Position]) -> list[Fact]:
    """The bounds that may take a logarithm or an exponential out of the goal."""
    quantities = list(dict.fromkeys(_quantities(goal, fixed)))[:_MAX_QUANTITIES]
    facts = []
    for main in quantities:
        for other in ZERO, *(each.logarithm for each in quantities if each != main):
            loose = sorted(other.indices - fixed, key=lambda index: index.key)
            apart = fresh_positions([i.size for i in loose], main.logarithm.indices | fixed)
            with suppress(UnsupportedError):
                facts.append(_bound(main, other.renamed(loose, apart), fixed))
    return [fact for fact in facts if fact.heads]


def _bound(main: _Quantity, other: Polynomial, fixed: frozenset[Position]) -> Fact:
    logarithm = main.logarithm + other
    if main.is_exponential:
        wanted = exp(-main.logarithm)
        form = wanted + exp(other) * (logarithm - 1)
    else:
        wanted = Polynomial({m: c for m, c in main.logarithm if m and isinstance(m[0][0], Log)})
        form = logarithm - 1 + exp(-logarithm)
    # The term with the most indices is the one that shows the whole weight.
    heads = sorted(
        (factors for factors in wanted.terms if factors in form.terms),
        key=lambda factors: -len(Polynomial({factors: 1}).indices),
    )
    return Fact(form, False, form.indices - fixed, frozenset({Ground.TANGENT}), tuple(heads[:1]))


def over_an_exponential(goal: Polynomial) -> Iterator[Polynomial]:
    """The goal divided by an exponential that it subtracts, which a tangent cannot bound above."""
    subtracted = (factors for factors, number in goal if number < 0 and len(goal.terms) == 2)
    for factors in subtracted:
        if powers := [(atom, -own) for atom, own in factors if isinstance(atom, Exp)]:
            yield goal * Polynomial({tuple(powers): 1})


def _quantities(goal: Polynomial, fixed: frozenset[Position]) -> Iterator[_Quantity]:
    by_weight: dict[Polynomial, Polynomial] = {}
    singles, others, plain = [], [], ZERO
    for factors, number in goal:
        body, bound = pulled_outward(factors, fixed)
        for term, scale in body * number:
            sign = 1 if scale > 0 else -1
            powers = [atom.arguments[0] * own for atom, own in term if isinstance(atom, Exp)]
            logs = [atom for atom, own in term if isinstance(atom, Log) and own == 1]
            if powers:
                singles.append(_Quantity(add_all(powers) * -sign, is_exponential=True))
            if len(logs) == 1:
                weight = Polynomial({tuple(pair for pair in term if pair[0] != logs[0]): 1})
                weight, log = _named_by_weight(weight, logs[0].polynomial, bound)
                by_weight[weight] = by_weight.get(weight, ZERO) + log * scale
                # Beside √q, the logarithm of q is best bounded through that of √q.
                roots = {
                    abs(Fraction(own))
                    for other in goal.terms
                    for atom, own in other
                    if atom.polynomial in logs[0].arguments
                }
                singles += [_Quantity(log * sign * k, False) for k in sorted({Fraction(1), *roots})]
            elif not logs:
                others.append(_named_by_weight(ONE, Polynomial({term: scale}), bound)[1])
                plain += total(Polynomial({term: scale}), bound)
    for weight, logs_sum in by_weight.items():
        scale = max((abs(Fraction(own)) for _, own in logs_sum), default=Fraction(1))
        yield _Quantity(logs_sum / scale, is_exponential=False)
        # A term with the same weight is the logarithm of its exponential.
        alike = plain if weight == ONE else add_all(_share(term, weight) for term in others)
        if alike:
            yield _Quantity((logs_sum + alike) / scale, is_exponential=False)
    yield from singles


def _share(term: Polynomial, weight: Polynomial) -> Polynomial:
    """The term over the weight, if it is a multiple of it."""
    factors = set(weight.leading)
    return Polynomial(
        {tuple(p for p in m if p not in factors): c for m, c in term if factors < set(m)}
    )


def _named_by_weight(
    weight: Polynomial, log: Polynomial, bound: list[Position]
) -> tuple[Polynomial, Polynomial]:
    """Name the summed indices so that equal weights are written alike."""
    names = sorted(bound, key=lambda index: index.size.key)
    names = [Position(f"&{place}", index.size) for place, index in enumerate(names)]
    sizes = [index.size for index in names]
    orders = [order for order in permutations(bound) if [i.size for i in order] == sizes]
    best = min(orders, key=lambda order: weight.renamed(order, names).key)
    return weight.renamed(best, names), log.renamed(best, names)
