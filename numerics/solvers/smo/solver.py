"""The outer loops: which variables to work on, in what precision, and when to stop."""

import contextlib
import math

import numpy as np

from numerics.solvers.smo.cache import CachedGram
from numerics.solvers.smo.direct import solve_free
from numerics.solvers.smo.formulas import smo_formulas
from numerics.solvers.smo.gram import FeatureGram, Gram
from numerics.solvers.smo.iterate import Iterate
from numerics.solvers.smo.kernel_gram import KernelGram
from numerics.solvers.smo.pairs import compile_steps
from numerics.solvers.smo.problem import (
    EPSILON,
    BoxProblem,
    Indices,
    PrecisionError,
    Progress,
    Settings,
    Solution,
)
from numerics.solvers.smo.threads import blas_threads_taken

WORKING_SET = 512
WHOLE = 1024
#: Up to this many variables, six more digits cost next to nothing.
TINY = 128
INNER = 0.1
KEEP = 0.5
SHRINK_EVERY = 4
SHRINK = 0.6
MARGIN = 0.0
PATIENCE = 1.0
_LARGEST_DIRECT = 4000
_MOST_IDLE_ROUNDS = 50


def solve_box(problem: BoxProblem, gram: Gram, settings: Settings) -> Solution:
    """Solve the problem, or raise `PrecisionError`. Only `max_iterations` can stop it short."""
    threads = blas_threads_taken() if len(problem.point) > TINY else contextlib.nullcontext()
    with threads, np.errstate(all="ignore"):
        return _Search(problem, gram, settings).run()


class _Search:
    def __init__(self, problem: BoxProblem, gram: Gram, settings: Settings) -> None:
        self.problem, self.settings = problem, settings
        self.formulas = smo_formulas()
        self.take_steps = compile_steps(*(self.formulas[f] for f in ("curvature", "gain", "step")))
        self.iterate, self.unit = Iterate.start(problem, gram)
        self.iterations = self.steps_since_direct = 0

        low, high = self.iterate.gradient.min(), self.iterate.gradient.max()
        self.magnitude = max(-low, high)
        floor = 16 * EPSILON * self.magnitude
        # In small units an absolute tolerance would accept anything.
        self.tolerance = max(settings.tolerance * min(1, high - low), floor)
        tiny = len(self.unit) <= TINY
        self.goal = max(self.tolerance * 1e-6, floor) if tiny else self.tolerance

    def run(self) -> Solution:
        self.report(self.iterate)
        if isinstance(self.iterate.gram, KernelGram):
            self.descend_in_stages(self.iterate.gram)
        else:
            self.descend(self.iterate, self.goal)
        converged = self.iterate.violation()[0] <= self.tolerance
        if self.iterations:
            self.check_precision(self.iterate)
        if not (converged or self.exhausted):
            raise PrecisionError("Rounding errors stop the solver short of the optimum.")
        self.report(self.iterate, finished=True)
        return self.solution(converged)

    @property
    def exhausted(self) -> bool:
        return self.iterations >= self.settings.max_iterations

    def descend_in_stages(self, gram: KernelGram) -> None:
        """Work on the unsettled variables with a fast kernel, then judge with the exact one.

        A stage only proposes values. The gradient that decides when to stop is computed here, in
        float64 and for every variable, so neither float32 nor shrinking can spoil the answer.
        """
        exact = self.iterate
        single = gram.single_precision_error() * min(np.abs(exact.upper - exact.lower).max(), 1e3)
        dtype: type = np.float32 if single < 0.01 * self.magnitude else np.float64
        violation, failures = exact.violation()[0], 0
        while violation > self.goal and not self.exhausted and failures < _MOST_IDLE_ROUNDS:
            cached = CachedGram(gram.kernel, gram.X, dtype, self.settings.cache_bytes)
            values = exact.value.copy()
            active = np.arange(len(values))
            stage, kept = exact, self.shrunk(exact, violation)
            kept = active if kept is None else kept
            while kept is not None:
                stage, active = (
                    stage.restricted(kept, cached if stage is exact else None),
                    active[kept],
                )
                kept = self.descend(stage, 0.9 * self.goal, rough=dtype is np.float32)
                values[active] = stage.value
            stage.gram.release()
            exact.jump(values)
            before, violation = violation, exact.violation()[0]
            if violation > before / 2 or self.crawled:
                dtype, failures = np.float64, failures + 1

    crawled = False

    def shrunk(self, iterate: Iterate, violation: float) -> Indices | None:
        """The unsettled variables, if they are few enough to be worth a new start."""
        if not self.settings.shrinking or len(iterate.value) <= WHOLE:
            return None
        kept = iterate.unsettled(MARGIN * self.magnitude)
        return kept if len(kept) < SHRINK * len(iterate.value) else None

    def descend(self, iterate: Iterate, goal: float, rough: bool = False) -> Indices | None:
        """Solve one working set after another. Return the variables to keep, if it is time to shrink."""
        chosen = np.arange(0)
        best, idle, rounds = np.inf, 0, 0
        while not self.exhausted and idle < _MOST_IDLE_ROUNDS:
            violation, group = iterate.violation()
            if not violation > goal:
                break
            rounds += 1
            if isinstance(iterate.gram, CachedGram) and rounds % SHRINK_EVERY == 0:
                if (kept := self.shrunk(iterate, violation)) is not None:
                    return kept
            before = iterate.objective
            if rounds > 1 and self.is_crawling(iterate):
                if rough:
                    self.crawled = True
                    break
                self.solve_directly(iterate)
            else:
                chosen = _working_set(iterate, group, chosen)
                whole = len(chosen) == len(iterate.value)
                self.step_in_pairs(
                    iterate, chosen, 0.9 * goal if whole else max(0.9 * goal, INNER * violation)
                )
            gained = before - iterate.objective > 1e3 * EPSILON * abs(before)
            best, idle = min(best, violation), 0 if gained or violation < 0.9 * best else idle + 1
            self.report(iterate)
        return None

    def step_in_pairs(self, iterate: Iterate, chosen: Indices, tolerance: float) -> None:
        matrix, places = iterate.gram.lookup(iterate.point[chosen])
        matrix = matrix.view()
        matrix.flags.writeable = False  # Numba would compile again for a caller's read-only matrix.
        size, value = len(chosen), iterate.value[chosen]
        budget = 1 if self.settings.stepwise else 100 + 10 * size
        change = np.zeros(size)
        taken = self.take_steps(
            matrix,
            places,
            iterate.scale[chosen],
            iterate.diagonal[chosen],
            iterate.gradient[chosen],
            iterate.lower[chosen] - value,
            iterate.upper[chosen] - value,
            change,
            np.empty((size + 1, size)),
            float(tolerance),
            int(min(budget, self.settings.max_iterations - self.iterations)),
        )
        self.iterations += taken
        self.steps_since_direct += taken
        if not np.abs(change).max() < 1e90:
            raise PrecisionError("The multipliers grow without bound.")
        (moved,) = change.nonzero()
        iterate.move(chosen[moved], change[moved])

    def is_crawling(self, iterate: Iterate) -> bool:
        """Whether SMO has now spent as much as a direct solve would cost."""
        size = min(len(iterate.free()), self.largest_direct)
        return self.steps_since_direct > PATIENCE * (100 + 30 * size + size**2 / 20)

    @property
    def largest_direct(self) -> int:
        fitting = math.sqrt(self.settings.cache_bytes / 8 / 3)
        return int(min(max(fitting, WORKING_SET), _LARGEST_DIRECT))

    def solve_directly(self, iterate: Iterate) -> None:
        self.steps_since_direct = 0
        arrived = False
        while not (arrived or self.exhausted):
            free = iterate.free()
            free = free[iterate.origin[free] < len(self.unit)]
            if len(free) > self.largest_direct:
                # Take both ends of the range of gradients, which is where they disagree most.
                free = np.roll(free[np.argsort(iterate.gradient[free])], self.largest_direct // 2)
                free = free[: self.largest_direct]
            arrived = not len(free) or solve_free(iterate, free)
            self.iterations += 1
            self.check_precision(iterate)

    def check_precision(self, iterate: Iterate) -> None:
        if not iterate.rounding_error() <= max(self.settings.tolerance, 1e-3) * self.magnitude:
            raise PrecisionError("The multipliers times the kernel are too large for float64.")

    def report(self, iterate: Iterate, finished: bool = False) -> None:
        if self.settings.watch:
            dual = self.problem.constant - iterate.objective
            gap = iterate.gap(iterate.multiplier(self.formulas), self.tolerance, self.formulas)
            violation = max(iterate.violation()[0], 0.0)
            self.settings.watch(Progress(self.iterations, dual, dual + gap, violation, finished))

    def solution(self, converged: bool) -> Solution:
        iterate, problem = self.iterate, self.problem
        values = np.empty(len(iterate.value))
        values[iterate.origin] = iterate.value
        multipliers = values[: len(self.unit)] / self.unit
        multiplier = iterate.multiplier(self.formulas)
        return Solution(
            multipliers,
            np.bincount(problem.point, problem.expansion * multipliers, len(iterate.gram)),
            multiplier,
            problem.constant - iterate.objective,
            iterate.gap(multiplier, self.tolerance, self.formulas),
            self.iterations,
            converged,
        )


def _working_set(iterate: Iterate, group: slice, previous: Indices) -> Indices:
    """The worst violators on each side, and the free variables of the set before."""
    size = group.stop - group.start
    if size <= WHOLE:
        return np.arange(group.start, group.stop)
    rising, falling = iterate.slopes(group)
    previous = previous[(group.start <= previous) & (previous < group.stop)] - group.start
    previous = previous[(rising[previous] == falling[previous])][-int(KEEP * WORKING_SET) :]
    rising[previous], falling[previous] = np.inf, -np.inf
    half = (WORKING_SET - len(previous)) // 2
    low = np.argpartition(rising, half)[:half]
    falling[low] = -np.inf
    high = np.argpartition(-falling, half)[:half]
    fresh = np.column_stack([low, high]).ravel()
    fresh = fresh[np.column_stack([rising[low] < np.inf, falling[high] > -np.inf]).ravel()]
    return group.start + np.concatenate([previous, fresh])
