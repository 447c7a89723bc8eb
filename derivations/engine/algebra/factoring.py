"""A normal form as a product of powers of irreducible polynomials."""

from __future__ import annotations

import math
from fractions import Fraction

import sympy
from sympy.polys.rings import ring

from derivations.engine.algebra.intervals import Rational
from derivations.engine.algebra.polynomial import (
    Atom,
    Factors,
    Polynomial,
    add_all,
    memoised,
    merged,
    monomial,
    scaled,
)

# Factoring only helps forms to meet, so it is skipped where it would be slow.
_MAX_DEGREE, _MAX_TERMS = 16, 60


def lowest_powers(form: Polynomial) -> Factors:
    """Each atom's least exponent: the greatest common monomial, denominators included."""
    rows = [dict(factors) for factors, _ in form]
    return merged((atom, min(row.get(atom, 0) for row in rows)) for atom in form.atoms)


def divided(form: Polynomial, divisor: Factors) -> Polynomial:
    inverse = scaled(divisor.items(), -1)
    return add_all(monomial(merged(factors, inverse)) * number for factors, number in form)


@memoised
def factorise(form: Polynomial) -> tuple[Rational, tuple[tuple[Polynomial, Rational], ...]]:
    """A number and powers whose product is `form`. A factor of known sign is made positive."""
    common = lowest_powers(form)
    if common:
        number, rest = factorise(divided(form, common))
        return number, (*((atom.polynomial, power) for atom, power in common.items()), *rest)
    if form.number is not None:
        return form.number, ()
    number, pieces = _irreducibles(form)
    factors = []
    for piece, power in pieces:
        scale = piece.terms[piece.leading]
        if (-piece / scale).bounds.is_nonnegative:
            scale = -scale
        number *= scale**power
        factors.append((piece / scale, power))
    return number, tuple(factors)


def _irreducibles(form: Polynomial) -> tuple[Rational, list[tuple[Polynomial, int]]]:
    rows = [(dict(factors), number) for factors, number in form]
    atoms = form.atoms
    steps = [math.lcm(*(row.get(atom, 0).denominator for row, _ in rows)) for atom in atoms]
    degrees = {
        tuple(int(row.get(atom, 0) * step) for atom, step in zip(atoms, steps, strict=True)): number
        for row, number in rows
    }
    is_linear_in_one_term = any(sum(column) == 1 for column in zip(*degrees, strict=True))
    if is_linear_in_one_term or len(rows) > _MAX_TERMS or max(map(sum, degrees)) > _MAX_DEGREE:
        return 1, [(form, 1)]
    polynomials = ring([f"a{place}" for place in range(len(atoms))], sympy.QQ)[0]
    number, pieces = polynomials(degrees).factor_list()

    def read(powers: tuple[int, ...]) -> dict[Atom, Rational]:
        return dict(zip(atoms, map(Fraction, powers, steps), strict=True))

    return _fraction(number), [
        (
            add_all(monomial(read(powers)) * _fraction(value) for powers, value in piece.terms()),
            power,
        )
        for piece, power in pieces
    ]


def _fraction(number: sympy.QQ.dtype) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))
