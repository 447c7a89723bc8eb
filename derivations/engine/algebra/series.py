"""Sums that have a closed form.

Σᵢ iᵏ, by Bernoulli's polynomials        Σᵢ qⁱ = q (qⁿ - 1) / (q - 1), where q is known not to be 1
"""

from __future__ import annotations

from fractions import Fraction

import sympy

from derivations.engine.algebra.functions import Exp
from derivations.engine.algebra.polynomial import ONE, Monomial, Polynomial, Position, add_all
from derivations.engine.algebra.powers import power


def closed_form(factors: Monomial, index: Position) -> Polynomial | None:
    """The sum of a monomial in which every factor depends on `index`, if it has a closed form."""
    degree = dict(factors).get(index, 0)
    if len(factors) == bool(degree) and degree >= 0 and degree.denominator == 1:
        return _sum_of_powers(int(degree), index.size)
    if all(isinstance(atom, Exp) and _is_linear(atom.arguments[0], index) for atom, _ in factors):
        term = Polynomial({factors: 1})
        ratio = term.substituted({index: ONE})
        if (ratio - 1).bounds.is_nonzero:
            return ratio * (term.substituted({index: index.size}) - 1) * power(ratio - 1, -1)
    return None


def _is_linear(argument: Polynomial, index: Position) -> bool:
    return [pair for pair in argument.leading if index in pair[0].indices] == [(index, 1)]


def _sum_of_powers(degree: int, size: Polynomial) -> Polynomial:
    return add_all(
        size ** (degree + 1 - order)
        * Fraction(str(sympy.binomial(degree + 1, order) * sympy.bernoulli(order, 1)))
        for order in range(degree + 1)
    ) / (degree + 1)
