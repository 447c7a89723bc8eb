"""Claims that are false only at degenerate points, and their true neighbours."""

import pytest

from derivations.engine import (
    Eq,
    Ne,
    Product,
    Sum,
    Verdict,
    as_term,
    cases,
    check_claim,
    define,
    det,
    diag,
    diff,
    exp,
    function,
    identity,
    indicator,
    inverse,
    labels,
    log,
    maximum,
    minimum,
    norm,
    scalar,
    sizes,
    sqrt,
)
from derivations.engine.algebra.normalise import SideConditions, normalised
from derivations.engine.algebra.prover import prove
from derivations.engine.notation.terms import Apply
from tests.campaign.drawing import (
    A,
    E,
    K,
    Q,
    X,
    a,
    b,
    bit,
    c,
    f,
    flag,
    h,
    i,
    k,
    label,
    m,
    n,
    q,
    r,
    x,
)
from tests.campaign.families import FAMILIES
from tests.campaign.trial import tried

members = Sum(flag[i], i)
ratio = cases((1 / (x[i] - x[k]), x[i] > x[k]), otherwise=0)
one_label = scalar("l", labels(K))
count_of = function("count", [one_label], Sum(indicator(Eq(one_label, c)), c))
never = cases(((a - a) / (a - a), q < 0), otherwise=0)


def in_class(term):
    return Sum(term, i, where=Eq(flag[i], 1))


FALSE = {
    "an empty range": (Sum(exp(a), h) > 0, []),
    "a zero under a guard": (Eq(cases((a / a, Ne(a, 0)), otherwise=0), 1), []),
    "a guard's factor cancels outside": (Eq(a * cases((1 / a, Ne(a, 0)), otherwise=0), 1), []),
    "a guard, under a square": (
        Eq(cases(((a**2 + a) * (1 / abs(a)), Ne(abs(a), 0)), otherwise=0) ** 2, (a + 1) ** 2),
        [],
    ),
    "a guard that is a maximum": (Eq(a / (a + indicator(Eq(a, 0))), 1), []),
    "a common denominator erases a case": (
        Eq(ratio / (1 - b) + ratio / (1 + b) + identity(n)[i, k], 2 * ratio / (1 - b**2)),
        [],
    ),
    "an empty class": (Eq(in_class(1 / members), 1), []),
    "an empty product": (Eq(Product(exp(1 / members), i, where=Eq(flag[i], 1)), exp(1)), []),
    "a guard inside an inverse": (
        Eq(cases((inverse(bit * A + bit * Q) @ (A + Q), Eq(bit, 1)), otherwise=0), identity(n)),
        [],
    ),
    "an inverse uses up a guarded sum": (
        Eq(Sum(A[i, k] * inverse(A - diag(diag(A)))[k, i], k, where=Ne(k, i)), 1),
        [],
    ),
    "a guarded power of zero": (Eq(a * cases((a ** (m - 1), Ne(a, 0)), otherwise=0), a**m), []),
    "0/0 in a case that is not taken": (Eq(f(never + a), f(never + b)), []),
    "all but the only one": (Eq(Sum(1 / (n - 1), k, where=Ne(k, i)), 1), []),
    "the inverse for an empty class": (Eq(in_class(inverse(members * Q) @ Q), identity(n)), []),
    "roots in an empty sum": (Sum(sqrt(x[i]) * sqrt(x[k]), k, where=Ne(k, i)) + x[i] >= 0, []),
    "an assumption removes a guard": (
        Eq(cases((a / b, Eq(bit, 1)), otherwise=0), 1),
        [Eq(bit * a, b)],
    ),
    "a singular matrix": (Eq(indicator(Eq(det(A), 0)) * diff(det(A), A), 0), []),
    "a singular matrix, assumed": (Eq(diff(det(A), A), 0), [Eq(det(A), 0)]),
    "another factor may be zero": (
        Eq(indicator(Eq(Product(a + x[k], k), 0)) * diff(Product(a + x[k], k), a) / (a + x[i]), 0),
        [],
    ),
    "a repeated label": (det(define("G", E[label[i], label[k]], i, k)) > 0, []),
    "a root of zero times a negative": (r + b - 2 * sqrt(r * b) >= 0, []),
    "a root of a square times a negative": (a**2 + b - 2 * sqrt(a**2 * b) >= 0, []),
    "a label out of range": (Eq(count_of(a), 1), []),
}

TRUE = {
    "a guarded quotient": (Eq(a * cases((1 / a, Ne(a, 0)), otherwise=0), indicator(Ne(a, 0))), []),
    "a class that the claim divides by": (
        Eq(in_class(x[i] / members), in_class(x[i]) / members),
        [],
    ),
    "a class that is assumed to exist": (Eq(in_class(1 / members), 1), [members >= 1]),
    "a determinant beside its inverse": (Eq(diff(det(A), A), det(A) * inverse(A).T), []),
    "a determinant under a logarithm": (Eq(diff(log(det(A)), A) @ A.T, identity(n)), []),
    "an invertible matrix": (Eq(diff(det(A), A) @ A.T, det(A) * identity(n)), [Ne(det(A), 0)]),
    "a product over its factors": (
        Eq(diff(Product(a + x[k], k), a), Product(a + x[k], k) * Sum(1 / (a + x[i]), i)),
        [],
    ),
    "a power": (Eq(diff(a**n, a), n * a ** (n - 1)), []),
    "a power times its base": (Eq(a * diff(a**n, a), n * a**n), []),
    "a slope under a guard": (
        Eq(
            diff(Sum(log(x[i]), i, where=x[i] > 0), x[k]),
            cases((1 / x[k], x[k] > 0), otherwise=0),
        ),
        [],
    ),
    "a power over its base": (Eq(diff(a**m, a), m * a**m / a), []),
    "the slope of an absolute value": (Eq(diff(norm(x, 1), x), Apply("sign", (x,))), []),
}

d, p, N = sizes("d p N")
OUT_OF_REACH = {
    "a fourth size": Eq(n * d * p * 2 / K, n * d * p * 2 / n),
    "a fifth size": Eq(n * d * p * K / N, d * p * K),
    "five entries": norm(x, 1) <= 2 * norm(x),
    "a hundred entries": norm(x, 1) <= 10 * norm(x),
    "the claim's constant": Eq(minimum(a, 50), a),
    "a constant that is a power": Eq(maximum(a, -(as_term(10) ** 9)), a),
    "a narrow window": Eq(indicator((a > 700) & (a < 701)), 0),
    "a small constant": Eq(maximum(q, 0.00001), q),
    "a large count": m <= 1000,
    "a singular Gram matrix": det(X.T @ X + X.T @ X) * indicator(n >= K) + indicator(n < K) > 0,
}


@pytest.mark.parametrize("name", FALSE)
def test_a_claim_that_fails_at_a_degenerate_point_is_refuted_and_has_no_proof(name):
    assert not prove(*FALSE[name], searching=True)
    assert check_claim(*FALSE[name]).verdict == Verdict.REFUTED


@pytest.mark.parametrize("name", TRUE)
def test_a_side_condition_that_is_met_keeps_the_proof(name):
    assert check_claim(*TRUE[name]).verdict == Verdict.PROVED


@pytest.mark.parametrize("name", OUT_OF_REACH)
def test_the_evaluator_looks_beyond_small_general_points(name):
    assert check_claim(OUT_OF_REACH[name]).verdict == Verdict.REFUTED


def test_no_slope_is_claimed_at_the_point_where_a_condition_changes():
    assert not prove(Eq(diff(cases((0, Eq(a, 0)), otherwise=a), a), indicator(Ne(a, 0))))
    assert not prove(Eq(diff(maximum(a, 0) - maximum(-a, 0), a), indicator(Ne(a, 0))))
    assert not prove(
        Eq(diff(Sum(maximum(x[k], 0) - maximum(-x[k], 0), k), x[i]), indicator(Ne(x[i], 0)))
    )
    assert prove(Eq(diff(maximum(a, 0) + maximum(-a, 0), a), indicator(a > 0) - indicator(a < 0)))


@pytest.mark.parametrize("name", ["an empty range", "a zero under a guard", "an empty class"])
def test_degenerate_points_overrule_a_wrong_proof(name, monkeypatch):
    monkeypatch.setattr("derivations.engine.checking.find_proof", lambda *_, **__: frozenset())
    assert check_claim(*FALSE[name]).verdict == Verdict.REFUTED


@pytest.mark.parametrize("family", FAMILIES)
def test_no_false_claim_of_the_campaign_is_proved(family):
    few = 6 if family.__name__ == "averages" else 30  # each of those takes several searches
    results = tried(family, "slice", few)
    assert not [result for result in results if result.is_proved]


def test_the_campaign_catches_a_prover_that_ignores_side_conditions(monkeypatch):
    monkeypatch.setattr(SideConditions, "check", lambda _: None)
    families = {family.__name__: family for family in FAMILIES}
    try:
        assert any(result.is_proved for result in tried(families["empty_ranges"], "control", 60))
    finally:
        normalised.cache_clear()
