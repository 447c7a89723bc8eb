"""The way back to a variable that no formula gives: it is a multiplier of the dual.

Add each of the dual's constraints to its objective, weighted by a primal quantity. If the slope by
each multiplier is then minus the surplus of that multiplier's constraint, the dual's optimality
conditions are the primal's. So those quantities are the dual's own multipliers, with those signs.
"""

from __future__ import annotations

from collections.abc import Sequence

from derivations.engine.algebra.prover import prove
from derivations.engine.derivation import Derivation
from derivations.engine.duality.minimisation import Part
from derivations.engine.duality.problem import Constraint
from derivations.engine.duality.reduction import Elimination, Reduction
from derivations.engine.duality.relaxation import Tangent
from derivations.engine.duality.tools import added, entry, involves, negated, summed, times
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import substitute
from derivations.engine.notation.terms import ZERO, Relation, Term
from derivations.engine.notation.words import diff, norm
from derivations.engine.steps import equals


def of_equation(dual: Reduction, part: Part) -> Term:
    """The multiplier of the equation `part.pull = 0`: its variable, and what was dropped."""
    squares = (
        times(
            dual.simplify(ratio / 2), (norm(each.variable) if each.indices else each.variable) ** 2
        )
        for each in dual.quadratic
        for variable, ratio in each.dropped
        if variable == part.variable
    )
    return added([entry(part.variable, part.indices), *squares])


def of_bound(dual: Reduction, elimination: Elimination) -> Term:
    """The multiplier of the bounds on `elimination.value`."""
    source, indices = elimination.source, elimination.part.indices
    if any(involves(offset, [source.multiplier]) for offset in dual.relaxation.offsets):
        return ZERO  # a smooth function keeps its slope away from the bounds
    slope = _slope(dual, source)
    return negated(substitute(slope, dict(zip(source.indices, indices, strict=True))))


def proofs(dual: Reduction, known: Sequence[Relation]) -> list[Derivation]:
    """One step for each of the dual's multipliers, given the ways back that are `known`."""
    weighted = [summed(times(of_equation(dual, p), p.pull), p.indices) for p in dual.equations]
    for each in dual.eliminations:
        bound = times(of_bound(dual, each), dual.reduced(each.value))
        weighted.append(summed(bound, each.part.indices))
    lagrangian = added([dual.objective, *map(dual.written, weighted)])
    inside = [each for each in dual.constraints if each.kind in "<>" and not prove(each)]
    return [
        Derivation(
            f"With its constraints priced, the dual has the Lagrangian's slope in {source.price}",
            diff(lagrangian, source.price),
            equals(dual.written(_slope(dual, source)), "differentiate, and insert the way back"),
            assuming=[*known, *inside],
        )
        for source in dual.sources
        if source.multiplier in dual.multipliers
    ]


def _slope(dual: Reduction, source: Constraint | Tangent) -> Term:
    """The derivative of the Lagrangian by one multiplier."""
    has_tangent = any(involves(each.piece.weight, [source.multiplier]) for each in dual.tangents)
    if isinstance(source, Constraint) and not has_tangent:
        return negated(source.slack)
    if isinstance(source, Tangent) and not has_tangent and source.line.contact is not None:
        ((slope, argument),) = source.line.slopes
        if dual.simplify.degree(argument, dual.primal.variables) <= 1:
            sign = dual.simplify(diff(slope, source.price))
            return times(sign, argument - dual.reduced(source.line.contact))
    offsets = [each for each in dual.relaxation.offsets if involves(each, [source.multiplier])]
    slopes: list[Term] = [t.Derivative(offset, source.price) for offset in offsets]
    polynomial = dual.simplify(diff(dual.relaxation.polynomial, source.price))
    return added([polynomial, *map(dual.reduced, slopes)])
