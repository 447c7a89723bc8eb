"""The derivative of an integral, from the integral's normal form at a point that has moved.

Whatever has left the integral, or has been integrated, is differentiated as usual, and so is a
limit. If the integrand itself moves, the derivative stays an atom, which only an assumption opens.
"""

from __future__ import annotations

from fractions import Fraction
from functools import partial

from derivations.engine.algebra.functions import Exp, Log, Opaque, exp, opaque
from derivations.engine.algebra.integration.integrals import Integrated, kind_of, limits_of
from derivations.engine.algebra.matrices import Determinant, InverseEntry, inverse_entry
from derivations.engine.algebra.polynomial import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Polynomial,
    Position,
    add_all,
    fresh_positions,
    monomial,
)
from derivations.engine.algebra.powers import Base, power
from derivations.engine.algebra.sums import Total, pulled_outward, total

_MAY_JUMP = ("IsPositive", "IsZero", "Integrated", "Opaquepower", "Opaqueslope")


def slope_at_zero(form: Polynomial, step: Position) -> Polynomial:
    """The derivative by `step`, where that is 0."""
    return add_all(_term(factors, step) * number for factors, number in form)


def _term(factors: Monomial, step: Position) -> Polynomial:
    body, sums = pulled_outward(factors, [step], [step])
    if sums:
        return total(slope_at_zero(body, step), sums)
    fixed = monomial({atom: own for atom, own in factors if step not in atom.indices})
    moving = Polynomial({tuple(pair for pair in factors if step in pair[0].indices): 1})
    slope = _derivative(moving, step)
    # No product rule here: t³ ∫ exp(-t² x) dx has a slope at 0, and its second factor has none.
    return fixed * (
        opaque("slope", [moving], [step]) if slope is None else slope.substituted({step: ZERO})
    )


def _derivative(form: Polynomial, step: Position) -> Polynomial | None:
    parts = []
    for factors, number in form:
        for atom, own in (pair for pair in factors if step in pair[0].indices):
            inner = _of_atom(atom, step)
            if inner is None:
                return None
            parts.append(monomial({**dict(factors), atom: own - 1}) * inner * (number * own))
    return add_all(parts)


def _of_atom(atom: Atom, step: Position) -> Polynomial | None:
    if atom == step:
        return ONE
    arguments, bound = atom.opened([step])
    if isinstance(atom, Integrated):
        return _of_limits(arguments, bound[0], step)
    if isinstance(atom, InverseEntry | Determinant):
        return _of_a_matrix(atom, arguments, bound, step)
    is_erf = isinstance(atom, Opaque) and atom.label == "erf"
    if not (is_erf or isinstance(atom, Exp | Log | Base | Total)):
        return None
    (argument,) = arguments
    inner = _derivative(argument, step)
    if inner is None or isinstance(atom, Base):
        return inner
    if is_erf:
        return inner * exp(-(argument**2)) * power(opaque("pi", [], []), Fraction(-1, 2)) * 2
    if isinstance(atom, Total):
        return total(inner, bound)
    return inner * (atom.polynomial if isinstance(atom, Exp) else power(argument, -1))


def _of_a_matrix(
    atom: Atom, arguments: list[Polynomial], bound: list[Position], step: Position
) -> Polynomial | None:
    """d A⁻¹ = -A⁻¹ dA A⁻¹, and d det A = det A · tr(A⁻¹ dA) for an A known to be invertible."""
    matrix, *place = arguments
    change = _derivative(matrix, step)
    if change is None or any(step in part.indices for part in place):
        return None
    inner = fresh_positions([bound[0].size] * 2, [*bound, *atom.indices])
    down, across = (index.polynomial for index in inner)
    change, inverse = change.renamed(bound, inner), partial(inverse_entry, matrix, bound)
    if place:
        return -total(inverse(place[0], down) * change * inverse(across, place[1]), inner)
    if not atom.polynomial.substituted({step: ZERO}).bounds.is_nonzero:
        return None
    return atom.polynomial * total(inverse(across, down) * change, inner)


def _of_limits(arguments: list[Polynomial], x: Position, step: Position) -> Polynomial | None:
    """d/db ∫ₐᵇ f = f(b), for a continuous f that does not itself move."""
    body, *finite = arguments
    may_jump = any(name in body.key for name in _MAY_JUMP)
    if not kind_of(x).startswith("line") or step in body.indices or may_jump:
        return None
    parts = []
    for limit, sign in zip(limits_of(x, finite), (-1, 1), strict=True):
        if limit is not None and step in limit.indices:
            speed = _derivative(limit, step)
            if speed is None:
                return None
            parts.append(body.substituted({x: limit}) * speed * sign)
    return add_all(parts)
