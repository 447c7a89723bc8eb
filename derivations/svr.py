"""Support vector regression.

Errors smaller than ε are free, and larger ones cost in proportion. Each row has a constraint on
either side of that tube, so the dual has two multipliers for each row.
"""

from derivations.engine import (
    NONNEGATIVE,
    POSITIVE,
    Derivation,
    Eq,
    Exercise,
    Primal,
    Sum,
    at_least,
    equals,
    half,
    indices,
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
(i,) = indices("i", n)
X, y, c = matrix("X", n, p), vector("y", n), vector("c", n, POSITIVE)
w, b, xi, eta = vector("w", d), scalar("b"), vector("xi", n), vector("eta", n)
epsilon, phi = scalar("epsilon", NONNEGATIVE), unknown("phi", [vector("x", p)], d)
score = w.T @ phi(X[i]) + b

weighted = Primal(
    minimise=half * norm(w) ** 2 + Sum(c[i] * (xi[i] + eta[i]), i),
    over=[w, b, xi, eta],
    subject_to={
        "alpha": y[i] - score <= epsilon + xi[i],
        "beta": score - y[i] <= epsilon + eta[i],
        "mu": xi[i] >= 0,
        "nu": eta[i] >= 0,
    },
)

# One row: its residual, its target, and its two multipliers.
u, target = scalar("u"), scalar("y")
up, down, t = (scalar(name, NONNEGATIVE) for name in ("alpha", "beta", "t"))

insensitive_loss = Derivation(
    "With ε = 0, the two least slacks add up to the absolute error",
    maximum(0, -u) + maximum(0, u),
    equals(abs(u), "at most one of them is positive"),
)

one_side_exercise = Exercise(
    "Show that lowering both of a row's multipliers by the same amount t never lowers the dual.",
    target * ((up - t) - (down - t)) - epsilon * (up + down - 2 * t),
    equals(
        target * (up - down) - epsilon * (up + down) + 2 * epsilon * t,
        "the difference is unchanged, and so is w",
    ),
    at_least(
        target * (up - down) - epsilon * (up + down), "so at the optimum one of the two can be 0"
    ),
)

alpha, beta, shift = weighted.multipliers["alpha"], weighted.multipliers["beta"], scalar("h")

shift_exercise = Exercise(
    "Show that adding a constant h to every target leaves the dual objective as it was.",
    Sum((y[i] + shift) * (alpha[i] - beta[i]), i),
    equals(
        Sum(y[i] * (alpha[i] - beta[i]), i) + shift * Sum(alpha[i] - beta[i], i), "split the sum"
    ),
    equals(Sum(y[i] * (alpha[i] - beta[i]), i), "the dual's equality constraint"),
    assuming=[Eq(Sum(alpha[i] - beta[i], i), 0)],
)

if __name__ == "__main__":
    main()
