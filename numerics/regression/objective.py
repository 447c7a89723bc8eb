"""The function that is minimised: the weighted losses of the rows, plus the ridge."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numerics.extremes import is_ordinary
from numerics.regression.compiled_gradient import BlockGradient
from numerics.regression.design import Design
from numerics.regression.formulas import Products
from numerics.regression.hessian_costs import Estimate, estimates_on_offer
from numerics.regression.losses import RowLoss, attainable_gain
from numerics.regression.rows import Selection, map_blocks
from numerics.solvers.newton import Curvature, Point
from numerics.validation import Array

# One score's loss takes about as long as reading this many entries of X.
_LOSS_WORK = 6
# The sizes between which a float32 copy of the data saves time, and is small enough to keep.
_ROUGH_FROM, _ROUGH_TO = 100_000, 25_000_000
# A fit that needs this many evaluations can spare a pass to look for what holds it up.
_SUSPECT_EVALUATIONS = 100


class LinearObjective:
    """A `newton.Objective`. With `plain`, it offers the exact Hessian alone, at every step.

    `suspect_extremes` is called at any sign that X holds an extreme entry, and may raise.
    """

    def __init__(
        self,
        design: Design,
        loss: RowLoss,
        y: NDArray[Any],
        weights: Array | None,
        *,
        plain: bool,
        compiled: BlockGradient | None,
        suspect_extremes: Callable[[], None] = lambda: None,
    ) -> None:
        self.design, self.loss, self.y, self.weights = design, loss, y, weights
        self.plain, self.compiled, self.convex = plain, compiled, loss.convex
        self.suspect_extremes, self.evaluations = suspect_extremes, 0
        self.products = Products(loss.formulas.facts["chapter"])
        self.shape = design.shape[1], loss.n_scores
        self.row_work = design.shape[1] + _LOSS_WORK * loss.n_scores
        # With several scores arithmetic is the bottleneck, and float32 halves it.
        suits = _ROUGH_FROM < len(y) * self.row_work < _ROUGH_TO
        self.rough = loss.n_scores > 1 and not plain and suits

    def on(self, design: Design) -> "LinearObjective":
        """The same objective in other coordinates."""
        return self._like(design, self.y, self.weights, plain=self.plain)

    def _like(
        self, design: Design, y: NDArray[Any], weights: Array | None, *, plain: bool
    ) -> "LinearObjective":
        shared: dict[str, Any] = {
            "compiled": self.compiled,
            "suspect_extremes": self.suspect_extremes,
        }
        return LinearObjective(design, self.loss, y, weights, plain=plain, **shared)

    @cached_property
    def _sample(self) -> "LinearObjective | None":
        if (sample := self.design.sample) is None:
            return None
        weights = sample.multiplicity * (1 if self.weights is None else self.weights[sample.rows])
        design, y = self.design.restricted(sample.rows), self.y[sample.rows]
        return self._like(design, y, weights, plain=False)

    @property
    def sample(self) -> "LinearObjective":
        """An estimate of this objective from a sample of the rows; itself if there is none."""
        return self._sample or self

    def weigh(self, rows: Selection, terms: NDArray[Any]) -> NDArray[Any]:
        if self.weights is None:
            return terms
        return terms * self.weights[rows, None].astype(terms.dtype, copy=False)

    def evaluate(self, x: Array) -> Point:
        self.evaluations += 1
        if self.evaluations == _SUSPECT_EVALUATIONS:
            self.suspect_extremes()
        if self.rough:
            value, gradient = self._add_up(self._roughly, x.astype(np.float32))
        else:
            value, gradient = self._add_up(self._exactly, self.design.unscale(x))
            gradient = self.design.scale_gradient(gradient)
        ridge, ridge_slope = self.products.ridge(self.design.penalty[:, None], x)
        return Point(x, float(value + ridge.sum()), gradient + ridge_slope)

    def sharpen(self) -> bool:
        was_rough, self.rough = self.rough, False
        return was_rough

    def _add_up(self, on_block: Callable[..., Any], x: NDArray[Any]) -> tuple[float, Array]:
        parts = map_blocks(lambda rows: on_block(rows, x), len(self.y), self.row_work)
        values, gradients = zip(*parts, strict=True)
        return sum(values), sum(gradients[1:], gradients[0])

    def _exactly(self, rows: slice, coefficients: Array) -> tuple[float, Array]:
        if self.compiled:
            weights = None if self.weights is None else self.weights[rows]
            stored, shift = self.design.rows.unconverted(rows)
            return self.compiled(stored, shift, self.y[rows], weights, coefficients)
        block, gradient = self.design.rows[rows], np.empty(self.shape)
        value, u = self._loss(rows, self.products.scores(block, coefficients))
        gradient[:1] = self.products.gradient(np.ones((len(u), 1)), u)
        gradient[1:] = self.products.gradient(block, u)
        return value, gradient

    def _roughly(self, rows: slice, x: NDArray[np.float32]) -> tuple[float, Array]:
        block = self.design.block(rows, np.float32, keep=True)
        value, u = self._loss(rows, self.products.times(block, x))
        return value, self.products.gradient(block, u).astype(float)

    def _loss(self, rows: slice, z: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        values, slopes = self.loss.evaluate(self.y[rows], z)
        return self.weigh(rows, values).sum(dtype=float), self.weigh(rows, slopes)

    @cached_property
    def _estimates(self) -> list[Estimate]:
        return estimates_on_offer(self)

    @cached_property
    def costs(self) -> Sequence[float]:
        return [estimate.cost for estimate in self._estimates]

    def curvature(self, point: Point, level: int) -> Curvature | None:
        source = self.sample if self._estimates[level].sampled else self
        return self._estimates[level].form(source, point, final=level == len(self._estimates) - 1)

    def size(self, point: Point) -> float:
        """The value, less any term of a user's loss that no score changes.

        Rows with extreme targets have no say, or one of them would set the tolerance for all.
        """
        if self.loss.built_in:
            return abs(point.value)
        source = self.sample
        rows: Selection = slice(0, None, 1 + len(source.y) // 1000)
        if self.ordinary_targets is not None:
            source, rows = self, np.flatnonzero(self.ordinary_targets)
            rows = rows[:: 1 + len(rows) // 1000]
        z = self.products.scores(source.design.rows[rows], source.design.unscale(point.x))
        y, total = source.y[rows], len(self.y) if self.weights is None else self.weights.sum()
        weights = None if source.weights is None else source.weights[rows]
        gain = attainable_gain(self.loss, y, z, weights, self.ordinary_targets is not None)
        return float(np.fmin(abs(point.value), total * gain))

    @cached_property
    def ordinary_targets(self) -> NDArray[np.bool_] | None:
        """Which rows have a target that is not extreme. None if all do."""
        return None if self.loss.built_in else is_ordinary(self.y)

    def movement(self, x: Array, step: Array, exact: bool) -> float:
        """The largest change in any score, beside the size of that score and of a typical one."""
        source = self if exact else self.sample
        both = source.design.unscale(x), source.design.unscale(step)

        def on_block(rows: slice) -> float:
            block = source.design.rows[rows]
            z, change = (self.products.scores(block, each) for each in both)
            if z.shape[1] > 1:
                # Of several scores only the differences count, so measure from the best one.
                best = np.arange(len(z)), z.argmax(axis=1), None
                z, change = z - z[best], change - change[best]
            size = np.abs(z)
            few = np.sort(size[:: 1 + len(size) // 32].max(axis=1))
            return float((np.abs(change) / (size + (few[len(few) // 2] + 1e-300))).max())

        return max(map_blocks(on_block, len(source.y), self.row_work))
