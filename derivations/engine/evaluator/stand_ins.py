"""Seeded functions that stand in for the undefined ones."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import mul

from derivations.engine.evaluator.arithmetic import Arithmetic, Real

# Between them these are convex, concave, even, linear, monotone, bounded and Lipschitz.
SHAPES: list[tuple[str, Callable[[Real, Arithmetic], Real]]] = [
    ("{0}²", lambda x, _: x * x),
    ("({0} − {0}²)", lambda x, _: x - x * x),
    ("√(1 + {0}²)", lambda x, numbers: numbers.context.sqrt(1 + x * x)),
    ("({0} − 1)²", lambda x, _: (x - 1) ** 2),
    ("(1 + tanh {0})", lambda x, numbers: 1 + numbers.function("tanh")(x)),
    ("{0}", lambda x, _: x),
    ("exp(−{0})", lambda x, numbers: numbers.function("exp")(-x)),
]


@dataclass(frozen=True)
class StandIns:
    """General smooth functions or, if `simple`, polynomials that can be evaluated by hand."""

    seed: int = 0
    simple: bool = False
    shape: int | None = None  # which of `SHAPES` to take instead, to meet an assumption
    decays: bool = False  # whether they die out far away, so that their integrals converge
    described: dict[str, str] = field(default_factory=dict)  # those that have been used

    def values(
        self, name: str, inputs: Sequence[Real], size: int, numbers: Arithmetic
    ) -> list[Real]:
        values = self._growing(name, inputs, size, numbers)
        if not self.decays:
            return values
        self.described[name] += " times exp(−√(1 + ‖t‖²))"
        distance = numbers.context.sqrt(sum(x * x for x in inputs) + 1)
        return [value * numbers.function("exp")(-distance) for value in values]

    def _growing(
        self, name: str, inputs: Sequence[Real], size: int, numbers: Arithmetic
    ) -> list[Real]:
        rows = _coefficients(self.seed, name, len(inputs), size)
        if self.shape is not None:
            return self._shaped(name, inputs, rows, numbers)
        if self.simple:
            terms = [
                [(1 + a % 2, 1 + b % 3) for a, b in zip(*row, strict=True)][1:] for row in rows
            ]
            spelled = [
                [f"{c} " * (c != 1) + "{}" + " ²³"[k - 1].strip() for c, k in row] for row in terms
            ]
            self.described[name] = _description(spelled)
            return [sum(c * x**k for (c, k), x in zip(row, inputs, strict=True)) for row in terms]
        self.described[name] = "a random smooth function"
        sine = numbers.function("sin")
        planes = [
            [sum(map(mul, slopes, [numbers.context.one, *inputs])) / 64 for slopes in row]
            for row in rows
        ]
        return [straight + sine(bent) for straight, bent in planes]

    def _shaped(
        self, name: str, inputs: Sequence[Real], rows: list[list[list[int]]], numbers: Arithmetic
    ) -> list[Real]:
        spelling, curve = SHAPES[(self.shape or 0) % len(SHAPES)]
        weights = [[1 + a % 2 for a in row[0][1:]] for row in rows]
        terms = [[f"{c} " * (c != 1) + spelling for c in row] for row in weights]
        self.described[name] = _description(terms)
        values = [curve(x, numbers) for x in inputs]
        return [sum(map(mul, row, values)) for row in weights]


@cache
def _coefficients(seed: int, name: str, inputs: int, size: int) -> list[list[list[int]]]:
    generator = random.Random(f"{seed} {name}")
    return [
        [generator.choices(range(-97, 98), k=inputs + 1) for _ in range(2)] for _ in range(size)
    ]


def _description(terms: list[list[str]]) -> str:
    """The function whose entries are sums of these terms, one for each input."""
    names = ["t"] if len(terms[0]) == 1 else [f"t{place + 1}" for place in range(len(terms[0]))]
    entries = [" + ".join(map(str.format, row, names)) for row in terms]
    value = entries[0] if len(entries) == 1 else f"[{', '.join(entries)}]"
    return f"({', '.join(names)} ↦ {value})"
