"""Exact interval arithmetic, which is how the prover knows a sign."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

Rational: TypeAlias = Fraction | int
Bound: TypeAlias = Rational | float  # a float only for infinity


@dataclass(frozen=True)
class Interval:
    """A set that contains every value of a quantity. An open end is never reached."""

    lower: Bound = -math.inf
    upper: Bound = math.inf
    open_below: bool = False
    open_above: bool = False

    @property
    def is_nonnegative(self) -> bool:
        return self.lower >= 0

    @property
    def is_positive(self) -> bool:
        return self.lower > 0 or (self.lower == 0 and self.open_below)

    @property
    def is_nonzero(self) -> bool:
        return self.is_positive or (-self).is_positive

    def __neg__(self) -> Interval:
        return Interval(-self.upper, -self.lower, self.open_above, self.open_below)

    def __add__(self, other: Interval) -> Interval:
        return Interval(
            self.lower + other.lower,
            self.upper + other.upper,
            self.open_below or other.open_below,
            self.open_above or other.open_above,
        )

    def __mul__(self, other: Interval) -> Interval:
        corners = [_corner(*mine, *theirs) for mine in self._ends for theirs in other._ends]
        return _spanning(corners)

    def __or__(self, other: Interval) -> Interval:
        return _spanning([*self._ends, *other._ends])

    def __and__(self, other: Interval) -> Interval:
        lower, open_below = max(self._ends[0], other._ends[0])
        upper, closed_above = min(
            (self.upper, not self.open_above), (other.upper, not other.open_above)
        )
        return Interval(lower, upper, open_below, not closed_above)

    def __pow__(self, exponent: Rational) -> Interval:
        if exponent < 0:
            return (self**-exponent)._reciprocal()
        if exponent.denominator != 1:
            if self.lower >= 1:
                return Interval(1)
            return Interval(0, 1 if self.upper <= 1 else math.inf, self.is_positive)
        ends = [(end ** int(exponent), is_open) for end, is_open in self._ends]
        if exponent % 2 == 0 and not self.is_nonzero:
            ends.append((0, False))
        return _spanning(ends)

    def _reciprocal(self) -> Interval:
        if self.lower < 0:
            return -(-self)._reciprocal() if self.upper <= 0 else Interval()
        lower = 0 if self.upper in (0, math.inf) else 1 / Fraction(self.upper)
        upper = math.inf if self.lower == 0 else 1 / Fraction(self.lower)
        return Interval(lower, upper, self.open_above or lower == 0, self.open_below)

    @property
    def _ends(self) -> tuple[tuple[Bound, bool], ...]:
        return (self.lower, self.open_below), (self.upper, self.open_above)


POSITIVE_REALS = Interval(0, open_below=True)


def exactly(value: Rational) -> Interval:
    return Interval(value, value)


def logarithm_bounds(argument: Interval) -> Interval:
    """log(x) has the sign of x - 1."""
    excess = argument + exactly(-1)
    if excess.is_nonnegative:
        return Interval(0, open_below=excess.is_positive)
    if (-excess).is_nonnegative:
        return Interval(upper=0, open_above=(-excess).is_positive)
    return Interval()


def _corner(first: Bound, first_open: bool, second: Bound, second_open: bool) -> tuple[Bound, bool]:
    if (first == 0 and not first_open) or (second == 0 and not second_open):
        return 0, False
    return (0 if 0 in (first, second) else first * second), first_open or second_open


def _spanning(ends: list[tuple[Bound, bool]]) -> Interval:
    lower, open_below = min(ends)
    upper, closed_above = max((end, not is_open) for end, is_open in ends)
    return Interval(lower, upper, open_below, not closed_above)
