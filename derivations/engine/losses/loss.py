"""All that a solver needs to know about a pointwise loss, derived from its formula."""

from functools import cached_property
from typing import Any

import sympy
from sympy import Expr

from derivations.engine.chapter import Chapter
from derivations.engine.losses import reading
from derivations.engine.losses.branches import Branch, branches_of
from derivations.engine.losses.breaks import Break, find_breaks
from derivations.engine.losses.convexity import convex_targets
from derivations.engine.losses.derivation import derivation_of
from derivations.engine.losses.pieces import Piece, joined, split, within


class Loss:
    """The analysis of a `sympy.Lambda((y, z), ...)`: a target y, and a score z.

    Attributes
    ----------
    y, z : sympy.Symbol
        The real symbols in which all the formulas below are written.
    value, slope, curvature : sympy.Expr
        The loss and its two derivatives by z, as SymPy derives them.
    safe_value, safe_slope, safe_curvature : sympy.Expr
        The forms to compute with, which are proved equal to those.
    breaks : tuple
        The points at which the formula changes, each with its jumps in value and slope.
    convex_when : sympy.Basic
        A condition on y under which the loss is proved convex in z. False means no proof.
    derivation : Chapter
        The steps from the loss to the gradient and Hessian of a linear model, ready to print.

    Examples
    --------
    >>> from sympy import Lambda, exp, symbols
    >>> from derivations.engine.losses import Loss
    >>> y, z = symbols("y z")
    >>> poisson = Loss(Lambda((y, z), exp(z) - y * z))
    >>> poisson.slope, poisson.convex_when
    (-y + exp(z), True)
    """

    y, z = reading.y, reading.z

    def __init__(self, loss: sympy.Lambda) -> None:
        self.value = reading.read(loss)
        self._pieces = split(self.value)

    @cached_property
    def slope(self) -> Expr:
        return joined([piece.derivative(1) for piece in self._pieces])

    @cached_property
    def curvature(self) -> Expr:
        return joined([piece.derivative(2) for piece in self._pieces])

    @cached_property
    def safe_value(self) -> Expr:
        pieces = [Piece(branch.region, branch.value) for branch in self._branches]
        return self.value if pieces == self._pieces else joined(pieces)

    @cached_property
    def safe_slope(self) -> Expr:
        return joined([Piece(branch.region, branch.slope) for branch in self._branches])

    @cached_property
    def safe_curvature(self) -> Expr:
        return joined(self._curvatures)

    @cached_property
    def breaks(self) -> tuple[Break, ...]:
        """The points at which the formula changes."""
        return find_breaks(self._pieces)

    @cached_property
    def convex_when(self) -> Any:
        """A condition on y under which the loss is proved convex in z. False means no proof."""
        return within(self.y, self._convex_targets)

    @cached_property
    def derivation(self) -> Chapter:
        """The steps from the loss to the gradient and Hessian of a linear model, ready to print."""
        return derivation_of(self.value, self._branches, self.breaks, self._convex_targets)

    @cached_property
    def _branches(self) -> list[Branch]:
        return [branch for piece in self._pieces for branch in branches_of(piece)]

    @property
    def _curvatures(self) -> list[Piece]:
        return [Piece(branch.region, branch.curvature) for branch in self._branches]

    @cached_property
    def _convex_targets(self) -> sympy.Set:
        return convex_targets(self._curvatures, self.breaks)
