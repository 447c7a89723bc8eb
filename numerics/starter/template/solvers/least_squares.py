"""Least squares, written by hand."""

import numpy as np


def gradient(X, y, w):
    return X.T @ (X @ w - y)


def hessian(X):
    return X.T @ X


def fit(X, y):
    """One Newton step, from zero."""
    w = np.zeros(X.shape[1])
    slope = gradient(X, y, w)
    return w - np.linalg.solve(hessian(X), slope)
