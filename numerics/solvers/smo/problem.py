"""What goes into the SMO solver, and what comes out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from numerics.codegen.functions import Generated
from numerics.solvers.smo.formulas import smo_formulas

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

EPSILON = float(np.finfo(np.float64).eps)
#: Stands for a curvature of zero, so that a flat direction gets a huge step and not a NaN.
FLAT = 1e-100


class BoxProblem(NamedTuple):
    """A quadratic programme in multipliers a, each of which belongs to a point of a Gram matrix K.

    maximise    constant - factor (½ Σ a_u a_v s_u s_v K[point_u, point_v] + ½ Σ d_u a_u² + q·a)
    subject to  lower ≤ a ≤ upper and, unless `total` is None, Σ e_u a_u = total

    s is `expansion`, d is `diagonal`, q is `linear` and e is `equality`. Bounds may be infinite.

    Several problems with the same constants may lie end to end, if `can_be_stacked`. They then
    share all the fixed costs of a solve.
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
    #: The first multiplier of each problem.
    starts: Indices = np.zeros(1, np.intp)

    @property
    def is_feasible_at_zero(self) -> bool:
        return not (self.total or np.count_nonzero((self.lower > 0) | (self.upper < 0)))

    @property
    def can_be_stacked(self) -> bool:
        return self.total is not None and bool(self.equality.all()) and self.is_feasible_at_zero


class Progress(NamedTuple):
    """Where the solver stands on one dual.

    Attributes
    ----------
    iteration : int
        The number of steps so far.
    dual, primal : float
        The two objectives. The optimum lies between them.
    violation : float
        How far the worst pair of multipliers breaks the KKT conditions.
    finished : bool
        Whether this is the last report on this dual.

    Examples
    --------
    >>> from numerics.svm import SVC
    >>> SVC(kernel="linear").trace([[0], [2]], ["a", "b"])[-1]
    Progress(iteration=1, dual=0.5, primal=0.5, violation=0.0, finished=True)
    """

    iteration: int
    dual: float
    primal: float
    violation: float
    finished: bool


@dataclass(frozen=True)
class Settings:
    """When to stop, what memory to use, and who is told of progress."""

    tolerance: float = 1e-3
    max_iterations: float = np.inf
    cache_bytes: float = 200 * 2**20
    shrinking: bool = True
    on_progress: Callable[[Progress], None] | None = None
    #: Call `on_progress` after every step, and not after every working set.
    stepwise: bool = False
    formulas: Generated = field(default_factory=smo_formulas)

    def can_store(self, n_points: int, most: int) -> bool:
        """Whether a whole Gram matrix is within this size, and leaves half of the cache free."""
        return n_points <= most and 8 * n_points**2 <= self.cache_bytes / 2


@dataclass(frozen=True)
class Solution:
    """The optimum, or the last iterate if `max_iterations` stopped the solver.

    All but `multipliers` have an entry for each problem.
    """

    multipliers: Array
    #: The m for which gradient_u + m e_u = 0 wherever a_u is strictly inside its box.
    equality_multiplier: Array
    #: The variables agree on m only to the tolerance: their least and greatest departures from it.
    multiplier_errors: Array
    objective: Array
    gap: Array
    #: About how far rounding has moved the gradient.
    noise: Array
    iterations: Indices
    converged: NDArray[np.bool_]


def totals(point: Indices, values: Array, n_points: int = 0) -> Array:
    """The sum of the values that belong to each point."""
    return np.bincount(point, values, n_points).astype(np.float64, copy=False)


class PrecisionError(ValueError):
    """The optimum is at infinity, or rounding in float64 hides it. It is a `ValueError`.

    A hard margin on classes that overlap raises it. So does rounding in the kernel that would show
    in the third decimal of the decision function: scale X, or lower `C`.

    Examples
    --------
    >>> from numerics.svm import SVC
    >>> SVC(C=float("inf")).fit([[0], [0], [1]], ["a", "b", "b"])
    Traceback (most recent call last):
    numerics.solvers.smo.problem.PrecisionError: ...the classes may not be separable.
    """
