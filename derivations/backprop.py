"""Backpropagation.

A network of two layers, and the gradient of its loss by every weight. Each gradient is found by
the engine, from the last layer back to the first, and reuses the one before.
"""

from derivations.engine import (
    Eq,
    Exercise,
    Sum,
    define,
    derive,
    diff,
    equals,
    exp,
    indices,
    log,
    main,
    matrix,
    sizes,
    tanh,
    vector,
)

d, m, K = sizes("d m K")
k, r = indices("k r", K)
x, y = vector("x", d), vector("y", K)
W, b = matrix("W", m, d), vector("b", m)
V, c = matrix("V", K, m), vector("c", K)

z = define("z", W @ x + b)
h = define("h", tanh(z))
s = define("s", V @ h + c)
p = define("p", exp(s[k]) / Sum(exp(s[r]), r), k)
L = define("L", log(Sum(exp(s[r]), r)) - y.T @ s)

by_scores = derive(L, s, names=[p], title="The gradient by the scores")
u = define("u", by_scores.result)

by_output_weights = derive(L, V, names=[u], title="By the output weights")
by_output_biases = derive(L, c, names=[u], title="By the output biases")

by_sums = derive(L, z, names=[u], title="By the hidden units' sums")
delta = define("delta", by_sums.result)

by_hidden_weights = derive(L, W, names=[delta], title="By the hidden weights")
by_hidden_biases = derive(L, b, names=[delta], title="By the hidden biases")

exercise_input = Exercise(
    "Go back one layer more: how does the loss respond to the input x?",
    diff(L, x),
    equals(diff(z, x).T @ delta, "the chain rule: x reaches the loss only through z"),
    equals(W.T @ delta, "z is linear in x"),
)

exercise_sum = Exercise(
    "Show that the errors sum to 0 over the classes.",
    Sum(u[k], k),
    equals(Sum(p[k], k) - Sum(y[k], k), "write out u"),
    equals(0, "the probabilities sum to 1, and so does y"),
    assuming=[Eq(Sum(y[k], k), 1)],
)

exercise_zero = Exercise(
    "Show that, while the output weights are all 0, no error reaches the hidden layer.",
    delta,
    equals(0, "δ has the factor Vᵀu"),
    assuming=[Eq(V, 0)],
)

if __name__ == "__main__":
    main()
