"""The formula's true value, even in its tails, and how far rounding could move it."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from derivations.engine.evaluator.arithmetic import Arithmetic, Matrix, OutOfRangeError, Real
from derivations.engine.evaluator.values import Evaluation, derivative_order
from derivations.engine.limits import LimitError
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import SIZE

#: Exact values, as matrices of fractions. An index has a value if the function takes it.
Point = Mapping[t.Variable | t.Index, np.ndarray]

_LARGEST_EXPONENT = 1e15
_EXPONENTIALS = ("exp", "sinh", "cosh", "tanh", "gamma")


class WideArithmetic(Arithmetic):
    """The evaluator's arithmetic, but with no bound on exp. It notes how far exp has reached."""

    def __init__(self, order: int, effort: int = 1, extra_digits: int = 0) -> None:
        super().__init__(order, effort)
        self.context.dps = self.digits = self.digits + extra_digits
        self.rounding = self.context.mpf(10) ** (8 - self.digits)
        self.reach = 0.0
        #: Stands for the rounding errors of a factorisation, if it is set.
        self.disturb: Callable[[Matrix], Matrix] = lambda matrix: matrix

    def sign(self, value: Real, scale: Real = 0) -> Real:
        return self.context.sign(0 if abs(value) <= self.rounding * scale else value)

    def quotient(self, numerator: Real, denominator: Real) -> Real:
        return numerator / denominator if denominator != 0 else self.nan

    def power(self, base: Real, exponent: Real) -> Real:
        is_undefined = (base == 0 and exponent < 0) or (base < 0 and exponent % 1 != 0)
        if is_undefined or self.context.isnan(base + exponent):
            return self.nan
        if abs(exponent) > 8 and base != 0:
            self._note(exponent * self.context.log(abs(base)))
        return base**exponent

    def function(self, name: str) -> Callable[..., Real]:
        if name in ("sign", "abs", "sqrt", "max", "min"):
            return super().function(name)

        def unbounded(value: Real) -> Real:
            if self.context.isnan(value) or (name == "log" and value <= 0):
                return self.nan
            self._note(value**2 if "erf" in name else value if name in _EXPONENTIALS else 0)
            try:
                result = getattr(self.context, name)(value)
            except ValueError:  # a pole of the gamma function
                return self.nan
            return result if isinstance(result, self.context.mpf) else self.nan

        return unbounded

    def inverse(self, matrix: Matrix) -> Matrix:
        return super().inverse(self.disturb(matrix))

    def determinant(self, matrix: Matrix) -> Real:
        return super().determinant(self.disturb(matrix))

    def _note(self, exponent: Real) -> None:
        if abs(exponent) > _LARGEST_EXPONENT:
            raise OutOfRangeError("an exponent is too large")
        self.reach = max(self.reach, float(abs(exponent)))


def evaluation(point: Point, numbers: Arithmetic) -> Evaluation:
    convert = np.frompyfunc(numbers.number, 1, 1)
    variables = {name: convert(v) for name, v in point.items() if isinstance(name, t.Variable)}
    indices = {name: int(v[0, 0]) for name, v in point.items() if isinstance(name, t.Index)}
    return Evaluation(numbers, variables, indices=indices)


def axes_of(term: t.Term) -> list[t.Term]:
    """The sizes of the array that holds a term: a vector has one, and a scalar none."""
    members = [term.count] if isinstance(term, t.Family) else []
    return members + [size for size in term.shape if size != t.ONE]


def is_size(symbol: t.Term) -> bool:
    return isinstance(symbol, t.Variable) and symbol.domain == SIZE and symbol.is_scalar


def is_continuous(symbol: t.Term) -> bool:
    return isinstance(symbol, t.Variable) and not (symbol.domain.integer or symbol.domain.values)


@dataclass(frozen=True)
class Reference:
    """A term as an array of floats, whose first axes are its free `indices`.

    Each method gives None where the term is undefined, or cannot be computed.
    """

    term: t.Term
    indices: Sequence[t.Index] = ()

    def value(self, point: Point, numbers: Arithmetic) -> np.ndarray | None:
        at = evaluation(point, numbers)
        with suppress(OutOfRangeError, LimitError), np.errstate(all="ignore"):
            shape = [at.whole(index.last) - at.whole(index.first) + 1 for index in self.indices]
            shape += map(at.whole, axes_of(self.term))
            parts = [place(self.term) for place in at.each(*self.indices)]
            value = np.array(parts, float).reshape(shape)
            return value if value.size and np.isfinite(value).all() else None
        return None

    def quick_arithmetic(self) -> WideArithmetic:
        """60 digits. That is enough unless a tail cancels, as in 1 − σ(800)."""
        return WideArithmetic(derivative_order(self.term))

    def sure_arithmetic(self, reach: float, effort: int = 1) -> WideArithmetic:
        """So many digits that exp(reach) + exp(−reach) keeps its second term."""
        extra = math.ceil(2 * reach / math.log(10))
        return WideArithmetic(derivative_order(self.term), effort, extra * effort)

    def nearby(self, point: Point, numbers: WideArithmetic, by: float) -> Iterator[Matrix | None]:
        """The values when each input, and each matrix that is inverted, is off by a share `by`.

        A backward stable algorithm may return any of them.
        """
        for seed in range(3):
            # Opposite pairs, so that both sides of a jump are seen.
            for direction in Fraction(by), -Fraction(by):
                noise = _Noise(seed, direction)
                numbers.disturb = noise.on_matrix
                moved = {symbol: noise.on_input(symbol, value) for symbol, value in point.items()}
                yield self.value(moved, numbers)


class _Noise:
    def __init__(self, seed: int, size: Fraction) -> None:
        self.seed, self.size, self.generator = seed, size, random.Random(seed)

    def on_input(self, symbol: t.Variable | t.Index, value: np.ndarray) -> np.ndarray:
        if not (isinstance(symbol, t.Variable) and is_continuous(symbol)):
            return value

        def moved(entry: Fraction) -> Fraction:
            step = self._share(self.generator) * (entry or self.size)
            return entry + step if entry + step in symbol.domain else entry - step

        return np.frompyfunc(moved, 1, 1)(value)

    def on_matrix(self, matrix: Matrix) -> Matrix:
        # The same shares on each call, or a difference quotient would magnify them.
        generator = random.Random(self.seed)
        shares = [float(self._share(generator)) for _ in matrix.flat]
        return matrix + matrix * np.reshape(shares, matrix.shape)

    def _share(self, generator: random.Random) -> Fraction:
        return self.size * generator.choice((-1, 1)) * generator.randint(32, 64) / 64
