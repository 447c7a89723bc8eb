"""Hand-coded kernels and optimality conditions, which share nothing with the solver."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist


def noisy_plane(rows, columns=4, seed=0, noise=0.5):
    """Rows, a noisy linear target, and its sign."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    target = X @ np.linspace(1, -0.5, columns) + noise * random.normal(size=rows)
    return X, target, np.where(target > 0, 1, -1)


def kernel_matrix(model, A, B):
    gamma, coef0 = model.gamma, model.coef0
    return {
        "linear": lambda: A @ B.T,
        "poly": lambda: (gamma * A @ B.T + coef0) ** model.degree,
        "rbf": lambda: np.exp(-gamma * cdist(A, B, "sqeuclidean")),
        "sigmoid": lambda: np.tanh(gamma * A @ B.T + coef0),
    }[model.kernel]()


def coefficients(model):
    """The dual coefficient of every training row."""
    dense = np.zeros(model.shape_fit_[0])
    dense[model.support_] = model.dual_coef_[0]
    return dense


class Residuals(NamedTuple):
    stationarity: float
    primal_feasibility: float
    dual_feasibility: float
    complementarity: float


def kkt_residuals(model, X, y, weights=1.0):
    """The four residuals of a binary SVC, with labels -1 and 1, in units of the margin."""
    cost, signed = model.C * weights, coefficients(model)
    alpha, decision = signed * y, model.decision_function(X)
    expansion = kernel_matrix(model, X, X[model.support_]) @ model.dual_coef_[0] + model.intercept_
    shortfall = 1 - y * expansion
    # A row may have slack only if its multiplier has used up the whole cost.
    slack = np.where(alpha == cost, np.maximum(shortfall, 0), 0)
    return Residuals(
        max(abs(signed.sum()) / alpha.max(), np.abs(decision - expansion).max()),
        max((shortfall - slack).max(), 0),
        max(-alpha.min(), (alpha - cost).max(), 0),
        np.abs(shortfall - slack)[alpha > 0].max(),
    )


def assert_optimal(model, X, y, weights=1.0):
    residuals = kkt_residuals(model, X, y, weights)
    assert residuals.stationarity < 1e-6, residuals
    assert residuals.dual_feasibility == 0, residuals
    assert max(residuals.primal_feasibility, residuals.complementarity) <= model.tol, residuals
