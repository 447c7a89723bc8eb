"""Points that satisfy a claim's assumptions."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import cast

import numpy as np

from derivations.engine.evaluator.arithmetic import SIGNS_ALLOWED, arithmetic
from derivations.engine.evaluator.exactness import ROUGH_TOLERANCE, is_rough
from derivations.engine.evaluator.sampling import Point, Sampler, Style, variables_of
from derivations.engine.evaluator.universal import samples
from derivations.engine.evaluator.values import Evaluation, derivative_order
from derivations.engine.notation.domains import SIZE
from derivations.engine.notation.scope import free, free_indices
from derivations.engine.notation.terms import ForAll, Relation, Variable
from derivations.engine.notation.words import at as evaluated_at

Facts = tuple[Relation, ...]

_REDRAWS, _NEWTON_STEPS, _JACOBIANS = 40, 25, 7
_MAX_COORDINATES = 200  # beyond this, one Newton step can outlast the time limit
_EXACT = 1e-64  # how nearly an equation must hold
_MARGIN = 1 / 32  # how far inside an inequality to aim
_CLEARANCE = 1e-6
_PROBE = 2.0**-70


@lru_cache(maxsize=4096)
def feasible_point(facts: Facts, style: Style, seed: int) -> Point | None:
    """Values for the variables of the facts at which they all hold, if some are found."""
    # Equations hold to a fixed number of digits, which large values would magnify.
    sampler = Sampler(replace(style, spread=min(style.spread, Fraction(2))), seed)
    for fact in facts:
        if _gives_a_value(fact) and not isinstance(fact, ForAll):
            return _with_given_value(fact, facts, style, seed)
    point = sampler.extended({}, variables_of(*facts))
    problem = _Feasibility(facts, sampler, point)
    if problem.violation(point):
        if len(problem.coordinates) > _MAX_COORDINATES:
            return None
        # Small integers make a counterexample that can be redone by hand, so they are kept.
        is_discrete = not (style.spread and problem.coordinates)
        point = problem.redrawn(point) if is_discrete else problem.projected(point)
    return None if problem.violation(point) else point


def _gives_a_value(fact: Relation) -> bool:
    variable, value = fact.left, fact.right
    is_free = isinstance(variable, Variable) and variable == Variable(variable.name, variable.shape)
    is_closed = variable not in free(value) and not free_indices(value)
    return fact.kind == "=" and is_free and is_closed and variable.shape == value.shape


def _with_given_value(given: Relation, facts: Facts, style: Style, seed: int) -> Point | None:
    """An assumption `w = formula` needs no search: meet the others, and then compute w."""
    variable, value = cast(Variable, given.left), given.right
    others = tuple(
        replace(
            fact,
            left=evaluated_at(fact.left, variable, value),
            right=evaluated_at(fact.right, variable, value),
        )
        for fact in facts
        if fact != given
    )
    point = feasible_point(others, style, seed)
    if point is None:
        return None
    sampler = Sampler(style, seed)
    point = sampler.extended(point, variables_of(value))
    result = sampler.evaluation(point, arithmetic(derivative_order(value), 2))(value)
    if any(entry != entry for entry in result.flat):
        return None
    return {**point, variable: np.frompyfunc(lambda entry: Fraction(str(entry)), 1, 1)(result)}


class _Feasibility:
    def __init__(self, facts: Facts, sampler: Sampler, point: Point) -> None:
        self.facts, self.sampler, self.variables = facts, sampler, variables_of(*facts)
        self.numbers = arithmetic(max(map(derivative_order, facts), default=0), 2)
        self.coordinates = [
            (variable, place)
            for variable in self.variables
            if _is_continuous(variable)
            for place in np.ndindex(point[variable].shape)
            if variable.structure == "general" or place[-2] <= place[-1]
        ]

    def violation(self, point: Point) -> float:
        at = self.sampler.evaluation(point, self.numbers)
        total = float((self._domain_rooms(point)[0] < 0).sum())
        for fact in self.facts:
            # A strict inequality that holds by a hair may be an equation that has not converged.
            tie = _CLEARANCE if fact.kind in "<>≠" else _EXACT
            for gap in _gaps(fact, at):
                if gap != gap:
                    return np.inf
                if int(gap > tie) - int(gap < -tie) not in SIGNS_ALLOWED[fact.kind]:
                    total += 1 + float(abs(gap))
        return total

    def redrawn(self, point: Point) -> Point:
        """Redraw one entry at a time, and keep each change that does not make matters worse."""
        movable = [variable for variable in self.variables if variable.domain != SIZE]
        worst = self.violation(point)
        # A flat point is meant to be degenerate, and would not stay so.
        for _ in range((3 if self.sampler.style.is_flat else _REDRAWS) if movable else 0):
            variable = self.sampler.generator.choice(movable)
            value = self.sampler.value(variable, point)
            if variable.structure == "general":
                changed = np.arange(value.size) == self.sampler.generator.randrange(value.size)
                value = np.where(changed.reshape(value.shape), value, point[variable])
            trial = {**point, variable: value}
            if (violation := self.violation(trial)) <= worst:
                point, worst = trial, violation
            if not worst:
                break
        return point

    def projected(self, point: Point) -> Point:
        """Gauss-Newton steps onto the equations, and to the inside of each violated inequality."""
        slopes, before, spare = None, np.inf, _JACOBIANS
        for _ in range(_NEWTON_STEPS):
            at = self.sampler.evaluation(point, self.numbers)
            gaps = [_gaps(fact, at) for fact in self.facts]
            signs = np.concatenate(
                [_signs(fact, gap) for fact, gap in zip(self.facts, gaps, strict=True)]
            )
            values = np.concatenate(gaps).astype(float)
            rooms, walls = self._domain_rooms(point)
            error = np.abs(values[signs == 0]).max(initial=0) - np.r_[values * signs, rooms].min(
                initial=0
            )
            if not _EXACT / 100 < error < 1e6:
                break
            # A Jacobian is kept for as long as it gains two digits a step.
            if slopes is None or error > before / 100:
                if not spare:
                    break
                slopes, spare = self._jacobian(at, gaps), spare - 1
            change = _least_change(
                (slopes[signs == 0], values[signs == 0]),
                (
                    np.r_[(slopes.T * signs).T[signs != 0], walls],
                    np.r_[(values * signs)[signs != 0], rooms],
                ),
            )
            point, before = self._moved(point, change), error
        return {
            variable: np.vectorize(_snapped, otypes=[object])(value)
            for variable, value in point.items()
        }

    def _domain_rooms(self, point: Point) -> tuple[np.ndarray, np.ndarray]:
        """The distance to each end of a coordinate's domain, and its gradient."""
        rooms, walls = [], []
        for unit, (variable, place) in zip(
            np.eye(len(self.coordinates)), self.coordinates, strict=True
        ):
            domain = variable.domain
            ends = (1, domain.lower, domain.open_below), (-1, domain.upper, domain.open_above)
            for sign, end, is_open in ends:
                if end is not None:
                    rooms.append(
                        float(sign * (point[variable][place] - end)) - is_open * _CLEARANCE
                    )
                    walls.append(sign * unit)
        return np.array(rooms), np.array(walls).reshape(len(rooms), len(self.coordinates))

    def _jacobian(self, at: Evaluation, gaps: list[np.ndarray]) -> np.ndarray:
        columns = []
        for variable, place in self.coordinates:
            value = _nudged(variable, at(variable), place, _PROBE)
            probe = at.with_values({variable: value})
            changes = [
                _gaps(fact, probe) - old if variable in free(fact) else np.zeros(len(old))
                for fact, old in zip(self.facts, gaps, strict=True)
            ]
            columns.append(np.concatenate(changes).astype(float) / _PROBE)
        return np.nan_to_num(np.array(columns).T)

    def _moved(self, point: Point, change: np.ndarray) -> Point:
        point = dict(point)
        for (variable, place), by in zip(self.coordinates, change, strict=True):
            point[variable] = _nudged(variable, point[variable], place, Fraction(by))
        return point


def _signs(fact: Relation, gaps: np.ndarray) -> np.ndarray:
    """The sign that each gap should have: 0 in an equation, and for ≠ the one that it has."""
    if fact.kind == "≠":
        return np.where(gaps.astype(float) < 0, -1, 1)
    return np.full(len(gaps), sum(SIGNS_ALLOWED[fact.kind]))


def _least_change(
    equations: tuple[np.ndarray, np.ndarray], inequalities: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """A short step that meets linear equations and inequalities, each given as (slopes, values)."""
    slopes, values = inequalities
    pinned = np.zeros(len(values), dtype=bool)
    while True:
        matrix = np.r_[equations[0], slopes[pinned]]
        wanted = np.r_[-equations[1], _MARGIN - values[pinned]]
        change = np.linalg.lstsq(matrix, wanted, rcond=1e-10)[0]
        after = np.where(pinned, np.inf, values + slopes @ change)
        if after.min(initial=1) > 0:
            return change
        pinned[after.argmin()] = True


def _is_continuous(variable: Variable) -> bool:
    return not (
        variable.domain.integer or variable.domain.values or "definite" in variable.structure
    )


def _nudged(
    variable: Variable, value: np.ndarray, place: tuple[int, ...], by: object
) -> np.ndarray:
    value = value.copy()
    value[place] += by
    if variable.structure == "symmetric":
        value[(*place[:-2], place[-1], place[-2])] = value[place]
    return value


def _gaps(fact: Relation, at: Evaluation) -> np.ndarray:
    gaps = [
        gap
        for point in (samples(fact, at) if isinstance(fact, ForAll) else [at])
        for each in point.each(*free_indices(fact))
        for gap in (each(fact.left) - each(fact.right)).flat
    ]
    if is_rough(fact):
        gaps = [gap * (not abs(gap) < ROUGH_TOLERANCE / 10) for gap in gaps]
    return np.array(gaps, dtype=object)


def _snapped(value: Fraction) -> Fraction:
    """A value that converged to a simple number, such as the end of its domain, is that number."""
    simple = value.limit_denominator(1000)
    return simple if abs(value - simple) < _EXACT / 100 else value
