"""Convex problems beyond the quadratic programme, written as their users would write them."""

import numpy as np

from derivations.engine import (
    COUNT,
    POSITIVE,
    SIGN,
    Eq,
    Largest,
    Primal,
    Sum,
    between,
    define,
    exp,
    half,
    indices,
    log,
    matrix,
    maximum,
    minimum,
    norm,
    scalar,
    sizes,
    vector,
)

n, p, m = sizes("n p m")
(i,), (j,) = indices("i", n), indices("j", p)
X, A = matrix("X", n, p), matrix("A", m, p)
P, Q = matrix("P", p, p, structure="definite"), matrix("Q", p, p, structure="semidefinite")
y, z, k = vector("y", n, SIGN), vector("z", n), vector("k", n, COUNT)
r, e, q = vector("r", p), vector("e", m), vector("q", p, POSITIVE)
C, lam = scalar("C", POSITIVE), scalar("lambda", POSITIVE)
tau = scalar("tau", between(0, 1, strictly=True))
w, c, x, xi = vector("w", p), vector("c", p), vector("x", p), vector("xi", n)
b, R, positive = scalar("b"), scalar("R"), vector("x", p, POSITIVE)
score, ridge, squares = w.T @ X[i] + b, half * norm(w) ** 2, half * norm(z - X @ w) ** 2
error = z[i] - score


def data(seed=0):
    draw = np.random.default_rng(seed)
    shapes = {"X": (7, 3), "A": (2, 3), "P": (3, 3), "Q": (3, 2), "z": 7, "r": 3}
    values = {name: draw.normal(size=size) for name, size in shapes.items()}
    values["P"], values["Q"] = values["P"] @ values["P"].T + np.eye(3), values["Q"] @ values["Q"].T
    values |= {"n": 7, "p": 3, "m": 2, "C": 0.8, "lambda": 0.6, "tau": 0.3}
    values |= {
        "y": np.resize([1.0, -1.0], 7),
        "k": draw.poisson(2, 7),
        "q": draw.uniform(0.1, 1, 3),
    }
    return values | {"e": values["A"] @ [0.2, 0.5, 0.3]}


PROBLEMS = {
    "ball": Primal(R, [R, c], {"alpha": norm(X[i] - c) ** 2 <= R}),
    "soft ball": Primal(
        R + C * Sum(xi[i], i),
        [R, c, xi],
        {"alpha": norm(X[i] - c) ** 2 <= R + xi[i], "mu": xi[i] >= 0},
    ),
    "ball with a hinge": Primal(R + C * Sum(maximum(0, norm(X[i] - c) ** 2 - R), i), [c, R], {}),
    "lasso": Primal(squares + lam * norm(w, 1), [w], {}),
    "lasso by rows": Primal(Sum(error**2, i) / n + lam * Sum(abs(w[j]), j), [w, b], {}),
    "lasso with a budget": Primal(squares, [w], {"mu": norm(w, 1) <= C}),
    "elastic net": Primal(squares + lam * norm(w, 1) + C * ridge, [w], {}),
    "hinge": Primal(ridge + C * Sum(maximum(0, 1 - y[i] * score), i), [w, b], {}),
    "squared hinge": Primal(ridge + C * Sum(maximum(1 - y[i] * score, 0) ** 2, i), [w, b], {}),
    "tube": Primal(ridge + C * Sum(maximum(0, abs(error) - tau), i), [w, b], {}),
    "least absolute deviations": Primal(norm(X @ w - z, 1), [w], {}),
    "quantile": Primal(ridge + Sum(maximum(tau * error, (tau - 1) * error), i), [w, b], {}),
    "three pieces": Primal(ridge + b**2 + Sum(maximum(error, 0, 2 * error - 1), i), [w, b], {}),
    "absolute value in a constraint": Primal(
        ridge + C * Sum(xi[i], i), [w, b, xi], {"alpha": abs(error) <= xi[i]}
    ),
    "minimum in a constraint": Primal(
        norm(w - r) ** 2, [w], {"alpha": minimum(w[j], 1 - w[j]) >= tau}
    ),
    "basis pursuit": Primal(norm(x, 1), [x], {"nu": Eq(A @ x, e)}),
    "basis pursuit with noise": Primal(norm(x, 1), [x], {"mu": norm(A @ x - e) ** 2 <= tau**4}),
    "Chebyshev": Primal(Largest(abs(error), i), [w, b], {}),
    "QCQP": Primal(half * x.T @ P @ x + r.T @ x, [x], {"mu": half * x.T @ Q @ x + q.T @ x <= -tau}),
    "least squares in a ball": Primal(squares, [w], {"mu": norm(w) ** 2 <= tau**4}),
    "projection onto an ellipsoid": Primal(
        norm(x - r) ** 2, [x], {"mu": (x - q).T @ P @ (x - q) <= tau}
    ),
    "linear over a ball": Primal(r.T @ x, [x], {"mu": norm(x) ** 2 <= 1}),
    "maximum entropy": Primal(
        Sum(x[j] * log(x[j]), j), [x], {"mu": A @ x <= e, "nu": Eq(Sum(x[j], j), 1)}
    ),
    "KL projection": Primal(
        Sum(positive[j] * log(positive[j] / q[j]), j), [positive], {"nu": Eq(A @ positive, e)}
    ),
    "water-filling": Primal(
        -Sum(log(q[j] + x[j]), j), [x], {"mu": x >= 0, "nu": Eq(Sum(x[j], j), tau)}
    ),
    "logistic": Primal(ridge + C * Sum(log(1 + exp(-y[i] * score)), i), [w, b], {}),
    "logistic with a 1-norm": Primal(
        Sum(log(1 + exp(-y[i] * score)), i) / n + lam * norm(w, 1) / 9, [w, b], {}
    ),
    "Poisson": Primal(
        Sum(exp(define("eta", score, i)[i]) - k[i] * score, i) + lam * ridge, [w, b], {}
    ),
    "log-sum-exp": Primal(log(Sum(exp(error), i)) + ridge + b**2, [w, b], {}),
    "exponential constraint": Primal(-q.T @ x, [x], {"mu": Sum(exp(x[j]), j) <= C}),
}
