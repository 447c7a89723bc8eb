"""A slip in the Newton, SMO or kernels chapter changes both its page and its solver."""

import warnings

import numpy as np
import pytest
import sympy

from derivations import book
from derivations.engine import Chapter
from numerics.codegen import Loop
from numerics.newton import find_root
from numerics.svm import SVC

x, y = sympy.symbols("x y")
ROWS = np.random.default_rng(0).normal(size=(20, 3))
LABELS = ROWS[:, 0] * ROWS[:, 1] > 0


def shown(module):
    return [str(entry) for entry in Chapter.of(vars(module), "chapter").entries.values()]


def assert_changes(rewrite, compute, chapter, old, new):
    page, before = shown(book.module(chapter)), compute()
    assert shown(rewrite(chapter, old, new)) != page
    after = compute()
    assert before.shape != after.shape or np.abs(after - before).max() > 1e-6


@pytest.mark.parametrize(
    ("old", "new", "unknowns"),
    [
        ("x - equation(x) / derivative(x)", "x - equation(x) / derivative(x) / 2", [x]),
        ('"x_+", improved(f)', '"x_+", (x + improved(f)) / 2', [x]),
        ('"v_+", v - inverse(J) @ residual', '"v_+", v - inverse(J) @ residual / 2', [x, y]),
        ("epsilon * abs(v[j])", "10**12 * epsilon * abs(v[j])", [x, y]),
    ],
)
def test_find_root_runs_the_newton_chapter(rewrite, old, new, unknowns):
    def path():
        return find_root([each**2 - 2 for each in unknowns], unknowns, [9] * len(unknowns)).path

    assert_changes(rewrite, path, "newton", old, new)


def early_fit(**options):
    with warnings.catch_warnings(action="ignore"):
        model = SVC(C=10, max_iter=8, **options).fit(ROWS, LABELS)
    return np.append(model.decision_function(ROWS), model.duality_gap_)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("_falling - _rising", "(_falling - _rising) / 2"),
        ("_ii + _kk - 2 * _ik", "_ii + _kk - _ik"),
        ("sympy.Min(_delta / _eta, _room)", "sympy.Min(_delta / _eta, _room / 20)"),
        ("_delta**2 / (2 * _eta)", "_delta**2 * _eta"),
        ("_g + _t * (_hi - _hk)", "_g + _t * (_hi - _hk) / 2"),
        ("-(_low + _high) / 2", "-(_low + _high)"),
        ("-_g * _t - _d", "-2 * _g * _t - _d"),
    ],
)
def test_the_machine_runs_the_smo_chapter(rewrite, monkeypatch, old, new):
    # Compiling each mutant would take seconds.
    monkeypatch.setattr(Loop, "has_earned", lambda *_, **__: False)
    assert_changes(rewrite, early_fit, "smo", old, new)


@pytest.mark.parametrize(
    ("kernel", "old", "new"),
    [
        ("linear", "linear = dot", "linear = dot + dot**3"),
        ("poly", "(gamma * dot + coef0) **", "(gamma * dot + coef0 + 1) **"),
        ("rbf", "-gamma * distance**2", "-gamma * distance"),
        ("sigmoid", "tanh(gamma * dot + coef0)", "tanh(gamma * dot / 2 + coef0)"),
        ("rbf", "1 / (_width * _variance)", "2 / (_width * _variance)"),
    ],
)
def test_the_machine_runs_the_kernels_chapter(rewrite, kernel, old, new):
    assert_changes(rewrite, lambda: early_fit(kernel=kernel), "kernels", old, new)
