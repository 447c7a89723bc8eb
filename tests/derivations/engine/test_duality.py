"""Duals of problems that no chapter states, and the refusals."""

import pytest
import sympy

from derivations import one_class, svm, svr
from derivations.engine import (
    NONNEGATIVE,
    Chapter,
    Eq,
    Primal,
    Sum,
    Verdict,
    check_claim,
    half,
    maximum,
    norm,
    scalar,
    vector,
)
from derivations.engine.duality.primal import ProblemError
from derivations.engine.duality.standard import NoSolverError
from tests.derivations.engine import problems
from tests.derivations.engine.problems import C, X, b, hinge, i, j, n, r, ridge, score, t, w, xi, y


@pytest.mark.parametrize("name", problems.ALL)
def test_every_step_of_a_derived_dual_is_proved(name):
    reports = Chapter.of({"primal": problems.ALL[name]}, name).verify()
    assert len(reports) >= 6
    assert {report.outcome.verdict for report in reports} == {Verdict.PROVED, Verdict.CITED}


def test_the_steps_that_a_chapter_does_not_show_are_proved_too():
    reports = Chapter.of({"dual": svm.weighted.dual}, "weighted").verify()
    assert {report.outcome.verdict for report in reports} == {Verdict.PROVED, Verdict.CITED}


def test_the_soft_margin_dual_reads_as_in_a_textbook():
    lines = [repr(term) for term in svm.soft.entries["dual_problem"].terms]
    assert lines == ["Σᵢ αᵢ − ½ Σᵢ Σₖ αᵢ αₖ yᵢ yₖ Kᵢₖ", "Σᵢ αᵢ yᵢ = 0", "αᵢ ≥ 0", "αᵢ ≤ C"]


def test_the_bound_comes_from_the_slack():
    assert [repr(bound) for bound in svm.hard.dual.constraints] == ["Σᵢ αᵢ yᵢ = 0", "αᵢ ≥ 0"]


def test_the_dual_of_a_linear_programme():
    primal, _ = problems.WITHOUT_A_SOLVER["linear programme"]
    alpha = primal.multipliers["alpha"]
    assert check_claim(Eq(primal.dual.objective, t.T @ alpha)).verdict == Verdict.PROVED
    assert repr(primal.dual.constraints[-1]) == "Xᵀ α ≤ r"


def test_the_boxes_match_the_hand_derived_ones():
    label, cost, epsilon, total = sympy.symbols("y c epsilon s", real=True)

    def rows(primal):
        return [
            (k.expansion, k.linear, k.equality, k.lower, k.upper) for k in primal.dual.box.blocks
        ]

    assert rows(svm.weighted) == [(label, -1, label, 0, cost)]
    assert rows(svr.weighted) == [
        (1, epsilon - label, 1, 0, cost),
        (-1, epsilon + label, -1, 0, cost),
    ]
    assert rows(one_class.weighted) == [(1, 0, -1, 0, cost)]
    box = one_class.weighted.dual.box
    assert (box.total, box.intercept_sign) == (-total, -1)
    assert problems.KERNEL_MACHINES["penalised bias"].dual.box.kernel_shift == 1


@pytest.mark.parametrize("name", problems.WITHOUT_A_SOLVER)
def test_a_dual_that_is_no_box_says_why_it_has_no_solver(name):
    primal, cause = problems.WITHOUT_A_SOLVER[name]
    with pytest.raises(NoSolverError, match=cause):
        _ = primal.dual.standard
    assert cause in " ".join(primal.export().split())


def test_an_offset_that_a_kernel_cannot_express_is_refused():
    primal = Primal(ridge + half * (b - 1) ** 2 + C * Sum(xi[i], i), [w, b, xi], hinge)
    with pytest.raises(NoSolverError, match="constant part"):
        _ = primal.dual.box


@pytest.mark.parametrize(
    ("objective", "over", "constraints", "cause"),
    [
        (-ridge, [w], {"a": X @ w >= t}, "curves downward"),
        (b * (r.T @ w), [w, b], {"a": score >= 1}, "not convex"),
        (norm(w), [w], {"a": X @ w >= t}, "square it"),
        (ridge - Sum(maximum(0, 1 - y[i] * score), i), [w, b], {}, "minimise its negative"),
        (ridge, [w], {"a": Eq(norm(w) ** 2, 1)}, "not linear"),
        (ridge, [w], {"a": w[j] > 0}, ">=, <= or Eq"),
        (ridge, [w], {"a": w[j] == 0}, ">=, <= or Eq"),
        (ridge, [w], [w[j] >= 0], "name the multipliers"),
        (ridge, [w], {"w": w[j] >= 0}, "has the name"),
        (ridge, [w], {"a": C >= 1}, "none of the variables"),
        (ridge, [w, scalar("z")], {"a": w[j] >= 0}, "not a variable of"),
        (xi[i] ** 2, [xi], {"a": xi[i] >= 0}, "one number"),
        (
            norm(vector("v", n, NONNEGATIVE)) ** 2,
            [vector("v", n, NONNEGATIVE)],
            {},
            "as constraints",
        ),
    ],
)
def test_a_problem_that_has_no_such_dual_is_refused_by_its_cause(
    objective, over, constraints, cause
):
    with pytest.raises(ProblemError, match=cause):
        _ = Primal(objective, over, constraints).dual
