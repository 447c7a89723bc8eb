"""A kernel's formula, applied to dot products and squared distances."""

import ctypes
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from numerics.codegen import bind, slot
from numerics.codegen.functions import Function
from numerics.solvers.smo.problem import Array, Indices

Tile = NDArray[np.floating[Any]]

kernel = slot("kernel")

_DOUBLES = ctypes.POINTER(ctypes.c_double)
_ROW_FUNCTION = ctypes.CFUNCTYPE(None, _DOUBLES, _DOUBLES, ctypes.c_int64, *[ctypes.c_double] * 3)
#: Has the types of `for_a_loop`, so that one compiled loop serves stored matrices too.
NO_KERNEL = _ROW_FUNCTION(lambda *_: None), (0.0, 0.0, 0.0), (False, False)


@dataclass(frozen=True)
class KernelFunction:
    """formula(dot, squared distance, *parameters) + shift. What it does not use may be anything."""

    formula: Function
    parameters: tuple[float, float]
    of_dot: bool
    of_distance: bool
    shift: float = 0.0

    def __call__(self, dots: Any, squares: Any) -> Tile:
        values = self.formula(dots, squares, *self.parameters)
        return values + self.shift if self.shift else values

    @np.errstate(all="ignore")
    def between(self, A: Array, B: Array) -> Array:
        """The kernel at every pair of rows. It has no set-up, so it is best for small jobs."""
        dots = A @ B.T if self.of_dot else 0.0
        return finite(self(dots, cdist(A, B, "sqeuclidean") if self.of_distance else 0.0))

    def for_a_loop(self) -> tuple[Any, ...]:
        """`write_row`, its parameters and its needs. A pointer spares the loop a new compile."""
        needs = self.of_dot, self.of_distance
        return _pointer(self.formula).ctypes, (*self.parameters, self.shift), needs

    def write(self, dots: Tile, squares: Tile, out: Tile, places: Indices, start: int) -> None:
        """Put the kernel's values in the given rows of `out`, from column `start` on."""
        if not self.formula.compilable:
            out[places, start : start + dots.shape[1]] = finite(self(dots, squares))
            return
        real: type = dots.dtype.type
        loop = _compiled(self.formula, real)
        if not loop(dots, squares, *self.parameters, real(self.shift), out, places, start):
            raise _not_finite()


@functools.lru_cache(maxsize=256)
def _compiled(formula: Function, real: type) -> Callable[..., bool]:
    return bind(write_tile, kernel=formula.scalar(real)).compiled


@functools.lru_cache(maxsize=256)
def _pointer(formula: Function) -> Any:
    return bind(write_row, kernel=formula.scalar()).callback(_ROW_FUNCTION)


def write_row(
    dots: Array, row: Array, size: int, first: float, second: float, shift: float
) -> None:
    """Turn a row of squared distances into the kernel's values."""
    for j in range(size):
        row[j] = kernel(dots[j], row[j], first, second) + shift


def write_tile(
    dots: Tile,
    squares: Tile,
    first: float,
    second: float,
    shift: float,
    out: Tile,
    places: Indices,
    start: int,
) -> bool:
    """One pass where NumPy makes one for each operation. Return whether all values are finite."""
    all_finite = True
    for i in range(places.size):
        row = out[places[i], start:]
        for j in range(dots.shape[1]):
            value = kernel(dots[i, j], squares[i, j], first, second) + shift
            all_finite &= value - value == 0
            row[j] = value
    return all_finite


def finite(values: Any) -> Any:
    if np.count_nonzero(np.isfinite(values)) < values.size:
        raise _not_finite()
    return values


def _not_finite() -> ValueError:
    return ValueError(
        "The kernel is NaN or infinite on these data. If its values overflow, scale the columns "
        "of X; otherwise check that it is defined for every pair of rows."
    )
