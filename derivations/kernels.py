"""Kernels.

A kernel is a dot product in a space of features that we never have to build.
"""

import sympy

dot = sympy.Symbol("dot", real=True)
distance = sympy.Symbol("distance", nonnegative=True)
gamma = sympy.Symbol("gamma", positive=True)
coef0 = sympy.Symbol("coef0", real=True)
degree = sympy.Symbol("degree", integer=True, nonnegative=True)

linear = dot
poly = (gamma * dot + coef0) ** degree
rbf = sympy.exp(-gamma * distance**2)
sigmoid = sympy.tanh(gamma * dot + coef0)

_width, _variance = sympy.symbols("p v", positive=True)
scale = sympy.Lambda((_width, _variance), 1 / (_width * _variance))
auto = sympy.Lambda((_width, _variance), 1 / _width)


def feature_map(kernel: sympy.Expr, x: sympy.Matrix) -> list[sympy.Expr]:
    """Features φ(x) with φ(x)·φ(z) = kernel, for a polynomial in `dot` with no negative term.

    Multiply out with x·z = u₁ + u₂ + ..., where uⱼ = xⱼzⱼ. A term c u₁ᵃ u₂ᵇ... splits evenly
    into √c x₁ᵃ x₂ᵇ... times the same in z.
    """
    u = sympy.symbols(f"u:{len(x)}", cls=sympy.Dummy)
    expanded = sympy.Poly(kernel.subs(dot, sum(u)), *u)
    return [
        sympy.sqrt(c) * sympy.prod(entry**power for entry, power in zip(x, powers, strict=True))
        for powers, c in expanded.terms()
    ]
