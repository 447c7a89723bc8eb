"""What it takes for a claim to be well formed, and how its assumptions are read."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.engine.notation.shapes import ShapeError, check_shapes, describe
from derivations.engine.notation.terms import Index, Number, Relation


def check_claim_shapes(claim: Relation, assumptions: Sequence[Relation] = ()) -> None:
    """An array may be compared with a number in a bound, but it equals no scalar other than 0."""
    check_shapes(claim, *assumptions)
    sides = (claim.left, claim.right)
    has_zero = any(isinstance(side, Number) and side.value == 0 for side in sides)
    if claim.kind == "=" and claim.left.shape != claim.right.shape and not has_zero:
        raise ShapeError(f"shapes differ: {describe(claim.left)}, but {describe(claim.right)}")


def split_assumptions(assumptions: Sequence[Relation]) -> tuple[list[Relation], list[Relation]]:
    """Guards, such as i ≠ k, restrict the claim's indices. Facts hold for all their indices."""

    def is_guard(relation: Relation) -> bool:
        return isinstance(relation.left, Index) and isinstance(relation.right, Index | Number)

    guards = [assumption for assumption in assumptions if is_guard(assumption)]
    return guards, [assumption for assumption in assumptions if not is_guard(assumption)]
