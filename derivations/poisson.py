"""Poisson regression.

A count is modelled as Poisson, with mean exp(z). One line states the loss, and the general tool
derives its gradient, its Hessian and its convexity.
"""

import sympy

from derivations.engine import (
    COUNT,
    POSITIVE,
    Derivation,
    Eq,
    Exercise,
    Sum,
    apply,
    at,
    define,
    diff,
    equals,
    exp,
    iff,
    indices,
    log,
    main,
    matrix,
    scalar,
    sizes,
    vector,
)
from derivations.engine.losses import Loss

count, score = sympy.symbols("y z", real=True)
mean = sympy.Lambda(score, sympy.exp(score))
loss = sympy.Lambda((count, score), mean(score) - count * score)

y, z = scalar("y"), scalar("z")
mu, factorial = define("mu", apply(mean, z)), scalar("c", POSITIVE)
likelihood = Derivation(
    "The loss is the negative log-likelihood, less a constant: c stands for y!",
    -log(mu**y * exp(-mu) / factorial),
    equals(mu - y * log(mu) + log(factorial), "the logarithm of a product is a sum"),
    equals(apply(loss, y, z) + log(factorial), "log μ = z, and c does not depend on z"),
)

model = Loss(loss).derivation

n, p = sizes("n p")
(i,), (j,) = indices("i", n), indices("j", p)
X, counts, beta, b = matrix("X", n, p), vector("y", n, COUNT), vector("beta", p), scalar("b")
means = define("mu", apply(mean, b + X[i].T @ beta), i)
L = define("L", Sum(apply(loss, counts[i], b + X[i].T @ beta), i))
totals_match = Derivation(
    "The intercept's derivative is zero when the fitted means add up to the counts",
    diff(L, b),
    equals(Sum(means[i] - counts[i], i), "each score moves one for one with b"),
    equals(Sum(means[i], i) - Sum(counts[i], i), "split the sum"),
)

totals_agree = Derivation(
    "So at the minimum, the totals agree",
    Eq(totals_match.result, 0),
    iff(Eq(Sum(means[i], i), Sum(counts[i], i)), "move the counts across"),
)

rate_ratio = Exercise(
    "Feature j rises by 1. By what factor does the mean change?",
    apply(mean, z + beta[j]) / apply(mean, z),
    equals(exp(z) * exp(beta[j]) / exp(z), "the exponential of a sum is a product"),
    equals(exp(beta[j]), "the same factor, whatever the other features are"),
)
observed = scalar("y", POSITIVE)
deviance = Exercise(
    "The loss is least at z = log y. How far above that is it at any other z?",
    apply(loss, observed, z) - apply(loss, observed, log(observed)),
    equals(mu - observed * log(mu) - observed + observed * log(observed), "write out both"),
    equals(observed * log(observed / mu) - (observed - mu), "half of the Poisson deviance"),
)
average = define(r"\bar{y}", Sum(counts[i], i) / n)
intercept_alone = Exercise(
    "With no features, show that the best intercept is the logarithm of the average count.",
    at(diff(Sum(apply(loss, counts[i], b), i), b), b, log(average)),
    equals(Sum(average - counts[i], i), "the slope is exp(b) − y in each row"),
    equals(0, "deviations from the average add up to zero"),
)

if __name__ == "__main__":
    main()
