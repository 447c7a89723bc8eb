import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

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
