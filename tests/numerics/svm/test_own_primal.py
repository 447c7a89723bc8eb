"""Primal problems that the project does not ship, beside CVXPY's solutions of the same."""

import pickle

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel

from derivations import squared_slack
from derivations.engine import (
    NONNEGATIVE,
    POSITIVE,
    SIGN,
    Eq,
    Primal,
    Sum,
    half,
    indices,
    matrix,
    norm,
    scalar,
    sizes,
    vector,
)
from derivations.engine.duality.standard import NoSolverError
from numerics.svm import (
    SVC,
    KernelClassifier,
    KernelOutlierDetector,
    KernelRegressor,
    PrecisionError,
    solve,
)
from tests.derivations.engine.convex_problems import PROBLEMS
from tests.numerics.svm.reference import noisy_plane

ROWS, TARGET, LABELS = noisy_plane(40, 3)
n, p = sizes("n p")
(i,) = indices("i", n)
X, y, t = matrix("X", n, p), vector("y", n, SIGN), vector("y", n)
w, b, xi, eta = vector("w", p), scalar("b"), vector("xi", n), vector("eta", n)
C, strength, tau = scalar("C", POSITIVE), scalar("L", POSITIVE), scalar("tau", NONNEGATIVE)
score, ridge = w.T @ X[i] + b, half * norm(w) ** 2
margins = {"alpha": y[i] * score >= 1 - xi[i], "mu": xi[i] >= 0}
tube = {"alpha": t[i] - score <= xi[i], "beta": score - t[i] <= eta[i]}


def hinge(z):
    return cp.pos(1 - cp.multiply(LABELS, z))


# The primal, its estimator, its parameters, and its objective given |w|², b and the scores z.
MODELS = {
    "squared slack": (
        squared_slack.primal,
        KernelClassifier,
        {"C": 2},
        lambda w2, b, z: w2 / 2 + 2 * cp.sum_squares(hinge(z)),
    ),
    "penalised intercept": (
        Primal(ridge + b**2 + C * Sum(xi[i], i), [w, b, xi], margins),
        KernelClassifier,
        {"C": 2},
        lambda w2, b, z: w2 / 2 + b**2 + 2 * cp.sum(hinge(z)),
    ),
    "mean hinge": (
        Primal(strength * ridge + Sum(xi[i], i) / n, [w, b, xi], margins),
        KernelClassifier,
        {"L": 0.05},
        lambda w2, b, z: 0.05 * w2 / 2 + cp.mean(hinge(z)),
    ),
    "squared slack with its sign": (
        Primal(ridge + C * norm(xi) ** 2, [w, b, xi], margins),
        KernelClassifier,
        {"C": 2},
        lambda w2, b, z: w2 / 2 + 2 * cp.sum_squares(hinge(z)),
    ),
    "pinball": (
        Primal(
            ridge + C * Sum(xi[i], i),
            [w, b, xi],
            {"alpha": margins["alpha"], "beta": y[i] * score <= 1 + xi[i] / strength},
        ),
        KernelClassifier,
        {"C": 2, "L": 0.3},
        lambda w2, b, z: w2 / 2 + 2 * cp.sum(hinge(z) + 0.3 * cp.pos(cp.multiply(LABELS, z) - 1)),
    ),
    "least squares": (
        Primal(ridge + C * norm(xi) ** 2, [w, b, xi], {"alpha": Eq(t[i] - score, xi[i])}),
        KernelRegressor,
        {"C": 2},
        lambda w2, b, z: w2 / 2 + 2 * cp.sum_squares(TARGET - z),
    ),
    "quantile": (
        Primal(
            ridge + Sum(tau * xi[i] + C * eta[i], i),
            [w, b, xi, eta],
            tube | {"mu": xi[i] >= 0, "nu": eta[i] >= 0},
        ),
        KernelRegressor,
        {"C": 2, "tau": 0.47},
        lambda w2, b, z: w2 / 2 + cp.sum(0.47 * cp.pos(TARGET - z) + 2 * cp.pos(z - TARGET)),
    ),
}


def by_cvxpy(objective, features):
    weights, intercept = cp.Variable(features.shape[1]), cp.Variable()
    scores = features @ weights + intercept
    value = cp.Problem(cp.Minimize(objective(cp.sum_squares(weights), intercept, scores))).solve(
        "CLARABEL"
    )
    return value, scores.value


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("name", MODELS)
def test_a_kernel_machine_reaches_the_primal_optimum(name, kernel):
    primal, machine, parameters, objective = MODELS[name]
    features = ROWS if kernel == "linear" else np.linalg.cholesky(rbf_kernel(ROWS, gamma=0.5))
    value, scores = by_cvxpy(objective, features)
    model = machine(primal, kernel=kernel, gamma=0.5, parameters=parameters)
    if machine is KernelClassifier:
        fitted = model.fit(ROWS, LABELS).decision_function(ROWS)
    else:
        fitted = model.fit(ROWS, TARGET).predict(ROWS)
    assert_allclose(fitted, scores, atol=1e-4)
    assert_allclose(model.dual_objective_, value, rtol=1e-6)
    assert model.duality_gap_ < 1e-6


@pytest.mark.parametrize("name", MODELS)
def test_solve_gives_the_primal_variables(name):
    primal, machine, parameters, objective = MODELS[name]
    value, scores = by_cvxpy(objective, ROWS)
    optimum = solve(
        primal, X=ROWS, y=LABELS if machine is KernelClassifier else TARGET, **parameters
    )
    assert_allclose(ROWS @ optimum.variables["w"] + optimum.variables["b"], scores, atol=1e-4)
    assert optimum.objective == pytest.approx(value)
    assert set(optimum.variables) == {variable.name for variable in primal.variables}
    assert set(optimum.multipliers) == set(primal.multipliers)


def test_a_dual_with_no_kernel_form_and_a_single_multiplier():
    x, v = vector("x", n), vector("v", n)
    simplex = Primal(half * norm(x - v) ** 2, [x], {"mu": x[i] >= 0, "nu": Eq(Sum(x[i], i), 1)})
    optimum = solve(simplex, v=[0.9, 0.5, -1.0])
    assert_allclose(optimum.variables["x"], [0.7, 0.3, 0], atol=1e-9)
    assert optimum.multipliers["nu"] == pytest.approx(-0.2)
    with pytest.raises(NoSolverError, match="kernel"):
        KernelRegressor(simplex).fit(ROWS, TARGET)


def test_a_detector_in_the_textbooks_scaling():
    nu = scalar("nu", POSITIVE)
    objective = ridge - b + Sum(xi[i], i) / (nu * n)
    primal = Primal(objective, [w, b, xi], {"alpha": w.T @ X[i] >= b - xi[i], "mu": xi[i] >= 0})
    model = KernelOutlierDetector(primal, nu=0.25).fit(ROWS)
    assert model.dual_coef_.sum() == pytest.approx(1)
    assert 0 < (model.predict(ROWS) < 0).mean() <= 0.25 <= len(model.support_) / len(ROWS)


def test_it_clones_and_pickles():
    model = clone(KernelClassifier(squared_slack.primal, C=3)).fit(ROWS, LABELS)
    copy = pickle.loads(pickle.dumps(model))
    assert_allclose(copy.fit(ROWS, LABELS).dual_coef_, model.dual_coef_)


def test_changing_the_chapters_primal_changes_the_classifier(rewrite):
    expected = KernelClassifier(squared_slack.primal).fit(ROWS, LABELS).dual_objective_
    assert SVC().fit(ROWS, LABELS).dual_objective_ != pytest.approx(expected)
    end = 'if __name__ == "__main__":'
    rewrite("svm", end, f"from derivations.squared_slack import primal as weighted\n{end}")
    assert SVC().fit(ROWS, LABELS).dual_objective_ == pytest.approx(expected)


def test_a_dual_with_an_equality_for_each_column_has_no_solver():
    programme = Primal(Sum(xi[i], i), [w, b, xi], margins)
    with pytest.raises(NoSolverError, match="equality"):
        solve(programme, X=ROWS, y=LABELS)


def test_an_infeasible_primal_is_refused():
    hard = Primal(ridge, [w, b], {"alpha": y[i] * score >= 1})
    with pytest.raises(PrecisionError, match="no feasible point"):
        solve(hard, X=ROWS, y=LABELS)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"y": LABELS > 0}, "y holds 0"),
        ({"C": -1}, "C holds -1"),
        ({"y": LABELS[:5]}, "y has shape"),
        ({"X": TARGET}, "X as a matrix"),
        ({"c": 1}, "no data named c"),
    ],
)
def test_data_must_be_as_the_primal_declares_it(changes, cause):
    with pytest.raises(ValueError, match=cause):
        solve(squared_slack.primal, **{"X": ROWS, "y": LABELS, "C": 1} | changes)


def test_a_machine_refuses_what_its_primal_cannot_use():
    with pytest.raises(ValueError, match="needs a value for L"):
        KernelClassifier(MODELS["mean hinge"][0]).fit(ROWS, LABELS)
    with pytest.raises(ValueError, match="sample_weight"):
        KernelClassifier(squared_slack.primal).fit(ROWS, LABELS, np.arange(1, 41))
    with pytest.raises(ValueError, match="outside its domain"):
        KernelRegressor(squared_slack.primal).fit(ROWS, TARGET)


def test_solve_gives_the_centre_and_the_squared_radius_of_a_ball():
    found = solve(PROBLEMS["ball"], X=[[5, 1], [9, 1], [7, 2], [8, 0]]).variables
    assert_allclose([*found["c"], found["R"]], [7, 1, 4], atol=1e-6)
