"""Quotients and roots.

A polynomial P that is divided by, or rooted, becomes an atom. Products with 1/P are reduced to
partial fractions, so that sums can be taken term by term:

    v/(1 + v) = 1 - 1/(1 + v)        1/(v (1 + v)) = 1/v - 1/(1 + v)        √(x²) = |x|
"""

from __future__ import annotations

import math
from fractions import Fraction

import sympy

from derivations.engine.algebra.factoring import factorise
from derivations.engine.algebra.intervals import Rational
from derivations.engine.algebra.polynomial import (
    MAX_EXPONENT,
    ZERO,
    Atom,
    Factors,
    Monomial,
    Polynomial,
    Position,
    add_all,
    by_cases,
    constant,
    memoised,
    merged,
    monomial,
    multiply_all,
    raised,
    scaled,
)
from derivations.engine.algebra.steps import absolute
from derivations.engine.limits import LimitError
from derivations.engine.notation.shapes import UnsupportedError


class Base(Atom):
    """A polynomial, kept whole because its exponent is below 1."""

    def __init__(self, form: Polynomial) -> None:
        super().__init__("", (form,))
        self.form, self.bounds = form, form.bounds

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return arguments[0]

    def reduce(self, exponent: Rational, others: Factors) -> Polynomial | None:
        whole, number = math.floor(exponent), self.form.number
        if number is not None and whole:
            return monomial({**others, self: exponent - whole}) * Fraction(number) ** whole
        if whole > 0:
            return monomial({**others, self: exponent - whole}) * self.form**whole
        removed = self._removable(others) if exponent < 0 else None
        if removed is None:
            return None
        # With P = c m + rest, the monomial m is (P - rest) / c.
        quotient = merged(others.items(), scaled(removed, -1), [(self, exponent)])
        rest = add_all(
            monomial(merged(quotient.items(), factors)) * number
            for factors, number in self.form
            if factors != removed
        )
        return (monomial(merged(quotient.items(), [(self, 1)])) - rest) / self.form.terms[removed]

    def _removable(self, others: Factors) -> Monomial | None:
        """The monomial of P to trade away, to bring the power of P's top atom into [0, degree)."""
        if any(power < 0 for factors, _ in self.form for _, power in factors):
            return None
        pivot = self.form.atoms[0]
        degrees = {factors: dict(factors).get(pivot, 0) for factors, _ in self.form}
        present, top = others.get(pivot, 0), degrees[self.form.leading]
        if 0 <= present < top:
            return None
        tied = [factors for factors in degrees if degrees[factors] == (0 if present < 0 else top)]
        if present < 0 and len(tied) != 1:
            return None
        chosen = tied[0] if present < 0 else self.form.leading
        divides = all(
            others.get(atom, 0) >= power or (len(tied) == 1 and atom.bounds.is_nonzero)
            for atom, power in chosen
        )
        return chosen if divides else None


@raised.register(Polynomial)
@memoised
def power(form: Polynomial, exponent: Rational) -> Polynomial:
    """Any rational power."""
    if not -MAX_EXPONENT <= exponent <= MAX_EXPONENT:
        raise LimitError(f"an exponent is above {MAX_EXPONENT}")
    if exponent.denominator == 1 and exponent >= 0:
        return form ** int(exponent)
    if not form:
        if exponent < 0:
            raise UnsupportedError("division by zero")
        return ZERO
    split = by_cases(lambda case: power(case, exponent), form)
    if split is not None:
        return split
    if exponent.denominator != 1:
        return multiply_all(_raised(part, own * exponent) for part, own in _root_factors(form))
    number, factors = factorise(form)
    powers = merged((_atom(part), own * exponent) for part, own in factors)
    return monomial(powers) * Fraction(number) ** int(exponent)


def positive_factors(form: Polynomial) -> list[tuple[Polynomial, Rational]]:
    """Powers of non-negative factors whose product is `form`, wherever `form` is positive.

    A logarithm may be taken factor by factor over these, and over no others.
    """
    number, factors = factorise(form)
    signed: list[tuple[Polynomial, Rational]] = [
        (constant(prime), own)
        for prime, own in sympy.factorrat(sympy.Rational(abs(number)), limit=1000).items()
    ]
    unsigned = []
    for part, own in factors:
        part = part.atom.form if isinstance(part.atom, Base) else part
        if part.bounds.is_nonnegative or own.denominator != 1:
            signed.append((part, own))
        elif own % 2 == 0:
            signed.append((absolute(part), own))
        else:
            unsigned.append((part, own))
    sign = 1 if number > 0 else -1
    if len(unsigned) == 1:
        signed.append((unsigned[0][0] * sign, unsigned[0][1]))
    elif unsigned:
        signed.append((multiply_all(power(part, own) for part, own in unsigned) * sign, 1))
    elif sign < 0:
        raise UnsupportedError("a root or a logarithm of a negative number")
    return signed


def _root_factors(form: Polynomial) -> list[tuple[Polynomial, Rational]]:
    """The factors to take a root over. In √(a b) with a ≥ 0, b may be negative where a = 0."""
    factors = positive_factors(form)
    may_vanish = [(part, own) for part, own in factors if own > 0 and not part.bounds.is_nonzero]
    unsigned = [(part, own) for part, own in factors if not _is_nonnegative(part, own)]
    whole = dict(may_vanish + unsigned)
    if not unsigned or len(whole) == 1:
        return factors
    joined = multiply_all(power(part, own) for part, own in whole.items())
    return [*(pair for pair in factors if pair[0] not in whole), (joined, 1)]


def _is_nonnegative(part: Polynomial, exponent: Rational) -> bool:
    # An even power stands as one of an absolute value, and a root is defined.
    return part.bounds.is_nonnegative or exponent.denominator != 1 or exponent % 2 == 0


def _atom(form: Polynomial) -> Atom:
    return form.atom or Base(form)


def _raised(factor: Polynomial, exponent: Rational) -> Polynomial:
    if exponent.denominator == 1 or any(atom.values for atom in factor.atoms):
        return power(factor, exponent)
    return monomial({_atom(factor): exponent})
