"""Prose and wide chains in LaTeX. `tests/site/browser` gives them to pdfLaTeX and to KaTeX."""

import pytest

from derivations.documents.checker import check_file
from derivations.engine import Derivation, equals, scalar
from derivations.engine.printing.prose import prose_in_formula, prose_in_latex


@pytest.mark.parametrize(
    ("prose", "in_text", "in_formula"),
    [
        ("over α, b", r"over \ensuremath{\alpha}, b", r"\text{over }{\alpha}\text{, b}"),
        ("x̄ₖ", r"\ensuremath{\bar{x} {}_{k}}", r"{\bar{x} {}_{k}}"),
        (
            "ℝ≈¾",
            r"\ensuremath{\mathbb{R} \approx \frac{3}{4}}",
            r"{\mathbb{R} \approx \frac{3}{4}}",
        ),
        ("5% café", r"5\% café", r"\text{5\% café}"),
    ],
)
def test_unicode_maths_in_prose_is_spelled(prose, in_text, in_formula):
    assert (prose_in_latex(prose), prose_in_formula(prose)) == (in_text, in_formula)


def test_a_long_sum_is_broken_into_rows_that_still_say_the_same(tmp_path):
    x = scalar("x")
    terms = [(-1) ** power * x**power for power in range(2, 30)]
    forwards, backwards = (sum(each[1:], each[0]) for each in (terms, terms[::-1]))
    exported = Derivation("Reverse", forwards, equals(backwards, "reorder")).export("latex")
    assert exported.count(r"&\qquad") >= 2
    (tmp_path / "notes.tex").write_text(exported, encoding="utf-8")
    (finding,) = check_file(tmp_path / "notes.tex").findings
    assert finding.judgement.holds
