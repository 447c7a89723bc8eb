"""What goes into the SMO solver, and what comes out."""

import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from numerics.codegen.functions import Generated
from numerics.solvers.smo.formulas import smo_formulas

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

#: Up to this many variables, interpreting or seven more digits cost next to nothing.
TINY = 128
EPSILON = float(np.finfo(np.float64).eps)
#: Stands for a curvature of zero, so that a flat direction gets a huge step and not a NaN.
FLAT = 1e-100


class BoxProblem(NamedTuple):
    """A quadratic programme in multipliers a, each of which belongs to a point of a Gram matrix K.

    maximise    constant - factor (½ Σ a_u a_v s_u s_v K[point_u, point_v] + ½ Σ d_u a_u² + q·a)
    subject to  lower ≤ a ≤ upper and, unless `total` is None, Σ e_u a_u = total

    s is `expansion`, d is `diagonal`, q is `linear` and e is `equality`. Bounds may be infinite.
    """

    point: Indices
    expansion: Array
    diagonal: Array
    linear: Array
    equality: Array
    lower: Array
    upper: Array
    total: float | None
    constant: float = 0.0
    factor: float = 1.0


class Progress(NamedTuple):
    """Where the solver stands. The optimum lies between `dual` and `primal`."""

    iteration: int
    dual: float
    primal: float
    violation: float
    finished: bool


_runs = itertools.count()


def _interpreter_deadline() -> float:
    """Loading Numba takes longer than interpreting a tiny problem, but pays from the second run."""
    return 0.0 if next(_runs) else time.monotonic() + 0.25


@dataclass(frozen=True)
class Settings:
    """When to stop, what memory to use, and who is told of progress."""

    tolerance: float = 1e-3
    max_iterations: float = np.inf
    cache_bytes: float = 200 * 2**20
    shrinking: bool = True
    watch: Callable[[Progress], None] | None = None
    #: Call `watch` after every step, and not after every working set.
    stepwise: bool = False
    formulas: Generated = field(default_factory=smo_formulas)
    #: Until this time a tiny problem's steps are interpreted. The result is the same to the bit.
    interpret_until: float = field(default_factory=_interpreter_deadline)


@dataclass(frozen=True)
class Solution:
    """The optimum, or the last iterate if `max_iterations` stopped the solver."""

    multipliers: Array
    #: Σ s_u a_u for each point.
    coefficients: Array
    #: The m for which gradient_u + m e_u = 0 wherever a_u is strictly inside its box.
    equality_multiplier: float
    #: The variables agree on m only to the tolerance: their least and greatest departures from it.
    multiplier_errors: tuple[float, float]
    objective: float
    gap: float
    iterations: int
    converged: bool


def totals(point: Indices, values: Array, n_points: int = 0) -> Array:
    """The sum of the values that belong to each point."""
    return np.bincount(point, values, n_points).astype(np.float64, copy=False)


class PrecisionError(ValueError):
    """The optimum is at infinity, or rounding in float64 hides it."""
