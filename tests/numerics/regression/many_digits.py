"""A reference fit: Newton's method with an exact line search, at 150 digits where rows are huge.

A loss is a function from y and the scores of some rows to their slopes and curvatures.
"""

import mpmath
import numpy as np

from tests.numerics.regression.references import with_ones

precise = np.frompyfunc(mpmath.mpf, 1, 1)


def exp(z):
    if z.dtype == object:
        return np.frompyfunc(mpmath.exp, 1, 1)(np.clip(z, -2000, 2000))
    return np.exp(np.minimum(z, 300))


def softmax(y, z):
    powers = exp(z - z.max(axis=1, keepdims=True))
    P, one = powers / powers.sum(axis=1, keepdims=True), np.eye(z.shape[1], dtype=int)
    return P - one[y], P[:, :, None] * (one - P[:, None, :])


def logistic(y, z):
    slopes, curvatures = softmax(y, np.hstack([0 * z, z]))
    return slopes[:, 1:], curvatures[:, 1:, 1:]


def squared(y, z):
    return z - y[:, None], 1 + 0 * z[:, :, None]


def huber(y, z):
    return np.clip(z - y[:, None], -1, 1), 1 * (abs(z - y[:, None]) <= 1)[:, :, None]


def squared_hinge(y, z):
    shortfall = np.maximum(1 - y[:, None] * z, 0)
    return -2 * y[:, None] * shortfall, 2 * (shortfall > 0)[:, :, None]


def poisson(y, z):
    return exp(z) - y[:, None], exp(z)[:, :, None]


@mpmath.workdps(150)
def optimum(loss, X, y, C, n_scores=1):
    """The coefficients, with the intercepts in row 0."""
    A = with_ones(X)
    huge = (abs(A).max(axis=1) > 1e3) | (abs(y) > 1e6)
    parts = [(A[~huge], y[~huge], float), (precise(A[huge]), y[huge], object)]
    ridge = np.append(0, np.full(X.shape[1], 1 / C))[:, None].repeat(n_scores, axis=1)

    def derivatives(B, order):
        total = ridge * B if order == 0 else precise(np.diag(ridge.ravel()))
        for rows, targets, kind in parts:
            terms = loss(targets, rows @ B.astype(kind))[order]
            if order == 0:
                total = total + rows.T @ terms
            else:
                products = (rows[:, :, None, None, None] * rows[:, None, None, :, None]) * terms[
                    :, None, :, None, :
                ]
                total = total + products.sum(axis=0).reshape(B.size, -1)
        return total

    def level_point(B, step):
        def is_downhill(length):
            return (derivatives(B + length * step, 0) * step).sum() < 0

        near, far = mpmath.mpf(0), mpmath.mpf(1)
        while is_downhill(far) and far < 1e60:
            near, far = far, 2 * far
        # Until no huge row's score is in doubt.
        while (far - near) * abs(parts[1][0] @ step).max(initial=1) > 1e-3:
            middle = (near + far) / 2
            near, far = (middle, far) if is_downhill(middle) else (near, middle)
        return (near + far) / 2

    B = precise(np.zeros(ridge.shape))
    for _ in range(400):
        hessian = mpmath.matrix(derivatives(B, 1).tolist()) + 1e-9 * mpmath.eye(B.size)
        step = mpmath.lu_solve(hessian, -derivatives(B, 0).ravel())
        step = np.array(list(step)).reshape(B.shape)
        step = step - step.mean(axis=1, keepdims=True) * (n_scores > 1)
        # The ordinary rows' rounding would mislead a search along so short a step.
        is_short = abs(step).max() < 1e-11 * (1 + abs(B).max())
        B = B + (1 if is_short else level_point(B, step)) * step
        if is_short and np.all(abs(parts[1][0] @ step) < 1e-4 * (1 + abs(parts[1][0] @ B))):
            noise = 1e-28 * abs(A).max(axis=0)[:, None] + 1e-11 * abs(y).max()
            if np.all(abs(derivatives(B, 0)) < 1e-8 * (1 + abs(B).max()) + noise):
                return B.astype(float)
    raise ArithmeticError("The reference did not converge.")
