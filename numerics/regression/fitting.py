"""From data to coefficients: choose coordinates and a start, run the solver, explain a failure."""

import contextlib
import itertools
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numerics.regression.design import Design, standardise
from numerics.regression.diagnosis import refuse_collinear, refuse_separated
from numerics.regression.hessians import ROWS_PER_COLUMN
from numerics.regression.losses import RowLoss, ScalarLoss
from numerics.regression.objective import LinearObjective
from numerics.regression.rank import Factorisation
from numerics.regression.rows import Rows
from numerics.regression.sweep import Sweep, compiled_sweep
from numerics.solvers.newton import ConvergenceError, Goal, Iterate, Point, minimise
from numerics.threads import blas_threads_taken
from numerics.validation import Array, check_finite

# Below this many products in a Hessian, plain Newton takes a millisecond or two.
_SMALL_HESSIAN = 3e6
# So low a limit on iterations is best spent on exact steps.
_FEW_ITERATIONS = 20
_TOL_IF_SMALL, _TOL_IF_UNPENALISED, _LEAST_TOL = 1e-6, 1e-8, 1e-14
_ILL_CONDITIONED = 1e-10
_WARM_UP_STEPS = 30
_WORTH_COMPILING = 300_000


@dataclass(frozen=True)
class Options:
    C: float
    fit_intercept: bool
    tol: float
    max_iter: int | None
    verbose: int
    plain: bool = False
    names: NDArray[Any] | None = None

    @property
    def ridge(self) -> float:
        return 1 / self.C


@dataclass
class Fit:
    """The start and the iterates, one for each Hessian, in the coordinates of `design`."""

    design: Design
    path: list[Array] = field(default_factory=list)
    last: Iterate | None = None

    @property
    def converged(self) -> bool:
        return self.last is not None and self.last.converged

    @property
    def value(self) -> float:
        return math.inf if self.last is None else self.last.value

    @property
    def is_strict(self) -> bool:
        """Whether the last Hessian was positive definite."""
        return self.last is not None and self.last.curvature.conditioning > 0

    @property
    def coefficients(self) -> Array:
        return self.design.to_original(self.path[-1])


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
    (n_rows, width), n_scores = (len(y), X.shape[1] + 1), loss.n_scores
    is_small = n_rows * n_scores * (n_scores * width**2 + 100) <= _SMALL_HESSIAN
    plain = options.plain or is_small or (options.max_iter or math.inf) < _FEW_ITERATIONS
    tol = min(options.tol, _TOL_IF_SMALL) if is_small else options.tol
    tol = tol if options.ridge else min(tol, _TOL_IF_UNPENALISED)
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
        run = _Run(objective, options, max(tol, _LEAST_TOL))
        return run.solve(_first_point(objective, x, X))


def _sweep(X: NDArray[Any], loss: RowLoss) -> Sweep | None:
    if isinstance(loss, ScalarLoss) and loss.kept_on_disk and X.size >= _WORTH_COMPILING:
        suits = X.flags.c_contiguous and loss.formulas["loss_and_slope"].compilable
        return compiled_sweep(loss.formulas) if suits else None
    return None


def _sample_size(n_rows: int, width: int) -> int:
    enough = 2 * ROWS_PER_COLUMN * width
    if enough > n_rows / 3:
        return max(n_rows // 8, min(n_rows, 1000))
    return min(max(n_rows // 10, enough), 50 * enough)


def _first_point(objective: LinearObjective, x: Array, X: NDArray[Any]) -> Point:
    """Start from a fit to the sample, where there is a large one and it has an optimum."""
    sample = objective if objective.plain else objective.sample
    if sample is not objective and len(sample.y) >= ROWS_PER_COLUMN * len(x):
        # There is no use in fitting the sample more closely than it resembles the whole.
        decrease = x.size / len(sample.y) / 4
        with contextlib.suppress(ConvergenceError):
            steps = minimise(sample, sample.evaluate(x), Goal(decrease, precise=False))
            for iterate in itertools.islice(steps, _WARM_UP_STEPS):
                if iterate.converged and (point := objective.evaluate(iterate.x)).is_finite:
                    return point
    point = objective.evaluate(x)
    if not point.is_finite:
        check_finite(X)
        raise ConvergenceError("The objective is not finite at the start. Rescale the data.")
    return point


class _Run:
    """Watches the solver, and steps in when the data is at fault."""

    def __init__(self, objective: LinearObjective, options: Options, tol: float) -> None:
        self.objective, self.options = objective, options
        self.goal = Goal(tol**2, 10 * tol, confirm=not options.ridge)
        self.separation_checked = False

    def solve(self, start: Point) -> Fit:
        fit = self._follow(self.objective, start)
        if fit is not None:
            return fit
        factorisation = Factorisation(self.objective.design)
        if not self.options.ridge:
            refuse_collinear(factorisation, self.options.names)
        design = factorisation.whitened(self.options.ridge)
        whitened = self.objective.on(design)
        x = design.from_original(self.objective.design.to_original(start.x))
        fit = self._follow(whitened, whitened.evaluate(x))
        assert fit is not None
        return fit

    def _follow(self, objective: LinearObjective, start: Point) -> Fit | None:
        """None if the columns need whitening first."""
        options, fit = self.options, Fit(objective.design, [start.x])
        if options.max_iter == 0:
            return fit
        can_whiten = objective is self.objective
        n_rows, width = objective.design.shape
        # With more columns than rows, whitening shrinks the problem, for about n evaluations.
        patience = n_rows if n_rows < width else math.inf
        if can_whiten and n_rows < width and (objective.plain or not options.ridge):
            return None
        try:
            iterates = minimise(objective, start, self.goal)
            for steps, iterate in enumerate(iterates, 1):
                if can_whiten and (steps > patience or _is_singular(iterate)):
                    return None
                fit.path[iterate.hessians :], fit.last = [iterate.x], iterate
                self._report(steps, iterate)
                if self._is_running_off(objective, start, iterate):
                    self._check_separation(fit)
                if iterate.hessians == options.max_iter:
                    break
        except ConvergenceError:
            self._check_separation(fit)
            raise
        return fit

    def _is_running_off(self, objective: LinearObjective, start: Point, iterate: Iterate) -> bool:
        """Whether the objective has gone flat while the steps have stayed long."""
        if self.separation_checked or iterate.converged or not iterate.curvature.exact:
            return False
        return iterate.proposal.decrease <= 1e-9 * abs(start.value) and (
            _is_singular(iterate)
            or objective.movement(iterate.x, iterate.proposal.step, True) > 1e-2
        )

    def _check_separation(self, fit: Fit) -> None:
        if not self.separation_checked:
            self.separation_checked = True
            x = self.objective.design.from_original(fit.coefficients)
            refuse_separated(self.objective, x, self.options.ridge, self.options.names)

    def _report(self, steps: int, iterate: Iterate) -> None:
        if self.options.verbose:
            scale = self.options.C if self.options.ridge else 1
            state = "converged" if iterate.converged else f"Hessian {iterate.hessians}"
            print(f"step {steps}: objective {scale * iterate.value:.12g} ({state})", flush=True)


def _is_singular(iterate: Iterate) -> bool:
    return iterate.curvature.conditioning < _ILL_CONDITIONED
