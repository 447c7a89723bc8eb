"""Sequential minimal optimisation.

The dual's equality lets no multiplier move alone, but two can, and the best move for two has a
closed form. SMO repeats that move on well-chosen pairs until no pair can gain.
"""

import sympy

from derivations.engine import (
    NONNEGATIVE,
    POSITIVE,
    SIGN,
    Cited,
    Derivation,
    Eq,
    Exercise,
    Statement,
    Sum,
    apply,
    at,
    at_least,
    at_most,
    define,
    diff,
    equals,
    function,
    greatest_at,
    half,
    iff,
    indicator,
    indices,
    main,
    matrix,
    maximum,
    minimum,
    norm,
    scalar,
    sizes,
    vector,
)

# The solver is lambdified from these formulas, and the steps below are about them.
_ii, _kk, _ik, _g, _d, _t = sympy.symbols("K_ii K_kk K_ik g d t", real=True)
_delta, _eta, _room, _low, _high = sympy.symbols("delta eta room low high", real=True)
_rising, _falling, _hi, _hk = sympy.symbols("g_i g_k K_hi K_hk", real=True)
descent = sympy.Lambda((_rising, _falling), _falling - _rising)
curvature = sympy.Lambda((_ii, _kk, _ik), _ii + _kk - 2 * _ik)
step = sympy.Lambda((_delta, _eta, _room), sympy.Min(_delta / _eta, _room))
gain = sympy.Lambda((_delta, _eta), _delta**2 / (2 * _eta))
update = sympy.Lambda((_g, _t, _hi, _hk), _g + _t * (_hi - _hk))
multiplier = sympy.Lambda((_low, _high), -(_low + _high) / 2)
gap = sympy.Lambda((_g, _d, _t), -_g * _t - _d * _t**2 / 2)

n, m = sizes("n m")
i, k, j, h = indices("i k j h", n)
K, y = matrix("K", n, n, structure="symmetric"), vector("y", n, SIGN)
alpha, beta = vector("alpha", n), vector("beta", n)
F = define("F", half * beta.T @ K @ beta - y.T @ beta)

signed_multipliers = Derivation(
    "With βᵢ = yᵢαᵢ, maximising the dual is minimising F",
    Sum(alpha[j], j) - half * Sum(alpha[j] * alpha[h] * y[j] * y[h] * K[j, h], j, h),
    equals(
        Sum(y[j] * (y[j] * alpha[j]), j)
        - half * Sum((y[j] * alpha[j]) * (y[h] * alpha[h]) * K[j, h], j, h),
        "pair each multiplier with its label; yⱼ² = 1",
    ),
    equals(Sum(y[j] * beta[j], j) - half * Sum(beta[j] * beta[h] * K[j, h], j, h), "that is βⱼ"),
    equals(-F, "the sums are matrix products"),
    assuming=[Eq(beta[j], y[j] * alpha[j])],
)

C = scalar("C", POSITIVE)

problem = Statement(
    "The problem that SMO solves",
    (
        ("minimise", F.definition),
        ("subject to", Eq(Sum(beta[j], j), 0)),
        ("and", y[j] * beta[j] >= 0),
        ("and", y[j] * beta[j] <= C),
    ),
)

t = scalar("t")
at_i, at_k = indicator(Eq(j, i)), indicator(Eq(j, k))

one_cannot_move = Derivation(
    "One multiplier cannot move alone",
    Sum(beta[j] + t * at_i, j),
    equals(Sum(beta[j], j) + t, "only term i changes"),
    equals(t, "the sum was 0, and stays so only if t = 0"),
    assuming=[Eq(Sum(beta[j], j), 0)],
)

two_can_move = Derivation(
    "Two can, if one falls as far as the other rises",
    Sum(beta[j] + t * at_i - t * at_k, j),
    equals(Sum(beta[j], j) + t - t, "only terms i and k change"),
    equals(0, "the equality holds for every t"),
    assuming=[Eq(Sum(beta[j], j), 0)],
)

g, d = define("g", K @ beta - y), vector("d", n)

gradient = Derivation(
    "The gradient",
    diff(F, beta),
    equals(half * (K + K.T) @ beta - y, "the product rule"),
    equals(g, "K is symmetric"),
)

along_a_line = Derivation(
    "Along any line, F is a parabola",
    at(F, beta, beta + t * d) - F,
    equals(
        half * t * (d.T @ K @ beta + beta.T @ K @ d) + half * t**2 * d.T @ K @ d - t * y.T @ d,
        "multiply out; the terms without t cancel",
    ),
    equals(t * d.T @ g + half * t**2 * d.T @ K @ d, "collect the gradient"),
)

pair_slope = Derivation(
    "The slope when βᵢ rises and βₖ falls",
    Sum((at_i - at_k) * g[j], j),
    equals(-apply(descent, g[i], g[k]), "only two terms remain; this is −δ"),
)

pair_curvature = Derivation(
    "The curvature along that line",
    Sum((at_i - at_k) * K[j, h] * (indicator(Eq(h, i)) - indicator(Eq(h, k))), j, h),
    equals(K[i, i] - K[i, k] - K[k, i] + K[k, k], "only four terms remain"),
    equals(apply(curvature, K[i, i], K[k, k], K[i, k]), "K is symmetric; this is η"),
)

delta, eta = scalar("delta", POSITIVE), scalar("eta", POSITIVE)
G = function("G", [t], delta * t - half * eta * t**2)

best_step = Derivation(
    "The gain G of a step t is greatest at t = δ/η",
    G(t),
    equals(delta * t - half * eta * t**2, "the gain is the fall in F"),
    equals(apply(gain, delta, eta) - half * eta * (t - delta / eta) ** 2, "complete the square"),
    greatest_at(t, delta / eta, "the square is least when it is 0"),
    equals(apply(gain, delta, eta), "and that leaves the first term"),
)

room, best = scalar("r", NONNEGATIVE), scalar("tau", POSITIVE)
clipped = apply(step, eta * best, eta, room)

clipping_is_feasible = Derivation(
    "The clipped step fits the room r that both multipliers have",
    clipped,
    equals(minimum(best, room), "write δ = ητ, so that τ is the best step"),
    equals(room - maximum(0, room - best), "the room, less any that is left over"),
    at_most(room, "what is left over is not negative"),
)

clipping_with_room = Derivation(
    "With room r to spare, clipping changes nothing",
    apply(step, eta * best, eta, best + room),
    equals(minimum(best, best + room), "again δ = ητ"),
    equals(best, "the best step is the smaller of the two"),
)

clipping_is_best = Derivation(
    "When a wall is in the way, no step that fits gains more than going up to it",
    G(room) - G(t),
    equals((room - t) * (delta - half * eta * (room + t)), "a difference of two squares"),
    equals(
        (room - t) * (delta - eta * room) + half * eta * (room - t) ** 2,
        "write r + t as 2r − (r − t)",
    ),
    at_least((room - t) * (delta - eta * room), "drop the square"),
    at_least(0, "the step fits, and the wall comes before δ/η"),
    assuming=[t <= room, eta * room <= delta],
)

choosing_the_pair = Derivation(
    "Choosing the pair: the lowest gᵢ that can rise, and the k that promises most",
    G(delta / eta),
    equals(delta**2 / eta - half * eta * (delta / eta) ** 2, "insert the best step"),
    equals(apply(gain, delta, eta), "a wide difference in gradient counts, and so does a low η"),
)

gradient_update = Derivation(
    "A step changes the gradient by two columns of K",
    Sum(K[h, j] * (beta[j] + t * at_i - t * at_k), j) - y[h],
    equals(apply(update, g[h], t, K[h, i], K[h, k]), "the other terms are the old gradient"),
)

b, low, high = scalar("b"), scalar("u"), scalar("v")
B = function("B", [low, high], multiplier)

intercept = Derivation(
    "A free multiplier's row is on the margin, which gives the intercept",
    Eq(Sum(beta[j] * K[i, j], j) + b, y[i]),
    iff(
        Eq(b, y[i] - Sum(beta[j] * K[i, j], j)), "its decision value equals its label: solve for b"
    ),
    iff(Eq(b, -g[i]), "that is minus its gradient"),
)

midpoint = Derivation(
    "With no free multiplier, the intercept lies midway between its limits −u and −v",
    B(low, high) + low,
    equals((low - high) / 2, "its distance from one limit"),
    equals(-high - B(low, high), "is its distance from the other"),
)

stopping = Derivation(
    "No feasible move d gains more than the multipliers would one by one",
    F - at(F, beta, beta + d),
    equals(-d.T @ g - half * d.T @ K @ d, "the parabola at t = 1"),
    at_most(-d.T @ g, "K is positive semidefinite"),
    equals(-Sum((g[j] + b) * d[j], j), "the entries of d sum to 0, so adding b changes nothing"),
    assuming=[d.T @ K @ d >= 0, Eq(Sum(d[j], j), 0)],
)

tolerance, rise = scalar("epsilon", POSITIVE), scalar("rho", NONNEGATIVE)

within_tolerance = Derivation(
    "So we stop when each multiplier that can move would gain at most ε for a unit step",
    -(g[j] + b) * rise,
    equals(tolerance * rise - (g[j] + b + tolerance) * rise, "add and subtract ερ"),
    at_most(tolerance * rise, "for one that rises by ρ; one that falls is its mirror image"),
    assuming=[g[j] + b + tolerance >= 0],
)

slope, ridge = scalar("sigma"), scalar("lambda", NONNEGATIVE)
P = define("P", half * beta.T @ K @ beta + C * Sum(maximum(0, 1 - y[j] * ((K @ beta)[j] + b)), j))
_hinge = maximum(0, -y[j] * (g[j] + b))

gap_by_rows = Derivation(
    "The duality gap has one term for each row",
    P + F,
    equals(
        beta.T @ (K @ beta - y) + C * Sum(maximum(0, 1 - y[j] * ((K @ beta)[j] + b)), j),
        "the two halves add up",
    ),
    equals(beta.T @ g + C * Sum(_hinge, j), "Kβ is g + y, and yⱼ² = 1"),
    equals(
        Sum(beta[j] * (g[j] + b) + C * _hinge, j),
        "the entries of β sum to 0, so adding b changes nothing",
    ),
    assuming=[Eq(Sum(beta[j], j), 0)],
)

_term = beta[j] * slope + C * maximum(0, -y[j] * slope)

wall_at_zero = Derivation(
    "A row that clears the margin: its term is the gain from moving to the wall at 0",
    _term,
    equals(-slope * (0 - beta[j]), "the maximum is 0"),
    assuming=[y[j] * slope >= 0],
)

wall_at_the_cap = Derivation(
    "A row that falls short: its term is the gain from moving to the wall at yⱼC",
    _term,
    equals(-slope * (y[j] * C - beta[j]), "the maximum is its second argument"),
    assuming=[y[j] * slope <= 0],
)

alone = function("H", [t], slope * t + half * ridge * t**2)

one_term_of_the_gap = Derivation(
    "What one multiplier gains by a move t of its own",
    alone(0) - alone(t),
    equals(apply(gap, slope, ridge, t), "H is 0 before the move"),
)

convergence = Cited(
    "Convergence of SMO",
    "If K is positive semidefinite and each pair is chosen by this rule, then for any positive "
    "tolerance, after finitely many steps no pair that can move has δ above the tolerance.",
)

Phi = matrix("Phi", n, m)

curvature_exercise = Exercise(
    "Show that η is never negative when K is a Gram matrix.",
    apply(curvature, Phi[i].T @ Phi[i], Phi[k].T @ Phi[k], Phi[i].T @ Phi[k]),
    equals(norm(Phi[i] - Phi[k]) ** 2, "it is the squared distance between the two rows' features"),
    at_least(0, "and is 0 only for rows with the same features"),
)

full_step_exercise = Exercise(
    "Show that, after a step that is not clipped, the pair can gain no more.",
    at(diff(G(t), t), t, delta / eta),
    equals(delta - eta * (delta / eta), "the slope of G is δ − ηt"),
    equals(0, "so the two gradients are now equal"),
)

half_step_exercise = Exercise(
    "A wall stops the step halfway. What share of the full gain does the half step win?",
    G(delta / (2 * eta)),
    equals(delta**2 / (2 * eta) - delta**2 / (8 * eta), "insert half of the best step"),
    equals(3 * apply(gain, delta, eta) / 4, "three quarters: the parabola is flat near its top"),
)

if __name__ == "__main__":
    main()
