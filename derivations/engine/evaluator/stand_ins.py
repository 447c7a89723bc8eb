"""Seeded functions that stand in for the undefined ones."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import mul

from derivations.engine.evaluator.arithmetic import Arithmetic, Real


@dataclass(frozen=True)
class StandIns:
    """General smooth functions or, if `simple`, polynomials that can be evaluated by hand."""

    seed: int = 0
    simple: bool = False
    described: dict[str, str] = field(default_factory=dict)  # those that have been used

    def values(
        self, name: str, inputs: Sequence[Real], size: int, numbers: Arithmetic
    ) -> list[Real]:
        rows = _coefficients(self.seed, name, len(inputs), size)
        if self.simple:
            terms = [
                [(1 + a % 2, 1 + b % 3) for a, b in zip(*row, strict=True)][1:] for row in rows
            ]
            self.described[name] = _description(terms)
            return [sum(c * x**k for (c, k), x in zip(row, inputs, strict=True)) for row in terms]
        self.described[name] = "a random smooth function"
        sine = numbers.function("sin")
        planes = [
            [sum(map(mul, slopes, [numbers.context.one, *inputs])) / 64 for slopes in row]
            for row in rows
        ]
        return [straight + sine(bent) for straight, bent in planes]


@cache
def _coefficients(seed: int, name: str, inputs: int, size: int) -> list[list[list[int]]]:
    generator = random.Random(f"{seed} {name}")
    return [
        [generator.choices(range(-97, 98), k=inputs + 1) for _ in range(2)] for _ in range(size)
    ]


def _description(terms: list[list[tuple[int, int]]]) -> str:
    names = ["t"] if len(terms[0]) == 1 else [f"t{place + 1}" for place in range(len(terms[0]))]
    entries = [
        " + ".join(
            f"{c} " * (c != 1) + x + " ²³"[k - 1].strip()
            for (c, k), x in zip(row, names, strict=True)
        )
        for row in terms
    ]
    value = entries[0] if len(entries) == 1 else f"[{', '.join(entries)}]"
    return f"({', '.join(names)} ↦ {value})"
