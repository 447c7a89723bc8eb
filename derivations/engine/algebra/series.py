"""Sums that have a closed form.

Σᵢ iᵏ, by Bernoulli's polynomials        Σᵢ qⁱ = q (qⁿ - 1) / (q - 1), where q is known not to be 1
Σₖ qᵏ = 1 / (1 - q), where |q| < 1 is known        Σₖ qᵏ / k! = exp(q)
"""

from __future__ import annotations

import math
from fractions import Fraction

import sympy

from derivations.engine.algebra.functions import Exp, Opaque, exp
from derivations.engine.algebra.polynomial import (
    ONE,
    ZERO,
    Monomial,
    Polynomial,
    Position,
    add_all,
    coefficients,
    multiply_all,
)
from derivations.engine.algebra.powers import power

_MAX_DEGREE = 30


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


def closed_series(factors: Monomial, k: Position, first: int) -> Polynomial | None:
    """The sum of kᵐ qᵏ, or of kᵐ qᵏ / k!, from `first` on, if it is known to converge."""
    degree, has_factorial, ratios, scales = 0, False, [], []
    for atom, own in factors:
        label = atom.label if isinstance(atom, Opaque) else ""
        if atom == k and own in range(_MAX_DEGREE):
            degree = int(own)
        elif label == "gamma" and atom.arguments[0] == k.polynomial + 1 and own == -1:
            has_factorial = True
        elif isinstance(atom, Exp) and _is_linear(atom.arguments[0], k):
            ratios.append(exp(atom.arguments[0].substituted({k: ONE}) * own))
        elif label == "power" and k not in atom.arguments[0].indices and own in range(_MAX_DEGREE):
            parts = coefficients(atom.arguments[1], k) or {2: ZERO}
            slope, offset = (parts.get(order, ZERO).number for order in (1, 0))
            if not set(parts) <= {0, 1} or not {slope, offset} <= set(range(_MAX_DEGREE)):
                return None
            ratios.append(atom.arguments[0] ** int((slope or 0) * own))
            scales.append(atom.arguments[0] ** int((offset or 0) * own))
        else:
            return None
    ratio = multiply_all(ratios)
    is_small = (ONE - ratio).bounds.is_positive and (ONE + ratio).bounds.is_positive
    if first not in range(_MAX_DEGREE) or not (has_factorial or is_small):
        return None
    # Shifting k by 1 gives each sum from those of lower degree.
    sums = [exp(ratio) if has_factorial else power(ONE - ratio, -1)]
    for order in range(1, degree + 1):
        top, factor = (order - 1, ratio) if has_factorial else (order, ratio * sums[0])
        sums.append(factor * add_all(each * math.comb(top, j) for j, each in enumerate(sums)))
    skipped = (
        ratio**j * Fraction(j**degree, math.factorial(j) if has_factorial else 1)
        for j in range(first)
    )
    return multiply_all(scales) * (sums[-1] - add_all(skipped))


def _is_linear(argument: Polynomial, index: Position) -> bool:
    return [pair for pair in argument.leading if index in pair[0].indices] == [(index, 1)]


def _sum_of_powers(degree: int, size: Polynomial) -> Polynomial:
    return add_all(
        size ** (degree + 1 - order)
        * Fraction(str(sympy.binomial(degree + 1, order) * sympy.bernoulli(order, 1)))
        for order in range(degree + 1)
    ) / (degree + 1)
