import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm as libsvm
from sklearn.base import clone
from sklearn.datasets import load_iris, make_blobs, make_classification
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from numerics import svm
from numerics.solvers.smo import DenseGram, Gram
from tests.numerics.svm.reference import assert_optimal, coefficients, kernel_matrix, noisy_plane

KERNELS = [
    {"kernel": "linear"},
    {"kernel": "rbf", "gamma": 0.3},
    {"kernel": "poly", "gamma": 0.3, "coef0": 1.0, "degree": 2},
]
each_kernel = pytest.mark.parametrize("kernel", KERNELS, ids=lambda options: options["kernel"])
each_size = pytest.mark.parametrize("rows", [100, 1300])


@pytest.fixture(autouse=True)
def working_sets_from_1300_rows(monkeypatch):
    """So that one size is solved whole, and the other by working sets in float32."""
    for form in (Gram, DenseGram):
        monkeypatch.setattr(form, "longest_row", 1024)


def both(name, X, y, weights=None, **options):
    ours = getattr(svm, name)(**options).fit(X, y, weights)
    return ours, getattr(libsvm, name)(tol=1e-5, **options).fit(X, y, weights)


@each_kernel
@each_size
def test_svc(kernel, rows):
    X, _, y = noisy_plane(rows)
    weights = np.random.default_rng(0).uniform(0.5, 2, rows)
    ours, theirs = both("SVC", X, y, weights, C=2, class_weight={1: 0.5}, **kernel)
    assert_optimal(ours, X, y, weights * np.where(y > 0, 0.5, 1))
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-2)


@each_kernel
@each_size
def test_svr(kernel, rows):
    X, target, _ = noisy_plane(rows)
    ours, theirs = both("SVR", X, target, epsilon=0.3, **kernel)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-2)


@each_kernel
@each_size
def test_one_class(kernel, rows):
    X = noisy_plane(rows)[0] + 1
    ours, theirs = both("OneClassSVM", X, None, nu=0.2, **kernel)
    assert_allclose(ours.score_samples(X), theirs.score_samples(X), atol=1e-2)
    assert_allclose(ours.offset_, theirs.offset_, atol=1e-2)
    assert (ours.predict(X) < 0).mean() <= 0.2


@pytest.mark.filterwarnings("ignore::numerics.svm.IndefiniteKernelWarning")
@pytest.mark.parametrize("gamma", ["scale", "auto"])
@pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid"])
def test_the_rules_for_gamma(kernel, gamma):
    X, _, y = noisy_plane(60, columns=30)
    ours, theirs = both("SVC", 0.7 * X, y, kernel=kernel, gamma=gamma)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)


@pytest.mark.parametrize("shape", ["ovr", "ovo"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_several_classes_have_libsvms_layout(kernel, shape):
    X, y = make_classification(120, 6, n_informative=4, n_classes=4, random_state=0)
    ours, theirs = both("SVC", X, y, kernel=kernel, decision_function_shape=shape)
    for name in ("support_", "n_support_", "support_vectors_", "classes_", "class_weight_"):
        assert_array_equal(getattr(ours, name), getattr(theirs, name), strict=True)
    for name in ("dual_coef_", "intercept_", *["coef_"] * (kernel == "linear")):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=2e-3)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)
    assert_array_equal(ours.predict(X), theirs.predict(X))


def test_many_classes_solved_side_by_side():
    X, y = make_classification(2600, 6, n_informative=4, n_classes=4, random_state=0)
    ours, theirs = both("SVC", X, y, decision_function_shape="ovo")
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-2)
    assert_allclose(ours.decision_function(X[:1]), theirs.decision_function(X[:1]), atol=1e-2)


@pytest.mark.parametrize(
    ("columns", "options"),
    [(8, {}), (8, {"kernel": "linear"}), (8, {"C": 1e4, "gamma": 0.01}), (70, {})],
    ids=["rows on demand", "linear", "some pairs crawl", "stored"],
)
def test_many_small_classes_solved_as_a_stack(columns, options):
    X, y = make_classification(400, columns, n_informative=6, n_classes=9, random_state=0)
    weights = np.arange(len(X)) % 5 / 2 + 0.5
    ours, theirs = both(
        "SVC", X, y, weights, decision_function_shape="ovo", **{"gamma": 0.05} | options
    )
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), rtol=2e-2, atol=5e-2)
    # The last pair alone has the same optimum, between the bounds that the stack reports.
    pair = y >= 7
    alone = clone(ours).set_params(tol=1e-9).fit(X[pair], y[pair], weights[pair])
    assert -1e-9 <= alone.dual_objective_[0] - ours.dual_objective_[-1] <= ours.duality_gap_[-1]


def test_an_easy_problem_needs_few_kernel_rows():
    X, y = make_blobs(3000, 10, centers=2, random_state=0)
    assert_optimal(svm.SVC(gamma=0.01).fit(X, y), X, 2 * y - 1)


@pytest.mark.parametrize("gamma", [0.02, 5])
def test_wide_rows_that_are_nearly_all_support_vectors(gamma):
    X, _, y = noisy_plane(2200, columns=70, noise=50)
    assert_optimal(svm.SVC(gamma=gamma).fit(X, y), X, y)


def test_iris_has_the_reference_values():
    X, X_test, y, y_test = train_test_split(
        *load_iris(return_X_y=True), test_size=0.3, random_state=42
    )
    scaler = StandardScaler().fit(X)
    model = svm.SVC().fit(scaler.transform(X), y)
    assert model.score(scaler.transform(X_test), y_test) == 1
    assert list(model.n_support_) == [7, 19, 17]
    assert_allclose(model.intercept_, [0.004, -0.129, -0.008], atol=1e-3)


@each_size
def test_a_precomputed_or_callable_kernel_gives_the_same_model(rows):
    X, _, y = noisy_plane(rows)
    expected = svm.SVC(gamma=0.25).fit(X, y).decision_function(X[:9])
    precomputed = svm.SVC(kernel="precomputed").fit(rbf_kernel(X), y)
    assert_allclose(precomputed.decision_function(rbf_kernel(X[:9], X)), expected, atol=5e-3)
    assert_allclose(
        svm.SVC(kernel=rbf_kernel).fit(X, y).decision_function(X[:9]), expected, atol=5e-3
    )


@pytest.mark.parametrize("options", [{"cache_size": 0.01}, {"cache_size": 4}, {"shrinking": False}])
def test_the_cache_and_shrinking_do_not_change_the_answer(options):
    X, _, y = noisy_plane(2000, columns=8)
    assert_optimal(svm.SVC(gamma=0.3, C=10, **options).fit(X, y), X, y)


def test_a_tolerance_beyond_float32_is_met():
    X, _, y = noisy_plane(1500)
    assert_optimal(svm.SVC(gamma=0.3, tol=1e-10).fit(X, y), X, y)


@pytest.mark.parametrize("tol", [1e-3, 0.3])
def test_the_duality_gap_is_the_primal_less_the_dual(tol):
    X, _, y = noisy_plane(400)
    model = svm.SVC(gamma=0.3, C=3, tol=tol).fit(X, y)
    signed = coefficients(model)
    norm = signed @ kernel_matrix(model, X, X) @ signed
    primal = norm / 2 + 3 * np.maximum(1 - y * model.decision_function(X), 0).sum()
    dual = signed @ y - norm / 2
    assert_allclose([*model.dual_objective_, *model.duality_gap_], [dual, primal - dual], rtol=1e-6)


@pytest.mark.parametrize("stretch", [1, 1e8])
def test_a_linear_fit_to_wide_rows(stretch):
    X, _, y = noisy_plane(300, columns=120, noise=9)
    X[:, 0] *= stretch
    model = svm.SVC(kernel="linear").fit(X + 50, y)
    primal = (
        np.sum(model.coef_**2) / 2 + np.maximum(1 - y * model.decision_function(X + 50), 0).sum()
    )
    assert primal == pytest.approx(model.dual_objective_[0], rel=1e-3)
