"""Fitting when a few entries of X are so large that their rows act as walls.

Such a row is either far on its right side and costs nothing, or it holds some coefficients to
within 1e-20 of a plane. Newton's method cannot feel its way along a wall that thin. So the row is
first drawn in towards the centre, which thickens the wall and moves the optimum by as little.
It is put back wherever float64 can resolve it, and the result is checked on the true rows.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numerics.extremes import Extremes, beyond_float64
from numerics.regression.objective import LinearObjective
from numerics.regression.supervision import Fit
from numerics.solvers.newton import ConvergenceError, UnboundedError
from numerics.validation import Array, Features, dense

#: From X, a start, and how extreme X is (0 for the first, full diagnosis), to a fit.
Solver = Callable[[Features, Array | None, float], tuple[Fit, LinearObjective]]

# How far out the rows are left, in two fits. A coefficient that a wall holds shrinks between them.
_NEAR, _FAR = 1e6, 1e8
# The share of the objective by which a row's true loss may differ from the one that was fitted.
_NEGLIGIBLE = 1e-6
#: A Hessian that is conditioned worse than this has lost the ordinary rows to rounding.
LEAST_CONDITIONING = 1e-14


class ExtremeValueError(ConvergenceError):
    """One entry is so large that float64 cannot find the optimum."""


def fit_with_extremes(
    X: Features,
    kept: NDArray[np.intp] | None,
    extremes: Extremes,
    solve: Solver,
    start: Array | None,
    names: NDArray[Any] | None,
) -> Fit:
    """The optimum, or an `ExtremeValueError`. Only the `kept` rows of X are fitted."""
    walls = _Walls(X, extremes, kept, solve)
    try:
        return walls.fit(start)
    except UnboundedError:
        raise
    except ConvergenceError:
        place = extremes.describe(X, names, walls.blamed)
        raise ExtremeValueError(beyond_float64(place)) from None


class _Walls:
    """The extreme rows during one fit."""

    def __init__(
        self, X: Features, extremes: Extremes, kept: NDArray[np.intp] | None, solve: Solver
    ) -> None:
        self.X, self.extremes, self.solve = X, extremes, solve
        self.sizes, self.true_rows = (
            extremes.sizes.max(axis=1),
            dense(X[extremes.rows]).astype(float),
        )
        self.places = extremes.rows if kept is None else np.searchsorted(kept, extremes.rows)
        #: The rows to name if the fit fails.
        self.blamed = np.ones(len(self.sizes), bool)

    def fit(self, start: Array | None) -> Fit:
        near, objective = self.solve(self._drawn_in(_NEAR, self.true_rows), start, 0)
        far = near
        if self.sizes.max() > _NEAR:
            far, objective = self.solve(self._drawn_in(_FAR, self.true_rows), start, _FAR)
        before, after = (np.abs(each.coefficients[1:]).max(axis=1) for each in (near, far))
        is_held = (after <= before / 10) & self.extremes.sizes.any(axis=0)
        try:
            return self._put_back(far, objective, is_held, self.true_rows)
        except ConvergenceError:
            if not is_held.any():
                raise
        # Only the product of a held coefficient with its extreme entries matters. So those entries
        # can stay nearer, if the coefficient shrinks by as much afterwards.
        sizes, centre = self.extremes.sizes, self.extremes.centre
        least = sizes.min(axis=0, where=sizes > 0, initial=np.inf)
        shares = np.where(is_held, np.minimum(1, _FAR / least), 1)
        rows = np.where(sizes > 0, centre + shares * (self.true_rows - centre), self.true_rows)
        fit = self._put_back(far, objective, is_held, rows)
        shrunk = np.append(1, shares)[:, None] * fit.coefficients
        return replace(fit, path=[*fit.path[:-1], fit.design.from_original(shrunk)])

    def _drawn_in(
        self, limit: float, rows: Array, restored: NDArray[np.bool_] | bool = False
    ) -> Features:
        """X with these extreme rows, each within the limit unless it is restored."""
        centre = self.extremes.centre
        nearer = centre + (limit / self.sizes)[:, None] * (rows - centre)
        stays = restored | (self.sizes <= limit)
        copy = (
            self.X.astype(float) if isinstance(self.X, np.ndarray) else self.X.astype(float).tolil()
        )
        copy[self.extremes.rows] = np.where(stays[:, None], rows, nearer)
        return copy if isinstance(copy, np.ndarray) else copy.tocsr()

    def _put_back(
        self, fit: Fit, objective: LinearObjective, is_held: NDArray[np.bool_], rows: Array
    ) -> Fit:
        """Restore rows and fit again, until the rest have the loss that they were fitted with."""
        restored = self.sizes <= _FAR
        # A coefficient near zero has all the digits that a thin wall needs, so its rows go first.
        wanted = ~restored & ~self.extremes.sizes[:, ~is_held].any(axis=1)
        while fit.converged:
            if not wanted.any():
                wanted = ~restored & _differ(fit, objective, self.places, rows)
            if not wanted.any():
                break
            restored, self.blamed, start = restored | wanted, wanted, fit.coefficients
            start[1:][is_held | self.extremes.sizes[wanted].any(axis=0)] = 0
            X = self._drawn_in(_FAR, rows, restored)
            fit, objective = self.solve(X, start, self.sizes[restored].max())
            wanted = np.zeros_like(wanted)
        if fit.converged and fit.last:
            is_blurred = restored & _blurred(fit, objective, self.places, rows)
            if is_blurred.any() or fit.last.curvature.conditioning < LEAST_CONDITIONING:
                self.blamed = is_blurred if is_blurred.any() else self.blamed
                raise ConvergenceError("Rounding hides the optimum.")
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
