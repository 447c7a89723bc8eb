"""What an iterate says of the primal problem, and how far to trust it."""

import math

import numpy as np

from numerics.codegen.functions import Generated
from numerics.solvers.smo.iterate import Iterate, greatest, least
from numerics.solvers.smo.problem import FLAT


def multiplier(iterate: Iterate, formulas: Generated) -> tuple[float, tuple[float, float]]:
    """The equality's multiplier, and how far the KKT conditions pull it down and up.

    If no free variable fixes it, it is the middle of its range.
    """
    if not iterate.n_tied:
        return 0.0, (0.0, 0.0)
    rising, falling = iterate.slopes(slice(iterate.n_tied))
    low, high = least(rising), greatest(falling)
    if (free := rising[rising == falling]).size:
        ends = [free.sum() / free.size]
    else:
        ends = [end for end in (low, high) if math.isfinite(end)] or [0.0]
    value = float(formulas["multiplier"].bare(ends[0], ends[-1]))
    return value, (min(-high - value, 0.0), max(-low - value, 0.0))


def gap(iterate: Iterate, multiplier: float, tolerance: float, formulas: Generated) -> float:
    """The primal objective less the dual: what each variable could gain if it were alone."""
    slope = iterate.gradient.copy()
    slope[: iterate.n_tied] += multiplier
    best = slope / np.minimum(-iterate.diagonal, -FLAT)
    best = np.minimum(
        np.maximum(best, iterate.lower - iterate.value), iterate.upper - iterate.value
    )
    if best @ best > 1 / FLAT:
        # A hard constraint of the primal is broken, which matters only beyond the tolerance.
        endless = best * best > 1 / FLAT
        if np.abs(slope[endless]).max(initial=0) > tolerance:
            return math.inf
        best[endless] = 0
    return float(formulas["gap"].bare(slope, iterate.diagonal, best).sum())


def rounding_error(iterate: Iterate) -> float:
    """About how wrong the gradient can be, for multipliers as large as these."""
    sizes = np.abs(iterate.gram.diagonal()[iterate.point]) * iterate.scale**2 + FLAT
    spread = math.sqrt(sizes @ iterate.value**2) * math.sqrt(greatest(sizes * (iterate.value != 0)))
    return 4 * iterate.gram.resolution * spread
