"""Right, stable code passes, and wrong code fails with its cause."""

import math

import numpy as np
import pytest
from scipy import special, stats

from derivations.engine import (
    BINARY,
    COUNT,
    POSITIVE,
    SIGN,
    Sum,
    between,
    cases,
    define,
    derive,
    det,
    diff,
    exp,
    factorial,
    identity,
    indices,
    inverse,
    labels,
    log,
    matrix,
    maximum,
    norm,
    pi,
    scalar,
    sizes,
    sqrt,
    vector,
)
from numerics.testing import assert_matches

n, p, K = sizes("n p K")
i, j = indices("i j", n)
(k,) = indices("k", K)
X, w, t = matrix("X", n, p), vector("w", p), vector("t", n)
y, b, c = vector("y", n, SIGN), vector("b", n, BINARY), vector("c", n, labels(K))
Z, A, S = matrix("Z", n, K), matrix("A", p, p), matrix("S", p, p, structure="definite")
z, lam, m = scalar("z"), scalar("lambda", POSITIVE), scalar("m", COUNT)
q = scalar("q", between(0, 1, strictly=True))

softplus = log(1 + exp(z))
logistic = Sum(log(1 + exp(-y[i] * (X[i].T @ w))), i)
ridge = norm(X @ w - t) ** 2 + lam * norm(w) ** 2
chance = 1 / (1 + exp(-t[i]))
cross_entropy = -Sum(b[i] * log(chance) + (1 - b[i]) * log(1 - chance), i)
multinomial = Sum(log(Sum(exp(Z[i, k]), k)) - Z[i, c[i]], i)
softmax = exp(t[i]) / Sum(exp(t[j]), j)
variance = Sum((t[i] - Sum(t[j], j) / n) ** 2, i) / n
gaussian = -(w.T @ inverse(S) @ w + log(det(S)) + p * log(2 * pi)) / 2
solution = inverse(X.T @ X + lam * identity(p)) @ X.T @ t
huber = cases((z**2 / 2, abs(z) <= 5), otherwise=5 * (abs(z) - 2.5))
hinge = Sum(maximum(0, 1 - y[i] * t[i]), i)
kernel = define("G", exp(-lam * norm(X[i] - X[j]) ** 2), i, j)
mixture = log(Sum(exp(-((z - t[i]) ** 2) / lam**2), i))
poisson = m * log(lam) - lam - log(factorial(m))


def logistic_hessian(X, y, w):
    chances = special.expit(X @ w)
    return X.T * (chances * (1 - chances)) @ X


def masked_sigmoid(z):
    result = np.empty_like(z)
    result[z >= 0] = 1 / (1 + np.exp(-z[z >= 0]))
    result[z < 0] = np.exp(z[z < 0]) / (1 + np.exp(z[z < 0]))
    return result


def expanded_kernel(X, lam):
    squares = (X**2).sum(1)
    return np.exp(-lam * np.maximum(squares[:, None] + squares - 2 * X @ X.T, 0))


def clipped_cross_entropy(b, t):
    chances = np.clip(special.expit(t), 1e-12, 1 - 1e-12)
    return -(b * np.log(chances) + (1 - b) * np.log(1 - chances)).sum()


RIGHT = {
    "softplus": (lambda z: np.logaddexp(0, z), softplus),
    "harmless overflow": (lambda z: 1 / (1 + np.exp(-z)), diff(softplus, z)),
    "arrays only": (masked_sigmoid, diff(softplus, z)),
    "a tail that cancels": (lambda b, t: (np.logaddexp(0, t) - b * t).sum(), cross_entropy),
    "gradient": (lambda X, y, w: X.T @ (y * (special.expit(y * (X @ w)) - 1)), diff(logistic, w)),
    "Hessian": (logistic_hessian, derive(logistic, w, w)),
    "labels": (lambda Z, c: (special.logsumexp(Z, 1) - Z[range(len(c)), c - 1]).sum(), multinomial),
    "free index": (lambda t: special.softmax(t), softmax),
    "variance": (lambda t: t.var(), variance),
    "normal equations": (
        lambda X, t, lam: np.linalg.solve(X.T @ X + lam * np.eye(len(X.T), dtype=X.dtype), X.T @ t),
        solution,
    ),
    "Gaussian": (lambda w, S: stats.multivariate_normal(cov=S).logpdf(w), gaussian),
    "branches": (lambda z: special.huber(5, z), huber),
    "one subgradient": (lambda y, t: -y * (y * t < 1), derive(hinge, t)),
    "another subgradient": (lambda y, t: -y * (y * t <= 1), derive(hinge, t)),
    "expanded kernel": (expanded_kernel, kernel),
    "mixture": (lambda z, t, lam: special.logsumexp(-((z - t) ** 2) / lam**2), mixture),
    "huge integers": (lambda m: math.factorial(m), factorial(m)),
    "counts": (lambda m, lam: stats.poisson.logpmf(m, lam), poisson),
    "defined in part": (lambda t: np.log(t).sum(), Sum(log(t[i]), i)),
    "identically zero": (lambda t: (t - t.mean()).sum(), Sum(t[i] - Sum(t[j], j) / n, i)),
}

WRONG = [
    (lambda z: np.log(1 + np.exp(z)), softplus, "it overflows at z = 800"),
    (lambda z: math.log1p(math.exp(z)), softplus, "it overflows at z = 800"),
    (lambda t: np.exp(t) / np.exp(t).sum(), softmax, r"it overflows at t\[0\] = 800"),
    (lambda z: np.log(special.expit(-z)), -softplus, "logarithm of 0, at z = 800"),
    (lambda z, t, lam: np.log(np.exp(-((z - t) ** 2) / lam**2).sum()), mixture, "underflows to 0"),
    (clipped_cross_entropy, cross_entropy, "right at ordinary inputs, but not at t"),
    (lambda q: np.log(q + 1e-15), log(q), "right at ordinary inputs, but not at q = 1e-"),
    (lambda z: z**2 / 2, huber, "right at ordinary inputs, but not at z = 10"),
    (lambda X, y, w: np.logaddexp(0, -y * (X @ w)).mean(), logistic, "the formula times 1/n"),
    (lambda X, y, w: np.logaddexp(0, -y * (X @ w)), logistic, "the sum over i is not taken"),
    (lambda X, y, w: X.T @ (y * special.expit(-y * (X @ w))), diff(logistic, w), "sign is flipped"),
    (lambda X, t, w, lam: 2 * X.T @ (X @ w - t), diff(ridge, w), "the term 2 λ w is missing"),
    (lambda X, t, w, lam: 2 * X.T @ (X @ w - t) + lam * w, derive(ridge, w), "multiplied by 1/2"),
    (lambda t: t.var(ddof=1), variance, r"times n/\(n − 1\)"),
    (lambda t: t.std(), variance, "the square root of the formula"),
    (lambda X, Z: Z.T @ X, X.T @ Z, "the result is transposed"),
    (lambda A, w: w @ A, A @ w, "A is transposed"),
    (lambda A, S: A * S, A @ S, "entry by entry"),
    (lambda w, S: -(w @ S @ w + np.linalg.slogdet(2 * np.pi * S)[1]) / 2, gaussian, "not inverted"),
    (lambda w, S: -(w @ np.linalg.solve(S, w) + np.linalg.slogdet(S)[1]) / 2, gaussian, "plus p"),
    (lambda z, lam: z / lam, z / sqrt(lam), "it has λ in place of"),
    (lambda X, w, t: X @ w - t[:, None], X @ w - t, r"has shape \(2, 2\), and not \(2,\)"),
    (lambda X, w: X.squeeze() @ w, X @ w, "it raises ValueError at .*p = 1"),
    (lambda Z, c: (special.logsumexp(Z, 1) - Z[range(len(c)), c]).sum(), multinomial, "from 0"),
    (lambda z: z * (z > 1.01), cases((z, z > 1), otherwise=0), "does not match the formula"),
    (lambda t: t.softmax(0), softmax, "pass convert="),
    (lambda z: 0.0, z / 10**20, "does not match"),
    (lambda z: z * (1 + 1e-8), z, "only to the precision of float32"),
]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("name", RIGHT)
def test_right_code_passes(name, dtype):
    assert_matches(*RIGHT[name], dtype=dtype)


@pytest.mark.parametrize(("function", "term", "cause"), WRONG, ids=[case[2] for case in WRONG])
def test_wrong_code_fails_with_its_cause(function, term, cause):
    with pytest.raises(AssertionError, match=cause):
        assert_matches(function, term)
