"""A Gram matrix that is computed as it is needed, tile by tile, by matrix products."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from numerics.solvers.smo.gram import TILE_ENTRIES, Gram
from numerics.solvers.smo.problem import Array, Indices
from numerics.threads import for_each, tiles

Tile = NDArray[np.floating[Any]]
Selection = Indices | slice

TILE_ROWS = 256
_SMALL_JOB, _FEW_ROWS = 400_000, 8
_WORTH_A_THREAD = 2**20


@dataclass(frozen=True)
class KernelFunction:
    """A kernel as a function of arrays: of dot products, of squared distances, or of both."""

    evaluate: Callable[..., Tile]
    of_dot: bool
    of_distance: bool

    def between(self, A: Array, B: Array) -> Array:
        """The kernel at every pair of rows. It has no set-up, so it is best for small jobs."""
        with np.errstate(all="ignore"):
            dots = [A @ B.T] if self.of_dot else []
        squares = [cdist(A, B, "sqeuclidean")] if self.of_distance else []
        return finite(self.evaluate(*dots, *squares))

    def matrix(self, X: Array) -> Array:
        """The whole Gram matrix."""
        if len(X) * X.size <= _SMALL_JOB:
            return self.between(X, X)
        return KernelGram(self, X).block(np.arange(len(X)))

    def expander(self, X: Array, others: Array) -> Callable[[slice, Array], Array]:
        """A function that gives coefficients @ kernel(X[part], others)."""
        if len(others) <= _FEW_ROWS or len(others) * X.size <= _SMALL_JOB:
            return lambda part, coefficients: coefficients @ self.between(others, X[part]).T
        gram, everything = KernelGram(self, X), np.arange(len(X))
        laid_out = gram.lay_out(others)
        return lambda part, coefficients: gram.expansion(everything[part], coefficients, laid_out)


def middle(X: Array) -> Array:
    """A central value of each column. It is one of the data, so an offset comes off exactly."""
    sample = X[:: 1 + len(X) // 32]
    return np.sort(sample, axis=0)[len(sample) // 2]


class Points:
    """Rows laid out so that one matrix product gives dot products, and another squared distances.

    |x - z|² = |x|² + |z|² - 2 x·z cancels badly far from the origin, so rows are centred for it.
    """

    def __init__(self, X: Array, kernel: KernelFunction, centre: Array, dtype: type) -> None:
        self.X = X
        self.plain: Tile = np.asarray(X if kernel.of_dot else X[:, :0], dtype)
        self.padded: Tile = np.ones((len(X), X.shape[1] * kernel.of_distance + 2), dtype)
        if kernel.of_distance:
            centred = self.padded[:, :-2]
            np.subtract(X, centre, out=centred, casting="same_kind")
            self.padded[:, -1] = np.einsum("ij,ij->i", centred, centred)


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
        with np.errstate(all="ignore"):
            self.points = Points(X, kernel, self.centre, dtype)
            self.near = self._too_near_for_a_product()

    def _too_near_for_a_product(self) -> float | None:
        """The squared distance below which rounding would show in the kernel, if there is one."""
        if not self.kernel.of_distance:
            return None
        rounding, reach = float(np.finfo(self.dtype).eps), self.points.padded[:, -1].max()
        squares = np.array([0, 1, -1]) * rounding * reach
        exact, *moved = self.kernel.evaluate(*[np.ones(3)] * self.kernel.of_dot, squares)
        if all(abs(value - exact) < rounding ** (2 / 3) * abs(exact) for value in moved):
            return None
        return rounding ** (1 / 3) * reach

    def __len__(self) -> int:
        return len(self.X)

    def take(self, points: Indices) -> "KernelGram":
        return KernelGram(self.kernel, self.X[points], self.dtype)

    def rows(self, chosen: Selection, others: Points | None = None) -> Callable[[Selection], Tile]:
        """A function that gives tiles of the chosen rows, against our own points or `others`."""
        columns = others or self.points
        plain, padded = self.points.plain[chosen], self.points.padded[chosen]
        mirrored = -2 * padded
        mirrored[:, -2], mirrored[:, -1] = padded[:, -1], 1

        @np.errstate(all="ignore")
        def tile(part: Selection) -> Tile:
            arguments = [plain @ columns.plain[part].T] if self.kernel.of_dot else []
            if self.kernel.of_distance:
                squares = mirrored @ columns.padded[part].T
                if self.near is not None:
                    (near,) = np.nonzero(~(squares.min(axis=0) > self.near))
                    squares[:, near] = cdist(self.X[chosen], columns.X[part][near], "sqeuclidean")
                arguments.append(squares)
            return self.kernel.evaluate(*arguments)

        return tile

    def diagonal(self) -> Array:
        dots = [np.einsum("ij,ij->i", self.X, self.X)] if self.kernel.of_dot else []
        squares = [np.zeros(len(self))] * self.kernel.of_distance
        return finite(self.kernel.evaluate(*dots, *squares))

    def block(self, points: Indices) -> Array:
        if len(points) <= 2 * TILE_ROWS:
            return finite(self.rows(points)(points)).astype(np.float64, copy=False)
        matrix = np.empty((len(points), len(points)))
        parts = tiles(len(points), TILE_ROWS)

        chosen = self.lay_out(self.X[points])

        def fill(k: int) -> None:
            top, tile = parts[k], self.rows(points[parts[k]], chosen)
            matrix[top, top] = finite(tile(top))
            for side in parts[k + 1 :]:
                matrix[top, side] = values = finite(tile(side))
                matrix[side, top] = values.T

        for_each(fill, range(len(parts)))
        return matrix

    def product(self, points: Indices, coefficients: Array) -> Array:
        return self.expansion(points, coefficients, self.points)

    def lay_out(self, X: Array) -> Points:
        """Other rows, ready to be compared with ours."""
        with np.errstate(all="ignore"):
            return Points(X, self.kernel, self.centre, self.dtype)

    def expansion(self, points: Indices, coefficients: Array, others: Points) -> Array:
        """Σ_k coefficients[..., k] kernel(x_points[k], z) for each z among the others."""
        total = np.zeros((*coefficients.shape[:-1], len(others.X)))
        terms: list[tuple[Tile, Callable[[Selection], Tile]]] = [
            (coefficients[..., part].astype(self.dtype), self.rows(points[part], others))
            for part in tiles(len(points), TILE_ROWS)
        ]

        @np.errstate(all="ignore")
        def add(part: slice) -> None:
            for factors, tile in terms:
                total[..., part] += factors @ tile(part)

        for_each(add, column_tiles(len(others.X), len(points), 8 * len(points)))
        return finite(total)

    def single_precision_error(self) -> float:
        """The largest error that float32 makes among the outermost points, where it is worst."""
        reach = self.points.padded[:, -1] + np.einsum("ij,ij->i", *[self.points.plain] * 2)
        outermost = np.argsort(reach)[-32:]
        single = KernelGram(self.kernel, self.X[outermost], np.float32, self.centre)
        exact = self.rows(outermost)(outermost)
        with np.errstate(all="ignore"):
            error = np.abs(single.rows(slice(None))(slice(None)) - exact).max()
        return float(np.nan_to_num(error, nan=np.inf))


def column_tiles(columns: int, rows: int, rows_read: int = 0) -> list[slice]:
    """Slices of columns, for so many rows to compute and to read, that fit a processor's cache."""
    pieces = -(-columns * min(max(rows, 1), TILE_ROWS) // TILE_ENTRIES)
    if pieces > 1 or columns * rows_read > _WORTH_A_THREAD:
        pieces += pieces % 2  # An odd one out would leave a thread idle.
    return tiles(columns, -(-columns // pieces))


def finite(values: Any) -> Any:
    if np.count_nonzero(np.isfinite(values)) < values.size:
        raise ValueError(
            "The kernel is NaN or infinite on these data. If its values overflow, scale the "
            "columns of X; otherwise check that it is defined for every pair of rows."
        )
    return values
