"""All that a solver needs to know about a pointwise loss, derived from its formula."""

from functools import cached_property
from typing import Any

import sympy
from sympy import Expr, FiniteSet, S

from derivations.engine.losses import reading
from derivations.engine.losses.breaks import Break, find_breaks
from derivations.engine.losses.convexity import convex_when
from derivations.engine.losses.functions import expm1
from derivations.engine.losses.pieces import Piece, joined, split
from derivations.engine.losses.reading import y, z
from derivations.engine.losses.rewriting import rewritten

#: The targets at which a term of a likelihood is apt to drop out.
_LABELS = (0, 1, -1)
_UNDEFINED = (S.NaN, S.Infinity, S.NegativeInfinity, S.ComplexInfinity, sympy.I)


def stable(expression: Expr, *symbols: sympy.Symbol) -> Expr:
    """The same formula in a form that is safe when the real symbols (by default, all) are large."""
    real = {each: sympy.Dummy(real=True) for each in expression.free_symbols if not each.is_real}
    varying = {real.get(each, each) for each in symbols or expression.free_symbols}
    result = rewritten(expression.xreplace(real), varying)
    return result.xreplace({new: old for old, new in real.items()})


class Loss:
    """The analysis of a `sympy.Lambda((y, z), ...)`: a target y, and a score z.

    `value`, `slope` and `curvature` are as SymPy derives them. Their `safe_` forms are equal to
    them, and are the ones to compute with.
    """

    y, z = y, z

    def __init__(self, loss: sympy.Lambda) -> None:
        self.value = reading.read(loss)
        self.pieces = split(self.value)

    @cached_property
    def slope(self) -> Expr:
        return joined([piece.map(lambda formula: formula.diff(z)) for piece in self.pieces])

    @cached_property
    def curvature(self) -> Expr:
        return joined([piece.map(lambda formula: formula.diff(z, 2)) for piece in self.pieces])

    @cached_property
    def safe_value(self) -> Expr:
        unchanged = [piece.formula for piece in self.pieces] == [p.formula for p in self._values]
        return self.value if unchanged else joined(self._values)

    @cached_property
    def safe_slope(self) -> Expr:
        return joined(self._slopes)

    @cached_property
    def safe_curvature(self) -> Expr:
        return joined(self._curvatures)

    @cached_property
    def breaks(self) -> tuple[Break, ...]:
        """The points at which the formula changes."""
        return find_breaks(self.pieces)

    @cached_property
    def convex_when(self) -> Any:
        """A condition on y under which the loss is proved convex in z."""
        return convex_when(self._curvatures, self.breaks)

    @cached_property
    def _values(self) -> list[Piece]:
        return [part for piece in self.pieces for part in _by_label(piece.map(_stable))]

    @cached_property
    def _slopes(self) -> list[Piece]:
        return [piece.map(_stable_derivative) for piece in self._values]

    @cached_property
    def _curvatures(self) -> list[Piece]:
        return [piece.map(_stable_derivative) for piece in self._slopes]


def _stable(formula: Expr) -> Expr:
    return stable(formula, z)


def _stable_derivative(formula: Expr) -> Expr:
    return stable(formula.diff(z), z)


def _by_label(piece: Piece) -> list[Piece]:
    """Give a label its own formula if a hazard drops out there, as 0 times infinity is NaN."""
    hazards = _hazards(piece.formula)
    remaining, special = piece.region.get(y, S.Reals), []
    for label in _LABELS:
        there = {part for hazard in hazards if (part := hazard.subs(y, label)).has(z)}
        formula = piece.formula.subs(y, label)
        if there and label in remaining and not formula.has(*_UNDEFINED):
            formula = _stable(formula)
            if len(_hazards(formula)) < len(_hazards(sympy.Tuple(*there))):
                special.append(Piece({**piece.region, y: FiniteSet(label)}, formula))
                remaining -= FiniteSet(label)
    if remaining is S.EmptySet or not special:
        return special or [piece]
    return [*special, Piece({**piece.region, y: remaining}, piece.formula)]


def _hazards(expression: sympy.Basic) -> set[Expr]:
    return {part for part in expression.atoms(sympy.exp, expm1, sympy.log) if part.has(z)}
