"""Outlier detection: one dual, and no labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin

from numerics.base import all_or_nothing
from numerics.codegen import Stated
from numerics.svm.machine import KernelMachine, OwnPrimal, weighted_rows
from numerics.svm.tasks import Tasks
from numerics.validation import Array, check_number, check_weights


@dataclass(kw_only=True, eq=False, repr=False)
class _OutlierDetector(OutlierMixin, KernelMachine):
    nu: float = 0.5

    @all_or_nothing
    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to rows X. A row of weight k counts as k copies of it."""
        check_number("nu", self.nu, above=0, at_most=1)
        rows = self._start_fit(X)
        weights = check_weights(sample_weight, rows.shape[0])
        chosen, shares = weighted_rows(weights, rows.shape[0])
        values = {"c": shares, "nu": self.nu, "s": self.nu * shares.sum()}
        fit = self._fit_one(rows, weights, Tasks.one(chosen, values))
        # Rows on the boundary are inliers. Rounding and the tolerance must not decide otherwise.
        self.intercept_ += fit.leeway + 1e-12 * np.abs(fit.intercept)
        self.offset_ = -self.intercept_
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Positive for an inlier, and negative for an outlier."""
        return self._decisions(X)[:, 0]

    def score_samples(self, X: ArrayLike) -> Array:
        """The decision function without its intercept."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: ArrayLike) -> NDArray[np.intp]:
        """1 for an inlier, and -1 for an outlier."""
        return np.where(self.decision_function(X) >= 0, 1, -1)


@dataclass(kw_only=True, eq=False, repr=False)
class OneClassSVM(_OutlierDetector):
    """The one-class SVM, with scikit-learn's parameters, attributes and scaling.

    At most a share `nu` of the rows are left outside. `kernel` may also be a SymPy expression.
    """

    def _statement(self) -> tuple[Any, Mapping[str, Any]]:
        return Stated("one_class", "weighted"), {}


@dataclass(kw_only=True, eq=False, repr=False)
class KernelOutlierDetector(OwnPrimal, _OutlierDetector):
    """A detector from a `Primal` whose dual has a kernel form. Its options are `OneClassSVM`'s.

    The primal may use `nu`, the row weights `c`, `s` (nu times their sum), the number of rows `n`,
    and any name in `parameters`.
    """
