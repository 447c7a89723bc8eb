"""What it takes for a claim to be well formed, and how its assumptions are read."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.engine.notation import measures as m
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import bound_by, free
from derivations.engine.notation.shapes import ShapeError, UnsupportedError, check_shapes, describe
from derivations.engine.notation.terms import Function, Index, Number, Relation


def check_claim_shapes(claim: Relation, assumptions: Sequence[Relation] = ()) -> None:
    """An array may be compared with a number in a bound, but it equals no scalar other than 0."""
    check_shapes(claim, *assumptions)
    sides = (claim.left, claim.right)
    has_zero = any(isinstance(side, Number) and side.value == 0 for side in sides)
    if claim.kind == "=" and claim.left.shape != claim.right.shape and not has_zero:
        raise ShapeError(f"shapes differ: {describe(claim.left)}, but {describe(claim.right)}")
    for assumption in assumptions:
        for part in (part for part in free(assumption) if isinstance(part, m.Random)):
            raise AmbiguousError(
                f"the assumption {assumption} speaks of one value of {part}, which is random; "
                "declare its domain, or assume something of an expectation"
            )
    for node in walk(claim, *assumptions):
        if isinstance(node, m.Expectation | m.Covariance):
            _check_dependence(node)


class AmbiguousError(UnsupportedError):
    """The formula could be read in two ways. The message says how to write each."""


def _check_dependence(mean: m.Expectation | m.Covariance) -> None:
    """Refuse an expectation in which a random quantity would be read as a constant."""
    for held in (part for part in free(mean) if isinstance(part, m.Random)):
        if not mean.over:
            raise AmbiguousError(f"{held} was put into {mean} later; write the expectation anew")
        for drawn in mean.over:
            if drawn in free(held) or (drawn.is_joint and held.is_joint):
                raise AmbiguousError(
                    f"{mean} holds {held} fixed, which may depend on {drawn}; average over both"
                )
    for part in walk(mean)[:-1]:
        rebound = set(part.parameters if isinstance(part, Function) else bound_by(part))
        for drawn in mean.over if rebound else ():
            if drawn in free(part) and not rebound.isdisjoint(free(drawn.law)):
                raise AmbiguousError(
                    f"in {mean}, {drawn} is drawn once, but its distribution changes inside; "
                    "take the expectation further in"
                )


def split_assumptions(assumptions: Sequence[Relation]) -> tuple[list[Relation], list[Relation]]:
    """Guards, such as i ≠ k, restrict the claim's indices. Facts hold for all their indices."""

    def is_guard(relation: Relation) -> bool:
        return isinstance(relation.left, Index) and isinstance(relation.right, Index | Number)

    guards = [assumption for assumption in assumptions if is_guard(assumption)]
    return guards, [assumption for assumption in assumptions if not is_guard(assumption)]
