"""Logistic regression, and softmax regression for three or more classes."""

import math
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin

from numerics.base import all_or_nothing
from numerics.regression.diagnosis import CollinearityError, SeparationError
from numerics.regression.estimator import LinearEstimator, warn_if_stopped
from numerics.regression.fitting import fit_coefficients
from numerics.regression.formulas import logistic_formulas, softmax_formulas
from numerics.regression.inference import Inference, infer
from numerics.regression.losses import RowLoss, ScalarLoss, SoftmaxLoss
from numerics.regression.watch import Options
from numerics.validation import (
    Array,
    check_number,
    check_option,
    check_targets,
    check_weights,
    encode_classes,
)

__all__ = ["CollinearityError", "Inference", "LogisticRegression", "SeparationError"]


class LogisticRegression(ClassifierMixin, LinearEstimator):
    """Minimises `C * sum(weight_i * loss_i) + |w|² / 2` by Newton's method with a line search.

    The parameters are scikit-learn's, and so are their defaults, except that of `max_iter`.

    Parameters
    ----------
    penalty : "l2" or None
        None is the same as `C=inf`. "deprecated", the default, means "l2".
    C : float
        The weight of the loss against the ridge. With `inf`, separated or collinear data is
        refused, and `inference()` is available.
    tol : float
        Stop once the objective is within about `tol**2` of its minimum, relatively. Small and
        unpenalised problems are solved to nearly full precision anyway.
    fit_intercept : bool
        The intercept is never penalised.
    class_weight : dict, "balanced" or None
        Multiplies `sample_weight`.
    solver : "lbfgs" or "newton-cholesky"
        "newton-cholesky" is plain Newton from zero, which is IRLS wherever it takes full steps.
        "lbfgs" is the same on small data; on large data it starts from a sample, and keeps each
        Hessian up to date by L-BFGS for as long as that is cheaper than a new one.
    max_iter : int or None
        The most Hessians to form; reaching it warns. With None, a fit converges or raises.
    verbose : int
        Print each step.
    warm_start : bool
        Start from the coefficients of the last fit.
    l1_ratio, dual : 0, False
        No other value is supported.
    intercept_scaling, random_state, n_jobs
        Accepted and without effect, as with scikit-learn's solvers of these names.

    Attributes
    ----------
    classes_ : (n_classes,)
    coef_ : (1, n_features) for two classes, otherwise (n_classes, n_features)
    intercept_ : (1,) or (n_classes,)
    n_iter_ : (1,)
        The number of Hessians formed.
    path_ : (n_iter + 1, len(coef_), 1 + n_features)
        The start and each iterate, with the intercept first.
    """

    def __init__(
        self,
        penalty: str | None = "deprecated",
        *,
        C: float = 1.0,
        l1_ratio: float | None = 0.0,
        dual: bool = False,
        tol: float = 1e-4,
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: dict[Any, float] | str | None = None,
        random_state: Any = None,
        solver: str = "lbfgs",
        max_iter: int | None = None,
        verbose: int = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.C = C
        self.l1_ratio = l1_ratio
        self.dual = dual
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.random_state = random_state
        self.solver = solver
        self.max_iter = max_iter
        self.verbose = verbose
        self.warm_start = warm_start
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Find the coefficients. A weight counts a row that many times."""
        features = self._read(X, reset=True)
        options = self._checked_options()
        weights = check_weights(sample_weight, len(features))
        labels = check_targets(y, len(features))
        classes, codes, class_weights = encode_classes(labels, weights, self.class_weight)
        totals = np.bincount(codes, weights) * class_weights
        if self.class_weight is not None:
            weights = class_weights[codes] * (1 if weights is None else weights)
        _refuse_weightless_classes(classes, totals)

        loss: RowLoss
        if len(classes) == 2:
            loss, targets = ScalarLoss(logistic_formulas(), built_in=True), 2.0 * codes - 1
        else:
            loss, targets = SoftmaxLoss(softmax_formulas(), len(classes)), codes
        start, hint = self._previous(loss.n_scores), _base_rates(totals)
        fit = fit_coefficients(features, targets, weights, loss, options, start, hint)
        warn_if_stopped(fit, options)

        path = fit.design.to_original(np.hstack(fit.path)).T
        self.path_ = path.reshape(len(fit.path), loss.n_scores, -1)
        self.intercept_, self.coef_ = self.path_[-1, :, 0].copy(), self.path_[-1, :, 1:].copy()
        self.classes_ = classes
        self.n_iter_ = np.array([len(fit.path) - 1], dtype=np.int32)
        has_covariance = fit.converged and not options.ridge
        self._inference = vars(infer(fit, options.names, classes)) if has_covariance else None
        return self

    def _checked_options(self) -> Options:
        if self.penalty != "deprecated":
            check_option("penalty", self.penalty, ("l2", None))
        check_option("l1_ratio", self.l1_ratio, (0, None))
        check_option("dual", self.dual, (False,))
        check_option("solver", self.solver, ("lbfgs", "newton-cholesky"))
        check_option("warm_start", self.warm_start, (True, False))
        check_number("intercept_scaling", self.intercept_scaling, above=0)
        options = self._options()
        C = math.inf if self.penalty is None else options.C
        return replace(options, C=C, plain=self.solver == "newton-cholesky")

    def _previous(self, n_scores: int) -> Array | None:
        if not self.warm_start or not self.__sklearn_is_fitted__():
            return None
        if self.coef_.shape != (n_scores, self.n_features_in_):
            raise ValueError("warm_start needs as many classes and features as the last fit had.")
        start = self._coefficients()
        return start - start.mean(axis=1, keepdims=True) if n_scores > 1 else start

    def decision_function(self, X: ArrayLike) -> Array:
        """The log-odds of the second class or, for more classes, a score for each."""
        return self._from_scores(X, lambda z: z[:, 0] if z.shape[1] == 1 else z)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class of each row."""
        positions = self._from_scores(X, _likeliest)
        return self.classes_.take(positions)

    def predict_proba(self, X: ArrayLike) -> Array:
        """The probability of each class, in the order of `classes_`."""
        return self._per_class(X, "probabilities")

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """Its logarithm, which stays finite where the probability underflows."""
        return self._per_class(X, "log_probabilities")

    def _per_class(self, X: ArrayLike, formula: str) -> Array:
        self._check_fitted()
        if len(self.classes_) > 2:
            return self._from_scores(X, softmax_formulas()[formula])
        both = logistic_formulas()[formula]
        return self._from_scores(X, lambda z: np.hstack(both(z)))

    def inference(self) -> Inference:
        """Standard errors, z, p and confidence intervals, for a fit with `C=inf`."""
        self._check_fitted()
        if self._inference is None:
            raise ValueError("Standard errors need a converged fit with no penalty: use C=np.inf.")
        return Inference(**self._inference)

    def _migrate(self, state: dict[str, Any], version: int) -> None:
        if version < 2:
            if state["max_iter"] == 100:  # It was the default, and meant no limit.
                state["max_iter"] = None
            if state.get("_inference"):
                state["_inference"] = vars(state["_inference"])


def _likeliest(z: Array) -> NDArray[Any]:
    return (z[:, 0] > 0).view(np.uint8) if z.shape[1] == 1 else z.argmax(axis=1)


def _base_rates(totals: Array) -> Array:
    """Intercepts to start from, so that no steps are spent on learning that a class is rare."""
    against_first = logistic_formulas()["log_odds"](totals, totals[:1])
    return against_first[1:] if len(totals) == 2 else against_first - against_first.mean()


def _refuse_weightless_classes(classes: NDArray[Any], totals: Array) -> None:
    if weightless := classes[totals == 0].tolist():
        raise ValueError(
            f"The class {weightless[0]!r} has no weight, so its intercept would be infinite. "
            "Drop its rows, or give it some weight."
        )
