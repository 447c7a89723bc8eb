"""True inequalities and matrix identities, each with its assumptions."""

from derivations.engine import (
    NONNEGATIVE,
    POSITIVE,
    Eq,
    Largest,
    Ne,
    Sum,
    as_term,
    at,
    between,
    concave,
    convex,
    det,
    diag,
    diff,
    exp,
    for_all,
    function,
    identity,
    indicator,
    indices,
    inverse,
    log,
    matrix,
    maximum,
    norm,
    scalar,
    sizes,
    sqrt,
    trace,
    unknown,
    vector,
)

n, p, K = sizes("n p K")
i, m = indices("i m", n)
j, k = indices("j k", p)
(c,) = indices("c", K)
a, b, s, t = map(scalar, "abst")
q, r, eps, L, mu, eta = (scalar(name, POSITIVE) for name in ["q", "r", "epsilon", "L", "mu", "eta"])
lam, share = scalar("lambda", POSITIVE), scalar("theta", between(0, 1))
x, y, z, u, v = (vector(name, p) for name in "xyzuv")
e, d = vector("e", n), vector("d", n)
P, Q = vector("P", n, POSITIVE), vector("Q", n, POSITIVE)
w = vector("w", n, NONNEGATIVE)
X, Y, U, V = matrix("X", n, p), matrix("Y", p, n), matrix("U", p, K), matrix("V", K, p)
A, B, C = matrix("A", p, p), matrix("B", p, p), matrix("C", K, K)
S, G = matrix("S", p, p, structure="definite"), matrix("G", p, p, structure="semidefinite")
J, R = matrix("J", n, K, POSITIVE), matrix("R", n, K, POSITIVE)
f, F = unknown("f", [s]), unknown("F", [u])
slope, grad = function("f'", [s], diff(f(s), s)), function("g", [u], diff(F(u), u))
softplus = function("h", [s], log(1 + exp(s)))
sigma = function("sigma", [s], 1 / (1 + exp(-s)))
Ip, In, Ik = identity(p), identity(n), identity(K)


def unit(weights):
    return Eq(Sum(weights[i], i), 1)


def mean(term):
    return Sum(term, i) / n


smooth = for_all([u, v], F(v) <= F(u) + grad(u).T @ (v - u) + L / 2 * norm(v - u) ** 2)
strong = for_all([u, v], F(v) >= F(u) + grad(u).T @ (v - u) + mu / 2 * norm(v - u) ** 2)
lipschitz = for_all([u, v], norm(grad(u) - grad(v)) <= L * norm(u - v))
squares = norm(X @ x - e) ** 2
logistic = Sum(log(1 + exp(-e[i] * (X[i].T @ x))), i)

INEQUALITIES = {
    "absolute value": [abs(t) >= t],
    "maximum": [maximum(a, b) >= (a + b) / 2],
    "hinge bounds the error": [maximum(0, 1 - t) >= indicator(t <= 0)],
    "triangle": [abs(a + b) <= abs(a) + abs(b)],
    "reverse triangle": [abs(abs(a) - abs(b)) <= abs(a - b)],
    "triangle, 1-norm": [norm(x + y, 1) <= norm(x, 1) + norm(y, 1)],
    "triangle, 2-norm": [norm(x + y) <= norm(x) + norm(y)],
    "triangle, three points": [norm(x - z) <= norm(x - y) + norm(y - z)],
    "triangle, a sum": [abs(Sum(e[i], i)) <= Sum(abs(e[i]), i)],
    "triangle, a sum of rows": [norm(Sum(X[i], i)) <= Sum(norm(X[i]), i)],
    "young": [a * b <= eps * a**2 / 2 + b**2 / (2 * eps)],
    "young, vectors": [x.T @ y <= (norm(x) ** 2 + norm(y) ** 2) / 2],
    "young, formulas": [
        (A @ x - x).T @ y <= eps / 2 * norm(A @ x - x) ** 2 + norm(y) ** 2 / (2 * eps)
    ],
    "three squares": [a**2 + b**2 + t**2 >= a * b + b * t + a * t],
    "means": [sqrt(q * r) <= (q + r) / 2],
    "cauchy-schwarz": [abs(x.T @ y) <= norm(x) * norm(y)],
    "cauchy-schwarz, squared": [Sum(x[j] * y[j], j) ** 2 <= Sum(x[j] ** 2, j) * Sum(y[k] ** 2, k)],
    "cauchy-schwarz, a matrix": [norm(A @ x) <= norm(A) * norm(x)],
    "cauchy-schwarz, weighted": [(x.T @ G @ y) ** 2 <= (x.T @ G @ x) * (y.T @ G @ y)],
    "1-norm below": [norm(x, 1) <= sqrt(p) * norm(x)],
    "1-norm above": [norm(x) <= norm(x, 1)],
    "hölder": [x.T @ y <= Largest(abs(x[j]), j) * norm(y, 1)],
    "mean below the largest": [mean(e[i]) <= Largest(e[i], i)],
    "variance": [Sum(w[i] * e[i] ** 2, i) >= Sum(w[i] * e[i], i) ** 2, unit(w)],
    "harmonic mean": [Sum(P[i], i) * Sum(1 / P[i], i) >= n**2],
    "exponential": [exp(t) >= 1 + t],
    "exponential at a point": [exp(t) >= exp(a) * (1 + t - a)],
    "logarithm": [log(t) <= t - 1],
    "logarithm, shifted": [log(1 + t) <= t],
    "entropy's conjugate": [q * t <= q * log(q) - q + exp(t)],
    "softplus": [softplus(t) >= maximum(0, t)],
    "softplus at a point": [softplus(t) >= softplus(a) + sigma(a) * (t - a)],
    "second order": [log(1 + q) >= q - q**2 / 2],
    "log cosh": [log((exp(t) + exp(-t)) / 2) <= t**2 / 2],
    "sigmoid's slope": [sigma(t) * (1 - sigma(t)) <= as_term(1) / 4],
    "log-sum-exp": [log(Sum(exp(e[m]), m)) >= e[i]],
    "monotone": [exp(a) >= exp(b), a >= b],
    "monotone logarithm": [log(q) <= log(r), q <= r],
    "tangent": [f(t) >= f(a) + slope(a) * (t - a), convex(f)],
    "tangent, by curvature": [
        f(t) >= f(a) + slope(a) * (t - a),
        for_all([s], diff(f(s), s, s) >= 0),
    ],
    "tangent, vectors": [F(y) >= F(x) + grad(x).T @ (y - x), convex(F)],
    "midpoint": [F((x + y) / 2) <= (F(x) + F(y)) / 2, convex(F)],
    "jensen": [f(Sum(w[i] * e[i], i)) <= Sum(w[i] * f(e[i]), i), convex(f), unit(w)],
    "jensen, a mean of rows": [F(mean(X[i])) <= mean(F(X[i])), convex(F)],
    "jensen, concave": [f(mean(e[i])) >= mean(f(e[i])), concave(f)],
    "jensen, exp": [exp(mean(e[i])) <= mean(exp(e[i]))],
    "jensen, log": [log(Sum(w[i] * P[i], i)) >= Sum(w[i] * log(P[i]), i), unit(w)],
    "jensen, two points": [
        log(share * q + (1 - share) * r) >= share * log(q) + (1 - share) * log(r)
    ],
    "jensen, fourth power": [mean(e[i]) ** 4 <= mean(e[i] ** 4)],
    "jensen, softplus": [softplus(mean(e[i])) <= mean(softplus(e[i]))],
    "gibbs": [Sum(P[i] * log(P[i] / Q[i]), i) >= 0, unit(P), unit(Q)],
    "cross-entropy": [-Sum(P[i] * log(Q[i]), i) >= -Sum(P[i] * log(P[i]), i), unit(P), unit(Q)],
    "entropy": [-Sum(P[i] * log(P[i]), i) <= log(n), unit(P)],
    "log-sum": [Sum(P[i] * log(P[i] / Q[i]), i) >= Sum(P[i], i) * log(Sum(P[i], i) / Sum(Q[i], i))],
    "evidence": [
        Sum(log(Sum(J[i, c], c)), i) >= Sum(R[i, c] * log(J[i, c] / R[i, c]), i, c),
        Eq(Sum(R[i, c], c), 1),
    ],
    "an inverse's form": [v.T @ inverse(S) @ v >= 0],
    "a ridge's inverse": [v.T @ inverse(X.T @ X + lam * Ip) @ v >= 0],
    "a trace": [trace(X @ G @ X.T) >= 0],
    "a hessian": [v.T @ X.T @ diag(w) @ X @ v >= 0],
    "descent": [F(x - grad(x) / L) <= F(x) - norm(grad(x)) ** 2 / (2 * L), smooth],
    "short steps": [
        F(x - eta * grad(x)) <= F(x) - eta / 2 * norm(grad(x)) ** 2,
        smooth,
        eta <= 1 / L,
    ],
    "polyak": [F(y) >= F(x) - norm(grad(x)) ** 2 / (2 * mu), strong],
    "monotone gradient": [(grad(x) - grad(y)).T @ (x - y) >= mu * norm(x - y) ** 2, strong],
    "lipschitz": [(grad(x) - grad(y)).T @ (x - y) <= L * norm(x - y) ** 2, lipschitz],
    "an eigenvalue": [(x - y).T @ A @ (x - y) >= 0, for_all([u], u.T @ A @ u >= mu * norm(u) ** 2)],
    "least squares": [squares >= at(squares, x, inverse(X.T @ X) @ X.T @ e)],
    "stationary": [logistic >= at(logistic, x, y), Eq(at(diff(logistic, x), x, y), 0)],
    "transitive": [a < t, a <= b, b < t],
    "an interval": [t**2 <= 1, abs(t) <= 1],
    "summed": [Sum(w[i] * e[i], i) <= Sum(w[i] * d[i], i), e[i] <= d[i]],
    "means, many": [exp(mean(log(P[i]))) <= mean(P[i])],
    "hellinger": [Sum(sqrt(P[i] * Q[i]), i) <= 1, unit(P), unit(Q)],
    "entropy's sign": [Sum(P[i] * log(P[i]), i) <= 0, unit(P)],
    "fenchel": [x.T @ y <= x.T @ S @ x / 2 + y.T @ inverse(S) @ y / 2],
    "leverage": [x.T @ inverse(S + x @ x.T) @ x <= 1],
    "definite": [x.T @ S @ x > 0, norm(x) > 0],
    "roots": [a <= b, a**2 <= b**2, b >= 0],
    "as written": [Sum(w[i] * (exp(logistic) - 1 - logistic), i) >= 0],
    "signs change together": [Sum((P[i] - Q[i]) * log(P[i] / Q[i]), i) >= 0],
    "collisions": [Sum(P[i] ** 2, i) >= 1 / n, unit(P)],
    "a bounded norm": [norm(x + y) ** 2 <= norm(x) ** 2 + r**2, x.T @ y <= 0, norm(y) <= r],
    "softplus, above": [softplus(t) <= maximum(0, t) + log(2)],
    "logarithm and root": [log(q) <= 2 * (sqrt(q) - 1)],
    "variational": [
        Sum(P[i] * (e[i] - log(P[i] / Q[i])), i) <= log(Sum(Q[i] * exp(e[i]), i)),
        unit(P),
    ],
    "lipschitz, composed": [
        abs(f(f(a)) - f(f(b))) <= L**2 * abs(a - b),
        for_all([s, t], abs(f(s) - f(t)) <= L * abs(s - t)),
    ],
    "divided": [a <= b / t, a * t <= b, t > 0],
}

EQUATIONS = {
    "push-through": [Eq(inverse(In + X @ Y) @ X, X @ inverse(Ip + Y @ X))],
    "ridge": [Eq(inverse(X.T @ X + lam * Ip) @ X.T @ e, X.T @ inverse(X @ X.T + lam * In) @ e)],
    "a prediction": [
        Eq(x.T @ inverse(X.T @ X + lam * Ip) @ X.T @ e, x.T @ X.T @ inverse(X @ X.T + lam * In) @ e)
    ],
    "sherman-morrison": [
        Eq(
            inverse(A + u @ v.T),
            inverse(A) - inverse(A) @ u @ v.T @ inverse(A) / (1 + v.T @ inverse(A) @ u),
        )
    ],
    "woodbury": [
        Eq(
            inverse(A + U @ C @ V),
            inverse(A) - inverse(A) @ U @ inverse(inverse(C) + V @ inverse(A) @ U) @ V @ inverse(A),
        )
    ],
    "resolvent": [Eq(inverse(inverse(A) + inverse(B)), A @ inverse(A + B) @ B)],
    "determinant lemma": [Eq(det(A + u @ v.T), (1 + v.T @ inverse(A) @ u) * det(A))],
    "sylvester": [Eq(det(In + X @ Y), det(Ip + Y @ X))],
    "determinant of woodbury": [
        Eq(det(A + U @ C @ V), det(inverse(C) + V @ inverse(A) @ U) * det(C) * det(A))
    ],
    "a scaled determinant": [Eq(det(q * A), q**p * det(A))],
    "a covariance": [Eq(S, X.T @ X), Eq(inverse(S) @ X.T @ X @ inverse(S), inverse(S))],
    "normal equations": [Eq(x, inverse(X.T @ X) @ X.T @ e), Eq(2 * X.T @ (X @ x - e), 0)],
    "a mean": [Eq(t, mean(e[i])), Eq(Sum(e[i] - t, i) / s**2, 0)],
    "cancelled": [Eq(a, b), Eq(t * a, t * b), Ne(t, 0)],
    "a sign assumed": [Eq(sqrt(a**2), a), a >= 0],
    "the larger": [Eq(maximum(a, b), a), a >= b],
    "the largest": [Eq(Largest(q * e[i] + a, i), q * Largest(e[i], i) + a)],
    "an inverse of a sum": [Eq((S + Ip) @ inverse(S + Ip) @ x, x)],
    "a positive root": [Eq(q, sqrt(r)), Eq(q**2, r)],
    "an even function": [Eq(f(a - b), f(b - a)), for_all([s], Eq(f(-s), f(s)))],
}
