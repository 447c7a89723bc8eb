"""The way back to a variable in which the Lagrangian is strictly convex: its gradient is zero."""

from __future__ import annotations

from collections.abc import Iterator

from derivations.engine.derivation import Derivation
from derivations.engine.duality.minimisation import Part
from derivations.engine.duality.recovery import Recovery
from derivations.engine.duality.reduction import Reduction
from derivations.engine.duality.tools import balanced, entry, involves, less, over
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import substitute
from derivations.engine.notation.terms import ZERO, Relation, Term
from derivations.engine.notation.words import Eq, diff
from derivations.engine.steps import equals


def gradient(dual: Reduction, variable: t.Variable) -> tuple[Term, Term]:
    """The variable or an entry of it, whichever reads better, and the derivative by that."""
    (part,) = (part for part in dual.parts if part.variable == variable)
    by = entry(variable, part.indices)
    result = dual.written(dual.simplify(diff(dual.relaxation.polynomial, by)))
    if (part.is_geometric and not part.is_linear) or dual.written.is_whole(part.indices):
        array = dual.written.array(result, part.indices)
        if not isinstance(array, t.Array):
            return variable, array
    return by, result


def stationary(dual: Reduction, variable: t.Variable) -> Relation:
    """The equation that the gradient by the variable is zero."""
    by, result = gradient(dual, variable)
    relation = balanced(result)
    fits = relation.right == ZERO or relation.left.shape == relation.right.shape
    return relation if fits and relation.left.shape == by.shape else Eq(result, 0)


def from_square(dual: Reduction, part: Part) -> Iterator[Recovery]:
    """The centre of the variable's square."""
    variable, value = part.variable, dual.reduced_part(part).solution
    title = f"The way back to {variable}"
    needed = dual.conditions if value != part.solution or part.dropped else []
    own = entry(variable, value.indices) if isinstance(value, t.Array) else variable
    step = equals(
        entry(value, value.indices) if isinstance(value, t.Array) else value, "stationarity"
    )
    assumed = [stationary(dual, variable), *needed]
    yield Recovery(variable, value, (Derivation(title, own, step, assuming=assumed),))

    # Coupled variables are found together. Their squares are strictly convex, so one point at
    # which all their gradients vanish is the only one.
    centres = [Eq(each.variable, dual.reduced_part(each).solution) for each in dual.quadratic]
    step = equals(0, "insert the ways back")
    proof = Derivation(
        f"The way back makes the Lagrangian stationary in {variable}",
        gradient(dual, variable)[1],
        step,
        assuming=[*centres, *dual.conditions],
    )
    yield Recovery(variable, value, (proof,))


def from_tangent(dual: Reduction, part: Part) -> Iterator[Recovery]:
    """Where a tangent touches a strictly convex function of one entry of the variable."""
    variable = part.variable
    for tangent in dual.tangents:
        line, argument = tangent.line, tangent.line.slopes[0][1]
        if line.contact is None or tangent.multiplier.shape != variable.shape:
            continue
        own = entry(variable, tangent.indices)
        rest = substitute(argument, {own: ZERO})
        if involves(rest, [variable]) or dual.simplify.degree(argument, [variable]) != 1:
            continue
        rate = dual.simplify(diff(argument, own))
        value = dual.reduced(over(less(line.contact, dual.simplify(rest)), rate))
        # The function is strictly convex, so no other point has the same slope.
        slope = substitute(tangent.touches.right, {own: dual.written(value)})
        wanted = dual.written(dual.reduced(tangent.price))
        step = equals(wanted, "which is the slope that stationarity asks for")
        proof = Derivation(f"At the way back to {variable}, the tangent touches", slope, step)
        yield Recovery(variable, dual.written.array(value, tangent.indices), (proof,))
