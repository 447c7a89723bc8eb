"""The function that is minimised: the weighted losses of the rows, plus the ridge."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numerics.regression import hessians
from numerics.regression.design import Design
from numerics.regression.formulas import apply_to_columns, linear_formulas
from numerics.regression.losses import RowLoss
from numerics.regression.rows import map_blocks
from numerics.solvers.newton import Curvature, Point
from numerics.validation import Array

# One score's loss takes about as long as reading this many entries of X.
LOSS_WORK = 10


class LinearObjective:
    """A `newton.Objective`. With `plain`, it offers the exact Hessian alone, at every step."""

    def __init__(
        self, design: Design, loss: RowLoss, y: NDArray[Any], weights: Array | None, *, plain: bool
    ) -> None:
        self.design, self.loss, self.y, self.weights, self.plain = design, loss, y, weights, plain
        self.convex = loss.convex
        self.formulas = linear_formulas()
        self.shape = design.shape[1], loss.n_scores
        self.row_work = design.shape[1] + LOSS_WORK * loss.n_scores

    def on(self, design: Design) -> "LinearObjective":
        """The same objective in other coordinates."""
        return LinearObjective(design, self.loss, self.y, self.weights, plain=self.plain)

    @cached_property
    def sample(self) -> "LinearObjective":
        """An estimate of this objective from a sample of the rows; itself if there is none."""
        if (sample := self.design.sample) is None:
            return self
        weights = sample.multiplicity * (1 if self.weights is None else self.weights[sample.rows])
        design = self.design.restricted(sample.rows)
        return LinearObjective(design, self.loss, self.y[sample.rows], weights, plain=False)

    def scores(self, block: Array, intercept: Array | float, slopes: Array) -> Array:
        # By columns, so that sums over a row's scores run along memory.
        return np.add(
            apply_to_columns(self.formulas, "scores", block, slopes), intercept, order="F"
        )

    def weigh(self, rows: slice, terms: Array) -> Array:
        return terms if self.weights is None else terms * self.weights[rows, None]

    def evaluate(self, x: Array) -> Point:
        intercept, slopes = self.design.unscale(x)

        def on_block(rows: slice) -> tuple[float, Array]:
            block = self.design.rows[rows]
            values, u = self.loss.evaluate(self.y[rows], self.scores(block, intercept, slopes))
            u, gradient = self.weigh(rows, u), np.empty(self.shape)
            gradient[0] = u.sum(axis=0)
            gradient[1:] = apply_to_columns(self.formulas, "gradient", block, u)
            return self.weigh(rows, values).sum(), gradient

        values, gradients = zip(*map_blocks(on_block, len(self.y), self.row_work), strict=True)
        ridge, ridge_slope = self.formulas["ridge"](self.design.penalty[:, None], x)
        gradient = self.design.scale_gradient(sum(gradients)) + ridge_slope
        return Point(x, float(sum(values) + ridge.sum()), gradient)

    @cached_property
    def _ladder(self) -> list[hessians.Estimate]:
        return hessians.ladder(self)

    @cached_property
    def costs(self) -> Sequence[float]:
        return [estimate.cost for estimate in self._ladder]

    def curvature(self, point: Point, level: int) -> Curvature | None:
        return self._ladder[level].form(point, final=level == len(self._ladder) - 1)

    def movement(self, x: Array, step: Array, exact: bool) -> float:
        """The largest change in any score, beside the size of that score and of a typical one."""
        source = self if exact else self.sample
        both = source.design.unscale(x), source.design.unscale(step)

        def on_block(rows: slice) -> float:
            block = source.design.rows[rows]
            size, change = (np.abs(self.scores(block, *each)) for each in both)
            few = np.sort(size[:: 1 + len(size) // 32], axis=None)
            return float(np.max(change / (size + (few[len(few) // 2] + 1e-300))))

        return max(map_blocks(on_block, len(source.y), self.row_work))
