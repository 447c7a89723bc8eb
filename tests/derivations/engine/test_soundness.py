"""Nothing false is proved. The prover runs alone here; the evaluator only judges it afterwards."""

import random
from collections import Counter
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations import book
from derivations.engine import (
    BINARY,
    POSITIVE,
    SIGN,
    Derivation,
    Eq,
    Mistake,
    Ne,
    Product,
    Sum,
    as_term,
    cases,
    diag,
    diff,
    exp,
    identity,
    indicator,
    indices,
    inverse,
    log,
    matrix,
    maximum,
    scalar,
    sizes,
    sqrt,
    substitute,
    tanh,
    trace,
    unknown,
    vector,
)
from derivations.engine.algebra.prover import prove
from derivations.engine.evaluator.search import search
from derivations.engine.notation import terms as t
from tests.derivations.engine.mutants import mutants


def is_refused(claim, assumptions=(), points=8, widely=True):
    """True if the prover finds no proof. If it finds one, the claim must hold."""
    if not prove(claim, assumptions, seconds=0.25):
        return True
    found = search(claim, assumptions, points=points, widely=widely).counterexample
    assert found is None, f"proved {claim} assuming {assumptions}, but {found}"
    return False


def steps_of(name):
    for entry in book.load(name).entries.values():
        if isinstance(entry, Derivation) and not isinstance(entry, Mistake):
            yield from ((claim, entry.assumptions) for claim in entry.claims)


@pytest.mark.parametrize("name", book.CHAPTERS)
def test_no_mutant_of_any_step_is_proved_unless_it_is_true(name, exhaustive):
    generator, refused = random.Random(name), Counter()
    for claim, assumptions in steps_of(name):
        by_kind = sorted(mutants(claim, assumptions), key=lambda mutant: mutant[0])
        for kind, group in groupby(by_kind, key=lambda mutant: mutant[0]):
            listed = list(group)
            for _, *mutant in listed if exhaustive else [generator.choice(listed)]:
                refused[kind] += is_refused(*mutant, points=3, widely=exhaustive)
    assert refused["sign"] and refused["factor"]


(n,) = sizes("n")
i, k = indices("i k", n)
a, q = scalar("a"), scalar("q", POSITIVE)
x, y, flag = vector("x", n), vector("y", n, SIGN), vector("t", n, BINARY)
A, S = matrix("A", n, n), matrix("S", n, n, structure="symmetric")
f = unknown("f", [scalar("s")])
LEAVES = [a, q, n, x[i], x[k], y[i], flag[k], A[i, k], A[k, i], S[k, i], identity(n)[i, k], x[1]]
LEAVES += [as_term(1), as_term(2), trace(A @ S), (inverse(A) @ x)[i], (A @ diag(x) @ y)[k]]
UNARY = [
    exp,
    log,
    sqrt,
    tanh,
    abs,
    f,
    lambda u: -u,
    lambda u: u**2,
    lambda u: 1 / u,
    lambda u: 1 / (1 + exp(u)),
    lambda u: Sum(u, i),
    lambda u: Sum(u, k),
    lambda u: Sum(u, k, where=Ne(k, i)),
    lambda u: Product(u, i),
    lambda u: diff(u, x[i]),
    lambda u: diff(u, a),
    lambda u: diff(u, A[k, i]),
    lambda u: maximum(0, u),
    lambda u: indicator(u >= 0),
    lambda u: indicator(Eq(u, 0)),
]
BINARY_OPERATIONS = [
    lambda u, v: u + v,
    lambda u, v: u - v,
    lambda u, v: u * v,
    lambda u, v: u / v,
    lambda u, v: cases((u, v > 0), otherwise=v),
]

# Laws and non-laws alike: whether an instance is true depends on its indices, signs and domains.
PATTERNS = [
    lambda u, v: Eq(Sum(u * v, i), u * Sum(v, i)),
    lambda u, v: Eq(Sum(u + v, i), Sum(u, i) + n * v),
    lambda u, v: Eq(Sum(u * v, i, k), Sum(substitute(u, {i: k, k: i}) * v, k, i)),
    lambda u, v: Eq(Sum(u, i) * Sum(v, k), Sum(u * v, i, k)),
    lambda u, v: Eq(Sum(identity(n)[i, k] * u, k) + v, substitute(u, {k: i}) + v),
    lambda u, v: Eq(diff(u * v, x[i]), diff(u, x[i]) * v + u * diff(v, x[i])),
    lambda u, v: Eq(diff(Sum(u, i), x[i]) * v, diff(u, x[i]) * v),
    lambda u, v: Eq(diff(Sum(exp(u) * v, k), a), Sum(exp(u) * (v * diff(u, a) + diff(v, a)), k)),
    lambda u, v: Eq(sqrt(u**2 * v**2), abs(u) * v),
    lambda u, v: Eq(log(u**2 * exp(v)), log(u**2) + v),
    lambda u, v: Eq(u**2 * v, v),
    lambda u, v: Eq(u / (u + v) + v / (u + v), 1),
    lambda u, v: Eq(maximum(u, v), u),
    lambda u, v: Eq(indicator(u > v) + indicator(v > u), 1),
    lambda u, v: Eq(log(Product(u, i)) + v, Sum(log(u), i) + v),
    lambda u, v: u * v >= 0,
    lambda u, v: u + v**2 > 0,
    lambda u, v: u <= v,
    Eq,
]


def random_term(generator, depth):
    if depth == 0 or generator.random() < 0.2:
        return generator.choice(LEAVES)
    if generator.random() < 0.6:
        return generator.choice(UNARY)(random_term(generator, depth - 1))
    parts = (random_term(generator, depth - 1) for _ in range(2))
    return generator.choice(BINARY_OPERATIONS)(*parts)


@pytest.mark.parametrize("pattern", range(len(PATTERNS)))
def test_no_false_random_claim_is_proved(pattern, exhaustive):
    generator = random.Random(pattern)
    for _ in range(60 if exhaustive else 8):
        claim = PATTERNS[pattern](random_term(generator, 2), random_term(generator, 2))
        if not is_refused(claim):
            for _, mutant, _ in generator.sample(list(mutants(claim, ())), 2):
                is_refused(mutant)


@settings(max_examples=40)
@given(st.randoms(use_true_random=False))
def test_renaming_and_reordering_never_hide_a_polynomial_identity(generator):
    factors = generator.choices([x[i], x[k], y[i], A[i, k], S[k, i], a], k=4)
    forward, backward = t.Multiply(tuple(factors)), t.Multiply(tuple(reversed(factors)))
    claim = Eq(Sum(forward, i, k), Sum(substitute(backward, {i: k, k: i}), i, k))
    assert prove(claim)
    assert not prove(Eq(claim.left, claim.right + A[1, 1]))


def test_the_judge_catches_an_unsound_prover(monkeypatch):
    monkeypatch.setitem(globals(), "prove", lambda *_, **__: True)
    with pytest.raises(AssertionError, match="proved"):
        is_refused(Eq(Sum(x[i], i) ** 2, Sum(x[i] ** 2, i)))
