"""What the linear estimators have in common."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning

from numerics.base import Estimator
from numerics.regression.formulas import Scores
from numerics.regression.rows import Rows, map_blocks
from numerics.regression.supervision import Fit, Options
from numerics.validation import Array, check_features, check_finite, check_number, check_option

# Blocks are converted as they are read, which spares a copy of X.
_READ_AS_GIVEN = [np.float64, np.float32, np.int64, np.int32, np.int16, np.int8, np.uint8, np.bool_]


class LinearEstimator(Estimator):
    """An estimator whose scores are X @ coef_.T + intercept_."""

    fit_intercept: bool
    tol: float
    max_iter: int | None
    verbose: int
    coef_: Array
    intercept_: Any

    def _read(self, X: ArrayLike, *, reset: bool) -> NDArray[Any]:
        return check_features(self, X, reset=reset, dtype=_READ_AS_GIVEN, finite=False)

    def _options(self, C: float) -> Options:
        check_number("C", C, above=0, infinite=True)
        check_number("tol", self.tol, at_least=0)
        check_number("verbose", self.verbose, at_least=0, integer=True)
        check_option("fit_intercept", self.fit_intercept, (True, False))
        if self.max_iter is not None:
            check_number("max_iter", self.max_iter, at_least=0, integer=True)
        names = getattr(self, "feature_names_in_", None)
        C, tol = float(C), float(self.tol)
        return Options(C, bool(self.fit_intercept), tol, self.max_iter, self.verbose, names=names)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def _coefficients(self) -> Array:
        return np.column_stack([self.intercept_, np.atleast_2d(self.coef_)]).T

    def _from_scores(self, X: ArrayLike, finish: Callable[[Array], NDArray[Any]]) -> NDArray[Any]:
        """Apply `finish` to each block of scores, which has a column for each row of `coef_`."""
        self._check_fitted()
        rows = Rows(self._read(X, reset=False))
        coefficients, compute = self._coefficients(), Scores().scores

        def on_block(block: slice) -> tuple[NDArray[Any], bool]:
            scores = compute(rows[block], coefficients)
            return finish(scores), np.isfinite(scores.sum())

        with np.errstate(all="ignore"):
            results, finite = zip(*map_blocks(on_block, len(rows), rows.width), strict=True)
        if not all(finite):
            check_finite(rows.X)
        return np.ascontiguousarray(np.concatenate(results))


def warn_if_stopped(fit: Fit, options: Options, stacklevel: int = 4) -> None:
    if not fit.converged:
        message = f"Stopped at max_iter={options.max_iter}, before convergence was confirmed."
        warnings.warn(message, ConvergenceWarning, stacklevel=stacklevel)
