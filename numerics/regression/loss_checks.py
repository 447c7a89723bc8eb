"""Checks that a user's loss, at the user's targets, is one that Newton's method can minimise."""

import numpy as np

from numerics.codegen import Generated
from numerics.extremes import is_ordinary
from numerics.regression.feasibility import defined_scores
from numerics.regression.losses import FAR, ScalarLoss
from numerics.solvers.newton import UnboundedError
from numerics.validation import Array

_PROBES = 32
_NEGLIGIBLE_JUMP = 1e-12
_SIZES = np.array([0.25, 0.5, 1, 2, 4, 8, 16, 1e2, 1e3, FAR])
_DISTANCES = np.geomspace(1e-6, 1e12, 400)


def checked_loss(formulas: Generated, y: Array, *, intercept: bool) -> ScalarLoss:
    """Refuse a loss that is rough or undefined. Find a start, and whether the loss is convex."""
    ordinary = y if (mask := is_ordinary(y)) is None else y[mask]
    if max(ordinary.max(), -ordinary.min()) > FAR**0.5:
        raise ValueError(f"y has values beyond {FAR**0.5:g} in size. Rescale it.")
    for name, formula in formulas.items():
        if name.startswith("break_"):
            _refuse_roughness(formulas, y, *formula(y))
    few = np.append(ordinary[:: 1 + len(ordinary) // _PROBES], [ordinary.min(), ordinary.max()])
    with np.errstate(all="ignore"):
        convex = formulas["is_proved_convex"](y).all() or _slope_never_falls(formulas, few)
        return ScalarLoss(formulas, bool(convex), _best_constant(formulas, y, few, intercept))


def _refuse_roughness(
    formulas: Generated, y: Array, at: Array, value_jump: Array, slope_jump: Array
) -> None:
    # Decimal constants on the two sides of a smooth join may disagree in their last digits.
    sizes = np.nan_to_num(np.abs(formulas["loss_and_slope"](y, at)), posinf=0)
    jumps = {"a jump": value_jump, "a kink": slope_jump}
    for (kind, jump), size in zip(jumps.items(), sizes, strict=True):
        is_rough = np.isfinite(at) & (np.abs(jump) > _NEGLIGIBLE_JUMP * (1 + size))
        for row in np.flatnonzero(is_rough)[:1]:
            raise ValueError(
                f"The loss has {kind} at z = {at[row]:g} when y = {y[row]:g}: it is not "
                "differentiable there, and Newton's method cannot pass. Round it off, as Huber's "
                "loss does |y - z| and the squared hinge does the hinge, or use SVC or SVR."
            )


def _slope_never_falls(formulas: Generated, y: Array) -> bool:
    """A test of convexity, for want of a proof: on a wide grid, fine around 0 and around y."""
    around_zero = np.broadcast_to(np.append(-_DISTANCES, _DISTANCES), (len(y), 2 * len(_DISTANCES)))
    z = np.sort(np.hstack([around_zero, around_zero + y[:, None]]))
    values, slopes = formulas["loss_and_slope"](y[:, None], z)
    slopes[~np.isfinite(values)] = np.nan
    highest = np.fmax.accumulate(slopes, axis=1)
    return not (highest - slopes > 1e-9 * np.abs(highest)).any()


def _best_constant(formulas: Generated, y: Array, few: Array, intercept: bool) -> float:
    """A score at which every row's loss is defined, and about as low as one score can make it.

    If no one score suits all rows, the fit will look for coefficients that do.
    """
    low, high, middle = few.min(), few.max(), few.mean()
    beside = [middle, np.log(middle), 2 * low - high - 1, 2 * high - low + 1]
    candidates = np.concatenate([[0], beside, _SIZES, -_SIZES]) if intercept else np.zeros(1)
    values, slopes = formulas["loss_and_slope"](few[:, None], candidates)
    totals = np.where(np.isfinite(slopes), values, np.nan).sum(axis=0)
    order = np.argsort(np.where(np.abs(candidates) < FAR, totals, np.nan), kind="stable")
    for z in candidates[order]:
        values, slopes = formulas["loss_and_slope"](y, z)
        if abs(z) < FAR and np.isfinite(values.sum() + slopes.sum()):
            break
    else:
        z = candidates[order[0]]
        targets = np.unique(y)
        for target in targets[np.isnan(defined_scores(ScalarLoss(formulas), targets))][:1]:
            raise ValueError(
                f"The loss is undefined on this data: for y = {target:g}, first in row "
                f"{np.argmax(y == target)}, it or its slope is not finite at any score that was "
                "tried. Check the range of y."
            )
        return float(z)
    for far in candidates[totals < -1e50 + min(values.sum(), 0)][:1]:
        if formulas["loss_and_slope"](y, far)[0].min() < -FAR * 1e50:
            raise UnboundedError("The loss is unbounded below, so there is no minimum.")
    return float(z)
