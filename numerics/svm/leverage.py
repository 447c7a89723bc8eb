"""Kernel machines on rows with extreme entries, such as fill values."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from numerics.extremes import FAR_OUT, Extremes, find_extremes, middle
from numerics.solvers.smo import BoxProblem, PrecisionError
from numerics.solvers.smo.matrices import Matrix, centre_of, centred, squared_lengths, used_columns
from numerics.solvers.smo.problem import Array, Indices
from numerics.svm.kernels import Kernel
from numerics.validation import dense

#: From features to the multipliers, and the weight of each feature.
Solver = Callable[[Array], tuple[Array, Array]]

# An extreme row is solved for at this many typical distances. The optimum moves by its inverse.
_DRAWN_IN = 1e7
# Beside the largest multiplier, one that only holds such a row in place is smaller than this.
_NEGLIGIBLE = 1e-4
# A kernel whose argument varies by less than this is a constant, to half of float64's digits.
_FLAT = 1e-8
# So many columns of a sparse X are made dense, to be searched.
_MOST_SUSPECTS = 32


def worst_extreme(X: Matrix, kept: Indices | None) -> tuple[str, Indices] | None:
    """Words that name the most extreme entry in the kept rows, and all the rows that have one."""
    columns = _suspect_columns(X) if issparse(X) else np.arange(X.shape[1])
    suspects = dense(X[:, columns]) if issparse(X) else X
    if extremes := find_extremes(suspects, kept):
        return extremes.describe(suspects, columns.astype(object)), extremes.rows
    return None


def _suspect_columns(X: csr_array) -> Indices:
    """The few columns whose stored entries differ most in size, if that is enough to matter."""
    used, compact = used_columns(centred(X, centre_of(X)))
    sizes, largest, smallest = np.abs(compact.data), np.zeros(len(used)), np.full(len(used), np.inf)
    np.maximum.at(largest, compact.indices, sizes)
    np.minimum.at(smallest, compact.indices, np.where(sizes > 0, sizes, np.inf))
    (found,) = (largest / FAR_OUT > smallest).nonzero()
    return np.sort(used[found[np.argsort(smallest[found] / largest[found])[:_MOST_SUSPECTS]]])


def flattening_extreme(kernel: Kernel, X: Matrix, rows: Indices) -> str | None:
    """Names an extreme entry of X, if gamma is so small that the other rows all look alike.

    With gamma="scale", one of them is enough to do that, through the variance.
    """
    sample = X[rows[:: 1 + len(rows) // 8]]
    least = squared_lengths(sample[1:] - sample[:-1]).min(initial=1e300)
    if not kernel.gamma or kernel.gamma * least > _FLAT or not kernel.has_gamma:
        return None
    found = worst_extreme(X, kept := np.unique(rows))
    if found is None or not len(others := np.setdiff1d(kept, found[1])):
        return None
    ordinary = X[others]
    spread = squared_lengths(centred(ordinary, centre_of(ordinary))).mean()
    return found[0] if kernel.gamma * spread < _FLAT else None


def weights_with_extremes(
    features: Array, extremes: Extremes, box: BoxProblem, solve: Solver, tolerance: float
) -> Array:
    """Solve with the extreme rows drawn in, and give weights that are optimal for the true rows.

    Such a row is a wall: the weights either keep clear of it, or are held against it. Drawing it in
    keeps its direction, so it changes little else.
    """
    is_extreme, true = extremes.sizes > 0, features[extremes.rows]
    is_lone = is_extreme.sum(axis=1, keepdims=True) == 1
    shares = np.minimum(1, _DRAWN_IN / extremes.sizes.max(axis=1, keepdims=True))
    nearer = features.copy()
    nearer[extremes.rows] = np.where(
        (is_extreme | ~is_lone) & (shares < 1),
        extremes.centre + shares * (true - extremes.centre),
        true,
    )
    multipliers, fitted = solve(nearer)
    slack = _NEGLIGIBLE * np.abs(multipliers).max()
    scale = middle(np.abs(box.linear)) + middle(np.abs(nearer @ fitted))
    tolerance = max(tolerance, 100 / _DRAWN_IN * scale)

    def breaks_conditions(weights: Array) -> NDArray[np.bool_]:
        """Whether each row's true value would move one of its multipliers."""
        rise = box.expansion * (features @ weights - nearer @ fitted)[box.point]
        room = np.where(rise > 0, multipliers - box.lower, box.upper - multipliers)
        is_idle = (room <= slack) & (np.abs(multipliers) <= slack)
        is_broken = ~(np.abs(rise) <= tolerance) & ~is_idle
        return np.bincount(box.point, is_broken, len(features)) > 0

    # A weight that holds one entry in place shrinks as that entry moves back out.
    holds = is_extreme & is_lone & breaks_conditions(fitted)[extremes.rows, None]
    weights = fitted * np.where(holds, shares, 1).min(axis=0)
    if breaks_conditions(weights).any():
        raise PrecisionError("No weights in float64 meet the optimality conditions.")
    return weights
