"""The way back to a slack variable. It has a price, so it is pushed as far as it is allowed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.engine.algebra.prover import prove
from derivations.engine.duality.minimisation import Part
from derivations.engine.duality.primal import Constraint
from derivations.engine.duality.tools import (
    added,
    as_array,
    at_zero,
    entry,
    involves,
    negated,
    only_through,
    summands,
)
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import substitute
from derivations.engine.notation.terms import Term
from derivations.engine.notation.words import at, diff, maximum, minimum

if TYPE_CHECKING:
    from derivations.engine.duality.dual import Dual, Elimination


def tightest(dual: Dual, elimination: Elimination) -> Term | None:
    """The variable's entry, if each constraint on it involves that one entry alone."""
    part, own = elimination.part, elimination.constraint
    others = [c for c in dual.primal.constraints if c != own and involves(c.slack, [part.variable])]
    found = [_where_tight(part, constraint) for constraint in (own, *others)]
    limits = [limit for limit in found if limit is not None]
    if len(limits) < len(found):
        return None
    for rival in dual.eliminations:
        variable = rival.part.variable
        if any(involves(limit, [variable]) for limit in limits):
            # Of two slacks in one constraint, as in r = ξ⁺ − ξ⁻, at most one is off its bound.
            bound = _where_tight(rival.part, rival.constraint)
            if bound is None or involves(bound, dual.primal.variables):
                return None
            at_rest = as_array(bound, rival.part.indices)
            limits = [dual.simplify(at(limit, variable, at_rest)) for limit in limits]
    if not others or own.is_equation:
        return limits[0]
    is_lower_bound = prove(diff(own.slack, entry(part.variable, own.indices)) > 0)
    return (maximum if is_lower_bound else minimum)(*limits)


def _where_tight(part: Part, constraint: Constraint) -> Term | None:
    """The value of the variable's entry at which the constraint of the same row is tight."""
    variable, indices = part.variable, part.indices
    if constraint.multiplier.shape != variable.shape:
        return None
    slack = substitute(constraint.slack, dict(zip(constraint.indices, indices, strict=True)))
    own = entry(variable, indices)
    rest = [term for term in summands(slack) if term != own]
    if len(rest) == len(summands(slack)) - 1 and not involves(added(rest), [variable]):
        # Moved across as it was written, which reads better than its expansion.
        return added(sorted(map(negated, rest), key=lambda term: isinstance(term, t.Negation)))
    if not only_through(part.simplify(slack), variable, indices):
        return None
    return part.simplify(-at_zero(slack, [variable]) / diff(slack, own))
