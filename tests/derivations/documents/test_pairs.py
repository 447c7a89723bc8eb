"""Published mistakes are refuted, and their corrections hold."""

from functools import cache
from pathlib import Path

import pytest

from derivations.documents.checker import check_file

PAIRS = Path(__file__).parent / "pairs"
NAMES = sorted(path.name.removesuffix(".right.md") for path in PAIRS.glob("*.right.md"))


@cache
def judgements(name, kind):
    return [finding.judgement for finding in check_file(PAIRS / f"{name}.{kind}.md").findings]


@pytest.mark.parametrize("name", NAMES)
def test_the_mistake_is_refuted_with_its_grounds(name):
    refuted = [one for one in judgements(name, "wrong") if one.verdict == "refuted"]
    assert refuted
    assert all(one.counterexample or one.detail for one in refuted)


@pytest.mark.parametrize("name", NAMES)
def test_every_claim_in_the_correction_is_proved(name):
    assert {one.verdict for one in judgements(name, "right")} == {"proved"}


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("factorisation-entry-derivative", "change the sign of"),
        ("least-squares-gradient", r"write \frac{1}{m} A"),
        ("svm-lagrangian-slack", r"write \gamma_n for \gamma_i"),
        ("adam-bias-geometric-sum", "^{t - 1}"),
        ("matern-five-halves-kernel", "write l^2 for l"),
    ],
)
def test_the_edit_that_repairs_it_is_suggested(name, edit):
    (finding,) = check_file(PAIRS / f"{name}.wrong.md").findings
    assert edit in finding.judgement.suggestion


def test_a_stray_index_is_named():
    (judgement,) = judgements("kernel-expansion-index-ja", "wrong")
    assert "k is free on the right only" in judgement.detail


def test_a_counterexample_is_small_enough_to_redo_by_hand():
    (judgement,) = judgements("least-squares-gradient", "wrong")
    values = judgement.counterexample.values
    assert int(values["m"]) * int(values["n"]) <= 2
    assert "." not in "".join(values.values())
