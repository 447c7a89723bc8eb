import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Abs, Max, Min, Piecewise, Rational, exp, log, sqrt

from numerics.codegen import Formula, to_function
from numerics.codegen.functions import ELEMENTARY

a, b = sympy.symbols("a b", real=True)
whole = sympy.Symbol("k", integer=True)


def function_of(expression):
    return to_function("f", Formula({"y": a, "z": b}, expression))


def _combine(parts):
    pairs = st.tuples(parts, parts)
    operations = [
        lambda u, v: u - v,
        lambda u, v: -u * v,
        lambda u, v: u / (1 + v**2),
        lambda u, v: u**3 / sqrt(2 + Abs(v)) ** 3,
        lambda u, v: Max(u, v) - Min(u, 1),
        lambda u, v: Rational(2, 3) ** sympy.tanh(u) * log(1 + v**2),
        lambda u, v: Piecewise((u, (a > b) | ((a < 0) & (b < 1))), (v, True)),
    ]
    return st.builds(lambda operation, pair: operation(*pair), st.sampled_from(operations), pairs)


leaves = st.sampled_from([a, b, a * b, sympy.pi, Rational(-7, 3), sympy.E * b])


@given(st.recursive(leaves, _combine, max_leaves=4), st.sampled_from([-1.25, 0.5, 2.0]))
def test_both_forms_compute_what_sympy_does(expression, y):
    expected = pytest.approx(float(expression.subs({a: y, b: 0.75})), rel=1e-11, abs=1e-13)
    function = function_of(expression)
    assert function(y, 0.75) == expected
    assert function.scalar().define(ELEMENTARY)(y, 0.75) == expected


def test_constants_broadcast_and_no_result_is_an_argument():
    z = np.arange(3.0)
    constant, same, again = function_of((sympy.Integer(2), b, b))(np.zeros((2, 1)), z)
    np.testing.assert_array_equal(constant, np.full((2, 3), 2.0))
    assert not np.shares_memory(same, again)
    assert not np.shares_memory(function_of(b)(0, z), z)


def test_floats_keep_every_digit_and_integers_do_not_wrap():
    assert function_of(sympy.Float(1 / 3) * b)(0, 1) == 1 / 3
    assert function_of(b**3)(0, np.array([3_000_000])) == 2.7e19
    assert function_of(exp(-Rational(10**30, 7) * b))(0, 1) == 0


@pytest.mark.parametrize("degree", range(-2, 8))
def test_whole_powers(degree):
    power = to_function("f", Formula({"z": b, "degree": whole}, b**whole))
    z = np.array([-1.5, 2.0])
    np.testing.assert_allclose(power(z, degree), z**degree)


def test_float32_stays_float32():
    function = function_of(sqrt(2) * exp(-a * b) / 3)
    assert function(np.float64(0.5), np.ones(2, np.float32)).dtype == np.float32
    assert function(np.ones(2), np.ones(2, np.float32)).dtype == np.float64


def test_the_source_is_readable_and_holds_no_name_of_the_users():
    first, second = sympy.symbols("e np")
    odd = sympy.Symbol("it's (x)")
    formula = Formula({"y": first, "z": second, "gamma": odd}, exp(-odd * second) + sympy.E * first)
    function = to_function("kernel", formula)
    assert function.source.startswith("def kernel(y, z, gamma):\n    return ")
    assert "np.exp(-gamma * z)" in function.source
    assert function(10, 0, 1) == 10 * np.e + 1


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (a + sympy.Symbol("c"), "uses c"),
        (sympy.Symbol("a"), "uses a"),
        (sympy.Function("exp")(a), "undefined function"),
        (sympy.I * a, "not a real number"),
        (sympy.zeta(a), "zeta cannot"),
        ("a + b", "a \\+ b"),
    ],
)
def test_what_has_no_numeric_meaning_is_refused(expression, message):
    with pytest.raises(ValueError, match=message):
        function_of(expression)


def test_a_function_that_numba_lacks_has_only_a_numpy_form():
    function = function_of(sympy.besselj(0, b))
    assert function(0, 0) == 1
    assert not function.compilable
    with pytest.raises(ValueError, match="Numba"):
        function.scalar()
