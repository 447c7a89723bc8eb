"""Keeping the rows of a kernel matrix that were used most recently."""

import numpy as np

from numerics.codegen import bind
from numerics.solvers.smo.kernel_gram import (
    TILE_ROWS,
    KernelFunction,
    KernelGram,
    Tile,
    column_tiles,
    finite,
)
from numerics.solvers.smo.problem import Array, Indices
from numerics.solvers.smo.threads import for_each, tiles


class CachedGram(KernelGram):
    """A `KernelGram` whose products reuse rows, within a budget of bytes."""

    def __init__(self, kernel: KernelFunction, X: Array, dtype: type, budget: float) -> None:
        super().__init__(kernel, X, dtype)
        self.budget = budget
        self.capacity = int(min(len(X), budget / len(X) / np.dtype(dtype).itemsize))
        self.release()

    def release(self) -> None:
        # Memory is only taken as it is written to.
        self.store: Tile = np.empty((0, len(self)), self.dtype)
        self.slot_of = np.full(len(self), -1)
        self.last_used = np.zeros(self.capacity, np.intp)

    def take(self, points: Indices) -> "CachedGram":
        self.release()
        return CachedGram(self.kernel, self.X[points], self.dtype, self.budget)

    def product(self, points: Indices, coefficients: Array) -> Array:
        if len(points) > self.capacity:
            return super().product(points, coefficients)
        if not len(self.store):
            self.store = np.empty((self.capacity, len(self)), self.dtype)
        missing = self._make_room(points)
        fresh = [
            (self.slot_of[missing[part]], self.rows(missing[part]))
            for part in tiles(len(missing), TILE_ROWS)
        ]
        slots, factors = self.slot_of[points], coefficients.astype(self.dtype)
        total: Tile = np.zeros(len(self), self.dtype)
        add = bind(add_rows).compiled

        def update(part: slice) -> None:
            for places, tile in fresh:
                self.store[places, part] = tile(part)
            add(self.store, slots, factors, part.start, total[part])

        for_each(update, column_tiles(len(self), max(len(missing), len(points) // 4)))
        return finite(total)

    def _make_room(self, points: Indices) -> Indices:
        """Give a slot to each point that has none, and return those points."""
        slots = self.slot_of[points]
        now = self.last_used.max() + 1
        self.last_used[slots[slots >= 0]] = now
        missing = points[slots < 0]
        oldest = np.argsort(self.last_used, kind="stable")[: len(missing)]
        self.last_used[oldest] = now
        self.slot_of[np.isin(self.slot_of, oldest, kind="table")] = -1
        self.slot_of[missing] = oldest
        return missing


def add_rows(store: Tile, slots: Indices, factors: Tile, start: int, total: Tile) -> None:
    """total += factors @ store[slots, start:], without the copy that NumPy would make."""
    for k in range(slots.size):
        row, factor = store[slots[k], start:], factors[k]
        for j in range(total.size):
            total[j] += factor * row[j]
