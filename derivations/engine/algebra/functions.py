"""Exponentials, logarithms, and the functions that are only known by name.

exp(a + b) = exp(a) exp(b)      exp(log a) = a      log(a b) = log a + log b, for a, b > 0
erf(-x) = -erf(x)               sin² = 1 - cos²    a aᵇ = aᵇ⁺¹
"""

from __future__ import annotations

import math
from fractions import Fraction

from derivations.engine.algebra.intervals import (
    POSITIVE_REALS,
    Interval,
    Rational,
    logarithm_bounds,
)
from derivations.engine.algebra.polynomial import (
    ONE,
    ZERO,
    Atom,
    Factors,
    Polynomial,
    Position,
    add_all,
    by_cases,
    canonical_positions,
    memoised,
    monomial,
    multiply_all,
)
from derivations.engine.algebra.powers import positive_factors, power
from derivations.engine.notation.shapes import UnsupportedError

_PARITY = {"erf": -1, "sin": -1, "atan": -1, "asinh": -1, "cos": 1}
_RANGES = {
    "pi": Interval(3, Fraction(22, 7)),
    "erf": Interval(-1, 1, open_below=True, open_above=True),
    "sin": Interval(-1, 1),
    "cos": Interval(-1, 1),
}


class Exp(Atom):
    """The exponential of one monomial. The coefficient goes into the atom's exponent."""

    def __init__(self, argument: Polynomial) -> None:
        super().__init__("", (argument,))
        inside = argument.bounds
        self.bounds = POSITIVE_REALS
        if inside.is_nonnegative:
            self.bounds = Interval(1, math.inf, inside.is_positive)
        elif (-inside).is_nonnegative:
            self.bounds = Interval(0, 1, True, (-inside).is_positive)

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return exp(*arguments)


class Log(Atom):
    def __init__(self, argument: Polynomial) -> None:
        super().__init__("", (argument,))
        self.bounds = logarithm_bounds(argument.bounds)
        if not argument.bounds.is_positive:
            self.is_total = False

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return log(*arguments)


class Opaque(Atom):
    """A function of which little is used but that equal arguments give equal values."""

    def __init__(self, label: str, arguments: list[Polynomial], bound: list[Position]) -> None:
        super().__init__(label, arguments, bound)
        self.bounds = _RANGES.get(label, Interval())
        if label == "gamma" and arguments[0].bounds.is_positive:
            self.bounds = POSITIVE_REALS

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return opaque(self.label, arguments, bound)

    def reduce(self, exponent: Rational, others: Factors) -> Polynomial | None:
        if self.label == "sin" and exponent >= 2:
            square = ONE - opaque("cos", list(self.arguments), []) ** 2
            return square * monomial({**others, self: exponent - 2})
        if self.label == "power" and exponent == 1:
            base, above = self.arguments
            # a a⁻¹ is not a⁰ where a = 0, and a guard may let that point through.
            is_safe = base.atom in others and (others[base.atom] < 0 or above.bounds.is_nonnegative)
            if base.atom and is_safe and base.indices == self.indices:
                rest = {atom: own for atom, own in others.items() if atom != base.atom}
                return opaque("power", [base, above + others[base.atom]], []) * monomial(rest)
        return None


@memoised
def exp(form: Polynomial) -> Polynomial:
    split = by_cases(exp, form)
    if split is not None:
        return split
    parts = [(Polynomial({factors: 1}), number) for factors, number in form]
    return multiply_all(
        power(part.atom.arguments[0], number)
        if isinstance(part.atom, Log)
        else monomial({Exp(part): number})
        for part, number in parts
    )


@memoised
def log(form: Polynomial) -> Polynomial:
    if not form:
        raise UnsupportedError("the logarithm of zero")
    split = by_cases(log, form)
    if split is not None:
        return split
    return add_all(_log_of_factor(part) * own for part, own in positive_factors(form))


def _log_of_factor(factor: Polynomial) -> Polynomial:
    if isinstance(factor.atom, Exp):
        return factor.atom.arguments[0]
    split = by_cases(log, factor)
    return Log(factor).polynomial if split is None else split


def opaque(name: str, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
    if bound:
        names = canonical_positions(bound, arguments)
        return Opaque(name, [part.renamed(bound, names) for part in arguments], names).polynomial
    split = by_cases(lambda *case: opaque(name, list(case), []), *arguments)
    if split is not None:
        return split
    if name in _PARITY:
        (argument,) = arguments
        if not argument:
            return ONE if name == "cos" else ZERO
        if argument.terms[argument.leading] < 0:
            return opaque(name, [-argument], []) * _PARITY[name]
    return Opaque(name, arguments, []).polynomial
