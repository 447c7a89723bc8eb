"""The coordinates that the solver works in: columns centred, and scaled to a spread near 1."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numerics.extremes import FAR_OUT, middle, typical_distances
from numerics.regression.rows import Rows, Selection, map_blocks
from numerics.validation import Array

# Up to this many entries, X is simply copied and read in full.
_SMALL = 20_000
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
_NARROW = 32
_PROBE_ROWS = 101
# Up to this many spreads from zero, centring is folded into the intercept at no cost in time.
_HARMLESS_OFFSET = 1e4
# A column that a sample would see vary in fewer rows than this has all such rows added to it.
_FEW_SIGHTINGS = 20


@dataclass(frozen=True)
class Sample:
    """Rows, and how many rows of the data each stands for."""

    rows: NDArray[np.intp]
    multiplicity: Array


@dataclass(frozen=True)
class Design:
    """The matrix [unit, (rows - centre) * stretch], and the ridge weight of each of its columns.

    `unit` is 1, or 0 for no intercept. A constant column has no stretch. Each such column of
    zeros has a weight of 1, which holds its coefficient at exactly 0.
    """

    rows: Rows
    unit: float
    centre: Array
    stretch: Array
    penalty: Array
    sample: Sample | None = None
    #: Whether the rows that the scales come from seem to hold an extreme entry.
    is_suspect: bool = False
    #: Whether those are all the rows, so that no other can hold one.
    is_scaled_by_all: bool = False
    _blocks: dict[tuple[object, ...], NDArray[Any]] = field(default_factory=dict, init=False)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), 1 + self.rows.width

    @property
    def offset(self) -> Array:
        """All that is taken from each column of X."""
        return self.centre if self.rows.shift is None else self.centre + self.rows.shift

    @property
    def spread(self) -> Array:
        return np.divide(1, self.stretch, out=np.zeros(self.rows.width), where=self.stretch > 0)

    def block(self, rows: Selection, dtype: type = np.float64) -> NDArray[Any]:
        """Some rows of the matrix, which are kept if X is. Do not write to them."""
        if not isinstance(rows, slice) or self.rows.held is None:
            return self._standardise(self.rows[rows], dtype)
        key = rows.start, rows.stop, rows.step, dtype
        if key not in self._blocks:
            self._blocks[key] = self._standardise(self.rows[rows], dtype)
        return self._blocks[key]

    def _standardise(self, raw: Array, dtype: type) -> NDArray[Any]:
        # NumPy is slow on short runs of memory, so a narrow block is laid out by columns.
        narrow = raw.shape[1] < _NARROW or raw.flags.f_contiguous
        block: NDArray[Any] = np.empty((len(raw), 1 + raw.shape[1]), dtype, "F" if narrow else "C")
        block[:, 0] = self.unit
        np.subtract(raw, self.centre, out=block[:, 1:], casting="same_kind")
        block *= self._scales.T.astype(dtype)
        return block

    def unscale(self, x: Array) -> Array:
        """The coefficients that give the same scores on `rows`."""
        coefficients = self._scales * x
        coefficients[0] -= np.dot(self.centre, coefficients[1:])
        return coefficients

    def scale_gradient(self, gradient: Array) -> Array:
        """The chain rule through `unscale`, in place."""
        gradient[1:] -= self.centre[:, None] * gradient[0]
        gradient *= self._scales
        return gradient

    @cached_property
    def _scales(self) -> Array:
        return np.append(self.unit, self.stretch)[:, None]

    def to_original(self, x: Array) -> Array:
        return self.rows.restore(self.unscale(x))

    def from_original(self, coefficients: Array) -> Array:
        """The inverse of `to_original`."""
        intercept, slopes = self.rows.translate(coefficients)
        intercept = self.unit * (intercept + self.centre @ slopes)
        return np.vstack([intercept, self.spread[:, None] * slopes])

    def restricted(self, rows: Selection) -> "Design":
        """A copy of some of the rows, in the same coordinates."""
        return replace(self, rows=Rows(self.rows[rows]).hold(), sample=None)


def standardise(
    rows: Rows, *, intercept: bool, ridge: float, sample_size: int, in_full: bool = False
) -> Design:
    """Choose coordinates for the rows from a few of them, and a sample that misses no column."""
    n_rows, is_small = len(rows), in_full or len(rows) * rows.width <= _SMALL
    probe = rows[:] if is_small else rows[_spread_out(n_rows, _PROBE_ROWS)]
    # The median, since one wild value would drag a mean away from all the other rows.
    centre = middle(probe) if intercept else np.zeros(rows.width)
    distances = np.abs(probe - centre)
    spread = distances.max(axis=0)
    sample, is_suspect = None, bool(typical_distances(distances, spread))
    if not is_small:
        sparse = np.flatnonzero((probe != centre).sum(axis=0) <= 3)
        sample, spread[sparse], typical = _sample(rows, sample_size, sparse, centre[sparse])
        # A geometric mean is itself raised by an extreme entry, so a smaller gap is suspect.
        is_suspect |= bool((spread[sparse] > FAR_OUT / 100 * typical).any())
    varies = spread > 0
    if is_small or (np.abs(centre) > _HARMLESS_OFFSET * spread)[varies].any():
        rows, centre = replace(rows, shift=centre), np.zeros(rows.width)
    stretch, penalty = _stretches(spread, n_rows, intercept, ridge)
    rows = rows.hold() if is_small else rows
    return Design(rows, intercept, centre, stretch, penalty, sample, is_suspect, is_small)


def aligned(rows: Rows, heavy: NDArray[np.intp], *, intercept: bool, ridge: float) -> Design:
    """Coordinates in which the `heavy` rows are exactly zero in as many columns as can be.

    Their curvature, however great, then cannot drown that of the other rows in those columns. The
    columns are only turned, so the ridge keeps its form.
    """
    shift = rows[heavy[:1]][0] * intercept
    turn, triangle = np.linalg.qr((rows[heavy[int(intercept) :]] - shift).T, mode="complete")
    held = (rows[:] - shift) @ turn
    held[heavy[int(intercept) :]] = triangle.T
    stretch, penalty = _stretches(np.abs(held).max(axis=0), len(rows), intercept, ridge)
    turned = Rows(rows.X, rows.kept, shift, turn, turn.T, held)
    return Design(turned, intercept, np.zeros(rows.width), stretch, penalty, is_scaled_by_all=True)


def _stretches(spread: Array, n_rows: int, intercept: bool, ridge: float) -> tuple[Array, Array]:
    """The stretch of each column of X, and the ridge weight of each column of the design."""
    # A column too small to matter beside the ridge is left small, or its weight would overflow.
    stretch = np.where(spread > 0, 1 / np.maximum(spread, math.sqrt(ridge / n_rows)), 0)
    penalty = np.where(spread > 0, (math.sqrt(ridge) * stretch) ** 2, 1)
    return stretch, np.append(float(not intercept), penalty)


def _spread_out(n_rows: int, size: int) -> NDArray[np.intp]:
    """One row from each of `size` stretches, at offsets that fall in step with no period."""
    size = min(size, n_rows)
    edges = np.arange(size + 1) * n_rows // size
    offsets = np.modf(np.arange(size) * _GOLDEN_RATIO)[0] * (n_rows // size + 1)
    return np.minimum(edges[:-1] + offsets.astype(np.intp), edges[1:] - 1)


def _sample(
    rows: Rows, size: int, sparse: NDArray[np.intp], usual: Array
) -> tuple[Sample | None, Array, Array]:
    """A sample, unless it would hold most rows.

    With it come the greatest and the geometric mean departure of the mostly constant columns.
    """
    chosen = _spread_out(len(rows), size)
    share = len(chosen) / len(rows)
    if not sparse.size:
        return (
            Sample(chosen, np.full(len(chosen), 1 / share)) if share < 0.5 else None,
            usual,
            usual,
        )

    def survey(block: slice) -> tuple[NDArray[np.intp], Array, NDArray[Any]]:
        values = rows[block].take(sparse, axis=1)
        found = np.flatnonzero(values != usual)
        spread, columns = np.zeros(len(sparse)), found % len(sparse)
        distances = np.abs(values.ravel()[found] - usual[columns])
        np.maximum.at(spread, columns, distances)
        places = found + block.start * len(sparse)
        return places, spread, np.bincount(columns, np.log(distances), len(sparse))

    places, spreads, logarithms = zip(*map_blocks(survey, len(rows), rows.width), strict=True)
    in_row, in_column = np.divmod(np.concatenate(places), len(sparse))
    counts = np.bincount(in_column, minlength=len(sparse))
    is_rare = counts * share < _FEW_SIGHTINGS
    multiplicity = np.zeros(len(rows))
    multiplicity[chosen] = 1 / share
    multiplicity[in_row[is_rare[in_column]]] = 1
    chosen = np.flatnonzero(multiplicity)
    sample = Sample(chosen, multiplicity[chosen]) if len(chosen) < len(rows) / 2 else None
    return sample, np.max(spreads, axis=0), np.exp(np.sum(logarithms, axis=0) / counts)
