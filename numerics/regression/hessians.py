"""The Hessian XᵀWX, and cheaper estimates of it.

An estimate only steers. Gradients are exact, so it cannot move the optimum.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from numerics.regression.interrupts import interruptibly
from numerics.regression.rows import sum_blocks
from numerics.regression.separable import Separable
from numerics.solvers.newton import Cholesky, Curvature, Point
from numerics.validation import Array

if TYPE_CHECKING:
    from numerics.regression.objective import LinearObjective

#: A sample estimates a p-by-p matrix usefully from about this many times p rows.
ROWS_PER_COLUMN = 20
# Beyond this many coefficients, a Hessian is formed only if nothing else will do.
_LARGEST_HESSIAN = 6000
# Multiplications in a float32 matrix product that take as long as reading one entry of X.
_PRODUCTS_PER_READ = 18
# Python's own time in one step, in entries of X read.
_OVERHEAD = 300_000
_DEAR_START = 8
_CRUDE_RENEWAL = 100
_PAIRS_PER_PASS = 4
_LEAST_CONDITIONING = {np.float32: 1e-5, np.float64: 1e-12}

Former = Callable[["LinearObjective", Point, type, bool], Curvature | None]


@dataclass
class Estimate:
    """One way to estimate the Hessian, and its cost in evaluations of the objective."""

    former: Former
    sampled: bool
    cost: float
    dtype: type = np.float32

    def form(self, source: LinearObjective, point: Point, *, final: bool) -> Curvature | None:
        """None if the estimate is too poor to use, unless it is the `final` one on offer."""
        curvature = self.former(source, point, self.dtype, not self.sampled)
        if curvature and curvature.conditioning > _LEAST_CONDITIONING[self.dtype]:
            return curvature
        if self.dtype is np.float32:
            self.dtype = np.float64
            return self.form(source, point, final=final)
        return curvature if final else None


def ladder(objective: LinearObjective) -> list[Estimate]:
    """The estimates that are worth trying, cheapest first."""
    if objective.plain:
        return [Estimate(_whole, False, 0, np.float64)]
    (n_rows, width), n_scores = objective.design.shape, objective.loss.n_scores
    evaluation = n_rows * (objective.row_work + width * (n_scores - 1) / 6) + _OVERHEAD

    def estimate(former: Former, rows: int) -> Estimate:
        blocks, size = (_pairs(n_scores), width * n_scores) if former is _whole else (1, 2 * width)
        row = 2 * objective.row_work + blocks * width * (1 + width / _PRODUCTS_PER_READ)
        work = rows * row + size**3 / _PRODUCTS_PER_READ + _OVERHEAD
        return Estimate(former, rows < n_rows, work / evaluation)

    sample_size = len(objective.sample.y)
    rows = sample_size if sample_size >= ROWS_PER_COLUMN * width else n_rows
    is_penalised = objective.design.penalty[1:].any()
    # With more columns than rows, whitening takes the place of a Hessian.
    is_tall = width - 1 <= n_rows
    estimates = []
    if n_scores > 1 and is_tall and width <= _LARGEST_HESSIAN / 2:
        estimates.append(estimate(_shared, rows))
    if not is_penalised or (is_tall and width * n_scores <= _LARGEST_HESSIAN):
        estimates += [estimate(_whole, each) for each in sorted({rows, n_rows})]
    if not is_penalised:
        # Only float64 shows whether the estimate is unique, and gives its standard errors.
        estimates[-1].dtype = np.float64
    if not estimates or estimates[0].cost > _DEAR_START:
        estimates.insert(
            0, Estimate(_diagonal, sample_size < n_rows, 1 if n_scores > 1 else _CRUDE_RENEWAL)
        )
    if estimates[-1].former is not _whole:
        # Renewing a crude estimate gains little, and forgets the steps that have corrected it.
        estimates[-1].cost = max(estimates[-1].cost, _CRUDE_RENEWAL)
    return estimates


def _whole(source: LinearObjective, point: Point, dtype: type, all_rows: bool) -> Curvature | None:
    (width, n_scores), hessian = point.x.shape, source.products.hessian

    def product(block: NDArray[Any], curvatures: NDArray[Any]) -> Any:
        return [hessian(block, w) for w in curvatures.T]

    shape = _pairs(n_scores), width, width
    blocks = _total(source, point.x, dtype, source.loss.curvatures, product, shape)
    if not np.isfinite(blocks).all():
        return None
    matrix = _assemble(blocks, _ridge(source, point), n_scores)
    return interruptibly(lambda: Cholesky(matrix, point, exact=all_rows), len(matrix))


def _assemble(blocks: Array, ridge: Array, n_scores: int) -> Array:
    """The Hessian by the entries of a matrix of coefficients, from its lower blocks."""
    pair, width = _pair_numbers(n_scores), len(ridge)
    diagonals = blocks.reshape(len(blocks), -1)[:, :: width + 1]
    if n_scores == 1:
        diagonals += ridge
        return blocks[0]
    diagonals[pair.diagonal()] += ridge
    # Raising all scores alike changes no loss, so the gradient has no part along that way.
    # Curvature there leaves the step as it is, and makes the matrix invertible.
    diagonals += diagonals[pair.diagonal()].sum(axis=0) / n_scores**2
    return blocks[pair].transpose(2, 0, 3, 1).reshape(width * n_scores, -1)


def _shared(source: LinearObjective, point: Point, dtype: type, all_rows: bool) -> Curvature | None:
    """One block for all of a row's scores, from their average curvature."""
    return _separable(source, point, dtype, source.products.hessian, len(point.x))


def _diagonal(
    source: LinearObjective, point: Point, dtype: type, all_rows: bool
) -> Curvature | None:
    """Only the diagonal of that block."""

    def diagonal(block: NDArray[Any], w: NDArray[Any]) -> Any:
        return source.products.gradient(block * block, w)

    return _separable(source, point, dtype, diagonal, 1)


def _separable(
    source: LinearObjective, point: Point, dtype: type, second: Callable[..., Any], columns: int
) -> Curvature | None:
    width, n_scores = point.x.shape

    def product(block: NDArray[Any], own: NDArray[Any]) -> Any:
        sums = source.products.gradient(block, own)
        sums[0] = own.sum(axis=0)
        return np.column_stack([sums, second(block, own.mean(axis=1))])

    shape = 1, width, n_scores + columns
    both = _total(source, point.x, dtype, source.loss.own_curvatures, product, shape)
    if np.isfinite(both).all():
        products = both[:, n_scores:] if columns > 1 else both[:, n_scores]
        with contextlib.suppress(np.linalg.LinAlgError):
            sums, ridge = both[:, :n_scores], _ridge(source, point)
            return interruptibly(lambda: Separable(sums, products, ridge), columns)
    return None


def _total(
    source: LinearObjective,
    x: Array,
    dtype: type,
    curvatures: Callable[..., Array],
    product: Callable[..., Any],
    shape: tuple[int, int, int],
) -> Array:
    """Add up `product(rows, their curvatures)`, of about this shape, over the blocks of rows."""
    coefficients = x.astype(dtype, copy=False)

    def on_block(rows: slice) -> Array:
        block = source.design.block(rows, dtype)
        z = source.products.times(block, coefficients)
        w = source.weigh(rows, curvatures(source.y[rows], z)).astype(dtype, copy=False)
        return np.array(product(block, w), float)

    # The blocks of an evaluation where possible, since their float32 form may have been kept.
    work = source.row_work * (1 + shape[0] // _PAIRS_PER_PASS)
    return sum_blocks(on_block, len(source.y), work, shape[0] * shape[1] * shape[2])


def _ridge(source: LinearObjective, point: Point) -> Array:
    return source.products.ridge_curvature(source.design.penalty, point.x[:, 0])


def _pairs(n_scores: int) -> int:
    return n_scores * (n_scores + 1) // 2


@functools.cache
def _pair_numbers(n_scores: int) -> NDArray[np.intp]:
    """Where the block of each two scores is, in the order of `np.tril_indices`."""
    numbers = np.zeros((n_scores, n_scores), np.intp)
    numbers[np.tril_indices(n_scores)] = range(_pairs(n_scores))
    return np.maximum(numbers, numbers.T)
