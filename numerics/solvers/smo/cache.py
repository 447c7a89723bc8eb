"""Keeping the rows of a kernel matrix that were used most recently."""

import numpy as np

from numerics.codegen import bind
from numerics.solvers.smo.gram import Gram, Source
from numerics.solvers.smo.kernel_function import KernelFunction, Tile, finite
from numerics.solvers.smo.kernel_gram import TILE_ROWS, KernelGram, column_tiles
from numerics.solvers.smo.problem import Array, Indices
from numerics.threads import for_each, tiles

#: Up to this many columns, a working set computes its rows on demand.
_SLIM = 20


class CachedGram(KernelGram):
    """A `KernelGram` whose products reuse rows, within a budget of bytes."""

    def __init__(self, kernel: KernelFunction, X: Array, dtype: type, budget: float) -> None:
        super().__init__(kernel, X, dtype)
        self.budget = budget
        self.capacity = int(min(len(X), budget / len(X) / np.dtype(dtype).itemsize))
        self.release()

    def release(self) -> None:
        self.store: Tile = np.empty((0, len(self)), self.dtype)
        self.slot_of = np.full(len(self), -1)
        self.point_in = np.full(self.capacity, -1)
        self.filled, self.expected = 0, np.arange(0)

    def take(self, points: Indices) -> "CachedGram":
        self.release()
        return CachedGram(self.kernel, self.X[points], self.dtype, self.budget)

    def lookup(self, points: Indices) -> Source:
        # A working set reads most of its rows, so one matrix product soon beats them one by one.
        return super().lookup(points) if self.X.shape[1] <= _SLIM else Gram.lookup(self, points)

    def product(self, points: Indices, coefficients: Array) -> Array:
        if len(points) > self.capacity:
            return super().product(points, coefficients)
        if not len(self.store):
            self.store = np.empty((self.capacity, len(self)), self.dtype)
        missing = self._make_room(points)
        fresh = [
            (self.slot_of[missing[part]], self.rows(self.points.take(missing[part])))
            for part in tiles(len(missing), TILE_ROWS)
        ]
        slots = self.slot_of[points]
        factors: Tile = coefficients.astype(self.dtype)
        total: Tile = np.zeros(len(self), self.dtype)
        add = bind(add_rows).compiled

        def update(part: slice) -> None:
            for places, rows in fresh:
                rows.write(self.points.take(part), self.store, places, part.start)
            add(self.store, slots, factors, part.start, total[part])

        for_each(update, column_tiles(len(self), len(missing), len(points)))
        return finite(total)

    def _make_room(self, points: Indices) -> Indices:
        """Give a slot to each point that has none, and return those points."""
        missing = points[self.slot_of[points] < 0]
        if self.filled + len(missing) <= self.capacity:
            slots = np.arange(self.filled, self.filled + len(missing))
        else:
            # The solver returns to the free points in turn, so evicting the oldest of them would
            # always evict the next one needed. The others go first, and then the newest.
            worth = np.zeros(len(self) + 1)
            worth[self.expected], worth[points], worth[-1] = 1, 2, -1
            slots = np.argsort(worth[self.point_in], kind="stable")[: len(missing)]
            evicted = self.point_in[slots]
            self.slot_of[evicted[evicted >= 0]] = -1
        self.filled += len(missing)
        self.slot_of[missing], self.point_in[slots] = slots, missing
        return missing

    def expect(self, points: Indices) -> None:
        self.expected = points


def add_rows(store: Tile, slots: Indices, factors: Tile, start: int, total: Tile) -> None:
    """total += factors @ store[slots, start:], without the copy that NumPy would make."""
    fours = slots.size - slots.size % 4
    for k in range(0, fours, 4):  # Four streams at once hide the wait for memory.
        a, b = store[slots[k], start:], store[slots[k + 1], start:]
        c, d = store[slots[k + 2], start:], store[slots[k + 3], start:]
        fa, fb, fc, fd = factors[k], factors[k + 1], factors[k + 2], factors[k + 3]
        for j in range(total.size):
            total[j] += fa * a[j] + fb * b[j] + fc * c[j] + fd * d[j]
    for k in range(fours, slots.size):
        row, factor = store[slots[k], start:], factors[k]
        for j in range(total.size):
            total[j] += factor * row[j]
