"""Integrals, infinite sums, expectations and families of matrices, as a user states them."""

import pytest
import sympy

from derivations.engine import (
    BINARY,
    COUNT,
    KL,
    NONNEGATIVE,
    POSITIVE,
    Bernoulli,
    Categorical,
    Cov,
    Derivation,
    Distribution,
    E,
    Eq,
    Integral,
    Normal,
    Series,
    Sum,
    Var,
    Verdict,
    WithDensity,
    as_term,
    at,
    between,
    cases,
    check_claim,
    convex,
    density,
    det,
    diff,
    draw,
    equals,
    erf,
    exp,
    factorial,
    for_all,
    function,
    half,
    identity,
    indicator,
    indices,
    interchange,
    inverse,
    latex,
    log,
    log_pdf,
    matrices,
    matrix,
    maximum,
    norm,
    oo,
    pdf,
    pi,
    random,
    scalar,
    sizes,
    sqrt,
    substitute,
    tanh,
    text,
    trace,
    unknown,
    vector,
)
from derivations.engine.algebra.prover import prove

n, d, K = sizes("n d K")
i, j = indices("i j", n)
k, c = indices("k c", K)
a, b, x, y, mu, nu, theta = map(scalar, ("a", "b", "x", "y", "mu", "nu", "theta"))
s, r, rate = (scalar(name, POSITIVE) for name in ("s", "r", "lambda"))
chance, ratio = scalar("p", between(0, 1)), scalar("q", between(-1, 1, strictly=True))
inner, other = (scalar(name, between(0, 1, strictly=True)) for name in "uv")
count = scalar("m", COUNT)
m, m2, w, point = (vector(name, d) for name in ("m", "m'", "w", "x"))
S, T = (matrix(name, d, d, structure="definite") for name in "ST")
A = matrix("A", d, d)
covariances = matrices("Sigma", K, d, d, structure="definite")
weights, prior = vector("q", K, POSITIVE), vector("p", K, POSITIVE)
sparse, scores = vector("q", K, NONNEGATIVE), vector("f", K)
f, g, h = unknown("f", [x]), unknown("g", [x]), unknown("h", [x, y])
q, p, tilted = density("q", x), density("p", x), density("q", x, theta)

X, Y, V, U = random("X"), random("Y"), random("v", d), random("u", d)
R = random("R", domain=POSITIVE)
P = Distribution("P")
first, second, sample = draw("x_1", P), draw("x_2", P), draw("x", P, n)
noise = draw("epsilon", Distribution("Q"))
z, standard = draw("z", Normal(mu, s**2)), draw("epsilon", Normal(0, 1))
child, normals = draw("y", Normal(a * z, r**2)), draw("z", Normal(mu, s**2), n)
Z, rows = draw("z", Normal(m, S)), draw("Z", Normal(m, S), n)
coin, coins = draw("b", Bernoulli(chance)), draw("b", Bernoulli(chance), n)
label, labelled = draw("z", Categorical(weights)), draw("z", Categorical(weights), n)
rare = draw("z", Categorical(sparse))
wait = draw("t", WithDensity(rate * exp(-rate * s), s))
arrivals = draw("N", WithDensity(rate**count * exp(-rate) / factorial(count), count))
latent = draw("z", WithDensity(q(x), x))
jumping = -as_term(sympy.atan(1 / x))


def mean(values):
    return Sum(values[i], i) / n


def sums_to_one(*vectors):
    return [Eq(Sum(each[k], k), 1) for each in vectors]


def bell(centre, width):
    return exp(-((x - centre) ** 2) / (2 * width**2)) / (width * sqrt(2 * pi))


moved = Integral(tilted(x, theta), x)
pathwise = diff(E(f(mu + s * standard)), mu)
double = Integral(Integral(h(x, y), x, 0, 1), y, 0, 1)
joint = function("joint", [x], tilted(y, x) * p(x))
evidence = Integral(joint(x), x)
wild = (x**2 - y**2) / (x**2 + y**2) ** 2

PROVED = {
    "linearity": Eq(E(a * X + Y + b), a * E(X) + E(Y) + b),
    "variance": Eq(Var(X), E(X**2) - E(X) ** 2),
    "variance of a sum": Eq(Var(X + Y), Var(X) + Var(Y) + 2 * Cov(X, Y)),
    "covariance of a map": Eq(Var(A @ V + w), A @ Var(V) @ A.T),
    "cross covariance": Eq(Cov(V, U).T, Cov(U, V)),
    "quadratic form": Eq(E(V.T @ A @ V), trace(A @ Var(V)) + E(V).T @ A @ E(V)),
    "independence": Eq(E(f(first) * g(second)), E(f(first)) * E(g(first))),
    "bias and variance": (
        Eq(E((a + noise - X) ** 2), (a - E(X)) ** 2 + Var(X) + Var(noise)),
        Eq(E(noise), 0),
    ),
    "best constant": Eq(diff(E((X - a) ** 2), a), 2 * (a - E(X))),
    "population least squares": Eq(diff(E((Y - w.T @ V) ** 2), w), 2 * (E(V @ V.T) @ w - E(Y * V))),
    "binary square": Eq(E(random("B", domain=BINARY) ** 2), E(random("B", domain=BINARY))),
    "variance of a mean": Eq(Var(mean(sample)), Var(first) / n),
    "sample variance": Eq(E(Sum((sample[j] - mean(sample)) ** 2, j)), (n - 1) * Var(first)),
    "monte carlo": Eq(E(Sum(f(sample[i]), i) / n), E(f(first))),
    "normal moments": Eq(E(z**4), mu**4 + 6 * mu**2 * s**2 + 3 * s**4),
    "normal generating function": Eq(E(exp(a * z)), exp(a * mu + a**2 * s**2 / 2)),
    "normal sample": Eq(Var(mean(normals)), s**2 / n),
    "rectified normal": Eq(E(maximum(s * standard, 0) ** 2), s**2 / 2),
    "normal tail": Eq(E(indicator(standard < a)), (1 + erf(a / sqrt(2))) / 2),
    "reparameterisation": Eq(E(f(z)), E(f(mu + s * standard))),
    "total variance": Eq(Var(child), E(Var(child, child)) + Var(E(child, child))),
    "hierarchy": Eq(Cov(child, z), a * s**2),
    "slope of a moment": Eq(diff(E(z**2), s), 2 * s),
    "normal vector": Eq(E(Z @ Z.T), S + m @ m.T),
    "isserlis": Eq(Var((Z - m).T @ T @ (Z - m)), 2 * trace(T @ S @ T @ S)),
    "isotropic": Eq(E(norm(draw("e", Normal(0 * m, s**2))) ** 2), d * s**2),
    "normal rows": Eq(E(Sum(rows[i], i) / n), m),
    "entropy": Eq(-E(log_pdf(Normal(mu, s**2), z)), (1 + log(2 * pi * s**2)) / 2),
    "divergence of normals": Eq(
        KL(Normal(mu, s**2), Normal(nu, r**2)),
        log(r / s) + (s**2 + (mu - nu) ** 2) / (2 * r**2) - half,
    ),
    "divergence of normal vectors": Eq(
        2 * KL(Normal(m, S), Normal(m2, T)),
        trace(inverse(T) @ S) + (m - m2).T @ inverse(T) @ (m - m2) - d + log(det(T) / det(S)),
    ),
    "slope of a divergence": Eq(
        diff(KL(Normal(m, S), Normal(m2, T)), S), (inverse(T) - inverse(S)) / 2
    ),
    "slope by the other covariance": Eq(
        diff(E(log_pdf(Normal(m, T), Z)), T), (inverse(T) @ S @ inverse(T) - inverse(T)) / 2
    ),
    "tilted normal vector": Eq(E(Z * exp(w.T @ Z)), (m + S @ w) * exp(w.T @ m + w.T @ S @ w / 2)),
    "gaussian integral of a vector": Eq(
        Integral(exp(-(point - m).T @ inverse(S) @ (point - m) / 2), point),
        sqrt((2 * pi) ** d * det(S)),
    ),
    "by a precision matrix": Eq(
        Integral(exp(-point.T @ S @ point / 2 + w.T @ point), point),
        sqrt((2 * pi) ** d / det(S)) * exp(w.T @ inverse(S) @ w / 2),
    ),
    "tower": Eq(E(E(h(first, noise), noise)), E(h(first, noise))),
    "tower the other way": Eq(E(E(h(first, noise), first)), E(h(first, noise))),
    "gibbs with impossible labels": (
        KL(Categorical(sparse), Categorical(prior)) >= 0,
        *sums_to_one(sparse, prior),
    ),
    "bernoulli": Eq(Var(coin), chance * (1 - chance)),
    "binomial": Eq(Var(Sum(coins[i], i)), n * chance * (1 - chance)),
    "slope by a probability": Eq(diff(E(f(coin)), chance), f(1) - f(0)),
    "categorical": (Eq(E(scores[label]), weights.T @ scores), *sums_to_one(weights)),
    "one hot": (
        Eq(
            Cov(indicator(Eq(label, k)), indicator(Eq(label, c))),
            weights[k] * (identity(K)[k, c] - weights[c]),
        ),
        *sums_to_one(weights),
    ),
    "multinomial": (
        Eq(E(Sum(indicator(Eq(labelled[i], k)), i)), n * weights[k]),
        *sums_to_one(weights),
    ),
    "discrete divergence": (
        Eq(
            KL(Categorical(weights), Categorical(prior)),
            Sum(weights[k] * log(weights[k] / prior[k]), k),
        ),
        *sums_to_one(weights, prior),
    ),
    "exponential": Eq(Var(wait), 1 / rate**2),
    "poisson": Eq(Var(arrivals), rate),
    "polynomial": Eq(Integral(3 * x**2 + a, x, a, b), b**3 - a**3 + a * (b - a)),
    "reciprocal": Eq(Integral(1 / x, x, 1, s), log(s)),
    "improper": Eq(Integral(1 / (1 + x) ** 2, x, 0, oo) + Integral(1 / sqrt(x), x, 0, 1), 3),
    "gaussian integral": Eq(
        Integral(exp(-s * x**2 + b * x), x), sqrt(pi / s) * exp(b**2 / (4 * s))
    ),
    "normal density": Eq(Integral(x * bell(mu, s), x), mu),
    "density of a vector": Eq(Integral(pdf(Normal(m, S), point), point), 1),
    "laplace": Eq(Integral(exp(-abs(x) / s), x), 2 * s),
    "linearity on the whole line": Eq(
        Integral(a * f(x) + g(x), x), a * Integral(f(x), x) + Integral(g(x), x)
    ),
    "linearity of a series": Eq(
        Series(f(count) - g(count), count), Series(f(count), count) - Series(g(count), count)
    ),
    "cauchy schwarz for series": Series(f(count) * g(count), count) ** 2
    <= Series(f(count) ** 2, count) * Series(g(count) ** 2, count),
    "leibniz on the whole line": (
        Eq(diff(Integral(h(x, a), x), a) * 2, Integral(2 * diff(h(x, a), a), x)),
        interchange(diff(Integral(h(x, a), x), a)),
    ),
    "a bound for any positive joint": log(Integral(exp(f(x)) * p(x), x))
    >= E(log(exp(f(latent)) * p(latent) / q(latent))),
    "dummy variable": Eq(Integral(f(x), x, a, b), -Integral(f(y), y, b, a)),
    "moving limit": Eq(diff(Integral(f(x), x, 0, b**2), b), 2 * b * f(b**2)),
    "undefined density": Eq(Integral(a * q(x) + p(x), x), a + 1),
    "expectation by a density": Eq(E(f(latent) + a), Integral(q(x) * f(x), x) + a),
    "geometric": Eq(Series(count * ratio**count, count), ratio / (1 - ratio) ** 2),
    "discounted": Eq(Series(a * inner**count, count, 1), a * inner / (1 - inner)),
    "exponential series": Eq(Series(x**count / factorial(count), count), exp(x)),
    "score": (
        Eq(Integral(tilted(x, theta) * diff(log(tilted(x, theta)), theta), x), 0),
        interchange(diff(moved, theta)),
    ),
    "pathwise": (Eq(pathwise, E(at(diff(f(x), x), x, mu + s * standard))), interchange(pathwise)),
    "fubini": (
        Eq(2 * double, 2 * Integral(Integral(h(x, y), y, 0, 1), x, 0, 1)),
        interchange(double),
    ),
    "member's determinant": Eq(
        diff(Sum(log(det(covariances[c])), c), covariances[k]), inverse(covariances[k])
    ),
    "member's inverse": Eq(inverse(covariances[k]) @ covariances[k], identity(d)),
    "member's volume": det(covariances[k]) > 0,
    "member's form": w.T @ inverse(covariances[k]) @ w + w.T @ covariances[c] @ w >= 0,
    "ratio by an assumption": (Eq(Series(a**count, count), 1 / (1 - a)), a > -1, a < 1),
    "antiderivative in a limit": Eq(Integral(1 / (1 + x**2), x, 0, y), as_term(sympy.atan(y))),
    "antiderivative at both limits": Eq(
        Integral(log(x), x, 1, 2), at(x * log(x) - x, x, 2) - at(x * log(x) - x, x, 1)
    ),
    "fundamental theorem": Eq(Integral(diff(f(x), x), x, a, b), f(b) - f(a)),
    "a variance is not negative": Var(X) >= 0,
    "written out": E(X**2) >= E(X) ** 2,
    "a covariance matrix is semidefinite": w.T @ Var(V) @ w >= 0,
    "cauchy schwarz": E(X * Y) ** 2 <= E(X**2) * E(Y**2),
    "correlation": Cov(X, Y) ** 2 <= Var(X) * Var(Y),
    "cauchy schwarz for integrals": Integral(f(x) * g(x), x, 0, 1) ** 2
    <= Integral(f(x) ** 2, x, 0, 1) * Integral(g(x) ** 2, x, 0, 1),
    "jensen for exp": E(exp(X)) >= exp(E(X)),
    "jensen for log": E(log(R)) <= log(E(R)),
    "jensen for a normal law": E(exp(f(z))) >= exp(E(f(z))),
    "jensen for an integral": Integral(exp(f(x)), x, 0, 1) >= exp(Integral(f(x), x, 0, 1)),
    "jensen for any convex function": (E(f(X)) >= f(E(X)), convex(f)),
    "triangle": abs(E(X)) <= E(abs(X)),
    "markov": s * E(indicator(s <= R)) <= E(R),
    "monotonicity": (
        Integral(f(x), x, 0, s) >= Integral(g(x), x, 0, s) - s,
        for_all([y], f(y) >= g(y) - 1),
    ),
    "total variance is at least the explained": Var(child) >= Var(E(child, child)),
    "gibbs for densities": Integral(q(x) * log(q(x) / p(x)), x) >= 0,
    "gibbs for laws": KL(WithDensity(q(x), x), WithDensity(p(x), x)) >= 0,
    "gibbs for labels": (
        KL(Categorical(weights), Categorical(prior)) >= 0,
        *sums_to_one(weights, prior),
    ),
    "gibbs for coins": KL(Bernoulli(inner), Bernoulli(other)) >= 0,
    "gibbs for normal laws": KL(Normal(mu, s), Normal(nu, r)) >= 0,
    "gibbs for normal vectors": KL(Normal(m, S), Normal(m2, T)) >= 0,
    "evidence and its bound": Eq(
        log(evidence),
        E(log(joint(latent) / q(latent))) + E(log(q(latent) * evidence / joint(latent))),
    ),
    "evidence lower bound": log(evidence) >= E(log(joint(latent) / q(latent))),
    "the autoencoder's bound": log(Integral(tilted(y, x) * pdf(Normal(0, 1), x), x))
    >= E(log(tilted(y, z))) - KL(Normal(mu, s**2), Normal(0, 1)),
    "a discrete bound": (
        log(Sum(prior[k], k)) >= E(log(prior[label] / weights[label])),
        *sums_to_one(weights),
    ),
}

REFUTED = {
    "dependence": Eq(E(X * Y), E(X) * E(Y)),
    "a random variable is no constant": Eq(E(X), X),
    "a draw is not independent of itself": Eq(E(first * first), E(first) ** 2),
    "nor of its parameters": Eq(E(child * z), E(child) * E(z)),
    "biased variance": Eq(E(Sum((sample[j] - mean(sample)) ** 2, j) / n), Var(first)),
    "one draw twice": Eq(E(sample[i] * sample[j]), E(first) ** 2),
    "kurtosis": Eq(E(standard**4), 1),
    "jensen reversed": E(exp(X)) <= exp(E(X)),
    "a mean is no sum": E(R) >= 1,
    "missing factor": Eq(Integral(exp(-(x**2)), x), sqrt(2 * pi)),
    "orientation": Integral(x**2, x, a, b) >= 0,
    "start of a series": Eq(Series(ratio**count, count, 1), 1 / (1 - ratio)),
    "symmetry of the divergence": Eq(
        KL(Normal(mu, s), Normal(nu, r)), KL(Normal(nu, r), Normal(mu, s))
    ),
    "an impossible label": (
        Eq(E(prior[rare] / sparse[rare]), Sum(prior[k], k)),
        *sums_to_one(sparse),
    ),
    "an impossible toss": Eq(E(cases((1 / chance, Eq(coin, 1)), otherwise=0)), 1),
    "another member": Eq(diff(trace(covariances[c]), covariances[k]), identity(d)),
    "a family without a subscript": Eq(covariances, covariances.T),
}

# Each is false, or has a side with no value. The prover must see that without the evaluator.
NEVER_PROVED = {
    "divergent series": Eq(Series(2**count, count), -1),
    "any ratio": Eq(Series(a**count, count), 1 / (1 - a)),
    "across a pole": Eq(Integral(1 / x**2, x, -1, 1), -2),
    "any rate": Eq(Integral(exp(-a * x), x, 0, oo), 1 / a),
    "any curvature": Eq(Integral(exp(-a * x**2), x), sqrt(pi / a)),
    "exchanged integrals": Eq(
        Integral(Integral(wild, x, 0, 1), y, 0, 1), Integral(Integral(wild, y, 0, 1), x, 0, 1)
    ),
    "under the sign, unstated": interchange(diff(Integral(h(x, a), x, 0, oo), a)),
    "a mass that escapes": interchange(diff(Integral(a**3 * exp(-(a**2) * x), x, 0, oo), a)),
    "a law that moves": Eq(diff(E(f(z)), mu), 0),
    "a point mass": Eq(E(indicator(Eq(draw("z", Normal(0, a**2)), 0))), 0),
    "a point mass has no density": (
        E(indicator(Eq(draw("z", Normal(0, a**2)), 0))) <= 0,
        Integral(indicator(Eq(x, 0) | (x > x)) ** 2, x) <= 0,
    ),
    "exchanged means": Eq(E(E(h(first, noise), first)), E(E(h(first, noise), noise))),
    "half a density": Eq(Integral(q(x), x, 0, oo), 1),
    "a density from anywhere": Eq(Integral(q(x), x, b, oo), 1),
    "a stretched density": Eq(Integral(q(2 * x), x), 1),
    "a density's own parameter": Eq(Integral(tilted(x, x), x), 1),
    "impossible tosses": Eq(E(cases((1 / chance, Eq(coins[i], 1)), otherwise=0)), 1),
    "a bound variable is not the free one": (Integral(f(x), x, 0, 1) >= 0, f(x) >= 0),
    "an antiderivative with a pole": Eq(
        Integral(1 / x**2, x, -1, 1), at(-1 / x, x, 1) - at(-1 / x, x, -1)
    ),
    "an antiderivative with a jump": Eq(
        Integral(1 / (1 + x**2), x, -1, 1),
        at(jumping, x, 1) - at(jumping, x, -1),
    ),
    "a mean is not at least one term": E(exp(X)) >= exp(X),
    "an integral does not count": Integral(exp(f(x) ** 2), x, 0, s) >= 1,
    "nor is its square above the squares": E(R) ** 2 >= E(R**2),
    "an empty range": Integral(exp(f(x)), x, 0, abs(a)) > 0,
    "jensen needs the total 1": Integral(exp(f(x)), x, 0, s) >= exp(Integral(f(x), x, 0, s)),
    "nor in an equation": (Eq(Integral(f(x), x, 0, 1), 0), Eq(f(x), 0)),
}

# Each is true, and is hard for quadrature.
NEVER_REFUTED = {
    "a far and narrow peak": Eq(Integral(bell(0, 1) + bell(5000, 0.01), x), 2),
    "one that is multiplied out": Eq(
        Integral(bell(0, 1) + exp(-(x**2) + 600 * x - 90000) / sqrt(pi), x), 2
    ),
    "a narrow window": Eq(Integral(1000 * indicator((x - 0.3) ** 2 < 0.000001), x, 0, 1), 2),
    "a late term": Eq(Series(half**count + indicator(Eq(count, 10**6)), count), 3),
    "a slow tail": Eq(Integral(x**-1.01, x, 1, oo), 100),
    "oscillation": Eq(Integral(as_term(sympy.sin(x)) / x, x, 0, oo), pi / 2),
    "conditional convergence": Eq(Series((-1) ** count / (count + 1), count), log(2)),
    "a magnified error": Eq((Integral(exp(-x), x, 0, oo) - 1) * 10**11, 0),
    "a tie in a series": Eq(Series(indicator(Eq(count * 0.1, 0.3)) * half**count, count), 0.125),
    "a tie": Eq(indicator(Eq(Integral(exp(-x), x, 0, oo), 1)), 1),
    "a thin margin": Integral(exp(-x), x, 0, oo) > 1 - 1e-15,
    "a peak in the plane": Eq(
        Integral(
            Integral((bell(0, 1) + exp(-((x - 90) ** 2) * 100 - y**2 * 0)) * exp(-(y**2)), y), x
        ),
        sqrt(pi) + pi / 10,
    ),
}

TESTED = {
    "basel": Eq(Series(1 / count**2, count, 1), pi**2 / 6),
    "cauchy": Eq(Integral(s / (s**2 + x**2), x), pi),
    "stein": Eq(E(standard * tanh(standard + a)), E(1 - tanh(standard + a) ** 2)),
}


def parts(case):
    claim, *assumptions = case if isinstance(case, tuple) else (case,)
    return claim, assumptions


@pytest.mark.parametrize("name", PROVED)
def test_a_law_of_probability_is_proved(name):
    outcome = check_claim(*parts(PROVED[name]))
    assert outcome.verdict == Verdict.PROVED, outcome


@pytest.mark.parametrize("name", REFUTED)
def test_a_fallacy_is_refuted_and_has_no_proof(name):
    assert not prove(*parts(REFUTED[name]), searching=True)
    outcome = check_claim(*parts(REFUTED[name]))
    assert outcome.verdict == Verdict.REFUTED, outcome


@pytest.mark.parametrize("name", NEVER_PROVED)
def test_the_prover_minds_convergence_and_degenerate_parameters(name):
    assert not prove(*parts(NEVER_PROVED[name]), searching=True)


@pytest.mark.parametrize("name", NEVER_REFUTED)
def test_an_error_of_quadrature_refutes_nothing(name):
    outcome = check_claim(NEVER_REFUTED[name], seconds=1.5)
    assert outcome.verdict != Verdict.REFUTED, outcome


@pytest.mark.parametrize("name", TESTED)
def test_a_true_claim_beyond_the_prover_is_tested(name):
    outcome = check_claim(TESTED[name])
    assert outcome.verdict == Verdict.TESTED, outcome


@pytest.mark.parametrize(
    ("claim", "assumptions", "said"),
    [
        (E(X) >= 0, [X >= 0], "declare its domain"),
        (Eq(E(E(X * Y, X)), E(X) * E(Y)), [], "may depend on X"),
        (Eq(E(child * z, z), child * mu), [], "may depend on z"),
        (Eq(substitute(E(a), {a: X}), X), [], "write the expectation anew"),
        (Eq(E(Sum(draw("z", Normal(scores[k], 1)), k)), 0), [], "distribution changes inside"),
        (Eq(E(scores[label]), weights.T @ scores), [], "assumed to add up to 1"),
        (Eq(E(draw("t", WithDensity(exp(-2 * s), s))), 0.25), [], "with the total 1"),
        (Eq(Integral(1 / x, x, 1, oo), 0), [], "diverges"),
    ],
)
def test_a_claim_with_no_single_meaning_is_unchecked_and_says_why(claim, assumptions, said):
    outcome = check_claim(claim, assumptions)
    assert (outcome.verdict, said in outcome.detail) == (Verdict.UNCHECKED, True), outcome


@pytest.mark.parametrize(
    ("write", "said"),
    [
        (lambda: Integral(x, x, 0), "both limits"),
        (lambda: Integral(x, x, oo, 0), "exchange its limits"),
        (lambda: Integral(count, count), "use Sum or Series"),
        (lambda: Series(x, x), "COUNT"),
        (lambda: E(x, x), "random variables"),
        (lambda: draw("z", x), "expected a distribution"),
        (lambda: interchange(diff(E(f(z)), mu)), "with the density as a factor"),
        (lambda: interchange(diff(Integral(x, x, 0, a), a)), "fixed limits"),
    ],
)
def test_a_word_that_is_misused_names_the_cause(write, said):
    with pytest.raises((TypeError, ValueError), match=said):
        write()


def test_a_substituted_value_is_not_captured_by_an_integral():
    moved = substitute(Integral(a * x, x, 0, b), {a: x, b: x})
    assert check_claim(Eq(moved, x**3 / 2)).verdict == Verdict.PROVED


@pytest.mark.parametrize(
    ("term", "plain", "typeset"),
    [
        (Integral(x + a, x, 0, oo), "∫_(0…∞) (x + a) dx", r"\int_{0}^{\infty} (x + a) \, dx"),
        (
            Series(1 / factorial(count), count),
            "Σ_(m=0…∞) 1/m!",
            r"\sum_{m=0}^{\infty} \frac{1}{m!}",
        ),
        (E(Var(child, child)), "E[Var_y(y)]", r"\mathbb{E}[\operatorname{Var}_{y}(y)]"),
        (pdf(Normal(a, s), x), "N(x | a, s)", r"\mathcal{N}(x \mid a, s)"),
        (inverse(covariances[k]), "Σₖ⁻¹", r"\Sigma_{k}^{-1}"),
    ],
)
def test_it_prints_as_a_textbook_does(term, plain, typeset):
    assert (text(term), latex(term)) == (plain, typeset)


def test_a_derivation_declares_what_is_random_and_what_is_independent():
    shown = str(Derivation("Noise", E(X * z), equals(mu * E(X), "independence")))
    assert "X random" in shown
    assert "z ∼ N(μ, s²) independently" in shown
