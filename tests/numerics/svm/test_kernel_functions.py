"""A kernel that is a Python function is given X as it came, whatever its rows are."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import svm as libsvm
from sklearn.model_selection import cross_val_score

from numerics import svm
from tests.numerics.svm.reference import noisy_plane

X, TARGET, Y = noisy_plane(40)
SETS = [set(np.flatnonzero(row > 0)) | {-1} for row in X]


def pairwise(function):
    return lambda A, B: [[function(a, b) for b in B] for a in A]


KINDS = {
    "sets": (SETS, pairwise(lambda a, b: len(a & b))),
    "ragged lists": ([sorted(each) for each in SETS], pairwise(lambda a, b: len({*a} & {*b}))),
    "strings": (
        np.array(["".join(map(str, each)) for each in SETS]),
        pairwise(lambda a, b: len({*a} & {*b})),
    ),
    "row numbers": (np.arange(40)[:, None], lambda A, B: X[A[:, 0]] @ X[B[:, 0]].T),
    "images": (np.stack([X, X**2], axis=2), lambda A, B: np.einsum("aij,bij->ab", A, B)),
    "sparse": (sparse.csr_array(X.clip(0)), lambda A, B: A @ B.T),
    "gaps": (np.where(X > 1, np.nan, X), lambda A, B: np.nan_to_num(A) @ np.nan_to_num(B).T),
    "scaled by the training rows": (X, lambda A, B: A @ B.T / B.var()),
    "frame": (
        pd.DataFrame({"size": X[:, 0], "kind": np.where(X[:, 1] > 0, "a", "b")}),
        lambda A, B: np.outer(A["size"], B["size"]) + np.equal.outer([*A.kind], [*B.kind]),
    ),
}


@pytest.mark.parametrize(("rows", "kernel"), KINDS.values(), ids=KINDS)
@pytest.mark.parametrize("name", ["SVC", "SVR", "OneClassSVM"])
def test_it_fits_the_matrix_that_the_function_gives(name, rows, kernel):
    def matrix(A):
        values = kernel(A, rows)
        return values.toarray() if sparse.issparse(values) else np.array(values, float)

    y = np.digitize(TARGET, [-0.5, 0.5]) if name == "SVC" else TARGET
    ours = getattr(svm, name)(kernel=kernel).fit(rows, y)
    expected = getattr(svm, name)(kernel="precomputed").fit(matrix(rows), y)
    method = "predict" if name == "SVR" else "decision_function"
    assert_allclose(
        getattr(ours, method)(rows[5:12]), getattr(expected, method)(matrix(rows[5:12]))
    )


def test_it_matches_scikit_learn_in_cross_validation():
    rows, kernel = KINDS["sets"]
    ours, theirs = (cross_val_score(each.SVC(kernel=kernel), rows, Y) for each in (svm, libsvm))
    assert_allclose(ours, theirs)


def test_the_support_vectors_are_rows_as_they_came():
    rows, kernel = KINDS["sets"]
    model = svm.SVC(kernel=kernel).fit(rows, Y)
    assert model.support_vectors_ == [rows[k] for k in model.support_]


def test_the_model_depends_on_neither_the_callers_array_nor_an_earlier_fit():
    rows = X.copy()
    model = svm.SVC(kernel=lambda A, B: A @ B.T).fit(rows, Y)
    before = model.decision_function(X)
    rows[:] = 0
    assert_allclose(model.decision_function(X), before)
    assert_allclose(model.set_params(kernel="linear").fit(X, Y).decision_function(X), before)


def test_a_bad_matrix_is_refused_in_predictions_too():
    with pytest.raises(ValueError, match=r"expected shape \(3, 40\), but got \(40, 40\)"):
        svm.SVC(kernel=lambda A, B: X @ X.T).fit(X, Y).predict(X[:3])
    with pytest.raises(ValueError, match="NaN or infinite"):
        svm.SVC(kernel=lambda A, B: A @ B.T).fit(X, Y).predict(X * np.nan)
    with pytest.raises(ValueError, match="at least one row"):
        svm.SVC(kernel=lambda A, B: A @ B.T).fit([], [])
