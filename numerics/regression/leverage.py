"""Fitting when a few entries of X are so large that their rows act as walls.

Such a row is either far on its right side and costs nothing, or it holds some coefficients to
within 1e-20 of a plane. Newton's method cannot feel its way along a wall that thin. So the row is
first drawn in towards the centre, which thickens the wall and moves the optimum by as little.
It is put back wherever float64 can resolve it, and the result is checked on the true rows.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numerics.extremes import Extremes, beyond_float64
from numerics.regression.objective import LinearObjective
from numerics.regression.watch import Fit
from numerics.solvers.newton import ConvergenceError, UnboundedError
from numerics.validation import Array

#: From X, a start, and how extreme X is (0 for the first, full diagnosis), to a fit.
Solver = Callable[[Array, Array | None, float], tuple[Fit, LinearObjective]]

# How far out the rows are left, in two fits. A coefficient that a wall holds shrinks between them.
_NEAR, _FAR = 1e6, 1e8
# The share of the objective by which a row's true loss may differ from the one that was fitted.
_NEGLIGIBLE = 1e-6
#: A Hessian that is conditioned worse than this has lost the ordinary rows to rounding.
LEAST_CONDITIONING = 1e-14


class ExtremeValueError(ConvergenceError):
    """One entry is so large that float64 cannot find the optimum."""


def fit_with_extremes(
    X: NDArray[Any],
    kept: NDArray[np.intp] | None,
    extremes: Extremes,
    solve: Solver,
    start: Array | None,
    names: NDArray[Any] | None,
) -> Fit:
    """The optimum, or an `ExtremeValueError`. Only the `kept` rows of X are fitted."""
    sizes, true_rows = extremes.sizes.max(axis=1), X[extremes.rows].astype(float)
    places = extremes.rows if kept is None else np.searchsorted(kept, extremes.rows)
    restored = sizes <= _FAR

    def drawn_in(limit: float, restored: NDArray[np.bool_]) -> Array:
        copy, shares = X.astype(float), (limit / sizes)[:, None]
        nearer = extremes.centre + shares * (true_rows - extremes.centre)
        copy[extremes.rows] = np.where(restored[:, None], true_rows, nearer)
        return copy

    def refusal(rows: NDArray[np.bool_]) -> ExtremeValueError:
        among = rows if rows.any() else slice(None)
        return ExtremeValueError(beyond_float64(extremes.describe(X, names, among)))

    try:
        fit, objective = solve(drawn_in(_NEAR, sizes <= _NEAR), start, 0)
        near = fit.coefficients
        if sizes.max() > _NEAR:
            fit, objective = solve(drawn_in(_FAR, restored), start, _FAR)
        is_held = np.abs(fit.coefficients[1:]).max(axis=1) <= np.abs(near[1:]).max(axis=1) / 10
        is_held &= extremes.sizes.any(axis=0)
        # A coefficient near zero has all the digits that a thin wall needs.
        wanted = ~restored & ~extremes.sizes[:, ~is_held].any(axis=1)
        while fit.converged:
            if not wanted.any():
                wanted = ~restored & _differ(fit, objective, places, true_rows)
            if not wanted.any():
                break
            restored |= wanted
            start = fit.coefficients
            start[1:][is_held | extremes.sizes[wanted].any(axis=0)] = 0
            fit, objective = solve(drawn_in(_FAR, restored), start, sizes[restored].max())
            wanted[:] = False
    except UnboundedError:
        raise
    except ConvergenceError:
        raise refusal(restored) from None
    if fit.converged and fit.last:
        is_blurred = restored & _blurred(fit, objective, places, true_rows)
        if is_blurred.any() or fit.last.curvature.conditioning < LEAST_CONDITIONING:
            raise refusal(is_blurred if is_blurred.any() else restored)
    return fit


def _differ(
    fit: Fit, objective: LinearObjective, places: NDArray[np.intp], true_rows: Array
) -> NDArray[np.bool_]:
    """Whether each row, where it truly is, has another loss than where it was fitted."""
    fitted = objective.products.times(fit.design.block(places), fit.path[-1])
    true = objective.products.scores(true_rows, fit.coefficients)
    return _changes_loss(fit, objective, places, fitted, true)


def _blurred(
    fit: Fit, objective: LinearObjective, places: NDArray[np.intp], true_rows: Array
) -> NDArray[np.bool_]:
    """Whether each row's loss depends on how its scores are rounded."""
    z = objective.products.scores(true_rows, fit.coefficients)
    errors = np.finfo(float).eps * np.abs(true_rows) @ np.abs(fit.coefficients[1:])
    moves = (sign * errors * one for one in np.eye(z.shape[1]) for sign in (1, -1))
    return np.any([_changes_loss(fit, objective, places, z, z + move) for move in moves], axis=0)


def _changes_loss(
    fit: Fit, objective: LinearObjective, places: NDArray[np.intp], before: Array, after: Array
) -> NDArray[np.bool_]:
    old, new = (objective.loss.evaluate(objective.y[places], z)[0] for z in (before, after))
    change = objective.weigh(places, np.abs(new - old))[:, 0]
    return ~(change <= _NEGLIGIBLE * objective.size(objective.evaluate(fit.path[-1])))
