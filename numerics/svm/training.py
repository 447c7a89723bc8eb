"""Solving the duals of one fit, each on some of the rows, with the Gram matrix in its best form."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from numerics.solvers.smo import (
    DenseGram,
    FeatureGram,
    Gram,
    KernelGram,
    PrecisionError,
    Settings,
    solve_box,
)
from numerics.solvers.smo.kernel_function import finite
from numerics.solvers.smo.kernel_gram import gram_matrix, middle
from numerics.solvers.smo.problem import Array, Indices
from numerics.svm.definiteness import check_symmetric, is_semidefinite
from numerics.svm.dual import DualProblem, KernelDual
from numerics.svm.kernels import Kernel
from numerics.threads import blas_threads_taken, for_each

# Up to these numbers of rows it is quickest to compute the whole matrix once.
_DENSE_FOR_ONE_TASK, _DENSE_FOR_MANY_TASKS = 1024, 2500
_WIDE, _DENSE_IF_WIDE = 100, 4000
_SIDE_BY_SIDE_ROWS, _MOST_SIDE_BY_SIDE = 6000, 4


class Task(NamedTuple):
    """One dual to solve: its rows of X, and the values that the estimator gives to the primal."""

    rows: Indices
    values: Mapping[str, Any]


class Fit(NamedTuple):
    """A solved task. `support` holds rows of X, and `weights` apply to the kernel's features."""

    support: Indices
    coefficients: Array
    intercept: float
    #: How much higher the intercept would be if it suited the least favoured free multiplier.
    leeway: float
    weights: Array | None
    objective: float
    gap: float
    iterations: int
    converged: bool


@dataclass
class Training:
    """`kernel` is a `Kernel`, a function of two matrices, or None if X is the kernel matrix."""

    X: Array
    kernel: Any
    dual: KernelDual
    parameters: Mapping[str, Any]
    settings: Settings
    #: An order of the rows that puts those of each task near each other in memory.
    order: Indices | None = None
    #: The kernel matrix of all of X, plus `shift`.
    gram: Gram | None = None
    shift: float = 0.0

    def run(self, tasks: Sequence[Task]) -> list[Fit]:
        try:
            with blas_threads_taken() if len(self.X) > 200 else nullcontext(1) as threads:
                return self._solve_all(tasks, threads)
        except PrecisionError as error:
            raise PrecisionError(
                f"{error} Scale the columns of X, for example with StandardScaler, or lower C. "
                "With hard constraints, as C=inf gives, the classes may not be separable."
            ) from None

    def _solve_all(self, tasks: Sequence[Task], threads: int) -> list[Fit]:
        has_formula = isinstance(self.kernel, Kernel)
        if has_formula and self.kernel.is_linear:
            return [self._solve_with_features(task, self.X) for task in tasks]
        try:
            return self._solve_all_with_kernel(tasks, threads)
        except PrecisionError:
            # The features of a polynomial kernel hold twice as many digits as its values.
            self.gram, budget = None, self.settings.cache_bytes / 2
            if not has_formula or (features := self.kernel.features(self.X, budget)) is None:
                raise
        return [self._solve_with_features(task, features) for task in tasks]

    def _state(self, task: Task) -> DualProblem:
        values = dict(task.values)
        takes_costs = "c" in self.dual.names and "c" not in self.parameters
        if not takes_costs and (values["c"] != values.get("C", 1)).any():
            raise ValueError(
                "sample_weight and class_weight need a primal with a cost c[i] for each row."
            )
        for name, given in self.parameters.items():
            value = np.asarray(given, np.float64)
            if value.shape not in ((), (len(self.X),)):
                raise ValueError(f"parameters[{name!r}] must be a number, or one for each row.")
            values[name] = value[task.rows] if value.ndim else value
        return self.dual.state(len(task.rows), values)

    def _solve_all_with_kernel(self, tasks: Sequence[Task], threads: int) -> list[Fit]:
        first = self._solve_with_kernel(tasks[0], len(tasks))
        # Many small problems keep threads busier side by side than they do one by one.
        many_small = len(tasks) >= 6 and max(len(task.rows) for task in tasks) <= _SIDE_BY_SIDE_ROWS
        if not (many_small and isinstance(self.gram, KernelGram)) or self.settings.watch:
            return [first, *(self._solve_with_kernel(task, len(tasks)) for task in tasks[1:])]
        fits, at_once = [first] * len(tasks), min(threads, _MOST_SIDE_BY_SIDE)
        share = replace(self.settings, cache_bytes=self.settings.cache_bytes / at_once)

        def solve(k: int) -> None:
            fits[k] = replace(self, settings=share)._solve_with_kernel(tasks[k], len(tasks))

        for_each(solve, range(1, len(tasks)), at_once)
        return fits

    def _solve_with_kernel(self, task: Task, n_tasks: int) -> Fit:
        problem = self._state(task)
        if self.gram is None or problem.kernel_shift != self.shift:
            self.shift = problem.kernel_shift
            self.gram = self._whole_gram(self.shift, n_tasks)
        gram = self.gram if len(task.rows) == len(self.gram) else self.gram.take(task.rows)
        if isinstance(gram, KernelGram) and self._can_store(len(gram), _DENSE_FOR_ONE_TASK):
            gram = DenseGram(gram.block(np.arange(len(gram))))
        return self._solve(task, problem, gram)

    def _can_store(self, n_rows: int, most: int) -> bool:
        return n_rows <= most and 8 * n_rows**2 <= self.settings.cache_bytes / 2

    def _whole_gram(self, shift: float, n_tasks: int) -> Gram:
        if isinstance(self.kernel, Kernel):
            function = self.kernel.function(shift)
            most = _DENSE_FOR_ONE_TASK if n_tasks == 1 else _DENSE_FOR_MANY_TASKS
            if self._can_store(len(self.X), most):
                if self.order is None:
                    return DenseGram(gram_matrix(function, self.X))
                return DenseGram(gram_matrix(function, self.X[self.order]), self.order.argsort())
            return KernelGram(function, self.X)
        matrix = self.X
        if self.kernel is not None:
            matrix = np.asarray(self.kernel(self.X, self.X), np.float64)
            if matrix.shape != (len(self.X),) * 2:
                raise ValueError("kernel(A, B) must give an entry for each row of A and row of B.")
        check_symmetric(matrix)
        return DenseGram(matrix + shift if shift else matrix)

    def _solve_with_features(self, task: Task, features: Array) -> Fit:
        problem = self._state(task)
        box, chosen, centre = problem.box, features[task.rows], np.zeros(features.shape[1])
        pairs = (box.expansion, box.equality)
        if box.total == 0 and (np.array_equal(*pairs) or not np.add(*pairs).any()):
            # The coefficients sum to 0, so moving the origin changes only the intercept.
            centre = middle(chosen)
            chosen -= centre
        fit, weights = self._weights_by_products(task, problem, chosen) or self._weights_directly(
            task, problem, chosen
        )
        return fit._replace(weights=weights, intercept=fit.intercept - float(weights @ centre))

    def _weights_by_products(
        self, task: Task, problem: DualProblem, rows: Array
    ) -> tuple[Fit, Array] | None:
        """Wide rows are slow to multiply again for each working set, so store their products."""
        wide = self.kernel.is_linear and rows.shape[1] >= _WIDE
        if wide and self._can_store(len(rows), _DENSE_IF_WIDE):
            gram = DenseGram(gram_matrix(self.kernel.function(problem.kernel_shift), rows))
            with suppress(PrecisionError):
                fit = self._solve(task, problem, gram)
                return fit, fit.coefficients @ rows[task.rows.searchsorted(fit.support)]
        return None

    def _weights_directly(self, task: Task, problem: DualProblem, rows: Array) -> tuple[Fit, Array]:
        # A constant added to the kernel is one more feature, whose weight joins the intercept.
        root = np.sqrt(problem.kernel_shift)
        gram = FeatureGram(np.column_stack([rows, np.full(len(rows), root)]) if root else rows)
        finite(gram.diagonal())
        fit = self._solve(task, problem._replace(kernel_shift=0.0), gram)
        weights, extra = np.split(gram.weights, [rows.shape[1]])
        return fit._replace(intercept=fit.intercept + root * extra.sum()), weights

    def _solve(self, task: Task, problem: DualProblem, gram: Gram) -> Fit:
        box, shift, sign = problem
        solution = solve_box(box, gram, self.settings)
        (used,) = solution.coefficients.nonzero()
        coefficients = solution.coefficients[used]
        return Fit(
            task.rows[used],
            coefficients,
            sign * solution.equality_multiplier + shift * coefficients.sum(),
            max(sign * error for error in solution.multiplier_errors),
            None,
            solution.objective,
            solution.gap,
            solution.iterations,
            solution.converged,
        )

    def is_indefinite(self, fits: Sequence[Fit]) -> bool:
        """Whether the Gram matrix that the fits used was found not to be semidefinite."""
        if self.gram is None or (
            isinstance(self.kernel, Kernel) and self.kernel.is_always_semidefinite
        ):
            return False
        return not is_semidefinite(self.gram, np.concatenate([fit.support for fit in fits]))
