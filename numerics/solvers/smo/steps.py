"""The inner loop: SMO steps on whole problems or on a working set. It may be compiled or not."""

from collections.abc import Callable
from typing import Any

import numpy as np

from numerics.codegen import slot
from numerics.codegen.passes import address, at_least, each, leader, no_leader, place_of, where
from numerics.solvers.smo.problem import EPSILON, FLAT, Array, Indices

curvature, gain, step = slot("curvature"), slot("gain"), slot("step")
descent, update = slot("descent"), slot("update")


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
    bookmark: Indices,
    hessian: Array,
    columns: Array,
    slots: Indices,
    barriers: Array,
    allowance: int,
) -> bool:
    """In each problem, move pairs until all pairs' gradients differ by less than its tolerance.

    `source` is the Gram matrix, or else the data, if the kernel `needs` their dot products or
    distances. `table` has a column for each variable. Its change starts at zero and stays between
    the least and the most, and its gradient follows.

    Unless `source` is the Hessian as it stands, each row of that is filled on first use, as most
    are never needed. A problem is left unfinished when `hessian` is full, or after `budget` steps.
    The last four arrays are workspace.

    After `allowance` steps in all, it returns False. The next call goes on from the `bookmark`,
    which holds the problem and its number of filled rows, exactly as this one would have.
    """
    rows, dots = source if is_hessian else hessian, hessian[-1]
    # These are 0 for a variable that has room, and otherwise -inf, so that it is never chosen.
    no_rise, no_fall = barriers[0], barriers[1]
    for k in range(bookmark[0], starts.size):
        first, end = starts[k], starts[k + 1] if k + 1 < starts.size else points.size
        point, scale, own = points[first:end], table[0, first:end], table[1, first:end]
        least, most = table[2, first:end], table[3, first:end]
        change, gradient = table[4, first:end], table[5, first:end]
        size, mask, filled, count = point.size, 1, bookmark[1], taken[k]
        while mask < size:
            mask = 2 * mask + 1
        if not count:
            for v in each(size):
                slots[v] = point[v] if is_hessian else -1
                no_rise[v] = where(most[v] > 0, 0.0, -np.inf)
                no_fall[v] = where(least[v] < 0, 0.0, -np.inf)
                for d in range(source.shape[1] if needs[0] or needs[1] else 0):
                    columns[d, v] = source[point[v], d]

        while count < budget and filled + 2 < len(hessian):
            if not allowance:
                bookmark[0], bookmark[1], taken[k] = k, filled, count
                return False
            rising = falling = steepest(gradient, no_rise, mask)
            if no_rise[rising]:
                break
            for side in range(2):
                u = falling if side else rising
                if u >= 0 and slots[u] < 0:
                    slots[u], row, filled = filled, hessian[filled, :size], filled + 1
                    if needs[0] or needs[1]:
                        measure(columns, u, needs, dots, row)
                        kernel(address(dots), address(row), size, *parameters)
                    else:
                        gather(source[point[u]], point, row)
                    factor = scale[u]
                    for v in each(size):
                        row[v] *= factor * scale[v]
                    row[u] = own[u]
                if not side:
                    falling = partner(
                        u, rows[slots[u]], own, gradient, no_fall, tolerances[k], mask
                    )
            if falling < 0:
                break

            up, down = rows[slots[rising]], rows[slots[falling]]
            above, below = most[rising] - change[rising], change[falling] - least[falling]
            bend = curvature(own[rising], own[falling], up[falling])
            bend = max(bend, least_curvature(own[rising]))
            length = step(descent(gradient[rising], gradient[falling]), bend, min(above, below))
            # A multiplier that reaches its bound must equal it, whatever the rounding.
            change[rising] = most[rising] if length >= above else change[rising] + length
            change[falling] = least[falling] if length >= below else change[falling] - length
            for u in (rising, falling):
                no_rise[u] = 0.0 if change[u] < most[u] else -np.inf
                no_fall[u] = 0.0 if change[u] > least[u] else -np.inf
            for v in each(size):
                gradient[v] = update(gradient[v], length, up[v], down[v])
            count, allowance = count + 1, allowance - 1
        bookmark[1], taken[k] = 0, count
    return True


def steepest(gradient: Array, no_rise: Array, mask: int) -> int:
    """The variable that gains most by rising, if any can."""
    best = no_leader()
    for v in each(gradient.size):
        best = leader(best, no_rise[v] - gradient[v], v, mask)
    return place_of(best, mask)


def partner(
    rising: int,
    row: Array,
    own: Array,
    gradient: Array,
    no_fall: Array,
    tolerance: float,
    mask: int,
) -> int:
    """The variable that gains most by falling as `rising` rises, or -1 if the tolerance is met."""
    best, lowest, corner = no_leader(), gradient[rising], own[rising]
    flattest = least_curvature(corner)
    for v in each(gradient.size):
        pull = descent(lowest, gradient[v] + no_fall[v])
        score = gain(pull, at_least(curvature(corner, own[v], row[v]), flattest))
        best = leader(best, np.copysign(score, pull - tolerance), v, mask)
    u = place_of(best, mask)
    return u if descent(lowest, gradient[u] + no_fall[u]) >= tolerance else -1


def least_curvature(own: float) -> float:
    """The rounding error in the curvature between a variable and one that is nearly the same."""
    return 2 * EPSILON * abs(own) + FLAT


def gather(stored: Array, point: Indices, row: Array) -> None:
    for v in each(row.size):
        row[v] = stored[np.uintp(point[v])]


def measure(columns: Array, u: Any, needs: tuple[bool, bool], dots: Array, squares: Array) -> None:
    """The dot products and squared distances from point u, four coordinates to a pass.

    In NumPy, u may also pick a column of points, each of which gets a row of results.
    """
    for v in each(squares.shape[-1]):
        dots[..., v] = squares[..., v] = 0.0
    for first in range(0, len(columns), 4):
        a, b, c, d = columns[first], columns[first + 1], columns[first + 2], columns[first + 3]
        au, bu, cu, du = a[u], b[u], c[u], d[u]
        if needs[0]:
            for v in each(squares.shape[-1]):
                dots[..., v] += (a[v] * au + b[v] * bu) + (c[v] * cu + d[v] * du)
        if needs[1]:
            for v in each(squares.shape[-1]):
                av, bv, cv, dv = a[v] - au, b[v] - bu, c[v] - cu, d[v] - du
                squares[..., v] += (av * av + bv * bv) + (cv * cv + dv * dv)
