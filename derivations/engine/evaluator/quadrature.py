"""Integrals and infinite sums, to about eight digits; or NaN, where that cannot be vouched for.

An integral is taken in a variable in which its integrand dies out quickly at both ends. The range
is cut into panels, and a panel is cut again until a polynomial fits the integrand on it, and fits
all that the arithmetic watches. An integral inside another has fixed panels.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from derivations.engine.evaluator.batches import NOTHING, Batch

# Given the nodes: the value of each entry of the integrand, and all that was watched on the way.
Integrand = Callable[[np.ndarray], tuple[list[Batch], list[np.ndarray]]]
Limit = np.ndarray | None

_DEGREE = 16
_AIM, _ENOUGH, _ENOUGH_INSIDE = 1e-12, 1e-7, 1e-6  # shares of the integral of the absolute value
_BUMP = 5e-3  # the misfit of a watched value that may hide a peak
_ROUNDS, _MAX_PANELS, _PIECES = 20, 1_500, 4
_TERMS, _TERMS_IF_NESTED, _FARTHEST = 2**14, 2**8, 1e13


class _Samples(NamedTuple):
    """Indexed by the entry, the node, and the node of the enclosing integral."""

    mantissas: np.ndarray
    scales: np.ndarray

    def normalised(self) -> tuple[np.ndarray, np.ndarray]:
        """Floats, with NaN for whatever is undefined, and the scale that they share."""
        is_defined = np.isfinite(self.mantissas) & np.isfinite(self.scales)
        top = np.where(is_defined, self.scales, NOTHING).max(axis=1, keepdims=True)
        return np.where(is_defined, self.mantissas * np.exp(self.scales - top), np.nan), top[:, 0]


def integral(
    integrand: Integrand, lower: Limit, upper: Limit, effort: int, depth: int, is_nested: bool
) -> list[Batch]:
    """Each entry's integral. `depth` is 2 inside another integral, and otherwise 1."""
    # Each node costs a whole inner integral, whose error no finer panel would remove.
    aim, most = (_ENOUGH / 10, _MAX_PANELS // 15) if is_nested else (_AIM, _MAX_PANELS)
    reach = np.linspace(*_reach(lower, upper), (24 if depth == 1 else 48) + effort)
    new = np.c_[reach[:-1], np.diff(reach)]
    rounds: list[tuple[np.ndarray, ...]] = []
    for turn in range(_ROUNDS if depth == 1 else 1):
        rounds.append((new, *_on_panels(integrand, new, lower, upper, depth)))
        panels, mantissas, scales, bumps = _in_order(rounds)
        flat = (len(mantissas), -1, mantissas.shape[-1])
        values, top = _Samples(mantissas.reshape(flat), scales.reshape(flat)).normalised()
        known = np.nan_to_num(values).reshape(mantissas.shape)
        widths = panels[:, 1, None]
        mass = (np.einsum("n,epno->epo", _rule()[1], np.abs(known)) * widths).sum(axis=1)
        errors = _misfit(known) * widths
        is_rough = (errors > aim * mass[:, None]).any(axis=(0, 2)) | bumps.any(axis=1)
        if not is_rough.any() or len(panels) + _PIECES * is_rough.sum() > most:
            break
        if turn == _ROUNDS - 1:
            bumps[:] = False  # what is left is a jump, on a panel too narrow to matter
        rounds = [
            (panels[~is_rough], mantissas[:, ~is_rough], scales[:, ~is_rough], bumps[~is_rough])
        ]
        starts, width = panels[is_rough, :1], panels[is_rough, 1:] / _PIECES
        new = np.c_[(starts + width * np.arange(_PIECES)).ravel(), width.repeat(_PIECES)]
    total = (np.einsum("n,epno->epo", _rule()[1], known) * widths).sum(axis=1)
    allowed = (_ENOUGH if depth == 1 else _ENOUGH_INSIDE) * mass
    is_sure = (errors.sum(axis=1) <= allowed) & _dies_out(values, allowed) & ~bumps.any(axis=0)
    return _results(total, mass, top, is_sure, effort, depth)


def series(summand: Integrand, first: int, effort: int, depth: int, is_nested: bool) -> list[Batch]:
    """Each entry's sum, if it converges absolutely. A slow one is extrapolated."""
    count = (_TERMS_IF_NESTED if is_nested else _TERMS) * (2 + (effort > 1)) // 2
    edges = np.linspace(np.log(count), np.log(_FARTHEST), 13)
    far = np.exp(edges[:-1, None] + np.diff(edges)[:, None] * _rule()[0]).round().ravel()
    nodes = np.r_[np.arange(count), far]
    entries, watched = summand(_for_depth(first + nodes, depth))
    samples = _sampled(entries, len(nodes))
    values, top = _Samples(*(part[:, :count] for part in samples)).normalised()
    ends = [count >> halvings for halvings in range(5, -1, -1)]
    sums, masses = (
        np.cumsum(part, axis=1)[:, np.array(ends) - 1] for part in (values, abs(values))
    )
    mass, blocks = masses[:, -1], np.diff(masses, axis=1)
    limits = _aitken(_aitken(sums))
    is_done = blocks[:, -1] <= _AIM * mass
    is_steady = (blocks[:, -1] < 0.8 * blocks[:, -2]) & (np.ptp(limits, axis=1) <= _ENOUGH * mass)
    # Further out, the terms must keep falling, and nothing that is watched may turn.
    sizes = np.log(np.abs(samples.mantissas) * (1 + nodes[:, None])) + samples.scales
    last = np.fmax.reduce(sizes[:, count // 2 : count], axis=1)
    rises = (sizes[:, count:] > last[:, None]).any(axis=1)
    beyond = [part[count:] for part in watched if len(part) == len(nodes)]
    is_sure = (is_done | is_steady) & ~rises & ~_bumps(beyond, len(edges) - 1).any(axis=0)
    return _results(
        np.where(is_done, sums[:, -1], limits[:, -1]), mass, top, is_sure, effort, depth
    )


def _results(
    total: np.ndarray,
    mass: np.ndarray,
    top: np.ndarray,
    is_sure: np.ndarray,
    effort: int,
    depth: int,
) -> list[Batch]:
    # Each effort errs in its own direction, so that a formula which magnifies errors shows it.
    biased = total + mass * (1e-11 if effort == 1 else -3e-12)
    values = np.where(is_sure, biased, np.nan)
    if depth == 1 or values.shape[1] == 1:
        return [Batch(value[0], scale[0]) for value, scale in zip(values, top, strict=True)]
    return [Batch(value, scale) for value, scale in zip(values, top, strict=True)]


def _reach(lower: Limit, upper: Limit) -> tuple[float, float]:
    """The range of the new variable: out to 10¹³, and to within 10⁻²⁵ of a finite limit."""
    return (-4.3 if (lower is None) != (upper is None) else -3.65), 3.65


def _changed(t: np.ndarray, lower: Limit, upper: Limit) -> tuple[np.ndarray, np.ndarray]:
    """The old variable and its derivative, by the double exponential substitutions."""
    u, speed = np.pi / 2 * np.sinh(t), np.pi / 2 * np.cosh(t)
    if lower is not None and upper is not None:
        width = upper - lower
        x = np.where(
            t < 0, lower + width / (1 + np.exp(-2 * u)), upper - width / (1 + np.exp(2 * u))
        )
        return x, width * speed / (2 * np.cosh(u) ** 2)
    if lower is not None:
        return lower + np.exp(u), np.exp(u) * speed
    if upper is not None:
        return upper - np.exp(u), np.exp(u) * speed
    return np.sinh(u), np.cosh(u) * speed


def _on_panels(
    integrand: Integrand, panels: np.ndarray, lower: Limit, upper: Limit, depth: int
) -> tuple[np.ndarray, ...]:
    t = (panels[:, :1] + panels[:, 1:] * _rule()[0]).ravel()
    x, speed = _changed(_for_depth(t, depth), lower, upper)
    entries, watched = integrand(x)
    samples = _sampled([entry * Batch(speed) for entry in entries], len(t))
    shape = len(entries), len(panels), _DEGREE + 1, -1
    bumps = _bumps([part for part in watched if len(part) == len(t)], len(panels))
    return samples.mantissas.reshape(shape), samples.scales.reshape(shape), bumps


def _in_order(rounds: list[tuple[np.ndarray, ...]]) -> tuple[np.ndarray, ...]:
    """The panels of all the rounds from left to right, each with what was found on it."""
    order = np.argsort(np.concatenate([panels[:, 0] for panels, *_ in rounds]))
    found = zip(zip(*rounds, strict=True), (0, 1, 1, 0), strict=True)
    return tuple(np.concatenate(parts, axis).take(order, axis) for parts, axis in found)


def _for_depth(nodes: np.ndarray, depth: int) -> np.ndarray:
    return nodes if depth == 1 else nodes[:, None]


def _sampled(entries: list[Batch], count: int) -> _Samples:
    parts = [part for entry in entries for part in (entry.mantissa, entry.level)]
    is_nested = any(part.ndim == 2 for part in parts)
    spread = np.broadcast_arrays(np.empty((count, 1) if is_nested else count), *parts)[1:]
    stacked = np.array(spread).reshape(len(parts), count, -1)
    return _Samples(stacked[::2], stacked[1::2])


def _bumps(watched: list[np.ndarray], panels: int) -> np.ndarray:
    """For each panel, and each node of the enclosing integral, whether a peak may hide there."""
    found = np.zeros((panels, 1), bool)
    for values in watched:
        misfit = _misfit(values.reshape(1, panels, _DEGREE + 1, -1))[0]
        found = found | (np.isfinite(misfit) & (misfit > _BUMP))
    return found


def _misfit(values: np.ndarray) -> np.ndarray:
    """The size of the last Chebyshev coefficients on each panel."""
    return np.abs(_rule()[2] @ values).max(axis=2)


def _dies_out(values: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Whether the values are negligible at both ends, and beside every undefined one."""
    is_defined = np.pad(~np.isnan(values), ((0, 0), (1, 1), (0, 0)))
    is_edge = is_defined[:, 1:-1] & ~(is_defined[:, :-2] & is_defined[:, 2:])
    edges = np.where(is_edge, np.abs(values), 0).max(axis=1)
    return (edges <= allowed) & is_defined.any(axis=1)


def _aitken(sums: np.ndarray) -> np.ndarray:
    steps = np.diff(sums, axis=1)
    change = np.diff(steps, axis=1)
    return sums[:, 2:] - np.where(change == 0, 0, steps[:, 1:] ** 2 / change)


@cache
def _rule() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Clenshaw and Curtis's nodes and weights on [0, 1], and the map to the last coefficients."""
    nodes = -np.cos(np.pi * np.arange(_DEGREE + 1) / _DEGREE)
    coefficients = np.linalg.inv(np.polynomial.chebyshev.chebvander(nodes, _DEGREE))
    means = [1 / (1 - order**2) if order % 2 == 0 else 0 for order in range(_DEGREE + 1)]
    return (nodes + 1) / 2, means @ coefficients, coefficients[-3:]
