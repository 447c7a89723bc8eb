"""The loss and its gradient in one compiled pass, which reads each entry of X from memory once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numerics.codegen import Generated, bind, slot
from numerics.regression.formulas import summand_formulas
from numerics.validation import Array

#: From a block of X, its targets and weights, and the coefficients, to the loss and its gradient.
Sweep = Callable[[NDArray[Any], Array, Array | None, Array], tuple[float, Array]]

# Enough rows for the loss to fill vector registers, and few enough to stay in the nearest caches.
_TILE = 32

score_summand = slot("score_summand")
gradient_summand = slot("gradient_summand")
loss_and_slope = slot("loss_and_slope")


def compiled_sweep(loss: Generated) -> Sweep:
    formulas = {**summand_formulas(), "loss_and_slope": loss["loss_and_slope"]}
    scalars = {name: formula.scalar() for name, formula in formulas.items()}
    loop = bind(_sweep, reorder_sums=True, **scalars).compiled

    def sweep(X: NDArray[Any], y: Array, weights: Array | None, beta: Array) -> tuple[float, Array]:
        gradient = np.zeros(beta.shape)
        data = map(_read_only, (X, y, np.empty(0) if weights is None else weights))
        return loop(*data, beta.ravel(), gradient.ravel()), gradient

    return sweep


def _sweep(X: NDArray[Any], y: Array, weights: Array, beta: Array, gradient: Array) -> float:
    """Return the weighted loss, and add its gradient to `gradient`. The intercept comes first.

    Each tile has rows from all four quarters of X in turn, because memory serves four streams
    almost twice as fast as one. Empty `weights` are all 1.
    """
    quarter = (len(X) + 3) // 4
    rows = np.empty(_TILE, np.uintp)
    targets, counts, z, u = np.empty(_TILE), np.empty(_TILE), np.empty(_TILE), np.empty(_TILE)
    total, intercept_slope = 0.0, 0.0
    for first in range(0, quarter, _TILE // 4):
        for i in range(_TILE):
            row = (i % 4) * quarter + first + i // 4
            # Past the end of a quarter, some other row stands in, with no weight.
            rows[i] = min(row, len(X) - 1)
            targets[i], counts[i] = y[rows[i]], weights[rows[i]] if len(weights) else 1.0
            if row >= len(X) or first + i // 4 >= quarter:
                counts[i] = 0
        _fill_scores(X, rows, beta[1:], z)
        for i in range(_TILE):
            value, slope = loss_and_slope(targets[i], z[i] + beta[0])
            u[i] = counts[i] * slope
            total += counts[i] * value
            intercept_slope += u[i]
        _add_gradient(X, rows, u, gradient[1:])
    gradient[0] += intercept_slope
    return total


def _fill_scores(X: NDArray[Any], rows: NDArray[np.uintp], slopes: Array, z: Array) -> None:
    for i in range(0, _TILE, 4):
        a, b, c, d = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        z_a = z_b = z_c = z_d = 0.0
        for j in range(len(slopes)):
            z_a += score_summand(X[a, j], slopes[j])
            z_b += score_summand(X[b, j], slopes[j])
            z_c += score_summand(X[c, j], slopes[j])
            z_d += score_summand(X[d, j], slopes[j])
        z[i], z[i + 1], z[i + 2], z[i + 3] = z_a, z_b, z_c, z_d


def _add_gradient(X: NDArray[Any], rows: NDArray[np.uintp], u: Array, gradient: Array) -> None:
    for i in range(0, _TILE, 4):
        a, b, c, d = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
        u_a, u_b, u_c, u_d = u[i], u[i + 1], u[i + 2], u[i + 3]
        for j in range(len(gradient)):
            gradient[j] += (
                gradient_summand(X[a, j], u_a)
                + gradient_summand(X[b, j], u_b)
                + gradient_summand(X[c, j], u_c)
                + gradient_summand(X[d, j], u_d)
            )


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """One kind of array for all callers, since each kind is compiled separately."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
