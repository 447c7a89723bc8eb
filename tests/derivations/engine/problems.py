"""Primal problems that no chapter states."""

from derivations.engine import (
    POSITIVE,
    SIGN,
    Eq,
    Primal,
    Sum,
    between,
    half,
    indices,
    matrix,
    norm,
    scalar,
    sizes,
    unknown,
    vector,
)

n, p, d, K = sizes("n p d K")
(i,), (j,), (c,) = indices("i", n), indices("j", p), indices("c", K)
X, y, t, r = matrix("X", n, p), vector("y", n, SIGN), vector("t", n), vector("r", p)
Q, V, M = matrix("Q", p, p, structure="definite"), matrix("V", K, p), matrix("M", n, K)
C, lam, nu = scalar("C", POSITIVE), scalar("lambda", POSITIVE), scalar("nu", POSITIVE)
tau, costs = scalar("tau", between(0, 1, strictly=True)), vector("s", n, POSITIVE)
w, u, b, rho = vector("w", p), vector("u", d), scalar("b"), scalar("rho")
xi, eta = vector("xi", n), vector("eta", n)
phi = unknown("phi", [vector("x", p)], d)
score, ridge = w.T @ X[i] + b, half * norm(w) ** 2
hinge = {"alpha": y[i] * score >= 1 - xi[i], "mu": xi[i] >= 0}

KERNEL_MACHINES = {
    "no bias": Primal(
        ridge + C * Sum(xi[i], i),
        [w, xi],
        {"alpha": y[i] * (w.T @ X[i]) >= 1 - xi[i], "mu": xi >= 0},
    ),
    "penalised bias": Primal(ridge + half * b**2 + C * Sum(xi[i], i), [w, b, xi], hinge),
    "mean hinge": Primal(lam * ridge + Sum(xi[i], i) / n, [w, b, xi], hinge),
    "feature map": Primal(
        half * norm(u) ** 2, [u, b], {"alpha": y[i] * (u.T @ phi(X[i]) + b) >= 1}
    ),
    "least squares": Primal(
        ridge + half * Sum(costs[i] * xi[i] ** 2, i), [w, b, xi], {"alpha": Eq(t[i], score + xi[i])}
    ),
    "squared slack with its sign": Primal(ridge + C * norm(xi) ** 2, [w, b, xi], hinge),
    "pinball": Primal(
        ridge + C * Sum(xi[i], i),
        [w, b, xi],
        {"alpha": y[i] * score >= 1 - xi[i], "beta": y[i] * score <= 1 + xi[i] / lam},
    ),
    "quantile": Primal(
        ridge + C * Sum(tau * xi[i] + (1 - tau) * eta[i], i),
        [w, b, xi, eta],
        {"alpha": Eq(t[i] - score, xi[i] - eta[i]), "mu": xi[i] >= 0, "gamma": eta[i] >= 0},
    ),
}

WITH_A_BOX = {
    "quadratic programme": Primal(half * w.T @ Q @ w + r.T @ w, [w], {"alpha": X @ w <= t}),
    "simplex": Primal(half * norm(w - r) ** 2, [w], {"theta": Eq(Sum(w[j], j), 1), "mu": w >= 0}),
    "non-negative least squares": Primal(half * norm(X @ w - t) ** 2, [w], {"mu": w[j] >= 0}),
    "absolute deviation": Primal(
        ridge + C * Sum(xi[i], i),
        [w, b, xi],
        {"alpha": t[i] - score <= xi[i], "beta": score - t[i] <= xi[i]},
    ),
    "coupled": Primal(
        ridge + half * (b - r.T @ r) ** 2 + half * (rho - b) ** 2,
        [w, rho, b],
        {"alpha": score >= rho},
    ),
}

WITHOUT_A_SOLVER = {
    "linear programme": (Primal(r.T @ w, [w], {"alpha": X @ w >= t, "mu": w >= 0}), "not a bound"),
    "free linear programme": (Primal(r.T @ w, [w], {"alpha": X @ w >= t}), "for each entry of w"),
    "nu": (
        Primal(
            ridge - nu * rho + Sum(xi[i], i) / n,
            [w, b, rho, xi],
            {"alpha": y[i] * score >= rho - xi[i], "mu": xi[i] >= 0, "delta": rho >= 0},
        ),
        "2 equality constraints",
    ),
    "unpenalised": (
        Primal(Sum(xi[i] ** 2, i), [w, b, xi], {"alpha": y[i] * (w.T @ X[i] + b) >= 1 - xi[i]}),
        "p + 1 equality constraints",
    ),
    "many classes": (
        Primal(
            half * norm(V) ** 2 + C * Sum(xi[i], i),
            [V, xi],
            {"A": V[c].T @ X[i] >= M[i, c] - xi[i]},
        ),
        "for each entry",
    ),
}

ALL = KERNEL_MACHINES | WITH_A_BOX | {name: pair[0] for name, pair in WITHOUT_A_SOLVER.items()}
