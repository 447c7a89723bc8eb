"""A class may be in y and have no weight, as when an ensemble resamples by weights."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier

from derivations import svm
from numerics.logistic import LogisticRegression
from numerics.svm import SVC, KernelClassifier
from tests.numerics.regression.peer import scikit_learns
from tests.numerics.regression.references import classified

X, y = classified(200, 3, 4)
ABSENT = pytest.mark.parametrize("absent", [[0], [2], [3], [0, 2], [1, 3]], ids=str)


@ABSENT
@pytest.mark.parametrize("intercept", [True, False])
def test_logistic_regression_reaches_the_optimum_that_scikit_learn_approaches(absent, intercept):
    weights = np.resize([1.0, 2, 3], len(y)) * ~np.isin(y, absent)
    ours = LogisticRegression(fit_intercept=intercept).fit(X, y, weights)
    theirs = scikit_learns(fit_intercept=intercept, solver="lbfgs", max_iter=999).fit(X, y, weights)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)
    assert np.isfinite(ours.decision_function(1e6 * X)).all()
    if intercept:
        assert ours.predict_proba(1e6 * X)[:, absent].max() < 1e-17


@ABSENT
def test_its_standard_errors_are_those_of_the_other_classes(absent):
    kept = ~np.isin(y, absent)
    ours = LogisticRegression(C=np.inf).fit(X, y, kept).inference()
    expected = LogisticRegression(C=np.inf).fit(X[kept], y[kept]).inference()
    assert_allclose(ours.estimates, expected.estimates, rtol=1e-6)
    assert_allclose(ours.covariance, expected.covariance, rtol=1e-6)


@pytest.mark.parametrize(("classes", "only"), [(2, 0), (2, 1), (4, 2)])
def test_weight_on_one_class_alone_makes_it_certain(classes, only):
    model = LogisticRegression().fit(X, y % classes, y % classes == only)
    assert (model.predict(X) == only).all()
    assert (model.predict_proba(X)[:, only] == 1).all()
    with pytest.raises(ValueError, match="no row with any weight"):
        model.set_params(class_weight={only: 0}).fit(X, y % classes, y % classes == only)


@pytest.mark.parametrize("classes", [2, 4])
def test_a_warm_start_copes_with_classes_that_come_and_go(classes):
    warm, labels = LogisticRegression(warm_start=True), y % classes
    for absent in (0, 1, None):
        expected = LogisticRegression().fit(X, labels, labels != absent).predict_proba(X)
        assert_allclose(warm.fit(X, labels, labels != absent).predict_proba(X), expected, atol=1e-7)


@ABSENT
@pytest.mark.parametrize(
    "model", [SVC(), SVC(kernel="linear", break_ties=True), KernelClassifier(svm.weighted)], ids=str
)
def test_a_machine_predicts_as_if_the_rows_were_not_there(model, absent):
    kept, new = ~np.isin(y, absent), np.vstack([X, 50 * X])
    ours = clone(model).set_params(tol=1e-8).fit(X, y, kept)
    expected = clone(model).set_params(tol=1e-8).fit(X[kept], y[kept])
    assert_array_equal(ours.predict(new), expected.predict(new))
    assert_array_equal(ours.support_, np.flatnonzero(kept)[expected.support_])
    assert not ours.n_support_[absent].any()
    scores = ours.decision_function(new)
    assert scores.shape == (len(new), 4)
    assert (scores[:, absent].max(axis=1) < np.delete(scores, absent, 1).min(axis=1)).all()


@pytest.mark.parametrize("model", [SVC(), LogisticRegression(class_weight="balanced")], ids=str)
def test_bagging_survives_draws_that_miss_a_rare_class(model):
    rows, labels = np.vstack([X, [[9, 9, 9], [9, 9, 10]]]), np.append(y, [4, 4])
    bag = BaggingClassifier(model, n_estimators=20, random_state=0).fit(rows, labels)
    assert any(4 not in labels[draw] for draw in bag.estimators_samples_)
    assert bag.predict(rows[-2:]).tolist() == [4, 4]
    assert bag.decision_function(rows).shape == (202, 5)
