"""The smallest enclosing ball, on SMO, beside CVXPY's solution of its primal."""

import pickle

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import pairwise_kernels

from numerics.svm import KernelOutlierDetector
from tests.derivations.engine.convex_problems import PROBLEMS

ROWS = np.random.default_rng(3).normal(size=(30, 2)) + 1
TRAINING = ROWS[:20]


def cubic(A, B):
    return (A @ B.T / 2 + 1) ** 3


def by_cvxpy(gram, cost):
    """The optimum, and R less the squared distance from the centre, for all the rows."""
    values, vectors = np.linalg.eigh(gram)
    features = (vectors * np.sqrt(values.clip(min=0)))[:, values > 1e-9]
    centre, R = cp.Variable(features.shape[1]), cp.Variable()
    room = R - np.diag(gram) + 2 * features @ centre - cp.sum_squares(centre)
    outside = cp.sum(cp.pos(-room[: len(TRAINING)]))
    return cp.Problem(cp.Minimize(R + cost * outside)).solve("CLARABEL"), room.value


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", cubic])
@pytest.mark.parametrize(("name", "cost"), [("ball", 2), ("soft ball", 0.15)])
def test_a_detector_finds_the_ball_in_feature_space(name, cost, kernel):
    options = {"gamma": 0.5, "coef0": 1}
    gram = pairwise_kernels(
        ROWS, None, "poly" if kernel is cubic else kernel, filter_params=True, **options
    )
    value, room = by_cvxpy(gram, cost)
    model = KernelOutlierDetector(PROBLEMS[name], kernel=kernel, parameters={"C": cost}, **options)
    model = pickle.loads(pickle.dumps(model.fit(TRAINING)))
    assert model.dual_objective_ == pytest.approx(value, rel=1e-5)
    assert_allclose(2 * model.decision_function(ROWS), room, atol=1e-3 * value)
    assert (model.predict(TRAINING) < 0).sum() <= 1 / cost


def test_a_precomputed_kernel_fits_but_cannot_place_new_rows():
    gram = cubic(TRAINING, TRAINING)
    model = KernelOutlierDetector(PROBLEMS["ball"], kernel="precomputed").fit(gram)
    assert model.dual_objective_ == pytest.approx(by_cvxpy(gram, 2)[0], rel=1e-5)
    with pytest.raises(ValueError, match="kernel with itself"):
        model.predict(gram)
