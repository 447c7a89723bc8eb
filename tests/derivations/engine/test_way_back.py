"""Each way back is proved or left out, and the solvers read the dual that is printed."""

from dataclasses import replace

import pytest
from numpy.testing import assert_allclose

from derivations import book, one_class, squared_slack, svm, svr
from derivations.engine import (
    Chapter,
    Eq,
    NoSolverError,
    Primal,
    Sum,
    Verdict,
    half,
    maximum,
    norm,
    ones,
    scalar,
    vector,
)
from derivations.engine.duality import roles, slacks
from derivations.engine.duality.tools import added, summands
from numerics.svm import SVC, SVR, KernelClassifier, KernelRegressor, OneClassSVM, solve
from tests.derivations.engine.problems import (
    KERNEL_MACHINES,
    WITHOUT_A_SOLVER,
    C,
    X,
    b,
    eta,
    hinge,
    i,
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
from tests.numerics.svm.reference import noisy_plane

ROWS, TARGET, LABELS = noisy_plane(30, 3)
s, bound = scalar("s"), vector("u", p)
soft = ridge + C * Sum(xi[i], i)
HINGE = "max(0, 1 − yᵢ (wᵀ xᵢ + b))"
two_slacks = {"alpha": y[i] * score >= 1 - xi[i] - eta[i], "mu": xi >= 0, "nu": eta >= 0}


def lines(primal):
    return [
        repr(term) for label, term in primal.entries["way_back"].lines if label == "the way back"
    ]


@pytest.mark.parametrize(
    ("primal", "expected"),
    [
        (Primal(s, [s], {"cap": s <= 1, "floor": s >= 0}), ["s = 0"]),
        (Primal(-s, [s], {"cap": s <= 1, "floor": s >= 0}), ["s = 1"]),
        (Primal(soft, [w, b, xi], hinge | {"cap": xi[i] <= 9}), [f"ξᵢ = {HINGE}"]),
        (
            Primal(soft + 2 * C * Sum(eta[i], i), [w, b, xi, eta], two_slacks),
            ["ηᵢ = 0", "ξᵢ = max(0, 1 − yᵢ (wᵀ xᵢ + b) − ηᵢ)"],
        ),
        (
            Primal(
                half * norm(w - r) ** 2 + C * (ones(p).T @ bound),
                [w, bound],
                {"above": w <= bound, "below": -bound <= w},
            ),
            ["u = max(w, −w)"],
        ),
        (KERNEL_MACHINES["quantile"], ["ξᵢ = max(0, tᵢ − wᵀ xᵢ − b)"]),
        (Primal((rho - s) ** 2 + s, [rho, s], {"mu": rho >= 1}), ["ρ = (1 + 2 s)/2"]),
    ],
    ids=["floor", "cap", "capped", "two slacks", "absolute value", "split residual", "coupled"],
)
def test_a_way_back_is_the_right_one_and_has_its_steps(primal, expected):
    assert set(expected) <= set(lines(primal))
    steps = {key: entry for key, entry in primal.entries.items() if ".steps." in key}
    assert {f"way_back.steps.{each.name}" for each in primal.dual.way_back} <= steps.keys()
    verdicts = {report.outcome.verdict for report in Chapter("", "", "", steps).verify()}
    assert verdicts == {Verdict.PROVED}


def test_slacks_that_share_a_shortfall_at_one_price_are_left_out():
    primal = Primal(soft + C * Sum(eta[i], i), [w, b, xi, eta], two_slacks)
    assert list(primal.dual.way_back) == [w]
    assert set(solve(primal, X=ROWS, y=LABELS, C=1).variables) == {"w", "b"}


def test_a_linear_programmes_variables_are_the_multipliers_of_its_dual():
    primal, _ = WITHOUT_A_SOLVER["linear programme"]
    ((label, constraint),) = primal.entries["way_back"].lines
    assert (label, repr(constraint)) == ("the quantity w is the multiplier of", "Xᵀ α ≤ r")


def test_a_wrong_formula_for_a_slack_is_not_given(monkeypatch):
    monkeypatch.setattr(slacks, "maximum", lambda *limits: maximum(*limits, 9))
    found = solve(Primal(soft, [w, b, xi], hinge), X=ROWS, y=LABELS, C=1).variables
    shortfall = 1 - LABELS * (ROWS @ found["w"] + found["b"])
    assert_allclose(found["xi"], shortfall.clip(min=0), atol=1e-5)


def test_an_intercept_whose_role_is_not_proved_is_not_given(monkeypatch):
    monkeypatch.setattr(roles, "of_equation", lambda _, part: -part.variable)
    primal = Primal(soft, [w, b, xi], hinge)
    assert set(solve(primal, X=ROWS, y=LABELS, C=1).variables) == {"w"}
    assert "No way back to b" in primal.entries["way_back"].note
    with pytest.raises(NoSolverError, match="way back to b"):
        KernelClassifier(primal).fit(ROWS, LABELS)


def test_labels_that_are_declared_real_keep_their_intercept():
    real = vector("y", y.shape[0])
    primal = Primal(soft, [w, b, xi], {"alpha": real[i] * score >= 1 - xi[i], "mu": xi >= 0})
    ours, usual = (each.fit(ROWS + 2, LABELS) for each in (KernelClassifier(primal), SVC()))
    assert_allclose(ours.intercept_, usual.intercept_, atol=1e-6)


def test_a_free_variable_that_a_new_row_cannot_use_is_refused():
    fit = {"alpha": y[i] * (w.T @ X[i] + t[i] * b) >= 1 - xi[i], "mu": xi >= 0}
    with pytest.raises(NoSolverError, match="neither an intercept nor a margin"):
        KernelClassifier(Primal(soft, [w, b, xi], fit), parameters={"t": TARGET}).fit(ROWS, LABELS)


def test_a_curvature_that_was_assumed_is_checked():
    primal = Primal(norm(X @ w - t) ** 2, [w], {"mu": w >= 0})
    with pytest.raises(ValueError, match="not strictly convex in w"):
        solve(primal, X=ROWS[:2], t=TARGET[:2])
    primal = Primal(s * ridge + norm(xi) ** 2, [w, xi], {"alpha": Eq(t[i], w.T @ X[i] + xi[i])})
    with pytest.raises(ValueError, match="not strictly convex in w"):
        solve(primal, X=ROWS, t=TARGET, s=-1)
    with pytest.raises(ValueError, match="not strictly convex"):
        KernelRegressor(primal, parameters={"s": -1, "t": TARGET}).fit(ROWS, TARGET)


def with_term_scaled(place):
    def mutate(dual):
        terms = list(summands(dual.objective))
        terms[place] = 3 * terms[place]
        return replace(dual, objective=added(terms))

    return mutate


def with_constraint_moved(place):
    def mutate(dual):
        restrictions = list(dual.restrictions)
        relation = restrictions[place].relation
        moved = replace(relation, right=relation.right + half / 4)
        restrictions[place] = replace(restrictions[place], relation=moved)
        return replace(dual, restrictions=tuple(restrictions))

    return mutate


CHAPTERS = {
    "svm": (svm, "weighted", lambda: SVC().fit(ROWS, LABELS)),
    "svr": (svr, "weighted", lambda: SVR(C=0.3).fit(ROWS, TARGET)),
    "one_class": (one_class, "weighted", lambda: OneClassSVM().fit(ROWS)),
    "squared_slack": (
        squared_slack,
        "primal",
        lambda: KernelClassifier(book.module("squared_slack").primal).fit(ROWS, LABELS),
    ),
}


def mutants(original):
    dual = original.dual.stated
    mutations = [with_term_scaled(k) for k in range(len(summands(dual.objective)))]
    mutations += [with_constraint_moved(k) for k in range(len(dual.restrictions))]
    for mutate in mutations:
        mutant = Primal(**statement(original))
        mutant.dual.stated = mutate(mutant.dual.stated)
        yield mutant


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_changing_any_part_of_the_printed_dual_changes_the_fit(chapter, rewrite):
    module, name, fit = CHAPTERS[chapter]
    original, before = getattr(module, name), fit().dual_objective_
    for place, mutant in enumerate(mutants(original)):
        assert mutant.entries["dual_problem"].terms != original.entries["dual_problem"].terms
        rewrite(module, "", f"from {__name__} import mutants\n{name} = [*mutants({name})][{place}]")
        assert fit().dual_objective_ != pytest.approx(before, rel=1e-4)


@pytest.mark.parametrize(
    ("chapter", "old", "new"),
    [
        ("svm", "minimise=half * norm(w) ** 2 + C", "minimise=norm(w) ** 2 + C"),
        ("svm", "score >= 1 - xi[i]", "score >= 2 - xi[i]"),
        ("svr", "score - y[i] <= epsilon", "score - y[i] <= 3 * epsilon"),
        ("one_class", "- s * rho", "- s * rho / 2"),
    ],
)
def test_a_slip_in_a_chapters_text_changes_the_fit(chapter, old, new, rewrite):
    module, _, fit = CHAPTERS[chapter]
    before = fit().dual_objective_
    rewrite(module, old, new)
    assert fit().dual_objective_ != pytest.approx(before, rel=1e-4)


def statement(primal):
    named = {each.multiplier.name: each.relation for each in primal.constraints}
    return {"minimise": primal.objective, "over": primal.variables, "subject_to": named}
