"""The lasso.

A charge on the absolute size of each coefficient sets some of them to exactly zero. The soft
threshold is the best move for one coefficient, and the duality gap says when to stop moving.
"""

import sympy

from derivations.engine import (
    NONNEGATIVE,
    POSITIVE,
    Derivation,
    Exercise,
    Sum,
    apply,
    at_least,
    at_most,
    between,
    define,
    diff,
    equals,
    function,
    half,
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
_v, _tau, _b, _g, _a, _sign = sympy.symbols("v tau b g a sigma", real=True)
_lambda, _rho, _s, _m, _loss, _terms = sympy.symbols("lambda rho s m L T", real=True)
penalty = sympy.Lambda((_lambda, _b), _lambda * sympy.Abs(_b))
soft = sympy.Lambda((_v, _tau), sympy.Min(_v + _tau, sympy.Max(0, _v - _tau)))
step = sympy.Lambda((_b, _g, _a, _lambda), soft(_b - _g / _a, _lambda / _a))
slope = sympy.Lambda((_g, _lambda, _sign), _g + _lambda * _sign)
share = sympy.Lambda((_lambda, _m), _lambda / sympy.Max(_lambda, _m))
gap_term = sympy.Lambda((_b, _g, _lambda), penalty(_lambda, _b) + _g * _b)
gap = sympy.Lambda((_s, _loss, _terms), _loss - _s * _loss + _terms)
ridge_gap = sympy.Lambda((_g, _rho), _g**2 / (2 * _rho))

n, p = sizes("n p")
(j,) = indices("j", p)
X, y, beta = matrix("X", n, p), vector("y", n), vector("beta", p)
strength = scalar("lambda", POSITIVE)

u = define("u", X @ beta - y)
L = define("L", half * norm(u) ** 2)
J = define("J", L + Sum(apply(penalty, strength, beta[j]), j))
g = define("g", X.T @ u)

gradient = Derivation("The gradient of the loss", diff(L, beta), equals(g, "as for least squares"))

t, v, tau = scalar("t"), scalar("v"), scalar("tau", NONNEGATIVE)
f = function("f", [t], half * (t - v) ** 2 + apply(penalty, tau, t))
c = define("c", maximum(-tau, minimum(v, tau)))
S = function("S", [v, tau], soft)

soft_threshold = Derivation(
    "The soft threshold is the minimiser",
    f(t),
    at_least(half * (t - v) ** 2 + c * t, "c lies between −τ and τ, so ct is at most τ|t|"),
    equals(half * (t - (v - c)) ** 2 + c * v - half * c**2, "complete the square"),
    at_least(c * v - half * c**2, "drop the square"),
    equals(f(S(v, tau)), "S is v − c, where neither inequality loses anything"),
)

b, d, a = scalar("b"), scalar("delta"), scalar("a", POSITIVE)
moved = define("b_+", apply(step, b, d, a, strength))
aim, reach = b - d / a, strength / a

one_coefficient = Derivation(
    "Along one coefficient, the objective is that same function",
    d * (t - b) + half * a * (t - b) ** 2 + apply(penalty, strength, t),
    equals(
        a * (half * (t - aim) ** 2 + apply(penalty, reach, t)) - d**2 / (2 * a),
        "complete the square; the bracket is f, with v = b − δ/a and τ = λ/a",
    ),
)

best_step = Derivation(
    "So its best value is a Newton step, then a soft threshold",
    S(aim, reach),
    equals(moved, "write out S"),
)

stays_at_zero = Derivation(
    "A coefficient stays at zero while its slope is within λ",
    apply(step, 0, d, a, strength),
    equals(0, "the threshold takes away all of the Newton step"),
    assuming=[d <= strength, d >= -strength],
)

sign = scalar("sigma")
fixed_sign = Derivation(
    "While a coefficient keeps its sign σ, the penalty only adds to its slope",
    diff(d * t + strength * sign * t, t),
    equals(apply(slope, d, strength, sign), "there |t| is σt, which is smooth"),
)

theta, gamma = vector("theta", n), vector("gamma", p)
D = function("D", [theta], -(theta.T @ y) - half * norm(theta) ** 2)
h = define("h", X.T @ theta)
charge = Sum(apply(penalty, strength, gamma[j]), j)

weak_duality = Derivation(
    "Weak duality: no coefficients do better than D",
    half * norm(X @ gamma - y) ** 2 + charge,
    equals(
        D(theta)
        + half * norm(X @ gamma - y - theta) ** 2
        + Sum(apply(gap_term, gamma[j], h[j], strength), j),
        "add and subtract the product of θ with the residual",
    ),
    at_least(D(theta) + Sum(apply(gap_term, gamma[j], h[j], strength), j), "drop the square"),
    at_least(D(theta), "no term is negative while hⱼ is within λ"),
    assuming=[h[j] <= strength, h[j] >= -strength],
)

s, r = scalar("s", between(0, 1)), scalar("r", NONNEGATIVE)

shrunk_to_fit = Derivation(
    "A slope that passes λ by r is brought back to λ by this share",
    apply(share, strength, strength + r) * (strength + r),
    equals(strength, "the larger of the two is λ + r"),
)

T = define("T", Sum(apply(gap_term, beta[j], s * g[j], strength), j))
duality_gap = Derivation(
    "The duality gap",
    J - D(s * u),
    equals((1 - s) ** 2 * L + T, "the first step of weak duality, with γ = β and θ = su"),
    at_most(apply(gap, s, L, T), "1 − s lies between 0 and 1, so it is at least its square"),
)

here, there, e = scalar("L_beta"), scalar("L_gamma", NONNEGATIVE), vector("e", p)
any_loss = Derivation(
    "The same bound holds for any convex loss that is never negative",
    here + Sum(apply(penalty, strength, beta[j]), j) - (there + charge),
    at_most(
        here + Sum(apply(penalty, strength, beta[j]), j) - (s * there + charge),
        "keep only the share s of the rival's loss",
    ),
    at_most(
        apply(gap, s, here, Sum(apply(gap_term, beta[j], s * e[j], strength), j))
        - Sum(apply(gap_term, gamma[j], s * e[j], strength), j),
        "that loss lies above the tangent at β",
    ),
    at_most(
        apply(gap, s, here, Sum(apply(gap_term, beta[j], s * e[j], strength), j)),
        "no term of the last sum is negative",
    ),
    assuming=[there >= here + e.T @ (gamma - beta), s * e[j] <= strength, s * e[j] >= -strength],
)

rho, q = scalar("rho", POSITIVE), scalar("q")

with_a_ridge = Derivation(
    "With a ridge, a slope q that is left over is worth at most this",
    -(q * t + half * rho * t**2),
    equals(apply(ridge_gap, q, rho) - half * rho * (t + q / rho) ** 2, "complete the square"),
    at_most(apply(ridge_gap, q, rho), "drop the square"),
)

exercise_bias = Exercise(
    "A number is above the threshold τ by r. What does the soft threshold leave of it?",
    S(tau + r, tau),
    equals(r, "only r: a coefficient that is kept is still shrunk by all of τ"),
)
exercise_empty = Exercise(
    "Every slope at β = 0 is within λ, so that s = 1. What is the gap there?",
    apply(gap, 1, L, Sum(apply(gap_term, 0, g[j], strength), j)),
    equals(0, "no term is left, so the model with no columns is the best one"),
)
exercise_optimum = Exercise(
    "A positive coefficient r has the slope −λ. What is its term of the gap, with s = 1?",
    apply(gap_term, r, -strength, strength),
    equals(0, "the penalty and the slope cancel, as they do for every coefficient at the optimum"),
)

if __name__ == "__main__":
    main()
