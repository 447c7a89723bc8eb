import numpy as np
import pytest
import sympy

from derivations.kernels import dot, feature_map


@pytest.mark.parametrize("kernel", [dot, (dot / 2 + 3) ** 3, 1 + dot**4])
@pytest.mark.parametrize("width", [1, 3])
def test_the_dot_product_of_the_features_is_the_kernel(kernel, width):
    symbols = sympy.symbols(f"x:{width}")
    lift = sympy.lambdify(symbols, feature_map(kernel, symbols))
    x, z = np.random.default_rng(0).normal(size=(2, width))
    assert np.dot(lift(*x), lift(*z)) == pytest.approx(float(kernel.subs(dot, x @ z)))
