"""Points that satisfy a claim's assumptions."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from derivations.engine.evaluator.arithmetic import SIGNS_ALLOWED, Real, arithmetic
from derivations.engine.evaluator.sampling import Point, Sampler, Style, evaluation
from derivations.engine.notation.domains import SIZE
from derivations.engine.notation.nodes import Node
from derivations.engine.notation.scope import free, free_indices
from derivations.engine.notation.terms import Derivative, Relation, Variable

_REDRAWS, _NEWTON_STEPS = 150, 30
_EXACT = 1e-62  # how nearly an equation must hold


def variables_of(*nodes: Node) -> list[Variable]:
    found = (part for node in nodes for part in free(node) if isinstance(part, Variable))
    return list(dict.fromkeys(found))


@lru_cache(maxsize=50_000)
def derivative_order(node: Node) -> int:
    """How deeply derivatives are nested, which decides how many digits the differences lose."""
    return max(map(derivative_order, node.children), default=0) + isinstance(node, Derivative)


@lru_cache(maxsize=4096)
def feasible_point(facts: tuple[Relation, ...], style: Style, seed: int) -> Point | None:
    """Values for the variables of the facts at which they all hold, if some are found."""
    # Equations hold to a fixed number of digits, which large values would magnify.
    sampler = Sampler(replace(style, spread=min(style.spread, Fraction(2))), seed)
    point = sampler.extended({}, variables_of(*facts))
    if not facts:
        return point
    # Redrawing can meet an equation only among small integers.
    soft = tuple(fact for fact in facts if fact.kind != "=" or not style.spread)
    point = _climbed(point, soft, sampler, seed)
    equations = tuple(fact for fact in facts if fact.kind == "=")
    if _violation(point, equations, seed):
        point = _projected(point, equations, seed)
    in_domains = all(x in v.domain for v in variables_of(*facts) for x in point[v].flat)
    return point if in_domains and not _violation(point, facts, seed) else None


def _gaps(point: Point, facts: tuple[Relation, ...], seed: int) -> list[tuple[str, Real]]:
    order = max(map(derivative_order, facts), default=0)
    start = evaluation(point, arithmetic(order, 2), seed)
    return [
        (fact.kind, gap)
        for fact in facts
        for at in start.each(*free_indices(fact))
        for gap in (at(fact.left) - at(fact.right)).flat
    ]


def _violation(point: Point, facts: tuple[Relation, ...], seed: int) -> float:
    total = 0.0
    for kind, gap in _gaps(point, facts, seed):
        if gap != gap:
            return np.inf
        if (int(gap > _EXACT) - int(gap < -_EXACT)) not in SIGNS_ALLOWED[kind]:
            total += 1 + float(abs(gap))
    return total


def _climbed(point: Point, facts: tuple[Relation, ...], sampler: Sampler, seed: int) -> Point:
    """Redraw one entry at a time, and keep each change that does not make matters worse."""
    movable = [variable for variable in variables_of(*facts) if variable.domain != SIZE]
    worst = _violation(point, facts, seed)
    for _ in range(_REDRAWS if movable else 0):
        if not worst:
            break
        variable = sampler.generator.choice(movable)
        value = sampler.value(variable, point)
        if variable.structure == "general":
            changed = np.arange(value.size) == sampler.generator.randrange(value.size)
            value = np.where(changed.reshape(value.shape), value, point[variable])
        trial = {**point, variable: value}
        if (violation := _violation(trial, facts, seed)) <= worst:
            point, worst = trial, violation
    return point


def _projected(point: Point, equations: tuple[Relation, ...], seed: int) -> Point:
    """Gauss-Newton steps onto the equations, by the continuous variables."""
    coordinates = [
        (variable, row, column)
        for variable in variables_of(*equations)
        if not (
            variable.domain.integer or variable.domain.values or "definite" in variable.structure
        )
        for row, column in np.ndindex(point[variable].shape)
        if variable.structure == "general" or row <= column
    ]

    def moved(changes: np.ndarray) -> Point:
        result = {variable: value.copy() for variable, value in point.items()}
        for (variable, row, column), change in zip(coordinates, changes, strict=True):
            result[variable][row, column] += Fraction(change)
            if variable.structure != "general":
                result[variable][column, row] = result[variable][row, column]
        return result

    def residuals(at: Point) -> np.ndarray:
        return np.array([gap for _, gap in _gaps(at, equations, seed)])

    solver, before = None, np.inf
    for _ in range(_NEWTON_STEPS if coordinates else 0):
        current = residuals(point)
        size = np.abs(current.astype(float)).max()
        if not _EXACT / 100 < size < 1e6:
            break
        # A Jacobian is kept for as long as it gains four digits a step.
        if solver is None or size > 1e-4 * before:
            steps = np.eye(len(coordinates)) * 2.0**-70
            slopes = np.array(
                [(residuals(moved(step)) - current) * 2.0**70 for step in steps], float
            )
            solver = np.linalg.pinv(np.nan_to_num(slopes.T), rcond=1e-10)
        point, before = moved(-solver @ current.astype(float)), size
    return {variable: np.frompyfunc(_snapped, 1, 1)(value) for variable, value in point.items()}


def _snapped(value: Fraction) -> Fraction:
    """A value that converged to a simple number, such as the end of its domain, is that number."""
    simple = value.limit_denominator(1000)
    return simple if abs(value - simple) < _EXACT / 100 else value
