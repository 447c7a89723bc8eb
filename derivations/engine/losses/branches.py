"""Each smooth piece of a loss, with its derivatives in the forms that are computed."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy
from sympy import Expr, FiniteSet, S

from derivations.engine.losses.functions import expm1
from derivations.engine.losses.pieces import Piece, Region
from derivations.engine.losses.reading import y, z
from derivations.engine.losses.stability import stable

#: The targets at which a term of a likelihood is apt to drop out.
_LABELS = (0, 1, -1)
_UNDEFINED = (S.NaN, S.Infinity, S.NegativeInfinity, S.ComplexInfinity, sympy.I)


@dataclass(frozen=True)
class Branch:
    """The formula as `stated` in one region, and its safe value, slope and curvature there."""

    region: Region
    stated: Expr
    value: Expr
    slope: Expr
    curvature: Expr


def branches_of(piece: Piece) -> Iterator[Branch]:
    """A label has a branch of its own if a hazard drops out there, as 0 times infinity is NaN."""
    value = stable(piece.formula, z)
    region = piece.region
    for label in _LABELS:
        targets = region.get(y, S.Reals)
        if label in targets and (simpler := _at_label(value, label)) is not None:
            yield _branch({**region, y: FiniteSet(label)}, piece.formula.subs(y, label), simpler)
            region = {**region, y: targets - FiniteSet(label)}
    if region.get(y) is not S.EmptySet:
        yield _branch(region, piece.formula, value)


def _branch(region: Region, stated: Expr, value: Expr) -> Branch:
    if value is S.NaN:
        return Branch(region, stated, value, value, value)
    # Each derivative starts from the safe form before it, so it stays among the safe functions.
    slope = stable(value.diff(z), z)
    return Branch(region, stated, value, slope, stable(slope.diff(z), z))


def _at_label(value: Expr, label: int) -> Expr | None:
    before = _hazards(sympy.Tuple(*_hazards(value)).subs(y, label))
    there = value.subs(y, label)
    if not before or not value.has(y) or there.has(*_UNDEFINED):
        return None
    there = stable(there, z)
    return there if len(_hazards(there)) < len(before) else None


def _hazards(expression: sympy.Basic) -> set[Expr]:
    return {part for part in expression.atoms(sympy.exp, expm1, sympy.log) if part.has(z)}
