"""Losses that are defined only for some scores, or that underflow as they are written."""

import numpy as np
import pytest
from scipy.stats import norm
from sympy import Lambda, erf, log, sqrt, symbols

from numerics.linear import LinearModel
from tests.numerics.regression.references import with_ones

y, z = symbols("y z")

# Each loss, its slope by hand, and targets for given positive means.
RESTRICTED = {
    "identity-link Poisson": (z - y * log(z), lambda y, z: 1 - y / z, lambda m, e: m * (1 + e)),
    "negative scores": (-y * z - log(-z), lambda y, z: -y - 1 / z, lambda m, e: (1 + e) / m),
    "a share": (
        -y * log(z) - (1 - y) * log(1 - z),
        lambda y, z: (z - y) / (z * (1 - z)),
        lambda m, e: m / m.max() * (0.5 + e),
    ),
    "a tube": (
        -log(1 - (y - z) ** 2),
        lambda y, z: 2 * (z - y) / (1 - (y - z) ** 2),
        lambda m, e: 20 * m + e,
    ),
    "above y": (z - log(z - y), lambda y, z: 1 - 1 / (z - y), lambda m, e: 1e4 * m + e),
}


@pytest.mark.parametrize(("loss", "slope", "draw"), RESTRICTED.values(), ids=RESTRICTED)
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("n", [30, 20_000])
def test_a_start_is_found_inside_the_domain(loss, slope, draw, intercept, n):
    rng = np.random.default_rng(n)
    X = rng.standard_normal((n, 3))
    means = rng.uniform(1, 3, n)
    X[:, 2] = X[:, 0] - 2 * X[:, 1] - means  # No column alone keeps its sign.
    targets = draw(means, rng.uniform(-0.4, 0.4, n))
    fit = LinearModel(Lambda((y, z), loss), C=np.inf, fit_intercept=intercept).fit(X, targets)
    u = slope(targets, fit.predict(X))
    assert np.abs(u @ (with_ones(X) if intercept else X)).max() < 1e-7 * np.abs(u).sum()


def test_a_domain_that_no_coefficients_meet_is_refused_by_row():
    model = LinearModel(Lambda((y, z), z - y * log(z)), fit_intercept=False)
    with pytest.raises(ValueError, match=r"No coefficients.*Row \d, with y = 2, needs one between"):
        model.fit([[1.0], [2], [-1]], [2, 2, 2])


@pytest.mark.parametrize("steepness", [4, 3000])
def test_rounded_targets_are_fitted_from_far_out_in_the_tails(steepness):
    rng = np.random.default_rng(1)
    X = rng.standard_normal((300, 2))
    targets = np.floor(X @ [steepness, -1] + 500 + rng.standard_normal(300))
    chance = (erf((y + 1 - z) / sqrt(2)) - erf((y - z) / sqrt(2))) / 2
    lower = targets - LinearModel(Lambda((y, z), -log(chance)), C=np.inf).fit(X, targets).predict(X)
    u = (norm.pdf(lower + 1) - norm.pdf(lower)) / (norm.cdf(lower + 1) - norm.cdf(lower))
    np.testing.assert_allclose(u @ with_ones(X), 0, atol=1e-6)
