"""Support vector machines.

The widest margin is the solution of a quadratic programme. Its dual has one multiplier for each
row, sees the data only through inner products, and leaves most of the multipliers at zero.
"""

from derivations.engine import (
    NONNEGATIVE,
    POSITIVE,
    SIGN,
    Derivation,
    Eq,
    Exercise,
    Primal,
    Sum,
    at_least,
    at_most,
    define,
    equals,
    function,
    greatest_at,
    half,
    indices,
    least_at,
    main,
    matrix,
    maximum,
    norm,
    scalar,
    sizes,
    sqrt,
    substitute,
    unknown,
    vector,
)

n, p, d = sizes("n p d")
(i,) = indices("i", n)
X, y, x = matrix("X", n, p), vector("y", n, SIGN), vector("x", p)
w, b = vector("w", d), scalar("b")
phi = unknown("phi", [x], d)
f = function("f", [x], w.T @ phi(x) + b)

foot = define("h", phi(x) - f(x) / norm(w) ** 2 * w)
q = vector("q", d)

foot_on_boundary = Derivation(
    "Walking along w reaches the boundary",
    w.T @ foot + b,
    equals(w.T @ phi(x) + b - f(x) / norm(w) ** 2 * (w.T @ w), "insert h"),
    equals(f(x) - f(x), "wᵀw = ‖w‖²"),
    equals(0, "so h lies on the boundary"),
)

nearest_point = Derivation(
    "No point of the boundary is nearer",
    norm(phi(x) - q) ** 2,
    equals(norm(phi(x) - foot) ** 2 + norm(foot - q) ** 2, "Pythagoras: h − q is orthogonal to w"),
    at_least(norm(phi(x) - foot) ** 2, "a squared length is not negative"),
    assuming=[Eq(w.T @ q + b, 0)],
)

distance = Derivation(
    "The distance to the boundary",
    norm(phi(x) - foot),
    equals(norm(f(x) / norm(w) ** 2 * w), "insert h"),
    equals(abs(f(x)) / norm(w), "a factor comes out of a norm as its absolute value"),
)

t = scalar("t", POSITIVE)

rescaling = Derivation(
    "Scaling w and b together changes no margin",
    y[i] * (t * w.T @ phi(X[i]) + t * b) / norm(t * w),
    equals(y[i] * f(X[i]) / norm(w), "t cancels"),
)

unit_margin = Derivation(
    "So t, the least value of score times label, can be scaled to 1",
    y[i] * ((w / t).T @ phi(X[i]) + b / t),
    equals(1 + (y[i] * f(X[i]) - t) / t, "split off the 1"),
    at_least(1, "no row is below t"),
    assuming=[y[i] * f(X[i]) >= t],
)

widest_margin = Derivation(
    "The largest smallest margin has the shortest w",
    t / norm(w),
    equals(1 / norm(w / t), "use the rescaled weights"),
    equals(1 / sqrt(2 * (half * norm(w / t) ** 2)), "which grows as half the squared norm falls"),
)

score = w.T @ phi(X[i]) + b
hard = Primal(minimise=half * norm(w) ** 2, over=[w, b], subject_to={"alpha": y[i] * score >= 1})

xi, C = vector("xi", n), scalar("C", POSITIVE)
_margins = {"alpha": y[i] * score >= 1 - xi[i], "mu": xi[i] >= 0}
soft = Primal(
    minimise=half * norm(w) ** 2 + C * Sum(xi[i], i),
    over=[w, b, xi],
    subject_to=_margins,
)

# The solver is lambdified from this one: the problem above, with a weight for each row.
c = vector("c", n, POSITIVE)
weighted = Primal(
    minimise=substitute(soft.objective, {C * Sum(xi[i], i): Sum(c[i] * xi[i], i)}),
    over=soft.variables,
    subject_to=_margins,
    shown=["problem", "dual_function", "dual_problem"],
)

# One row: its score m = y f(x), its slack s, and its two multipliers a and u.
m, s = scalar("m"), scalar("s", NONNEGATIVE)

slack_is_at_least_the_hinge = Derivation(
    "The least feasible slack is the hinge loss",
    s,
    least_at(s, maximum(0, 1 - m), "it keeps both constraints, and nothing less does"),
    equals(maximum(0, 1 - m), "this is the hinge"),
    assuming=[m >= 1 - s],
)

a, u = scalar("a", POSITIVE), scalar("u", POSITIVE)
_tight_margin, _no_slack = Eq(a * (m - 1 + s), 0), Eq(u * s, 0)

case_zero = Derivation(
    "A multiplier of 0: on or outside the margin",
    m,
    equals(m + s, "the other multiplier is u = C > 0, so the slack is 0"),
    at_least(1, "the margin constraint"),
    assuming=[_no_slack, m >= 1 - s],
)

case_free = Derivation(
    "A multiplier between 0 and C: exactly on the margin",
    m,
    equals(1 - s, "a > 0, so the margin constraint is tight"),
    equals(1, "u = C − a > 0, so the slack is 0"),
    assuming=[_tight_margin, _no_slack],
)

case_bound = Derivation(
    "A multiplier of C: on or inside the margin",
    m,
    equals(1 - s, "a = C > 0, so the margin constraint is tight"),
    at_most(1, "the slack is not negative"),
    assuming=[_tight_margin],
)

alpha, other, Y = soft.multipliers["alpha"], vector("v", p), scalar("Y", SIGN)
K = function("K", [x, other], phi(x).T @ phi(other))
_stationary = Eq(w, soft.dual.way_back[w])
_expansion = Sum(alpha[i] * y[i] * K(x, X[i]), i)

decision_function = Derivation(
    "The decision function needs only the kernel",
    f(x),
    equals(phi(x).T @ Sum(alpha[i] * y[i] * phi(X[i]), i) + b, "insert w"),
    equals(_expansion + b, "move φ(x) inside the sum"),
    assuming=[_stationary],
)

intercept = Derivation(
    "The intercept, from any point x on the margin with label Y",
    b,
    equals(f(x) - _expansion, "solve the decision function for b"),
    equals(Y - _expansion, "Y f(x) = 1, and Y is its own reciprocal"),
    assuming=[Eq(Y * f(x), 1), _stationary],
)

gap = scalar("delta", POSITIVE)

two_rows_exercise = Exercise(
    "Two rows lie at −δ and δ on a line. Show that their common multiplier is best at 1/(2δ²).",
    (a + a) - half * (a * gap + a * gap) ** 2,
    equals(2 * a - 2 * gap**2 * a**2, "this is the hard margin's dual objective"),
    equals(1 / (2 * gap**2) - 2 * gap**2 * (a - 1 / (2 * gap**2)) ** 2, "complete the square"),
    greatest_at(a, 1 / (2 * gap**2), "there the square is 0"),
    equals(1 / (2 * gap**2), "insert it"),
)

balance_exercise = Exercise(
    "Show that the positive class holds exactly half of the multipliers' total.",
    Sum(alpha[i] * (1 + y[i]) / 2, i),
    equals(half * Sum(alpha[i], i) + half * Sum(alpha[i] * y[i], i), "split the sum"),
    equals(half * Sum(alpha[i], i), "the dual's equality constraint"),
    assuming=[Eq(Sum(alpha[i] * y[i], i), 0)],
)

if __name__ == "__main__":
    main()
