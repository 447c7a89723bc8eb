"""Seeded points in the declared domains, as exact fractions."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from derivations.engine.evaluator.arithmetic import Arithmetic, arithmetic
from derivations.engine.evaluator.stand_ins import StandIns
from derivations.engine.evaluator.values import Evaluation
from derivations.engine.notation.domains import SIZE, Domain
from derivations.engine.notation.nodes import Node
from derivations.engine.notation.scope import free
from derivations.engine.notation.terms import ONE, Family, Variable

Point = dict[Variable, np.ndarray]
_HANDY = [Fraction(value) for value in (1, 2, -1, 0, 3, -2)]


@dataclass(frozen=True)
class Style:
    """How to draw a point."""

    sizes: tuple[int, ...]  # one for all, or the first few; the others then count on upward
    spread: Fraction  # how far the values reach, or 0 for small integers
    favourites: tuple[Fraction, ...] = ()  # drawn more often than any other, as are domains' ends
    is_flat: bool = False  # an array has one value throughout: singular, or with repeated labels
    shape: int | None = None  # of the undefined functions, if something is assumed of them
    decays: bool = False  # whether those die out far away

    def size(self, place: int) -> int:
        if len(self.sizes) == 1 or place < len(self.sizes):
            return self.sizes[place % len(self.sizes)]
        return max(self.sizes) + 1 + place - len(self.sizes)


def variables_of(*nodes: Node) -> list[Variable]:
    found = (part for node in nodes for part in free(node) if isinstance(part, Variable))
    return list(dict.fromkeys(found))


class Sampler:
    """Draws values for variables, each of which must come after the sizes that it mentions."""

    def __init__(self, style: Style, seed: int) -> None:
        self.style, self.generator = style, random.Random(seed)
        self.stand_ins = StandIns(
            seed, simple=not style.spread, shape=style.shape, decays=style.decays
        )

    def evaluation(self, point: Point, numbers: Arithmetic) -> Evaluation:
        convert = np.frompyfunc(numbers.number, 1, 1)
        values = {name: convert(value) for name, value in point.items()}
        return Evaluation(numbers, values, self.stand_ins)

    def extended(self, point: Point, variables: Iterable[Variable]) -> Point:
        point = dict(point)
        # A longer point must not repeat the draws that its first part was made with.
        self.generator.seed(f"{self.stand_ins.seed} {len(point)}")
        for variable in variables:
            if variable not in point:
                point[variable] = self.value(variable, point)
        return point

    def value(self, variable: Variable, point: Point) -> np.ndarray:
        sizes = {name: value for name, value in point.items() if _is_integer_scalar(name)}
        if variable.domain == SIZE and variable.is_scalar:
            place = sum(name.domain == SIZE for name in sizes)
            return np.array([[Fraction(self.style.size(place))]])
        at = self.evaluation(sizes, arithmetic(0, 1))
        if isinstance(variable, Family):
            count = at.dimensions((variable.count, ONE))[0]
            return np.array([self._matrix(variable, at) for _ in range(count)])
        return self._matrix(variable, at)

    def _matrix(self, variable: Variable, at: Evaluation) -> np.ndarray:
        rows, columns = at.dimensions(variable.shape)
        domain = variable.domain
        if domain.classes is not None:
            domain = Domain(Fraction(1), Fraction(at.whole(domain.classes)), integer=True)
        count = 1 if self.style.is_flat else rows * columns
        drawn = np.resize([self.number(domain) for _ in range(count)], (rows, columns))
        if variable.structure == "general":
            return drawn
        if variable.structure == "symmetric":
            return np.triu(drawn) + np.triu(drawn, 1).T
        gram = drawn @ drawn.T + np.eye(rows, dtype=int) * (variable.structure == "definite")
        # Scaling down keeps the matrix definite, and brings it under the domain's upper bound.
        return gram if domain.upper is None else gram * domain.upper / (gram.max() + 1)

    def number(self, domain: Domain) -> Fraction:
        if self.style.favourites and self.generator.random() < 0.8:
            for wanted in self.style.favourites, (domain.lower, domain.upper):
                if found := [value for value in wanted if value is not None and value in domain]:
                    return self.generator.choice(found)
        if domain.values:
            return self.generator.choice(domain.values)
        reach = self.style.spread or Fraction(1)
        lower, upper = _window(domain, max(reach, Fraction(5)) if domain.integer else reach)
        if not self.style.spread:
            middle = [] if domain.lower is None or domain.upper is None else [(lower + upper) / 2]
            if handy := [value for value in _HANDY + middle if value in domain]:
                return self.generator.choice(handy)
        if domain.integer:
            ends = math.ceil(lower), math.floor(upper)
            first, last = (Fraction(end) in domain for end in ends)
            return Fraction(self.generator.randint(ends[0] + (not first), ends[1] - (not last)))
        return lower + (upper - lower) * Fraction(self.generator.randint(1, 999), 1000)


def _window(domain: Domain, reach: Fraction) -> tuple[Fraction, Fraction]:
    """The domain, cut off where it is unbounded."""
    if domain.lower is None:
        return (-reach, reach) if domain.upper is None else (domain.upper - reach, domain.upper)
    return domain.lower, domain.lower + reach if domain.upper is None else domain.upper


def _is_integer_scalar(variable: Variable) -> bool:
    return variable.is_scalar and variable.domain.integer
