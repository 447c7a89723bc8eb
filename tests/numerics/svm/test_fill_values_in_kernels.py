"""A fill value gives a kernel machine its true optimum, or an error that says where it is."""

import numpy as np
import pytest
import sklearn.svm

from numerics.svm import SVC, SVR, OneClassSVM

FILLS = pytest.mark.parametrize("fill", [1e20, -1e20, 9.97e36])


def data(n=150):
    rng = np.random.default_rng(5)
    X = rng.standard_normal((n, 2))
    return X + 1, X @ [2, -1] + rng.standard_normal(n)


@FILLS
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize(("n", "unit"), [(150, 1), (150, 1e-5), (1200, 1)])
def test_a_target_beyond_reach_only_puts_its_multiplier_at_the_bound(fill, kernel, n, unit):
    X, y = data(n)
    signs = np.sign(fill) * np.array([1, -1, 1])
    y[:3] = 1e3 * signs
    expected = sklearn.svm.SVR(kernel=kernel, tol=1e-7).fit(X, y).predict(X)
    y *= unit
    y[:3] = abs(fill) * signs
    model = SVR(kernel=kernel, C=unit, epsilon=0.1 * unit).fit(X, y)
    np.testing.assert_allclose(model.predict(X) / unit, expected, atol=0.03 if unit < 1 else 0.01)
    np.testing.assert_allclose(model.dual_coef_[0, :3], unit * signs)


@FILLS
@pytest.mark.parametrize("name", ["SVC", "SVR", "OneClassSVM"])
def test_a_linear_machine_ignores_the_row_or_else_the_column(fill, name):
    X, y = data()
    y = y > 0 if name == "SVC" else y
    ours = {"SVC": SVC, "SVR": SVR, "OneClassSVM": OneClassSVM}[name](kernel="linear", tol=1e-6)
    # The one-class machine's weights add up to nu times the number of rows, with or without it.
    share = {"nu": 0.5 * 150 / 149} if name == "OneClassSVM" else {}
    peer = getattr(sklearn.svm, name)(kernel="linear", tol=1e-8, **share)
    side = 2 * y[0] - 1 if name == "SVC" else 1
    is_clear = name != "SVR" and side * fill * peer.fit(X[1:], y[1:]).coef_[0, 0] > 0
    peer.fit(X[1:] * [is_clear, 1], y[1:])
    X[0, 0] = fill
    np.testing.assert_allclose(ours.fit(X, y).coef_, peer.coef_, rtol=1e-3, atol=1e-3)
    if name == "SVR":
        assert abs(ours.predict(X[:1]) - y[0]) < 0.101
    elif name == "SVC":
        assert side * ours.decision_function(X[:1]) > 0.999


@pytest.mark.parametrize("machine", [SVC, SVR, OneClassSVM])
def test_gamma_is_not_left_to_one_row(machine):
    X, y = data()
    X[4, 1] = 1e3
    expected = machine(gamma=0.5).fit(X, y > 0).dual_coef_
    X[4, 1] = 9.97e36
    np.testing.assert_allclose(machine(gamma=0.5).fit(X, y > 0).dual_coef_, expected, atol=1e-2)
    with pytest.raises(ValueError, match=r"9.97e\+36 in row 4, column 1.*gamma"):
        machine().fit(X, y > 0)


def test_a_polynomial_that_must_pass_through_it_is_refused_by_row_and_column():
    X, y = data()
    X[4, 1] = 1e20
    with pytest.raises(ValueError, match=r"row 4, column 1.*float64"):
        SVR(kernel="poly", gamma=0.5).fit(X, y)


def test_rounding_noise_beside_ones_is_fitted_as_it_is():
    X, y = data()
    noisy = (X > 1.5) + 1e-17 * X
    expected = sklearn.svm.SVC(kernel="linear", tol=1e-8).fit(noisy, y > 0).coef_
    np.testing.assert_allclose(SVC(kernel="linear").fit(noisy, y > 0).coef_, expected, atol=1e-2)
