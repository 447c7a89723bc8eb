"""Why gradient descent converges.

A function that curves no more than L falls at every step of −1/L times its gradient. If
it is convex, the error shrinks like 1/k; if it curves at least μ, by a fixed share at each step.
"""

from derivations.engine import (
    COUNT,
    NONNEGATIVE,
    POSITIVE,
    SIGN,
    Cited,
    Derivation,
    Eq,
    Exercise,
    Statement,
    Sum,
    at_least,
    at_most,
    define,
    diff,
    equals,
    exp,
    for_all,
    function,
    half,
    iff,
    implies,
    indices,
    inverse,
    least_at,
    log,
    main,
    matrix,
    norm,
    scalar,
    sizes,
    unknown,
    vector,
)

# w is the current point and a is a minimiser. u and v are any points at all.
n, p = sizes("n p")
w, a, u, v = (vector(name, p) for name in ("w", "a", "u", "v"))
L, mu = scalar("L", POSITIVE), scalar("mu", POSITIVE)
f = unknown("f", [u])
g = function("g", [u], diff(f(u), u))
T = function("T", [u, v], f(u) + g(u).T @ (v - u))

smooth = for_all([u, v], f(v) <= T(u, v) + L / 2 * norm(v - u) ** 2)
convex = for_all([u, v], f(v) >= T(u, v))
strongly_convex = for_all([u, v], f(v) >= T(u, v) + mu / 2 * norm(v - u) ** 2)
shapes = Statement(
    "Three things that can be known of a function",
    (("smooth", smooth), ("convex", convex), ("strongly convex", strongly_convex)),
)

slope = g(w)
w_next = define("w_+", w - slope / L)
best_step = Derivation(
    "The bowl above the function is lowest at w₊",
    T(w, v) + L / 2 * norm(v - w) ** 2,
    least_at(v, w_next, "its gradient g(w) + L(v − w) is zero there"),
    equals(f(w) - norm(g(w)) ** 2 / L + norm(g(w)) ** 2 / (2 * L), "w₊ − w is −g(w)/L"),
    equals(f(w) - norm(g(w)) ** 2 / (2 * L), "collect"),
)
descent = Derivation(
    "Every step goes down",
    f(w_next),
    at_most(T(w, w_next) + L / 2 * norm(w_next - w) ** 2, "f is smooth: take u = w and v = w₊"),
    equals(f(w) - norm(g(w)) ** 2 / (2 * L), "that is the bottom of the bowl"),
    assuming=[smooth],
)

e = function("e", [u], f(u) - f(a))
closer = Derivation(
    "The error after a step is paid for by getting closer",
    e(w_next),
    at_most(e(w) - norm(g(w)) ** 2 / (2 * L), "every step goes down"),
    at_most(g(w).T @ (w - a) - norm(g(w)) ** 2 / (2 * L), "f is convex: take u = w and v = a"),
    equals(L / 2 * (norm(w - a) ** 2 - norm(w_next - a) ** 2), "complete the square"),
    assuming=[smooth, convex],
)

k = scalar("k", COUNT)
B = function("B", [k, u], k * e(u) + L / 2 * norm(u - a) ** 2)
budget = Derivation(
    "The budget never grows",
    B(k + 1, w_next),
    equals(k * e(w_next) + e(w_next) + L / 2 * norm(w_next - a) ** 2, "set one error aside"),
    at_most(k * e(w_next) + L / 2 * norm(w - a) ** 2, "it is paid for by getting closer"),
    at_most(B(k, w), "and the others are no larger than before"),
    assuming=[closer.conclusion, descent.conclusion],
)
start = vector("w_0", p)
sublinear = Derivation(
    "After k steps, the error is at most a constant over k",
    B(k, w) <= B(0, start),
    implies(k * e(w) <= L / 2 * norm(start - a) ** 2, "drop a squared norm from the left"),
    implies(e(w) <= L * norm(start - a) ** 2 / (2 * k), "divide by k"),
)

steepness = Derivation(
    "A large error means a steep slope",
    f(a) >= T(w, a) + mu / 2 * norm(a - w) ** 2,
    implies(f(a) >= f(w) - norm(g(w)) ** 2 / (2 * mu), "that bowl is nowhere below its bottom"),
    iff(norm(g(w)) ** 2 >= 2 * mu * e(w), "rearrange"),
)
linear = Derivation(
    "Each step removes a fixed share of the error",
    e(w_next),
    at_most(e(w) - norm(g(w)) ** 2 / (2 * L), "every step goes down"),
    at_most(e(w) - mu / L * e(w), "a large error means a steep slope"),
    equals((1 - mu / L) * e(w), "take out the error"),
    assuming=[smooth, strongly_convex],
)
one_factor = Derivation(
    "That factor is at most an exponential",
    1 - mu / L,
    at_most(exp(-mu / L), "the exponential lies above its tangent at 0"),
)
epsilon = scalar("epsilon", POSITIVE)
enough_steps = Derivation(
    "How many steps shrink the error by a factor ε",
    exp(-k * mu / L) <= epsilon,
    iff(-k * mu / L <= log(epsilon), "take logarithms"),
    iff(k >= L / mu * log(1 / epsilon), "multiply by −L/μ, which turns the inequality round"),
)

H = matrix("H", p, p, structure="definite")
q = function("q", [u], half * ((u - a).T @ H @ (u - a)))
bowl_slope = function("q'", [u], diff(q(u), u))
flattest = Derivation(
    "Along the flattest direction of a bowl, a step removes the share μ/L of the distance",
    w - bowl_slope(w) / L - a,
    equals(w - a - H @ (w - a) / L, "the gradient is H(w − a)"),
    equals((1 - mu / L) * (w - a), "in this direction, H multiplies by μ"),
    assuming=[Eq(H @ (w - a), mu * (w - a))],
)
newton = Derivation(
    "Newton's step removes all of it, in any direction",
    w - inverse(H) @ bowl_slope(w) - a,
    equals(w - a - inverse(H) @ H @ (w - a), "the gradient is H(w − a)"),
    equals(0, "H⁻¹H is the identity"),
)

# Logistic regression with a ridge penalty, whose coefficients are w.
(i,) = indices("i", n)
X, y, strength = matrix("X", n, p), vector("y", n, SIGN), scalar("lambda", POSITIVE)
J = define("J", Sum(log(1 + exp(-y[i] * (X[i].T @ w))), i) + strength / 2 * norm(w) ** 2)
s = define("s", 1 / (1 + exp(-(X[i].T @ w))), i)
curvature = Sum(s[i] * (1 - s[i]) * (X[i].T @ v) ** 2, i) + strength * norm(v) ** 2
most_curved = Derivation(
    "The most that the logistic objective can curve in a direction v",
    v.T @ diff(J, w, w) @ v,
    equals(curvature, "the Hessian of the logistic loss, and λI"),
    at_most(norm(X @ v) ** 2 / 4 + strength * norm(v) ** 2, "a weight sᵢ(1 − sᵢ) is at most 1/4"),
)
least_curved = Derivation(
    "And the least",
    curvature,
    at_least(strength * norm(v) ** 2, "no weight is negative"),
)
taylor = Cited(
    "Taylor's theorem, for bounded curvature",
    "If vᵀ∇²f v lies between μ‖v‖² and L‖v‖² at every point and for every v, then f is smooth "
    "with the constant L, and strongly convex with the constant μ.",
)

eta = scalar("eta", NONNEGATIVE)
longer_steps = Exercise(
    "Show that no step −ηg(w) goes up, as long as ηL is at most 2.",
    f(w - eta * g(w)),
    at_most(f(w) - eta * (1 - eta * L / 2) * norm(g(w)) ** 2, "f is smooth"),
    at_most(f(w), "the bracket is not negative"),
    assuming=[smooth, eta * L <= 2],
)
overshoot = Exercise(
    "What does the step with ηL = 2 do on the round bowl L‖w‖²/2?",
    w - 2 / L * diff(L / 2 * norm(w) ** 2, w),
    equals(w - 2 * w, "the gradient is Lw"),
    equals(-w, "it jumps to the far side, at the same height, for ever"),
)
stationary = Exercise(
    "Show that a convex function is least wherever its gradient is zero.",
    f(w),
    at_least(T(a, w), "f is convex: take u = a and v = w"),
    equals(f(a), "the tangent at a is level"),
    assuming=[convex, Eq(g(a), 0)],
)

if __name__ == "__main__":
    main()
