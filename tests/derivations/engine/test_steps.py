"""Steps between equations, and the step that names a minimiser."""

import pytest

from derivations.engine import (
    Derivation,
    Eq,
    Ne,
    Sum,
    diff,
    equals,
    exp,
    greatest_at,
    iff,
    implies,
    inverse,
    least_at,
    log,
    norm,
)
from tests.derivations.engine.theorems import S, X, a, b, e, i, n, q, r, share, t, v, x

squares = norm(X @ x - e) ** 2
solution = inverse(X.T @ X) @ X.T @ e


def verdicts(start, *steps, assuming=()):
    return [str(o.verdict) for o in Derivation("", start, *steps, assuming=assuming).outcomes]


def test_setting_the_gradient_to_zero_and_solving_is_proved():
    steps = iff(Eq(X.T @ X @ x, X.T @ e), "rearrange"), iff(Eq(x, solution), "invert")
    derivation = Derivation("Least squares", Eq(diff(squares, x), 0), *steps)
    assert [outcome.verdict for outcome in derivation.outcomes] == ["proved", "proved"]
    assert derivation.conclusion == Eq(x, solution)
    assert "⇔ x = (Xᵀ X)⁻¹ Xᵀ e" in str(derivation)
    assert r"\iff" in derivation.export("latex")


@pytest.mark.parametrize(
    ("start", "step", "assuming", "verdict"),
    [
        (2 * a + 1 <= b, iff(a <= (b - 1) / 2, ""), [], "proved"),
        (-2 * a <= b, implies(a <= -b / 2, ""), [], "refuted"),
        (t * a <= b, implies(a <= b / t, ""), [], "refuted"),
        (t * a <= b, iff(a >= b / t, ""), [t < 0], "proved"),
        (exp(a) <= q, iff(a <= log(q), ""), [], "proved"),
        (Eq(t * a, t * b), implies(Eq(a, b), ""), [], "refuted"),
        (Eq(t * a, t * b), iff(Eq(a, b), ""), [Ne(t, 0)], "proved"),
        (Eq(a, b), implies(Eq(a**2, b**2), ""), [], "proved"),
        (Eq(a, b), iff(Eq(a**2, b**2), ""), [], "refuted"),
        (Eq(Sum(e[i] - t, i), 0), iff(Eq(t, Sum(e[i], i) / n), ""), [], "proved"),
        (Eq(Sum(e[i] - t, i), 0), implies(Eq(t, Sum(e[i], i)), ""), [], "refuted"),
    ],
)
def test_a_rearrangement_gets_its_verdict(start, step, assuming, verdict):
    assert verdicts(start, step, assuming=assuming) == [verdict]


@pytest.mark.parametrize(
    ("objective", "step", "assuming", "verdict"),
    [
        (squares, least_at(x, solution, ""), [], "proved"),
        (squares, least_at(x, X.T @ e, ""), [], "refuted"),
        (x.T @ S @ x / 2 - v.T @ x, least_at(x, inverse(S) @ v, ""), [], "proved"),
        (-n * log(q) - r / q, greatest_at(q, r / n, ""), [], "proved"),
        (t**3 - 3 * t, least_at(t, 1, ""), [], "refuted"),
        (t**3 - 3 * t, least_at(t, 1, ""), [t >= 0], "proved"),
        # Each of these is a lower bound, at a point that is not allowed.
        ((share - 2) ** 2, least_at(share, 2, ""), [], "refuted"),
        (t**2, least_at(t, 0, ""), [t >= 1], "refuted"),
    ],
)
def test_an_optimum_must_be_global_and_allowed(objective, step, assuming, verdict):
    assert verdicts(objective, step, assuming=assuming) == [verdict]


def test_a_chain_goes_on_from_the_minimum():
    assert verdicts(t**2 - 2 * a * t, least_at(t, a, ""), equals(-(a**2), "")) == ["proved"] * 2


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Derivation("", Eq(a, b), equals(a, "")), "implies"),
        (lambda: Derivation("", a, implies(Eq(a, b), "")), "implies"),
        (lambda: implies(a == b, ""), "Eq"),
        (lambda: least_at(t, t + 1, ""), "cannot depend"),
        (lambda: least_at(n, 1, ""), "continuous"),
    ],
)
def test_a_step_of_the_wrong_kind_is_refused_by_its_cause(make, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        make()
