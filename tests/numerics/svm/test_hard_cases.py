"""Inputs on which other solvers hang or go wrong. The references in the file have 80 digits."""

import json
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, make_moons

from numerics.svm import SVC, SVR, IndefiniteKernelWarning, OneClassSVM, PrecisionError
from tests.numerics.svm.reference import assert_optimal, coefficients, noisy_plane

CASES = json.loads(Path(__file__).with_name("hard_cases.json").read_text())


def fitted(case, **options):
    return SVC(**case["params"] | options).fit(case["X"], case["y"], case.get("sample_weight"))


def cases_with(key):
    chosen = [case for case in CASES if key in case["expect"]]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["name"])


@cases_with("dual_objective")
def test_the_optimum_is_found(case):
    model, expected = fitted(case), case["expect"]
    assert_allclose(model.dual_objective_, expected["dual_objective"], rtol=1e-5)
    assert_allclose(model.decision_function(case["X"]), expected["decision_function"], atol=1e-4)
    if "support" in expected:
        assert sorted(model.support_) == expected["support"]
    if "intercept_interval" in expected:
        assert model.intercept_ == pytest.approx(np.mean(expected["intercept_interval"]))


def test_weight_on_one_class_alone_is_refused():
    with pytest.raises(ValueError, match="Only the class 1 has weight"):
        fitted(next(case for case in CASES if case["name"] == "svc-one-class-after-zero-weights"))


@cases_with("predict_weighted_rows")
def test_a_class_without_weight_leaves_the_others_to_be_fitted(case):
    weighted = np.compress(case["sample_weight"], case["X"], axis=0)
    assert fitted(case).predict(weighted).tolist() == case["expect"]["predict_weighted_rows"]


@cases_with("kkt_point_objectives")
def test_an_indefinite_kernel_ends_at_a_kkt_point_and_warns(case):
    with pytest.warns(IndefiniteKernelWarning, match="indefinite"):
        model = fitted(case)
    assert np.isclose(model.dual_objective_, case["expect"]["kkt_point_objectives"]).any()


@cases_with("predict_test_break_ties")
def test_a_tied_vote(case):
    expected, rows = case["expect"], case["X_test"]
    assert_allclose(fitted(case).decision_function(rows), expected["decision_function_test"])
    assert list(fitted(case).predict(rows)) == expected["predict_test_first_class_wins"]
    breaking = fitted(case, break_ties=True, decision_function_shape="ovr")
    assert list(breaking.predict(rows)) == expected["predict_test_break_ties"]


@given(st.integers(0, 999), st.integers(0, 6), st.lists(st.integers(-2, 4), min_size=3, max_size=3))
def test_a_linear_fit_closes_the_gap_in_exact_arithmetic(seed, log_c, log_scales):
    X, _, y = noisy_plane(30, 3, seed, noise=1)
    X = X * 10.0 ** np.array(log_scales) + [2000, 0, 0]
    model = SVC(kernel="linear", C=10.0**log_c).fit(X, y)

    exact = np.vectorize(Fraction, otypes=[object])
    rows, w, signed = exact(X), exact(model.coef_[0]), exact(coefficients(model))
    hinge = np.maximum(1 - y * (rows @ w + Fraction(model.intercept_[0])), 0)
    primal = w @ w / 2 + Fraction(model.C) * hinge.sum()
    dual_w = signed @ rows
    dual = signed @ y - dual_w @ dual_w / 2
    assert abs(primal - dual) < 1e-5 * dual + 1e-8 * model.C


@pytest.mark.parametrize("rows", [60, 1500, 2100])
@pytest.mark.parametrize("model", [SVC(), SVC(kernel="linear"), SVR(), OneClassSVM()], ids=repr)
def test_an_offset_changes_nothing(model, rows):
    X, _, y = noisy_plane(rows)
    X, offset, model = (
        (X * 64).round() / 64,
        [1.7e9, 0, 2000, 0],
        clone(model).set_params(gamma=0.2),
    )
    method = "predict" if isinstance(model, SVR) else "decision_function"
    plain = getattr(model.fit(X, y), method)(X)
    assert_allclose(getattr(model.fit(X + offset, y), method)(X + offset), plain, atol=3e-3)


@pytest.mark.parametrize("rows", [1500, 2100])  # Rows on demand, and rows by matrix products.
def test_clusters_too_far_apart_for_any_centre(rows):
    X, _, y = noisy_plane(rows)
    X[::2, 0] += 1e9
    assert_optimal(SVC(gamma=0.5).fit(X, y), X, y)


@pytest.mark.parametrize(
    "model", [SVC(kernel="linear", C=1e5), SVC(gamma=1, C=1e5), SVC(kernel="poly", gamma=1, C=1e4)]
)
def test_where_plain_smo_crawls_the_steps_stay_few(model):
    X, labels = make_moons(1200, noise=0.3, random_state=0)
    y = 2 * labels - 1
    assert_optimal(model.fit(X, y), X, y)
    assert model.n_iter_ < 100 * len(X)


def test_unscaled_real_data():
    X, labels = load_breast_cancer(return_X_y=True)
    model = SVC(kernel="linear", C=1000).fit(X, labels)
    assert model.duality_gap_ < 1e-4 * model.dual_objective_


def test_targets_in_tiny_units_are_fitted_as_well_as_any():
    X, target, _ = noisy_plane(300)
    tiny = SVR(C=1e-6, epsilon=1e-7).fit(X, 1e-6 * target)
    assert_allclose(1e6 * tiny.predict(X), SVR().fit(X, target).predict(X), atol=0.02)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_hard_margin_is_solved_or_refused(kernel):
    X, _, y = noisy_plane(80, noise=0)
    model = SVC(kernel=kernel, gamma=0.3, C=np.inf)
    assert_optimal(model.fit(X, y), X, y)
    with pytest.raises(PrecisionError, match="separable"):
        model.fit(np.vstack([X, X[:1]]), np.append(y, -y[0]))


@pytest.mark.parametrize("model", [SVC(), SVC(kernel="linear"), SVC(kernel="poly", gamma=1)])
def test_overflow_asks_for_scaling(model):
    X, _, y = noisy_plane(20)
    with pytest.raises(ValueError, match=r"[Ss]cale"):
        model.fit(X * 1e160, y)


def exact_decisions(model, X, y):
    """The optimal decision values, in mpmath, if the model has the right free multipliers."""
    signed, rows = coefficients(model), np.vectorize(mpmath.mpf, otypes=[object])(X)
    kernel = (model.gamma * rows @ rows.T + model.coef0) ** model.degree
    free = (signed != 0) & (np.abs(signed) < model.C)
    exact, ones = np.where(free, 0, signed).astype(object), np.ones((free.sum(), 1))
    system = np.block([[kernel[free][:, free], ones], [ones.T, np.zeros((1, 1))]])
    right = [*(y[free] - kernel[free] @ exact), -exact.sum()]
    *solved, intercept = mpmath.lu_solve(mpmath.matrix(system.tolist()), right)
    exact[free] = solved
    decisions = (kernel @ exact + intercept).astype(float)
    assert ((exact * y >= 0) & (exact * y <= model.C)).all()
    assert ((y * decisions - 1) * np.where(signed == 0, 1, -1) > -1e-9).all()
    return decisions


@given(st.integers(0, 999), st.integers(8, 24), st.sampled_from([10, 100, 900]), st.booleans())
def test_a_polynomial_kernel_on_offset_data_agrees_with_60_digits(
    seed, rows, offset, inhomogeneous
):
    X, _, y = noisy_plane(rows, 2, seed)
    y[:2] = 1, -1
    model = SVC(kernel="poly", gamma=0.5, coef0=float(inhomogeneous)).fit(X + offset, y)
    with mpmath.workdps(60):
        expected = exact_decisions(model, X + offset, y)
    assert_allclose(model.decision_function(X + offset), expected, rtol=1e-3, atol=1e-3)
