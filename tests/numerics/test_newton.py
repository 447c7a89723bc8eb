import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import (
    Abs,
    Eq,
    Max,
    Piecewise,
    Rational,
    atan,
    cos,
    exp,
    expand,
    log,
    sin,
    sqrt,
    tan,
    tanh,
)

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
        ([expand((x - 1) ** 3)], [3], [1], 0),
        ([expand((x - Rational(1, 3)) ** 6)], [1], [1 / 3], 0),
        ([(x**2 - 2) ** 2], [1], [np.sqrt(2)], 0),
        ([x - sin(x)], [1], [0], 0),
        ([x**2 - 0.2 * x + 0.01], [1], [0.1], 0),
        ([expand((x - 0.1) ** 2 * (x - 5))], [1], [0.1], 1e-7),
        ([expand((x - 1.1) ** 3)], [2.1], [1.1], 1e-4),
        ([Abs(x - Rational(1, 3))], [1], [1 / 3], 0),
        ([Max(x, 0)], [-3.7], [-3.7], 0),
        ([sqrt(x**2 - 2) ** 3], [2], [np.sqrt(2)], 0),
        ([Piecewise((x - 1, x >= 1), (5, True))], [3], [1], 0),
        ([1 - tanh(x) - Rational(2, 10**30)], [1], [15 * np.log(10)], 1e-15),
        ([x + exp(-200 * x) - 1], [2], [1], 0),
        ([x**2, y**2 - 2], [0, np.sqrt(2)], [0, np.sqrt(2)], 0),
        ([(x - 1) ** 2, (y - 2) ** 3], [3, 3], [1, 2], 0),
        ([x**2 + y**2 - 1, y - 1], [1, 1], [0, 1], 0),
        ([x + y - 1, 2 * x + 2 * y - 2], [0.3, 0.7], [0.3, 0.7], 0),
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
        ([1 - tanh(x)], [15], DivergenceError, "asymptote"),
        ([1 - tanh(x), y - 2], [1, 1], DivergenceError, "diverges"),
        ([x / (x + 1) - 1], [1], DivergenceError, "diverges"),
        ([sqrt(x**2 + 1) - x], [1], DivergenceError, "diverges"),
        ([exp(-exp(x))], [1e18], DivergenceError, "infinite"),
        ([1 - cos(x) + Rational(1, 10**20)], [1], NewtonError, "no root there"),
        ([1 - cos(x) + exp(-300)], [1], NewtonError, "no root there"),
        ([x**2 + y**2 - 1, y - 1 - Rational(1, 10**20)], [1, 1], NewtonError, "no root there"),
        ([sin(x) / x - 1], [1], NewtonError, "no root there"),
        ([(1 - sin(x)) / cos(x)], [1], NewtonError, "no root there"),
        ([Piecewise(((x - 1) ** 2, x > 1), (1, True))], [3], NewtonError, "no root there"),
        ([Piecewise(((x - 1) ** 2, x > 1))], [3], NewtonError, "no root there"),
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


@pytest.mark.parametrize(
    ("fact", "equation", "root"),
    [
        ("positive", x**2 - 4, 2),
        ("positive", x - 1e-30, 1e-30),
        ("positive", x**2 + 3 * x + 2, None),
        ("positive", 1 - cos(x), None),
        ("nonnegative", 1 - cos(x), 0),
        ("negative", x**2 - 4, None),
        ("integer", sin(sympy.pi * (x + 2) / 4), 2),
        ("integer", x**2 - 2, None),
        ("integer", x - 2 - Rational(1, 10**20), None),
        ("odd", x**2 - 4, None),
    ],
)
def test_a_root_meets_its_symbols_assumptions(fact, equation, root):
    unknown = sympy.Symbol("u", **{fact: True})
    if root is None:
        with pytest.raises(DivergenceError, match="u is declared"):
            find_root(equation.subs(x, unknown), unknown, 1.5)
    else:
        assert find_root(equation.subs(x, unknown), unknown, 1.5).root == root
