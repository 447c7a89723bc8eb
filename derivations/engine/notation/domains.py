"""The sets that variables take their values in."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

Size: TypeAlias = Any  # a term, which is built on domains


@dataclass(frozen=True)
class Domain:
    """An interval of reals or integers, a finite set, or the class labels 1 to `classes`."""

    lower: Fraction | None = None
    upper: Fraction | None = None
    open_below: bool = False
    open_above: bool = False
    integer: bool = False
    values: tuple[Fraction, ...] = ()
    classes: Size | None = None

    def __contains__(self, value: Fraction) -> bool:
        if self.values:
            return value in self.values
        if self.integer and value.denominator != 1:
            return False
        above = self.lower is None or value > self.lower
        below = self.upper is None or value < self.upper
        return (above or (value == self.lower and not self.open_below)) and (
            below or (value == self.upper and not self.open_above)
        )


def finite(*values: int | Fraction) -> Domain:
    """A finite set of numbers, such as `finite(-1, 1)`."""
    members = tuple(sorted({Fraction(value) for value in values}))
    integer = all(member.denominator == 1 for member in members)
    return Domain(members[0], members[-1], integer=integer, values=members)


def between(lower: int | Fraction, upper: int | Fraction, *, strictly: bool = False) -> Domain:
    """The closed interval from `lower` to `upper`, or the open one."""
    return Domain(Fraction(lower), Fraction(upper), strictly, strictly)


def labels(classes: Size) -> Domain:
    """The class labels 1 to `classes`. A label can be used as a subscript."""
    return Domain(Fraction(1), integer=True, classes=classes)


REAL = Domain()
POSITIVE = Domain(Fraction(0), open_below=True)
NONNEGATIVE = Domain(Fraction(0))
COUNT = Domain(Fraction(0), integer=True)
SIZE = Domain(Fraction(1), integer=True)
SIGN = finite(-1, 1)
BINARY = finite(0, 1)
