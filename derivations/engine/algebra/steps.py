"""The indicators [P > 0] and [P = 0], from which maxima, absolute values and cases are made.

[P < 0] = 1 - [P > 0] - [P = 0]        [P > 0] [P = 0] = 0        P [P = 0] = 0
"""

from __future__ import annotations

from derivations.engine.algebra.intervals import Rational
from derivations.engine.algebra.polynomial import (
    ONE,
    ZERO,
    Atom,
    Factors,
    Polynomial,
    Position,
    by_cases,
    constant,
    is_total,
    memoised,
    merged,
    monomial,
    scaled,
)


class IsPositive(Atom):
    values = (0, 1)

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return is_positive(*arguments)


class IsZero(Atom):
    values = (0, 1)

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return is_zero(*arguments)

    def reduce(self, exponent: Rational, others: Factors) -> Polynomial | None:
        (form,) = self.arguments
        if IsPositive("", (form,)) in others:
            return ZERO
        # P [P = 0] = 0 and P / P = 1 together would prove anything about the case P = 0.
        is_safe = self.is_total and is_total(others.items())
        is_plain = all(power >= 0 for factors, _ in form for _, power in factors)
        has_quotient = any(power < 0 and atom.arguments for atom, power in others.items())
        divides = all(others.get(atom, 0) >= power for atom, power in form.leading)
        if is_safe and is_plain and divides and not has_quotient:
            quotient = monomial(merged(others.items(), scaled(form.leading, -1)))
            return quotient * (Polynomial({form.leading: 1}) - form) * self.polynomial
        return super().reduce(exponent, others)


@memoised
def is_positive(form: Polynomial) -> Polynomial:
    if form.bounds.is_positive:
        return ONE
    if (-form).bounds.is_nonnegative:
        return ZERO
    if form.bounds.is_nonnegative:
        return ONE - is_zero(form)
    split = by_cases(is_positive, form)
    if split is not None:
        return split
    scale = form.terms[form.leading]
    above = IsPositive("", (form / scale,)).polynomial
    return above if scale > 0 else ONE - above - is_zero(form)


@memoised
def is_zero(form: Polynomial) -> Polynomial:
    if not form or form.bounds.is_nonzero:
        return constant(int(not form))
    split = by_cases(is_zero, form)
    return IsZero("", (form / form.terms[form.leading],)).polynomial if split is None else split


def absolute(form: Polynomial) -> Polynomial:
    return form * (is_positive(form) * 2 - 1)
