"""Tiles of a kernel matrix, by matrix products."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import issparse
from scipy.spatial.distance import cdist

from numerics.solvers.smo.gram import TILE_ENTRIES
from numerics.solvers.smo.kernel_function import KernelFunction, Tile
from numerics.solvers.smo.matrices import Matrix, centred, products, squared_lengths
from numerics.solvers.smo.problem import Array, Indices
from numerics.threads import tiles


class Points(NamedTuple):
    """X[members], laid out so that one matrix product gives dot products, and another distances.

    |x - z|² = |x|² + |z|² - 2 x·z cancels badly far from the origin, so rows are centred for it.
    """

    X: Matrix
    members: Indices
    plain: Matrix
    #: Each centred row and, unless it is sparse, then 1 and its squared length.
    padded: Matrix
    squares: Tile

    def take(self, part: Indices | slice) -> "Points":
        return Points(
            self.X, self.members[part], self.plain[part], self.padded[part], self.squares[part]
        )


@np.errstate(all="ignore")
def lay_out(X: Matrix, kernel: KernelFunction, centre: Array, dtype: type) -> Points:
    nothing: Tile = np.empty((X.shape[0], 0), dtype)
    plain = X.astype(dtype, copy=False) if kernel.of_dot else nothing
    if issparse(X) and kernel.of_distance:
        padded: Matrix = centred(X, centre).astype(dtype, copy=False)
        squares = squared_lengths(padded)
    else:
        padded = np.empty((X.shape[0], X.shape[1] * kernel.of_distance + 2), dtype)
        if kernel.of_distance:
            np.subtract(X, centre, out=padded[:, :-2], casting="same_kind")
        squares = squared_lengths(padded[:, :-2])
        padded[:, -2], padded[:, -1] = 1, squares
    return Points(X, np.arange(X.shape[0]), plain, padded, squares)


class Rows:
    """The rows of a kernel matrix for some points. Distances within `near` are found exactly."""

    def __init__(self, kernel: KernelFunction, points: Points, near: float | None) -> None:
        self.kernel, self.points, self.near = kernel, points, near
        self.mirrored = -2 * points.padded
        if not issparse(self.mirrored):
            self.mirrored[:, -2], self.mirrored[:, -1] = points.squares, 1

    @np.errstate(all="ignore")
    def tile(self, columns: Points) -> Tile:
        """The kernel between these rows and some columns. The caller checks that it is finite."""
        kernel = self.kernel
        dots = products(self.points.plain, columns.plain) if kernel.of_dot else None
        squares = self._squared_distances(columns) if kernel.of_distance else np.empty_like(dots)
        return kernel.of_tiles(squares if dots is None else dots, squares)

    def _squared_distances(self, columns: Points) -> Tile:
        ours, squares = self.points, products(self.mirrored, columns.padded)
        if is_sparse := issparse(ours.X):
            squares += ours.squares[:, None]
            squares += columns.squares
        if self.near is None:
            return squares
        doubtful = np.flatnonzero(~(squares > self.near))
        at_once = 2 * TILE_ENTRIES // (1 + ours.X.size // ours.X.shape[0])
        if not is_sparse and len(doubtful) > min(at_once, squares.size / 8):
            squares[:] = cdist(ours.X[ours.members], columns.X[columns.members], "sqeuclidean")
            return squares
        for part in tiles(len(doubtful), at_once):
            i, j = np.divmod(doubtful[part], squares.shape[1])
            squares[i, j] = squared_lengths(ours.X[ours.members[i]] - columns.X[columns.members[j]])
        return squares
