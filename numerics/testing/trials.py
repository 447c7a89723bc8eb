"""Compare the function with the formula at one point, allowing for rounding and for no more."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from derivations.engine.evaluator.exactness import ROUGH_TOLERANCE, is_rough
from numerics.testing.calling import Answer, Caller
from numerics.testing.reference import Point, Reference, is_continuous

_ROUNDINGS = 16  # how many roundings of each input a stable algorithm may be worth
_MOST_OF_TYPICAL = 0.05
_ILL_CONDITIONED = 0.1
_FARTHEST_EXPONENT = 3_000


class Result(Enum):
    AGREES = auto()
    UNDECIDED = auto()  # the formula is undefined here, out of range, or at a jump
    RAISES = auto()
    WRONG_SHAPE = auto()
    NOT_FINITE = auto()
    WRONG_VALUE = auto()


@dataclass(frozen=True)
class Trial:
    point: Point
    result: Result
    expected: np.ndarray
    actual: np.ndarray
    answer: Answer

    @property
    def fails(self) -> bool:
        return self.result not in (Result.AGREES, Result.UNDECIDED)


@dataclass(frozen=True)
class Judge:
    """Judges one of the function's results."""

    caller: Caller
    place: int
    precision: np.dtype
    #: The size of the formula's value at ordinary points.
    typical: float
    tolerance: float | None

    @property
    def reference(self) -> Reference:
        return self.caller.target.results[self.place]

    def __call__(self, point: Point) -> Trial:
        reference, nothing = self.reference, np.empty(0)
        undecided = Trial(point, Result.UNDECIDED, nothing, nothing, Answer())
        quick = reference.quick_arithmetic()
        expected = reference.value(point, quick)
        answer = self.caller(point)
        actual = answer.values[self.place] if answer.values else nothing
        if expected is not None and self.is_close(actual, expected, point):
            return Trial(point, Result.AGREES, expected, actual, answer)

        # Before the function is blamed, the reference must be beyond doubt.
        reach = quick.reach
        if reach > _FARTHEST_EXPONENT:
            # No affordable number of digits is sure here. But a nan or an inf is still wrong.
            if not answer.error and np.isfinite(actual).all():
                return undecided
            reach = 0
        numbers, finer = (reference.sure_arithmetic(reach, effort) for effort in (1, 2))
        if (expected := reference.value(point, numbers)) is None:
            return undecided
        if self.is_close(actual, expected, point):
            return Trial(point, Result.AGREES, expected, actual, answer)
        limits, size = np.finfo(self.precision), abs(expected).max()
        if size > float(limits.max) ** 0.9:
            return undecided
        again = reference.value(point, finer)
        if again is None or not self.is_close(again, expected, point):
            return undecided
        spread = 0.0
        for moved in reference.nearby(point, numbers, _ROUNDINGS * float(limits.eps)):
            spread = np.inf if moved is None else max(spread, abs(moved - expected).max())
            if spread > _ILL_CONDITIONED * size + self.allowance(expected, point):
                return undecided

        if self.is_close(actual, expected, point, spread):
            result = Result.AGREES
        elif answer.error:
            result = Result.RAISES
        elif actual.squeeze().shape != expected.squeeze().shape:
            result = Result.WRONG_SHAPE
        else:
            result = Result.WRONG_VALUE if np.isfinite(actual).all() else Result.NOT_FINITE
        return Trial(point, result, expected, actual, answer)

    def is_close(
        self, actual: np.ndarray, expected: np.ndarray, at: Point, slack: float = 0
    ) -> bool:
        actual, expected = actual.squeeze(), expected.squeeze()
        if actual.shape != expected.shape:
            return False
        with np.errstate(all="ignore"):
            return bool(abs(actual - expected).max() <= self.allowance(expected, at) + slack)

    def allowance(self, expected: np.ndarray, point: Point) -> float:
        """Two thirds of the digits, of the largest entry or else of a typical value.

        A tiny result in a tail is often a difference of larger numbers, such as 1 − σ(40). Those
        grow with the inputs, and so do their rounding errors.
        """
        share = self.tolerance or float(np.finfo(self.precision).eps) ** (2 / 3)
        if is_rough(self.reference.term):
            share = max(share, 100 * ROUGH_TOLERANCE)
        inputs = [s for s in self.caller.target.arguments.values() if is_continuous(s)]
        largest = max([1.0, *(float(abs(point[symbol]).max()) for symbol in inputs)])
        growth = min(largest * largest, max(1, _MOST_OF_TYPICAL / share))
        return share * (float(abs(expected).max()) + growth * self.typical)
