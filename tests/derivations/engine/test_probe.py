from derivations.engine import Eq, Sum, diff, indices, norm, scalar, sizes, sqrt, vector
from derivations.engine.checking import check_claim
from derivations.engine.evaluator.probe import seems_to_hold
from derivations.engine.notation.terms import Index

(n,) = sizes("n")
(i,) = indices("i", n)
w, x = vector("w", n), scalar("x")


def test_claims_that_share_a_side_are_told_apart():
    gradient = diff(norm(w) ** 2, w)
    assert [seems_to_hold(Eq(gradient, factor * w)) for factor in (1, 2, 3)] == [False, True, False]


def test_the_point_meets_the_assumptions():
    assert seems_to_hold(Eq(w.T @ w * x, x), [Eq(norm(w) ** 2, 1)])


def test_a_claim_that_is_defined_nowhere_does_not_seem_to_hold():
    assert not seems_to_hold(Eq(sqrt(-1 - x**2), 0))


def test_a_sum_may_stop_short_of_the_last_entry():
    k = Index("k", n - 1)
    assert check_claim(Eq(Sum(w[k], k) + w[n], Sum(w[i], i))).verdict in ("proved", "tested")
    assert check_claim(Eq(Sum(w[k], k), Sum(w[i], i))).counterexample
