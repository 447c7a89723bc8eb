"""Duals beyond the quadratic programme: as a textbook prints them, proved, and beside CVXPY."""

import pytest

from derivations.engine import (
    BINARY,
    Chapter,
    Eq,
    Primal,
    Sum,
    Verdict,
    define,
    exp,
    function,
    half,
    log,
    norm,
    ones,
    scalar,
    vector,
)
from tests.derivations.engine import peer
from tests.derivations.engine.convex_problems import (
    PROBLEMS,
    A,
    C,
    R,
    X,
    b,
    c,
    data,
    e,
    i,
    j,
    lam,
    n,
    positive,
    q,
    r,
    ridge,
    score,
    w,
    x,
    y,
    z,
)


def verdicts(primal):
    return {report.outcome.verdict for report in Chapter.of({"primal": primal}, "primal").verify()}


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_dual_is_proved_and_has_the_primals_optimum(name):
    primal = PROBLEMS[name]
    assert verdicts(primal) == {Verdict.PROVED, Verdict.CITED}
    assert not primal.entries["way_back"].note
    translation = peer.Translation(primal, data())
    least, (greatest, multipliers) = (
        translation.minimum(),
        peer.NumericDual(primal, data()).maximum(),
    )
    assert greatest == pytest.approx(least, abs=1e-5)
    found = peer.recovered(primal, multipliers)
    assert translation.minimum_given(found, 2e-3) == pytest.approx(least, abs=1e-4)


TEXTBOOK = {
    "ball": ["Σᵢ αᵢ Kᵢᵢ − Σᵢ Σₖ αᵢ αₖ Kᵢₖ", "Σᵢ αᵢ = 1", "αᵢ ≥ 0"],
    "lasso": ["zᵀ θ − ½ ‖θ‖²", "Xᵀ θ ≥ −λ", "Xᵀ θ ≤ λ"],
    "basis pursuit": ["eᵀ ν", "Aᵀ ν ≥ −1", "Aᵀ ν ≤ 1"],
    "hinge": ["Σᵢ αᵢ − ½ Σᵢ Σₖ αᵢ αₖ yᵢ yₖ Kᵢₖ", "Σᵢ αᵢ yᵢ = 0", "αᵢ ≥ 0", "αᵢ ≤ C"],
    "QCQP": ["τ μ − ½ (μ q + r)ᵀ H⁻¹ (μ q + r)", "μ ≥ 0"],
    "maximum entropy": ["ν − eᵀ μ − Σⱼ exp(ν − 1 − (Aᵀ μ)ⱼ)", "μ ≥ 0"],
}


@pytest.mark.parametrize("name", TEXTBOOK)
def test_a_dual_reads_as_in_a_textbook(name):
    assert [repr(term) for term in PROBLEMS[name].entries["dual_problem"].terms] == TEXTBOOK[name]


def test_a_linear_programme_in_standard_form_gets_its_dual_with_matrices():
    dual = Primal(r.T @ x, [x], {"y": Eq(A @ x, e), "s": x >= 0}).dual
    assert repr((dual.objective, dual.constraints)) == "(eᵀ y, [Aᵀ y ≤ r])"


s, bit = scalar("s"), vector("bit", n, BINARY)
sigma = function("sigma", [s], 1 / (1 + exp(-s)))
SPELLINGS = [
    ("logistic", Primal(ridge - C * Sum(log(sigma(y[i] * score)), i), [w, b])),
    ("logistic", Primal(ridge + C * ones(n).T @ log(exp(-y * (X @ w + b)) + 1), [b, w])),
    (
        "logistic",
        Primal(
            ridge - C * Sum(bit[i] * log(sigma(score)) + (1 - bit[i]) * log(1 - sigma(score)), i),
            [w, b],
        ),
    ),
    ("lasso", Primal(half * (z - X @ w).T @ (z - X @ w) + lam * Sum(abs(w[j]), j), [w])),
    ("lasso", Primal(norm(define("eta", X @ w) - z) ** 2 / 2 + norm(lam * w, 1), [w])),
    ("ball", Primal(R, [c, R], {"alpha": Sum((c[j] - X[i, j]) ** 2, j) <= R})),
    ("KL projection", Primal(x.T @ (log(x) - log(q)), [x], {"nu": Eq(A @ x, e)})),
    (
        "KL projection",
        Primal(
            -Sum(positive[j] * log(q[j] / positive[j]), j), [positive], {"nu": Eq(e, A @ positive)}
        ),
    ),
]


@pytest.mark.parametrize(("name", "primal"), SPELLINGS, ids=[name for name, _ in SPELLINGS])
def test_another_spelling_has_a_dual_of_the_same_value(name, primal):
    values = data() | {"bit": (1 + data()["y"]) / 2}
    least = peer.Translation(PROBLEMS[name], values).minimum()
    assert peer.NumericDual(primal, values).maximum()[0] == pytest.approx(least, abs=1e-5)
    assert verdicts(primal) == {Verdict.PROVED, Verdict.CITED}
