"""The targets y for which a loss is proved convex in z.

That needs a curvature that is visibly non-negative on each piece, a value that does not jump,
and a slope that jumps only upwards.
"""

from collections.abc import Iterator, Sequence

import sympy
from sympy import Expr, FiniteSet, Interval, S

from derivations.engine.losses.breaks import Break
from derivations.engine.losses.exponentials import factored
from derivations.engine.losses.pieces import Piece
from derivations.engine.losses.reading import y, z

# From wide to narrow: signs, then counts and proportions, then class labels.
_TARGETS = (
    Interval.open(0, S.Infinity),
    Interval.open(-S.Infinity, 0),
    Interval.open(0, 1),
    FiniteSet(0),
    FiniteSet(1),
    FiniteSet(-1),
)


def convex_targets(curvatures: Sequence[Piece], breaks: Sequence[Break]) -> sympy.Set:
    """A set of targets. Outside it there is no proof, which does not mean "not convex"."""
    proved = S.EmptySet
    for targets in _TARGETS:
        if not targets.is_subset(proved) and _is_convex(curvatures, breaks, _member(targets)):
            proved |= targets
    return proved


def _member(where: sympy.Set) -> Expr:
    """An expression that takes every value inside the set, and whose bounds SymPy can see."""
    free = sympy.Dummy(positive=True)
    lower, upper = where.inf, where.sup
    if lower.is_infinite or upper.is_infinite:
        return upper - free if lower.is_infinite else lower + free
    return lower if lower == upper else (lower + upper * free) / (1 + free)


def _is_convex(curvatures: Sequence[Piece], breaks: Sequence[Break], target: Expr) -> bool:
    for each in breaks:
        if each.at.subs(y, target).is_real is False:
            continue
        if each.value_jump.subs(y, target) != 0 or not _is_signed(each.slope_jump.subs(y, target)):
            return False
    return all(
        piece.condition.subs(y, target) == S.false or any(map(_is_signed, _forms(piece, target)))
        for piece in curvatures
    )


def _forms(piece: Piece, target: Expr) -> Iterator[Expr]:
    """The curvature for all z, and then for z inside each of the piece's bounds."""
    curvature = piece.formula.subs(y, target)
    yield curvature
    for quantity, where in piece.region.items():
        line = quantity.subs(y, target)
        rate = sympy.factor(line.diff(z))
        if rate.is_nonzero and not rate.has(z):
            yield curvature.subs(z, (_member(where) - line.subs(z, 0)) / rate)


def _is_signed(expression: Expr) -> bool:
    if isinstance(expression, sympy.Piecewise):
        return all(_is_signed(value) for value, _ in expression.args)
    if expression.is_nonnegative is not None or expression is S.NaN:
        return bool(expression.is_nonnegative)
    # What is left of a sum after its common factors are taken out often has a plain sign.
    return bool(factored(expression).is_nonnegative)
