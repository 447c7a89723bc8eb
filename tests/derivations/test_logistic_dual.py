"""The dual of logistic regression, against hand-coded formulas and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import entr, expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel

from numerics.examples import logistic_dual
from tests.numerics.svm.reference import noisy_plane

ROWS, _, LABELS = noisy_plane(40, 3)
SIGNS, K = LABELS.astype(float), rbf_kernel(ROWS, gamma=0.5)


def test_the_lambdified_formulas_are_the_hand_coded_ones():
    C, Q = 2.5, K * np.outer(SIGNS, SIGNS)
    q = np.random.default_rng(0).uniform(0.01, 0.99, len(SIGNS))
    value, slope, curvature = (each(C * q, SIGNS, K, C) for each in logistic_dual._formulas())
    assert value == pytest.approx(C * np.sum(entr(q) + entr(1 - q)) - C**2 * q @ Q @ q / 2)
    assert_allclose(slope, -logit(q) - C * Q @ q)
    assert_allclose(curvature, -Q - np.diag(1 / (C * q * (1 - q))))


@pytest.mark.parametrize("C", [0.01, 1, 300])
def test_the_dual_gives_the_primal_fit_on_the_kernels_features(C):
    features = np.linalg.cholesky(K)
    peer = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12).fit(features, SIGNS)
    margins = SIGNS * peer.decision_function(features)
    found = logistic_dual.fit(K, SIGNS, C)
    assert_allclose(found.alpha, C * expit(-margins), rtol=1e-6)
    assert found.intercept == pytest.approx(peer.intercept_[0], abs=1e-7)
    least = np.sum(peer.coef_**2) / 2 + C * np.logaddexp(0, -margins).sum()
    assert found.value == pytest.approx(least, rel=1e-9)
