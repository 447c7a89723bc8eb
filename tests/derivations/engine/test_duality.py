"""Duals of problems that no chapter states, and the refusals."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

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
    cases,
    check_claim,
    duality,
    exp,
    function,
    half,
    log,
    matrix,
    maximum,
    norm,
    scalar,
    sqrt,
    vector,
)
from derivations.engine.duality.primal import ProblemError
from derivations.engine.duality.standard import NoSolverError
from tests.derivations.engine import problems
from tests.derivations.engine.problems import (
    C,
    X,
    b,
    hinge,
    i,
    j,
    n,
    p,
    r,
    rho,
    ridge,
    score,
    t,
    w,
    xi,
    y,
)

SIGMOID, UNSIGNED = function("sigma", [rho], 1 / (1 + exp(-rho))), vector("v", n, NONNEGATIVE)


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
    with pytest.raises(NoSolverError, match=re.escape(cause)):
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
        (-ridge, [w], {"a": norm(w) ** 2 <= 1}, "curves downward"),
        (b * (r.T @ w), [w, b], {"a": score >= 1}, "not convex"),
        (b, [b], {}, "no minimum"),
        (ridge - Sum(maximum(0, 1 - y[i] * score), i), [w, b], {}, "minimise its negative"),
        (-Sum(w[j] * log(w[j]), j), [w], {}, "minimise its negative"),
        (exp(-(b**2)), [b], {}, "curves the wrong way"),
        (ridge + b * norm(w, 1), [w], {}, "declare the data in it POSITIVE"),
        (abs(b**2 - 1), [b], {}, "not linear in the variables"),
        (ridge, [w], {"a": Eq(norm(w) ** 2, 1)}, "write it as an inequality"),
        (ridge, [w], {"a": norm(w, 1) >= 1}, "bounded only from above"),
        (r.T @ w, [w], {"a": norm(w) ** 2 >= 1}, "bounded only from above"),
        (b**2, [b, w], {"a": norm(X[i] - w) ** 2 <= b**2}, "make that a variable"),
        (r.T @ w, [w], {"a": w.T @ matrix("G", p, p) @ w <= 1}, 'structure="semidefinite"'),
        (b + rho, [b, rho], {"a": b * rho >= 1}, "not visibly convex"),
        (b - sqrt(b), [b], {}, "a variable s with s² ≤ b"),
        (b + 1 / b, [b], {}, "reciprocal"),
        (b * log(b / rho), [b, rho], {}, "positive data"),
        (cases((b**2, b > 0), otherwise=-b), [b], {}, "as a maximum"),
        (Sum((t[i] - SIGMOID(score)) ** 2, i), [w, b], {}, "the known convex terms"),
        (ridge, [w], {"a": w[j] > 0}, ">=, <= or Eq"),
        (ridge, [w], {"a": w[j] == 0}, ">=, <= or Eq"),
        (ridge, [w], [w[j] >= 0], "name the multipliers"),
        (ridge, [w], {"w": w[j] >= 0}, "has the name"),
        (ridge, [w], {"a": C >= 1}, "none of the variables"),
        (ridge, [w, scalar("z")], {"a": w[j] >= 0}, "not a variable of"),
        (xi[i] ** 2, [xi], {"a": xi[i] >= 0}, "one number"),
        (norm(UNSIGNED) ** 2, [UNSIGNED], {}, "as constraints"),
        (norm(w), [w], {"a": X @ w >= t}, "square it"),
    ],
)
def test_a_problem_that_has_no_such_dual_is_refused_with_advice(
    objective, over, constraints, cause
):
    with pytest.raises(ProblemError, match=cause):
        _ = Primal(objective, over, constraints).dual


def test_the_package_has_no_import_circle():
    folder, prefix = Path(duality.__file__).parent, duality.__name__
    imports = {
        path.stem: {
            name.removeprefix(f"{prefix}.")
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            if isinstance(node, ast.ImportFrom)
            for name in (node.module, *(f"{node.module}.{each.name}" for each in node.names))
        }
        for path in folder.glob("*.py")
    }
    assert "dual" in imports["primal"]
    TopologicalSorter(imports).prepare()
