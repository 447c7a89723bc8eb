"""Entries of variables, and the Kronecker delta.

K[i, k] = K[k, i] for a symmetric K        δ[i, i] = 1        δ[i, k] f(k) = δ[i, k] f(i)
"""

from __future__ import annotations

import math
from functools import cache
from itertools import count

from derivations.engine.algebra.intervals import Interval, Rational
from derivations.engine.algebra.polynomial import (
    ONE,
    ZERO,
    Atom,
    Factors,
    Polynomial,
    Position,
    monomial,
)
from derivations.engine.notation.terms import Family, Variable

_serial_numbers = count()


@cache
def label_of(variable: Variable) -> str:
    # Two variables may share a name, and differ in their shapes or domains.
    return f"{variable.name!r}{next(_serial_numbers)}"


class Entry(Atom):
    """A scalar variable, or one entry of a vector or a matrix."""

    def __init__(self, variable: Variable, subscripts: list[Polynomial]) -> None:
        if variable.structure != "general":
            first = int(isinstance(variable, Family))  # a member's label keeps its place
            subscripts = subscripts[:first] + sorted(subscripts[first:], key=lambda part: part.key)
        super().__init__(label_of(variable), subscripts)
        self.variable = variable
        domain = variable.domain
        self.values = domain.values if len(domain.values) == 2 else ()
        self.bounds = Interval(
            -math.inf if domain.lower is None else domain.lower,
            math.inf if domain.upper is None else domain.upper,
            domain.open_below,
            domain.open_above,
        )

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return Entry(self.variable, arguments).polynomial


class Delta(Atom):
    """1 if two subscripts from the same range are equal, and otherwise 0."""

    values = (0, 1)

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return delta(*arguments)

    def reduce(self, exponent: Rational, others: Factors) -> Polynomial | None:
        kept, replaced = self.arguments
        index = replaced.atom
        is_used = any(index in atom.indices for atom in others)
        if isinstance(index, Position) and is_used and index not in kept.indices:
            pieces = (monomial({atom: power}) for atom, power in others.items())
            result = self.polynomial
            for piece in pieces:
                result *= piece.substituted({index: kept})
            return result
        return super().reduce(exponent, others)


def delta(first: Polynomial, second: Polynomial) -> Polynomial:
    if (first - second).number is not None:
        return ONE if first == second else ZERO
    ordered = sorted((first, second), key=lambda side: (isinstance(side.atom, Position), side.key))
    return Delta("", ordered).polynomial
