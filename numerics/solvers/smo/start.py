"""Putting a problem into the form that SMO works on, and finding a feasible point.

Each multiplier is rescaled by its coefficient in the equality, which then only fixes a sum.
Multipliers that the equality leaves out get a sum of their own, with one extra variable that
costs nothing and takes up the slack. So every step raises one variable and lowers another.
"""

from typing import Any

import numpy as np

from numerics.extremes import FAR_OUT, middle
from numerics.solvers.smo.gram import Gram
from numerics.solvers.smo.iterate import Iterate
from numerics.solvers.smo.problem import EPSILON, Array, BoxProblem

_SURVEYED_POINTS = 128


def start(problem: BoxProblem, gram: Gram) -> tuple[Iterate, Array]:
    """A feasible iterate, and the factors by which its variables exceed the multipliers."""
    point, scale, diagonal, linear, equality, lower, upper, total, *_ = problem
    if np.count_nonzero(lower > upper):
        raise ValueError("The dual has no feasible point: a lower bound exceeds its upper.")
    tied = np.zeros(len(point), bool) if total is None else equality != 0
    unit = np.where(tied, equality, 1.0)
    ends = lower * unit, upper * unit
    columns: list[Any] = [np.arange(len(point)), point, scale / unit, diagonal / unit / unit]
    columns += [np.minimum(*ends), np.maximum(*ends), np.zeros(len(point)), linear / unit]
    n_tied = int(np.count_nonzero(tied))
    if n_tied < len(point):
        order = np.argsort(~tied, kind="stable")
        slack = len(point), 0, 0, 0, -np.inf, np.inf, 0, 0
        columns = [np.append(each[order], end) for each, end in zip(columns, slack, strict=True)]
    iterate = Iterate(gram, n_tied, problem.starts, np.zeros(len(problem.starts)), *columns)
    if not problem.is_feasible_at_zero:
        iterate.jump(_feasible_values(iterate, total or 0.0))
    return iterate, unit


def multipliers(iterate: Iterate, problem: BoxProblem, unit: Array) -> Array:
    """The way back from `start`."""
    scaled = iterate.value
    if len(scaled) > len(unit):
        scaled = scaled[iterate.origin.argsort()[:-1]]
    unscaled = scaled / unit
    for bound in (problem.lower, problem.upper):
        # Dividing need not undo multiplying exactly.
        np.copyto(unscaled, bound, where=scaled == bound * unit)
    return unscaled


def _feasible_values(iterate: Iterate, total: float) -> Array:
    """Leave zero as the box demands, then meet the equality with the cheapest variables."""
    values, tied = np.clip(0.0, iterate.lower, iterate.upper), slice(iterate.n_tied)
    lacking = total - values[tied].sum()
    sign, needed = np.sign(lacking), abs(lacking)
    if not needed:
        return values
    room = np.abs((iterate.upper if sign > 0 else iterate.lower) - values)[tied].clip(max=needed)
    if room.sum() < needed * (1 - 1e-12):
        raise ValueError("The dual has no feasible point: its bounds contradict its equality.")

    # The gradient at an even spread, estimated from a sample, says where the weight will go.
    # An extreme row would swamp that estimate, and every gradient if it began with any weight.
    own = np.abs(iterate.gram.diagonal()[iterate.point[tied]])
    is_extreme = own > FAR_OUT * (middle(own[own > 0]) if own.any() else 0)
    sample = np.flatnonzero(room * ~is_extreme if room[~is_extreme].any() else room)
    sample = sample[:: 1 + len(sample) // _SURVEYED_POINTS]
    trial = iterate.copy(iterate.gram.take(np.arange(len(iterate.gram))))
    trial.move(sample, lacking * room[sample] / room[sample].sum())
    order = np.argsort(np.where(is_extreme, np.inf, sign * trial.gradient[tied]), kind="stable")
    shares = np.clip(needed - (np.cumsum(room[order]) - room[order]), 0, room[order])
    values[order] += sign * np.where(shares > EPSILON * needed, shares, 0)
    return np.clip(values, iterate.lower, iterate.upper)
