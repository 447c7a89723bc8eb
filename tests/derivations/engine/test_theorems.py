"""Inequalities and matrix identities: proved with their assumptions, and not without."""

import pytest

from derivations.engine import Verdict, check_claim, for_all, norm
from derivations.engine.algebra.prover import prove
from derivations.engine.notation.terms import Relation
from tests.derivations.engine import theorems
from tests.derivations.engine.theorems import F, L, f, grad, s, smooth, t, x

THEOREMS = theorems.INEQUALITIES | theorems.EQUATIONS
OPPOSITE = {"≤": "≥", "≥": "≤", "<": ">", ">": "<"}


@pytest.mark.parametrize("name", THEOREMS)
def test_a_theorem_is_proved(name):
    claim, *assumptions = THEOREMS[name]
    assert check_claim(claim, assumptions, seconds=30).verdict == Verdict.PROVED


@pytest.mark.parametrize("name", theorems.INEQUALITIES)
def test_its_opposite_is_refuted(name):
    claim, *assumptions = THEOREMS[name]
    opposite = Relation(OPPOSITE[claim.kind], claim.left, claim.right)
    assert check_claim(opposite, assumptions, seconds=30).verdict == Verdict.REFUTED


@pytest.mark.parametrize("name", [name for name in THEOREMS if THEOREMS[name][1:]])
def test_no_assumption_can_be_dropped(name):
    claim, *assumptions = THEOREMS[name]
    for dropped in assumptions:
        kept = [each for each in assumptions if each is not dropped]
        assert not prove(claim, kept, seconds=0.2, searching=True)


@pytest.mark.parametrize(
    ("name", "ground"),
    [
        ("absolute value", "taking cases"),
        ("young, vectors", "a sum of squares"),
        ("cauchy-schwarz", "Cauchy-Schwarz"),
        ("gibbs", "the tangent bound"),
        ("jensen, exp", "Jensen"),
        ("an inverse's form", "semidefinite"),
        ("sylvester", "determinant lemma"),
        ("descent", "an assumption for all values"),
    ],
)
def test_the_verdict_names_what_the_proof_rests_on(name, ground):
    claim, *assumptions = THEOREMS[name]
    assert ground in check_claim(claim, assumptions).detail


def test_a_wrong_constant_is_refuted_with_a_function_that_meets_the_assumption():
    outcome = check_claim(F(x - grad(x) / L) <= F(x) - norm(grad(x)) ** 2 / L, [smooth])
    assert outcome.verdict == Verdict.REFUTED
    assert "↦" in outcome.counterexample.values["F"]


def test_a_claim_for_all_values_does_not_borrow_an_assumption_about_one():
    assert check_claim(for_all([t], t >= 0), [t >= 0]).verdict == Verdict.REFUTED
    assert check_claim(for_all([t], f(t + 1) >= 0), [for_all([s], f(s) >= 0)]).verdict == "proved"
