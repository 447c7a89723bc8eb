"""Solving for the free variables at once, where pairs of them would crawl.

With the other variables held at their bounds, the optimum is one Newton step away. If a bound is
in the way, the variable that meets it stays there and the rest go on. Along a flat direction,
which costs SMO a step for every tiny advance, this reaches the bound in one move.
"""

import numpy as np
from scipy.linalg import lapack

from numerics.solvers.smo.gram import absorb_rows
from numerics.solvers.smo.iterate import Iterate
from numerics.solvers.smo.problem import Array, Indices
from numerics.threads import stop_if_cancelled


def solve_free(iterate: Iterate, free: Indices) -> bool:
    """Move these variables towards their joint optimum. Return whether they reached it."""
    tied = free < iterate.n_tied
    least, most = (bound[free] - iterate.value[free] for bound in (iterate.lower, iterate.upper))
    # One variable goes last, and takes up the others' changes to keep the equality. It is the
    # one with most room, as we must stop when it meets a bound.
    order = np.argsort(np.where(tied, np.minimum(-least, most), -1), kind="stable")
    if not tied.any():
        order = np.append(order, 0)  # There is nothing to take up, so this last one never moves.
    free, least, most = free[order], least[order], most[order]
    if len(free) < 2:
        return True
    followed = tied[order[:-1]].astype(np.float64)
    iterate.gram.release()
    factor = iterate.gram.factor(
        iterate.point[free], iterate.scale[free], iterate.diagonal[free], followed
    )
    gradient = iterate.gradient[free]
    change, arrived = _descend(
        factor, gradient[:-1] - followed * gradient[-1], followed, least, most
    )
    del factor
    moved = slice(None) if tied.any() else slice(-1)
    iterate.move(free[moved], change[moved])
    return arrived


def _descend(
    factor: Array, gradient: Array, followed: Array, least: Array, most: Array
) -> tuple[Array, bool]:
    change, direction = np.zeros(len(least)), np.zeros(len(least))
    # After this many bounds it is cheaper to start again with a smaller factor.
    for _ in range(8 + len(gradient) // 3):
        stop_if_cancelled()
        direction[:-1] = -lapack.dpotrs(factor, gradient)[0]
        direction[-1] = -(followed @ direction[:-1])
        target = np.where(direction > 0, most, least)
        reach = np.where(direction != 0, (target - change) / direction, np.inf)
        first = int(reach.argmin())
        if not reach[first] < 1:
            return change + direction, True
        length = max(reach[first], 0.0)
        change += length * direction
        change[first] = target[first]
        if first == len(gradient):
            break
        gradient *= 1 - length
        gradient[first] = 0
        _drop_variable(factor, first)
    return change, False


def _drop_variable(factor: Array, k: int) -> None:
    """Make row and column k of R'R those of the identity, in quadratic time."""
    rest = slice(k + 1, None)
    if k + 1 < len(factor):
        factor[rest, rest] = absorb_rows(factor[rest, rest], factor[k : k + 1, rest])
    factor[k, :] = factor[:, k] = 0
    factor[k, k] = 1
