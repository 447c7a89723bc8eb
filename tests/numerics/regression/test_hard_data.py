import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from numerics.logistic import CollinearityError, LogisticRegression, SeparationError
from tests.numerics.regression.references import classified, relative_gap, with_ones

# The expected values were computed with mpmath, at 80 digits.
CASES = json.loads(Path(__file__).with_name("hard_cases.json").read_text())
SIZES = pytest.mark.parametrize("n", [80, 20_000])


def unpenalised(**options):
    return LogisticRegression(C=np.inf, **options)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_hard_case_gets_its_result(case):
    model, expected = LogisticRegression(C=float(case["params"]["C"])), case["expect"]
    data = np.array(case["X"], case.get("dtype", float)), case["y"], case.get("sample_weight")
    if "error" in expected:
        with pytest.raises(ValueError, match=expected["error"]):
            model.fit(*data)
    else:
        np.testing.assert_allclose(model.fit(*data).coef_[0], expected["coef"], rtol=1e-9)
        assert model.intercept_[0] == pytest.approx(expected["intercept"], rel=1e-9, abs=1e-12)


@given(st.integers(-300, 300), st.sampled_from([0, 2011, 1.7e9, 1.7e12]), st.sampled_from([2, 3]))
def test_units_and_offsets_change_only_the_coefficients(exponent, offset, classes):
    X, y = classified(60, 2, classes)
    X = np.round(64 * X)
    moved = np.add(X, [offset, 0]) * [2.0**exponent, 1]
    expected = unpenalised().fit(X, y).coef_ / [2.0**exponent, 1]
    np.testing.assert_allclose(unpenalised().fit(moved, y).coef_, expected, rtol=1e-9)


@given(st.integers(0, 10_000), st.sampled_from([2, 3]))
def test_separation_is_reported_exactly_when_it_holds(seed, classes):
    X, y = classified(14, 2, classes, seed, strength=3)
    X, y[:classes] = np.round(2 * X), range(classes)
    one = np.eye(classes)
    rows = zip(with_ones(X), y, strict=True)
    margins = np.array([np.kron(one[label] - other, x) for x, label in rows for other in one])
    most = -linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1)).fun
    if most > 1e-6:
        with pytest.raises(SeparationError):
            unpenalised().fit(X, y)
    else:
        assert relative_gap(unpenalised().fit(X, y), X, y) < 1e-20


@SIZES
def test_separation_names_its_kind_its_columns_and_the_remedy(n):
    X, y = classified(n, 4)
    frame = pd.DataFrame(X, columns=list("abcd"))
    frame["rare"] = (y == 1) & (np.cumsum(y) <= 3)
    with pytest.raises(
        SeparationError, match=r"quasi-complete separation by column 'rare':.*finite C"
    ):
        unpenalised().fit(frame, y)
    with pytest.raises(SeparationError, match="is complete separation by columns 1, 3:"):
        unpenalised().fit(X, X[:, 1] + X[:, 3] > 0.2)


def test_no_programme_is_run_on_ordinary_data(monkeypatch):
    monkeypatch.setattr("scipy.optimize.linprog", lambda *_: pytest.fail("a programme was run"))
    X, y = classified(3000, 5, strength=20)
    assert np.abs(unpenalised().fit(X, y).decision_function(X)).max() > 40


@SIZES
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_collinear_columns_are_named(n, dtype):
    X, y = classified(n, 5)
    X[:, 4] = 1e3 * X[:, 0] - X[:, 2] * 20 + 7
    with pytest.raises(CollinearityError, match=r"collinear.*columns 0, 2, 4 is.*Drop 1"):
        unpenalised().fit(X.astype(dtype), y)
    X[:, 4] = 7
    with pytest.raises(CollinearityError, match="column 4 is constant"):
        unpenalised().fit(X.astype(dtype), y)


def test_more_columns_than_rows_need_a_penalty():
    X, y = classified(10, 30)
    with pytest.raises(CollinearityError, match="10 samples"):
        unpenalised().fit(X, y)
    assert relative_gap(LogisticRegression(C=1e4).fit(X, y), X, y) < 1e-14


@SIZES
def test_powers_of_a_year_are_not_mistaken_for_collinear(n):
    X, y = classified(n, 1)
    t = np.round(5 * X)
    raw, centred = (np.hstack([year, year**2, year**3]) for year in (t + 2000, t))
    expected = unpenalised().fit(centred, y).predict_proba(centred)
    np.testing.assert_allclose(unpenalised().fit(raw, y).predict_proba(raw), expected, atol=1e-6)


@SIZES
def test_a_huge_duplicate_shares_its_coefficient_equally(n):
    X, y = classified(n, 2)
    X = np.column_stack([1e9 * X[:, 0], 1e9 * X[:, 0], X[:, 1]])
    both, one = (
        LogisticRegression().fit(X, y).coef_[0],
        LogisticRegression().fit(X[:, 1:], y).coef_[0],
    )
    np.testing.assert_allclose(both, [one[0] / 2, one[0] / 2, one[1]], rtol=1e-4)


@pytest.mark.parametrize("wild", [1e6, -1e12])
def test_one_wild_value_does_not_hide_the_rest_of_its_column(wild):
    X, y = classified(100, 2, strength=3)
    expected = unpenalised().fit(X, y)
    far = np.array([[wild, 0]])
    model = unpenalised().fit(np.vstack([X, far]), np.append(y, expected.predict(far)))
    np.testing.assert_allclose(model.coef_, expected.coef_, rtol=1e-8)


def test_the_default_limit_on_iterations_never_leaves_a_fit_unconverged():
    model = LogisticRegression(C=1e300).fit([[-1.0], [1.0]], [0, 1])
    w = model.coef_[0, 0]
    assert np.log(2e300) - w == pytest.approx(np.log(w))
