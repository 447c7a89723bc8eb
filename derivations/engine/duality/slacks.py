"""The way back to a variable that has a price and no square: it goes as far as it is allowed.

Let the constraints ξ ≥ l₁ and ξ ≥ l₂ have multipliers α and μ, and let stationarity say that
α + μ = C > 0. Feasibility gives ξ ≥ max(l₁, l₂). Complementary slackness gives the converse:

    C ξ = α l₁ + μ l₂ ≤ C max(l₁, l₂)

Two variables that share a constraint are also moved together, so that its slack stays as it is.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from derivations.engine.algebra.prover import prove
from derivations.engine.derivation import Derivation
from derivations.engine.duality.minimisation import Part
from derivations.engine.duality.problem import Constraint
from derivations.engine.duality.recovery import Recovery
from derivations.engine.duality.reduction import Reduction
from derivations.engine.duality.tools import (
    added,
    at_zero,
    balanced,
    entry,
    involves,
    less,
    negated,
    only_through,
    over,
    summands,
    times,
)
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import substitute
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import ONE, ZERO, Relation, Term
from derivations.engine.notation.words import Eq, diff, maximum, minimum
from derivations.engine.steps import at_least, at_most, equals


@dataclass(frozen=True)
class _Limit:
    """A constraint on one entry of a variable, whose slack is rate·(entry − value)."""

    constraint: Constraint
    slack: Term  # as it was stated
    rate: Term
    value: Term


def from_constraints(dual: Reduction, part: Part) -> Iterator[Recovery]:
    """Each formula that the constraints on single entries of the variable suggest."""
    own, limits = entry(part.variable, part.indices), _limits(dual, part)
    for limit in (limit for limit in limits if limit.constraint.is_equation):
        step = equals(limit.value, "solve its constraint")
        proof = Derivation(_title(part), own, step, assuming=[Eq(limit.slack, 0)])
        yield _recovery(dual, part, limit.value, proof)
    yield from _pushed(dual, part, limits, part.pull, [balanced(part.pull)], [])

    for rival in dual.linear:
        if rival == part or rival.indices != part.indices:
            continue
        for shared in _limits(dual, rival):
            if involves(shared.slack, [part.variable]):
                rate = dual.simplify(diff(shared.value, own))
                moved = {entry(rival.variable, rival.indices): shared.value}
                conditions = [balanced(part.pull), balanced(rival.pull)]
                equation = [Eq(shared.slack, 0)] * shared.constraint.is_equation
                price = part.pull + rate * rival.pull
                limits = _limits(dual, part, moved)
                yield from _pushed(dual, part, limits, price, conditions, equation)


def _limits(dual: Reduction, part: Part, moved: dict[Term, Term] | None = None) -> list[_Limit]:
    variable, own, found = part.variable, entry(part.variable, part.indices), []
    for constraint in dual.primal.constraints:
        if constraint.multiplier.shape != variable.shape:
            continue
        stated = substitute(
            constraint.slack, dict(zip(constraint.indices, part.indices, strict=True))
        )
        slack = substitute(stated, moved or {})
        with suppress(UnsupportedError):
            if not only_through(slack, variable, part.indices):
                slack = dual.simplify(slack)  # a name may hide the entry
            rate = dual.simplify(diff(slack, own))
            is_plain = only_through(slack, variable, part.indices) and not involves(
                rate, [variable]
            )
            if is_plain and prove(t.Relation("≠", rate, ZERO)):
                value = dual.written(_solved(dual, slack, variable, own, rate))
                found.append(_Limit(constraint, stated, rate, value))
    return found


def _solved(dual: Reduction, slack: Term, variable: t.Variable, own: Term, rate: Term) -> Term:
    rest = [term for term in summands(slack) if not involves(term, [variable])]
    if not prove(Eq(slack, rate * own + added(rest))):
        rest = list(summands(dual.simplify(at_zero(slack, [variable]))))
    # Moved across as it was written, which reads better than its expansion.
    across = rest if isinstance(rate, t.Negation) else map(negated, rest)
    top = added(sorted(across, key=lambda term: isinstance(term, t.Negation)))
    return (
        over(top, negated(rate) if isinstance(rate, t.Negation) else rate) if top != ZERO else top
    )


def _pushed(
    dual: Reduction,
    part: Part,
    limits: Sequence[_Limit],
    gradient: Term,
    stationary: list[Relation],
    equations: list[Relation],
) -> Iterator[Recovery]:
    """Push the variable down, and then up, against the limits on that side."""
    own = entry(part.variable, part.indices)
    for sign in (ONE, -ONE):
        held = [k for k in limits if not k.constraint.is_equation and prove(sign * k.rate > 0)]
        held.sort(key=lambda limit: involves(limit.value, dual.primal.variables))
        prices = [entry(limit.constraint.multiplier, part.indices) for limit in held]
        shares = [
            dual.simplify(sign * k.rate * price) for k, price in zip(held, prices, strict=True)
        ]
        total = dual.simplify(sign * gradient + added(shares))
        is_priced = prove(total > 0)
        # A variable that may be free of charge is not fixed, but the limit costs no more than any
        # other value. A pair has no such choice, since the rival may have been chosen already.
        if not held or not (is_priced or (len(stationary) == 1 and prove(total >= 0))):
            continue
        complementary = Eq(added(times(p, k.slack) for p, k in zip(prices, held, strict=True)), 0)
        tight = [*equations, *stationary, complementary]
        mean = added(times(share, k.value) for share, k in zip(shares, held, strict=True))
        reason = "stationarity, and complementary slackness"
        if len(held) == 1:
            step = equals(times(total, held[0].value), reason)
            proof = Derivation(_title(part), times(total, own), step, assuming=tight)
            yield _recovery(dual, part, held[0].value, proof)
            continue
        feasible = [*equations, *(limit.slack >= 0 for limit in held)]
        values = [limit.value for limit in held]
        extreme = (maximum if sign == ONE else minimum)(*values)
        beyond, within = (at_least, at_most) if sign == ONE else (at_most, at_least)
        rooms = [times(sign, less(own, value)) for value in values]
        allowed = Derivation(
            f"The constraints keep {own} from passing any of its limits",
            own,
            equals(extreme + times(sign, minimum(*rooms)), "one of the limits is the nearest"),
            beyond(extreme, "every constraint holds"),
            assuming=feasible,
        )
        excess = added(
            times(share, _excess(sign, extreme, values, value))
            for share, value in zip(shares, values, strict=True)
        )
        reached = Derivation(
            f"Its price pushes {own} to the nearest limit",
            times(total, own),
            equals(mean, reason),
            equals(times(total, extreme) - times(sign, excess), "stationarity, again"),
            within(times(total, extreme), "no multiplier is negative"),
            assuming=tight,
        )
        yield _recovery(dual, part, extreme, allowed, reached)
        proof = Derivation(_title(part), times(total, own), equals(mean, reason), assuming=tight)
        if is_priced:
            yield _recovery(dual, part, dual.written(dual.reduced(over(mean, total))), proof)


def _excess(sign: Term, extreme: Term, values: list[Term], value: Term) -> Term:
    """How far the nearest limit is beyond this one, in a form that is visibly not negative."""
    if len(values) > 2:
        return times(sign, extreme - value)
    other = values[1] if value == values[0] else values[0]
    return maximum(0, less(other, value) if sign == ONE else less(value, other))


def _title(part: Part) -> str:
    return f"The way back to {part.variable}"


def _recovery(dual: Reduction, part: Part, value: Term, *proofs: Derivation) -> Recovery:
    return Recovery(part.variable, dual.written.array(value, part.indices), proofs)
