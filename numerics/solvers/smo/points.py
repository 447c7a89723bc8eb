"""Tiles of a kernel matrix, by matrix products."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from numerics.solvers.smo.gram import TILE_ENTRIES
from numerics.solvers.smo.kernel_function import KernelFunction, Tile
from numerics.solvers.smo.problem import Array, Indices


class Points(NamedTuple):
    """X[members], laid out so that one matrix product gives dot products, and another distances.

    |x - z|² = |x|² + |z|² - 2 x·z cancels badly far from the origin, so rows are centred for it.
    """

    X: Array
    members: Indices
    plain: Tile
    #: Each centred row, then 1, then its squared length.
    padded: Tile

    def take(self, part: Indices | slice) -> "Points":
        return Points(self.X, self.members[part], self.plain[part], self.padded[part])


@np.errstate(all="ignore")
def lay_out(X: Array, kernel: KernelFunction, centre: Array, dtype: type) -> Points:
    padded: Tile = np.empty((len(X), X.shape[1] * kernel.of_distance + 2), dtype)
    centred = padded[:, :-2]
    if kernel.of_distance:
        np.subtract(X, centre, out=centred, casting="same_kind")
    padded[:, -2], padded[:, -1] = 1, np.einsum("ij,ij->i", centred, centred)
    return Points(X, np.arange(len(X)), np.asarray(X if kernel.of_dot else X[:, :0], dtype), padded)


class Rows:
    """The rows of a kernel matrix for some points. Distances within `near` are found exactly."""

    def __init__(self, kernel: KernelFunction, points: Points, near: float | None) -> None:
        self.kernel, self.points, self.near = kernel, points, near
        self.mirrored = -2 * points.padded
        self.mirrored[:, -2], self.mirrored[:, -1] = points.padded[:, -1], 1

    @np.errstate(all="ignore")
    def tile(self, columns: Points) -> Tile:
        """The kernel between these rows and some columns. The caller checks that it is finite."""
        kernel = self.kernel
        dots = self.points.plain @ columns.plain.T if kernel.of_dot else None
        squares = self._squared_distances(columns) if kernel.of_distance else np.empty_like(dots)
        return kernel.of_tiles(squares if dots is None else dots, squares)

    def _squared_distances(self, columns: Points) -> Tile:
        squares = self.mirrored @ columns.padded.T
        if self.near is None:
            return squares
        ours, doubtful = self.points, np.flatnonzero(~(squares > self.near))
        if len(doubtful) * ours.X.shape[1] > 2 * TILE_ENTRIES or len(doubtful) > squares.size / 8:
            squares[:] = cdist(ours.X[ours.members], columns.X[columns.members], "sqeuclidean")
        else:
            i, j = np.divmod(doubtful, squares.shape[1])
            differences = ours.X[ours.members[i]] - columns.X[columns.members[j]]
            squares[i, j] = np.einsum("ij,ij->i", differences, differences)
        return squares
