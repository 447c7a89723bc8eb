"""A loss as the solver sees it: numbers in, numbers out, one row of data at a time."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from numerics.codegen import Generated
from numerics.validation import Array

# Far enough out to show where a loss is heading, and near enough to be squared.
FAR = 1e100


class RowLoss(Protocol):
    """A function of one row's target y and its scores z. Arrays have a row for each such row."""

    @property
    def formulas(self) -> Generated:
        """Its generated code. The fact "chapter" says whose gradient and Hessian it uses."""

    @property
    def n_scores(self) -> int: ...

    @property
    def convex(self) -> bool: ...

    @property
    def built_in(self) -> bool:
        """Whether it is a chapter's loss, which falls to zero and whose code is kept on disk."""

    def evaluate(self, y: NDArray[Any], z: Array) -> tuple[Array, Array]:
        """The loss, as a column, and its derivative by each score."""

    def own_curvatures(self, y: NDArray[Any], z: Array) -> Array:
        """The second derivative by each score."""

    def curvatures(self, y: NDArray[Any], z: Array) -> Array:
        """The second derivative by each pair of scores, in the order of `np.tril_indices`."""

    def walls(self, y: NDArray[Any]) -> Array:
        """Vectors v such that the loss never rises along Δz if every v · Δz ≥ 0. Some may be 0."""


@dataclass(frozen=True)
class ScalarLoss:
    """A loss of one score, which is finite at the score `start`."""

    formulas: Generated
    convex: bool = True
    start: float = 0.0
    built_in: bool = False
    n_scores = 1

    def evaluate(self, y: Array, z: Array) -> tuple[Array, Array]:
        return self.formulas["loss_and_slope"](y[:, None], z)

    def curvatures(self, y: Array, z: Array) -> Array:
        curvatures = self.formulas["curvature"](y[:, None], z)
        # As at the tip of |y - z|^1.5. The line search makes up for the row that is left out.
        curvatures[~np.isfinite(curvatures)] = 0
        return curvatures

    own_curvatures = curvatures

    def walls(self, y: Array) -> Array:
        values, _ = self.evaluate(y, np.array([[self.start, -FAR, FAR]]))
        rises = ~(values[:, 1:] <= values[:, :1])
        return (rises * [1.0, -1.0])[:, :, None]


@dataclass(frozen=True)
class SoftmaxLoss:
    """The loss of one score for each class, where y is the position of the true class."""

    formulas: Generated
    n_scores: int
    convex = built_in = True

    def _one_hot(self, y: NDArray[np.intp], dtype: Any = float) -> Array:
        return (np.arange(self.n_scores)[:, None] == y).T.astype(dtype)

    def evaluate(self, y: NDArray[np.intp], z: Array) -> tuple[Array, Array]:
        values, slopes = self.formulas["loss_and_slope"](self._one_hot(y, z.dtype), z)
        return values[:, None], slopes

    def own_curvatures(self, y: NDArray[np.intp], z: Array) -> Array:
        return self.formulas["own_curvature"](z)

    def curvatures(self, y: NDArray[np.intp], z: Array) -> Array:
        return self.formulas["curvature"](z)[np.tri(self.n_scores, dtype=bool)].T

    def walls(self, y: NDArray[np.intp]) -> Array:
        return self._one_hot(y)[:, None, :] - np.eye(self.n_scores)
