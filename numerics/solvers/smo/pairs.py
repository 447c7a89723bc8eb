"""The inner loop: SMO steps on one working set, compiled by Numba."""

import functools
import time

import numpy as np

from numerics.codegen import bind, slot
from numerics.codegen.functions import Function
from numerics.codegen.loops import Loop
from numerics.solvers.smo.gram import DenseGram
from numerics.solvers.smo.iterate import Iterate
from numerics.solvers.smo.problem import (
    EPSILON,
    FLAT,
    TINY,
    Array,
    Indices,
    PrecisionError,
    Settings,
)

curvature, gain, step = slot("curvature"), slot("gain"), slot("step")

_INDEX_BITS = 2**11 - 1  # No working set is larger than this.
_MAGNITUDE_BITS = 2**63 - 1
_LAST = -(2**63)


def step_in_pairs(
    iterate: Iterate, chosen: Indices, tolerance: float, budget: int, settings: Settings
) -> int:
    """Take at most `budget` steps among the chosen variables, and return how many."""
    whole = len(chosen) == len(iterate.value)
    part: Indices | slice = slice(None) if whole else chosen
    matrix, places = iterate.gram.lookup(iterate.point[part])
    matrix = matrix.view()
    matrix.flags.writeable = False  # Or Numba would compile again for a read-only matrix.
    value, gradient = iterate.value[part], iterate.gradient[part].copy()
    change = np.zeros(len(chosen))
    formulas = settings.formulas
    loop = _bound(formulas["curvature"], formulas["gain"], formulas["step"])
    interpret = len(iterate.value) <= TINY and time.monotonic() < settings.interpret_until
    taken = (loop.interpreted if interpret else loop.compiled)(
        matrix,
        places,
        iterate.scale[part],
        iterate.diagonal[part],
        gradient,
        iterate.lower[part] - value,
        iterate.upper[part] - value,
        change,
        np.empty((len(chosen) + 1, len(chosen))),
        tolerance,
        budget,
    )
    if not change @ change < 1 / FLAT:
        raise PrecisionError("The multipliers grow without bound.")
    if whole and isinstance(iterate.gram, DenseGram):
        iterate.apply(part, change, gradient - iterate.gradient)  # The loop saw the whole matrix.
    else:
        (moved,) = change.nonzero()
        iterate.move(chosen[moved], change[moved])
    return taken


@functools.cache
def _bound(curvature: Function, gain: Function, step: Function) -> Loop:
    return bind(
        take_steps, fuse=False, curvature=curvature.scalar(), gain=gain.scalar(), step=step.scalar()
    )


def rank(score: float, index: int) -> int:
    """An integer that sorts as the score does, and holds the index in its last bits.

    A running maximum of these is an argmax that the compiler can vectorise.
    """
    bits = np.float64(score).view(np.int64)
    return ((bits ^ ((bits >> 63) & _MAGNITUDE_BITS)) & ~_INDEX_BITS) | index  # type: ignore[return-value]


def take_steps(
    gram: Array,
    point: Indices,
    scale: Array,
    diagonal: Array,
    gradient: Array,
    least: Array,
    most: Array,
    change: Array,
    hessian: Array,
    tolerance: float,
    budget: int,
) -> int:
    """Move pairs until no pair's gradients differ by more than `tolerance`. Return the count.

    `change` starts at zero and stays between `least` and `most`; `gradient` follows it.
    `hessian` is workspace with a spare row. Most rows are never needed, so each is filled on
    first use.
    """
    size = gradient.size
    own = hessian[size]
    for u in range(size):
        own[u] = scale[u] * scale[u] * gram[point[u], point[u]] + diagonal[u]
        hessian[u, 0] = np.nan
    for taken in range(budget):
        best = _LAST
        for u in range(size):
            best = max(best, rank(-gradient[u], u) if change[u] < most[u] else _LAST)
        if best == _LAST:
            return taken
        rising = best & _INDEX_BITS
        fill_row(hessian, rising, gram, point, scale)

        best, violated, lowest, corner = _LAST, False, gradient[rising], own[rising]
        for u in range(size):
            pull = gradient[u] - lowest
            score = gain(pull, safe_curvature(corner, own[u], hessian[rising, u]))
            can_fall = change[u] > least[u]
            best = max(best, rank(score, u) if can_fall & (pull > 0) else _LAST)
            violated |= can_fall & (pull > tolerance)
        if not violated:
            return taken
        falling = best & _INDEX_BITS
        fill_row(hessian, falling, gram, point, scale)

        above, below = most[rising] - change[rising], change[falling] - least[falling]
        bend = safe_curvature(corner, own[falling], hessian[rising, falling])
        length = step(gradient[falling] - lowest, bend, min(above, below))
        # A multiplier that reaches its bound must equal it, whatever the rounding.
        change[rising] = most[rising] if length >= above else change[rising] + length
        change[falling] = least[falling] if length >= below else change[falling] - length
        for u in range(size):
            gradient[u] += length * (hessian[rising, u] - hessian[falling, u])
    return budget


def safe_curvature(first: float, second: float, between: float) -> float:
    """The curvature along a pair's line, raised to its own rounding error if it is less."""
    return max(curvature(first, second, between), EPSILON * abs(first + second) + FLAT)


def fill_row(hessian: Array, u: int, gram: Array, point: Indices, scale: Array) -> None:
    if hessian[u, 0] != hessian[u, 0]:
        row, factor = point[u], scale[u]
        for v in range(point.size):
            hessian[u, v] = factor * scale[v] * gram[row, np.uintp(point[v])]
        hessian[u, u] = hessian[point.size, u]
