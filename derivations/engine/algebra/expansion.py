"""From an entry in SymPy to its normal form."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from derivations.engine.algebra import index_form as form
from derivations.engine.algebra.entries import Entry, delta
from derivations.engine.algebra.functions import exp, log, opaque
from derivations.engine.algebra.integration.integrals import integral, line
from derivations.engine.algebra.integration.moments import Copy
from derivations.engine.algebra.integration.slopes import slope_at_zero
from derivations.engine.algebra.intervals import Interval
from derivations.engine.algebra.matrices import determinant, inverse_entry
from derivations.engine.algebra.polynomial import (
    ONE,
    Continuum,
    Polynomial,
    Position,
    add_all,
    by_cases,
    constant,
    memoised,
    multiply_all,
)
from derivations.engine.algebra.powers import power
from derivations.engine.algebra.signs import is_signed
from derivations.engine.algebra.steps import is_positive, is_zero
from derivations.engine.algebra.sums import fixed_range, total
from derivations.engine.notation.shapes import UnsupportedError

_THROUGH_OTHERS: dict[Any, Callable[..., Polynomial]] = {
    sympy.sinh: lambda x: (exp(x) - exp(-x)) / 2,
    sympy.cosh: lambda x: (exp(x) + exp(-x)) / 2,
    sympy.tanh: lambda x: ONE - power(exp(x * 2) + 1, -1) * 2,
    sympy.erfc: lambda x: ONE - opaque("erf", [x], []),
    sympy.tan: lambda x: opaque("sin", [x], []) * power(opaque("cos", [x], []), -1),
}
_DIRECT: dict[Any, Callable[..., Polynomial]] = {
    sympy.exp: exp,
    sympy.log: log,
    form.Same: delta,
    form.Above: is_positive,
    form.Vanishes: is_zero,
}


@memoised
def expand(entry: sympy.Expr) -> Polynomial:
    parts = entry.args
    match entry:
        case sympy.Rational():
            return constant(entry.p if entry.q == 1 else Fraction(entry.p, entry.q))
        case sympy.S.Exp1:
            return exp(ONE)
        case sympy.S.Pi:
            return opaque("pi", [], [])
        case sympy.Add():
            return add_all(map(expand, parts))
        case sympy.Mul():
            return multiply_all(map(expand, parts))
        case sympy.Pow():
            return _power(*map(expand, parts))
        case form.Element():
            return Entry(parts[0].term, list(map(expand, parts[1:]))).polynomial
        case form.Slot():
            return position(entry).polynomial
        case form.SumOver():
            return total(expand(parts[0]), [position(parts[1])])
        case form.ProductOver():
            return _product(expand(parts[0]), position(parts[1]))
        case form.Extremum():
            return opaque(parts[0].name, list(map(expand, parts[1:3])), _positions(parts[3:]))
        case form.InverseAt():
            return inverse_entry(expand(parts[0]), _positions(parts[1:3]), *map(expand, parts[3:]))
        case form.DeterminantOf():
            return determinant(expand(parts[0]), _positions(parts[1:]))
        case form.UnknownAt():
            return _unknown(*parts)
        case form.IntegralOver():
            finite = [expand(part) for part in parts[2] if not part.is_infinite]
            return integral(expand(parts[0]), _positions((parts[1], *parts[3])), finite)
        case form.CopyOf():
            return Copy(list(map(expand, parts))).polynomial
        case form.SlopeOf():
            return slope_at_zero(expand(parts[0]), position(parts[1]))
        case form.Nonzero():
            return expand(parts[0])
        case form.Guarded():
            holds = expand(parts[0])
            return holds * expand(parts[1]) if holds else holds
    if rule := _DIRECT.get(entry.func) or _THROUGH_OTHERS.get(entry.func):
        return rule(*map(expand, parts))
    if isinstance(entry, sympy.Function):
        return opaque(entry.func.__name__, list(map(expand, parts)), [])
    raise UnsupportedError(f"the prover has no rule for {type(entry).__name__}")


def position(slot: form.Slot) -> Position:
    if isinstance(slot.args[1], form.Continuum):
        return Position(f"@{slot.args[0]}", _continuum(*slot.args[1].args))
    size = expand(slot.args[1])
    if size.indices or size.bounds.lower < 1:
        raise UnsupportedError("a range that may be empty, or that depends on an index")
    return Position(f"@{slot.args[0]}", size)


def _continuum(kind: sympy.Symbol, *limits: sympy.Expr) -> Polynomial:
    if kind.name == "line":
        return line(*(None if limit.is_infinite else expand(limit) for limit in limits))
    return Continuum(kind.name, Interval(int(limits[0])) if limits else Interval()).polynomial


def _positions(slots: tuple[Any, ...]) -> list[Position]:
    return [position(slot) for slot in slots if isinstance(slot, form.Slot)]


def _power(base: Polynomial, exponent: Polynomial) -> Polynomial:
    if exponent.number is not None:
        return power(base, exponent.number)
    if is_signed(base, strictly=True):
        return exp(exponent * log(base))
    split = by_cases(_power, base, exponent)
    return opaque("power", [base, exponent], []) if split is None else split


def _product(factor: Polynomial, index: Position) -> Polynomial:
    if values := fixed_range(index):
        return multiply_all(factor.substituted({index: value}) for value in values)
    if is_signed(factor, strictly=True):
        return exp(total(log(factor), [index]))
    return opaque("product", [factor], [index])


def _unknown(name: sympy.Symbol, arguments: Any, subscripts: Any, partials: Any) -> Polynomial:
    # Sorted, because the mixed partial derivatives of a smooth function are equal.
    ordered = sorted(partials, key=lambda partial: [expand(part).key for part in partial])
    label = repr((name.name, [len(argument) for argument in arguments], len(ordered)))
    parts = [argument[0] for argument in arguments] + list(subscripts)
    parts += [part for partial in ordered for part in partial]
    slots = tuple(slot for argument in arguments for slot in argument[1:])
    return opaque(label, list(map(expand, parts)), _positions(slots))
