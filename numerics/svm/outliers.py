"""Outlier detection: one dual, and no labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin

from numerics.base import all_or_nothing
from numerics.codegen import Stated
from numerics.svm import docstrings
from numerics.svm.machine import KernelMachine, OwnPrimal, Statement, weighted_rows
from numerics.svm.tasks import Tasks
from numerics.validation import Array, check_number, check_weights


@dataclass(kw_only=True, eq=False, repr=False)
class _OutlierDetector(OutlierMixin, KernelMachine):
    nu: float = 0.5

    @all_or_nothing
    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to rows X, and return the estimator. `y` is ignored.

        X may be dense or sparse. A row whose `sample_weight` is k counts as k copies of it. An
        error or Ctrl-C leaves the estimator as it was.

        Examples
        --------
        >>> from numerics.svm import OneClassSVM
        >>> model = OneClassSVM(kernel="linear").fit([[1], [2]])
        >>> model.support_.tolist()
        [0]
        """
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
        """A score for each row: positive for an inlier, and negative for an outlier.

        Examples
        --------
        >>> from numerics.svm import OneClassSVM
        >>> model = OneClassSVM(kernel="linear").fit([[1], [2]])
        >>> model.decision_function([[-1], [4]]).round().tolist()
        [-2.0, 3.0]
        """
        return self._decisions(X)[:, 0]

    def score_samples(self, X: ArrayLike) -> Array:
        """The decision function without its intercept.

        Examples
        --------
        >>> from numerics.svm import OneClassSVM
        >>> model = OneClassSVM(kernel="linear").fit([[1], [2]])
        >>> model.score_samples([[-1], [4]]).round(3).tolist()
        [-1.0, 4.0]
        """
        return self.decision_function(X) + self.offset_

    def predict(self, X: ArrayLike) -> NDArray[np.intp]:
        """1 for each inlier, and -1 for each outlier.

        Examples
        --------
        >>> from numerics.svm import OneClassSVM
        >>> model = OneClassSVM(kernel="linear").fit([[1], [2]])
        >>> model.predict([[-1], [4]]).tolist()
        [-1, 1]
        """
        return np.where(self.decision_function(X) >= 0, 1, -1)


@dataclass(kw_only=True, eq=False, repr=False)
class OneClassSVM(_OutlierDetector):
    __doc__ = f"""The one-class support vector machine, which finds a region that holds most rows.

    Its multipliers add up to `nu` times the rows' total weight, as in scikit-learn.

    Parameters
    ----------
{docstrings.NU}
{docstrings.SOLVER_PARAMETERS}

    Attributes
    ----------
{docstrings.DETECTOR_ATTRIBUTES}

    Examples
    --------
    >>> from numerics.svm import OneClassSVM
    >>> model = OneClassSVM(nu=0.1, gamma=0.1).fit([[0], [1], [2], [3]])
    >>> model.predict([[1.5], [9]]).tolist()
    [1, -1]
    """

    def _statement(self) -> Statement:
        return Stated("one_class", "weighted"), {}


@dataclass(kw_only=True, eq=False, repr=False)
class KernelOutlierDetector(OwnPrimal, _OutlierDetector):
    __doc__ = f"""An outlier detector from your own primal problem.

    The primal may use `nu`, the rows' weights `c`, and `s`, which is `nu` times their sum. Without
    `c`, it refuses weights.

    Parameters
    ----------
{docstrings.PRIMAL_PARAMETERS}
{docstrings.NU}
{docstrings.SOLVER_PARAMETERS}

    Attributes
    ----------
{docstrings.DETECTOR_ATTRIBUTES}

    Examples
    --------
    >>> from derivations.one_class import weighted
    >>> from numerics.svm import KernelOutlierDetector
    >>> model = KernelOutlierDetector(weighted, nu=0.1, gamma=0.1).fit([[0], [1], [2], [3]])
    >>> model.predict([[1.5], [9]]).tolist()
    [1, -1]
    """
