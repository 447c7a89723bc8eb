"""The ridge, Poisson and probit chapters against hand-written formulas, differences and peers."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import erfcx
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression, PoissonRegressor, Ridge

from derivations import poisson, probit, ridge
from numerics.codegen import Formula, to_function
from numerics.linear import LinearModel
from numerics.testing import assert_matches

random = np.random.default_rng(0)
X = random.normal(size=(200, 3))
beta = np.array([0.5, -0.3, 0.2])
z = X @ beta
reals = z + random.normal(size=200)
counts, signs = random.poisson(np.exp(z + 0.5)), np.sign(reals)


def probit_parts(y, z):
    mills = np.sqrt(2 / np.pi) / erfcx(-y * z / np.sqrt(2))
    return -y * mills, y**2 * mills * (mills + y * z)


BY_HAND = [
    (ridge, lambda y, z: (z - y, np.ones_like(z))),
    (poisson, lambda y, z: (np.exp(z) - y, np.exp(z))),
    (probit, probit_parts),
]


@pytest.mark.parametrize(("chapter", "parts"), BY_HAND)
def test_the_gradient_and_hessian(chapter, parts):
    def by_hand(X, y, beta):
        slopes, curvatures = parts(y, X @ beta)
        return X.T @ slopes, X.T * curvatures @ X

    gradient, hessian = (chapter.model.entries[key] for key in ("gradient", "hessian"))
    assert_matches(by_hand, (gradient, hessian))
    assert_matches(by_hand, (gradient.start, hessian.start), tails=False)


def fitted(chapter, X, y, C):
    model = LinearModel(chapter.loss, C=C, tol=1e-10).fit(X, y)
    return np.append(model.intercept_, model.coef_)


@pytest.mark.parametrize(("C", "peer"), [(2.0, Ridge(alpha=0.5)), (np.inf, LinearRegression())])
def test_least_squares_and_ridge_match_scikit_learn(C, peer):
    data = load_diabetes(return_X_y=True)
    peer.fit(*data)
    np.testing.assert_allclose(fitted(ridge, *data, C), [peer.intercept_, *peer.coef_], rtol=1e-8)


def test_the_primal_and_dual_ridge_formulas_match_scikit_learn():
    expected = Ridge(alpha=0.5, fit_intercept=False).fit(X, reals).coef_
    arguments = {"X": ridge.X, "y": ridge.y, "strength": ridge.strength}
    both = to_function("fit", Formula(arguments, (ridge.estimate, ridge.X.T @ ridge.alpha)))
    np.testing.assert_allclose(both(X, reals, 0.5), [expected] * 2, rtol=1e-9)


def test_poisson_matches_statsmodels_and_scikit_learn():
    plain = sm.Poisson(counts, sm.add_constant(X)).fit(disp=False)
    np.testing.assert_allclose(fitted(poisson, X, counts, np.inf), plain.params, rtol=1e-8)
    peer = PoissonRegressor(alpha=1 / (0.1 * len(X)), solver="newton-cholesky", tol=1e-12)
    peer.fit(X, counts)
    np.testing.assert_allclose(fitted(poisson, X, counts, 0.1), [peer.intercept_, *peer.coef_])


def test_probit_matches_statsmodels():
    peer = sm.Probit(signs > 0, sm.add_constant(X)).fit(disp=False)
    np.testing.assert_allclose(fitted(probit, X, signs, np.inf), peer.params, rtol=1e-7)
