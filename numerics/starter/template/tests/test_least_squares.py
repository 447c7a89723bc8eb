"""The hand-written code computes what the chapter derives."""

import numpy as np
from chapters import least_squares as maths
from solvers import least_squares as code

from numerics.testing import assert_matches


def test_the_gradient():
    assert_matches(code.gradient, maths.gradient)


def test_the_hessian():
    assert_matches(code.hessian, maths.hessian)


def test_the_fit_is_where_the_gradient_vanishes():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(30, 3)), random.normal(size=30)
    np.testing.assert_allclose(code.gradient(X, y, code.fit(X, y)), 0, atol=1e-10)
