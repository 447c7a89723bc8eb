"""`derive` against the results that textbooks print, and on random formulas."""

import random

import pytest

from derivations import engine
from derivations.engine import (
    BINARY,
    POSITIVE,
    SIGN,
    Bernoulli,
    DerivativeError,
    E,
    Eq,
    Largest,
    Ne,
    Normal,
    Product,
    Sum,
    Verdict,
    cases,
    define,
    derive,
    det,
    diag,
    diff,
    exp,
    function,
    half,
    identity,
    indices,
    inverse,
    labels,
    log,
    log_pdf,
    matrices,
    matrix,
    maximum,
    norm,
    ones,
    scalar,
    sizes,
    sqrt,
    table,
    tanh,
    text,
    trace,
    unknown,
    vector,
)
from derivations.engine.calculus.subscripts import has_indexed_part
from derivations.engine.notation import terms
from derivations.engine.notation.nodes import walk
from tests.campaign.derivatives import problem

n, p, K = sizes("n p K")
(i, m), (j,), (k, r) = indices("i m", n), indices("j", p), indices("k r", K)
X, W, Y, M = matrix("X", n, p), matrix("W", p, K), matrix("Y", n, K), matrix("M", K, p)
A, B, C = (matrix(name, n, n) for name in "ABC")
S = matrix("S", n, n, structure="definite")
a, b, g, x, y, z = (vector(name, n) for name in "abgxyz")
w, signs = vector("w", p), vector("y", n, SIGN)
t, lam = scalar("t"), scalar("lambda", POSITIVE)
one = ones(n)

sigma = function("sigma", [t], 1 / (1 + exp(-t)))
softmax = function("softmax", [z], exp(z) / Sum(exp(z[i]), i))
s = define("s", exp(z[i]) / Sum(exp(z[m]), m), i)
chance = define("p", 1 / (1 + exp(-X @ w)))
residual = define("r", y - X @ w)
Z = define("Z", X @ W)
P = define("P", exp(Z[i, k]) / Sum(exp(Z[i, r]), r), i, k)
hidden = define("h", tanh(A @ x))
mean = define("mu", Sum(x[i], i) / n)
spread = define("sigma", sqrt(Sum((x[i] - mean) ** 2, i) / n + lam))
standard = define(r"\hat{x}", (x - mean) / spread)
score = X[i].T @ w
cross_entropy = -Sum(y[i] * log(sigma(score)) + (1 - y[i]) * log(1 - sigma(score)), i)
hinge = maximum(0, 1 - signs * (X @ w))
huber = cases((residual[i] ** 2 / 2, abs(residual[i]) <= 1), otherwise=abs(residual[i]) - 0.5)

TEXTBOOK = [
    (norm(X @ w - y) ** 2, [w], 2 * (X.T @ (X @ w - y))),
    (norm(X @ w - y) ** 2, [w, w], 2 * (X.T @ X)),
    (Sum((score - y[i]) ** 2, i) / n, [w], 2 / n * (X.T @ (X @ w - y))),
    (norm(X @ W - Y) ** 2 + lam * norm(W) ** 2, [W], 2 * (X.T @ (X @ W - Y)) + 2 * lam * W),
    (residual.T @ residual, [w], -(2 * (X.T @ residual))),
    (x.T @ A @ x, [x], (A + A.T) @ x),
    (x.T @ A @ x, [x, x], A + A.T),
    (x.T @ S @ x, [x], 2 * (S @ x)),
    (x.T @ X @ w, [x, w], X),
    (a.T @ inverse(A) @ b, [A], -(inverse(A).T @ a @ b.T @ inverse(A).T)),
    ((x - a).T @ inverse(S) @ (x - a), [a], -(2 * (inverse(S) @ (x - a)))),
    (inverse(A + t * B), [t], -(inverse(A + t * B) @ B @ inverse(A + t * B))),
    (log(det(A)), [A], inverse(A).T),
    (det(B @ A @ C), [A], det(B @ A @ C) * inverse(A).T),
    (det(A) ** 2, [A], 2 * det(A) ** 2 * inverse(A).T),
    (log(det(X.T @ X)), [X], 2 * (X @ inverse(X.T @ X))),
    (trace(A @ B @ A.T @ C), [A], C.T @ A @ B.T + C @ A @ B),
    (trace(inverse(A) @ B), [A], -(inverse(A) @ B @ inverse(A)).T),
    (norm(x - a), [x], (x - a) / norm(x - a)),
    (x / norm(x), [x], identity(n) / norm(x) - x @ x.T / norm(x) ** 3),
    (norm(X @ w - y, 1), [w], X.T @ terms.Apply("sign", (X @ w - y,))),
    (Sum(abs(x[i]) ** 2, i), [x], 2 * x),
    (norm(hinge) ** 2, [w], -(2 * (X.T @ (signs * hinge)))),
    (cross_entropy, [w], X.T @ (sigma(X @ w) - y)),
    (cross_entropy, [w, w], X.T @ diag(sigma(X @ w) * (1 - sigma(X @ w))) @ X),
    (-(y.T @ log(chance)) - (1 - y).T @ log(1 - chance), [w], X.T @ (chance - y)),
    (Sum(log(1 + exp(-y[i] * score)), i), [w], -(X.T @ (y / (1 + exp(y * (X @ w)))))),
    (sigma(t), [t, t], sigma(t) * (1 - sigma(t)) * (1 - 2 * sigma(t))),
    (s, [z], diag(s) - s @ s.T),
    (softmax(x), [x], diag(softmax(x)) - softmax(x) @ softmax(x).T),
    (g.T @ s, [z], s * (g - g.T @ s * one)),
    (log(Sum(exp(z[i]), i)), [z], exp(z) / (one.T @ exp(z))),
    (-Sum(Y[i, k] * log(P[i, k]), i, k), [W], X.T @ (diag(Y @ ones(K)) @ P - Y)),
    (g.T @ hidden, [A], (g * (1 - hidden**2)) @ x.T),
    (standard, [x], identity(n) / spread - (one @ one.T + standard @ standard.T) / (n * spread)),
    (Sum(Y[i, k] * norm(X[i] - M[k]) ** 2, i, k), [M], 2 * (diag(Y.T @ one) @ M) - 2 * (Y.T @ X)),
    (norm(X @ w - y) ** 2, [w[j]], 2 * (X.T @ (X @ w - y))[j]),
    ((score - y[i]) ** 2, [w], 2 * (score - y[i]) * X[i]),
    (Sum(x[i] ** 3, i), [x[i]], 3 * x[i] ** 2),
    (log(abs(det(A))), [A], inverse(A).T),
    (lam**lam, [lam], lam**lam * (1 + log(lam))),
    (Sum(x[i] * x[m], i, m, where=Ne(i, m)), [x], 2 * ((one @ one.T - identity(n)) @ x)),
    (norm(Z - Y) ** 2, [Z], 2 * (Z - Y)),
]


def is_proved(derivation):
    return all(outcome.verdict == Verdict.PROVED for outcome in derivation.outcomes)


@pytest.mark.parametrize(("term", "by", "printed"), TEXTBOOK, ids=str)
def test_the_result_is_the_one_that_textbooks_print(term, by, printed):
    found = derive(term, *by)
    assert text(found.result) == text(printed)
    assert found.start == diff(term, *by)
    assert is_proved(found)
    assert len(found.steps) <= 5


@pytest.mark.parametrize("seed", range(40))
def test_a_random_formula_gets_a_proved_result_with_no_derivative(seed):
    term, by = problem(random.Random(seed), depth=2)
    found = derive(term, *by)
    assert is_proved(found)
    assert not has_indexed_part(found.result)
    if not any(isinstance(node, terms.Unknown) for node in walk(term)):
        assert not any(isinstance(node, terms.Derivative) for node in walk(found.result))


def test_the_steps_go_from_the_outside_in():
    found = derive(norm(X @ w - y) ** 2, w)
    assert [(text(step.term), step.reason) for step in found.steps] == [
        (text(2 * (diff(X @ w - y, w).T @ (X @ w - y))), "the chain rule for a squared norm"),
        (text(2 * (X.T @ (X @ w - y))), "the rest is linear in w"),
    ]


def test_an_assumed_equation_shortens_the_result():
    rows_sum_to_one = Eq(Sum(Y[i, k], k), 1)
    found = derive(-Sum(Y[i, k] * log(P[i, k]), i, k), W, assuming=[rows_sum_to_one])
    assert found.result == X.T @ (P - Y)
    assert found.assumptions == (rows_sum_to_one,)


def test_further_names_can_be_offered():
    assert derive(log(Sum(exp(z[i]), i)), z, z, names=[s]).result == diag(s) - s @ s.T


def test_a_gradient_that_has_a_name_is_not_derived_again():
    loss = Sum(log(1 + exp(Z[i, k])), i, k)
    G = define("G", derive(loss, Z).result)
    found = derive(loss, W, names=[G])
    assert found.result == X.T @ G
    assert found.steps[0].reason == "the chain rule: the gradient by Z is G"


def test_class_labels_give_a_one_hot_matrix():
    label = vector("y", n, labels(K))
    T = define("T", terms.Indicator(Eq(label[i], k)), i, k)
    assert derive(-Sum(log(P[i, label[i]]), i), W, names=[T]).result == X.T @ (P - T)


def test_an_undefined_function_gets_named_derivatives():
    f, F = unknown("f", [t]), unknown("F", [x])
    assert text(derive(Sum(f(score), i), w, w).result) == "Xᵀ diag(f″(X w)) X"
    assert text(derive(F(X @ w), w, w).result) == "Xᵀ H_F(X w) X"


def test_a_slope_stays_inside_its_case():
    slopes = cases((residual, abs(residual) <= 1), otherwise=terms.Apply("sign", (residual,)))
    assert derive(Sum(huber, i), w).result == -(X.T @ slopes)


def test_a_small_vector_with_a_formula_for_each_entry_is_a_table():
    u = vector("u", 2)
    found = derive(u[1] ** 2 * u[2], u, u)
    assert found.result == table([2 * u[2], 2 * u[1]], [2 * u[1], 0])


def test_a_second_derivative_does_not_rest_on_a_symmetry_that_it_breaks():
    assert is_proved(derive(x.T @ S @ x, x, S[i, m]))


def test_a_rule_that_divides_states_its_condition():
    assert derive(Product(x[i], i), x).assumptions == (Ne(x[i], 0),)
    assert derive(det(t * A), t).assumptions == (Ne(det(t * A), 0),)
    assert derive(det(A), A).assumptions == ()


def test_a_case_may_hold_data_that_a_sum_runs_over():
    loss = Sum(cases((y[i] * x[i] ** 2, x[i] > 0), otherwise=0), i)
    assert text(derive(loss, x).result) == "{2 (x ⊙ y) if x > 0; 0 otherwise}"


def test_a_projection_is_not_applied_twice():
    H = define("H", identity(n) - one @ one.T / n)
    assert derive(norm(H @ x) ** 2, x).result == 2 * (H @ x)


def test_a_name_for_a_square_product_is_kept():
    G = define("G", A @ B)
    assert derive(norm(G @ x) ** 2, x).result == 2 * (G.T @ G @ x)


def test_products_print_with_the_brackets_that_their_meaning_needs():
    assert text(X.T @ (a / b)) == "Xᵀ (a/b)"
    assert text((a.T @ b) * x) == "(aᵀ b) x"
    assert text(inverse(A).T @ (a * b)) == "A⁻ᵀ (a ⊙ b)"
    assert text(A**2) == "A^(⊙2)"


def test_an_assumed_product_is_used_inside_a_longer_one():
    found = derive(norm(X @ W @ M @ w) ** 2, w, assuming=[Eq(X.T @ X, identity(p))])
    assert found.result == 2 * (M.T @ W.T @ W @ M @ w)


def test_attention_has_the_backward_pass_of_a_softmax():
    Q, keys, V, G = matrix("Q", n, p), matrix("K", K, p), matrix("V", K, p), matrix("G", n, p)
    scores = define("S", Q @ keys.T / sqrt(p))
    weights = define("A", exp(scores[i, k]) / Sum(exp(scores[i, r]), r), i, k)
    assert text(derive(trace(G.T @ weights @ V), Q).result) == (
        "(1/√p) (A ⊙ (G Vᵀ − (G ⊙ (A V)) 𝟏 𝟏ᵀ)) K"
    )


def test_only_one_member_of_a_family_moves():
    family = matrices("Sigma", K, p, p, structure="definite")
    found = derive(Sum(log_pdf(Normal(0 * w, family[r]), w), r), family[k])
    precision = inverse(family[k])
    assert text(found.result) == text(half * (precision @ w @ w.T @ precision) - half * precision)


def test_a_bernoulli_likelihood_gives_the_residuals():
    outcome = vector("y", n, BINARY)
    found = derive(Sum(log_pdf(Bernoulli(sigma(score)), outcome[i]), i), w)
    assert found.result == X.T @ (outcome - sigma(X @ w))


def test_a_derivative_passes_under_an_expectation_and_says_so_if_that_is_assumed():
    U, V = engine.random("U"), engine.random("V", p)
    assert text(derive(E((U - w.T @ V) ** 2), w, w).result) == "E[2 V Vᵀ]"
    assert not derive(E((U - w.T @ V) ** 2), w).assumptions
    (condition,) = derive(E(exp(t * U)), t).assumptions
    assert condition == engine.interchange(diff(E(exp(t * U)), t))


def test_a_zero_result_has_the_shape_of_the_derivative():
    assert derive(a.T @ x, x, x).result.shape == (n, n)


@pytest.mark.parametrize(
    ("term", "by", "cause"),
    [
        (Largest(x[i], i), [x], "maximum over an index"),
        (trace(A @ A), [A, A], "more than two subscripts.*take an entry"),
        (X @ x, [x], "cannot multiply"),
        (x.T @ x, [2 * x], "not a variable"),
        (engine.Integral(lam, lam, 0, t), [t], "limits or the distribution"),
        (terms.Apply("loggamma", (lam,)), [lam], "derivative of loggamma"),
    ],
)
def test_what_cannot_be_derived_names_its_cause(term, by, cause):
    with pytest.raises(DerivativeError, match=cause):
        derive(term, *by)


def test_a_wrong_result_is_never_returned(monkeypatch):
    monkeypatch.setattr("derivations.engine.calculus.lines.Lines._written", lambda *_: a)
    with pytest.raises(DerivativeError, match="refuted"):
        derive(x.T @ x, x)
