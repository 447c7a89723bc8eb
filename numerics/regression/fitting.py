"""From data to coefficients: choose the coordinates, the method and a start, and solve."""

import contextlib
import functools
import itertools
import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from numerics.codegen import start_fit
from numerics.extremes import beyond_float64, find_extremes, middle
from numerics.regression.compiled_gradient import earned_gradient
from numerics.regression.design import Design, aligned, standardise
from numerics.regression.diagnosis import is_too_wide, refuse_too_wide
from numerics.regression.feasibility import InfeasibleError, feasible_start
from numerics.regression.hessian_costs import ROWS_PER_COLUMN
from numerics.regression.leverage import LEAST_CONDITIONING, ExtremeValueError, fit_with_extremes
from numerics.regression.losses import RowLoss
from numerics.regression.objective import LinearObjective
from numerics.regression.rows import Rows
from numerics.regression.supervision import Fit, Options, SupervisedRun
from numerics.solvers.newton import ConvergenceError, Goal, Point, UnboundedError, minimise
from numerics.threads import blas_threads_taken
from numerics.validation import Array, Features, check_finite

if TYPE_CHECKING:
    from numerics.regression.proximal_fit import ProximalFit

# Sparse X of at most this many rows times columns is one small block, and quicker read as such.
_ONE_BLOCK = 100_000
# Below this many products in a Hessian, plain Newton takes a millisecond or two.
_SMALL_HESSIAN = 7e5
# So low a limit on iterations is best spent on exact steps.
_FEW_ITERATIONS = 20
_WARM_UP_STEPS = 30
# Whitening mixes the columns, and an entry more extreme than this would drown the rest of its row.
_TOO_FAR_TO_MIX = 1e11
# More digits are nearly free on small data, and standard errors need them.
_TOL_IF_SMALL, _TOL_IF_UNPENALISED, _LEAST_TOL = 1e-6, 1e-8, 1e-14


def fit_coefficients(
    X: Features,
    y: NDArray[Any],
    weights: Array | None,
    loss: RowLoss,
    options: Options,
    start: Array | None = None,
    hint: Array | float = 0.0,
) -> "Fit | ProximalFit":
    """Minimise Σ weight · loss plus the penalty, from the coefficients `start`.

    Without them, plain Newton starts from zero, and any other fit from the intercepts `hint`.
    """
    start_fit()
    if not isinstance(X, np.ndarray) and X.shape[0] * X.shape[1] <= _ONE_BLOCK:
        X = X.toarray()
    with np.errstate(all="ignore"), blas_threads_taken():
        if not (options.lasso or (options.ridge and not isinstance(X, np.ndarray))):
            return _fit_smoothly(X, y, weights, loss, options, start, hint)
        from numerics.regression.proximal_fit import fit_proximally

        def feasible() -> Array:
            no_steps = replace(options, ridge=options.ridge + options.lasso, lasso=0, max_iter=0)
            return _fit_smoothly(X, y, weights, loss, no_steps, start, hint).coefficients

        try:
            return fit_proximally(X, y, weights, loss, options, start, hint, feasible)
        except ExtremeValueError:
            if options.lasso or is_too_wide(X.shape[0], 1 + X.shape[1], loss.n_scores):
                raise
        # The dense route has more ways to get past a fill value.
        return _fit_smoothly(X, y, weights, loss, options, start, hint)


def _fit_smoothly(
    X: Features,
    y: NDArray[Any],
    weights: Array | None,
    loss: RowLoss,
    options: Options,
    start: Array | None,
    hint: Array | float,
) -> Fit:
    """Newton's method on dense blocks of rows, with its diagnosis of data that has no estimate."""
    kept = None
    if weights is not None and not weights.all():
        check_finite(X)
        kept = np.flatnonzero(weights)
        y, weights = y[kept], weights[kept]
    if not isinstance(X, np.ndarray):
        refuse_too_wide(len(y), X.shape[1] + options.fit_intercept, loss.n_scores, options.ridge)
        X = X.tocsr()
    job = _Job(kept, y, weights, loss, options)
    try:
        return job.fit(X, start, hint)
    except _FoundExtremes as found:
        (extremes,) = found.args
        return fit_with_extremes(X, kept, extremes, job.fit_exactly, start, options.names)


class _FoundExtremes(Exception):
    """Ends an ordinary fit, and carries the `Extremes` of X."""


@dataclass(frozen=True)
class _Job:
    """All of a fit but X. The targets and weights are those of the `kept` rows."""

    kept: NDArray[np.intp] | None
    y: NDArray[Any]
    weights: Array | None
    loss: RowLoss
    options: Options

    def fit(self, X: Features, start: Array | None, hint: Array | float) -> Fit:
        """The ordinary fit, which spends no pass on extreme entries until it sees a sign of one."""
        options, n_scores = self.options, self.loss.n_scores
        is_small = (
            len(self.y) * n_scores * (n_scores * (X.shape[1] + 1) ** 2 + 100) <= _SMALL_HESSIAN
        )
        is_brief = options.max_iter is not None and options.max_iter < _FEW_ITERATIONS
        plain = options.plain or is_small or is_brief

        @functools.cache
        def search() -> None:
            check_finite(X)
            least = math.sqrt(options.ridge / (1 if self.weights is None else self.weights.mean()))
            if extremes := find_extremes(X, self.kept, centred=options.fit_intercept, least=least):
                raise _FoundExtremes(extremes)

        design = self._design(X, in_full=False)
        if design.is_suspect:
            search()
        objective = LinearObjective(
            design,
            self.loss,
            self.y,
            self.weights,
            plain=plain,
            suspect_extremes=search,
        )
        # Compiling pays only for a loss that need not be compiled again in each process.
        if self.loss.built_in and n_scores == 1:
            objective.compiled = earned_gradient(self.loss.formulas, objective.products, X)
        x = np.zeros(objective.shape) if start is None else design.from_original(start)
        if start is None and not plain:
            x[0] = design.unit * hint
        return self._solve(SupervisedRun(objective, options, _goal(options, is_small)), x)

    def fit_exactly(
        self, X: Features, start: Array | None, size: float
    ) -> tuple[Fit, LinearObjective]:
        """A `leverage.Solver`: plain Newton, to nearly full precision."""
        design = self._design(X, in_full=True)
        objective = LinearObjective(design, self.loss, self.y, self.weights, plain=True)
        run = SupervisedRun(objective, self.options, _goal(self.options, is_small=True))
        run.has_optimum, run.columns_checked = size > 0, size > _TOO_FAR_TO_MIX
        x = np.zeros(objective.shape) if start is None else design.from_original(start)
        fit = self._solve(run, x)
        return fit, objective.on(fit.design)

    def _design(self, X: Features, *, in_full: bool) -> Design:
        return standardise(
            Rows(X, self.kept),
            intercept=self.options.fit_intercept,
            ridge=self.options.ridge,
            sample_size=_sample_size(len(self.y), X.shape[1] + 1),
            in_full=in_full,
        )

    def _solve(self, run: SupervisedRun, x: Array) -> Fit:
        """Run from x. If an extreme target's curvature hides the optimum, turn the columns."""
        objective, options = run.objective, self.options
        if (ordinary := objective.ordinary_targets) is None:
            return run.solve(_finite_start(objective, x))
        if fit := _resolved(run, x):
            return fit
        heavy = np.flatnonzero(~ordinary)
        heavy = heavy[np.argsort(-np.abs(self.y[heavy] - middle(self.y)))]
        rows = Rows(objective.design.rows.X, self.kept)
        design = aligned(rows, heavy, intercept=options.fit_intercept, ridge=options.ridge)
        turned = LinearObjective(design, self.loss, self.y, self.weights, plain=True)
        run = SupervisedRun(turned, options, _goal(options, is_small=True))
        run.columns_checked = True
        if fit := _resolved(run, design.from_original(objective.design.to_original(x))):
            return fit
        row = heavy[0] if self.kept is None else self.kept[heavy[0]]
        raise ExtremeValueError(beyond_float64(f"y has {self.y[heavy[0]]:g} in row {row}"))


def _resolved(run: SupervisedRun, x: Array) -> Fit | None:
    """The fit, unless rounding has stopped it or leaves it in doubt."""
    try:
        fit = run.solve(_finite_start(run.objective, x))
    except (UnboundedError, InfeasibleError):
        raise
    except ConvergenceError:
        return None
    is_blurred = fit.last and fit.last.curvature.conditioning < LEAST_CONDITIONING
    return None if fit.converged and is_blurred else fit


def _finite_start(objective: LinearObjective, x: Array) -> Point:
    point = _warmed_up(objective, x) or objective.evaluate(x)
    if point.is_finite:
        return point
    objective.suspect_extremes()
    return objective.evaluate(0 * x if objective.loss.built_in else feasible_start(objective))


def _goal(options: Options, is_small: bool) -> Goal:
    loosest = _TOL_IF_SMALL if is_small else 1
    tol = max(min(options.tol, loosest if options.ridge else _TOL_IF_UNPENALISED), _LEAST_TOL)
    return Goal(decrease=tol**2, movement=10 * tol, confirm=not options.ridge)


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
