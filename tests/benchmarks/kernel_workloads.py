"""Kernel machines beside libsvm and scikit-learn-intelex, at a dual objective within 1e-5."""

import itertools
from functools import partial

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn import datasets, svm
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import pairwise_kernels
from sklearn.preprocessing import scale

from numerics import svm as ours
from tests.benchmarks.harness import Workload

try:
    from sklearnex import svm as intelex
except ImportError:  # It is built for x86 alone.
    intelex = None

TOLERANCES = [1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 1e-4]


def classes(rows, columns, **options):
    options = {"n_informative": min(columns // 2, 50), "random_state": 1} | options
    X, y = datasets.make_classification(rows, columns, **options)
    return scale(X), y


def friedman(rows, columns):
    X, y = datasets.make_friedman1(rows, columns, noise=1, random_state=1)
    return scale(X), scale(y)


def blobs(rows, columns, centres):
    return datasets.make_blobs(rows, columns, centers=centres, random_state=0)


def gram_matrix(rows, columns):
    X, y = classes(rows, columns)
    return pairwise_kernels(X, metric="rbf"), y


def tf_idf(rows, columns, words=80):
    """Documents whose words follow Zipf's law."""
    random, chances = np.random.default_rng(0), 1 / np.arange(10, columns + 10)
    places = (
        np.arange(rows).repeat(words),
        random.choice(columns, rows * words, p=chances / chances.sum()),
    )
    X = TfidfTransformer().fit_transform(
        csr_matrix((np.ones(rows * words), places), (rows, columns))
    )
    return X, (X @ random.normal(size=columns) > 0).astype(int)


def standardised(load):
    X, y = load(return_X_y=True)
    return scale(X), y


def squared_norm(model, X, gamma, support, coefficients):
    """|w|², from the kernel as scikit-learn computes it."""
    if model.kernel == "precomputed":
        return coefficients @ X[np.ix_(support, support)] @ coefficients
    options = {"gamma": gamma, "coef0": model.coef0, "degree": model.degree}
    vectors = X[support]
    return sum(
        coefficients[part]
        @ pairwise_kernels(vectors[part], vectors, model.kernel, filter_params=True, **options)
        @ coefficients
        for part in np.array_split(np.arange(len(support)), 1 + len(support) // 500)
    )


def gamma_of(model, X):
    variance = X.power(2).mean() - X.mean() ** 2 if issparse(X) else X.var()
    return 1 / (X.shape[1] * variance) if model.gamma == "scale" else model.gamma


def classifier_objective(model, X, y):
    """The negated dual, summed over the pairs of classes."""
    labels, gamma, total = y[model.support_], gamma_of(model, X), 0.0
    table = model.dual_coef_.toarray() if issparse(X) else model.dual_coef_
    for first, second in itertools.combinations(np.unique(y), 2):
        signed = np.where(labels == first, table[second - 1], table[first])
        used = np.isin(labels, (first, second)) & (signed != 0)
        multipliers = np.abs(signed[used])
        signs = np.where(labels[used] == first, 1, -1)
        norm = squared_norm(model, X, gamma, model.support_[used], signs * multipliers)
        total += norm / 2 - multipliers.sum()
    return total


def detector_objective(model, X, y):
    return squared_norm(model, X, gamma_of(model, X), model.support_, model.dual_coef_[0]) / 2


def regressor_objective(model, X, y):
    signed = model.dual_coef_[0]
    linear = model.epsilon * np.abs(signed).sum() - signed @ y[model.support_]
    return detector_objective(model, X, y) + linear


OBJECTIVES = {
    "SVC": classifier_objective,
    "SVR": regressor_objective,
    "OneClassSVM": detector_objective,
}


def workload(model, name, data, *, group=None, peers=("intelex",), predict=False, **options):
    """A peer races only where it is near the lead: elsewhere it would take most of the run."""
    available = {"libsvm": svm} | ({"intelex": intelex} if hasattr(intelex, model) else {})
    libraries = {peer: available[peer] for peer in peers if peer in available} or {"libsvm": svm}
    makers = {
        peer: lambda tol, library=library: getattr(library, model)(tol=tol, **options)
        for peer, library in libraries.items()
    }
    make = partial(getattr(ours, model), **options)
    return Workload(
        group or model,
        name,
        data,
        make,
        makers,
        OBJECTIVES[model],
        reference=partial(make, tol=1e-6),
        accuracy=1e-5,
        time_predict=predict,
        tolerances=TOLERANCES,
    )


svc, svr, one_class = (partial(workload, model) for model in OBJECTIVES)
moons = partial(datasets.make_moons, 10_000, noise=0.3, random_state=1)
digits = partial(datasets.load_digits, return_X_y=True)
LIBSVM, BOTH = ("libsvm",), ("libsvm", "intelex")

WORKLOADS = [
    svc("RBF, two moons, 10,000", moons, peers=BOTH, predict=True),
    svc("RBF 20,000 x 50", partial(classes, 20_000, 50), predict=True),
    svc("RBF 10,000 x 20, C = 100", partial(classes, 10_000, 20, flip_y=0.05), C=100),
    svc("RBF 10,000 x 300, C = 10", partial(classes, 10_000, 300), C=10, predict=True),
    svc("RBF 2,000 x 20", partial(classes, 2_000, 20), peers=BOTH),
    svc(
        "RBF 15,000 x 20, 5% positive, balanced",
        partial(classes, 15_000, 20, weights=[0.95]),
        class_weight="balanced",
    ),
    svc("RBF 10,000 x 30, 10 classes", partial(classes, 10_000, 30, n_classes=10), predict=True),
    svc("cubic 8,000 x 30", partial(classes, 8_000, 30), kernel="poly", coef0=1, predict=True),
    svc("linear 10,000 x 20", partial(classes, 10_000, 20), kernel="linear"),
    svc("linear 2,000 x 1,000", partial(classes, 2_000, 1_000), kernel="linear", peers=BOTH),
    svc("RBF 500 x 5,000", partial(classes, 500, 5_000), predict=True),
    svc("RBF 4,000 x 20, gamma = 5", partial(classes, 4_000, 20), gamma=5),
    svc(
        "precomputed, 4,000",
        partial(gram_matrix, 4_000, 20),
        kernel="precomputed",
        peers=LIBSVM,
        predict=True,
    ),
    svc("RBF, 3 far blobs, 20,000 x 10", partial(blobs, 20_000, 10, 3), peers=BOTH, predict=True),
    svc("RBF, 10 far blobs, 5,000 x 20", partial(blobs, 5_000, 20, 10), peers=BOTH),
    svc(
        "RBF 2,000 x 20, 100 classes",
        partial(classes, 2_000, 20, n_classes=100),
        peers=LIBSVM,
        predict=True,
    ),
    svc(
        "linear 1,000 x 20, 30 classes",
        partial(classes, 1_000, 20, n_classes=30),
        kernel="linear",
        peers=LIBSVM,
    ),
    svc("digits, 10 classes", digits, peers=BOTH, predict=True),
    svc("breast cancer", partial(standardised, datasets.load_breast_cancer), peers=BOTH),
    svc("iris", partial(standardised, datasets.load_iris), peers=BOTH, predict=True),
    svr("RBF 10,000 x 10", partial(friedman, 10_000, 10), predict=True),
    svr("RBF 5,000 x 50, C = 10", partial(friedman, 5_000, 50), C=10),
    svr("linear 10,000 x 10", partial(friedman, 10_000, 10), kernel="linear"),
    svr("diabetes", partial(datasets.load_diabetes, return_X_y=True), peers=BOTH, C=100),
    one_class("RBF 15,000 x 20, nu = 0.1", partial(classes, 15_000, 20), nu=0.1, predict=True),
    one_class("RBF 6,000 x 100", partial(classes, 6_000, 100)),
    one_class("digits, nu = 0.1", digits, nu=0.1),
]

# No constant of the solver was chosen on these. If one ever is, replace them.
unseen = partial(workload, "SVC", group="SVC, unseen shapes", peers=BOTH)
unseen_large = partial(unseen, peers=("intelex",))
other = partial(classes, random_state=7)

WORKLOADS += [
    unseen("RBF 700 x 15", partial(other, 700, 15)),
    unseen("RBF 1,300 x 35, C = 5", partial(other, 1_300, 35), C=5),
    unseen("RBF 2,200 x 150", partial(other, 2_200, 150)),
    unseen("RBF 2,600 x 6, C = 30", partial(other, 2_600, 6, flip_y=0.03), C=30),
    unseen("RBF 3,500 x 24, 4 classes", partial(other, 3_500, 24, n_classes=4)),
    unseen("RBF 3,300 x 70, C = 3", partial(other, 3_300, 70), C=3),
    unseen_large("RBF 5,000 x 14, C = 80", partial(other, 5_000, 14, flip_y=0.08), C=80),
    unseen_large("RBF 7,000 x 22, C = 20", partial(other, 7_000, 22, flip_y=0.03), C=20),
    unseen_large("RBF 14,000 x 9", partial(other, 14_000, 9, flip_y=0.1)),
    unseen_large("quadratic 4,500 x 12", partial(other, 4_500, 12), kernel="poly", degree=2),
    unseen_large("linear 5,000 x 40", partial(other, 5_000, 40), kernel="linear"),
]

text = partial(workload, "SVC", group="SVC, sparse", peers=BOTH)
WORKLOADS += [
    text(f"{name}, TF-IDF 1,500 x 20,000", partial(tf_idf, 1_500, 20_000), kernel=name.lower())
    for name in ("RBF", "linear")
]
