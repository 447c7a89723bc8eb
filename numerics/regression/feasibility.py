"""A start for a loss that is defined only for some scores, such as z - y log z.

Each row allows an interval of scores. A linear programme finds coefficients that put every score
well inside its interval.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from numerics.regression.interrupts import interruptibly
from numerics.regression.losses import RowLoss
from numerics.regression.objective import LinearObjective
from numerics.regression.rows import map_blocks
from numerics.solvers.newton import ConvergenceError
from numerics.validation import Array

_STEPS = np.geomspace(1e-6, 1e6, 25)
_OFFSETS = np.concatenate([[0], _STEPS, -_STEPS])
_HALVINGS = 60
# The programme cannot tell a margin below this from none.
_LEAST_MARGIN = 1e-9
_ROUNDS = 100


class InfeasibleError(ConvergenceError):
    """No coefficients give every row a score at which its loss is defined."""


def _values(loss: RowLoss, y: Array, z: Array) -> Array:
    """Each row's loss, or infinity where it or its slope is undefined."""
    values, slopes = loss.evaluate(y, z[:, None])
    return np.where(np.isfinite(values + slopes), values, np.inf)[:, 0]


def defined_scores(loss: RowLoss, y: Array) -> Array:
    """For each target, a score at which the loss is defined and fairly low, or else NaN."""
    best, least = np.full(len(y), np.nan), np.full(len(y), np.inf)
    for anchor in (y, np.zeros(len(y)), -y, 1 / y, -1 / y, np.log(np.abs(y))):
        for offset in _OFFSETS:
            values = _values(loss, y, z := anchor + offset)
            is_better = (values < least) & np.isfinite(z)
            best[is_better], least[is_better] = z[is_better], values[is_better]
        if np.isfinite(least).all():
            break
    return best


def _edges(loss: RowLoss, y: Array, inside: Array, direction: int) -> Array:
    """Where the domain ends on one side of each score. Infinite if it does not end within reach."""
    near, far = inside.copy(), np.full(len(y), direction * np.inf)
    for step in _STEPS:
        z = inside + direction * step * (1 + np.abs(inside))
        is_open, is_defined = np.isinf(far), np.isfinite(_values(loss, y, z))
        near, far = np.where(is_open & is_defined, z, near), np.where(is_open & ~is_defined, z, far)
    ends = np.flatnonzero(np.isfinite(far))
    for _ in range(_HALVINGS):
        z = (near[ends] + far[ends]) / 2
        is_defined = np.isfinite(_values(loss, y[ends], z))
        near[ends[is_defined]], far[ends[~is_defined]] = z[is_defined], z[~is_defined]
    return far


def feasible_start(objective: LinearObjective) -> Array:
    """Coefficients, in the objective's coordinates, at which every row's loss is defined."""
    from scipy.optimize import linprog

    design, loss = objective.design, objective.loss
    targets, which = np.unique(objective.y, return_inverse=True)
    inside = defined_scores(loss, targets)
    lower, upper = (_edges(loss, targets, inside, side)[which] for side in (-1, 1))
    # Margins are measured in a typical score, or in an interval's width if that is less.
    unit = float(np.median(np.abs(inside))) or 1.0
    room = np.minimum(unit, (upper - lower) / 2)
    walls = np.concatenate([lower, -upper])
    signs, rooms = np.repeat([1.0, -1.0], len(lower)), np.tile(room, 2)

    def constraints(chosen: NDArray[np.intp]) -> tuple[Array, Array]:
        block = design.block(chosen % len(lower))
        # No coefficient moves a row of zeros, so it cannot be asked for a margin.
        margins = rooms[chosen] / unit * block.any(axis=1)
        lengths = np.abs(block).max(axis=1, keepdims=True) + ~block.any(axis=1, keepdims=True)
        matrix = np.column_stack([-signs[chosen, None] * block, margins]) / lengths
        return matrix, -walls[chosen] / unit / lengths[:, 0]

    def scores(rows: slice) -> Array:
        return objective.products.scores(design.rows[rows], design.unscale(x))[:, 0]

    # Solve with the walls that are broken worst, and add those that the answer still breaks.
    x, margin, active = np.zeros(objective.shape), 1.0, np.empty(0, np.intp)
    bounds = [(None, None)] * len(x) + [(None, 1)]
    for _ in range(_ROUNDS):
        z = np.concatenate(map_blocks(scores, len(lower), objective.row_work))
        clearance = (signs * np.tile(z, 2) - walls) / rooms
        broken = np.setdiff1d(np.flatnonzero(clearance < margin / 2), active)
        if not broken.size:
            if objective.evaluate(x).is_finite:
                return x
            break
        active = np.append(active, broken[np.argsort(clearance[broken])[: 100 + 3 * len(x)]])
        costs = np.append(np.zeros(len(x)), -1)
        programme = partial(linprog, costs, *constraints(active), bounds=bounds)
        answer = interruptibly(programme, len(active))
        if not answer.success or (margin := answer.x[-1]) < _LEAST_MARGIN:
            break
        x = unit * answer.x[:-1, None]
    row = int(np.argmin(clearance)) % len(lower)
    number = row if design.rows.kept is None else design.rows.kept[row]
    raise InfeasibleError(
        "No coefficients were found that give every row a score at which the loss is defined. "
        f"Row {number}, with y = {objective.y[row]:g}, needs one between {lower[row]:.6g} and "
        f"{upper[row]:.6g}. Check X and y{'' if design.unit else ', or fit an intercept'}."
    )
