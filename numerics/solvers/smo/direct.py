"""Solving for many variables at once, where pairs of them would crawl.

With the other variables held fixed, the optimum is one Newton step away. If a bound is in the
way, the variable that meets it stays there and the rest go on. Along a flat direction, which
costs SMO a step for every tiny advance, this reaches the bound in one move.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from numerics.codegen import bind
from numerics.codegen.passes import each
from numerics.solvers.smo.iterate import Iterate
from numerics.solvers.smo.problem import Array, Indices
from numerics.threads import stop_if_cancelled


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
    change, moving = _advance(
        np.ascontiguousarray(factor), target, followed, least[order], most[order]
    )
    iterate.move(variables[real], change[real])
    return variables[real][moving[real]]


def _advance(
    factor: Array, target: Array, followed: Array, least: Array, most: Array
) -> tuple[Array, NDArray[np.bool_]]:
    """Follow the Newton direction, factor⁻¹ target. Give the change, and who has yet to arrive."""
    last, drop = len(target), bind(drop_variable, fuse=False)
    change, direction = np.zeros((2, last + 1))
    moving = np.ones(last + 1, bool)
    while True:
        stop_if_cancelled()
        direction[:last] = lapack.dtrtrs(factor.T, target, lower=1, trans=1)[0]
        direction[last] = -followed @ direction[:last]
        bounds = np.where(direction > 0, most, least)
        lengths = np.fmin(np.abs((bounds - change) / direction), 1)
        length = lengths[blocked := int(lengths.argmin())]
        change += length * direction
        if length == 1:
            return change, np.zeros_like(moving)
        change[blocked], moving[blocked] = bounds[blocked], False
        if blocked == last:
            return change, moving
        target *= 1 - length
        drop(factor, target, moving, blocked)


def drop_variable(factor: Array, target: Array, moving: NDArray[np.bool_], k: int) -> None:
    """Rotate row k into the rows below it, which leaves the factor of the other variables."""
    for u in range(k + 1, target.size):
        if moving[u]:
            kept, dropped = factor[u, u:], factor[k, u:]
            radius = np.hypot(kept[0], dropped[0])
            cos, sin = kept[0] / radius, dropped[0] / radius
            for v in each(kept.size):
                first, second = kept[v], dropped[v]
                kept[v], dropped[v] = cos * first + sin * second, cos * second - sin * first
            first, second = target[u], target[k]
            target[u], target[k] = cos * first + sin * second, cos * second - sin * first
    # What is left of row k says that this variable stays where it is.
    for v in each(target.size):
        factor[k, v] = 0
    factor[k, k], target[k] = 1, 0
