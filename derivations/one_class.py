"""The one-class SVM.

With no labels, a plane separates the data from the origin of feature space. The price s of its
offset is ν times the rows' total cost, and ν then bounds the share of rows that are left outside.
"""

from derivations.engine import (
    BINARY,
    POSITIVE,
    Derivation,
    Eq,
    Exercise,
    Primal,
    Sum,
    at_least,
    at_most,
    equals,
    half,
    indices,
    main,
    matrix,
    norm,
    scalar,
    sizes,
    unknown,
    vector,
)

n, p, d = sizes("n p d")
(i,) = indices("i", n)
X, c, s = matrix("X", n, p), vector("c", n, POSITIVE), scalar("s", POSITIVE)
w, rho, xi = vector("w", d), scalar("rho"), vector("xi", n)
phi = unknown("phi", [vector("x", p)], d)

weighted = Primal(
    minimise=half * norm(w) ** 2 - s * rho + Sum(c[i] * xi[i], i),
    over=[w, rho, xi],
    subject_to={"alpha": w.T @ phi(X[i]) >= rho - xi[i], "mu": xi[i] >= 0},
)

alpha, outside = weighted.multipliers["alpha"], vector("o", n, BINARY)
_total = Eq(Sum(alpha[i], i), s)

outlier_bound = Derivation(
    "The rows left outside, marked by o, cost at most s",
    Sum(outside[i] * c[i], i),
    equals(Sum(outside[i] * alpha[i], i), "a row with slack has its multiplier at the bound"),
    equals(s - Sum((1 - outside[i]) * alpha[i], i), "the multipliers add up to s"),
    at_most(s, "no multiplier is negative"),
    assuming=[Eq(outside[i] * c[i], outside[i] * alpha[i]), _total],
)

support = vector("v", n, BINARY)

support_exercise = Exercise(
    "Show that the support vectors, marked by v, cost at least s.",
    Sum(support[i] * c[i], i),
    equals(
        Sum(support[i] * alpha[i], i) + Sum(support[i] * (c[i] - alpha[i]), i), "split each cost"
    ),
    at_least(Sum(support[i] * alpha[i], i), "no multiplier is above its bound"),
    equals(s, "the other multipliers are 0, and all of them add up to s"),
    assuming=[alpha[i] <= c[i], Eq(support[i] * alpha[i], alpha[i]), _total],
)

centre_exercise = Exercise(
    "Show that w/s is a weighted mean of the rows: their weighted deviations from it cancel.",
    Sum(alpha[i] * (phi(X[i]) - w / s), i),
    equals(w - Sum(alpha[i], i) / s * w, "the first part is the way back to w"),
    equals(0, "the multipliers add up to s"),
    assuming=[Eq(w, weighted.dual.way_back[w]), _total],
)

if __name__ == "__main__":
    main()
