"""Keeping the rows of a kernel matrix that are likely to be used again."""

import operator
from functools import partial

import numpy as np

from numerics.codegen import bind
from numerics.codegen.passes import each
from numerics.solvers.smo.gram import Gram, Source
from numerics.solvers.smo.kernel_function import KernelFunction, Tile, finite
from numerics.solvers.smo.kernel_gram import TILE_ROWS, WORTH_A_THREAD, KernelGram, column_tiles
from numerics.solvers.smo.matrices import Matrix
from numerics.solvers.smo.problem import Array, Indices
from numerics.threads import for_each, tiles

#: Stored rows are added in this many running totals, whatever the number of threads.
_LANES = 4


class CachedGram(KernelGram):
    """A `KernelGram` whose products reuse rows, within a budget of bytes."""

    def __init__(self, kernel: KernelFunction, X: Matrix, dtype: type, budget: float) -> None:
        super().__init__(kernel, X, dtype)
        self.budget = budget
        self.capacity = int(min(X.shape[0], budget / X.shape[0] / np.dtype(dtype).itemsize))
        self.release()

    def release(self) -> None:
        self.store: Tile = np.empty((0, len(self)), self.dtype)
        self.slot_of = np.full(len(self), -1)
        self.point_in = np.full(self.capacity, -1)
        self.filled, self.is_expected = 0, np.zeros(len(self), bool)

    def take(self, points: Indices) -> "CachedGram":
        self.release()
        return CachedGram(self.kernel, self.X[points], self.dtype, self.budget)

    def lookup(self, points: Indices) -> Source:
        # A working set reads most of its rows, so one matrix product beats them one by one.
        return Gram.lookup(self, points)

    def product(self, points: Indices, coefficients: Array) -> Array:
        if len(points) > self.capacity:
            return super().product(points, coefficients)
        if not len(self.store):
            self.store = np.empty((self.capacity, len(self)), self.dtype)
        factors: Tile = coefficients.astype(self.dtype)
        is_old = self.slot_of[points] >= 0
        # A variable that has gone to a bound seldom moves again, so its row is not worth storing.
        is_kept = is_old | self.is_expected[points]
        self._make_room(points[is_kept])
        new = np.concatenate([np.flatnonzero(is_kept & ~is_old), np.flatnonzero(~is_kept)])
        strips = [
            (factors[some], self.rows(self.points.take(points[some])), points[some[is_kept[some]]])
            for some in (new[part] for part in tiles(len(new), TILE_ROWS))
        ]
        slots, old_factors = self.slot_of[points[is_old]], factors[is_old]
        totals: Tile = np.zeros((_LANES + 1, len(self)), self.dtype)

        def read(lane: int, part: slice) -> None:
            bind(add_rows, fuse=False)(self.store, slots[part], old_factors[part], totals[lane])

        @np.errstate(all="ignore")
        def compute(part: slice) -> None:
            for new_factors, rows, kept in strips:
                tile = rows.tile(self.points.take(part))
                totals[-1, part] += np.dot(new_factors, tile)
                self.store[self.slot_of[kept], part] = tile[: len(kept)]

        lanes = tiles(len(slots), -(-len(slots) // _LANES))
        jobs = [partial(read, lane, part) for lane, part in enumerate(lanes)]
        jobs += [partial(compute, part) for part in column_tiles(len(self), len(new), 0) if strips]
        # Computing an entry takes about as long as reading four.
        is_long = (len(slots) + 4 * len(new)) * len(self) > WORTH_A_THREAD
        for_each(operator.call, jobs, len(jobs) if is_long else 1)
        return finite(totals.sum(axis=0))

    def _make_room(self, points: Indices) -> None:
        """Give a slot to each point that has none."""
        missing = points[self.slot_of[points] < 0]
        if self.filled + len(missing) <= self.capacity:
            slots = np.arange(self.filled, self.filled + len(missing))
        else:
            # The solver returns to the free points in turn, so evicting the oldest of them would
            # always evict the next one needed. The others go first, and then the newest.
            worth = np.zeros(len(self) + 1)
            worth[:-1], worth[points], worth[-1] = self.is_expected, 2, -1
            slots = np.argsort(worth[self.point_in], kind="stable")[: len(missing)]
            evicted = self.point_in[slots]
            self.slot_of[evicted[evicted >= 0]] = -1
        self.filled += len(missing)
        self.slot_of[missing], self.point_in[slots] = slots, missing

    def expect(self, points: Indices) -> None:
        self.is_expected[:] = False
        self.is_expected[points] = True


def add_rows(store: Tile, slots: Indices, factors: Tile, total: Tile) -> None:
    """total += factors @ store[slots], without the copy that NumPy would make."""
    fours = slots.size - slots.size % 4
    for k in range(0, fours, 4):  # Four streams at once hide the wait for memory.
        a, b, c, d = store[slots[k]], store[slots[k + 1]], store[slots[k + 2]], store[slots[k + 3]]
        fa, fb, fc, fd = factors[k], factors[k + 1], factors[k + 2], factors[k + 3]
        for j in each(total.size):
            total[j] += fa * a[j] + fb * b[j] + fc * c[j] + fd * d[j]
    for k in range(fours, slots.size):
        row, factor = store[slots[k]], factors[k]
        for j in each(total.size):
            total[j] += factor * row[j]
