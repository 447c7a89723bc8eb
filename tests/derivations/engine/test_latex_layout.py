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
