"""Input past a limit gets a clear answer, and the run goes on."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.documents import limits
from derivations.documents.trees import vocabulary

AFTER = "\n\n$a + a = 2 a$"
DOUBLING = "".join(
    rf"\def\m{new}{{\m{old}\m{old}}}"
    for old, new in zip("abcdefghijklm", "bcdefghijklmn", strict=True)
)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("9^{9^{9^9}} = 1", "too large"),
        (r"\exp(\exp(\exp(\exp(9)))) = 1", "too large"),
        (r"\def\a{\a} \a = 1", "recursive"),
        (r"\def\a#1{\a{#1#1}} \a{x} = 1", "longer than the limit"),
        (rf"\def\ma{{x}}{DOUBLING} \mn = 1", "limit"),
        ("{" * 10_000, "nested more deeply"),
        ("(" * 5_000 + "= 1", "nested more deeply"),
        ("x^{" * 50 + "x" + "}" * 50 + "= 1", "nested more deeply"),
        ("x + " * 5_000 + "x = 1", "longer than the limit"),
        ("1" * 5_000 + " = 1", "digits"),
        (r"u \in \mathbb{R}^{1000000}, \quad u^T u = \|u\|^2", "entries"),
    ],
    ids=lambda value: value[:20],
)
def test_a_formula_past_a_limit_is_unchecked(judgements, formula, cause):
    stopped, following = judgements(f"$${formula}$${AFTER}")
    assert stopped.verdict == "unchecked"
    assert cause in stopped.detail
    assert following.verdict == "proved"


def test_a_claim_is_stopped_at_its_limit_of_work(judgements):
    stopped, following = judgements(r"$\sum_{i,j,k,l=1}^{50} \sin(i j k l) = 1$" + AFTER)
    assert (stopped.verdict, following.verdict) == ("unchecked", "proved")
    assert f"limit of {limits.EVALUATIONS:,} operations" in stopped.detail


def test_definitions_that_need_each_other_settle_nothing(verdicts):
    assert verdicts("$c = d + 1$, $d = c + 1$, and $c d + 1 = 2 c$") == ["unchecked"]


def test_a_file_past_the_limit_is_refused_unread(report_on):
    assert "larger than the limit" in report_on(b"\xff" * (limits.FILE_BYTES + 1)).error


@pytest.mark.parametrize("opening", ["$$ ", r"\[ ", r"\( ", r"\begin{align} ", "<!-- ", "`` `"])
def test_delimiters_that_never_close_are_passed_over(report_on, opening):
    assert not report_on(opening * 2_001).count("refuted")


COMMANDS = [
    *sorted(vocabulary.OPERATORS | vocabulary.RELATIONS | vocabulary.FONTS | vocabulary.UNREAD),
    *sorted(vocabulary.commands("frac sqrt left right hat text dots def over underbrace top cdot")),
    *(rf"\{end}{{{name}}}" for end in ("begin", "end") for name in ("bmatrix", "cases")),
    *(r"\mathbb{R}", r"\|", r"\{", r"\}"),
]
TOKENS = st.sampled_from([*COMMANDS, *"xyXdiI012+-=^_{}()[]|',/!.#"])
OPERANDS = st.recursive(
    st.sampled_from(["x", "X", "w", "x_i", "w_j", "X_{ij}", "I", "n", "2", "0", "f", "i", "L"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                r"{0}+{1}",
                r"{0}\,{1}",
                r"({0})^T",
                r"{0}({1})",
                r"\frac{{{0}}}{{{1}}}",
                r"({0})^{{{1}}}",
                r"({0})_{{{1}}}",
                r"\sum_i{{{0}}}",
                r"\sum_{{j=1}}^{{{1}}}{{{0}}}",
                r"\|{0}\|",
                r"|{0}|",
                r"\log({0})",
                r"\nabla_{{{1}}}({0})",
                r"\nabla({0})",
                r"({0},{1})",
                r"[{0}>{1}]",
                r"({0})'",
                r"\det({0})",
                r"\max({0},{1})",
                r"{0}+\dots+{1}",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=4,
)
CONTEXT = r"$X \in \mathbb{R}^{n \times p}$, $w \in \mathbb{R}^p$, $L(w) = \|X w\|^2$. "


@settings(max_examples=150)
@given(st.lists(TOKENS, max_size=12), st.lists(TOKENS, max_size=12))
def test_no_run_of_tokens_is_a_fault(report_on, left, right):
    assert not report_on(f"{CONTEXT}$${' '.join(left)} = {' '.join(right)}$$").error


@settings(max_examples=60)
@given(OPERANDS, OPERANDS)
def test_no_well_formed_equation_is_a_fault(report_on, left, right):
    assert not report_on(f"{CONTEXT}$${left} = {right}$$").error


@given(
    st.text(alphabet="$`\\()[]{}<>!-#%\n\r =x\ufeff", max_size=60), st.sampled_from(["md", "tex"])
)
def test_no_text_is_a_fault(report_on, text, suffix):
    assert not report_on(text, f"notes.{suffix}").error
