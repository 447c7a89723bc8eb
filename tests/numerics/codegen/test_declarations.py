"""Generated code refuses arguments for which its formula was not derived."""

import numpy as np
import pytest
import sympy

from derivations.engine.notation import domains as d
from derivations.engine.notation import words as e
from numerics.codegen import Formula, to_function

n, K = e.sizes("n K")
(i,) = e.indices("i", n)
s, u, w = e.vector("s", K), e.vector("u", n), e.vector("w", n)
SCORES = [10, 20, 30]


def function(expression, **arguments):
    return to_function("f", Formula(arguments, expression))


@pytest.mark.parametrize("label", [0, -1, 4, 1.5, np.nan])
def test_a_label_runs_from_one_to_the_number_of_classes(label):
    y = e.vector("y", n, d.labels(K))
    total = function(e.Sum(s[y[i]], i), s=s, y=y)
    assert total(SCORES, [1, 3]) == 40
    with pytest.raises(ValueError, match=r"y holds .* from 1 to 3"):
        total(SCORES, [1, label])
    with pytest.raises(ValueError, match="row holds"):
        function(u[i], u=u, row=i)(SCORES, label)


@pytest.mark.parametrize(
    ("domain", "inside", "outside"),
    [
        (d.SIGN, [-1, 1], [0, 2]),
        (d.BINARY, [0, 1], [-1, 0.5]),
        (d.POSITIVE, [1e-300, 5], [0, -1]),
        (d.NONNEGATIVE, [0, 5], [-1e-300]),
        (d.COUNT, [0, 7], [-1, 0.5]),
        (d.between(0, 1), [0, 1], [-0.1, 1.1]),
        (d.between(0, 1, strictly=True), [0.5], [0, 1]),
    ],
)
def test_entries_are_held_to_their_domain(domain, inside, outside):
    y = e.vector("y", n, domain)
    whole, entry = function(e.Sum(y[i], i), y=y), function(2 * y[i], y=y[i])
    assert whole(inside) == sum(inside)
    for value in outside:
        with pytest.raises(ValueError, match="y holds"):
            whole([*inside, value])
        with pytest.raises(ValueError, match="y holds"):
            entry(value)


@pytest.mark.parametrize(
    ("fact", "inside", "outside"),
    [
        ("positive", 2, 0),
        ("negative", -2, 0),
        ("nonnegative", 0, -1),
        ("nonpositive", 0, 1),
        ("nonzero", -1, 0),
        ("integer", -3, 0.5),
        ("even", 4, 3),
        ("odd", -3, 4),
    ],
)
def test_a_sympy_symbol_is_held_to_its_assumptions(fact, inside, outside):
    x = sympy.Symbol("x", **{fact: True})
    size = function(sympy.sqrt(x**2), x=x)
    assert size(inside) == abs(inside)
    with pytest.raises(ValueError, match=f"x holds .* must be {fact}"):
        size([inside, outside])


@pytest.mark.parametrize(
    ("structure", "inside", "outside"),
    [
        ("symmetric", [[0, 1], [1, 0]], [[0, 1], [2, 0]]),
        ("semidefinite", [[1, 1], [1, 1]], [[0, 1], [1, 0]]),
        ("definite", [[2, 1], [1, 2]], [[1, 0], [0, 0]]),
    ],
)
def test_a_matrix_is_held_to_its_structure(structure, inside, outside):
    A = e.matrix("A", n, n, structure=structure)
    trace = function(e.trace(A), A=A)
    assert trace(inside) == np.trace(inside)
    with pytest.raises(ValueError, match=f"A is declared as {structure}"):
        trace(outside)


def test_sizes_must_agree():
    pair = e.vector("a", 2)
    with pytest.raises(ValueError, match=r"w has shape \(1,\), where its size n should be 3"):
        function(u + w, u=u, w=w)(SCORES, [1])
    with pytest.raises(ValueError, match="u has shape"):
        function(e.Sum(u[i], i) / n, u=u, n=n)(SCORES, 2)
    with pytest.raises(ValueError, match="a has shape"):
        function(pair.T @ pair, a=pair)(SCORES)


def test_a_computed_subscript_does_not_count_from_the_end():
    with pytest.raises(ValueError, match="subscript is 0"):
        function(e.Sum(u[i - 1], i), u=u)(SCORES)


def test_an_argument_cannot_take_the_name_of_a_line():
    with pytest.raises(ValueError, match="cannot be a name"):
        function(u, part1=u)
