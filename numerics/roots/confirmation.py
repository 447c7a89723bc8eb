"""Whether a point at which floats have settled is really at a root.

Floats cannot tell. 1 − tanh(x) is 0.0 from x = 19 on, and a curve that misses zero by 1e-20 looks
like one that touches it. So the iteration is carried on with as many digits as it needs. At a root
its steps shrink to nothing; along an asymptote they do not, and at a near miss they wander.
"""

import contextlib
from dataclasses import dataclass

import mpmath
import numpy as np

from numerics.roots.precise import PreciseSystem, UndefinedError, unequal_weights

#: The digits to which a root must settle, beyond those that the equations' constants span.
_DEPTH = 40
#: An error this many digits further down is smaller than any step that floats can tell from 0.
_NEGLIGIBLE = 320
_MOST_STEPS, _MOST_REVERSALS = 600, 40
#: Multiplied out, a root of multiplicity m needs m digits for each of its own.
_MOST_DIGITS_PER_DIGIT, _MOST_DIGITS = 30, 3000
#: Each step must be at most this share of the last. It allows a multiplicity of up to 1000.
_CONTRACTION = 0.999


@dataclass(frozen=True)
class Evidence:
    """The root, in mpmath's numbers, or None. Then `drifts` says that the steps led on and on."""

    root: np.ndarray | None = None
    drifts: bool = False


def confirm(system: PreciseSystem, candidate: np.ndarray) -> Evidence:
    """Find the root that lies at or beyond a candidate, if there is one."""
    with mpmath.workdps(2 * (_DEPTH + system.span)):
        start = np.array([mpmath.mpf(each) for each in _printed(candidate)])
        evidence = _follow(system, start)
        if evidence.root is not None:
            return evidence
        # A root has no steps towards it if it is one of a whole line of roots, or at a cusp.
        with contextlib.suppress(UndefinedError):
            system.residual(start)  # which refuses numbers too large for exact algebra
            if system.is_zero_at(_printed(candidate)):
                return Evidence(start)
            # Rounded coefficients can lift a double root clear of zero, and it still counts.
            for nudged in () if evidence.drifts else system.nudged(start):
                if (root := _follow(nudged, start).root) is not None:
                    return Evidence(root)
        return evidence


def _follow(system: PreciseSystem, point: np.ndarray) -> Evidence:
    """Take Newton steps, and double the digits whenever rounding blurs a step."""
    scale = np.array([min(abs(each), 1) or mpmath.mpf(1) for each in point])
    goal = scale * mpmath.mpf(10) ** -(_DEPTH + system.span)
    negligible = goal * mpmath.mpf(10) ** -_NEGLIGIBLE
    digits = first_digits = mpmath.mp.dps
    steps: list[np.ndarray] = []
    reversals, known_digits, last_leap = 0, 0, mpmath.inf
    for _ in range(_MOST_STEPS):
        # Only progress earns more digits, so an asymptote is given up cheaply.
        earned = min(4 * first_digits + _MOST_DIGITS_PER_DIGIT * known_digits, _MOST_DIGITS)
        if digits > earned or reversals > _MOST_REVERSALS:
            break
        with mpmath.workdps(digits):
            try:
                step, noise = system.step(point)
            except UndefinedError:
                # A multiple root has no step of its own, so come at it again from one side.
                offset = scale * mpmath.mpf(10) ** -(digits // 4)
                point, digits = point + offset * unequal_weights(len(point)), 2 * digits
                continue
            error = np.maximum(np.abs(step), noise)
            shrunk = _CONTRACTION * np.abs(steps[-1]) if steps else negligible
            if np.all(error <= np.minimum(goal, np.maximum(shrunk, negligible))):
                return Evidence(_limit(system, point + step, np.maximum(error, negligible)))
            size = np.max(error / np.maximum(np.abs(point), scale))
            known_digits = max(known_digits, int(-mpmath.log10(size)))
            harmless = negligible if np.all(error <= goal) else goal / 1e12
            if np.any(noise > np.maximum(np.abs(step) / 1e12, harmless)):
                digits *= 2
                continue
            reversals += bool(steps and step @ steps[-1] < 0)
            point, steps = point + step, [*steps[-2:], step]
            # From afar, close roots look like one, and a leap between them is thrown back out.
            rest = _rest_of_the_series(steps, noise)
            if rest is not None and np.abs(rest).max() < last_leap / 2:
                point, steps, last_leap = point + rest, [], np.abs(rest).max()
    return Evidence(drifts=reversals < 3)


def _rest_of_the_series(steps: list[np.ndarray], noise: np.ndarray) -> np.ndarray | None:
    """Nearly the sum of all later steps, if they shrink by a steady ratio as at a multiple root."""
    if len(steps) < 3:
        return None
    rest = np.zeros_like(noise)
    for place, (first, second, third) in enumerate(zip(*steps, strict=True)):
        if abs(third) <= max(1e6 * noise[place], abs(second) / 1000):
            continue
        if not first or not abs(third) <= _CONTRACTION * abs(second):
            return None
        ratio = third / second
        unsteadiness = abs(ratio - second / first) / (1 - ratio) ** 2
        if unsteadiness > 0.01:
            return None
        # Stop short, since the root may be at the domain's edge, and has no Newton step itself.
        rest[place] = third * ratio / (1 - ratio) * (1 - max(10 * unsteadiness, 1e-10))
    return rest if rest.any() else None


def _limit(system: PreciseSystem, point: np.ndarray, error: np.ndarray) -> np.ndarray | None:
    """The point that the steps converge to, unless the equations have a hole or a jump there."""
    radius = 1e6 * error * unequal_weights(len(point))
    decimals = _printed(np.where(np.abs(point) <= radius, 0, point))
    rounded = np.array([mpmath.mpf(each) for each in decimals])
    is_decimal = np.abs(rounded - point) <= radius
    point = np.where(is_decimal, rounded, point)
    if is_decimal.all() and system.is_zero_at(decimals):
        return point
    for side in (radius, -radius):
        try:
            near, far = system.values(point + side), system.values(point + 1e15 * side)
        except UndefinedError:
            continue  # The root is at the edge of the equations' domain.
        try:
            centre = system.residual(point) if is_decimal.all() else near.residual
        except UndefinedError:
            return None
        residual = np.maximum(np.abs(centre), np.abs(near.residual))
        falls = residual <= np.abs(far.residual) / 2 + 1e6 * near.rounding
        if not falls.all() or np.any(np.abs(near.divisors) <= np.abs(far.divisors) / 2):
            return None
    return point


def _printed(point: np.ndarray) -> list[str]:
    return [repr(float(each)) for each in point]
