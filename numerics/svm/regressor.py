"""Regression by one dual."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from numerics.base import all_or_nothing
from numerics.codegen import Stated
from numerics.svm.machine import KernelMachine, OwnPrimal, weighted_rows
from numerics.svm.tasks import Tasks
from numerics.validation import Array, check_number, check_targets, check_weights


@dataclass(kw_only=True, eq=False, repr=False)
class _Regressor(RegressorMixin, KernelMachine):
    C: float = 1.0

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to rows X and targets y. A row of weight k counts as k copies of it."""
        check_number("C", self.C, above=0, infinite=True)
        rows = self._start_fit(X)
        targets = check_targets(y, rows.shape[0], numeric=True)
        weights = check_weights(sample_weight, rows.shape[0])
        chosen, shares = weighted_rows(weights, rows.shape[0])
        values = {"y": targets[chosen], "c": self.C * shares, "C": self.C}
        self._fit_one(rows, weights, Tasks.one(chosen, values))
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The fitted function at each row."""
        return self._decisions(X)[:, 0]


@dataclass(kw_only=True, eq=False, repr=False)
class SVR(_Regressor):
    """Support vector regression, with scikit-learn's parameters and attributes.

    Errors of at most `epsilon` cost nothing. `kernel` may also be a SymPy expression.
    """

    epsilon: float = 0.1

    def _check_options(self) -> None:
        super()._check_options()
        check_number("epsilon", self.epsilon, at_least=0)

    def _statement(self) -> tuple[Any, Mapping[str, Any]]:
        return Stated("svr", "weighted"), {"epsilon": self.epsilon}


@dataclass(kw_only=True, eq=False, repr=False)
class KernelRegressor(OwnPrimal, _Regressor):
    """A regressor from a `Primal` whose dual has a kernel form. Its options are those of `SVR`.

    The primal may use the targets `y`, `C`, the row costs `c` (C times the weights), the number of
    rows `n`, and any name in `parameters`.
    """
