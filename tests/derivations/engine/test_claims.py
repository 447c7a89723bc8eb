"""The verdicts on claims of every kind that the engine supports."""

import gc

import pytest
import sympy

from derivations.engine import (
    BINARY,
    NONNEGATIVE,
    POSITIVE,
    SIGN,
    Eq,
    Largest,
    Ne,
    Product,
    Sum,
    Verdict,
    as_term,
    at,
    between,
    cases,
    check_claim,
    define,
    det,
    diag,
    diff,
    erf,
    exp,
    function,
    half,
    identity,
    indicator,
    indices,
    inverse,
    labels,
    log,
    matrix,
    maximum,
    norm,
    ones,
    pi,
    scalar,
    sizes,
    sqrt,
    table,
    tanh,
    trace,
    unknown,
    vector,
)
from derivations.engine.algebra.prover import prove
from derivations.engine.limits import time_limit
from derivations.engine.notation.terms import Index

n, p, K = sizes("n p K")
i, m = indices("i m", n)
j, k = indices("j k", p)
c, d = indices("c d", K)
a, b, x = scalar("a"), scalar("b"), scalar("x")
lam, q = scalar("lambda", POSITIVE), scalar("q", between(0, 1, strictly=True))
X, A, B, V = matrix("X", n, p), matrix("A", p, p), matrix("B", p, p), matrix("V", K, p)
S, Q = matrix("S", p, p, structure="symmetric"), matrix("Q", p, p, structure="definite")
w, u, r, alpha = vector("w", p), vector("u", p), vector("r", n), vector("alpha", n, NONNEGATIVE)
y, t, label = vector("y", n, SIGN), vector("t", n, BINARY), vector("g", n, labels(K))
Y, weights = matrix("Y", n, K), vector("omega", n, POSITIVE)
sigma = function("sigma", [x], 1 / (1 + exp(-x)))
f, g, phi = unknown("f", [x]), unknown("g", [w]), unknown("phi", [w], K)
slope = function("f'", [x], diff(f(x), x))
z = define("z", X @ w)
s = define("s", sigma(y * z))
logistic = Sum(log(1 + exp(-y[i] * z[i])), i)
P = define("P", exp(V[c].T @ X[i]) / Sum(exp(V[d].T @ X[i]), d), i, c)
H = X.T @ diag(weights) @ X
G = X.T @ X + lam * identity(p)
from_zero = Index("h", n - 1, as_term(0))

PROVED = {
    "renamed index": Eq(Sum(r[i], i), Sum(r[m], m)),
    "swapped sums": Eq(Sum(X[i, j] * r[i], i, j), Sum(r[i] * X[i, j], j, i)),
    "square of a sum": Eq(Sum(r[i], i) ** 2, Sum(r[i] * r[m], i, m)),
    "sum of ones": Eq(ones(n).T @ ones(n), n),
    "free index named like a bound one": Eq(diff(Sum(w[j] ** 2, j), w[j]), 2 * w[j]),
    "cyclic trace": Eq(trace(A @ B), trace(B @ A)),
    "quadratic form": Eq(diff(w.T @ A @ w, w), (A + A.T) @ w),
    "symmetric form": Eq(diff(w.T @ S @ w, w), 2 * S @ w),
    "jacobian": Eq(diff(B @ exp(A @ w), w), B @ diag(exp(A @ w)) @ A),
    "norm": Eq(diff(norm(w), w), w / norm(w)),
    "logistic gradient": Eq(diff(logistic, w), -X.T @ (y * (1 - s))),
    "logistic hessian": Eq(diff(logistic, w, w), X.T @ diag(s * (1 - s)) @ X),
    "by a named quantity": Eq(diff(logistic, w), X.T @ diff(logistic, z)),
    "likelihood": Eq(-log(Product(s[i], i)), logistic),
    "bernoulli": Eq(
        log(q ** t[i] * (1 - q) ** (1 - t[i])), t[i] * log(q) + (1 - t[i]) * log(1 - q)
    ),
    "softmax sums to one": Eq(Sum(P[i, c], c), 1),
    "softmax under a sum": Eq(Sum(r[i] * P[i, c], c, i), Sum(r[i], i)),
    "softmax gradient": Eq(
        diff(-Sum(log(P[i, label[i]]), i), V[c]),
        Sum((P[i, c] - indicator(Eq(label[i], c))) * X[i], i),
    ),
    "softmax hessian": Eq(
        diff(-Sum(log(P[i, label[i]]), i), V[c, j], V[d, k]),
        Sum(P[i, c] * (identity(K)[c, d] - P[i, d]) * X[i, j] * X[i, k], i),
    ),
    "tanh": Eq(tanh(x), 2 * sigma(2 * x) - 1),
    "softplus": Eq(log(1 + exp(x)), maximum(x, 0) + log(1 + exp(-abs(x)))),
    "root of a square": Eq(sqrt(x**2), abs(x)),
    "partial fractions": Eq(Sum(1 / (1 - r[i]) + 1 / (1 + r[i]), i), Sum(2 / (1 - r[i] ** 2), i)),
    "normal density": Eq(diff(erf(x / sqrt(2)) / 2, x), exp(-(x**2) / 2) / sqrt(2 * pi)),
    "hinge": Eq(diff(maximum(0, 1 - a * x), x), -a * indicator(a * x < 1)),
    "cases": Eq(cases((x, x > 0), otherwise=0), maximum(0, x)),
    "all but one": Eq(Sum(r[m], m, where=Ne(m, i)), Sum(r[m], m) - r[i]),
    "inverse": Eq(inverse(H) @ H @ w, w),
    "inverse of a sum": Eq(G @ inverse(G) @ u, u),
    "irls": Eq(
        w + inverse(H) @ X.T @ r,
        inverse(H) @ X.T @ diag(weights) @ (z + inverse(diag(weights)) @ r),
    ),
    "log determinant": Eq(diff(log(det(A)), A), inverse(A).T),
    "derivative of an inverse": Eq(
        diff(trace(inverse(A) @ B), A), -(inverse(A) @ B @ inverse(A)).T
    ),
    "two by two": Eq(inverse(table([a, b], [0, 1])), table([1 / a, -b / a], [0, 1])),
    "chain rule": Eq(diff(Sum(f(z[i]), i), w), X.T @ slope(z)),
    "chain rule for a vector": Eq(diff(g(A @ u), u), A.T @ at(diff(g(w), w), w, A @ u)),
    "feature map": Eq(Sum(r[i] * phi(X[i]), i).T @ phi(w), Sum(r[i] * (phi(w).T @ phi(X[i])), i)),
    "geometric series": Eq(Sum(q**from_zero, from_zero), (1 - q**n) / (1 - q)),
    "arithmetic series": Eq(Sum(i, i), n * (n + 1) / 2),
    "sympy functions": Eq(sympy.sin(x) ** 2 + sympy.cos(x) ** 2, 1),
    "squares": Sum(weights[i] * z[i] ** 2, i) >= 0,
    "a probability": sigma(x) < 1,
    "definite": w.T @ Q @ w + lam > 0,
    "like terms": a + norm(w) ** 2 >= a,
}

# Each is true only with its assumptions.
CONDITIONAL = {
    "balance": (
        Eq(Sum(alpha[i] * y[i] * (z[i] + b), i), Sum(alpha[i] * y[i] * z[i], i)),
        [Eq(Sum(alpha[m] * y[m], m), 0)],
    ),
    "rows sum to one": (Eq(Sum(Y[i, c] * r[i], i, c), Sum(r[i], i)), [Eq(Sum(Y[i, c], c), 1)]),
    "orthonormal": (Eq(norm(X @ w), norm(w)), [Eq(X.T @ X, identity(p))]),
    "substitution": (Eq(w.T @ w, r.T @ X @ X.T @ r), [Eq(w, X.T @ r)]),
    "column of ones": (Eq((X.T @ r)[1], Sum(r[i], i)), [Eq(X[i, 1], 1)]),
    "slackness": (Eq(Sum(alpha[i] * r[i], i), 0), [Eq(alpha[i] * r[i], 0)]),
    "feasible": (Sum(alpha[i] * (y[i] * z[i] - 1), i) >= 0, [y[m] * z[m] >= 1]),
    "distinct": (Eq(diff(r[i], r[m]), 0), [Ne(i, m)]),
}

REFUTED = {
    "commuting": Eq(A @ B, B @ A),
    "asymmetric form": Eq(diff(w.T @ A @ w, w), 2 * A @ w),
    "root of a square": Eq(sqrt(x**2), x),
    "one side of a kink": Eq(maximum(0, 1 - x), 1 - x),
    "far from the origin": Eq(maximum(x, -8), x),
    "at a tie": Eq(indicator(x > 0), indicator(x >= 0)),
    "the case of zero": Eq(indicator(Eq(x, 0)) + cases((x / x - 1, x > 0), otherwise=0), 0),
    "sum of products": Eq(Sum(r[i] * y[i], i), Sum(r[i], i) * Sum(y[i], i)),
    "tiny": Eq(x + as_term(10) ** -30, x),
    "not strictly": x**2 > 0,
    "power of a power": Eq((x**2) ** (3 * half), x**3),
    "largest": Eq(Largest(-r[i], i), -Largest(r[i], i)),
}


@pytest.mark.parametrize("name", PROVED)
def test_a_true_claim_is_proved(name):
    assert check_claim(PROVED[name]).verdict == Verdict.PROVED


@pytest.mark.parametrize("name", CONDITIONAL)
def test_an_assumption_is_used_and_needed(name):
    claim, assumptions = CONDITIONAL[name]
    assert check_claim(claim, assumptions).verdict == Verdict.PROVED
    assert check_claim(claim).verdict == Verdict.REFUTED


@pytest.mark.parametrize("name", REFUTED)
def test_a_false_claim_is_refuted_and_never_proved(name):
    outcome = check_claim(REFUTED[name])
    assert outcome.verdict == Verdict.REFUTED
    assert outcome.counterexample.left != outcome.counterexample.right or name == "not strictly"
    assert not prove(REFUTED[name])


def test_a_counterexample_is_small_enough_to_redo_by_hand():
    found = check_claim(Eq(Sum(r[i], i) ** 2, Sum(r[i] ** 2, i))).counterexample
    first, second = map(int, found.values["r"].strip("[]").split(","))
    assert (int(found.left), int(found.right)) == ((first + second) ** 2, first**2 + second**2)


def test_shapes_and_stray_indices_are_named():
    assert "X is n × p" in check_claim(Eq(X @ r, z)).detail
    assert "i runs to n" in check_claim(Eq(w[i], 0)).detail
    assert "m is free" in check_claim(Eq(Sum(r[i], i), Sum(r[m], i))).detail


def test_sampling_gives_tested_and_never_proved():
    assert check_claim(Eq(det(-A) ** 2, det(A) ** 2)).verdict == Verdict.TESTED


@pytest.mark.parametrize(
    ("claim", "assumptions", "cause"),
    [
        (Eq(log(-1 - x**2), 0), [], "undefined"),
        (Eq(((x - x) / (x - x)) ** 2, 1), [], "undefined"),
        (Eq(a, b), [x**2 < 0], "assumptions"),
        (Eq(9 ** (9 ** (9 ** as_term(9))), 1), [], "too large"),
        (Eq(diff(A @ B, A), 0), [], "two subscripts"),
    ],
)
def test_what_cannot_be_decided_is_unchecked_with_the_cause(claim, assumptions, cause):
    outcome = check_claim(claim, assumptions)
    assert outcome.verdict == Verdict.UNCHECKED
    assert cause in outcome.detail


def test_garbage_is_not_collected_on_a_claims_time():
    with time_limit(1):
        with time_limit(1):
            assert not gc.isenabled()
        assert not gc.isenabled()
    assert gc.isenabled()


def test_running_out_of_time_refutes_nothing():
    slow = Eq(diff(Sum(log(P[i, c]), i, c), V[c], V[c]), diff(Sum(log(P[m, d]), m, d), V[c], V[c]))
    outcome = check_claim(slow, seconds=0)
    assert (outcome.verdict, "time limit" in outcome.detail) == (Verdict.UNCHECKED, True)
