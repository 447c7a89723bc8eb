import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.utils.class_weight import compute_sample_weight

from derivations.engine import Chapter, sandwich
from numerics.logistic import LogisticRegression
from tests.numerics.regression.references import classified, with_ones


def infer(X, y, weights=None, **options):
    return LogisticRegression(C=np.inf, **options).fit(X, y, weights).inference()


@pytest.mark.parametrize("n", [200, 20_000])
@pytest.mark.parametrize("intercept", [True, False])
def test_it_matches_statsmodels(n, intercept):
    X, y = classified(n, 4)
    X = X * [1, 30, 0.01, 5] + [0, 50, 0, -3]
    ours = infer(X, y, fit_intercept=intercept)
    theirs = sm.Logit(y, with_ones(X) if intercept else X).fit(disp=0, tol=1e-12)
    np.testing.assert_allclose(ours.standard_errors, theirs.bse, rtol=1e-7)
    np.testing.assert_allclose(ours.z_values, theirs.tvalues, rtol=1e-7)
    np.testing.assert_allclose(ours.p_values, theirs.pvalues, rtol=1e-5)
    np.testing.assert_allclose(ours.intervals(0.9), theirs.conf_int(0.1), rtol=1e-6)
    np.testing.assert_allclose(ours.covariance, theirs.cov_params(), rtol=1e-6)


def test_several_classes_are_compared_with_the_first():
    X, y = classified(300, 2, 3)
    ours, theirs = infer(X, y), sm.MNLogit(y, with_ones(X)).fit(disp=0, tol=1e-12)
    np.testing.assert_allclose(ours.estimates, theirs.params.T.ravel(), rtol=1e-7)
    np.testing.assert_allclose(ours.standard_errors, theirs.bse.T.ravel(), rtol=1e-7)
    assert ours.terms[3:5] == ["2: intercept", "2: x0"]


def test_a_weight_counts_a_row_that_many_times():
    X, y = classified(50, 2)
    counts = np.resize([0, 1, 3], 50)
    repeated = infer(X.repeat(counts, axis=0), y.repeat(counts))
    np.testing.assert_allclose(infer(X, y, counts).covariance, repeated.covariance, rtol=1e-7)


def test_z_does_not_depend_on_the_units():
    X, y = classified(50, 2)
    np.testing.assert_allclose(infer(X * [1e200, 1e-200], y).z_values, infer(X, y).z_values)


def test_the_table_names_the_columns():
    X, y = classified(50, 2)
    lines = str(infer(pd.DataFrame(X, columns=["age", "dose"]), y)).splitlines()
    assert [line.split()[0] for line in lines] == ["estimate", "intercept", "age", "dose"]


def test_a_penalised_fit_has_none():
    with pytest.raises(ValueError, match="no penalty"):
        LogisticRegression().fit(*classified(50, 2)).inference()


@pytest.mark.parametrize("n", [200, 20_000])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("class_weight", ["balanced", {0: 1, 1: 30}, {0: 5, 1: 5}], ids=str)
def test_class_weights_get_the_sandwich_of_statsmodels(n, intercept, class_weight):
    X, y = classified(n, 3)
    X = X * [1, 30, 0.01] + [0, 50, 0]
    ours = infer(X, y, class_weight=class_weight, fit_intercept=intercept)
    theirs = hc0(with_ones(X) if intercept else X, y, compute_sample_weight(class_weight, y))
    np.testing.assert_allclose(ours.covariance, theirs.cov_params(), rtol=1e-6)
    np.testing.assert_allclose(ours.p_values, theirs.pvalues, rtol=1e-4)
    assert "sandwich" in str(ours)


def hc0(X, y, weights):
    return sm.GLM(y, X, sm.families.Binomial(), var_weights=weights).fit(cov_type="HC0", tol=1e-13)


def test_the_sandwich_for_several_classes_is_the_hand_coded_one():
    X, y = classified(300, 2, 3)
    model = LogisticRegression(C=np.inf, class_weight={0: 1, 1: 7, 2: 0.3}).fit(X, y)
    P, rows, c = model.predict_proba(X)[:, 1:], with_ones(X), np.array([1, 7, 0.3])[y]
    pulls = np.einsum("i,ik,ij->ikj", c, P - np.eye(3)[y, 1:], rows).reshape(300, 6)
    W = P[:, :, None] * (np.eye(2) - P[:, None, :])
    bread = np.linalg.inv(np.einsum("i,ikm,ij,ih->kjmh", c, W, rows, rows).reshape(6, 6))
    expected = bread @ pulls.T @ pulls @ bread
    np.testing.assert_allclose(model.inference().covariance, expected, rtol=1e-6)


def test_counts_are_still_counts_beside_class_weights():
    X, y = classified(50, 2)
    counts = np.resize([0, 1, 3], 50)
    repeated = infer(X.repeat(counts, axis=0), y.repeat(counts), class_weight="balanced")
    ours = infer(X, y, counts, class_weight="balanced")
    np.testing.assert_allclose(ours.covariance, repeated.covariance, rtol=1e-7)


@pytest.mark.parametrize(("scale", "assumed"), [(1, "counts"), (0.7, "sampling")])
def test_whole_weights_are_counts_and_others_are_sampling_weights_unless_told(scale, assumed):
    X, y = classified(90, 2)
    weights = scale * np.resize([1, 2, 5], 90)
    model = LogisticRegression(C=np.inf).fit(X, y, weights)
    counted = sm.GLM(y, with_ones(X), sm.families.Binomial(), freq_weights=weights).fit(tol=1e-13)
    for meaning, theirs in {"counts": counted, "sampling": hc0(with_ones(X), y, weights)}.items():
        np.testing.assert_allclose(model.inference(meaning).standard_errors, theirs.bse, rtol=1e-6)
    assert str(model.inference()) == str(model.inference(assumed))


def test_the_sandwich_does_not_depend_on_the_units_or_on_nearly_collinear_columns():
    X, y = classified(80, 3)
    expected = infer(X, y, class_weight={0: 9}).z_values[3]
    mixed = X @ [[1e200, 1, 0], [0, 1e-6, 0], [0, 0, 1e-200]]
    assert infer(mixed, y, class_weight={0: 9}).z_values[3] == pytest.approx(expected, rel=1e-6)


def test_balanced_intervals_cover_the_truth_95_times_in_100():
    random, covered = np.random.default_rng(0), []
    for _ in range(300):
        X = random.normal(size=(1000, 2))
        y = random.logistic(size=1000) < X[:, 0] / 2 - 2.5
        # Weighting a class multiplies its odds.
        truth = [-2.5 + np.log((~y).sum() / y.sum()), 0.5, 0]
        low, high = infer(X, y, class_weight="balanced").intervals().T
        covered.append((low < truth) & (truth < high))
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.04)


def test_the_sandwich_is_proved_and_is_the_one_that_runs(rewrite):
    verdicts = {report.outcome.verdict for report in Chapter.of(sandwich).verify()}
    assert verdicts == {"proved", "cited"}
    X, y = classified(50, 2)
    before = infer(X, y, class_weight={0: 3}).standard_errors
    for name in "meat", "covariance":
        slip = f'{name} = Derivation("", {name}.start, equals(4 * {name}.result, ""))'
        rewrite(sandwich, "if __name__", f"{slip}\nif __name__")
        after = infer(X, y, class_weight={0: 3}).standard_errors
        np.testing.assert_allclose(after, 2 * before)
