"""What SymPy needs to hold one entry of a formula, and to differentiate it at symbolic sizes.

SymPy's own `Sum` and `Indexed` capture indices and lose deltas. These classes only carry the chain
rule: every derivative is taken by a plain scalar, the step along one coordinate.
"""

from __future__ import annotations

from itertools import count
from typing import Any

import sympy

from derivations.engine.notation.shapes import UnsupportedError

DENSITY = "∫=1 "  # begins the name of the logarithm of an undefined density
_fresh_numbers = count(-1, -1)


class Step(sympy.Symbol):
    """How far a derivative has moved one coordinate."""


class Inert(sympy.Expr):
    """An expression that SymPy neither evaluates nor assumes anything about."""

    is_commutative = True
    is_number = False

    def _eval_derivative(self, step: sympy.Symbol) -> sympy.Expr:
        return sympy.S.Zero


class Slot(Inert):
    """Slot(number, size): an index from 1 to size."""

    def fresh(self) -> Slot:
        return Slot(sympy.Integer(next(_fresh_numbers)), self.args[1])


class Element(Inert):
    """Element(variable, *subscripts)."""


class Same(Inert):
    """Same(i, k): the Kronecker delta."""


class Above(Inert):
    """Above(x) is [x > 0]. Its derivative is zero, away from the kink."""


class Vanishes(Inert):
    """Vanishes(x) is [x = 0]."""


class Nonzero(Inert):
    """Nonzero(x) is x, in a rule that holds only where x ≠ 0. That has still to be shown."""

    def _eval_derivative(self, step: sympy.Symbol) -> sympy.Expr:
        return self.args[0].diff(step)


class Guarded(Inert):
    """Guarded(c, x) is x where c is 1, and 0 where c is 0, even if x is undefined there.

    SymPy would merge a plain product with its neighbours, and cancel a denominator of x.
    """

    def _eval_derivative(self, step: sympy.Symbol) -> sympy.Expr:
        return guarded(self.args[0], self.args[1].diff(step))


class Raised(Inert):
    """Raised(a, b) is aᵇ, for as long as a step moves a. SymPy's own rule divides by a."""

    def __new__(cls, base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
        if exponent.is_Rational or not base.has(Step):
            return base**exponent
        return super().__new__(cls, base, exponent)

    def _eval_derivative(self, step: sympy.Symbol) -> sympy.Expr:
        base, exponent = self.args
        by_base = exponent * Raised(base, exponent - 1) * base.diff(step)
        return by_base + self * sympy.log(base) * exponent.diff(step)


class SumOver(Inert):
    """SumOver(body, slot)."""

    def _eval_derivative(self, step: sympy.Symbol) -> sympy.Expr:
        body, slot = self.args
        return summed(body.diff(step), slot)


class ProductOver(Inert):
    """ProductOver(body, slot).  d Π f = Π f · Σ df / f."""

    def _eval_derivative(self, step: sympy.Symbol) -> sympy.Expr:
        body, slot = self.args
        return self * summed(body.diff(step) / Nonzero(body), slot)


class Extremum(Inert):
    """Extremum(kind, body, condition, slot): a maximum or a minimum over an index."""

    def _eval_derivative(self, step: sympy.Symbol) -> sympy.Expr:
        raise UnsupportedError("the derivative of a maximum or a minimum over an index")


class InverseAt(Inert):
    """InverseAt(matrix, row slot, column slot, i, k).  d A⁻¹ = -A⁻¹ dA A⁻¹."""

    def _eval_derivative(self, step: sympy.Symbol) -> sympy.Expr:
        *matrix, row, column = self.args
        change, (down, across) = _change(step, *matrix)
        sandwich = InverseAt(*matrix, row, down) * change * InverseAt(*matrix, across, column)
        return -summed(sandwich, down, across)


class DeterminantOf(Inert):
    """DeterminantOf(matrix, row slot, column slot).  d det A = det A · tr(A⁻¹ dA)."""

    def _eval_derivative(self, step: sympy.Symbol) -> sympy.Expr:
        change, (down, across) = _change(step, *self.args)
        return Nonzero(self) * summed(InverseAt(*self.args, across, down) * change, down, across)


class UnknownAt(Inert):
    """UnknownAt(name, arguments, subscripts, partials): an entry of an undefined function.

    An argument is (entry, *slots). A partial derivative is (argument's place, *subscripts).
    """

    def _eval_derivative(self, step: sympy.Symbol) -> sympy.Expr:
        name, arguments, subscripts, partials = self.args
        parts = []
        for place, argument in enumerate(arguments):
            change, slots = _change(step, *argument)
            partial = UnknownAt(
                name, arguments, subscripts, sympy.Tuple(*partials, (place, *slots))
            )
            parts.append(summed(partial * change, *slots))
        return sympy.Add(*parts)


class Continuum(Inert):
    """Continuum(kind, *limits): in place of a slot's size, the range of an integral."""


class CopyOf(Inert):
    """CopyOf(slot, i): the i-th of the independent draws that the slot ranges over."""


class Limiting(Inert):
    """A limit, which no derivative passes through. It waits for the normal form, as a `SlopeOf`."""

    def _eval_derivative(self, step: sympy.Symbol) -> sympy.Expr:
        slot = Slot(sympy.S.Zero, Continuum(sympy.Symbol("line"), -sympy.oo, sympy.oo)).fresh()
        return SlopeOf(self.xreplace({step: slot}), slot)


class IntegralOver(Limiting):
    """IntegralOver(body, slot, limits or parameters, the slots that those are written in)."""


class SlopeOf(Limiting):
    """SlopeOf(entry, slot): the derivative by the slot, where that is 0."""


def summed(body: sympy.Expr, *slots: Any) -> sympy.Expr:
    """The sum over the slots. A dimension of size 1 has the subscript 1 in place of a slot."""
    for slot in slots:
        if isinstance(slot, Slot) and body != 0:
            body = SumOver(body, slot)
    return body


def guarded(condition: sympy.Expr, value: sympy.Expr) -> sympy.Expr:
    return (
        condition * value if condition.is_Number or value.is_Number else Guarded(condition, value)
    )


def unmoved(entry: sympy.Expr) -> sympy.Expr:
    """The entry at the point itself, where every step is 0."""
    return entry.xreplace(dict.fromkeys(entry.atoms(Step), sympy.S.Zero))


def same(first: sympy.Expr, second: sympy.Expr) -> sympy.Expr:
    return sympy.S.One if first == second else Same(first, second)


def _change(step: sympy.Symbol, entry: sympy.Expr, *slots: Slot) -> tuple[sympy.Expr, list[Slot]]:
    fresh = [slot.fresh() for slot in slots]
    return entry.diff(step).xreplace(dict(zip(slots, fresh, strict=True))), fresh
