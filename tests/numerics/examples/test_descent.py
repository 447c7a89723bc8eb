"""The gradient descent chapter's steps and bounds, against hand-coded ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit

from derivations import descent as chapter
from numerics.examples.descent import Problem
from numerics.examples.tools.formulas import lambdified


def problem(seed):
    generator = np.random.default_rng(seed)
    n, p = generator.integers(1, 12), generator.integers(1, 5)
    X, y = generator.normal(size=(n, p)) * 3, generator.choice([-1.0, 1], n)
    return X, y, generator.uniform(0.1, 3)


@given(st.integers(0, 1000))
def test_the_steps_are_the_hand_coded_ones(seed):
    X, y, strength = problem(seed)
    L, w = np.linalg.norm(X, 2) ** 2 / 4 + strength, np.zeros(X.shape[1])
    for _ in range(5):
        w = w - (strength * w - X.T @ (y * expit(-y * (X @ w)))) / L
    assert Problem(X, y, strength).descent(5)[-1] == pytest.approx(w)


@given(st.integers(0, 1000))
def test_both_proved_bounds_hold_along_a_run(seed):
    X, y, strength = problem(seed)

    def objective(w):
        return np.logaddexp(0, -y * (X @ w)).sum() + strength / 2 * w @ w

    solver = Problem(X, y, strength)
    best = minimize(objective, solver.start, tol=1e-12)
    errors = np.array([objective(w) for w in solver.descent(20)]) - best.fun
    slow = lambdified(
        chapter.sublinear.result.right, L=chapter.L, start=chapter.start, a=chapter.a, k=chapter.k
    )
    assert all(errors[k] <= slow(solver.L, solver.start, best.x, k) + 1e-9 for k in range(1, 21))
    assert np.all(errors[1:] <= (1 - strength / solver.L) * errors[:-1] + 1e-9)
