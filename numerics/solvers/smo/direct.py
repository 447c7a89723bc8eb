"""Solving for many variables at once, where pairs of them would crawl.

With the other variables held fixed, the optimum is one Newton step away. If a bound is in the
way, the variable that meets it stays there and the rest go on. Along a flat direction, which
costs SMO a step for every tiny advance, this reaches the bound in one move.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from numerics.codegen import bind
from numerics.solvers.smo.iterate import Iterate
from numerics.solvers.smo.problem import Array, Indices
from numerics.threads import stop_if_cancelled

#: A problem this small is solved by the interpreter long before the compiler would finish.
_INTERPRETED = 40
_ENTRIES_BETWEEN_INTERRUPTS = 2e8


def solve_jointly(iterate: Iterate, variables: Indices) -> Indices:
    """Move these variables towards their joint optimum. Return those that are not there yet."""
    tied, value = variables < iterate.n_tied, iterate.value[variables]
    least, most = iterate.lower[variables] - value, iterate.upper[variables] - value
    # One variable goes last, and takes up the others' changes to keep the equality. It is the
    # one with most room, as we must start again when it meets a bound.
    order = np.argsort(np.where(tied, np.minimum(-least, most), -1), kind="stable")
    real = slice(len(order))
    if not tied.any():
        order = np.append(order, 0)  # There is nothing to take up, so this last one never moves.
    if len(order) < 2:
        return variables[:0]
    variables, followed = variables[order], tied[order[:-1]].astype(np.float64)
    factor = iterate.gram.factor(
        iterate.point[variables], iterate.scale[variables], iterate.diagonal[variables], followed
    )
    gradient = iterate.gradient[variables]
    target = lapack.dtrtrs(factor, followed * gradient[-1] - gradient[:-1], trans=1)[0]
    factor = np.ascontiguousarray(factor)

    change, moving = np.zeros(len(order)), np.ones(len(order), bool)
    loop = bind(advance, reorder_sums=True)
    run = loop.interpreted if len(iterate.value) <= _INTERPRETED else loop.compiled
    state = (
        factor,
        target,
        followed,
        least[order],
        most[order],
        change,
        moving,
        np.zeros(len(order)),
    )
    while run(*state, int(1 + _ENTRIES_BETWEEN_INTERRUPTS / factor.size)):
        stop_if_cancelled()
    iterate.move(variables[real], change[real])
    return variables[real][moving[real]]


def advance(
    factor: Array,
    target: Array,
    followed: Array,
    least: Array,
    most: Array,
    change: Array,
    moving: NDArray[np.bool_],
    direction: Array,
    budget: int,
) -> bool:
    """Follow the Newton direction, factor⁻¹ target, past `budget` bounds. Say if more remain."""
    last = target.size
    for _ in range(budget):
        direction[last] = 0.0
        for u in range(last - 1, -1, -1):
            remainder, row, known = target[u], factor[u, u + 1 :], direction[u + 1 :]
            for v in range(row.size if moving[u] else 0):
                remainder -= row[v] * known[v]
            direction[u] = remainder / factor[u, u] if moving[u] else 0.0
            direction[last] -= followed[u] * direction[u]

        length, blocked = 1.0, -1
        for u in range(last + 1):
            room = (most[u] if direction[u] > 0 else least[u]) - change[u]
            if direction[u] != 0 and room / direction[u] < length:
                length, blocked = max(room / direction[u], 0.0), u
        for u in range(last + 1):
            change[u] += length * direction[u]
            moving[u] = moving[u] and blocked >= 0 and u != blocked
        if blocked >= 0:
            change[blocked] = most[blocked] if direction[blocked] > 0 else least[blocked]
        if blocked < 0 or blocked == last:
            return False
        for u in range(last):
            target[u] *= 1 - length
        drop_variable(factor, target, moving, blocked)
    return True


def drop_variable(factor: Array, target: Array, moving: NDArray[np.bool_], k: int) -> None:
    """Rotate row k into the rows below it, which leaves the factor of the other variables."""
    for u in range(k + 1, target.size):
        if moving[u]:
            kept, dropped = factor[u, u:], factor[k, u:]
            radius = math.hypot(kept[0], dropped[0])
            cos, sin = kept[0] / radius, dropped[0] / radius
            for v in range(kept.size):
                first, second = kept[v], dropped[v]
                kept[v], dropped[v] = cos * first + sin * second, cos * second - sin * first
            first, second = target[u], target[k]
            target[u], target[k] = cos * first + sin * second, cos * second - sin * first
