"""Sparse rows give the answer of their dense form, without becoming it."""

import pickle
import tracemalloc

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm as libsvm
from sklearn.base import clone
from sklearn.preprocessing import normalize

from derivations import squared_slack
from derivations.kernels import distance, dot
from numerics.solvers.smo import Gram, gram, search
from numerics.svm import SVC, SVR, KernelClassifier, OneClassSVM, PrecisionError, machine, training


def documents(rows, columns, words, classes=2):
    """Rows of unit length, in which some columns are far more common than others."""
    random = np.random.default_rng(0)
    places = np.arange(rows).repeat(words), (columns * random.random(rows * words) ** 4).astype(int)
    X = normalize(sparse.csr_array((random.random(rows * words), places), (rows, columns)))
    return X, (X @ random.normal(size=(columns, classes))).argmax(axis=1)


def scores(model, X):
    return getattr(model, "decision_function", model.predict)(X)


@pytest.fixture
def never_dense(monkeypatch):
    """Small data is made dense, which would leave the sparse code untested."""
    monkeypatch.setattr(machine, "_FEATURES_AT_ONCE", 2000)


@pytest.fixture(params=["stored", "working sets"])
def route(request, monkeypatch, never_dense):
    if request.param == "working sets":
        for name in ("_DENSE", "_DENSE_IF_LINEAR"):
            monkeypatch.setattr(training, name, 0)
        monkeypatch.setattr(search, "_SMALL", 0)
        monkeypatch.setattr(Gram, "longest_row", 0)
        monkeypatch.setattr(gram, "_MOST_DENSE_FEATURES", 5000)


MODELS = [
    SVC(),
    SVC(kernel="linear", C=100),
    SVC(kernel="poly", coef0=1),
    SVC(kernel=sympy.exp(-distance) + dot),
    SVC(class_weight={0: 0}, kernel="linear"),
    SVR(),
    SVR(kernel="linear"),
    OneClassSVM(),
    OneClassSVM(kernel="linear"),
    KernelClassifier(squared_slack.primal, kernel="linear"),
]


@pytest.mark.parametrize(
    "model", MODELS, ids=lambda model: f"{type(model).__name__}-{model.kernel}"
)
def test_the_answer_is_that_of_the_dense_form(model, route):
    X, y = documents(200, 300, 8, classes=3)
    from_sparse, from_dense = (
        clone(model).set_params(tol=1e-8).fit(each[:150], y[:150]) for each in (X, X.toarray())
    )
    expected = scores(from_dense, X.toarray())
    for fitted in (from_dense, pickle.loads(pickle.dumps(from_sparse))):
        for rows in (X, X.toarray(), sparse.coo_matrix(X)):
            assert_allclose(scores(fitted, rows), expected, atol=1e-6)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_full_column_far_from_zero_loses_no_digits(kernel, route):
    X, y = documents(150, 300, 8)
    stamps = np.random.default_rng(0).integers(0, 4, (150, 1)) / 4
    near, far = (sparse.hstack([X, stamps + offset], "csr") for offset in (0, 1e9))
    model, weights = SVC(kernel=kernel, gamma=1, tol=1e-8), np.arange(150) % 3
    expected = model.fit(near.toarray(), y, weights).decision_function(near)
    assert_allclose(model.fit(far, y, weights).decision_function(far), expected, atol=1e-5)


def test_gamma_counts_the_zeros_and_the_weights(never_dense):
    X, y = documents(60, 300, 8)
    counts = np.arange(60) % 3
    repeated = X.toarray().repeat(counts, axis=0)
    assert SVC().fit(X, y, counts)._kernel.gamma == pytest.approx(1 / 300 / repeated.var())
    assert SVC().fit(sparse.csr_array(X.shape), y)._kernel.gamma == 1


@pytest.mark.parametrize("model", [SVC(), SVR(), KernelClassifier(squared_slack.primal)], ids=type)
def test_a_precomputed_matrix_may_be_sparse(model, never_dense):
    X, y = documents(200, 90_000, 3, classes=3)
    K, model = X @ X.T, clone(model).set_params(kernel="precomputed", tol=1e-8)
    assert K.nnz < 200**2 / 8
    expected = scores(model.fit(K.toarray(), y), K.toarray())
    assert_allclose(scores(model.fit(K, y), K), expected, atol=1e-6)
    with pytest.raises(ValueError, match="symmetric"):
        model.fit(sparse.triu(K), y)


def test_small_data_gives_the_same_bits():
    X, y = documents(400, 300, 8)
    assert_array_equal(SVC().fit(X, y).dual_coef_.toarray(), SVC().fit(X.toarray(), y).dual_coef_)


@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.csr_array])
def test_the_attributes_are_sparse_as_in_scikit_learn(container, route):
    X, y = documents(100, 300, 8, classes=3)
    X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    ours, theirs = (
        each(kernel="linear", tol=1e-8).fit(container(X), y) for each in (SVC, libsvm.SVC)
    )
    for name in ("coef_", "dual_coef_", "support_vectors_"):
        assert type(getattr(ours, name)) is container
        assert_allclose(getattr(ours, name).toarray(), getattr(theirs, name).toarray(), atol=1e-5)


def test_a_fill_value_is_named(never_dense):
    X, y = documents(100, 300, 8)
    X = X.tolil()
    X[7, 2] = 1e20
    with pytest.raises(PrecisionError, match="1e\\+20 in row 7, column 2"):
        SVC().fit(X, y)
    expected = SVC(kernel="linear").fit(X.toarray(), y).predict(X)
    assert_array_equal(SVC(kernel="linear").fit(X, y).predict(X), expected)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_wide_data_is_never_made_dense(kernel):
    X, y = documents(700, 500_000, 20, classes=3)
    SVC(kernel=kernel).fit(X[:9, :9], y[:9])
    tracemalloc.start()
    try:
        accuracy = SVC(kernel=kernel, C=10).fit(X, y).score(X, y)
        assert tracemalloc.get_traced_memory()[1] < 8 * 700 * 500_000 / 40
    finally:
        tracemalloc.stop()
    assert accuracy > 0.95
