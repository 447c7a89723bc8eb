"""Hand-coded formulas and data, which share nothing with the code under test."""

import numpy as np
from scipy.special import expit, logsumexp, softmax


def classified(n, p, classes=2, seed=0, strength=1.0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, p))
    z = strength * X @ rng.standard_normal((p, classes)) / np.sqrt(p)
    return X, (z + rng.gumbel(size=z.shape)).argmax(axis=1)


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def irls_step(X, t, beta):
    p = expit(X @ beta)
    w = p * (1 - p)
    working_response = X @ beta + (t - p) / w
    return np.linalg.solve(X.T @ np.diag(w) @ X, X.T @ np.diag(w) @ working_response)


def relative_gap(model, X, y, weights=None):
    """How much of its objective one exact Newton step would take from a fitted classifier."""
    weights = np.ones(len(y)) if weights is None else weights
    X = np.asarray(X, float)
    centre = X.mean(axis=0) * model.fit_intercept
    z = (X - centre) @ model.coef_.T + (model.intercept_ + model.coef_ @ centre)
    n_scores = z.shape[1]
    z = np.column_stack([np.zeros(len(z)), z]) if n_scores == 1 else z
    value = weights @ (logsumexp(z, axis=1) - z[np.arange(len(y)), y])
    value += np.sum(model.coef_**2) / (2 * model.C)

    P = softmax(z, axis=1)[:, -n_scores:]
    T = np.eye(z.shape[1])[y][:, -n_scores:]
    A = np.column_stack([np.full(len(X), float(model.fit_intercept)), X - centre])
    ridge = np.tile(np.append(0, np.full(X.shape[1], 1 / model.C)), n_scores)
    gradient = (((P - T).T * weights) @ A).ravel() + ridge * with_ones(model.coef_).ravel()
    scores = range(n_scores)
    blocks = [
        [(A.T * weights * P[:, k] * ((k == m) - P[:, m])) @ A for m in scores] for k in scores
    ]
    hessian = np.block(blocks) + np.diag(ridge)
    units = 1 / np.sqrt(np.where(hessian.diagonal() > 0, hessian.diagonal(), 1))
    step = np.linalg.lstsq(hessian * np.outer(units, units), gradient * units, rcond=1e-14)[0]
    return (gradient * units) @ step / (2 * value)


def classifier_slopes(model, X, y):
    """The derivative of each row's loss by each of its scores."""
    z = X @ model.coef_.T + model.intercept_
    return expit(z) - y[:, None] if z.shape[1] == 1 else softmax(z, axis=1) - np.eye(z.shape[1])[y]


def kkt_violation(model, X, slopes):
    """The worst breach of the elastic net's conditions. The whole penalty has the strength 1.

    A coefficient that should be zero, and is only tiny, breaches them.
    """
    w, ratio = np.atleast_2d(model.coef_).T, model.l1_ratio
    gradient = model.C * (X.T @ slopes) + (1 - ratio) * w
    breaches = np.where(w, np.abs(gradient + ratio * np.sign(w)), np.abs(gradient) - ratio)
    return max(breaches.max(), model.fit_intercept * model.C * np.abs(slopes.sum(axis=0)).max())
