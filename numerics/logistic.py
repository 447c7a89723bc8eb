"""Logistic regression, and softmax regression for three or more classes."""

import math
from dataclasses import replace
from typing import Any, Literal, Self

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
from numerics.regression.supervision import Options
from numerics.validation import (
    Array,
    check_finite,
    check_number,
    check_option,
    check_targets,
    check_weights,
    encode_classes,
)

__all__ = ["CollinearityError", "Inference", "LogisticRegression", "SeparationError"]

# A class with no weight has its optimum at a score of -∞. This far below the others, it already
# changes no probability in float64, and the scores stay finite for whatever reads them.
_RULED_OUT = -40.0


class LogisticRegression(ClassifierMixin, LinearEstimator):
    """Minimises `C * sum(weight_i * loss_i) + |w|² / 2` by Newton's method with a line search.

    The parameters are those of scikit-learn 1.7 to 1.10, and the defaults fit the same model.

    Parameters
    ----------
    penalty : "l2" or None
        None is the same as `C=inf`. "deprecated", the default, means "l2".
    C : float
        The weight of the loss against the ridge. With `inf`, separated or collinear data is
        refused, and `inference()` is available.
    alpha : float
        Another way to give `C`, as its inverse: 0 is no penalty. Set at most one of the two.
    tol : float
        Stop once the objective is within about `tol**2` of its minimum, relatively. Small and
        unpenalised problems are solved to nearly full precision anyway.
    fit_intercept : bool
        The intercept is never penalised.
    class_weight : dict, "balanced" or None
        Multiplies `sample_weight`.
    solver : "lbfgs", "auto" or "newton-cholesky"
        "newton-cholesky" is plain Newton from zero, which is IRLS wherever it takes full steps.
        "lbfgs" is the same on small data; on large data it starts from a sample, and keeps each
        Hessian up to date by L-BFGS for as long as that is cheaper than a new one.
        "auto" is "lbfgs".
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
    solver_ : str
        The solver that was used.
    path_ : (n_iter + 1, len(coef_), 1 + n_features)
        The start and each iterate, with the intercept first.
    """

    def __init__(
        self,
        penalty: str | None = "deprecated",
        *,
        C: float = 1.0,
        alpha: float = 1.0,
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
        self.alpha = alpha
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
        self.classes_, codes, class_weights = encode_classes(labels, weights, self.class_weight)
        totals = np.bincount(codes, weights) * class_weights
        factors = None if (class_weights == 1).all() else class_weights[codes]

        self._inferences: dict[str, dict[str, Any]] = {}
        # Only an intercept can rule a class out. Without one, it is fitted like the others.
        fitted = totals > 0 if options.fit_intercept else np.full(len(totals), True)
        if fitted.sum() > 1:
            path = self._solve(features, codes, weights, factors, totals, fitted, options)
        else:
            check_finite(features)
            path = np.zeros((1, 1, 1 + features.shape[1]))
        self.path_ = path if fitted.all() else _with_classes_ruled_out(path, fitted)
        self.intercept_, self.coef_ = self.path_[-1, :, 0].copy(), self.path_[-1, :, 1:].copy()
        self.n_iter_ = np.array([len(path) - 1], dtype=np.int32)
        self.solver_ = "newton-cholesky" if options.plain else "lbfgs"
        return self

    def _solve(
        self,
        X: NDArray[Any],
        codes: NDArray[np.intp],
        weights: Array | None,
        factors: Array | None,
        totals: Array,
        fitted: NDArray[np.bool_],
        options: Options,
    ) -> Array:
        """The iterates for the `fitted` classes. Their standard errors are recorded."""
        loss: RowLoss
        if len(fitted) == 2:
            loss, y = ScalarLoss(logistic_formulas(), built_in=True), 2.0 * codes - 1
        else:
            loss = SoftmaxLoss(softmax_formulas(), int(fitted.sum()))
            y = codes if fitted.all() else (fitted.cumsum() - 1)[codes]
        both = weights if factors is None else factors * (1 if weights is None else weights)
        hint = _base_rates(totals[fitted]) if options.fit_intercept else 0.0
        fit = fit_coefficients(X, y, both, loss, options, self._previous(fitted), hint)
        warn_if_stopped(fit, options, stacklevel=5)
        if fit.converged and not options.ridge:
            classes = self.classes_[fitted]
            self._inferences = infer(fit, loss, y, weights, factors, options.names, classes)
        path = fit.design.to_original(np.hstack(fit.path)).T
        return path.reshape(len(fit.path), loss.n_scores, -1)

    def _checked_options(self) -> Options:
        if not _is_unset(self.penalty):
            check_option("penalty", self.penalty, ("l2", None))
        check_option("l1_ratio", self.l1_ratio, (0, None))
        check_option("solver", self.solver, ("lbfgs", "auto", "newton-cholesky"))
        check_option("warm_start", self.warm_start, (True, False))
        if not _is_unset(self.dual):
            check_option("dual", self.dual, (False,))
        if not _is_unset(self.intercept_scaling):
            check_number("intercept_scaling", self.intercept_scaling, above=0)
        C = 1.0 if _is_unset(self.C) else self.C
        check_number("alpha", self.alpha, at_least=0)
        options = self._options(C)
        if self.alpha != 1 and C != 1:
            raise ValueError(f"alpha is 1 / C, so set only one; got alpha={self.alpha} and C={C}.")
        C = math.inf if self.penalty is None or not self.alpha else options.C / float(self.alpha)
        return replace(options, C=C, plain=self.solver == "newton-cholesky")

    def _previous(self, fitted: NDArray[np.bool_]) -> Array | None:
        if not self.warm_start or not self.__sklearn_is_fitted__():
            return None
        n_scores = len(fitted) if len(fitted) > 2 else 1
        if self.coef_.shape != (n_scores, self.n_features_in_):
            raise ValueError("warm_start needs as many classes and features as the last fit had.")
        if n_scores == 1:
            return self._coefficients()
        start = self._coefficients()[:, fitted]
        return start - start.mean(axis=1, keepdims=True)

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

    def inference(self, weights: Literal["counts", "sampling"] | None = None) -> Inference:
        """Standard errors, z, p and confidence intervals, for a fit with `C=inf`.

        `weights` says what `sample_weight` meant: "counts" of identical observations, or
        "sampling" weights, with one observation to a row. By default whole numbers are counts,
        and any others are sampling weights. Those and class weights get a sandwich covariance.

        >>> model = LogisticRegression(C=np.inf).fit([[0], [0], [1], [1]], [0, 1, 0, 1], [8] * 4)
        >>> model.inference().standard_errors.round(2).tolist()
        [0.5, 0.71]
        >>> model.inference("sampling").standard_errors.round(2).tolist()
        [1.41, 2.0]
        """
        self._check_fitted()
        check_option("weights", weights, ("counts", "sampling", None))
        if not self._inferences:
            raise ValueError(
                "Standard errors need a converged fit with no penalty, to at least two classes "
                "with weight: use C=np.inf."
            )
        assumed = next(iter(self._inferences))
        fields = self._inferences.get(weights or assumed)
        if not fields:
            raise ValueError(
                "This model was pickled by a Chalkproof whose standard errors took every weight "
                "for a count of rows, which class and sampling weights are not. Fit it again."
            )
        return Inference(**fields)

    def _migrate(self, state: dict[str, Any], version: int) -> None:
        if version < 2:
            state["alpha"] = 1.0
            if state["max_iter"] == 100:  # It was the default, and meant no limit.
                state["max_iter"] = None
            if "coef_" in state:
                state["solver_"], state["_inferences"] = state["solver"], {}
            if stored := state.pop("_inference", None):
                given = state["class_weight"] or {}
                is_right = isinstance(given, dict) and all(each == 1 for each in given.values())
                state["_inferences"] = {"counts": vars(stored) if is_right else {}}


def _is_unset(parameter: object) -> bool:
    """scikit-learn's `get_params` gives this word for a parameter that it is phasing out."""
    return isinstance(parameter, str) and parameter == "deprecated"


def _likeliest(z: Array) -> NDArray[Any]:
    return (z[:, 0] > 0).view(np.uint8) if z.shape[1] == 1 else z.argmax(axis=1)


def _base_rates(totals: Array) -> Array:
    """Intercepts to start from, so that no steps are spent on learning that a class is rare."""
    against_first = logistic_formulas()["log_odds"](totals, totals[:1])
    return against_first[1:] if len(totals) == 2 else against_first - against_first.mean()


def _with_classes_ruled_out(path: Array, fitted: NDArray[np.bool_]) -> Array:
    """Give each of the other classes a constant score. The fitted classes' scores sum to zero."""
    whole = np.zeros((len(path), len(fitted), path.shape[2]))
    whole[:, fitted], whole[:, ~fitted, 0] = path, _RULED_OUT
    return whole if len(fitted) > 2 else whole[:, 1:] - whole[:, :1]
