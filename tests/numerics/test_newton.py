import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Abs, Eq, Max, atan, cos, exp, log, sin, sqrt, tan

from derivations import newton
from numerics.newton import (
    CycleError,
    DivergenceError,
    NewtonError,
    SingularJacobianError,
    find_root,
)

x, y = sympy.symbols("x y")


def test_the_circle_meets_the_line():
    found = find_root([Eq(x**2 + y**2, 1), x + y], [x, y], (3, 4))
    np.testing.assert_allclose(found.path[:2], [[3, 4], [-13, 13]])
    np.testing.assert_allclose(found.root, [-np.sqrt(0.5), np.sqrt(0.5)], rtol=1e-15)
    assert found.iterations == len(found.path) - 1 == 11


@given(st.integers(-60, 60))
def test_each_iterate_is_herons_and_the_root_is_right_at_any_scale(power):
    square = 2 * 10.0**power
    found = find_root(x**2 - square, x, 1)
    before = found.path[:-1]
    np.testing.assert_allclose(found.path[1:], (before + square / before) / 2, rtol=1e-14)
    np.testing.assert_allclose(found.root, np.sqrt(square), rtol=1e-15)


@pytest.mark.parametrize(
    ("equations", "start", "root", "error"),
    [
        ([x**2], [0], [0], 0),
        ([x**3], [1], [0], 0),
        ([sin(x)], [3], [np.pi], 1e-15),
        ([x - 5], [5], [5], 0),
        ([(x - 1) ** 2], [3], [1], 1e-13),
        ([sympy.expand((x - 1) ** 3)], [3], [1], 1e-4),
        ([log(1 + x) - 1e-9], [0.5], [1e-9], 1e-15),
        ([Abs(x) * x + Max(x, 0) - 6], [1], [2], 1e-15),
        ([x**2 + y - 4, sin(y) + x - 2], [2.2, 0.1], [2, 0], 1e-15),
        ([1e-20 * (x + 1e-20 * y - 2), x - 1e-20 * y], [0, 0], [1, 1e20], 1e-15),
    ],
)
def test_awkward_roots(equations, start, root, error):
    found = find_root(sympy.Matrix(equations), [x, y][: len(start)], start)
    np.testing.assert_allclose(found.root, root, rtol=error, atol=error)


@pytest.mark.parametrize(
    ("equations", "start", "error", "message"),
    [
        ([x**2 - 1], [0], SingularJacobianError, "singular at 0"),
        ([x + y - 1, 0.1 * x + 0.1 * y], [1, 2], SingularJacobianError, "singular"),
        ([exp(-(x**2))], [40], SingularJacobianError, "singular"),
        ([x**3 - 2 * x + 2], [0], CycleError, "cycle: 0 → 1 → 0"),
        ([x**3 - 2 * x + 2], [0.05], CycleError, "cycle"),
        ([atan(x)], [2], DivergenceError, "diverges"),
        ([x / sqrt(1 + x**2)], [2], DivergenceError, "diverges"),
        ([x * exp(-x)], [2], DivergenceError, "diverges"),
        ([1 / x], [1], DivergenceError, "diverges"),
        ([log(x)], [3], DivergenceError, "undefined"),
        ([x**2 + 1], [0.3], NewtonError, "no real root"),
        ([cos(x) + 2], [np.pi], NewtonError, "Newton"),
        ([tan(x)], [np.pi / 2], NewtonError, "Newton"),
    ],
)
def test_a_failure_names_its_cause_and_keeps_the_path(equations, start, error, message):
    with pytest.raises(error, match=message) as caught:
        find_root(equations, [x, y][: len(start)], start)
    np.testing.assert_array_equal(caught.value.path[0], start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("x - 1", x, 0), "SymPy expression"),
        ((x == 1, x, 0), "not a == b"),
        ((x, "x", 0), "SymPy symbol"),
        ((x - y, x, 0), "stray symbol.*y"),
        (([x - y], [x, y], [0, 0]), "square"),
        (([x, x], [x, x], [0, 0]), "twice"),
        ((x, x, [0, 0]), "start"),
        ((x, x, np.nan), "finite"),
        ((x, x, y), "start"),
        ((sympy.Function("f")(x), x, 0), "undefined function"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        find_root(*arguments)


def test_the_step_comes_from_the_chapter(monkeypatch):
    assert find_root(x - 8, x, 0).path[1] == 8
    monkeypatch.setattr(newton, "step", newton.step / 2)
    assert find_root(x - 8, x, 0).path[1] == 4
