"""The inner loop: SMO steps on whole problems or on a working set. Numba compiles it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from numerics.codegen import slot
from numerics.solvers.smo.problem import EPSILON, FLAT, Array, Indices

curvature, gain, step = slot("curvature"), slot("gain"), slot("step")
descent, update = slot("descent"), slot("update")

Flags = NDArray[np.bool_]

_MAGNITUDE_BITS = 2**63 - 1
_LAST = -(2**63)


def take_steps(
    source: Array,
    is_hessian: bool,
    kernel: Callable[..., None],
    parameters: tuple[float, float, float],
    needs: tuple[bool, bool],
    starts: Indices,
    points: Indices,
    table: Array,
    tolerances: Array,
    budget: int,
    taken: Indices,
    hessian: Array,
    columns: Array,
    slots: Indices,
    can_rise: Flags,
    can_fall: Flags,
) -> None:
    """In each problem, move pairs until no pair's gradients differ by more than its tolerance.

    `source` is the Gram matrix, or else the data, if the kernel `needs` their dot products or
    distances. `table` has a column for each variable. Its change starts at zero and stays between
    the least and the most, and its gradient follows.

    Unless `source` is the Hessian as it stands, each row of that is filled on first use, as most
    are never needed. A problem is left unfinished when `hessian` is full, or after `budget` steps.
    The last five arrays are workspace.
    """
    rows = source if is_hessian else hessian
    for k in range(starts.size):
        first, end = starts[k], starts[k + 1] if k + 1 < starts.size else points.size
        point, scale, own = points[first:end], table[0, first:end], table[1, first:end]
        least, most = table[2, first:end], table[3, first:end]
        change, gradient = table[4, first:end], table[5, first:end]
        size, mask, filled, tolerance = point.size, 1, 0, tolerances[k]
        while mask < size:
            mask = 2 * mask + 1
        for u in range(size):
            slots[u] = u if is_hessian else -1
            can_rise[u], can_fall[u] = most[u] > 0, least[u] < 0
            for d in range(source.shape[1] if needs[0] or needs[1] else 0):
                columns[d, u] = source[point[u], d]

        while taken[k] < budget and filled + 2 < len(hessian):
            rising = falling = steepest(gradient, can_rise, mask)
            if not can_rise[rising]:
                break
            for side in range(2):
                u = falling if side else rising
                if u >= 0 and slots[u] < 0:
                    slots[u], row, filled = filled, hessian[filled, :size], filled + 1
                    if needs[0] or needs[1]:
                        measure(columns, u, needs, hessian[-1, :size], row)
                        kernel(hessian[-1].ctypes, row.ctypes, size, *parameters)
                    else:
                        gather(source[point[u]], point, row)
                    factor = scale[u]
                    for v in range(size):
                        row[v] *= factor * scale[v]
                    row[u] = own[u]
                if not side:
                    falling = partner(u, rows[slots[u]], own, gradient, can_fall, tolerance, mask)
            if falling < 0:
                break

            up, down = rows[slots[rising]], rows[slots[falling]]
            above, below = most[rising] - change[rising], change[falling] - least[falling]
            bend = safe_curvature(own[rising], own[falling], up[falling])
            length = step(descent(gradient[rising], gradient[falling]), bend, min(above, below))
            # A multiplier that reaches its bound must equal it, whatever the rounding.
            change[rising] = most[rising] if length >= above else change[rising] + length
            change[falling] = least[falling] if length >= below else change[falling] - length
            for u in (rising, falling):
                can_rise[u], can_fall[u] = change[u] < most[u], change[u] > least[u]
            for v in range(size):
                gradient[v] = update(gradient[v], length, up[v], down[v])
            taken[k] += 1


def steepest(gradient: Array, can_rise: Flags, mask: int) -> int:
    """The variable that gains most by rising, if any can."""
    best = _LAST
    for u in range(gradient.size):
        best = max(best, rank(-gradient[u] if can_rise[u] else -np.inf, u, mask))
    return best & mask


def partner(
    rising: int,
    row: Array,
    own: Array,
    gradient: Array,
    can_fall: Flags,
    tolerance: float,
    mask: int,
) -> int:
    """The variable that gains most by falling as `rising` rises, or -1 if the tolerance is met."""
    best, violated, lowest, corner = _LAST, False, gradient[rising], own[rising]
    for u in range(gradient.size):
        pull = descent(lowest, gradient[u])
        ranked = rank(gain(pull, safe_curvature(corner, own[u], row[u])), u, mask)
        best = max(best, ranked if can_fall[u] & (pull > 0) else _LAST)
        violated |= can_fall[u] & (pull > tolerance)
    return best & mask if violated else -1


def rank(score: float, index: int, mask: int) -> int:
    """An integer that sorts as the score does, and holds the index in its last bits.

    A running maximum of these is an argmax that the compiler can vectorise.
    """
    bits = np.float64(score).view(np.int64)
    return ((bits ^ ((bits >> 63) & _MAGNITUDE_BITS)) & ~mask) | index  # type: ignore[return-value]


def safe_curvature(first: float, second: float, between: float) -> float:
    """The curvature along a pair's line, raised to its own rounding error if it is less."""
    return max(curvature(first, second, between), EPSILON * abs(first + second) + FLAT)


def gather(stored: Array, point: Indices, row: Array) -> None:
    for v in range(row.size):
        row[v] = stored[np.uintp(point[v])]


def measure(columns: Array, u: int, needs: tuple[bool, bool], dots: Array, squares: Array) -> None:
    """The dot products and squared distances from point u, four coordinates to a pass."""
    for v in range(dots.size):
        dots[v] = squares[v] = 0.0
    for first in range(0, len(columns), 4):
        a, b, c, d = columns[first], columns[first + 1], columns[first + 2], columns[first + 3]
        au, bu, cu, du = a[u], b[u], c[u], d[u]
        for v in range(dots.size if needs[0] else 0):
            dots[v] += (a[v] * au + b[v] * bu) + (c[v] * cu + d[v] * du)
        for v in range(dots.size if needs[1] else 0):
            av, bv, cv, dv = a[v] - au, b[v] - bu, c[v] - cu, d[v] - du
            squares[v] += (av * av + bv * bv) + (cv * cv + dv * dv)
