"""The Hessian XᵀWX, and cheaper estimates of it.

An estimate only steers. Gradients are exact, so it cannot change where the solver stops.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from numerics.regression.rows import sum_blocks
from numerics.solvers.newton import Cholesky, Curvature, Point
from numerics.validation import Array

if TYPE_CHECKING:
    from numerics.regression.objective import LinearObjective

#: Beyond this many coefficients, a Hessian is formed only if plain Newton is asked for.
LARGEST_HESSIAN = 6000
#: Products in a matrix multiplication that take as long as reading one entry of X.
PRODUCTS_PER_READ = 20
# A sample estimates a p-by-p matrix usefully from about this many times p rows.
ROWS_PER_COLUMN = 20
_LEAST_CONDITIONING = {np.float32: 1e-5, np.float64: 1e-12}
_MOST_SLACK = 1e8


@dataclass(frozen=True)
class Estimate:
    """One way to estimate the Hessian: from which rows, how much of it, and how precisely.

    A "shared" estimate is one block for all of a row's scores, from their average curvature.
    """

    source: LinearObjective
    part: Literal["diagonal", "shared", "whole"]
    dtype: type
    cost: float
    exact: bool = False

    def form(self, point: Point, *, final: bool) -> Curvature | None:
        """None if the estimate is too poor to use, unless it is the `final` one on offer."""
        x, formulas = point.x, self.source.formulas
        ridge = formulas["ridge_curvature"](self.source.design.penalty, x[:, 0])
        if self.part == "diagonal":
            first_row, diagonal = self._total(x, self._first_row_and_diagonal, 2 * len(x))
            if not (final or 0 < diagonal[0] <= diagonal.sum() < np.inf or ridge[0]):
                return None
            return Centred(first_row, diagonal + ridge, _slack(diagonal, ridge))
        n_pairs = x.shape[1] * (x.shape[1] + 1) // 2 if self.part == "whole" else 1
        blocks = self._total(x, self._blocks, n_pairs * len(x) ** 2, n_pairs)
        if not (final or np.isfinite(blocks).all()):
            return None
        slack = 1.0 if self.part == "whole" else _slack(blocks[0].diagonal(), ridge)
        matrix = (
            blocks[0] + np.diag(ridge) if n_pairs == 1 else _assemble(blocks, ridge, x.shape[1])
        )
        factor = Cholesky(matrix, point, exact=self.exact, slack=slack)
        return factor if final or factor.conditioning > _LEAST_CONDITIONING[self.dtype] else None

    def _total(self, x: Array, product: Callable[..., Any], size: int, n_pairs: int = 1) -> Array:
        """Add up `product(rows, their curvatures)` over the blocks of rows."""
        source, loss = self.source, self.source.loss
        curvatures = loss.curvatures if self.part == "whole" else loss.mean_curvature
        x = x.astype(self.dtype)

        def on_block(rows: slice) -> Array:
            block = source.design.block(rows, self.dtype)
            w = curvatures(source.y[rows], source.scores(block, 0, x).astype(float, copy=False))
            return np.array(product(block, source.weigh(rows, w).astype(self.dtype)), float)

        return sum_blocks(on_block, len(source.y), source.row_work + n_pairs, size)

    def _blocks(self, block: NDArray[Any], curvatures: NDArray[Any]) -> list[NDArray[Any]]:
        return [self.source.formulas["hessian"](block, w) for w in curvatures.T]

    def _first_row_and_diagonal(self, block: NDArray[Any], w: NDArray[Any]) -> list[NDArray[Any]]:
        return [self.source.formulas["gradient"](each, w[:, 0]) for each in (block, block * block)]


def _slack(diagonal: Array, ridge: Array) -> float:
    """Between the columns or the scores, all the curvature that is certain is the ridge's."""
    return float(np.fmin(1 + np.max(diagonal[1:] / ridge[1:], initial=0), _MOST_SLACK))


def _assemble(blocks: Array, ridge: Array, n_scores: int) -> Array:
    """The Hessian by the entries of a matrix of coefficients, from its lower blocks."""
    first, second = np.nonzero(np.tri(n_scores))
    blocks[first == second] += np.diag(ridge)
    # Raising all scores alike changes no loss, so the gradient has no part along that way.
    # Curvature there leaves the step as it is, and makes the matrix invertible.
    blocks += np.diag(blocks[first == second].mean(axis=0).diagonal() / n_scores)
    whole = np.empty((len(ridge), n_scores, len(ridge), n_scores))
    whole[:, first, :, second] = whole[:, second, :, first] = blocks
    return whole.reshape(len(ridge) * n_scores, -1)


class Centred:
    """The Hessian if the columns were uncorrelated, from its first row and its diagonal."""

    exact = False
    conditioning = 1.0

    def __init__(self, first_row: Array, diagonal: Array, slack: float) -> None:
        self.slack = slack
        self._means = np.append(0, first_row[1:] / diagonal[0])[:, None]
        variances = np.maximum(diagonal - self._means[:, 0] * first_row, 1e-6 * diagonal)
        self._variances = variances[:, None]

    def solve(self, gradient: Array) -> Array:
        step = (gradient - self._means * gradient[0]) / self._variances
        step[0] -= self._means[:, 0] @ step
        return step


def ladder(objective: LinearObjective) -> list[Estimate]:
    """The estimates that are worth trying, cheapest first."""
    if objective.plain:
        return [Estimate(objective, "whole", np.float64, 0, exact=True)]
    (n_rows, width), n_scores = objective.design.shape, objective.loss.n_scores
    evaluation = n_rows * (objective.row_work + width * (n_scores - 1) / 4)

    def estimate(source: LinearObjective, part: Any, dtype: type) -> Estimate:
        blocks = n_scores * (n_scores + 1) / 2 if part == "whole" else 1
        size = width * (n_scores if part == "whole" else 1)
        row = blocks * width * (1 + width / PRODUCTS_PER_READ) * np.dtype(dtype).itemsize / 8
        work = len(source.y) * (row + objective.row_work) + size**3 / (2 * PRODUCTS_PER_READ)
        exact = source is objective and part == "whole" and dtype is np.float64
        return Estimate(source, part, dtype, work / evaluation, exact)

    sample = objective.sample
    sources = [objective]
    if sample is not objective and len(sample.y) >= ROWS_PER_COLUMN * width:
        sources.insert(0, sample)
    estimates = []
    if width <= min(n_rows, LARGEST_HESSIAN):
        if n_scores > 1:
            estimates.append(estimate(sources[0], "shared", np.float32))
        if width * n_scores <= LARGEST_HESSIAN:
            precisions = (np.float32, np.float64)
            estimates += [
                estimate(each, "whole", dtype) for each in sources for dtype in precisions
            ]
        else:
            estimates.append(estimate(objective, "shared", np.float64))
    if not estimates or estimates[0].cost > 3:
        estimates.insert(0, Estimate(sample, "diagonal", np.float32, 1))
    return estimates
