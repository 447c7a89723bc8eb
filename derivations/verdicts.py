"""Verdicts and counterexamples. They stand outside the engine, so that they need no SymPy."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    """One of `PROVED`, `CITED`, `TESTED`, `UNCHECKED` and `REFUTED`, from strongest to weakest.

    Each is also a string: its name in lower case.

    Examples
    --------
    >>> from derivations.engine import Verdict, check_claim, scalar
    >>> check_claim(scalar("x") ** 2 >= 0).verdict == Verdict.PROVED == "proved"
    True
    """

    PROVED = "proved"
    CITED = "cited"
    TESTED = "tested"
    UNCHECKED = "unchecked"
    REFUTED = "refuted"


@dataclass(frozen=True)
class Counterexample:
    """Values at which a claim fails, and its two sides there, all written as plain text."""

    values: dict[str, str]
    left: str
    right: str

    def __str__(self) -> str:
        point = ", ".join(f"{name} = {value}" for name, value in self.values.items())
        sides = f"the left side is {self.left} and the right side is {self.right}"
        return f"at {point}, {sides}" if point else sides
