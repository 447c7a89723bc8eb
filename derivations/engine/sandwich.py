"""The covariance of a weighted estimate.

Row i was observed fᵢ times, and each time its loss was multiplied by cᵢ. The estimate moves by
H⁻¹ times any change in the gradient, so its covariance is H⁻¹MH⁻¹, where M is the covariance of
the gradient. Only if every cᵢ is 1 does M agree with H, which leaves H⁻¹.
"""

from derivations.engine import (
    Cited,
    Derivation,
    Sum,
    define,
    diag,
    diff,
    equals,
    inverse,
    main,
    matrix,
    vector,
)
from derivations.engine.pointwise import X, beta, c, i, j, k, loss, n, p, u, y, z

f = vector("f", n)

pull = Derivation(
    "One observation's part of the gradient",
    diff(c[i] * loss(y[i], z[i]), beta[j]),
    equals(c[i] * u[i] * X[i, j], "the chain rule"),
)

# With several scores, as in softmax regression, each pair of them has its own block of M.
v = vector("v", n)
m = define("m", f[i] * c[i] ** 2 * u[i] * v[i], i)

meat = Derivation(
    "Its products, added over the observations, for two scores with slopes u and v",
    Sum(f[i] * (c[i] * u[i] * X[i, j]) * (c[i] * v[i] * X[i, k]), i),
    equals(Sum(X[i, j] * m[i] * X[i, k], i), "a count enters once, and a weight twice"),
    equals((X.T @ diag(m) @ X)[j, k], "a matrix product"),
)

large_samples = Cited(
    "The sandwich estimator (Huber, White)",
    "For many independent observations, the minimiser of a sum of smooth losses is nearly normal, "
    "with covariance H⁻¹MH⁻¹. H is the Hessian, and M adds up the outer products of the "
    "observations' gradients.",
)

R, M = matrix("R", p, p), matrix("M", p, p)

covariance = Derivation(
    "The sandwich in the coordinates that make the Hessian the identity, where H⁻¹ = RRᵀ",
    inverse(R) @ ((R @ R.T) @ M @ (R @ R.T)) @ inverse(R).T,
    equals(R.T @ M @ R, "the outer factors cancel, and the rest is well conditioned"),
)

if __name__ == "__main__":
    main()
