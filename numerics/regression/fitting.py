"""From data to coefficients: choose the coordinates, the method and a start, and solve."""

import contextlib
import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numerics.regression.design import standardise
from numerics.regression.ladder import ROWS_PER_COLUMN
from numerics.regression.losses import RowLoss, ScalarLoss
from numerics.regression.objective import LinearObjective
from numerics.regression.rows import Rows
from numerics.regression.sweep import Sweep, compiled_sweep
from numerics.regression.watch import Fit, Options, Watch
from numerics.solvers.newton import ConvergenceError, Goal, Point, minimise
from numerics.threads import blas_threads_taken
from numerics.validation import Array, check_finite

# Below this many products in a Hessian, plain Newton takes a millisecond or two.
_SMALL_HESSIAN = 7e5
# So low a limit on iterations is best spent on exact steps.
_FEW_ITERATIONS = 20
_WORTH_COMPILING = 300_000
_WARM_UP_STEPS = 30
# More digits are nearly free on small data, and standard errors need them.
_TOL_IF_SMALL, _TOL_IF_UNPENALISED, _LEAST_TOL = 1e-6, 1e-8, 1e-14


def fit_coefficients(
    X: NDArray[Any],
    y: NDArray[Any],
    weights: Array | None,
    loss: RowLoss,
    options: Options,
    start: Array | None = None,
    hint: Array | float = 0.0,
) -> Fit:
    """Minimise C Σ weight · loss + |w|² / 2, from the coefficients `start`.

    Without them, plain Newton starts from zero, and any other fit from the intercepts `hint`.
    """
    kept = None
    if weights is not None and not weights.all():
        check_finite(X)
        kept = np.flatnonzero(weights)
        y, weights = y[kept], weights[kept]
    n_rows, width, n_scores = len(y), X.shape[1] + 1, loss.n_scores
    is_small = n_rows * n_scores * (n_scores * width**2 + 100) <= _SMALL_HESSIAN
    is_brief = options.max_iter is not None and options.max_iter < _FEW_ITERATIONS
    plain = options.plain or is_small or is_brief
    with np.errstate(all="ignore"), blas_threads_taken():
        design = standardise(
            Rows(X, kept),
            intercept=options.fit_intercept,
            ridge=options.ridge,
            sample_size=_sample_size(n_rows, width),
        )
        objective = LinearObjective(design, loss, y, weights, plain=plain, sweep=_sweep(X, loss))
        x = np.zeros(objective.shape) if start is None else design.from_original(start)
        if start is None and not plain:
            x[0] = design.unit * hint
        point = _warmed_up(objective, x) or objective.evaluate(x)
        if not point.is_finite:
            check_finite(X)
            raise ConvergenceError("The objective is not finite at the start. Rescale the data.")
        return Watch(objective, options, _goal(options, is_small)).solve(point)


def _goal(options: Options, is_small: bool) -> Goal:
    loosest = _TOL_IF_SMALL if is_small else 1
    tol = max(min(options.tol, loosest if options.ridge else _TOL_IF_UNPENALISED), _LEAST_TOL)
    return Goal(decrease=tol**2, movement=10 * tol, confirm=not options.ridge)


def _sweep(X: NDArray[Any], loss: RowLoss) -> Sweep | None:
    """Compiling pays on large data, for a loss that need not be compiled again in each process."""
    if isinstance(loss, ScalarLoss) and loss.built_in and X.size >= _WORTH_COMPILING:
        return compiled_sweep(loss.formulas) if loss.formulas["loss_and_slope"].compilable else None
    return None


def _sample_size(n_rows: int, width: int) -> int:
    enough = 2 * ROWS_PER_COLUMN * width
    # For wide data, a Hessian from so many rows costs more than the steps that it saves.
    if enough > n_rows / 3 or width**2 > n_rows:
        return max(min(n_rows // 8, 10 * width), min(n_rows, 1000))
    return min(max(n_rows // 14, enough), 50 * enough)


def _warmed_up(objective: LinearObjective, x: Array) -> Point | None:
    """A fit to the sample, where there is a large one and the start is no fit already."""
    sample = objective if objective.plain or x[1:].any() else objective.sample
    if sample is objective or len(sample.y) < ROWS_PER_COLUMN * len(x):
        return None
    # There is no use in fitting the sample more closely than it resembles the whole.
    goal = Goal(decrease=x.size / len(sample.y), precise=False)
    with contextlib.suppress(ConvergenceError):
        for iterate in itertools.islice(minimise(sample, sample.evaluate(x), goal), _WARM_UP_STEPS):
            if iterate.converged and (point := objective.evaluate(iterate.x)).is_finite:
                return point
    return None
