"""Running the inner loop on an iterate."""

import functools
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from numerics.codegen import bind
from numerics.codegen.functions import Function
from numerics.codegen.loops import Loop
from numerics.solvers.smo.formulas import OF_A_STEP
from numerics.solvers.smo.gram import DenseGram
from numerics.solvers.smo.iterate import Iterate
from numerics.solvers.smo.kernel_function import NO_KERNEL, KernelFunction, finite
from numerics.solvers.smo.kernel_gram import KernelGram
from numerics.solvers.smo.problem import FLAT, Array, Indices, PrecisionError, Settings
from numerics.solvers.smo.steps import take_steps
from numerics.threads import stop_if_cancelled

#: Bytes for the Hessian of a working set, which even the smallest cache must allow.
_LEAST_WORKSPACE = 2**21
_STEPS_BETWEEN_REVIEWS = 400
#: For each entry of a kernel matrix in NumPy. The formula costs as much as ten coordinates.
_SECONDS_A_COORDINATE = 4e-10


def step_whole(
    iterate: Iterate, tolerances: Array, budget: int, rows: int, settings: Settings
) -> Indices:
    """Step in each problem, with at most `rows` rows of its Hessian. Return how many times."""
    change, gradient, taken = _run(iterate, slice(None), tolerances, budget, rows, settings)
    iterate.apply(slice(None), change, gradient - iterate.gradient)
    return taken


def step_among(
    iterate: Iterate,
    chosen: Indices,
    tolerance: float,
    budget: int,
    settings: Settings,
    relaxation: float,
) -> int:
    """Take at most `budget` steps among the chosen variables, and return how many.

    They go `relaxation` times as far as is best for them alone, where their bounds allow it.
    """
    limits = np.array([relaxation * tolerance]), budget, len(chosen), settings
    if len(chosen) == len(iterate.value) and isinstance(iterate.gram, DenseGram):
        return int(step_whole(iterate, *limits)[0])
    pulled = replace(iterate, gradient=relaxation * iterate.gradient)
    change, _, taken = _run(pulled, chosen, *limits)
    (moved,) = change.nonzero()
    iterate.move(chosen[moved], change[moved])
    return int(taken[0])


def _run(
    iterate: Iterate,
    part: Indices | slice,
    tolerances: Array,
    budget: int,
    rows: int,
    settings: Settings,
) -> tuple[Array, Array, Indices]:
    """The change in these variables, their new gradient, and each problem's number of steps."""
    matrix, places, own, kernel = iterate.gram.lookup(iterate.point[part])
    matrix = _read_only(matrix)
    value, scale = iterate.value[part], iterate.scale[part]
    room = iterate.lower[part] - value, iterate.upper[part] - value
    own = scale * scale * own + iterate.diagonal[part]
    table = np.array([scale, own, *room, np.zeros(len(value)), iterate.gradient[part]])
    change, gradient, taken = table[-2], table[-1], np.zeros(len(tolerances), np.intp)

    size = min(len(value), iterate.longest)
    is_whole = not kernel and size == len(value) == len(matrix)
    is_hessian = is_whole and _changes_nothing(places, scale, iterate.diagonal[part])
    rows = min(rows, int(max(settings.cache_bytes / 2, _LEAST_WORKSPACE) / 8 / size))
    workspace = _workspace(0 if is_hessian else rows, matrix.shape[1] if kernel else 0, size)

    beyond, bookmark = np.nextafter(tolerances, np.inf), np.zeros(2, np.intp)
    state = iterate.starts, places, table, beyond, budget, taken, bookmark, *workspace
    _see_through(iterate, settings, (matrix, is_hessian), kernel, state, bookmark)
    if kernel:
        finite(gradient)
    if not change @ change < 1 / FLAT:
        raise PrecisionError("The multipliers grow without bound.")
    return change, gradient, taken


def _see_through(
    iterate: Iterate,
    settings: Settings,
    source: tuple[Array, bool],
    kernel: KernelFunction | None,
    state: tuple[Any, ...],
    bookmark: Indices,
) -> None:
    """Interpret the steps, and hand them over to machine code as soon as that has been earned."""
    loop = _bound(*(settings.formulas[name] for name in OF_A_STEP))
    spent, ahead = 0.0, 0.0 if kernel is None or kernel.is_repeatable else np.inf
    while not loop.has_earned(ahead=ahead):
        rows, before = kernel.for_a_loop(False) if kernel else NO_KERNEL, loop.earnings.seconds
        if loop.earning(*source, *rows, *state, _STEPS_BETWEEN_REVIEWS):
            return
        stop_if_cancelled()
        spent += loop.earnings.seconds - before
        ahead = spent * (len(iterate.starts) / (bookmark[0] + 1) - 1)
        gram = iterate.gram
        if kernel and isinstance(gram, KernelGram) and _pays_to_store(gram, ahead, settings):
            spent, ahead = spent / 2, ahead / 2  # About half of it went on kernel rows.
            if not loop.has_earned(ahead=ahead):
                source, kernel = (_read_only(gram.as_in_the_loop), False), None
    loop.compiled(*source, *(kernel.for_a_loop(True) if kernel else NO_KERNEL), *state, sys.maxsize)


def _pays_to_store(gram: KernelGram, seconds_ahead: float, settings: Settings) -> bool:
    """NumPy is far quicker on many rows at once, and the problems of a stack share their rows."""
    seconds = len(gram) ** 2 * (gram.X.shape[1] + 10) * _SECONDS_A_COORDINATE
    return seconds_ahead > 2 * seconds and 8 * len(gram) ** 2 <= settings.cache_bytes


def _read_only(matrix: Array) -> Array:
    """One kind of array for every call, or Numba would compile again for the other."""
    view = matrix.view()
    view.flags.writeable = False
    return view


def _changes_nothing(places: Indices, scale: Array, diagonal: Array) -> bool:
    return bool(((places == np.arange(len(places))) & (scale == 1) & (diagonal == 0)).all())


def _workspace(rows: int, width: int, size: int) -> tuple[Any, ...]:
    """A step may add two rows, and one is scratch. Coordinates are read in fours."""
    hessian, columns = np.empty((rows + 3, size)), np.zeros((-(-width // 4) * 4, size))
    return hessian, columns, np.empty(size, np.intp), np.empty((2, size))


@functools.cache
def _bound(*formulas: Function) -> Loop:
    scalars: dict[str, Any] = {formula.name: formula.scalar() for formula in formulas}
    return bind(take_steps, fuse=False, **scalars)
