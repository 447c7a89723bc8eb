"""Nothing false is proved. The prover runs alone here; the evaluator only judges it afterwards."""

import random
from collections import Counter
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations import book
from derivations.engine import (
    Derivation,
    Eq,
    Mistake,
    Sum,
    substitute,
)
from derivations.engine.algebra.prover import prove
from derivations.engine.evaluator.search import search
from derivations.engine.limits import time_limit
from derivations.engine.notation import terms as t
from tests.campaign.drawing import A, S, a, i, k, x, y
from tests.derivations.engine.mutants import mutants


def is_refused(claim, assumptions=(), points=8, widely=True, searching=False):
    """True if the prover finds no proof. If it finds one, the claim must hold."""
    if not prove(claim, assumptions, seconds=0.25, searching=searching):
        return True
    with time_limit(2):  # as in `check_claim`
        found = search(claim, assumptions, points=points, widely=widely).counterexample
    assert found is None, f"proved {claim} assuming {assumptions}, but {found}"
    return False


def steps_of(name):
    for entry in book.load(name).entries.values():
        if isinstance(entry, Derivation) and not isinstance(entry, Mistake):
            yield from (obligation for step in entry.obligations for obligation in step)


@pytest.mark.parametrize("name", book.CHAPTERS)
def test_no_mutant_of_any_step_is_proved_unless_it_is_true(name, exhaustive):
    generator, refused = random.Random(name), Counter()
    for claim, assumptions in steps_of(name):
        by_kind = sorted(mutants(claim, assumptions), key=lambda mutant: mutant[0])
        for kind, group in groupby(by_kind, key=lambda mutant: mutant[0]):
            listed = [mutant for _, *mutant in group]
            chosen = generator.choice(listed)
            for mutant in listed if exhaustive else [chosen]:
                # The search is slow to give up on a false claim, so it gets one of each kind.
                searching = exhaustive and mutant is chosen
                refused[kind] += is_refused(*mutant, 3, widely=exhaustive, searching=searching)
    assert refused["sign"] and refused["factor"]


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
