"""`LinearModel.score` is the share of the model's own loss that it explains."""

import numpy as np
import pytest
from scipy.special import expit, huber
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import d2_log_loss_score, d2_tweedie_score, r2_score
from sklearn.model_selection import GridSearchCV
from sympy import Lambda, Piecewise, exp, log, symbols

from numerics.linear import LinearModel

pytestmark = pytest.mark.filterwarnings("ignore::numerics.linear.NonConvexWarning")

y, z = symbols("y z")
random = np.random.default_rng(0)
X = random.uniform(-1, 1, (200, 2))
SIGNAL, WEIGHTS = X @ [0.9, -0.6], random.integers(0, 4, 200)
REAL, COUNTS = SIGNAL + random.normal(size=200), random.poisson(np.exp(SIGNAL))
POSITIVE = random.gamma(2, np.exp(SIGNAL))
POISSON = exp(z) - y * z


def fitted(loss, targets, **options):
    return LinearModel(Lambda((y, z), loss), **options).fit(X[:120], targets[:120])


def tweedie(power, mean):
    return lambda y, z, **weights: d2_tweedie_score(y, mean(z), power=power, **weights)


KNOWN = {
    "squared": ((y - z) ** 2, REAL, r2_score),
    "squared, far from zero": ((y - z) ** 2, REAL + 1e9, r2_score),
    "squared, in tiny units": ((y - z) ** 2, REAL * 1e-30, r2_score),
    "squared, less a term in y": (z**2 / 2 - y * z, REAL, r2_score),
    "Poisson": (POISSON, COUNTS, tweedie(1, np.exp)),
    "Poisson, identity link": (z - y * log(z), random.poisson(2 + SIGNAL / 2), tweedie(1, abs)),
    "logistic, identity link": (
        -y * log(z) - (1 - y) * log(1 - z),
        (np.random.default_rng(1).random(200) < 0.5 + SIGNAL / 10) * 1,
        d2_log_loss_score,
    ),
    "gamma, inverse link": (y * z - log(z), POSITIVE + 1, tweedie(2, np.reciprocal)),
    "logistic": (
        log(1 + exp(z)) - y * z,
        (REAL > 0) * 1,
        lambda y, z, **weights: d2_log_loss_score(y, expit(z), **weights),
    ),
}


@pytest.mark.parametrize(("loss", "targets", "theirs"), KNOWN.values(), ids=KNOWN)
@pytest.mark.parametrize("weights", [None, WEIGHTS[120:]], ids=["plain", "weighted"])
def test_it_is_scikit_learns_r2_or_d2_on_new_rows(loss, targets, theirs, weights):
    model = fitted(loss, targets)
    expected = theirs(targets[120:], model.predict(X[120:]), sample_weight=weights)
    assert model.score(X[120:], targets[120:], weights) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("loss", "by_hand"),
    [
        (
            Piecewise(((y - z) ** 2 / 2, abs(y - z) <= 1), (abs(y - z) - 0.5, True)) + 1e4 * y,
            lambda errors: huber(1, errors),
        ),
        (-exp(-((y - z - 3) ** 2)), lambda errors: -np.expm1(-((errors - 3) ** 2))),
    ],
    ids=["Huber", "not convex, and least away from y"],
)
def test_it_matches_a_search_on_a_grid(loss, by_hand):
    targets = REAL + 12 * (np.arange(200) % 4 == 0)
    model = fitted(loss, targets)
    constant = by_hand(targets - np.linspace(-8, 16, 12_001)[:, None]).sum(axis=1).min()
    expected = 1 - by_hand(targets - model.predict(X)).sum() / constant
    assert model.score(X, targets) == pytest.approx(expected, abs=1e-5)


def test_a_search_prefers_the_model_that_fits_counts():
    search = GridSearchCV(LinearModel(Lambda((y, z), POISSON)), {"C": [1e-6, 1]}).fit(X, 9 * COUNTS)
    assert search.best_params_ == {"C": 1}
    assert search.best_score_ > 0.1


def test_rows_whose_loss_has_no_floor_still_rank_models_by_their_loss():
    targets = random.normal(scale=np.exp(SIGNAL)) * (np.arange(200) % 10 > 0)
    models = [fitted(z + y**2 * exp(-z), targets, C=C) for C in (1e-3, 1e-2, 1)]
    losses = [np.sum(each.predict(X) + targets**2 * np.exp(-each.predict(X))) for each in models]
    scores = [each.score(X, targets) for each in models]
    assert np.corrcoef(losses, scores)[0, 1] == pytest.approx(-1)
    assert 0.1 < max(scores) < 1


def test_the_degenerate_cases():
    assert fitted(POISSON, COUNTS).score(X, np.zeros(200)) == 0
    assert fitted((y - z) ** 2, np.full(200, 3)).score(X, np.full(200, 3)) == 1
    assert fitted(y * z - log(z), POSITIVE).score(100 * X, POSITIVE) == -np.inf
    with pytest.warns(UndefinedMetricWarning, match="two rows"):
        assert np.isnan(fitted(POISSON, COUNTS).score(X[:1], COUNTS[:1]))
    with pytest.raises(ValueError, match=r"undefined|unbounded"):
        fitted(POISSON, COUNTS).score(X, -1 - COUNTS)
