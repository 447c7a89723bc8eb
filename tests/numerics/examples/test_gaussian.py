"""The Gaussian chapter's formulas, against hand-coded ones and against scikit-learn."""

import warnings
from itertools import islice

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.datasets import load_iris
from sklearn.mixture import GaussianMixture

from derivations import gaussian as chapter
from numerics.examples.gaussian import Mixture, rounds, start, three_gaussians
from numerics.examples.tools.formulas import lambdified


def problem(seed):
    random = np.random.default_rng(seed)
    width, count = random.integers(1, 5, size=2)
    centres = random.normal(scale=2, size=(count, width))
    X = random.normal(size=(80, width)) @ (np.eye(width) + 0.2) + random.choice(centres, 80)
    return X, Mixture(random.dirichlet([5] * count), centres, np.array([2 * np.eye(width)] * count))


def peer(X, mixture, **options):
    model = GaussianMixture(
        len(mixture.weights),
        reg_covar=0,
        weights_init=mixture.weights,
        means_init=mixture.means,
        precisions_init=np.linalg.inv(mixture.covariances),
        init_params="random",
        **options,
    )
    with warnings.catch_warnings(action="ignore"):
        return model.fit(X)


@pytest.mark.parametrize("seed", range(3))
def test_one_gaussian_has_numpys_mean_and_covariance_and_scipys_likelihood(seed):
    X, _ = problem(seed)
    mean, spread = (lambdified(term, X=chapter.X)(X) for term in (chapter.mean, chapter.S))
    np.testing.assert_allclose(mean, X.mean(axis=0))
    np.testing.assert_allclose(spread, np.atleast_2d(np.cov(X.T, bias=True)))
    given = {"X": chapter.X, "mu": chapter.mu, "Sigma": chapter.Sigma}
    found = lambdified(chapter.summary.result, **given)(X, X[0], 2 * spread)
    assert found == pytest.approx(multivariate_normal(X[0], 2 * spread).logpdf(X).sum())


@pytest.mark.parametrize("seed", range(4))
def test_a_round_is_the_hand_coded_one(seed):
    X, mixture = problem(seed)
    joint = np.transpose(
        [w * multivariate_normal(*law).pdf(X) for w, *law in zip(*mixture, strict=True)]
    )
    shares = (joint / joint.sum(axis=1, keepdims=True)).T
    (_, found), (after, _) = islice(rounds(X, mixture), 2)
    np.testing.assert_allclose(found, joint)
    np.testing.assert_allclose(after.weights, shares.mean(axis=1))
    for share, mean, spread in zip(shares, after.means, after.covariances, strict=True):
        np.testing.assert_allclose(mean, np.average(X, axis=0, weights=share))
        np.testing.assert_allclose(spread, np.atleast_2d(np.cov(X.T, aweights=share, bias=True)))


@pytest.mark.parametrize("seed", range(4, 8))
def test_the_rounds_are_scikit_learns(seed):
    X, mixture = problem(seed)
    *_, (found, joint) = path = list(islice(rounds(X, mixture), 8))
    model = peer(X, mixture, max_iter=len(path) - 1, tol=0)
    for ours, theirs in zip(found, (model.weights_, model.means_, model.covariances_), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-9)
    np.testing.assert_allclose(
        lambdified(chapter.gamma, P=chapter.P)(joint), model.predict_proba(X), atol=1e-9
    )


def test_the_iris_mixture_is_scikit_learns():
    X = load_iris().data
    model = peer(X, start(X), max_iter=1000, tol=1e-13)
    progress, clusters = three_gaussians().tables
    assert float(progress.rows[-1][-1]) == pytest.approx(len(X) * model.score(X), abs=0.005)
    assert [float(row[1]) for row in clusters.rows] == pytest.approx(model.weights_, abs=5e-4)
