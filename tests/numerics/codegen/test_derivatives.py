"""`to_function` takes a derivative directly, and its code agrees with finite differences."""

import random

import numpy as np
import pytest

from derivations import engine as e
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free
from numerics.codegen import Formula, to_function
from numerics.testing import assert_matches
from tests.campaign.derivatives import problem

n, p = e.sizes("n p")
X, y, w = e.matrix("X", n, p), e.vector("y", n), e.vector("w", p)
residual = e.define("r", X @ w - y)
loss = e.norm(residual) ** 2
ARGUMENTS = {"X": X, "y": y, "w": w}
DATA = np.array([[1.0, 2], [3, 5], [0, -1]]), np.array([1.0, 0, 2]), np.array([0.5, -1])


def of_data(expression):
    return to_function("slope", Formula(ARGUMENTS, expression))(*DATA)


def test_a_derivative_and_a_derivation_give_the_hand_coded_gradient():
    rows, targets, weights = DATA
    expected = 2 * rows.T @ (rows @ weights - targets)
    assert of_data(e.diff(loss, w)) == pytest.approx(expected)
    assert of_data(e.derive(loss, w)) == pytest.approx(expected)
    step, hessian = of_data((w - e.diff(loss, w) / 10, e.derive(loss, w, w)))
    assert step == pytest.approx(weights - expected / 10)
    assert hessian == pytest.approx(2 * rows.T @ rows)


def test_a_name_or_a_derivative_can_be_an_argument():
    from_residuals = to_function("slope", Formula({"X": X, "r": residual}, e.diff(loss, w)))
    assert from_residuals(np.eye(2), [1, 3]) == pytest.approx([2, 6])
    gradient = e.diff(loss, w)
    step = to_function("step", Formula({"w": w, "g": gradient}, w - gradient))
    assert step([1, 1], [1, 3]) == pytest.approx([0, -2])


def test_a_zero_derivative_keeps_its_shape():
    assert of_data(e.diff(y.T @ X @ w, w, w)).tolist() == [[0, 0], [0, 0]]


def test_what_cannot_be_derived_is_refused():
    (i,) = e.indices("i", n)
    with pytest.raises(e.DerivativeError, match="maximum"):
        of_data(e.diff(e.Largest(residual[i], i), w))


def a_problem_in_variables(draw):
    while True:
        term, by = problem(draw, depth=2)
        is_defined = not any(isinstance(node, t.Unknown) for node in walk(term))
        if is_defined and isinstance(by[0], t.Variable):
            return term, by


@pytest.mark.parametrize("seed", range(25))
def test_the_code_of_a_random_derivative_matches_finite_differences(seed):
    term, by = a_problem_in_variables(random.Random(f"code {seed}"))
    formula = Formula({variable.name: variable for variable in free(term)}, e.diff(term, *by))
    assert_matches(to_function("slope", formula), formula, tails=False)
