"""The dual of logistic regression.

With a ridge penalty, logistic regression has a dual that differs from the support vector machine's
in one term, an entropy. It too sees the rows only through inner products, and so takes a kernel.
"""

from derivations.engine import (
    POSITIVE,
    SIGN,
    Derivation,
    Eq,
    Exercise,
    Primal,
    Sum,
    at_most,
    between,
    define,
    diff,
    equals,
    exp,
    function,
    half,
    identity,
    indices,
    log,
    main,
    matrix,
    maximum,
    norm,
    scalar,
    sizes,
    unknown,
    vector,
)

n, p, d = sizes("n p d")
i, k = indices("i k", n)
X, y, C = matrix("X", n, p), vector("y", n, SIGN), scalar("C", POSITIVE)
w, b = vector("w", d), scalar("b")
phi = unknown("phi", [vector("x", p)], d)

m, q = scalar("m"), scalar("q", between(0, 1, strictly=True))
H = function("H", [q], -q * log(q) - (1 - q) * log(1 - q))
_chance = 1 / (1 + exp(m))

touching = Derivation(
    "The line H(q) − q m touches the loss when q is the chance of the wrong label",
    H(_chance) - _chance * m,
    equals(log(1 + exp(-m)), "write out H, and collect the logarithms"),
)

primal = Primal(
    minimise=half * norm(w) ** 2 + C * Sum(log(1 + exp(-y[i] * (w.T @ phi(X[i]) + b))), i),
    over=[w, b],
    shown=[
        "problem",
        "tangents",
        "dual_function",
        "dual_objective",
        "dual_problem",
        "strong_duality",
        "way_back",
    ],
)

(alpha,) = primal.dual.multipliers
K = define("K", phi(X[i]).T @ phi(X[k]), i, k)
D = define("D", primal.dual.stated.objective)

entropy_form = Derivation(
    "The dual is the support vector machine's, with C times an entropy in the place of each αᵢ",
    D,
    equals(
        C * Sum(H(alpha[i] / C), i) - half * Sum(alpha[i] * alpha[k] * y[i] * y[k] * K[i, k], i, k),
        "take C out of each row's term",
    ),
    assuming=[alpha[i] < C],
)

score = define("g", Sum(alpha[k] * y[k] * K[i, k], k), i)

slope = Derivation(
    "The slope of the dual",
    diff(D, alpha[i]),
    equals(
        log(1 - alpha[i] / C) - log(alpha[i] / C) - y[i] * score[i],
        "the slope of H(q) is the log-odds against q, and K is symmetric",
    ),
    assuming=[alpha[i] < C],
)

curvature = Derivation(
    "Its curvature",
    diff(slope.result, alpha[k]),
    equals(
        -identity(n)[i, k] * C / (alpha[i] * (C - alpha[i])) - y[i] * y[k] * K[i, k],
        "each entropy involves one multiplier alone",
    ),
    assuming=[alpha[i] < C],
)

a = scalar("a", POSITIVE)

meaning = Derivation(
    "A row's best multiplier a, from its margin m",
    C / (1 + exp(m)),
    equals(C / (1 + (C - a) / a), "the margin is the log-odds against a/C"),
    equals(a, "simplify"),
    assuming=[a < C, Eq(m, log(1 - a / C) - log(a / C))],
)

hinge_exercise = Exercise(
    "Show that the hinge has such lines too: for a from 0 to C, a (1 − m) is at most C times it.",
    a * (1 - m),
    equals(
        C * maximum(0, 1 - m) - (C - a) * maximum(0, 1 - m) - a * maximum(0, m - 1),
        "treat m < 1 and m ≥ 1 separately",
    ),
    at_most(C * maximum(0, 1 - m), "neither term that is taken away is negative"),
    assuming=[a <= C],
)

balance_exercise = Exercise(
    "Show that the fitted chances of the positive class add up to its count.",
    Sum((1 + y[i]) / 2 * (1 - alpha[i] / C) + (1 - y[i]) / 2 * (alpha[i] / C), i),
    equals(
        Sum((1 + y[i]) / 2, i) - Sum(alpha[i] * y[i], i) / C,
        "each half is a switch, which is 1 for one label; collect the terms in αᵢ",
    ),
    equals(Sum((1 + y[i]) / 2, i), "the dual's equality constraint"),
    assuming=[Eq(Sum(alpha[i] * y[i], i), 0)],
)

if __name__ == "__main__":
    main()
