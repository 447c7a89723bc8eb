"""Losses as people write them, each with some targets that it is meant for."""

import sympy
from sympy import Abs, Max, Min, Piecewise, cosh, erf, erfc, exp, log, sign, sqrt, tanh

y, z = sympy.symbols("y z")
r, margin, mean, chance = y - z, y * z, exp(z), exp(z) / (1 + exp(z))
normal = (1 + erf(z / sqrt(2))) / 2
gumbel = 1 - exp(-exp(z))
SIGNS, SHARES, COUNTS, AMOUNTS, REALS = (-1, 1), (0, 0.25, 1), (0, 3), (0.5, 3), (-2.5, 0, 1e9)


def bernoulli(probability):
    return -y * log(probability) - (1 - y) * log(1 - probability)


def censored(distribution, lower, upper):
    return -log(distribution(upper) - distribution(lower))


def Phi(t):
    return (1 + erf(t / sqrt(2))) / 2


LOSSES = {
    "squared": (r**2 / 2, REALS),
    "logistic": (log(1 + exp(-margin)), SIGNS),
    "logistic, in bits": (log(1 + 2**-margin, 2), SIGNS),
    "logistic, by tanh": (-log((1 + tanh(margin / 2)) / 2), SIGNS),
    "logistic, canonical": (log(1 + exp(z)) - y * z, SHARES),
    "cross-entropy": (bernoulli(chance), SHARES),
    "cross-entropy, as a product": (-log(chance**y * (1 - chance) ** (1 - y)), SHARES),
    "cross-entropy, by hand": (Max(z, 0) - z * y + log(1 + exp(-Abs(z))), (0, 1)),
    "cross-entropy, as a mixture": (-log(y * chance + (1 - y) * (1 - chance)), SHARES),
    "by label": (Piecewise((-log(chance), y > 0), (-log(1 - chance), True)), SIGNS),
    "soft hinge": (log(1 + exp(5 * (1 - margin))) / 5, SIGNS),
    "focal": ((1 + exp(margin)) ** -2 * log(1 + exp(-margin)), SIGNS),
    "generalised cross-entropy": (1 - (1 + exp(-margin)) ** -0.7, SIGNS),
    "ordinal": (-log(1 / (1 + exp(-r - 1)) - 1 / (1 + exp(-r))), (0.5,)),
    "Brier": ((y - chance) ** 2, SHARES),
    "savage": (1 / (1 + exp(margin)) ** 2, SIGNS),
    "sigmoid": (1 - tanh(margin), SIGNS),
    "exponential": (exp(-margin), SIGNS),
    "probit": (-log((1 + erf(margin / sqrt(2))) / 2), SIGNS),
    "probit, by erfc": (-log(erfc(-margin / sqrt(2)) / 2), SIGNS),
    "probit, by the other tail": (-log(1 - erfc(margin / 2**0.5) / 2), SIGNS),
    "probit, with the sign outside": (-log((1 + y * erf(z / sqrt(2))) / 2), SIGNS),
    "probit, 0 and 1": (bernoulli(normal), SHARES),
    "Tobit": (Piecewise((r**2 / 2, y > 0), (-log(1 - normal), True)), COUNTS),
    "interval, normal": (censored(Phi, r - 0.5, r + 0.5), (-2, 3)),
    "interval, narrow": (censored(Phi, r, r + 1e-3), (0,)),
    "interval, by erfc": (-log(erfc(r / 2) - erfc((r + 2) / 2)), (1,)),
    "interval, log-normal": (censored(Phi, log(y) - z, log(y + 1) - z), AMOUNTS),
    "interval, by its scale": (censored(Phi, y / (4 + z**2), (y + 1) / (4 + z**2)), (2,)),
    "interval, logistic": (censored(lambda t: 1 / (1 + exp(-t)), r - 0.5, r + 0.5), (-2, 3)),
    "interval, Gumbel": (censored(lambda t: 1 - exp(-exp(t)), r, r + 1), (0, 1)),
    "interval, Weibull": (censored(lambda t: 1 - exp(-((t / mean) ** 0.5)), y, y + 1), AMOUNTS),
    "cloglog": (-y * log(gumbel) + (1 - y) * exp(z), SHARES),
    "cloglog, as a likelihood": (bernoulli(gumbel), SHARES),
    "Poisson": (mean - y * z, COUNTS),
    "Poisson, in full": (-log(mean**y * exp(-mean) / sympy.factorial(y)), (0, 500)),
    "truncated Poisson": (log(exp(mean) - 1) - y * z, (2, 3)),
    "softplus link": (log(1 + mean) - y * log(log(1 + mean)), COUNTS),
    "gamma": (y * exp(-z) + z, AMOUNTS),
    "gamma deviance": (2 * (y / mean - log(y / mean) - 1), AMOUNTS),
    "inverse Gaussian": ((y - mean) ** 2 / (y * mean**2), AMOUNTS),
    "Tweedie": (2 * y * mean**-0.5 + 2 * mean**0.5, COUNTS),
    "negative binomial": ((y + 2) * log(1 + mean / 2) - y * z, COUNTS),
    "negative binomial, by odds": (-y * log(mean / (mean + 3)) - 3 * log(3 / (mean + 3)), COUNTS),
    "log-cosh": (log(cosh(r)), REALS),
    "log-cosh, by exp": (log(exp(r) + exp(-r)), REALS),
    "linex": (exp(r) - r - 1, (-2.5, 0.5)),
    "pseudo-Huber": (sqrt(1 + r**2) - 1, REALS),
    "pseudo-Huber, scaled": (1.5**2 * (sqrt(1 + (r / 1.5) ** 2) - 1), REALS),
    "Cauchy": (log(1 + (r / 2) ** 2), REALS),
    "Geman-McClure": (r**2 / (1 + r**2), REALS),
    "Welsch": (1 - exp(-(r**2) / 2), REALS),
    "contaminated normal": (-log(0.9 * exp(-(r**2) / 2) + 0.1 * exp(-(r**2) / 18)), (-2.5, 0)),
    "Fair": (Abs(r) - log(1 + Abs(r)), (-2.5, 0.5)),
    "cubic": (Abs(r) ** 3, REALS),
    "power 1.5": (Abs(r) ** 1.5, REALS),
    "Huber": (Piecewise((r**2 / 2, Abs(r) <= 1.345), (1.345 * Abs(r) - 1.345**2 / 2, True)), REALS),
    "Huber, by Min": (Min(Abs(r), 1) * (Abs(r) - Min(Abs(r), 1) / 2), REALS),
    "Tukey": (Piecewise((1 - (1 - (r / 4) ** 2) ** 3, r**2 <= 16), (1, True)), (-2.5, 0.5)),
    "expectile": (Piecewise((0.8 * r**2, r >= 0), (0.2 * r**2, True)), REALS),
    "expectile, by sign": ((2 + sign(r)) * r**2, REALS),
    "squared hinge": (Max(0, 1 - margin) ** 2, SIGNS),
    "squared tube": (Max(0, Abs(r) - 0.1) ** 2, REALS),
    "smoothed hinge": (
        Piecewise((0, margin >= 1), ((1 - margin) ** 2 / 2, margin > 0), (0.5 - margin, True)),
        SIGNS,
    ),
    "modified Huber": (
        Piecewise((Max(0, 1 - margin) ** 2, margin >= -1), (-4 * margin, True)),
        SIGNS,
    ),
    "hinge": (Max(0, 1 - margin), SIGNS),
    "quantile": (Max(0.9 * r, -0.1 * r), REALS),
    "absolute": (sqrt(y**2 - 2 * y * z + z**2), (-2.5, 0.5)),
    "capped": (Min(r**2, 4), REALS),
    "zero-one": (sympy.Heaviside(-margin), SIGNS),
}
