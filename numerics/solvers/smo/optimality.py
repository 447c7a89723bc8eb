"""What an iterate says of each primal problem, and how far to trust it."""

from typing import NamedTuple

import numpy as np

from numerics.codegen.functions import Generated
from numerics.extremes import middle
from numerics.solvers.smo.iterate import Iterate
from numerics.solvers.smo.problem import EPSILON, FLAT, Array, PrecisionError


class Aim(NamedTuple):
    """The size of each problem's gradient, the violation that it must reach, and that it seeks."""

    magnitude: Array
    tolerance: Array
    goal: Array


def aim(start: Iterate, gentler: Array, tolerance: float) -> Aim:
    """What a tolerance means for problems that start here.

    An entry of the gradient that is drawn in to `gentler` has no say.
    """
    gradient = start.gradient
    if gentler is not gradient:
        gradient = np.where(gentler == gradient, gradient, middle(gradient))
    low, high = start.each(np.minimum, gradient), start.each(np.maximum, gradient)
    magnitude = np.maximum(-low, high)
    floor = 16 * EPSILON * magnitude
    # In small units an absolute tolerance would accept anything.
    scaled = np.maximum(tolerance * np.minimum(1, high - low), floor)
    return Aim(magnitude, scaled, np.maximum(1e-7 * scaled, floor) if start.is_tiny else scaled)


def drawn_in(start: Iterate, reach: float) -> Array:
    """The gradient, with no entry more than `reach` typical distances from the others.

    A variable that is pulled harder tends to end at its bound, where its gradient needs no digits.
    """
    centre = middle(start.gradient)
    distances = np.abs(start.gradient - centre)
    limit = reach * middle(distances[distances > 0]) if distances.any() else 0
    if distances.max() <= limit:
        return start.gradient
    is_boxed = np.isfinite(start.upper - start.lower)
    return np.where(is_boxed, start.gradient.clip(centre - limit, centre + limit), start.gradient)


def multiplier(iterate: Iterate, formulas: Generated) -> tuple[Array, Array]:
    """The equality's multiplier, and how far the KKT conditions pull it down and up.

    If no free variable fixes it, it is the middle of its range.
    """
    if not iterate.n_tied:
        return np.zeros(1), np.zeros((2, 1))
    rising, falling = iterate.slopes(slice(iterate.n_tied))
    ends = np.array([iterate.each(np.minimum, rising), iterate.each(np.maximum, falling)])
    free = rising == falling
    level = iterate.each(np.add, np.where(free, rising, 0)) / iterate.each(np.add, free)
    known = np.where(np.isfinite(level), level, np.where(np.isfinite(ends), ends, ends[::-1]))
    value = formulas["multiplier"].bare(*np.where(np.isfinite(known), known, 0))
    return value, np.array([np.minimum(-ends[1] - value, 0), np.maximum(-ends[0] - value, 0)])


def gap(iterate: Iterate, multiplier: Array, tolerance: Array, formulas: Generated) -> Array:
    """The primal objective less the dual: what each variable could gain if it were alone."""
    slope = iterate.gradient.copy()
    slope[: iterate.n_tied] += multiplier.repeat(iterate.sizes)[: iterate.n_tied]
    best = slope / np.minimum(-iterate.diagonal, -FLAT)
    best = np.minimum(
        np.maximum(best, iterate.lower - iterate.value), iterate.upper - iterate.value
    )
    if best @ best > 1 / FLAT:
        # A hard constraint of the primal is broken, which matters only beyond the tolerance.
        endless = best * best > 1 / FLAT
        best[endless] = 0
        slope[endless & (np.abs(slope) > tolerance.repeat(iterate.sizes))] = np.nan
    gaps = iterate.each(np.add, formulas["gap"].bare(slope, iterate.diagonal, best))
    return np.fmin(gaps, np.inf)  # This turns NaN into infinity.


def rounding_error(iterate: Iterate, magnitude: Array, tolerance: float) -> Array:
    """About how wrong the gradient can be. It is an error for that to hide the optimum."""
    sizes = np.abs(iterate.gram.diagonal()[iterate.point]) * iterate.scale**2 + FLAT
    spread = np.sqrt(iterate.each(np.add, sizes * iterate.value**2))
    spread *= np.sqrt(iterate.each(np.maximum, sizes * (iterate.value != 0)))
    error = 4 * iterate.gram.resolution * spread
    if not (error <= max(tolerance, 1e-3) * magnitude).all():
        raise PrecisionError("The multipliers are unbounded, or too large for float64.")
    return error
