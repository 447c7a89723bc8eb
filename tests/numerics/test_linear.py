import pickle

import numpy as np
import pytest
from scipy.special import expit
from sklearn.utils.estimator_checks import check_estimator
from sympy import Abs, Heaviside, Lambda, Max, Piecewise, Rational, Symbol, cosh, exp, log, symbols

from numerics.linear import LinearModel, NonConvexWarning
from numerics.logistic import LogisticRegression
from tests.numerics.regression.references import classified, with_ones

y, z = symbols("y z")
HUBER = Piecewise(
    ((y - z) ** 2 / 2, Abs(y - z) <= 1.345), (1.345 * Abs(y - z) - 1.345**2 / 2, True)
)


def model(loss, **options):
    return LinearModel(Lambda((y, z), loss), **options)


def data(kind, n=200):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, 4))
    signal = X @ [0.5, -0.3, 0.2, 0]
    targets = {
        "real": signal + rng.standard_t(2, n),
        "large": 1e4 * (signal + rng.standard_t(2, n) + 20),
        "signs": np.sign(signal + rng.logistic(size=n)),
        "counts": rng.poisson(1e6 * np.exp(signal)),
        "positive": rng.gamma(2, np.exp(signal)),
    }
    return X, targets[kind]


# Each loss, its slope by hand, and the kind of target that it is tried on.
SMOOTH = {
    "Huber": (HUBER, lambda y, z: np.clip(z - y, -1.345, 1.345), "real"),
    "Huber, flat at the start": (HUBER, lambda y, z: np.clip(z - y, -1.345, 1.345), "large"),
    "log-cosh, far in its tails": (log(cosh(y - z)), lambda y, z: np.tanh(z - y), "large"),
    "quartic": ((y - z) ** 4, lambda y, z: 4 * (z - y) ** 3, "real"),
    "infinite curvature": (
        Abs(y - z) ** Rational(3, 2),
        lambda y, z: 1.5 * np.sign(z - y) * np.abs(z - y) ** 0.5,
        "real",
    ),
    "squared hinge": (
        Max(0, 1 - y * z) ** 2,
        lambda y, z: -2 * y * np.maximum(0, 1 - y * z),
        "signs",
    ),
    "Poisson, large counts": (exp(z) - y * z, lambda y, z: np.exp(z) - y, "counts"),
    "undefined at zero": (y * z - log(z), lambda y, z: y - 1 / z, "positive"),
}


@pytest.mark.parametrize(("loss", "slope", "kind"), SMOOTH.values(), ids=SMOOTH)
@pytest.mark.parametrize(("n", "tol"), [(200, 1e-4), (20_000, 1e-7)])
def test_the_fit_zeroes_the_hand_coded_gradient(loss, slope, kind, n, tol):
    X, targets = data(kind, n)
    fit = model(loss, C=30, tol=tol).fit(X, targets)
    u = 30 * slope(targets, fit.predict(X))
    gradient = u @ with_ones(X) + np.append(0, fit.coef_)
    assert np.abs(gradient).max() < 1e-6 * np.abs(u).sum()


def test_a_term_in_y_alone_does_not_loosen_the_tolerance():
    X, targets = data("real", 20_000)
    expected = model(HUBER, tol=1e-8).fit(X, targets).coef_
    np.testing.assert_allclose(
        model(HUBER + 10**9 * y**2).fit(X, targets).coef_, expected, atol=1e-4
    )


@pytest.mark.parametrize("power", [2, 4])
def test_an_exact_fit_ends_though_its_objective_is_all_rounding(power):
    for seed in range(12):
        X = np.random.default_rng(seed).standard_normal((40, 2))
        fit = model((y - z) ** power, C=np.inf).fit(X, X[:, 0])
        np.testing.assert_allclose(fit.coef_, [1, 0], atol=1e-12)
        assert fit.n_iter_ < 60


def test_the_logistic_loss_gives_logistic_regression():
    X, labels = classified(100, 3)
    X, labels = np.vstack([X, [0, 9000, 0]]), np.append(labels, 1)
    ours = model(log(1 + exp(z)) - y * z, C=3).fit(X, labels)
    expected = LogisticRegression(C=3).fit(X, labels).predict_proba(X)[:, 1]
    np.testing.assert_allclose(expit(ours.predict(X)), expected, atol=1e-9)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_the_estimator_checks():
    check_estimator(model((y - z) ** 2))


def test_it_pickles_and_has_a_derivation():
    X, targets = data("real")
    fit = model(HUBER).fit(X, targets)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fit)).predict(X), fit.predict(X))
    assert "Hessian" in model(exp(z) - y * z).derivation.export("markdown")


def test_a_loss_that_is_not_convex_warns_and_escapes_a_saddle():
    X, _ = data("real")
    targets = (X @ [1, 2, 0, 0]) ** 2
    with pytest.warns(NonConvexWarning, match="not convex"):
        fit = model((y - z**2) ** 2, C=1e6, fit_intercept=False).fit(X, targets)
    np.testing.assert_allclose(np.abs(fit.coef_), [1, 2, 0, 0], atol=1e-5)


def test_a_bounded_loss_ignores_outliers():
    X, _ = data("real")
    targets = X @ [30, -20, 0, 5] + 1000 * (np.arange(200) < 15)
    with pytest.warns(NonConvexWarning):
        fit = model(1 - exp(-((y - z) ** 2)), C=1e4).fit(X, targets)
    np.testing.assert_allclose(fit.coef_, [30, -20, 0, 5], atol=1e-3)


@pytest.mark.parametrize(
    ("loss", "kind", "message"),
    [
        (Max(0, 1 - y * z), "signs", "kink"),
        (Abs(y - z), "real", "kink"),
        (Heaviside(-y * z), "signs", "jump"),
        (Symbol("alpha") * (y - z) ** 2, "real", "alpha"),
        ((log(y) - z) ** 2, "real", "undefined on this data: for y = -"),
        (-y * z, "positive", "unbounded"),
        ((y - z) ** 3, "real", "unbounded"),
        (exp(-y * z), "positive", "no finite minimum"),
    ],
    ids=str,
)
def test_a_loss_that_has_no_minimum_within_reach_is_refused(loss, kind, message):
    with pytest.raises(ValueError, match=message):
        model(loss).fit(*data(kind))


def test_separation_is_found_for_counts_too():
    X, targets = data("positive")
    X[:, 3] = np.round(targets) == 0
    with pytest.raises(ValueError, match="quasi-complete separation by column 3"):
        model(exp(z) - y * z, C=np.inf).fit(X, np.round(targets))


def test_a_row_with_no_weight_may_be_outside_the_domain():
    X, targets = data("real")
    loss, kept = (log(y) - z) ** 2, targets > 0
    expected = model(loss).fit(X[kept], targets[kept]).coef_
    np.testing.assert_allclose(model(loss).fit(X, targets, kept).coef_, expected)
