"""Writing formulas down, and printing them."""

import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from derivations import logistic
from derivations.engine import (
    Derivation,
    Eq,
    Sum,
    as_term,
    at_least,
    at_most,
    check_claim,
    diff,
    equals,
    indices,
    latex,
    matrix,
    scalar,
    sizes,
    substitute,
    text,
    to_sympy,
    vector,
)
from derivations.engine.algebra.intervals import Interval

n, p = sizes("n p")
i, k = indices("i k", n)
X, w, r, a, b = matrix("X", n, p), vector("w", p), vector("r", n), scalar("a"), scalar("beta")


def test_terms_stay_in_the_order_they_were_written():
    assert (text(b + a - 1), text(a + b - 1)) == ("β + a − 1", "a + β − 1")


def test_named_quantities_stay_names():
    assert text(logistic.hessian.result) == "Xᵀ W X"
    assert latex(logistic.hessian.result) == r"X^{\top} W X"
    assert logistic.hessian.result._repr_latex_() == r"$X^{\top} W X$"
    assert r"\begin{aligned}" in logistic.hessian._repr_markdown_()


@pytest.mark.parametrize(
    ("term", "printed"),
    [
        (a - (b - 1), "a − (β − 1)"),
        (Sum(r[i], i) * a, "(Σᵢ rᵢ) a"),
        (a / (b * a), "a/(β a)"),
        ((-a) ** 2, "(−a)²"),
        ((X @ w).T, "(X w)ᵀ"),
        (r * r, "r ⊙ r"),
        (X[i].T @ w, "xᵢᵀ w"),
        (diff(r[i] * a, a), "∂/∂a (rᵢ a)"),
    ],
)
def test_brackets_keep_the_meaning(term, printed):
    assert text(term) == printed


def test_substitution_captures_no_index():
    swapped = substitute(Sum(r[i] * r[k], i), {k: i})
    assert check_claim(Eq(swapped, r[i] * Sum(r[k], k))).verdict == "proved"


def test_a_string_is_never_evaluated():
    with pytest.raises(TypeError, match="expected a term"):
        as_term("__import__('os')")


def test_a_decimal_is_exact():
    assert check_claim(Eq(0.1 * a + 0.2 * a, 0.3 * a)).verdict == "proved"


def test_a_title_or_a_name_stays_text_in_every_format():
    hostile = scalar("a$<b>")
    derivation = Derivation("<b>$1 & 5%</b>", hostile, equals(hostile, r"\input{x} *y*"))
    assert "<b>" not in derivation.export("markdown")
    assert r"\input{x}" not in derivation.export("latex")


def test_a_term_survives_pickling():
    assert pickle.loads(pickle.dumps(logistic.L)) == logistic.L


def test_slips_of_python_are_named():
    with pytest.raises(TypeError, match="two conditions"):
        _ = 0 <= a <= 1
    with pytest.raises(TypeError, match="Eq"):
        Derivation("t", a, equals(a, "r"), assuming=[a == b])
    with pytest.raises(ValueError, match="up and down"):
        Derivation("t", a, at_least(b, "r"), at_most(a, "r"))


x, y = sympy.symbols("x y", real=True)
expressions = st.recursive(
    st.sampled_from([x, y, sympy.Integer(2), sympy.Rational(-1, 3)]),
    lambda parts: st.one_of(
        st.builds(lambda u, v: u - v, parts, parts),
        st.builds(lambda u, v: u * v, parts, parts),
        st.builds(lambda u, v: u / (1 + v**2), parts, parts),
        st.builds(sympy.exp, parts),
    ),
    max_leaves=5,
)


@given(expressions)
def test_sympy_expressions_come_back_with_the_same_value(expression):
    point = {x: sympy.Rational(1, 3), y: sympy.Rational(-2, 7)}
    back = to_sympy(as_term(expression))
    assert float(back.subs(point)) == pytest.approx(float(expression.subs(point)))


numbers = st.integers(-4, 4).map(Fraction)


@st.composite
def members(draw):
    """An interval, and a number in it."""
    lower, value, upper = sorted(draw(st.tuples(numbers, numbers, numbers)))
    lower = draw(st.sampled_from([lower, -float("inf")]))
    return Interval(
        lower, upper, lower < value and draw(st.booleans()), value < upper and draw(st.booleans())
    ), value


def holds(interval, value):
    above = interval.lower < value or (interval.lower == value and not interval.open_below)
    return above and (
        value < interval.upper or (value == interval.upper and not interval.open_above)
    )


@given(members(), members(), st.sampled_from([-3, -2, -1, 1, 2, 3]))
def test_interval_arithmetic_encloses_the_true_value(first, second, exponent):
    (one, u), (other, v) = first, second
    assert holds(one + other, u + v)
    assert holds(one * other, u * v)
    assert holds(one | other, v)
    assert u == 0 or holds(one**exponent, u**exponent)
