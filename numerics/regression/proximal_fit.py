"""From data to coefficients, where X is sparse or the penalty has an L1 part."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numerics.extremes import beyond_float64, find_extremes
from numerics.regression.blocks import in_blocks
from numerics.regression.diagnosis import refuse_endless_intercept
from numerics.regression.formulas import lasso_formulas
from numerics.regression.leverage import ExtremeValueError
from numerics.regression.losses import RowLoss
from numerics.regression.matrix_free import MatrixFreeObjective
from numerics.regression.supervision import Options, report_step
from numerics.solvers.newton import ConvergenceError, UnboundedError
from numerics.solvers.proximal import Penalty, Step, minimise
from numerics.validation import Array, Features, check_finite

# More digits are nearly free on small data.
_SMALL, _TOL_IF_SMALL, _LEAST_TOL = 20_000, 1e-6, 1e-14
# Naming an extreme entry reads a sparse X as dense columns, a few at a time.
_SEARCHABLE = 100_000_000


@dataclass(frozen=True)
class ProximalFit:
    """What the estimators read from a `Fit`. Only the first and last iterates are kept."""

    iterates: Array
    n_iter: int
    converged: bool
    value: float
    is_strict: bool

    @property
    def coefficients(self) -> Array:
        return self.iterates[-1].T


def fit_proximally(
    X: Features,
    y: NDArray[Any],
    weights: Array | None,
    loss: RowLoss,
    options: Options,
    start: Array | None,
    hint: Array | float,
    feasible_start: Callable[[], Array],
) -> ProximalFit:
    """As `fit_coefficients`. `feasible_start` is called if the loss is undefined at the start."""
    check_finite(X)
    kept, rows = None, X
    if weights is not None and not weights.all():
        kept = np.flatnonzero(weights)
        rows, y, weights = X[kept], y[kept], weights[kept]
    if options.fit_intercept and loss.convex and not loss.built_in:
        refuse_endless_intercept(loss, y)
    blocks, shift = in_blocks(
        rows, loss.n_scores, centred=options.fit_intercept, by_columns=options.lasso > 0
    )
    del rows
    objective = MatrixFreeObjective(blocks, loss, y, weights, options)

    def shifted(coefficients: Array, sign: int) -> Array:
        x = coefficients.copy()
        x[0] = (x[0] + sign * np.dot(shift, x[1:])) * options.fit_intercept
        return x

    cold = np.zeros((1 + blocks.width, loss.n_scores))
    cold[0] = hint
    # A last fit to other data can be so far off that the loss has no curvature there.
    ceiling = 2 * objective.evaluate(cold).value if start is not None and loss.built_in else np.inf
    point = objective.evaluate(cold if start is None else shifted(start, 1))
    if not point.is_finite or point.value > ceiling:
        point = objective.evaluate(cold if loss.built_in else shifted(feasible_start(), 1))

    tol = min(options.tol, _TOL_IF_SMALL) if X.size <= _SMALL else options.tol
    penalty = Penalty(options.lasso, options.ridge, lasso_formulas())
    first = last = Step(point.x, point.value, converged=False)
    n_iter, steps = 0, minimise(objective, point, penalty, max(tol, _LEAST_TOL))
    del point
    try:
        for n_iter, last in enumerate(itertools.islice(steps, options.max_iter), 1):
            report_step(options, n_iter, last.value, n_iter, converged=last.converged)
    except ConvergenceError as error:
        is_searched = not isinstance(error, UnboundedError) and np.prod(X.shape) <= _SEARCHABLE
        if is_searched and (extremes := find_extremes(X, kept, centred=options.fit_intercept)):
            raise ExtremeValueError(beyond_float64(extremes.describe(X, options.names))) from None
        raise
    iterates = np.array([shifted(each.x, -1).T for each in (first, last)])
    if loss.n_scores > 1:
        # Only differences between scores count. The L1 part decides the slopes' level itself.
        level = slice(0, 1) if options.lasso else slice(None)
        iterates[..., level] -= iterates[..., level].mean(axis=1, keepdims=True)
    is_strict = loss.convex or loss.own_curvatures(y, objective.scores).sum() > 0
    return ProximalFit(iterates, n_iter, last.converged, last.value, bool(is_strict))
