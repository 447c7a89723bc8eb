"""Kernels.

A kernel is a dot product between features that we never have to build. Its Gram matrix is then
positive semidefinite, which keeps the dual concave. The sigmoid kernel's need not be.
"""

import sympy

from derivations.engine import (
    COUNT,
    NONNEGATIVE,
    POSITIVE,
    Cited,
    Derivation,
    Eq,
    Exercise,
    Statement,
    Sum,
    Term,
    apply,
    at_least,
    at_most,
    define,
    equals,
    exp,
    indices,
    less_than,
    main,
    matrix,
    norm,
    scalar,
    sizes,
    sqrt,
    table,
    tanh,
    vector,
)

# The kernels. The solver is lambdified from these, and a kernel of your own uses the same symbols.
dot = sympy.Symbol("dot", real=True)
distance = sympy.Symbol("distance", nonnegative=True)
gamma = sympy.Symbol("gamma", positive=True)
coef0 = sympy.Symbol("coef0", real=True)
degree = sympy.Symbol("degree", integer=True, nonnegative=True)

linear = dot
poly = (gamma * dot + coef0) ** degree
rbf = sympy.exp(-gamma * distance**2)
sigmoid = sympy.tanh(gamma * dot + coef0)

# The rules for gamma, from the number of columns of X and the variance of its entries.
_width, _variance = sympy.symbols("p v", positive=True)
scale = sympy.Lambda((_width, _variance), 1 / (_width * _variance))
auto = sympy.Lambda((_width, _variance), 1 / _width)


def feature_map(kernel: sympy.Expr, x: tuple[sympy.Symbol, ...]) -> list[sympy.Expr]:
    """Features φ(x) with φ(x)ᵀφ(z) = kernel, for a polynomial in `dot` with no negative term.

    Multiply out with xᵀz = u₁ + u₂ + ..., where uⱼ = xⱼzⱼ. A term c u₁ᵃ u₂ᵇ... splits evenly
    into √c x₁ᵃ x₂ᵇ... times the same in z.
    """
    u = sympy.symbols(f"u:{len(x)}", cls=sympy.Dummy)
    return [
        sympy.sqrt(c) * sympy.prod(entry**power for entry, power in zip(x, powers, strict=True))
        for powers, c in sympy.Poly(kernel.subs(dot, sum(u)), *u).terms()
    ]


n, p, m = sizes("n p m")
i, k = indices("i k", n)
j, h = indices("j h", p)
(r,) = indices("r", m)
x, z = vector("x", p), vector("z", p)
g, c, d = scalar("gamma", POSITIVE), scalar("c"), scalar("d", COUNT)


def between(
    kernel: sympy.Expr, x: Term, z: Term, g: Term | int = g, c: Term | int = c, d: Term | int = d
) -> Term:
    """A kernel written out for two vectors, with gamma = g, coef0 = c and degree = d."""
    # SymPy orders factors and terms by name, and these names give a textbook's order.
    ours, in_order = (gamma, dot, distance, coef0, degree), sympy.symbols("a:e")
    formula = sympy.Lambda(in_order, kernel.xreplace(dict(zip(ours, in_order, strict=True))))
    return apply(formula, g, x.T @ z, norm(x - z), c, d)


four_kernels = Statement(
    "Four kernels",
    (
        ("linear", between(linear, x, z)),
        ("polynomial", between(poly, x, z)),
        ("RBF", between(rbf, x, z)),
        ("sigmoid", between(sigmoid, x, z)),
    ),
)

_square = poly.subs({gamma: 1, coef0: 0, degree: 2})
_entries = sympy.symbols("x1 x2", real=True)
a, b = vector("a", 2), vector("b", 2)


def _lift(point: Term) -> Term:
    features = (sympy.Lambda(_entries, each) for each in feature_map(_square, _entries))
    return table(*([apply(feature, point[1], point[2])] for feature in features))


plane_features = Derivation(
    "A squared dot product in the plane is a dot product of three features",
    between(_square, a, b),
    equals((a[1] * b[1] + a[2] * b[2]) ** 2, "write out the dot product"),
    equals(
        a[1] ** 2 * b[1] ** 2 + 2 * a[1] * a[2] * b[1] * b[2] + a[2] ** 2 * b[2] ** 2,
        "multiply out",
    ),
    equals(_lift(a).T @ _lift(b), "give each point its own factors, and split the 2 evenly"),
)

c_plus = scalar("c", NONNEGATIVE)

quadratic_features = Derivation(
    "The quadratic kernel's features, in any dimension",
    between(poly.subs(degree, 2), x, z, c=c_plus),
    equals(g**2 * (x.T @ z) ** 2 + 2 * g * c_plus * (x.T @ z) + c_plus**2, "multiply out"),
    equals(
        g**2 * Sum(x[j] * z[j] * x[h] * z[h], j, h)
        + 2 * g * c_plus * Sum(x[j] * z[j], j)
        + c_plus**2,
        "the square of a sum is a double sum",
    ),
    equals(
        Sum((g * x[j] * x[h]) * (g * z[j] * z[h]), j, h)
        + Sum((sqrt(2 * g * c_plus) * x[j]) * (sqrt(2 * g * c_plus) * z[j]), j)
        + c_plus * c_plus,
        "every term is a feature of x times the same feature of z",
    ),
)

Phi, v = matrix("Phi", n, m), vector("v", n)
K = define("K", Phi[i].T @ Phi[k], i, k)

gram_is_semidefinite = Derivation(
    "A Gram matrix is positive semidefinite",
    v.T @ K @ v,
    equals(Sum(v[i] * v[k] * Phi[i].T @ Phi[k], i, k), "each entry is a dot product of features"),
    equals(Sum(v[i] * Phi[i], i).T @ Sum(v[k] * Phi[k], k), "the double sum is a product of two"),
    equals(norm(Sum(v[i] * Phi[i], i)) ** 2, "the two sums are the same vector"),
    at_least(0, "a squared length is not negative"),
)

mercer = Cited(
    "Mercer's theorem",
    "Conversely, if a continuous symmetric function on a compact set has only positive "
    "semidefinite Gram matrices, then it is a dot product of features, perhaps infinitely many.",
)

Psi = matrix("Psi", n, p)
L = define("L", Psi[i].T @ Psi[k], i, k)

product_of_kernels = Derivation(
    "A product of kernels is a kernel, so every power is one",
    Sum(v[i] * v[k] * K[i, k] * L[i, k], i, k),
    equals(
        Sum(v[i] * v[k] * (Phi[i, r] * Psi[i, j]) * (Phi[k, r] * Psi[k, j]), i, k, r, j),
        "write out both dot products: the new features are products of the old",
    ),
    equals(Sum(Sum(v[i] * Phi[i, r] * Psi[i, j], i) ** 2, r, j), "the sums over i and k are alike"),
    at_least(0, "a sum of squares"),
)

distance_from_dots = Derivation(
    "A distance is made of dot products",
    norm(x - z) ** 2,
    equals((x - z).T @ (x - z), "a squared length is a dot product"),
    equals(norm(x) ** 2 - 2 * x.T @ z + norm(z) ** 2, "multiply out"),
)

rbf_factors = Derivation(
    "The RBF kernel is the exponential of a dot product, rescaled",
    between(rbf, x, z),
    equals(exp(-g * norm(x) ** 2 + 2 * g * x.T @ z - g * norm(z) ** 2), "expand the distance"),
    equals(
        exp(-g * norm(x) ** 2) * exp(2 * g * x.T @ z) * exp(-g * norm(z) ** 2),
        "exp turns a sum into a product",
    ),
)

exponential_series = Cited(
    "The exponential series",
    "exp(t) is the sum of tᵏ/k! over k ≥ 0. Its coefficients are positive and each power of a dot "
    "product is a kernel, so the RBF kernel is one too, with features of every degree.",
)

origin = vector("u", p)

rbf_ignores_the_origin = Derivation(
    "Moving the origin does not change the RBF kernel",
    between(rbf, x - origin, z - origin),
    equals(between(rbf, x, z), "the shift cancels in the difference"),
)

X, variance = matrix("X", n, p), scalar("s", POSITIVE)
chosen_gamma = define("gamma", apply(scale, p, variance))

gamma_scale = Derivation(
    'With gamma="scale" and centred columns, the exponent is −2 on average',
    chosen_gamma / n**2 * Sum(norm(X[i] - X[k]) ** 2, i, k),
    equals(
        chosen_gamma / n**2 * (2 * n * Sum(X[i, j] ** 2, i, j) - 2 * Sum(Sum(X[i, j], i) ** 2, j)),
        "expand each distance, and add over all pairs of rows",
    ),
    equals(2 * chosen_gamma / n * Sum(X[i, j] ** 2, i, j), "each column is centred"),
    equals(2 * chosen_gamma * p * variance, "s is the mean square of the np entries"),
    equals(2, "insert γ = 1/(ps)"),
    assuming=[Eq(Sum(X[i, j], i), 0), Eq(Sum(X[i, j] ** 2, i, j), n * p * variance)],
)

sigmoid_is_indefinite = Derivation(
    "The sigmoid kernel can give a point a negative squared length",
    between(sigmoid, x, x, c=-2 * g),
    equals(tanh(g - 2 * g), "take c = −2γ, and a point of length 1"),
    equals(-tanh(g), "tanh is odd"),
    less_than(0, "γ is positive, so this diagonal entry of the Gram matrix is negative"),
    assuming=[Eq(x.T @ x, 1)],
)

sum_exercise = Exercise(
    "Show that the sum of two Gram matrices is positive semidefinite.",
    v.T @ (K + L) @ v,
    equals(v.T @ K @ v + v.T @ L @ v, "multiply out"),
    equals(norm(Phi.T @ v) ** 2 + norm(Psi.T @ v) ** 2, "each is a squared length"),
    at_least(0, "so is their sum"),
)

feature_distance_exercise = Exercise(
    "Find the squared distance between two rows' features from the kernel alone.",
    norm(Phi[i] - Phi[k]) ** 2,
    equals(Phi[i].T @ Phi[i] - 2 * Phi[i].T @ Phi[k] + Phi[k].T @ Phi[k], "multiply out"),
    equals(K[i, i] - 2 * K[i, k] + K[k, k], "each dot product is an entry of K"),
)

sphere_exercise = Exercise(
    "Show that no two points are more than √2 apart in the RBF kernel's feature space.",
    between(rbf, x, x) - 2 * between(rbf, x, z) + between(rbf, z, z),
    equals(2 - 2 * between(rbf, x, z), "each point's features have length 1"),
    at_most(2, "the kernel is positive"),
)

if __name__ == "__main__":
    main()
