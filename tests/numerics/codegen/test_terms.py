import tracemalloc

import numpy as np
import pytest
import sympy
from scipy.special import softmax

from derivations.engine.notation import words as e
from derivations.engine.notation.domains import labels
from numerics.codegen import Formula, to_function

n, p, m = e.sizes("n p m")
i, k = e.indices("i k", n)
j, h = e.indices("j h", p)
X, A, K = e.matrix("X", n, p), e.matrix("A", p, p), e.matrix("K", n, n)
u, w, b, c = e.vector("u", n), e.vector("w", n), e.vector("b", p), e.scalar("c")
label = e.vector("y", n, labels(p))
W = e.define("W", e.diag(w))
z = e.define("z", X[i].T @ b, i)
square = e.function("f", [c], c**2)
ARGUMENTS = {"X": X, "A": A, "K": K, "u": u, "w": w, "b": b, "c": c, "y": label}

random = np.random.default_rng(0)
x, a, g = random.normal(size=(5, 3)), random.normal(size=(3, 3)), random.normal(size=(5, 5))
v, d, beta = random.normal(size=5), random.uniform(1, 2, 5), random.normal(size=3)
classes = np.array([1, 3, 2, 2, 1])
VALUES = (x, a, g, v, d, beta, 0.7, classes)
D, inv = np.diag(d), np.linalg.inv

CASES = [
    (-X.T @ u + c * b, -x.T @ v + 0.7 * beta),
    (X.T @ W @ X + c * e.identity(p), x.T @ D @ x + 0.7 * np.eye(3)),
    (e.inverse(X.T @ W @ X) @ X.T @ u, inv(x.T @ D @ x) @ x.T @ v),
    (X @ b + e.inverse(W) @ u, x @ beta + v / d),
    (X @ e.inverse(A), x @ inv(a)),
    (b.T @ e.inverse(A) @ X.T, beta @ inv(a) @ x.T),
    (W @ K @ W, D @ g @ D),
    (W @ X, D @ x),
    (u @ b.T, np.outer(v, beta)),
    (u.T @ K @ w, v @ g @ d),
    (e.inverse(A).T, inv(a).T),
    (e.diag(K) - e.diag(X @ A @ X.T), np.diag(g - x @ a @ x.T)),
    (e.diag(u) + K.T, np.diag(v) + g.T),
    (e.trace(A @ A) + e.det(A), np.trace(a @ a) + np.linalg.det(a)),
    (e.norm(X) - e.norm(b, 1), np.linalg.norm(x) - abs(beta).sum()),
    (e.Sum(u[i] * w[k] * K[i, k], i, k), v @ g @ d),
    (e.Sum(w[i] * X[i] @ X[i].T, i), x.T @ D @ x),
    (e.Sum(c, i) / n + e.Sum(j, j), 0.7 + 6),
    (e.Sum(e.log(u[i]), i, where=u[i] > 0), np.log(v[v > 0]).sum()),
    (e.Largest(u[i], i, where=u[i] < 0) * e.Product(w[i], i), v[v < 0].max() * d.prod()),
    (e.Sum(X[i, label[i]], i), x[np.arange(5), classes - 1].sum()),
    (X[2] * b[1], x[1] * beta[0]),
    (e.Sum(u[i] * u[i - 1], i, where=i > 1), v[1:] @ v[:-1]),
    (e.Sum(u[i] * u[i + 1], i, where=i < n), v[1:] @ v[:-1]),
    (e.exp(z) - (z - u), np.exp(x @ beta) - x @ beta + v),
    (square(u - w) / 2, (v - d) ** 2 / 2),
    (e.maximum(0, u, -u / 2), np.maximum(v, -v / 2)),
    (e.cases((1, u > 0), (w, (u < 0) & (w > 0)), otherwise=3), np.where(v > 0, 1, d)),
    (e.ones(n), np.ones(5)),
    (e.ones(n).T @ X, x.sum(axis=0)),
    (e.table([c, 1], [2, b[3]]), [[0.7, 1], [2, beta[2]]]),
]


@pytest.mark.parametrize(("term", "expected"), CASES, ids=range(len(CASES)))
def test_a_term_computes_what_numpy_does(term, expected):
    result = to_function("f", Formula(ARGUMENTS, term))(*VALUES)
    assert np.shape(result) == np.shape(expected)
    np.testing.assert_allclose(result, expected, rtol=1e-12)


def test_free_indices_become_axes_in_the_order_given():
    P = e.define("P", e.exp(X[i, j]) / e.Sum(e.exp(X[i, h]), h), i, j)
    weights = P[i, j] * (e.indicator(e.Eq(j, h)) - P[i, h])
    result = to_function("f", Formula({"X": X}, weights, indices=(j, h, i)))(x)
    expected = [np.diag(row) - np.outer(row, row) for row in softmax(x, axis=1)]
    np.testing.assert_allclose(result, np.transpose(expected, (1, 2, 0)))


def test_the_newton_step_reads_like_hand_written_code():
    step = e.inverse(X.T @ W @ X) @ X.T @ u
    source = to_function("step", Formula({"X": X, "w": w, "u": u}, step)).source
    assert "return np.linalg.solve(np.dot(X.T, w[:, None] * X), np.dot(X.T, u))" in source


def test_no_square_matrix_of_the_rows_is_formed_and_float32_stays():
    hessian = to_function("hessian", Formula({"X": X, "w": w}, X.T @ W @ X))
    rows = np.ones((3000, 2), np.float32)
    tracemalloc.start()
    result = hessian(rows, rows[:, 0])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * rows.nbytes
    assert result.dtype == np.float32


def test_a_column_in_place_of_a_vector_is_refused():
    gradient = to_function("gradient", Formula({"X": X, "b": b, "u": u}, X.T @ (X @ b - u)))
    with pytest.raises(ValueError, match="dimensions"):
        gradient(x, beta[:, None], v)


@pytest.mark.parametrize(
    ("term", "message"),
    [(X @ b, "uses b"), (X[i], "uses i"), (e.ones(m), "size")],
    ids=["variable", "index", "size"],
)
def test_what_the_arguments_do_not_determine_is_refused(term, message):
    with pytest.raises(ValueError, match=message):
        to_function("f", Formula({"X": X}, term))


def test_lambdify_is_given_the_term_and_writes_its_code(monkeypatch):
    def with_another_term(arguments, _, *settings, **options):
        return lambdify(arguments, sympy.Tuple(X.T @ X), *settings, **options)

    lambdify = sympy.lambdify
    monkeypatch.setattr(sympy, "lambdify", with_another_term)
    np.testing.assert_allclose(to_function("f", Formula({"X": X}, X))(x), x.T @ x)
