"""Arithmetic on an integrand's values at all the nodes of a quadrature rule at once.

It has the digits of a float, but not its range: a density's tail must not round to 0.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from types import SimpleNamespace
from typing import Any

import numpy as np

from derivations.engine.evaluator.arithmetic import SIGNS_ALLOWED, Matrix, OutOfRangeError

NOTHING = -1e300  # the scale of zero
_SHARP = 1e9  # how closely a zero is watched, where a function has a kink or a pole at it
_MODERATE = 1e12


class Batch:
    """The numbers `mantissa · exp(scale)`. A scale of None stands for 0, and costs nothing."""

    __slots__ = ("mantissa", "scale")

    def __init__(self, mantissa: Any, scale: Any = None) -> None:
        self.mantissa, self.scale = np.asarray(mantissa, float), scale

    @property
    def plain(self) -> np.ndarray:
        return self.mantissa if self.scale is None else self.mantissa * np.exp(self.level)

    @property
    def level(self) -> np.ndarray:
        """The scale, but `NOTHING` where the number is 0."""
        return np.where(self.mantissa == 0, NOTHING, 0.0 if self.scale is None else self.scale)

    def __add__(self, other: Any) -> Batch:
        other = batch(other)
        if self.scale is None and other.scale is None:
            return Batch(_sum(self.mantissa, other.mantissa))
        mine, theirs = self.level, other.level
        top = np.maximum(mine, theirs)
        return Batch(
            _sum(self.mantissa * np.exp(mine - top), other.mantissa * np.exp(theirs - top)), top
        )

    def __mul__(self, other: Any) -> Batch:
        other = batch(other)
        scales = [part.scale for part in (self, other) if part.scale is not None]
        return Batch(self.mantissa * other.mantissa, reduce(np.add, scales) if scales else None)

    def __pow__(self, exponent: float) -> Batch:
        if exponent == 0:
            return Batch(self.mantissa * 0 + 1)
        return Batch(self.mantissa**exponent, None if self.scale is None else self.scale * exponent)

    def __neg__(self) -> Batch:
        return Batch(-self.mantissa, self.scale)

    def __sub__(self, other: Any) -> Batch:
        return self + -batch(other)

    def __rsub__(self, other: Any) -> Batch:
        return -self + other

    def __truediv__(self, other: Any) -> Batch:
        below = batch(other)
        return (
            self * Batch(np.where(below.mantissa == 0, np.nan, below.mantissa), below.scale) ** -1
        )

    def __eq__(self, other: object) -> bool:
        """Whether they are equal at every node."""
        return bool(np.all(self.plain == batch(other).plain))

    def __int__(self) -> int:
        return int(self.plain)

    __radd__, __rmul__ = __add__, __mul__


def batch(value: Any) -> Batch:
    return value if isinstance(value, Batch) else Batch(float(value))


class BatchArithmetic:
    """What `Arithmetic` does, for batches, inside `depth` integrals.

    `watched` collects each argument of a function that bends, on a logarithmic scale. A narrow peak
    may fall between the nodes, but the dip of its exponent is seen from afar.
    """

    digits = 16

    def __init__(self, effort: int, depth: int) -> None:
        self.effort, self.depth = effort, depth
        self.step, self.nan = coarse_step(effort), Batch(np.nan)
        self.watched: list[np.ndarray] = []
        self.context = SimpleNamespace(
            one=Batch(1),
            zero=Batch(0),
            sqrt=self.function("sqrt"),
            isint=lambda value: not value.plain.ndim and float(value.plain).is_integer(),
        )

    def number(self, value: Fraction | int) -> Batch:
        return batch(value)

    def constant(self, value: Any) -> Batch:
        """A value from outside the integral. An extreme one could put a peak beyond the nodes."""
        if isinstance(value, Batch):
            return value
        if abs(value) > _MODERATE or 1e-45 < abs(value) < 1 / _MODERATE:
            raise OutOfRangeError("a number in an integrand is too large, or too small")
        return Batch(0 if abs(value) < 1e-45 else float(value))

    def quotient(self, numerator: Batch, denominator: Batch) -> Batch:
        self._watch(denominator, _SHARP)
        return numerator / denominator

    def slope(self, behind: Batch, here: Batch, ahead: Batch) -> Batch:
        return (ahead - behind) / (2 * self.step)

    def power(self, base: Batch, exponent: Batch) -> Batch:
        above = exponent.plain
        if not above.ndim and above in range(9):
            return base ** float(above)
        self._watch(base, _SHARP)
        self._watch(exponent)
        size = np.where(above == 0, 0, above * _logarithm(np.abs(base.mantissa), base.scale))
        sign = np.sign(base.mantissa) ** above
        return Batch(np.where(np.isinf(sign), np.nan, sign), np.maximum(size, NOTHING))

    def compare(self, kind: str, left: Batch, right: Batch) -> Batch:
        sign = self._sign(left - right).mantissa
        return Batch(np.isin(sign, SIGNS_ALLOWED[kind]) + 0 * sign)

    def first_case(self, *parts: Batch) -> Batch:
        result = parts[-1]
        for value, holds in reversed(list(zip(parts[::2], parts[1::2], strict=False))):
            is_taken = holds.plain != 0
            mantissa = np.where(is_taken, value.mantissa * holds.plain, result.mantissa)
            result = Batch(mantissa, np.where(is_taken, value.level, result.level))
        return result

    def function(self, name: str) -> Callable[..., Batch]:
        special: dict[str, Callable[..., Batch]] = {
            "sign": self._sign,
            "abs": lambda value: value * self._sign(value),
            "sqrt": lambda value: self.power(value, Batch(0.5)),
            "max": partial(self._extreme, ">"),
            "min": partial(self._extreme, "<"),
        }
        return special.get(name) or partial(self._ordinary, name)

    def inverse(self, matrix: Matrix) -> Matrix:
        raise OutOfRangeError("an inverse that depends on the variable of an integral")

    def determinant(self, matrix: Matrix) -> Batch:
        raise OutOfRangeError("a determinant that depends on the variable of an integral")

    def _ordinary(self, name: str, value: Batch) -> Batch:
        self._watch(value, _SHARP if name == "log" else 1)
        if name == "log":
            return Batch(
                np.where(value.mantissa > 0, _logarithm(value.mantissa, value.scale), np.nan)
            )
        x = value.plain
        if name == "exp":
            return Batch(1, np.maximum(x, NOTHING))
        if name in ("gamma", "loggamma"):
            logarithm = np.where(x > 0, _each(math.lgamma, np.where(x > 0, x, 1)), np.nan)
            return Batch(1, logarithm) if name == "gamma" else Batch(logarithm)
        if name in ("erf", "erfc"):
            return Batch(_each(getattr(math, name), x))
        return Batch(getattr(np, {"atan": "arctan", "asinh": "arcsinh"}.get(name, name))(x))

    def _sign(self, value: Batch) -> Batch:
        self._watch(value, _SHARP)
        return Batch(np.sign(value.mantissa))

    def _extreme(self, better: str, *values: Batch) -> Batch:
        return reduce(lambda a, b: self.first_case(b, self.compare(better, b, a), a), values)

    def _watch(self, value: Batch, gain: float = 1) -> None:
        if (plain := value.plain).ndim:
            self.watched.append(np.arcsinh(plain * gain))


def coarse_step(effort: int) -> float:
    """The step of a difference between floats. It varies, so that its error varies too."""
    return 2.0**-13 * (1 + effort) / 2


def _sum(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """What is zero but for rounding is zero: a term of a series can turn on k / 10 = 0.3."""
    total = first + second
    return np.where(np.abs(total) < 4e-15 * np.abs(first), 0, total)


def _logarithm(mantissa: np.ndarray, scale: Any) -> np.ndarray:
    return np.log(mantissa) + (0 if scale is None else scale)


def _each(function: Callable[[float], float], values: np.ndarray) -> np.ndarray:
    return np.vectorize(function, otypes=[float])(np.clip(values, -1e300, 1e300))
