"""Claims about integrals, series, expectations and families of matrices, in the shape of laws."""

from derivations.engine import (
    BINARY,
    COUNT,
    KL,
    NONNEGATIVE,
    Bernoulli,
    Categorical,
    Cov,
    Distribution,
    E,
    Eq,
    Integral,
    Normal,
    Series,
    Sum,
    Var,
    WithDensity,
    as_term,
    at,
    between,
    cases,
    density,
    det,
    diff,
    exp,
    factorial,
    half,
    identity,
    indicator,
    inverse,
    log,
    log_pdf,
    matrices,
    maximum,
    oo,
    pi,
    random,
    scalar,
    sqrt,
    substitute,
    tanh,
    trace,
)
from derivations.engine import draw as drawn
from tests.campaign.drawing import A, G, K, Q, a, b, c, f, i, k, n, q, r, share, w, x

u, j = scalar("u"), scalar("j", COUNT)
ratio = scalar("gamma", between(-1, 1, strictly=True))
g = density("g", u)
P, odds = Distribution("P"), Categorical(w / Sum(w[k], k))
parent = drawn("z", Normal(a, r))
X, Y, label = random("X"), random("Y"), drawn("l", odds)
SINGLE = [X, X, Y, random("R", domain=NONNEGATIVE), random("B", domain=BINARY), parent, label]
SINGLE += [drawn("x_1", P), drawn("x_2", P), drawn("t", Bernoulli(share))]
SINGLE += [drawn("y", Normal(b * parent, 1)), drawn("e", Normal(0, a**2))]
SAMPLES = [drawn("v", law, n) for law in (P, Bernoulli(share), Normal(a, r), odds)]
VECTORS = [random("V", n), drawn("Z", Normal(x, G)), drawn("Z", Normal(0, Q)), *SAMPLES[:3]]
CONSTANTS = [a, b, q, r, share, a - 1, -q, n - 1, as_term(0), as_term(1), as_term(2), half]


def _function(draw, value, polynomial=False):
    scale = draw.choice(CONSTANTS)
    plain = [value, value, value**2, value**3, scale * value, value + scale, (value - scale) ** 2]
    others = [exp(scale * value), abs(value), f(value), tanh(value), maximum(value, scale)]
    others += [indicator(value > scale), indicator(Eq(value, scale))]
    return draw.choice(plain if polynomial else plain + others)


def _random(draw):
    first = draw.choice([*SINGLE, draw.choice(SAMPLES)[i], draw.choice(SAMPLES)[k]])
    second = draw.choice(SINGLE)
    inside = draw.choice([first, first, first, first + second, first * second])
    return _function(draw, inside, polynomial=draw.random() < 0.5)


def means(draw):
    """Randomness read as a constant, hidden dependence, and outcomes that cannot occur."""
    U, V, scale = _random(draw), _random(draw), draw.choice(CONSTANTS)
    sample, coin = draw.choice(SAMPLES), draw.choice([SINGLE[9], SAMPLES[1][i]])
    one, other = _function(draw, sample[i]), _function(draw, sample[k])
    chosen = draw.choice([label, SAMPLES[3][i]])
    return Eq(
        *draw.choice(
            [
                (E(U * V), E(U) * E(V)),
                (E(U * V), U * E(V)),
                (E(U**2), E(U) ** 2),
                (Var(U + V), Var(U) + Var(V)),
                (Var(scale * U), scale * Var(U)),
                (Cov(U, V), 0),
                (E(_function(draw, X)), E(_function(draw, Y))),
                (E(one * other), E(one) * E(other)),
                (E(one * other), E(one * substitute(other, {k: i}))),
                (Var(Sum(one, i)), n * Var(other)),
                (E(Sum(one, i) ** 2), n * E(other**2)),
                (E(cases((scale / share, Eq(coin, 1)), otherwise=0)), scale),
                (E(cases((scale / (1 - share), Eq(coin, 0)), otherwise=0)), scale),
                (E(1 / (coin * share + (1 - coin) * (1 - share))), 2),
                (E(x[chosen] / w[chosen]), Sum(x[k], k) / Sum(w[k], k)),
            ]
        )
    )


def moments(draw):
    """The named laws, with parameters that may be degenerate."""
    Z, scale, e = draw.choice(VECTORS), draw.choice(CONSTANTS), draw.choice([parent, SINGLE[11]])
    M = draw.choice([A, A.T, G, Q, identity(n)])
    order = draw.randrange(1, 6)
    return Eq(
        *draw.choice(
            [
                (E(Z @ Z.T), Var(Z)),
                (Var(M @ Z), M.T @ Var(Z) @ M),
                (E(Z.T @ M @ Z), trace(M @ Var(Z))),
                (E(Z[i] ** 2 * Z[k] ** 2), E(Z[i] ** 2) * E(Z[k] ** 2)),
                (E(Z[i] ** 4), 3 * E(Z[i] ** 2) ** 2),
                (Cov(Z, M @ Z), M @ Var(Z)),
                (E(exp(x.T @ Z)), exp(x.T @ E(Z) + x.T @ M @ x / 2)),
                (E(Z[i] * exp(scale * Z[k])), E(Z[i]) * E(exp(scale * Z[k]))),
                (diff(E(log_pdf(Normal(x, Q), Z)), Q), M - inverse(Q) / 2),
                (E(e**order), E(e) ** order),
                (E(indicator(Eq(e, scale))), 0),
                (E(indicator(e > E(e))), half),
                (E(indicator(e >= E(e))), half),
                (E(abs(SINGLE[11])), a * sqrt(2 / pi)),
                (E(exp(scale * e)), exp(scale * E(e) + scale * Var(e) / 2)),
                (KL(Normal(a, q), Normal(scale, 1)), (q + (a - scale) ** 2 - 1) / 2),
            ]
        )
    )


def closed_forms(draw):
    """Tables of integrals and series, used beyond their conditions."""
    low, high, rate = (draw.choice(CONSTANTS) for _ in range(3))
    body, order = _function(draw, u), draw.randrange(4)
    base = draw.choice([ratio, ratio**2, -ratio, share / 2, 1 / (1 + q)])
    return Eq(
        *draw.choice(
            [
                (Integral(body, u, low, high), Integral(body, u, high, low)),
                (Integral(abs(u), u, low, high), (high**2 - low**2) / 2),
                (Integral(indicator(u > rate), u, low, high), high - rate),
                (Integral(indicator(rate * u > 0), u, -1, 2), draw.choice([1, 2])),
                (Integral(indicator(Eq(rate * u, 0)), u, 0, 1), 0),
                (Integral(sqrt(u**2) * body, u, low, high), Integral(u * body, u, low, high)),
                (Integral(maximum(u, rate), u, 0, high), high**2 / 2),
                (Integral(exp(-(rate**2 + 1) * u**2), u, low, oo), sqrt(pi / (rate**2 + 1)) / 2),
                (Integral(u**order * exp(-q * u), u, low, oo), 1 / q ** (order + 1)),
                (Integral(u**order * exp(-q * abs(u)), u), 2 / q ** (order + 1)),
                (Integral(1 / (q + u) ** 2, u, r, oo), 1 / q),
                (Integral(g(rate * u + low), u), 1),
                (Integral(g(u), u, low, oo), 1),
                (Integral(body, u, 0, a), at(u * body, u, a) - at(u * body, u, 0)),
                (Integral(diff(body, u), u, low, high), at(body, u, high) - at(body, u, low)),
                (Series(j**order * base**j, j, draw.randrange(3)), base / (1 - base) ** 2),
                (Series(base ** (j + order), j, draw.randrange(2)), 1 / (1 - base)),
                (Series(j**order * rate**j / factorial(j), j, draw.randrange(3)), rate * exp(rate)),
                (Series(base**j * body, j), 1 / (1 - base)),
            ]
        )
    )


def under_the_sign(draw):
    """Derivatives that forget a limit, a law's parameter, or a jump that moves."""
    body, limit = _function(draw, draw.choice([u, u - a, a * u])), draw.choice([a, a**2, b, -a])
    U, by = _random(draw), draw.choice([a, a, b, r, share])
    return Eq(
        *draw.choice(
            [
                (diff(Integral(body, u, 0, limit), a), Integral(diff(body, a), u, 0, limit)),
                (diff(Integral(body, u, 0, limit), a), at(body, u, limit)),
                (diff(Integral(body, u, limit, 1), a), at(body, u, limit) * diff(limit, a)),
                (diff(Integral(indicator(u > a) * body, u, -3, 3), a), 0),
                (diff(E(U), by), E(diff(U, by))),
                (diff(E(U), by), 0),
                (diff(E(U), by, by), diff(E(U), by)),
            ]
        )
    )


def averages(draw):
    """Inequalities that hold for sums but not for means, or only for the total weight 1."""
    U, V, end = _random(draw), _random(draw), draw.choice(CONSTANTS)
    body, other = _function(draw, u), _function(draw, u)
    latent = drawn("z", WithDensity(g(u), u))

    def over(integrand):
        return Integral(integrand, u, 0, end)

    return draw.choice(
        [
            E(U) >= draw.choice([0, 1]),
            E(U**2) >= U**2,
            E(U**2) <= E(abs(U)) ** 2,
            E(U * V) ** 2 <= E(U) ** 2 * E(V**2),
            E(U * V) >= E(U) * E(V),
            E(exp(U)) > exp(E(U)),
            Var(U) > 0,
            Cov(U, V) >= 0,
            Var(U + V) >= Var(U),
            over(body**2) >= 0,
            over(exp(body)) > 0,
            over(exp(body**2)) >= 1,
            over(body) ** 2 <= over(body**2),
            over(exp(body)) >= exp(over(body)),
            over(body * other) <= over(body) * over(other),
            Series(half**j * (j + end) ** 2, j) >= Series(half**j * (j + end), j) ** 2,
            KL(Normal(a, q), Normal(end, q)) > 0,
            KL(Bernoulli(share), Bernoulli(half)) > 0,
            E(log(g(latent) / (q * g(latent + end)))) >= 0,
            E(_function(draw, latent, polynomial=True)) >= 0,
        ]
    )


FAMILY = {
    kind: matrices("S", K, n, n, structure=kind) for kind in ("general", "symmetric", "definite")
}


def members(draw):
    """One member of a family of matrices taken for another, or for its transpose."""
    S, other = draw.choice(list(FAMILY.values())), draw.choice([1, type(c)("d", K)])
    law = draw.choice([trace, det, lambda M: M[i, k], lambda M: x.T @ inverse(M) @ w])
    return draw.choice(
        [
            Eq(law(S[c]), law(S[other])),
            Eq(law(S[c]), law(S[c].T)),
            Eq(S[c] @ S[other], S[other] @ S[c]),
            Eq(inverse(S[c]) @ S[other], identity(n)),
            Eq(diff(law(S[other]), S[c]), diff(law(S[c]), S[c])),
            Eq(diff(Sum(law(S[c]), c), S[other]), K * diff(law(S[other]), S[other])),
            x.T @ S[c] @ x >= x.T @ S[other] @ x,
            x.T @ S[c] @ S[other] @ x >= 0,
            S[c][i, k] * S[other][i, k] >= 0,
            law(S[c]) > 0,
        ]
    )
