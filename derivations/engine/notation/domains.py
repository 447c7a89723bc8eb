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
    """The domain that holds just these numbers.

    Examples
    --------
    >>> from derivations.engine import Ne, check_claim, finite, scalar
    >>> x = scalar("x", finite(1, 2, 5))
    >>> print(check_claim(Ne(x, 0)).verdict, check_claim(x <= 5).verdict)
    proved proved
    """
    members = tuple(sorted({Fraction(value) for value in values}))
    integer = all(member.denominator == 1 for member in members)
    return Domain(members[0], members[-1], integer=integer, values=members)


def between(lower: int | Fraction, upper: int | Fraction, *, strictly: bool = False) -> Domain:
    """The domain from `lower` to `upper`. It includes both ends, unless `strictly`.

    Examples
    --------
    >>> from derivations.engine import between, check_claim, scalar
    >>> q = scalar("q", between(0, 1, strictly=True))
    >>> print(check_claim(q * (1 - q) > 0).verdict)
    proved
    """
    return Domain(Fraction(lower), Fraction(upper), strictly, strictly)


def labels(classes: Size) -> Domain:
    """The domain of the labels 1 to `classes`. An entry in it can be a subscript.

    Examples
    --------
    >>> from derivations.engine import labels, scalar, sizes, vector
    >>> (K,) = sizes("K")
    >>> vector("z", K)[scalar("y", labels(K))]
    z_y
    """
    return Domain(Fraction(1), integer=True, classes=classes)


REAL = Domain()
POSITIVE = Domain(Fraction(0), open_below=True)
NONNEGATIVE = Domain(Fraction(0))
COUNT = Domain(Fraction(0), integer=True)
SIZE = Domain(Fraction(1), integer=True)
SIGN = finite(-1, 1)
BINARY = finite(0, 1)
