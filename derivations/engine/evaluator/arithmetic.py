"""Real arithmetic at high precision, in which whatever is undefined is NaN."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import Any

import mpmath
import numpy as np

Real = Any
Matrix = np.ndarray  # two-dimensional, of `Real`
_MAX_LOGARITHM = 150


class OutOfRangeError(Exception):
    """This point cannot be used: a subscript, a size or a number is out of range there."""


class Arithmetic:
    """Numbers with enough digits for `order` nested differences. `effort` multiplies the digits."""

    depth = 0  # how many integrals it computes inside

    def __init__(self, order: int, effort: int) -> None:
        self.effort, self.digits = effort, effort * (60 + 28 * order)
        self.context = mpmath.mp.clone()
        self.context.dps = self.digits
        self.step = self.context.mpf(10) ** (-28 * effort)
        self.rounding = self.context.mpf(10) ** (8 - self.context.dps)
        self.nan = self.context.nan

    def number(self, value: Fraction | int) -> Real:
        return self.context.mpf(value.numerator) / value.denominator

    def constant(self, value: Real) -> Real:
        """A value that was computed elsewhere."""
        return self.context.mpf(value)

    def sign(self, value: Real, scale: Real = 0) -> Real:
        """-1, 0 or 1; but NaN just beside zero, which is where a difference straddles a kink."""
        if abs(value) <= self.rounding * scale:
            return self.context.zero
        return self.context.sign(value) if abs(value) > 1e-20 else self.nan

    def quotient(self, numerator: Real, denominator: Real) -> Real:
        return numerator / denominator if abs(denominator) > self.rounding else self.nan

    def slope(self, behind: Real, here: Real, ahead: Real) -> Real:
        """The central difference; but NaN at a kink, where the two sides' slopes differ."""
        slope = (ahead - behind) / (2 * self.step)
        bend = abs(ahead - 2 * here + behind) / self.step
        return slope if bend <= 1e-9 * (1 + abs(slope) + abs(here)) else self.nan

    def power(self, base: Real, exponent: Real) -> Real:
        if exponent < 0 and not abs(base) > self.rounding:
            return self.nan
        if not self.context.isint(exponent) and not self.sign(base) >= 0:
            return self.nan
        if abs(exponent) > 8 and abs(base) > self.rounding:
            _require_moderate(exponent * self.context.log(abs(base)))
        return self.nan if self.context.isnan(base) else base**exponent

    def function(self, name: str) -> Callable[..., Real]:
        def ordinary(value: Real) -> Real:
            if self.context.isnan(value) or (name == "log" and value < self.rounding):
                return self.nan
            if name not in ("log", "atan", "asinh"):
                _require_moderate(value**2 if "erf" in name else value)
            try:
                result = getattr(self.context, name)(value)
            except ValueError:  # a pole of the gamma function
                return self.nan
            return result if isinstance(result, self.context.mpf) else self.nan

        special: dict[str, Callable[..., Real]] = {
            "sign": self.sign,
            "abs": lambda value: value * self.sign(value),
            "sqrt": lambda value: self.power(value, self.context.mpf(0.5)),
            "max": partial(self._extreme, ">"),
            "min": partial(self._extreme, "<"),
        }
        return special.get(name, ordinary)

    def compare(self, kind: str, left: Real, right: Real) -> Real:
        sign = self.sign(left - right, abs(left))
        if self.context.isnan(sign):
            return sign
        return self.context.mpf(int(sign) in SIGNS_ALLOWED[kind])

    def first_case(self, *parts: Real) -> Real:
        """The first value whose condition holds; they alternate, and the last has none."""
        for value, holds in zip(parts[::2], parts[1::2], strict=False):
            if holds != 0:
                return value * holds  # NaN if the condition is
        return parts[-1]

    def inverse(self, matrix: Matrix) -> Matrix:
        # A matrix that is singular but for rounding, or for a difference's step, has no inverse.
        scale = max(abs(entry) for entry in matrix.flat) ** len(matrix)
        if not abs(self.determinant(matrix)) > 1e-20 * scale:
            return np.full(matrix.shape, self.nan)
        return np.array(self.context.inverse(self.context.matrix(matrix.tolist())).tolist())

    def determinant(self, matrix: Matrix) -> Real:
        if any(map(self.context.isnan, matrix.flat)):
            return self.nan
        try:
            return self.context.mpf(self.context.det(self.context.matrix(matrix.tolist())))
        except TypeError:  # mpmath 1.3 finds no pivot in a column of zeros
            return self.context.zero

    def _extreme(self, better: str, *values: Real) -> Real:
        best = values[0]
        for value in values[1:]:
            wins = self.compare(better, value, best)
            best = value * wins if wins != 0 else best  # NaN if the comparison is
        return best


def _require_moderate(logarithm: Real) -> None:
    # Beyond this, 1 + exp(-x) would lose its second term at every precision that is tried.
    if abs(logarithm) > _MAX_LOGARITHM:
        raise OutOfRangeError("a number is too large, or too small, to compute with")


SIGNS_ALLOWED = {"=": (0,), "≠": (-1, 1), "<": (-1,), "≤": (-1, 0), ">": (1,), "≥": (0, 1)}
arithmetic = cache(Arithmetic)
