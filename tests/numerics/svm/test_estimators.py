"""The kernel machines as scikit-learn estimators."""

import _thread
import gc
import pickle
import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm as libsvm
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from derivations.svm import soft
from numerics.svm import SVC, SVR, KernelClassifier, OneClassSVM
from tests.numerics.svm.reference import noisy_plane

X, TARGET, Y = noisy_plane(60)


@pytest.mark.filterwarnings("ignore::numerics.svm.IndefiniteKernelWarning")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "model",
    [SVC(), SVC(kernel="linear"), SVC(kernel="precomputed"), SVR(), OneClassSVM()],
    ids=repr,
)
def test_scikit_learns_checks(model):
    check_estimator(model)


@pytest.mark.parametrize("model", [SVC, SVR, OneClassSVM])
def test_parameters_and_defaults_are_scikit_learns(model):
    theirs = getattr(libsvm, model.__name__)().get_params()
    if "probability" in theirs:
        theirs["probability"] = False  # Its newer releases mark this one as deprecated.
    assert model().get_params() == theirs


def test_a_grid_search_over_a_data_frame_with_string_labels():
    iris = load_iris(as_frame=True)
    names = pd.Series(iris.target_names[iris.target])
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), {"svc__C": [1e-3, 1]}, cv=3)
    best = pickle.loads(pickle.dumps(search.fit(iris.data, names).best_estimator_))
    assert (best.predict(iris.data) == names).mean() > 0.95


@pytest.mark.parametrize("kernel", ["linear", "rbf", "precomputed"])
def test_a_read_only_memory_map_is_enough(kernel, tmp_path):
    data = X @ X.T if kernel == "precomputed" else X
    np.save(tmp_path / "X.npy", data)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    model = SVC(kernel=kernel)
    assert_array_equal(model.fit(mapped, Y).dual_coef_, model.fit(data, Y).dual_coef_)


@pytest.mark.parametrize(
    ("model", "word"),
    [
        (SVC(C=0), "C"),
        (SVC(C=np.nan), "C"),
        (SVC(gamma=-1), "gamma"),
        (SVC(gamma="wide"), "gamma"),
        (SVC(degree=2.5), "degree"),
        (SVC(kernel="gaussian"), "kernel"),
        (SVC(tol=0), "tol"),
        (SVC(cache_size=0), "cache_size"),
        (SVC(max_iter=-2), "max_iter"),
        (SVC(probability=True), "probability"),
        (SVC(class_weight={1: -1}), "class_weight"),
        (SVC(kernel="precomputed"), "square"),
        (SVC(kernel=lambda A, B: A), "kernel"),
        (SVR(epsilon=-1), "epsilon"),
        (OneClassSVM(nu=1.5), "nu"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(model, word):
    with pytest.raises(ValueError, match=word):
        model.fit(X, Y)


def test_bad_data_is_refused_by_name():
    with pytest.raises(ValueError, match="sample_weight"):
        SVR().fit(X, TARGET, -np.ones(len(X)))
    with pytest.raises(ValueError, match="symmetric"):
        SVC(kernel="precomputed").fit(np.triu(X @ X.T), Y)
    with pytest.raises(ValueError, match="infinity, first in row 0, column 0"):
        SVC(kernel="precomputed").fit(np.diag(np.full(len(Y), np.inf)), Y)


def test_max_iter_stops_the_fit_and_says_so():
    with pytest.warns(ConvergenceWarning, match="max_iter=5"):
        model = SVC(max_iter=5).fit(X, Y)
    assert (model.fit_status_, *model.n_iter_) == (1, 5)


def test_max_iter_counts_for_each_pair_of_classes():
    with pytest.warns(ConvergenceWarning, match="max_iter=3"):
        assert list(SVC(max_iter=3).fit(*load_iris(return_X_y=True)).n_iter_) == [3, 3, 3]


def test_a_machine_names_its_primal_by_the_objective():
    expected = f"KernelClassifier(C=2, primal=Primal({soft.objective!r}, ...))"
    assert repr(KernelClassifier(soft, C=2)) == expected


def test_a_tube_that_holds_every_row_needs_no_support_vector():
    model = SVR(epsilon=100).fit(X, TARGET)
    assert_allclose(model.predict(X[:2]), (TARGET.min() + TARGET.max()) / 2)


def test_verbose_prints_the_objectives(capsys):
    model = SVC(verbose=True).fit(X, Y)
    assert f"dual {model.dual_objective_[0]:.9g}" in capsys.readouterr().out.splitlines()[-1]


def test_the_trace_shows_the_dual_rising_to_meet_the_primal():
    steps = SVC().trace(X, Y)
    dual, primal = np.transpose([(step.dual, step.primal) for step in steps])
    assert [step.iteration for step in steps[:3]] == [0, 1, 2]
    assert (dual[0], primal[0]) == (0, len(X))
    assert (np.diff(dual) > -1e-12).all()
    assert primal[-1] == pytest.approx(dual[-1])


@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_stops_a_long_fit():
    rows, _, labels = noisy_plane(40_000, columns=20, noise=9)
    model = SVC(C=1000, max_iter=1_000_000)
    # Python drops an interrupt that lands in a finaliser, so leave none waiting to run.
    SVC().fit(X, Y)
    gc.collect()
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(rows, labels)
    assert not hasattr(model, "dual_coef_")


def test_memory_stays_within_the_cache_and_a_few_copies_of_the_data():
    rows, _, labels = noisy_plane(20_000, columns=10, noise=0)
    SVC().fit(rows[:2000], labels[:2000])  # Compiling takes memory too.
    tracemalloc.start()
    SVC(cache_size=30).fit(rows, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (30 + 16) * 2**20 + 6 * rows.nbytes
