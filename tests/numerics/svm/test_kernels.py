"""Kernels that are given as SymPy expressions."""

import pickle
import warnings

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn import svm as libsvm
from sklearn.base import clone

from derivations.kernels import coef0, distance, dot, gamma
from numerics import svm
from tests.numerics.svm.reference import noisy_plane

X, TARGET, Y = noisy_plane(60)
OWN = {
    "laplacian": (sympy.exp(-gamma * distance), lambda A: np.exp(-0.5 * cdist(A, A))),
    "mixed": (
        dot**2 / 9 + coef0 / (1 + distance**2),
        lambda A: (A @ A.T) ** 2 / 9 + 2 / (1 + cdist(A, A) ** 2),
    ),
}


@pytest.mark.parametrize(("model", "rows"), [("SVC", 2100), ("SVR", 60), ("OneClassSVM", 60)])
@pytest.mark.parametrize("name", OWN)
def test_an_expression_works_in_every_machine(name, model, rows):
    (expression, by_hand), (A, _, y) = OWN[name], noisy_plane(rows)
    with warnings.catch_warnings(action="error"):
        ours = getattr(svm, model)(kernel=expression, gamma=0.5, coef0=2).fit(A, y)
    theirs = getattr(libsvm, model)(kernel="precomputed", tol=1e-5).fit(by_hand(A), y)
    method = "predict" if model == "SVR" else "decision_function"
    assert_allclose(getattr(ours, method)(A), getattr(theirs, method)(by_hand(A)), atol=1e-2)


def test_a_model_with_an_expression_clones_and_pickles():
    model = clone(svm.SVC(kernel=sympy.exp(-sympy.Symbol("distance")))).fit(X, Y)
    copy = pickle.loads(pickle.dumps(model))
    assert_allclose(copy.decision_function(X), model.decision_function(X))


@pytest.mark.parametrize(("kernel", "rows"), [(sympy.Max(0, 1 - distance**2), 1200), (dot - 1, 60)])
def test_an_indefinite_gram_matrix_is_reported(kernel, rows):
    A, _, y = noisy_plane(rows)
    with pytest.warns(svm.IndefiniteKernelWarning):
        svm.SVC(kernel=kernel).fit(A, y)


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        (sympy.exp(-distance / sympy.Symbol("width")), "unknown symbol width"),
        (gamma, "dot or distance"),
        (1 / distance, "NaN or infinite"),
        (sympy.log(dot), "NaN or infinite"),
        (sympy.I * dot, "not a real number"),
    ],
)
def test_a_bad_expression_is_refused_with_its_cause(kernel, cause):
    with pytest.raises(ValueError, match=cause):
        svm.SVC(kernel=kernel).fit(X, Y)


@pytest.mark.parametrize("rows", [60, 1200])
def test_changing_the_chapters_kernel_changes_the_fit(rewrite, rows):
    A, _, y = noisy_plane(rows)
    before, doubled = (svm.SVC(gamma=g).fit(A, y).dual_objective_ for g in (0.2, 0.4))
    rewrite("kernels", "-gamma * distance**2", "-2 * gamma * distance**2")
    after = svm.SVC(gamma=0.2).fit(A, y).dual_objective_
    assert after == pytest.approx(doubled) != before


def test_changing_the_chapters_step_changes_the_compiled_loop(rewrite):
    before = svm.SVC().trace(X, Y)[1].dual
    rewrite("smo", "sympy.Min(_delta / _eta, _room)", "sympy.Min(_delta / _eta, _room) / 2")
    with pytest.warns(UserWarning, match="max_iter"):
        assert 0 < svm.SVC(max_iter=1).trace(X, Y)[1].dual < before
