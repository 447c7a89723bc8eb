"""Integrals that have a closed form, each used only where it is known to converge.

∫ uᵏ du = uᵏ⁺¹ / (k + 1)      ∫ du / u = log u      ∫ exp(-x²) dx = √π erf(x) / 2
∫ xᵏ exp(a x² + b x) dx, by parts
"""

from __future__ import annotations

from fractions import Fraction

from derivations.engine.algebra.functions import Exp, exp, log, opaque
from derivations.engine.algebra.intervals import Rational
from derivations.engine.algebra.polynomial import (
    ONE,
    ZERO,
    Monomial,
    Polynomial,
    Position,
    add_all,
    coefficients,
)
from derivations.engine.algebra.powers import Base, power

Limit = Polynomial | None  # None is infinite
_MAX_DEGREE = 30


def closed_integral(
    factors: Monomial, x: Position, lower: Limit, upper: Limit
) -> Polynomial | None:
    """The integral of a monomial in which every factor depends on `x`, if it has a closed form."""
    others = [(atom, own) for atom, own in factors if not isinstance(atom, Exp)]
    base, degree = others[0] if others else (x, 0)
    if len(others) > 1:
        return None
    if len(others) == len(factors):
        form = base.form if isinstance(base, Base) else base.polynomial
        return _of_a_power(form, degree, x, lower, upper)
    exponent = add_all(atom.arguments[0] * own for atom, own in factors if isinstance(atom, Exp))
    parts = coefficients(exponent, x)
    if base != x or degree not in range(_MAX_DEGREE) or parts is None or not set(parts) <= {1, 2}:
        return None
    a, b = parts.get(2, ZERO), parts.get(1, ZERO)
    if a:
        converges = (-a).bounds.is_positive
    elif lower is None or upper is None:
        converges = lower is not upper and (b if lower is None else -b).bounds.is_positive
    else:
        converges = b.bounds.is_nonzero
    if not converges:
        return None
    return _by_parts(int(degree), a, b, upper, 1) - _by_parts(int(degree), a, b, lower, -1)


def linear(form: Polynomial, x: Position) -> tuple[Polynomial, Polynomial] | None:
    """The slope and the offset, if the form is linear in x with a slope that is never 0."""
    parts = coefficients(form, x)
    if parts is None or not {1} <= set(parts) <= {0, 1} or not parts[1].bounds.is_nonzero:
        return None
    return parts[1], parts.get(0, ZERO)


def _of_a_power(
    form: Polynomial, degree: Rational, x: Position, lower: Limit, upper: Limit
) -> Polynomial | None:
    if not (parts := linear(form, x)):
        return None
    slope, offset = parts
    ends = [None if limit is None else slope * limit + offset for limit in (lower, upper)]
    finite = [end for end in ends if end is not None]
    is_whole = degree.denominator == 1
    if len(finite) == 1:
        # The tail must fall fast enough, and lead away from the pole.
        outward = slope if upper is None else -slope
        converges = degree < -1 and any(
            (finite[0] * sign).bounds.is_positive and (outward * sign).bounds.is_positive
            for sign in ((1, -1) if is_whole else (1,))
        )
    elif degree > -1:
        converges = bool(finite) and (is_whole or all(end.bounds.is_nonnegative for end in finite))
    else:
        signs = (1, -1) if is_whole else (1,)
        converges = bool(finite) and any(
            all((end * sign).bounds.is_positive for end in finite) for sign in signs
        )
    if not converges:
        return None
    if degree == -1:
        return log(finite[1] * power(finite[0], -1)) * power(slope, -1)
    start, end = (ZERO if value is None else power(value, degree + 1) for value in ends)
    return (end - start) * power(slope, -1) / (degree + 1)


def _by_parts(degree: int, a: Polynomial, b: Polynomial, at: Limit, side: int) -> Polynomial:
    """An antiderivative of xᵏ exp(a x² + b x) at a limit, or at the infinity on a side."""

    def boundary(order: int) -> Polynomial:
        return ZERO if at is None else at**order * exp(a * at**2 + b * at)

    if not a:
        value = ZERO
        for order in range(degree + 1):
            value = (boundary(order) - value * order) * power(b, -1)
        return value
    root, centre = power(-a, Fraction(1, 2)), -b * power(a, -1) / 2
    share = ONE * side if at is None else opaque("erf", [root * (at - centre)], [])
    height = exp(b * centre / 2) * power(opaque("pi", [], []), Fraction(1, 2)) * power(root, -1)
    before, value = ZERO, height * share / 2
    for order in range(degree):
        following = (boundary(order) - before * order - b * value) * power(a, -1) / 2
        before, value = value, following
    return value
