"""A Gram matrix that is computed as it is needed, tile by tile, by matrix products."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from numerics.solvers.smo.gram import TILE_ENTRIES, Gram
from numerics.solvers.smo.kernel_function import KernelFunction, Tile, finite
from numerics.solvers.smo.problem import Array, Indices
from numerics.threads import for_each, tiles

TILE_ROWS = 256
#: Below these, setting up the products costs more than they save.
_SMALL_JOB, _FEW_ROWS = 400_000, 8
#: Entries to read, and multiplications in a block, that repay the wait for a thread to wake.
_WORTH_A_THREAD, _ONE_THREAD_BLOCK = 2**20, 2**25


def gram_matrix(kernel: KernelFunction, X: Array) -> Array:
    """The kernel at every pair of rows."""
    if len(X) * X.size <= _SMALL_JOB:
        return kernel.between(X, X)
    return KernelGram(kernel, X).block(np.arange(len(X)))


def expander(kernel: KernelFunction, X: Array, others: Array) -> Callable[[slice, Array], Array]:
    """A function that gives coefficients @ kernel(X[part], others)."""
    if len(others) <= _FEW_ROWS or len(others) * X.size <= _SMALL_JOB:
        return lambda part, coefficients: coefficients @ kernel.between(others, X[part]).T
    gram, everything = KernelGram(kernel, X), np.arange(len(X))
    laid_out = Points(others, kernel, gram.centre, np.float64)
    return lambda part, coefficients: gram.expansion(everything[part], coefficients, laid_out)


def middle(X: Array) -> Array:
    """A central value of each column. It is one of the data, so an offset comes off exactly."""
    sample = X[:: 1 + len(X) // 32]
    return np.sort(sample, axis=0)[len(sample) // 2]


def column_tiles(columns: int, rows: int, rows_read: int) -> list[slice]:
    """Slices of columns, for so many rows to compute and to read, that fit a processor's cache."""
    pieces = -(-columns * min(max(rows, 1), TILE_ROWS) // TILE_ENTRIES)
    if pieces > 1 or columns * rows_read > _WORTH_A_THREAD:
        pieces += pieces % 2  # An odd one out would leave a thread idle.
    return tiles(columns, -(-columns // pieces))


class Points:
    """Rows laid out so that one matrix product gives dot products, and another squared distances.

    |x - z|² = |x|² + |z|² - 2 x·z cancels badly far from the origin, so rows are centred for it.
    """

    @np.errstate(all="ignore")
    def __init__(self, X: Array, kernel: KernelFunction, centre: Array, dtype: type) -> None:
        self.X = X
        self.plain: Tile = np.asarray(X if kernel.of_dot else X[:, :0], dtype)
        self.padded: Tile = np.ones((len(X), X.shape[1] * kernel.of_distance + 2), dtype)
        if kernel.of_distance:
            centred = self.padded[:, :-2]
            np.subtract(X, centre, out=centred, casting="same_kind")
            self.padded[:, -1] = np.einsum("ij,ij->i", centred, centred)


class Rows:
    """Some rows of a Gram matrix, whose columns are the given points."""

    def __init__(self, gram: "KernelGram", chosen: Indices, columns: Points) -> None:
        self.gram, self.chosen, self.columns = gram, chosen, columns
        self.plain, padded = gram.points.plain[chosen], gram.points.padded[chosen]
        self.mirrored = -2 * padded
        self.mirrored[:, -2], self.mirrored[:, -1] = padded[:, -1], 1

    @np.errstate(all="ignore")
    def write(self, part: Indices | slice, out: Tile, places: Indices, start: int) -> None:
        """Put a tile in the given rows of `out`, from column `start` on."""
        kernel = self.gram.kernel
        given: list[Tile] = [self.plain @ self.columns.plain[part].T] if kernel.of_dot else []
        given += [self._squared_distances(part)] if kernel.of_distance else []
        kernel.write(given[0], given[-1], out, places, start)

    def tile(self, part: Indices | slice, dtype: type) -> Tile:
        """The same, as a new array."""
        width = part.stop - part.start if isinstance(part, slice) else len(part)
        out: Tile = np.empty((len(self.chosen), width), dtype)
        self.write(part, out, np.arange(len(out)), 0)
        return out

    def _squared_distances(self, part: Indices | slice) -> Tile:
        squares = self.mirrored @ self.columns.padded[part].T
        if self.gram.near is not None:
            (near,) = np.nonzero(~(squares.min(axis=0) > self.gram.near))
            rows, columns = self.gram.X[self.chosen], self.columns.X[part][near]
            squares[:, near] = cdist(rows, columns, "sqeuclidean")
        return squares


class KernelGram(Gram):
    """K[i, k] = kernel(x_i, x_k), in float64 unless another `dtype` is asked for."""

    def __init__(
        self,
        kernel: KernelFunction,
        X: Array,
        dtype: type = np.float64,
        centre: Array | None = None,
    ) -> None:
        self.kernel, self.X, self.dtype = kernel, X, dtype
        self.centre = middle(X) if centre is None else centre
        self.points = Points(X, kernel, self.centre, dtype)
        self.near = self._too_near_for_a_product() if kernel.of_distance else None

    @np.errstate(all="ignore")
    def _too_near_for_a_product(self) -> float | None:
        """The squared distance below which rounding would show in the kernel, if there is one."""
        rounding, reach = float(np.finfo(self.dtype).eps), self.points.padded[:, -1].max()
        exact, *moved = self.kernel(1.0, np.array([0, 1, -1]) * rounding * reach)
        if all(abs(value - exact) < rounding ** (2 / 3) * abs(exact) for value in moved):
            return None
        return rounding ** (1 / 3) * reach

    def __len__(self) -> int:
        return len(self.X)

    def take(self, points: Indices) -> "KernelGram":
        return KernelGram(self.kernel, self.X[points], self.dtype)

    def diagonal(self) -> Array:
        dots = np.einsum("ij,ij->i", self.X, self.X) if self.kernel.of_dot else 0.0
        return finite(self.kernel(dots, np.zeros(len(self))))

    def block(self, points: Indices) -> Array:
        if len(points) <= 2 * TILE_ROWS and len(points) ** 2 * self.X.shape[1] <= _ONE_THREAD_BLOCK:
            return np.asarray(Rows(self, points, self.points).tile(points, np.float64))
        matrix, everything = np.empty((len(points), len(points))), np.arange(len(points))
        columns = Points(self.X[points], self.kernel, self.centre, self.dtype)
        parts = tiles(len(points), TILE_ROWS // 2)

        def fill(k: int) -> None:
            top, rows = parts[k], Rows(self, points[parts[k]], columns)
            for piece in tiles(len(points) - top.start, 2 * TILE_ROWS):
                side = slice(top.start + piece.start, top.start + piece.stop)
                rows.write(side, matrix, everything[top], side.start)
                below = slice(max(side.start, top.stop), side.stop)
                matrix[below, top] = matrix[top, below].T

        for_each(fill, range(len(parts)))
        return matrix

    def product(self, points: Indices, coefficients: Array) -> Array:
        return self.expansion(points, coefficients, self.points)

    def expansion(self, points: Indices, coefficients: Array, others: Points) -> Array:
        """Σ_k coefficients[..., k] kernel(x_points[k], z) for each z among the others."""
        total = np.zeros((*coefficients.shape[:-1], len(others.X)))
        terms: list[tuple[Tile, Rows]] = [
            (coefficients[..., part].astype(self.dtype), Rows(self, points[part], others))
            for part in tiles(len(points), TILE_ROWS)
        ]

        @np.errstate(all="ignore")
        def add(part: slice) -> None:
            for factors, rows in terms:
                total[..., part] += np.dot(factors, rows.tile(part, self.dtype))

        for_each(add, column_tiles(len(others.X), len(points), 8 * len(points)))
        return finite(total)

    def single_precision_error(self) -> float:
        """The largest error that float32 makes among the outermost points, where it is worst."""
        reach = self.points.padded[:, -1] + np.einsum("ij,ij->i", *[self.points.plain] * 2)
        outermost = np.argpartition(-reach, min(32, len(self) - 1))[:32]
        exact = self.block(outermost)
        single = KernelGram(self.kernel, self.X[outermost], np.float32, self.centre)
        try:
            return float(np.abs(single.block(np.arange(len(single))) - exact).max())
        except ValueError:  # It overflows.
            return np.inf
