"""The share of a loss that a model explains, between the best constant and a perfect score.

A user's loss need not be 0 at a perfect score, nor least at z = y, so both ends are searched for.
"""

import math
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import UndefinedMetricWarning

from numerics.regression.losses import FAR, ScalarLoss
from numerics.validation import Array

#: The values and slopes of some functions of one score, each at its own score.
Curves = Callable[[Array], tuple[Array, Array]]

# Where to look for the valleys of a loss that is not convex.
_REACHES = np.geomspace(1e-3, 1e6, 19)
_OFFSETS = np.concatenate([-_REACHES, _REACHES])
_QUANTILES = np.linspace(0, 1, 33)
_ROUNDING = 4 * np.finfo(float).eps
# A loss has no floor if its last stretch still makes up this share of its whole fall.
_STILL_FALLING = 1e-4


class Lowest(NamedTuple):
    """Where each curve is lowest, and its value there: -inf if it falls without limit."""

    score: Array
    value: Array


@np.errstate(all="ignore")
def share_explained(loss: ScalarLoss, y: Array, z: Array, weights: Array) -> float:
    """(constant - model) / (constant - perfect), where each is a weighted sum of the loss."""
    if len(y) < 2:
        message = "The share of the loss that is explained needs at least two rows."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=4)
        return math.nan
    evaluate = loss.formulas["loss_and_slope"]
    targets, position = np.unique(y, return_inverse=True)
    totals = np.bincount(position, weights)
    offsets = np.zeros(0) if loss.convex else _OFFSETS

    guesses: list[Array | float] = [loss.start, targets, *offsets, *(offsets[:, None] + targets)]
    each = partial(evaluate, targets)
    perfect = _lowest(each, guesses, len(targets))

    def summed(score: Array) -> tuple[Array, Array]:
        values, slopes = evaluate(targets, score)
        return (totals @ values)[None], (totals @ slopes)[None]

    best = perfect.score[position]
    spread = np.quantile(best, [0, 0.5, 1] if loss.convex else _QUANTILES, method="lower")
    constant = _lowest(summed, [loss.start, *spread, *offsets], 1)
    if not np.isfinite(constant.value[0]):
        raise _undefined("no constant score has a finite, lowest loss")
    if not np.isfinite(perfect.value).all():
        # At y = 0, z - y log z is just z. It has a floor among the scores that all rows allow.
        allowed = _lowest(_within_domain(each, summed, constant.score), guesses, len(targets))
        perfect = Lowest(*np.where(np.isfinite(perfect.value), perfect, allowed))

    null, model = evaluate(y, constant.score)[0], evaluate(y, z)[0]
    if not np.isfinite(model).all():
        return -math.inf  # The model gives a row a score that its loss does not allow.
    # A row with no floor has no perfect score, and is left out of what there is to explain.
    has_floor = np.isfinite(perfect.value)[position]
    floor = np.where(has_floor, np.minimum(perfect.value[position], np.minimum(null, model)), null)
    possible, rounding = weights @ (null - floor), _ROUNDING * (weights @ np.abs(floor))
    if possible > rounding and len(targets) > 1:
        return float(weights @ (null - model) / possible)
    if not has_floor.all():
        raise _undefined("each row's loss falls without limit, or is least at the same score")
    # As for R² with constant targets: there is nothing to explain.
    return float(weights @ (model - floor) <= rounding)


def _within_domain(curves: Curves, common: Curves, inside: Array) -> Curves:
    """The curves, cut off where `common` is not a number on either side of the score `inside`."""

    def edge(direction: float) -> Array:
        def always_falling(score: Array) -> tuple[Array, Array]:
            return np.where(np.isnan(common(score)[0]), np.nan, 0), np.array([-direction])

        return _bisect(always_falling, inside, np.array([direction * FAR]), np.array([direction]))[
            1
        ]

    low, high = edge(-1.0), edge(1.0)
    return lambda scores: curves(np.where((low < scores) & (scores < high), scores, np.nan))


def _undefined(cause: str) -> ValueError:
    return ValueError(
        f"The share of the loss that is explained is undefined for this y: {cause}. "
        "Score the model in another way, for example by the mean of its loss."
    )


def _lowest(curves: Curves, guesses: Sequence[Array | float], count: int) -> Lowest:
    """Go downhill from each curve's best guess, at most as far as the next guess."""
    near, value, downhill = np.zeros(count), np.full(count, np.inf), np.zeros(count)
    for guess in guesses:
        scores = np.broadcast_to(guess, count)
        values, slopes = curves(scores)
        better = np.isfinite(values) & (values < value) & ~np.isnan(slopes)
        for old, new in (near, scores), (value, values), (downhill, -np.sign(slopes)):
            np.copyto(old, new, where=better)
    far = np.where(downhill, downhill * FAR, near)
    for guess in guesses:
        far = np.where((downhill * (guess - near) > 0) & (downhill * (far - guess) > 0), guess, far)

    near, far = _bisect(curves, near, far, downhill)
    at_near, at_far = curves(near)[0], curves(far)[0]
    least = np.fmin(value, np.fmin(at_near, at_far))
    # The descent may also end at the limit of the search, or at the edge of the loss's domain.
    is_far_out = np.abs(far) == FAR
    back = np.where(is_far_out, near / 2, near - downhill * (1e-13 * np.abs(near) + 1e-300))
    is_cut_short = is_far_out | ~np.isfinite(at_far)
    fall = np.fmax(curves(np.full(count, guesses[0]))[0], value) - at_near
    has_no_floor = is_cut_short & (curves(back)[0] - at_near > _STILL_FALLING * fall)
    return Lowest(np.where(at_far < at_near, far, near), np.where(has_no_floor, -np.inf, least))


def _bisect(curves: Curves, near: Array, far: Array, downhill: Array) -> tuple[Array, Array]:
    """Two neighbouring floats, between which each curve stops falling or stops being defined.

    Halving the count of floats between the ends, and not their distance, takes 64 steps at most.
    """
    inner, outer = _in_order(near.view(np.int64)), _in_order(far.view(np.int64))
    while True:
        middle = (inner & outer) + ((inner ^ outer) >> 1)  # Their mean, without overflow.
        if ((middle == inner) | (middle == outer)).all():
            return _in_order(inner).view(np.float64), _in_order(outer).view(np.float64)
        values, slopes = curves(_in_order(middle).view(np.float64))
        falls = np.isfinite(values) & (downhill * slopes < 0)
        inner, outer = np.where(falls, middle, inner), np.where(falls, outer, middle)


def _in_order(bits: NDArray[np.int64]) -> NDArray[np.int64]:
    """Renumber the bit patterns of floats so that they sort as the floats do, or undo that."""
    return bits ^ ((bits >> 63) & np.iinfo(np.int64).max)
