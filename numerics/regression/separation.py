"""Directions in which coefficients can run off for ever, found by linear programming.

Each row has *walls*: its loss never rises along a change Δz of its scores if and only if
wall · Δz ≥ 0 for each. Data is separated when some direction respects every wall and leaves
at least one behind. Then there is no unique finite optimum (Albert and Anderson, 1984).
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from numerics.regression.interrupts import interruptibly
from numerics.regression.objective import LinearObjective
from numerics.regression.rows import Selection, map_blocks
from numerics.validation import Array

# The programme's own tolerance is far looser, so its answer is checked to this one.
_TIE = 1e-12
_ROUNDS = 50
# The programme is first offered only the columns that the fit leans on most.
_LIKELY_COLUMNS = 30


def separates_completely(objective: LinearObjective, x: Array) -> bool:
    """Whether these coefficients leave every wall behind."""
    return bool(_clearance(objective, x).min() > _TIE)


def separating_direction(
    objective: LinearObjective, x: Array, free: NDArray[np.bool_]
) -> Array | None:
    """A direction of separation in few of the `free` columns, if there is one.

    `x` is a fit that has been running off, and serves as a hint.
    """
    columns = np.flatnonzero(free)
    importance = np.where(columns == 0, np.inf, np.abs(x[columns]).max(axis=1))
    direction = _search(objective, x, columns[np.argsort(-importance)[:_LIKELY_COLUMNS]])
    if direction is not None:
        return direction
    if separates_completely(objective, candidate := x * free[:, None]):
        return candidate
    return _search(objective, x, columns) if len(columns) > _LIKELY_COLUMNS else None


def _search(objective: LinearObjective, x: Array, columns: NDArray[np.intp]) -> Array | None:
    """Solve with the rows that are likeliest to bind, and add those that the answer violates."""
    from scipy.optimize import linprog

    def balanced(rows: Selection) -> Array:
        block = objective.design.block(rows)[:, columns] / typical
        return block / (np.abs(block).max(axis=1, keepdims=True) + 1e-300)

    def constraints(rows: Selection) -> Array:
        block, walls = balanced(rows), _walls(objective, rows)
        return np.einsum("ij,iwk->iwjk", block, walls)[walls.any(axis=2)].reshape(-1, size)

    def push(rows: slice) -> Array:
        return balanced(rows).T @ _walls(objective, rows).sum(axis=1)

    size = len(columns) * x.shape[1]
    # The programme drops tiny entries, so one wild value must not set the units of its column.
    few = np.abs(objective.design.block(slice(0, None, 1 + len(objective.y) // 200))[:, columns])
    typical = np.ma.median(np.ma.masked_equal(few, 0), axis=0).filled(1)
    total = np.sum(map_blocks(push, len(objective.y), objective.row_work), axis=0).ravel()
    # The 1-norm picks out few columns. The intercept is not a column that one could drop.
    price = np.repeat(np.where(columns == 0, 1e-3, 1), x.shape[1])
    batch = 100 + 3 * len(columns)
    active = np.argsort(_clearance(objective, x))[:batch]
    for _ in range(_ROUNDS):
        matrix = np.vstack([total, constraints(active)])
        least = np.append(max(np.abs(total).max(), 1), np.zeros(len(matrix) - 1))
        programme = partial(linprog, np.tile(price, 2), np.hstack([-matrix, matrix]), -least)
        answer = interruptibly(programme, len(matrix))
        if not answer.success:
            return None
        direction = np.zeros_like(x)
        direction[columns] = (answer.x[:size] - answer.x[size:]).reshape(len(columns), -1)
        direction[np.abs(direction) < 1e-14 * np.abs(direction).max()] = 0
        direction[columns] /= typical[:, None]
        clearance = _clearance(objective, direction)
        if clearance.min() >= -_TIE:
            return direction
        violated = np.setdiff1d(np.flatnonzero(clearance < -_TIE), active)
        if not violated.size:
            return None
        active = np.append(active, violated[np.argsort(clearance[violated])[:batch]])
    return None


def _walls(objective: LinearObjective, rows: Selection) -> Array:
    return objective.loss.walls(objective.y[rows])


def _clearance(objective: LinearObjective, direction: Array) -> Array:
    """How far each row moves from its nearest wall, beside the terms that make up the move."""

    def on_block(rows: slice) -> Array:
        block, walls = objective.design.block(rows), _walls(objective, rows)
        margins = np.einsum("iwk,ik->iw", walls, block @ direction)
        sizes = (np.abs(block) @ np.abs(direction)).max(axis=1) + 1e-300
        return np.min(margins, axis=1, where=walls.any(axis=2), initial=np.inf) / sizes

    work = objective.row_work + direction.shape[1] ** 2
    return np.concatenate(map_blocks(on_block, len(objective.y), work))
