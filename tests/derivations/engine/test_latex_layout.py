"""LaTeX that reads as a textbook's, and still says what the term says."""

import pytest

from derivations.engine import (
    Sum,
    erf,
    function,
    indices,
    latex,
    matrix,
    norm,
    scalar,
    sizes,
    vector,
)

(n,) = sizes("n")
(i,) = indices("i", n)
a, b, v, A = scalar("a"), scalar("b"), vector("v", n), matrix("A", n, n)
ramp = function("ramp", [a], a + 1)


@pytest.mark.parametrize(
    ("term", "printed"),
    [
        (erf(a / b) / 2, r"\frac{1}{2} \operatorname{erf}\left(\frac{a}{b}\right)"),
        ((1 + a / b) / 2, r"\frac{1 + \frac{a}{b}}{2}"),
        ((Sum(v[i], i) / 2) * a, r"\left(\frac{1}{2} \sum_{i=1}^{n} v_{i}\right) a"),
        (2 * (a / 3), r"2 \cdot \frac{a}{3}"),
        ((a * b) * (a * b), r"a b \cdot a b"),
        (b * ramp(a), r"b \operatorname{ramp}(a)"),
        (v.T @ (A + A) @ v, r"v^{\top} (A + A) v"),
        (norm(v / 2), r"\left\lVert \frac{v}{2} \right\rVert"),
    ],
)
def test_layout(term, printed):
    assert latex(term) == printed


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("a<b", "a{<}b"),
        ("R&D", r"R{\&}D"),
        (r"\hat{R}\&D", r"\hat{R}{\&}D"),
        ("x_{t<0.5}", "x_{t{<}0.5}"),
        ("cost$", r"\mathrm{cost}{\$}"),
        ("top5%", r"\mathrm{top}5{\%}"),
        ("x_a_b", r"x_{a{\_}b}"),
    ],
)
def test_a_name_keeps_its_signs(name, printed):
    assert latex(scalar(name)) == printed


def test_names_that_differ_by_a_sign_print_differently_and_can_be_typeset():
    mathml = pytest.importorskip("numerics.typesetting.markup").mathml
    printed = [latex(scalar(f"a{sign}b")) for sign in ["", *"!#$%&*+,-./:;<=>?@[]|~≤×"]]
    assert len(set(map(mathml, printed))) == len(printed)
