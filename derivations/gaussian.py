"""The Gaussian, and EM for a mixture.

The likeliest Gaussian has the data's own mean and covariance. A mixture has no such formula, but
Jensen's inequality gives a bound that does, and EM climbs the likelihood by raising that bound.
"""

from derivations.engine import (
    KL,
    POSITIVE,
    Categorical,
    Derivation,
    Distribution,
    E,
    Eq,
    Exercise,
    Normal,
    Sum,
    Var,
    at_least,
    at_most,
    define,
    det,
    diff,
    draw,
    equals,
    exp,
    function,
    iff,
    indices,
    inverse,
    least_at,
    log,
    log_pdf,
    main,
    matrices,
    matrix,
    pdf,
    pi,
    scalar,
    sizes,
    trace,
    vector,
)

n, d, K = sizes("n d K")
i, j = indices("i j", n)
k, c = indices("k c", K)
X, x, mu = matrix("X", n, d), vector("x", d), vector("mu", d)
Sigma, C = (matrix(name, d, d, structure="definite") for name in ("Sigma", "C"))

density = Derivation(
    "The logarithm of the Gaussian density",
    log_pdf(Normal(mu, Sigma), x),
    equals(
        -(d * log(2 * pi) + log(det(Sigma)) + (x - mu).T @ inverse(Sigma) @ (x - mu)) / 2,
        "its definition",
    ),
)

ell = function("ell", [mu, Sigma], Sum(log_pdf(Normal(mu, Sigma), X[i]), i))
mean = define(r"\bar{x}", Sum(X[i], i) / n)
mean_gradient = Derivation(
    "The gradient by the mean",
    diff(ell(mu, Sigma), mu),
    equals(Sum(inverse(Sigma) @ (X[i] - mu), i), "only the quadratic form depends on μ"),
    equals(n * (inverse(Sigma) @ (mean - mu)), "the rows add up to n times their mean"),
)
stationary_mean = Derivation(
    "It is zero at the mean of the rows, and nowhere else",
    Eq(mean_gradient.result, 0),
    iff(Eq(mu, mean), "multiply by Σ / n"),
)

S = define("S", Sum((X[i] - mean) @ (X[i] - mean).T, i) / n)
misfit = function("F", [Sigma, C], d * log(2 * pi) + log(det(Sigma)) + trace(inverse(Sigma) @ C))
summary = Derivation(
    "The likelihood sees the rows only through x̄ and S",
    ell(mu, Sigma),
    equals(
        -n / 2 * (misfit(Sigma, S) + (mean - mu).T @ inverse(Sigma) @ (mean - mu)),
        "measure each row from x̄; the cross terms add up to zero",
    ),
)
best_mean = Derivation(
    "The quadratic form is least at its centre",
    (x - mu).T @ inverse(Sigma) @ (x - mu),
    least_at(mu, x, "the inverse of a definite matrix is definite"),
    equals(0, "the difference is zero there"),
)
best_covariance = Derivation(
    "The misfit is least when the two matrices are equal",
    misfit(Sigma, C),
    equals(
        misfit(C, C) + 2 * KL(Normal(mu, C), Normal(mu, Sigma)),
        "the mean of (x − μ)(x − μ)ᵀ under the first Gaussian is C",
    ),
    at_least(misfit(C, C), "a divergence is never negative"),
)

weights, means = vector("w", K, POSITIVE), matrix("mu", K, d)
covariances = matrices("Sigma", K, d, d, structure="definite")
component = log_pdf(Normal(means[k], covariances[k]), X[i])
joint = define("p", weights[k] * pdf(Normal(means[k], covariances[k]), X[i]), i, k)

# The bound and the E step hold for any model, so they are proved for any positive matrix.
P, R = matrix("P", n, K, POSITIVE), matrix("R", n, K, POSITIVE)
shares = Eq(Sum(R[i, k], k), 1)
L = function("L", [P], Sum(log(Sum(P[i, k], k)), i))
B = function("B", [P, R], Sum(R[i, k] * log(P[i, k] / R[i, k]), i, k))
bound = Derivation(
    "Any shares give a lower bound on the log-likelihood",
    L(P),
    equals(Sum(log(Sum(R[i, k] * (P[i, k] / R[i, k]), k)), i), "multiply and divide by the shares"),
    at_least(B(P, R), "the logarithm of a mean is at least the mean of the logarithms"),
    assuming=[shares],
)

gamma = define("gamma", P[i, k] / Sum(P[i, c], c), i, k)
e_step = Derivation(
    "With the responsibilities as shares, the bound touches",
    B(P, gamma),
    equals(Sum(gamma[i, k] * log(Sum(P[i, c], c)), i, k), "pᵢₖ cancels inside the logarithm"),
    equals(L(P), "a row's responsibilities add up to 1"),
)

counts = define("N", Sum(R[i, k], i), k)
new_means = define("m", Sum(R[i, k] * X[i], i) / counts[k], k)
new_covariance = define(
    "S_k", Sum(R[i, k] * ((X[i] - new_means[k]) @ (X[i] - new_means[k]).T), i) / counts[k]
)
offset = new_means[k] - means[k]
m_step = Derivation(
    "Each component's part of the bound is the problem of one Gaussian",
    Sum(R[i, k] * component, i),
    equals(
        -counts[k]
        / 2
        * (misfit(covariances[k], new_covariance) + offset.T @ inverse(covariances[k]) @ offset),
        "measure each row from the weighted mean",
    ),
)
new_weights = define(r"\hat{w}", counts[k] / n, k)
best_weights = Derivation(
    "The best weights are the components' shares of the rows",
    Sum(counts[k] * log(weights[k]), k),
    at_most(Sum(counts[k] * log(new_weights[k]), k), "Gibbs's inequality"),
    assuming=[Eq(Sum(weights[k], k), 1), shares],
)

improved = matrix("P'", n, K, POSITIVE)
ascent = Derivation(
    "A round of EM never lowers the likelihood",
    L(improved),
    at_least(B(improved, gamma), "the bound holds for the new parameters too"),
    at_least(B(P, gamma), "the new parameters raised the bound"),
    equals(L(P), "the responsibilities made it touch"),
    assuming=[B(improved, gamma) >= B(P, gamma)],
)

sample = draw("y", Distribution("D"), n)
average = define(r"\bar{y}", Sum(sample[j], j) / n)
bias = Exercise(
    "On average, how does the fitted variance of n independent draws compare with the true one?",
    E(Sum((sample[i] - average) ** 2, i) / n),
    equals(E(sample[1] ** 2) - E(average**2), "multiply out; the draws are alike"),
    equals(Var(sample[1]) - Var(average), "the two have the same mean"),
    equals((n - 1) / n * Var(sample[1]), "a mean of n independent draws has 1 / n of the variance"),
)
point, height = scalar("t"), scalar("h")
collapse = Exercise(
    "Show that a Gaussian centred on a data point t can give it any log-density h, however large.",
    log_pdf(Normal(point, exp(-2 * height) / (2 * pi)), point),
    equals(-log(exp(-2 * height)) / 2, "with this variance, only the normalising factor is left"),
    equals(height, "the logarithm undoes the exponential"),
)
q, g, evidence = vector("q", K, POSITIVE), vector("g", K, POSITIVE), scalar("Z", POSITIVE)
gap = Exercise(
    "A row has the density Z and the responsibilities g. With the shares q, how far does its "
    "bound fall short of log Z?",
    log(evidence) - Sum(q[k] * log(evidence * g[k] / q[k]), k),
    equals(Sum(q[k] * log(q[k] / g[k]), k), "the shares add up to 1, so log Z cancels"),
    equals(KL(Categorical(q), Categorical(g)), "the definition of the divergence"),
    assuming=[Eq(Sum(q[k], k), 1), Eq(Sum(g[k], k), 1)],
)

if __name__ == "__main__":
    main()
