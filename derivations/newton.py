"""Newton's method.

Replace a curve by its tangent, go to the tangent's root, and repeat. The same idea solves systems
and finds minima. Near a simple root it doubles the correct digits at each step; far from one, it
can fail.
"""

from derivations.engine import (
    NONNEGATIVE,
    POSITIVE,
    Cited,
    Derivation,
    Eq,
    Exercise,
    Statement,
    Term,
    at,
    at_most,
    define,
    diff,
    equals,
    function,
    half,
    iff,
    indices,
    inverse,
    least_at,
    main,
    matrix,
    scalar,
    sizes,
    sqrt,
    table,
    unknown,
    vector,
)
from derivations.engine.notation.terms import Function

# One equation: x is the current guess, and t is any other point.
x, t = scalar("x"), scalar("t")
f = unknown("f", [x])
slope = function("f'", [x], diff(f(x), x))(x)
T = function("T", [t], f(x) + slope * (t - x))


def improved(equation: Function) -> Term:
    """Newton's next guess at a root of `equation`, from the guess x."""
    derivative = function(f"{equation.name}'", [x], diff(equation(x), x))
    return x - equation(x) / derivative(x)


x_next = define("x_+", improved(f))

tangent_touches = Derivation(
    "The tangent T passes through the curve at the guess",
    T(x),
    equals(f(x) + slope * (x - x), "put t = x"),
    equals(f(x), "the second term is zero"),
)
tangent_slope = Derivation(
    "The tangent has the curve's slope",
    diff(T(t), t),
    equals(slope, "only t − x varies with t"),
)
tangent_root = Derivation(
    "The tangent has one root, and that is the next guess",
    T(t),
    equals(slope * (f(x) / slope + t - x), "take out the slope, which must not be zero"),
    equals(slope * (t - x_next), "this is zero exactly when t is x₊"),
)

# A system of p equations in p unknowns: v is the current guess, and d is a step from it.
(p,) = sizes("p")
v, d, u = vector("v", p), vector("d", p), vector("u", p)
F = unknown("F", [v], p)
residual = F(v)
J = define("J", diff(residual, v))
v_next = define("v_+", v - inverse(J) @ residual)

system_step = Derivation(
    "For a system, the tangent is the linear model F(v) + Jd, and it has one root",
    residual + J @ d,
    equals(J @ inverse(J) @ residual + J @ d, "JJ⁻¹ is the identity, if J is not singular"),
    equals(J @ (v + d - v_next), "this is zero exactly when v + d is v₊"),
)
system_check = Derivation(
    "That step does zero the linear model",
    residual + J @ (v_next - v),
    equals(residual - J @ inverse(J) @ residual, "insert v₊"),
    equals(residual - residual, "JJ⁻¹ is the identity"),
    equals(0, "the terms cancel"),
)

a, b = scalar("a"), scalar("b")
G = function("G", [a, b], table([a**2 + b**2 - 1], [a + b]))
G_slopes = function("G'", [a, b], table([2 * a, 2 * b], [1, 1]))
example_jacobian = Derivation(
    "Where a circle meets a line: the Jacobian",
    table(*([diff(G(a, b)[row], a), diff(G(a, b)[row], b)] for row in (1, 2))),
    equals(G_slopes(a, b), "differentiate each equation by each unknown"),
)
example_step = Derivation(
    "Where a circle meets a line: the first step from (3, 4)",
    table([3], [4]) - inverse(G_slopes(3, 4)) @ G(3, 4),
    equals(table([3], [4]) - inverse(table([6, 8], [1, 1])) @ table([24], [7]), "put in the guess"),
    equals(table([3], [4]) - table([16], [-9]), "solve the two linear equations"),
    equals(table([-13], [13]), "subtract"),
)

# Minimising: g and H are the gradient and the Hessian at the guess, where the objective is L₀.
g, H = vector("g", p), matrix("H", p, p, structure="definite")
m = function("m", [d], scalar("L_0") + g.T @ d + half * (d.T @ H @ d))
s = define("s", -inverse(H) @ g)

model_gradient = Derivation(
    "To minimise, zero the gradient of the quadratic model m",
    diff(m(d), d),
    equals(g + half * (H @ d + H.T @ d), "the product rule"),
    equals(g + H @ d, "a Hessian is symmetric"),
)
minimising_step = Derivation(
    "The model's gradient vanishes at the step s, and nowhere else",
    Eq(g + H @ d, 0),
    iff(Eq(H @ d, -g), "move g across"),
    iff(Eq(d, s), "multiply by H⁻¹"),
)
model_minimum = Derivation(
    "With a positive definite Hessian, no other step does better",
    m(d),
    equals(m(s) + half * ((d - s).T @ H @ (d - s)), "complete the square"),
    least_at(d, s, "H is positive definite"),
    equals(m(s), "the square is zero there"),
)
descent = Derivation(
    "The step points downhill",
    g.T @ s,
    equals(-(s.T @ H @ s), "g = −Hs"),
    at_most(0, "H is positive definite"),
)

# Convergence: r is a root, and c is the second derivative somewhere between x and r.
r, c = scalar("r"), scalar("c")
taylor = Cited(
    "Taylor's theorem",
    "If f has two continuous derivatives, then f(r) = f(x) + f′(x)(r − x) + c(r − x)²/2, "
    "where c is the value of f″ at some point between x and r.",
)
at_a_root = Eq(f(x), -slope * (r - x) - half * c * (r - x) ** 2)
quadratic_convergence = Derivation(
    "Each step squares the error",
    x_next - r,
    equals(-(f(x) + slope * (r - x)) / slope, "a common denominator"),
    equals(half * c * (r - x) ** 2 / slope, "Taylor's theorem, with f(r) = 0"),
    equals(c / (2 * slope) * (x - r) ** 2, "regroup: near a simple root, the factor is bounded"),
    assuming=[at_a_root],
)

M, e, e_next = scalar("M", POSITIVE), scalar("e", NONNEGATIVE), scalar("e_+", NONNEGATIVE)
contraction = Derivation(
    "Within 1/(2M) of the root, where M bounds that factor, the error at least halves",
    e_next,
    at_most(M * e**2, "each step squares the error"),
    equals(e / 2 - e * (half - M * e), "add and subtract e/2"),
    at_most(e / 2, "Me is at most 1/2"),
    assuming=[e_next <= M * e**2, M * e <= half],
)

# Stopping
step_measures_error = Derivation(
    "The step is the error, apart from a term in its square",
    x - x_next,
    equals((x - r) - (x_next - r), "add and subtract the root"),
    equals((x - r) - c / (2 * slope) * (x - r) ** 2, "each step squares the error"),
    assuming=[at_a_root],
)
(j,), epsilon = indices("j", p), scalar("epsilon", POSITIVE)
is_small = abs(d[j]) <= epsilon * abs(v[j])
stopping = Statement(
    "When to stop",
    (
        ("with a root, once each entry of the step is small", is_small),
        ("without one, after a fixed count of steps", scalar("k") >= scalar("k_{max}")),
    ),
)

# How it fails
cubic = function("q", [x], x**3 - 2 * x + 2)
N = function("N", [x], improved(cubic))
cycle = Derivation(
    "A cycle: for x³ − 2x + 2, two steps from 0 lead back to 0",
    N(N(0)),
    equals(N(1), "at 0 the value is 2 and the slope is −2"),
    equals(0, "at 1 the value is 1 and the slope is 1"),
)
parabola = function("h", [x], x**2 - 1)
flat_tangent = Derivation(
    "A flat tangent: from 0, the tangent to x² − 1 never reaches zero",
    at(parabola(x) + diff(parabola(x), x) * (t - x), x, 0),
    equals(-1 + 0 * t, "at 0 the value is −1 and the slope is 0"),
    equals(-1, "whatever t is"),
)
levelling = function("w", [x], x / sqrt(1 + x**2))
divergence = Derivation(
    "Divergence: on a curve that levels off, any guess beyond 1 is thrown further out",
    improved(levelling),
    equals(
        x - x / sqrt(1 + x**2) * sqrt(1 + x**2) ** 3, "the slope is 1 over the cube of that root"
    ),
    equals(x - x * (1 + x**2), "cancel the root"),
    equals(-(x**3), "multiply out"),
)
double_root = Derivation(
    "A double root: the error only halves",
    improved(function("D", [x], (x - r) ** 2)) - r,
    equals(x - r - (x - r) ** 2 / (2 * (x - r)), "the slope is 2(x − r)"),
    equals((x - r) / 2, "cancel x − r"),
)

square_root = Exercise(
    "Apply the method to x² − a. Which ancient rule for square roots appears?",
    improved(function("S", [x], x**2 - a)),
    equals(x - (x**2 - a) / (2 * x), "the slope is 2x"),
    equals((x + a / x) / 2, "Heron's rule: average the guess with a over the guess"),
)
reciprocal = Exercise(
    "Apply the method to 1/x − a, to find 1/a without dividing.",
    improved(function("R", [x], 1 / x - a)),
    equals(x + (1 / x - a) * x**2, "the slope is −1/x²"),
    equals(x * (2 - a * x), "multiply out"),
)
A = matrix("A", p, p)
linear_system = Exercise(
    "Show that one step, from any guess, solves Av = u, where A is a square matrix.",
    v - inverse(diff(A @ v - u, v)) @ (A @ v - u),
    equals(v - inverse(A) @ (A @ v - u), "the Jacobian is A"),
    equals(v - v + inverse(A) @ u, "A⁻¹A is the identity"),
    equals(inverse(A) @ u, "the guess cancels"),
)

if __name__ == "__main__":
    main()
