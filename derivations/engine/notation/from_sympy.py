"""Read a scalar SymPy expression as a term, so that the two can be mixed freely."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import Domain
from derivations.engine.notation.elementary import FUNCTIONS
from derivations.engine.notation.embedding import Embedded
from derivations.engine.notation.operations import converted
from derivations.engine.notation.shapes import UnsupportedError

_NAMES = {function: name for name, function in FUNCTIONS.items()}
_COMPARISONS: dict[str, t.Comparison] = {
    "==": "=",
    "!=": "≠",
    "<": "<",
    "<=": "≤",
    ">": ">",
    ">=": "≥",
}


@converted.register(sympy.Basic)
def from_sympy(expression: Any) -> t.Term:
    """The term for a scalar expression. A symbol is real, and keeps its sign assumption."""
    parts = expression.args
    match expression:
        case Embedded():
            return expression.term
        case sympy.Symbol():
            return t.Variable(expression.name, domain=_domain(expression))
        case sympy.Rational() | sympy.Float():
            return t.as_term(Fraction(str(expression)))
        case sympy.S.Pi:
            return t.Constant("pi")
        case sympy.S.Exp1:
            return t.Constant("e")
        case sympy.Add():
            # A reader expects 1 + exp(z) and 1 - z: constants and positive terms come first.
            ordered = sorted(
                expression.as_ordered_terms(),
                key=lambda part: (part.could_extract_minus_sign(), not part.is_number),
            )
            return reduce(add, map(from_sympy, ordered))
        case sympy.Mul() | sympy.Pow():
            return _product(expression)
        case sympy.Piecewise():
            return _cases(expression)
        case sympy.Heaviside():
            return (1 + t.Apply("sign", (from_sympy(parts[0]),))) / 2
        case sympy.Rel():
            return t.Relation(_COMPARISONS[expression.rel_op], *map(from_sympy, parts))
        case sympy.And() | sympy.Or():
            conditions: Any = tuple(map(from_sympy, parts))
            return t.Connective("and" if isinstance(expression, sympy.And) else "or", conditions)
        case AppliedUndef():
            return t.Unknown(expression.name, tuple(map(from_sympy, parts)))
    if expression.func in _NAMES:
        return t.Apply(_NAMES[expression.func], tuple(map(from_sympy, parts)))
    raise UnsupportedError(f"the engine does not know {expression.func.__name__}")


def _domain(symbol: sympy.Symbol) -> Domain:
    return Domain(
        lower=Fraction(0) if symbol.is_nonnegative else None,
        upper=Fraction(0) if symbol.is_nonpositive else None,
        open_below=bool(symbol.is_positive),
        open_above=bool(symbol.is_negative),
        integer=bool(symbol.is_integer),
    )


def _product(expression: sympy.Expr) -> t.Term:
    coefficient, rest = expression.as_coeff_Mul()
    if coefficient.is_negative:
        return -from_sympy(-expression)
    number = Fraction(str(coefficient))
    above = [t.as_term(number.numerator)] * (number.numerator != 1)
    below = [t.as_term(number.denominator)] * (number.denominator != 1)
    for factor in rest.as_ordered_factors():
        if not factor.is_Pow:
            above.append(from_sympy(factor))
        elif factor.exp.is_number and factor.exp.is_negative:
            below.append(_power(factor.base, -factor.exp))
        else:
            above.append(_power(factor.base, factor.exp))
    numerator = reduce(mul, above) if above else t.ONE
    return numerator / reduce(mul, below) if below else numerator


def _power(base: sympy.Expr, exponent: sympy.Expr) -> t.Term:
    if exponent == sympy.S.Half:
        return t.Apply("sqrt", (from_sympy(base),))
    return from_sympy(base) if exponent == 1 else from_sympy(base) ** from_sympy(exponent)


def _cases(piecewise: sympy.Piecewise) -> t.Term:
    *guarded, (otherwise, last) = piecewise.args
    if last != sympy.true:
        raise UnsupportedError("a Piecewise must end with a branch whose condition is True")
    branches: Any = tuple((from_sympy(value), from_sympy(guard)) for value, guard in guarded)
    return t.Cases(branches, from_sympy(otherwise))
