"""Choosing the variables that SMO works on next."""

import numpy as np

from numerics.solvers.smo.gram import DenseGram
from numerics.solvers.smo.iterate import Iterate
from numerics.solvers.smo.problem import Indices

SMALLEST, LARGEST = 256, 512
_FEW_FREE = 0.15
_RELEASED = 128


def choose(iterate: Iterate, group: slice, previous: Indices) -> Indices:
    """Variables that should rise and fall, and the free ones of the previous set, oldest first.

    The worst violators usually gain most. But if few of the previous set ended free, they are so
    alike that a few steps satisfy them all, and a random choice among the violators does better.
    """
    size = group.stop - group.start
    if size <= (iterate.gram.longest_row if isinstance(iterate.gram, DenseGram) else LARGEST):
        return np.arange(group.start, group.stop)
    free = iterate.free()
    wanted = min(max(size // 8, len(free), SMALLEST), LARGEST)
    rising, falling = iterate.slopes(group)
    worst = rising.argmin(), falling.argmax()
    kept = previous[(group.start <= previous) & (previous < group.stop)] - group.start
    kept = kept[(rising[kept] == falling[kept]) & (kept != worst[0]) & (kept != worst[1])]
    level = rising[kept].mean() if len(kept) else (rising[worst[0]] + falling[worst[1]]) / 2
    kept = kept[-wanted // 2 :]
    each_side, are_alike = (wanted - len(kept)) // 2, len(kept) < _FEW_FREE * len(previous)

    chosen = [kept]
    for merit, first in zip((rising - level, level - falling), worst, strict=True):
        merit[first] = -np.inf
        merit[np.concatenate(chosen)] = np.inf
        # Partitioning is slow among equal values, so the infinite ones are left out first.
        (candidates,) = (merit < 0).nonzero()
        if len(candidates) < each_side:
            (candidates,) = (merit < np.inf).nonzero()
        elif are_alike:
            merit[candidates] = -np.random.default_rng(len(candidates)).random(len(candidates))
            merit[first] -= 1
        if len(candidates) > each_side:
            candidates = candidates[np.argpartition(merit[candidates], each_side)[:each_side]]
        chosen.append(candidates)
    fresh = np.concatenate(chosen[1:])
    # Mix the two sides, so that both are among those kept for the next set.
    return group.start + np.concatenate([kept, fresh[::2], fresh[1::2]])


def for_direct_solve(iterate: Iterate, most: int) -> Indices:
    """The free variables, and some at a bound that are pulled away from it."""
    free = iterate.free()
    if len(free) > most:
        # Take both ends of the range of gradients, which is where they disagree most.
        return np.roll(free[np.argsort(iterate.gradient[free])], most // 2)[:most]
    group = iterate.violation()[1]
    rising, falling = iterate.slopes(group)
    if not (inside := rising == falling).any():
        return free
    level = rising[inside].mean()
    pulled = np.flatnonzero(~inside & ((rising < level) | (falling > level)))
    sample = np.random.default_rng(len(pulled)).permutation(pulled)[:_RELEASED]
    return np.concatenate([free, group.start + sample])
