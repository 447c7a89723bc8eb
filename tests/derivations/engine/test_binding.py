"""No printed formula has a letter that is both free and bound, and renaming changes no value."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.engine import (
    Eq,
    Ne,
    Product,
    Sum,
    check_claim,
    define,
    diff,
    for_all,
    indices,
    latex,
    scalar,
    sizes,
    text,
    vector,
)
from derivations.engine.notation import terms as t
from derivations.engine.notation.measures import Integral
from derivations.engine.printing import LATEX, latex_terms, unambiguous
from derivations.engine.printing.context import definition

n, p = sizes("n p")
i, j, k = indices("i j k", n)
(other_i,) = indices("i", p)
a, b, x, y = vector("a", n), vector("b", p), scalar("x"), scalar("y")

# Each leaf shows its letter once, and each binder is in brackets, so that its reach can be read.
LEAVES = st.sampled_from([a[i], a[j], a[k], b[other_i], scalar("k"), scalar("j")])


def _grown(terms):
    binders = st.tuples(st.sampled_from([Sum, Product]), terms, st.sampled_from([i, j, k, other_i]))
    return st.one_of(
        st.builds(lambda first, second: t.Add((first, second)), terms, terms),
        binders.map(lambda parts: abs(parts[0](*parts[1:]))),
    )


TERMS = st.recursive(LEAVES, _grown, max_leaves=8)
TOKEN = re.compile(r"\\(?:sum|prod)_\{(?P<binds>\w'*)=1\}\^\{\w\}|\\[a-zA-Z]+|(?P<letter>[c-z]'*)")


def clashes(printed):
    """Read from the LaTeX alone: the letters that are free and bound, or are bound twice over."""
    free, bound, twice, reaches = set(), set(), set(), []
    for token in TOKEN.finditer(printed):
        if letter := token["binds"]:
            twice |= {letter} & set(reaches)
            bound.add(letter)
            reaches.append(letter)
        elif token[0] == r"\rvert":
            reaches.pop()
        elif token["letter"] and token["letter"] not in reaches:
            free.add(token["letter"])
    return free & bound | twice


def value(term, values):
    """At n = 2 and p = 3, by the rules of scope alone."""
    match term:
        case t.Add(terms):
            return sum(value(each, values) for each in terms)
        case t.Apply(_, (argument,)):
            return abs(value(argument, values))
        case t.Reduce(kind, body, index):
            total = int(kind == "product")
            for place in range(1, 3 if index.last == n else 4):
                each = value(body, values | {index: place})
                total = total * each if kind == "product" else total + each
            return total
        case t.Subscript(base, (index,)):
            return {a: (0, 2, 7), b: (0, 3, 11, 5)}[base][values[index]]
    return values[term]


def test_the_reader_of_the_latex_sees_a_clash():
    assert clashes(r"a_{i} + \lvert \sum_{i=1}^{n} a_{i} \rvert") == {"i"}
    assert clashes(r"\lvert \sum_{j=1}^{n} \lvert \prod_{j=1}^{n} a_{j} \rvert \rvert") == {"j"}


@settings(max_examples=300)
@given(TERMS, TERMS)
def test_no_letter_is_both_free_and_bound(left, right):
    assert not clashes(latex(Eq(left, right)))
    assert not clashes(" ".join(latex_terms(left)))
    assert not clashes(" = ".join(map(latex, unambiguous(left, right))))


@settings(max_examples=300)
@given(TERMS)
def test_renaming_changes_no_value(term):
    values = {i: 1, j: 2, k: 1, other_i: 3, scalar("k"): 13, scalar("j"): 17}
    (renamed,) = unambiguous(term)
    assert value(renamed, values) == value(term, values)
    assert unambiguous(renamed) == (renamed,)


hides_i, hides_k = define("u", a[i]), define("v", a[k])


@pytest.mark.parametrize(
    ("term", "printed"),
    [
        (diff(Sum(a[i] ** 2, i), a[i]), "∂/∂aᵢ (Σₖ aₖ²)"),
        (Sum(a[i], i) + Sum(a[i] ** 2, i), "Σᵢ aᵢ + Σᵢ aᵢ²"),
        (a[j] * Sum(a[j], j, where=Ne(j, k)), "aⱼ Σ_(l: l ≠ k) aₗ"),
        (Integral(x**2, x, t.ZERO, x), "∫_(0…x) t² dt"),
        (x + Integral(x * y, x, t.ZERO, t.ONE), "x + ∫_(0…1) t y dt"),
        (a[i] + Sum(hides_k * a[i], i), "aᵢ + Σⱼ v aⱼ"),
        (a[i] + Sum(hides_i, i), "aᵢ + Σₖ (u at i = k)"),
    ],
)
def test_only_a_clash_is_renamed(term, printed):
    assert text(term) == printed


def test_a_renamed_integral_is_the_same_integral():
    term = x + Integral(x * y, x, t.ZERO, x)
    assert check_claim(Eq(term, *unambiguous(term))).verdict == "proved"


def test_a_definition_and_a_quantifier_keep_their_letters_apart():
    total = define("c", Sum(a[i], i), i)
    assert definition(LATEX, total) == r"c_{i} := \sum_{k=1}^{n} a_{k}"
    assert list(map(text, unambiguous(x, for_all([x], x**2 >= 0)))) == ["x", "t² ≥ 0 for all t"]
