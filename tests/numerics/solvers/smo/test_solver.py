"""The solver on general box problems, checked by their KKT conditions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from numerics.solvers.smo import (
    BoxProblem,
    DenseGram,
    FeatureGram,
    PrecisionError,
    Settings,
    solve_box,
)


def random_problem(random, points, blocks, equality):
    size = points * blocks
    lower = random.choice([-np.inf, -1, 0, 0.2], size)
    upper = random.choice([0.2, 1, 30, np.inf], size)
    # Curvature wherever a bound is missing keeps the optimum finite.
    diagonal = np.where(np.isinf(upper - lower), 0.1, random.choice([0, 0.5], size))
    weights = random.choice({"none": [0], "some": [0, -2, 1], "all": [-0.5, 1, 3]}[equality], size)
    total = (
        None if equality == "none" else weights @ np.clip(random.normal(size=size), lower, upper)
    )
    expansion, linear = random.choice([-1, 0, 1, 2.0], size), random.normal(size=size)
    point = np.arange(size) % points
    return BoxProblem(point, expansion, diagonal, linear, 1.0 * weights, lower, upper, total, 3.0)


def assert_solved(problem, features, solution, tolerance):
    a, rows = solution.multipliers, features[problem.point] * problem.expansion[:, None]
    curved = rows @ (a @ rows) + problem.diagonal * a
    slope = curved + problem.linear + solution.equality_multiplier * problem.equality
    assert ((problem.lower <= a) & (a <= problem.upper)).all()
    assert problem.equality @ a == pytest.approx(problem.total or 0, abs=1e-8)
    assert slope[a < problem.upper].min(initial=0) > -tolerance
    assert slope[a > problem.lower].max(initial=0) < tolerance
    assert solution.objective == pytest.approx(3 - a @ (curved / 2 + problem.linear))
    assert solution.converged


@pytest.mark.parametrize("equality", ["none", "some", "all"])
@given(st.integers(0, 9999), st.integers(1, 30), st.integers(1, 3), st.booleans())
def test_small_problems_are_solved_almost_exactly(equality, seed, points, blocks, dense):
    random = np.random.default_rng(seed)
    problem = random_problem(random, points, blocks, equality)
    features = random.normal(size=(points, 4)) * 10.0 ** random.integers(-1, 3, 4)
    gram = DenseGram(features @ features.T) if dense else FeatureGram(features)
    assert_solved(problem, features, solve_box(problem, gram, Settings()), 1e-6)


@pytest.mark.parametrize("equality", ["none", "some", "all"])
@threadpool_limits.wrap(1)  # BLAS threads spin when tests run side by side.
def test_large_problems_are_solved_by_working_sets(equality):
    random = np.random.default_rng(0)
    problem, features = random_problem(random, 550, 2, equality), random.normal(size=(550, 5))
    assert_solved(problem, features, solve_box(problem, FeatureGram(features), Settings()), 3e-3)


def flat_problem(lower, upper, total):
    ones = np.ones(2)
    problem = BoxProblem(
        np.arange(2), ones, 0 * ones, -ones, ones, lower * ones, upper * ones, total
    )
    return solve_box(problem, DenseGram(np.zeros((2, 2))), Settings())


def test_an_unbounded_problem_is_refused():
    with pytest.raises(PrecisionError, match="without bound"):
        flat_problem(0, np.inf, None)


@pytest.mark.parametrize("arguments", [(1, 0, None), (0, 1, 3.0)])
def test_an_infeasible_problem_is_refused(arguments):
    with pytest.raises(ValueError, match="no feasible point"):
        flat_problem(*arguments)
