"""How a function is matched to a term, what it is given, and what a failure says."""

import numpy as np
import pytest
import sympy
from scipy import special

from derivations.engine import (
    POSITIVE,
    Derivation,
    E,
    Eq,
    Normal,
    Sum,
    define,
    derive,
    diff,
    draw,
    equals,
    exp,
    indices,
    labels,
    log,
    matrices,
    matrix,
    norm,
    scalar,
    sizes,
    sqrt,
    unknown,
    vector,
)
from numerics.codegen import Formula, to_function
from numerics.testing import assert_matches

n, p = sizes("n p")
(i,) = indices("i", n)
X, y, w, x = matrix("X", n, p), vector("y", n), vector("w", p), scalar("x")
r = define("r", X @ w - y)
loss = norm(r) ** 2


def failure(*arguments, **options):
    with pytest.raises(AssertionError) as caught:
        assert_matches(*arguments, **options)
    return str(caught.value)


def test_a_failure_shows_a_smallest_input_and_both_values():
    def squared_error(y):
        return (y**2).mean()

    assert failure(squared_error, norm(y) ** 2).splitlines() == [
        "squared_error does not match the formula: this is the formula times 1/n.",
        "  formula:  ‖y‖²",
        "  smallest failing input found:",
        "    n = 2",
        "    y = [0, 1]",
        "  the formula gives   1",
        "  the function gives  0.5",
    ]


def test_the_inputs_are_seeded_and_have_unequal_sizes():
    def seen(seed):
        calls = []
        assert_matches(lambda X: calls.append(X.tolist()) or X, X, seed=seed)
        return calls

    assert seen(0) == seen(0) != seen(1)
    assert {(3, 2), (2, 4), (1, 2), (3, 1)} <= set(map(np.shape, seen(0)))


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("lambda", lambda lam: lam),
        (r"\lambda", lambda lambda_: lambda_),
        ("beta", lambda β: β),
        (r"\hat{y}", lambda y_hat: y_hat),
        (r"\mathbf{w}_0", lambda w0: w0),
        (r"\varepsilon", lambda *, eps, unused=3: eps),
    ],
)
def test_a_name_may_be_spelled_as_code_spells_it(name, function):
    assert_matches(function, scalar(name))


@pytest.mark.parametrize(
    ("function", "term", "message"),
    [
        (lambda X, y, theta: 0, loss, "takes theta, which .* symbols are n, p, X, w, y"),
        (lambda X, w: 0, loss, "depends on y, which the function does not take"),
        (lambda y: 0, norm(y) + scalar("y"), "Several symbols"),
        (lambda *arguments: 0, loss, "does not name its parameters"),
        (lambda x: 0, unknown("f", [x])(x), "undefined function"),
        (lambda x: 0, log(-1 - x**2), "Nothing was tested"),
        (lambda X, y: 0, X @ y, "cannot multiply"),
    ],
)
def test_what_cannot_be_tested_is_refused(function, term, message):
    with pytest.raises(ValueError, match=message):
        assert_matches(function, term)


def test_a_formula_names_the_arguments():
    formula = Formula({"data": X, "target": y, "weights": w}, loss)
    assert_matches(lambda weights, data, target: ((data @ weights - target) ** 2).sum(), formula)
    assert_matches(to_function("loss", formula), formula)


def test_a_formula_can_pick_its_arguments_by_name():
    scaled = to_function("scaled", Formula.of(scalar("lambda") * r[i], "r", "lam"))
    assert scaled([1, 2], 3).tolist() == [3, 6]
    with pytest.raises(ValueError, match=r"no symbol called theta\. Its symbols are n, p, X, w, y"):
        Formula.of(loss, "theta")


def test_a_parameter_may_be_a_defined_name_a_size_or_an_index():
    assert_matches(lambda X, r: 2 * X.T @ r, diff(loss, w))
    assert_matches(lambda y, n: y / n, y / n)
    assert_matches(lambda y, i: 2 * y[i], diff(norm(y) ** 2, y[i]), first_label=0)


def test_code_for_a_derivation_may_take_what_its_result_has_lost():
    assert_matches(lambda X, y, w: 2 * X.T @ X, derive(loss, w, w))


def test_a_sympy_expression_and_a_ufunc():
    z = sympy.Symbol("z")
    assert_matches(special.expit, 1 / (1 + sympy.exp(-z)))


def test_several_results():
    terms = norm(y) ** 2, diff(norm(y) ** 2, y)
    assert_matches(lambda y: (y @ y, 2 * y), terms)
    assert failure(lambda y: (y @ y, y), terms).startswith("Result 2 of the function")
    assert "should return 2 results" in failure(lambda y: y @ y, terms)
    assert "give a tuple of terms" in failure(lambda y: (y @ y, 2 * y), terms[0])
    assert "returns None" in failure(lambda y: None, terms[0])


def test_assumptions_hold_at_every_input():
    shares = vector("a", n, POSITIVE)
    facts, term = [Eq(Sum(shares[i], i), 1)], Sum(shares[i] * (y[i] + x), i)
    chain = Derivation("Shift", x + shares.T @ y, equals(term, "expand"), assuming=facts)
    assert_matches(lambda a, y, x: x + a @ y, chain)
    assert_matches(lambda x: x, sqrt(x**2), assuming=[x > 0])
    failure(lambda a, y, x: x + a @ y, term)


def test_labels_and_families():
    c, S = vector("c", n, labels(p)), matrices("S", n, p, p)
    assert_matches(lambda c, w: w[c], w[c[i]], first_label=0)
    assert_matches(lambda S, w: S.sum(0) @ w, Sum(S[i] @ w, i))


def test_an_expectation():
    noise = draw("u", Normal(0, 1))
    term = E(exp(x + noise))
    assert_matches(lambda x: np.exp(x + 0.5), term)
    failure(lambda x: np.exp(x), term)


def test_the_precision_is_that_of_the_result():
    assert_matches(lambda y: np.tanh(y.astype(np.float32)), 1 - 2 / (1 + exp(2 * y)))
    assert_matches(lambda y: float(np.linalg.norm(y.astype(np.float32))), norm(y))
    assert "overflows at x = 100" in failure(
        lambda x: np.log1p(np.exp(x)), log(1 + exp(x)), dtype=np.float32
    )


def test_another_kind_of_array():
    class Tensor:
        def __init__(self, array):
            self.array = array

        def detach(self):
            return self

        def cpu(self):
            return self.array

    assert_matches(lambda y: Tensor(2 * y.array), 2 * y, convert=Tensor)


def test_the_function_may_write_to_its_arguments():
    assert_matches(lambda y: np.multiply(y, 2, out=y), 2 * y)


def test_the_tails_and_the_tolerance_can_be_given_up():
    assert_matches(lambda x: np.log(1 + np.exp(x)), log(1 + exp(x)), tails=False)
    assert_matches(lambda x: 1.0001 * x, x, tolerance=1e-3)
    failure(lambda x: 1.1 * x, x, tolerance=1e-3)
