"""Families of matrices, and densities, as NumPy code."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from derivations.engine import (
    Normal,
    Sum,
    det,
    indices,
    inverse,
    labels,
    log,
    log_pdf,
    matrices,
    matrix,
    sizes,
    trace,
    vector,
)
from numerics.codegen import Formula, to_function

n, d, K = sizes("n d K")
(i,), (k,), (a, b) = indices("i", n), indices("k", K), indices("a b", d)
S, B = matrices("S", K, d, d, structure="definite"), matrices("B", K, d, d)
X, M, z = matrix("X", n, d), matrix("M", K, d), vector("z", n, labels(K))

random = np.random.default_rng(0)
squares, rows, means = (
    random.normal(size=(3, 3, 3)),
    random.normal(size=(5, 3)),
    random.normal(size=(3, 3)),
)
spreads, chosen = squares @ squares.transpose(0, 2, 1) + np.eye(3), np.array([1, 3, 3, 2, 1])


def computed(term, *over, spreads=spreads):
    formula = Formula({"S": S, "B": B, "X": X, "M": M, "z": z}, term, over)
    return to_function("f", formula)(spreads, squares, rows, means, chosen)


@pytest.mark.parametrize(
    ("term", "member"),
    [
        (B[k].T, lambda s, b, m: b.T),
        (inverse(B[k]), lambda s, b, m: np.linalg.inv(b)),
        (det(B[k]), lambda s, b, m: np.linalg.det(b)),
        (trace(inverse(B[k])), lambda s, b, m: np.trace(np.linalg.inv(b))),
        (inverse(B[k]) @ M[k], lambda s, b, m: np.linalg.solve(b, m)),
        (M[k].T @ inverse(B[k]) @ S[k], lambda s, b, m: m @ np.linalg.inv(b) @ s),
        (inverse(B[k]).T @ M[k], lambda s, b, m: np.linalg.solve(b.T, m)),
        (S[k] @ inverse(B[k]), lambda s, b, m: s @ np.linalg.inv(b)),
        (B[k][1, 2] + B[k][3], lambda s, b, m: b[0, 1] + b[2]),
        (Sum(B[k, a, a], a), lambda s, b, m: np.trace(b)),
    ],
)
def test_a_formula_in_one_member_is_computed_for_each(term, member):
    expected = [member(*each) for each in zip(spreads, squares, means, strict=True)]
    np.testing.assert_allclose(computed(term, k), expected, atol=1e-12)


def test_a_member_is_chosen_by_a_number_or_a_label():
    np.testing.assert_allclose(computed(B[2] + Sum(B[k], k)), squares[1] + squares.sum(axis=0))
    np.testing.assert_allclose(computed(det(B[z[i]]), i), np.linalg.det(squares)[chosen - 1])


def test_normal_densities_agree_with_scipy():
    laws = [multivariate_normal(*each) for each in zip(means, spreads, strict=True)]
    expected = np.transpose([law.logpdf(rows) for law in laws])
    np.testing.assert_allclose(computed(log_pdf(Normal(M[k], S[k]), X[i]), i, k), expected)


def test_the_logarithm_of_a_determinant_does_not_underflow():
    found = computed(log(det(S[k])), k, spreads=spreads * 1e-200)
    np.testing.assert_allclose(found, np.linalg.slogdet(spreads)[1] + 3 * np.log(1e-200))


def test_a_member_that_is_not_definite_is_named():
    with pytest.raises(ValueError, match=r"S\[1\] is declared as definite"):
        computed(det(S[k]), k, spreads=spreads * np.array([1, -1, 1])[:, None, None])
