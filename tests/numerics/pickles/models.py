"""A small model of each estimator, in each kind of state that a pickle can hold.

To record a release's format, run this file with that release first on the path:

    PYTHONPATH=<the release> python tests/numerics/pickles/models.py <a new folder beside it>
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import sympy
from sklearn.metrics.pairwise import laplacian_kernel

from derivations import engine as e
from derivations import kernels, one_class, probit, squared_slack, svm
from derivations.engine.losses import stable
from numerics.linear import LinearModel
from numerics.logistic import LogisticRegression
from numerics.svm import (
    SVC,
    SVR,
    KernelClassifier,
    KernelOutlierDetector,
    KernelRegressor,
    OneClassSVM,
)

METHODS = "predict", "decision_function", "predict_proba", "score_samples"

# NumPy promises that this generator's stream will never change.
_random = np.random.RandomState(0)
X = _random.normal(size=(30, 2))
REAL = X @ [1, -0.5] + _random.normal(size=30)
TWO, THREE = (REAL > 0.4).astype(int), np.digitize(REAL, [-0.5, 0.7])
FRAME, WORDS = pd.DataFrame(X, columns=["age", "dose"]), np.array(["low", "mid", "top"])[THREE]
COUNTS = np.resize([1, 2, 0, 3], 30)

#: The arguments of `fit`, by name.
DATA = {
    "two": (X, TWO),
    "three": (X, THREE),
    "counted": (X, TWO, COUNTS),
    "frame": (FRAME, WORDS),
    "real frame": (FRAME, REAL),
    "real": (X, REAL),
    "signs": (X, 2 * TWO - 1),
    "gram": (X @ X.T, THREE),
    "far apart": (X * [1, 1e3], TWO),
}


def _quantile_primal():
    n, p = e.sizes("n p")
    (i,) = e.indices("i", n)
    X, y, w, b = e.matrix("X", n, p), e.vector("y", n), e.vector("w", p), e.scalar("b")
    C, k = e.scalar("C", e.POSITIVE), e.scalar("k", e.POSITIVE)
    xi, eta = e.vector("xi", n), e.vector("eta", n)
    error = y[i] - (w.T @ X[i] + b)
    cost = e.half * e.norm(w) ** 2 + C * e.Sum(e.sqrt(k) * xi[i] + eta[i], i)
    bounds = {"alpha": error <= xi[i], "beta": -error <= eta[i], "mu": xi[i] >= 0}
    return e.Primal(cost, [w, b, xi, eta], bounds | {"nu": eta[i] >= 0})


def models():
    """Each unfitted model, and the name of its data."""
    y, z = sympy.symbols("y z")
    error = abs(y - z)
    huber = sympy.Piecewise((error**2 / 2, error <= 1.5), (1.5 * error - 1.125, True))
    safe = stable(sympy.log(1 + sympy.exp(-y * z)))
    str(squared_slack.primal)  # A primal that has been printed holds its whole derivation.
    return {
        "logistic_unfitted": (LogisticRegression(C=3), None),
        "logistic_binary": (LogisticRegression(), "two"),
        "logistic_limited": (LogisticRegression(max_iter=50, fit_intercept=False), "two"),
        "logistic_inference": (LogisticRegression(C=np.inf), "counted"),
        "logistic_class_weight": (LogisticRegression(C=np.inf, class_weight="balanced"), "two"),
        "softmax": (LogisticRegression(class_weight={0: 2}, warm_start=True), "three"),
        "softmax_frame_inference": (LogisticRegression(penalty=None), "frame"),
        "linear_huber": (LinearModel(sympy.Lambda((y, z), huber), max_iter=100), "real frame"),
        "linear_probit": (LinearModel(probit.loss), "signs"),
        "linear_safe_form": (LinearModel(sympy.Lambda((y, z), safe)), "signs"),
        "svc_unfitted": (SVC(C=3), None),
        "svc_rbf": (SVC(), "counted"),
        "svc_linear_frame": (SVC(kernel="linear", class_weight="balanced"), "frame"),
        "svc_poly": (SVC(kernel="poly", coef0=1, decision_function_shape="ovo"), "three"),
        "svc_poly_features": (SVC(kernel="poly", degree=2, gamma=30, coef0=1), "far apart"),
        "svc_sigmoid": (SVC(kernel="sigmoid", gamma=0.01), "two"),
        "svc_precomputed": (SVC(kernel="precomputed"), "gram"),
        "svc_function_frame": (SVC(kernel=laplacian_kernel), "frame"),
        "svc_expression": (SVC(kernel=sympy.exp(-kernels.gamma * kernels.distance)), "three"),
        "svr": (SVR(max_iter=10_000), "real"),
        "svr_no_support": (SVR(epsilon=100), "real"),
        "one_class": (OneClassSVM(nu=0.3), "real"),
        "own_classifier_printed": (KernelClassifier(squared_slack.primal), "three"),
        "own_classifier_weighted": (KernelClassifier(svm.weighted, kernel="linear"), "counted"),
        "own_regressor": (KernelRegressor(_quantile_primal(), parameters={"k": 9}), "real"),
        "own_detector": (KernelOutlierDetector(one_class.weighted), "real"),
    }


def outputs(model, data):
    """What the model answers for the first few rows."""
    rows = DATA[data][0][:6]
    return {name: getattr(model, name)(rows).tolist() for name in METHODS if hasattr(model, name)}


def record(folder):
    records = {}
    for name, (model, data) in models().items():
        found = {"data": data}
        if data:
            found["outputs"] = outputs(model.fit(*DATA[data]), data)
        if "inference" in name:
            found["inference"] = str(model.inference())
            found["covariance"] = model.inference().covariance.tolist()
        records[name] = found | {"attributes": [key for key in vars(model) if key[0] != "_"]}
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
    lines = (f"{json.dumps(name)}: {json.dumps(found)}" for name, found in records.items())
    (folder / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
