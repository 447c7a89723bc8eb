"""The SVM with squared slack.

Squaring the slack removes the upper bound from the multipliers, and adds a ridge to the kernel's
diagonal. Only the problem is stated here: the engine derives the rest.
"""

from derivations.engine import (
    POSITIVE,
    SIGN,
    Derivation,
    Eq,
    Exercise,
    Primal,
    Sum,
    at_least,
    equals,
    half,
    identity,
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

n, p = sizes("n p")
i, k = indices("i k", n)
X, y, C = matrix("X", n, p), vector("y", n, SIGN), scalar("C", POSITIVE)
w, b, xi = vector("w", p), scalar("b"), vector("xi", n)

primal = Primal(
    minimise=half * norm(w) ** 2 + C * Sum(xi[i] ** 2, i),
    over=[w, b, xi],
    subject_to={"alpha": y[i] * (w.T @ X[i] + b) >= 1 - xi[i]},
)

alpha = primal.multipliers["alpha"]
_pairs = alpha[i] * alpha[k] * y[i] * y[k]

ridge_on_the_kernel = Derivation(
    "It is the hard margin's dual, with a ridge on the kernel",
    primal.dual.objective,
    equals(
        Sum(alpha[i], i) - half * Sum(_pairs * (X[i].T @ X[k] + identity(n)[i, k] / (2 * C)), i, k),
        "yᵢ² = 1, so the squares can join the diagonal of the double sum",
    ),
)

s = scalar("s")

sign_exercise = Exercise(
    "Show that the constraint ξ ≥ 0 is not needed: raising a negative slack s to 0 costs no more.",
    s**2,
    equals(maximum(0, s) ** 2 + minimum(0, s) ** 2, "one of the two parts is always 0"),
    at_least(maximum(0, s) ** 2, "a square is not negative"),
)

penalty_exercise = Exercise(
    "Write the penalty at the optimum in terms of the multipliers.",
    C * Sum(xi[i] ** 2, i),
    equals(C * Sum((alpha[i] / (2 * C)) ** 2, i), "insert the way back to ξ"),
    equals(norm(alpha) ** 2 / (4 * C), "simplify"),
    assuming=[Eq(xi, primal.dual.way_back[xi])],
)

if __name__ == "__main__":
    main()
