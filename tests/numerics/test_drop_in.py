"""Scripts that were written for scikit-learn's `LogisticRegression` fit the same models."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit, softmax
from sklearn import linear_model
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from numerics.logistic import LogisticRegression
from tests.numerics.regression.peer import scikit_learns
from tests.numerics.regression.references import classified

X, y = classified(150, 8, strength=2)
X = X + 1
THREE = classified(150, 4, 3, strength=2)
THEIRS = linear_model.LogisticRegression
SOLVERS = sorted(THEIRS._parameter_constraints["solver"][0].options | {"auto", "newton-cd"})


def their_fit(X, y, l1_ratio=0.0, **options):
    if THEIRS().get_params().get("penalty") == "l2" and l1_ratio:  # before 1.8
        options["penalty"] = "l1" if l1_ratio == 1 else "elasticnet"
    with warnings.catch_warnings(action="ignore"):
        options = {"max_iter": 5000, "tol": 1e-10, "random_state": 0} | options
        return scikit_learns(l1_ratio=l1_ratio, **options).fit(X, y)


def assert_same(ours, theirs, atol=1e-5):
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=atol)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=atol)
    np.testing.assert_array_equal(ours.coef_ == 0, theirs.coef_ == 0)


@pytest.mark.parametrize("solver", [each for each in SOLVERS if each != "liblinear"])
def test_every_solver_name_reaches_the_optimum(solver):
    assert_same(LogisticRegression(solver=solver).fit(X, y), their_fit(X, y))


@pytest.mark.parametrize("data", [(X - 1, y), THREE], ids=["two classes", "three"])
@pytest.mark.parametrize(
    ("options", "l1_ratio"),
    [
        ({"l1_ratio": 1}, 1),
        ({"penalty": "l1", "l1_ratio": None}, 1),
        ({"penalty": "elasticnet", "l1_ratio": 0.4}, 0.4),
    ],
)
def test_each_way_to_ask_for_a_penalty_matches_saga(data, options, l1_ratio):
    ours = LogisticRegression(C=0.1, solver="saga", **options).fit(*data)
    assert_same(ours, their_fit(*data, l1_ratio, C=0.1, solver="saga"))
    assert not ours.coef_.all()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"dual": True},
        {"intercept_scaling": 0.1, "class_weight": {0: 3}},
        {"l1_ratio": 1, "C": 0.05},
        {"l1_ratio": 1, "intercept_scaling": 7},
        {"fit_intercept": False},
    ],
    ids=str,
)
def test_liblinear_penalises_the_intercept(options):
    ours = LogisticRegression(solver="liblinear", warm_start=True, **options).fit(X, y)
    assert_same(ours, their_fit(X, y, solver="liblinear", **options))
    assert ours.fit(X, y).n_iter_ <= 2


@pytest.mark.parametrize("weight", [None, "balanced", {0: 4, 1: 1, 2: 0.5}], ids=str)
@pytest.mark.parametrize("options", [{"solver": "liblinear"}, {"multi_class": "ovr"}], ids=str)
def test_each_class_can_be_fitted_against_the_rest(options, weight):
    X, y = THREE
    ours = LogisticRegression(class_weight=weight, **options).fit(X, y)
    chances = expit(ours.decision_function(X))
    np.testing.assert_allclose(ours.predict_proba(X), chances / chances.sum(axis=1)[:, None])
    if "multi_class" in THEIRS().get_params():
        assert_same(ours, their_fit(X, y, class_weight=weight, **options))
    elif weight is None:
        apart = [their_fit(X, y == k, solver=ours.solver).coef_ for k in range(3)]
        np.testing.assert_allclose(ours.coef_, np.vstack(apart), atol=1e-5)


def test_two_classes_can_be_fitted_by_softmax():
    ours = LogisticRegression(multi_class="multinomial").fit(X, y)
    np.testing.assert_allclose(2 * ours.coef_, their_fit(X, y, C=2).coef_, atol=1e-6)
    scores = np.outer(ours.decision_function(X), [-1, 1])
    np.testing.assert_allclose(ours.predict_proba(X), softmax(scores, axis=1))
    if "multi_class" in THEIRS().get_params():
        assert_same(ours, their_fit(X, y, multi_class="multinomial", solver="newton-cg"))


def test_penalty_overrules_l1_ratio_with_a_warning():
    with pytest.warns(UserWarning, match="l1_ratio=0.5 is ignored") as caught:
        ours = LogisticRegression(penalty="l2", l1_ratio=0.5).fit(X, y)
    assert caught[0].filename == __file__
    assert_same(ours, their_fit(X, y))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": "elasticnet", "l1_ratio": None}, "l1_ratio must be given"),
        ({"solver": "liblinear", "dual": True, "l1_ratio": 1}, "dual=True"),
        ({"solver": "liblinear", "multi_class": "multinomial"}, "does not go with"),
    ],
)
def test_parameters_that_contradict_each_other_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        LogisticRegression(**options).fit(X, y)


def test_text_and_categories_go_through_a_pipeline_and_a_search():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, 300)
    noise = [" ".join(f"w{word}" for word in words) for words in rng.integers(0, 900, (300, 9))]
    texts = [f"{['dull', 'fine'][label]} {rest}" for label, rest in zip(labels, noise, strict=True)]
    frame = pd.DataFrame({"text": texts, "town": rng.integers(0, 20, 300)})
    columns = make_column_transformer((TfidfVectorizer(), "text"), (OneHotEncoder(), ["town"]))
    pipeline = make_pipeline(columns, LogisticRegression(solver="liblinear"))
    grid = {"logisticregression__penalty": ["l1", "l2"], "logisticregression__C": [1e-3, 3]}
    assert (
        GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(frame, labels).best_score_ == 1
    )

    selector = SelectFromModel(LogisticRegression(l1_ratio=1))
    chosen = make_pipeline(TfidfVectorizer(), selector).fit(texts, labels).get_feature_names_out()
    assert set() < set(chosen) <= {"dull", "fine"}


def test_sparsify_changes_how_coefficients_are_stored_and_nothing_else():
    model = LogisticRegression(l1_ratio=1, C=0.1, warm_start=True).fit(X, y)
    coefficients, chances = model.coef_, model.predict_proba(X)
    assert model.sparsify().sparsify().coef_.nnz == np.count_nonzero(coefficients) < 8
    np.testing.assert_allclose(model.predict_proba(sparse.csr_array(X)), chances)
    np.testing.assert_array_equal(model.densify().densify().coef_, coefficients)
    assert model.sparsify().fit(X, y).n_iter_ <= 2
