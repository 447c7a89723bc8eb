"""Write a scalar term as a plain SymPy expression, which `lambdify` can turn into code."""

from __future__ import annotations

from typing import Any

import sympy

from derivations.engine.notation import terms as t
from derivations.engine.notation.elementary import FUNCTIONS
from derivations.engine.notation.shapes import UnsupportedError

_RELATIONS = {"=": "==", "≠": "!=", "<": "<", "≤": "<=", ">": ">", "≥": ">="}


def to_sympy(term: t.Term) -> Any:
    """A formula in scalars as a SymPy expression.

    Names are written out, and each variable becomes a real symbol of the same name.

    Examples
    --------
    >>> from derivations.engine import define, scalar, to_sympy
    >>> x = scalar("x")
    >>> to_sympy(define("s", x + 1) ** 2).expand()
    x**2 + 2*x + 1
    """
    match term:
        case t.Number(value):
            return sympy.Rational(value)
        case t.Constant(name):
            return sympy.pi if name == "pi" else sympy.E
        case t.Variable(name) if term.is_scalar:
            return sympy.Symbol(name, real=True)
        case t.Named(_, definition):
            return to_sympy(definition)
        case t.Add(parts):
            return sympy.Add(*map(to_sympy, parts))
        case t.Multiply(parts):
            return sympy.Mul(*map(to_sympy, parts))
        case t.Negation(operand):
            return -to_sympy(operand)
        case t.Quotient(numerator, denominator):
            return to_sympy(numerator) / to_sympy(denominator)
        case t.Power(base, exponent):
            return to_sympy(base) ** to_sympy(exponent)
        case t.Apply(name, arguments):
            return FUNCTIONS[name](*map(to_sympy, arguments))
        case t.Relation(kind, left, right):
            return sympy.Rel(to_sympy(left), to_sympy(right), _RELATIONS[kind])
        case t.Connective(kind, parts):
            return (sympy.And if kind == "and" else sympy.Or)(*map(to_sympy, parts))
        case t.Indicator(condition):
            return sympy.Piecewise((1, to_sympy(condition)), (0, True))
        case t.Cases(branches, otherwise):
            guarded = [(to_sympy(value), to_sympy(condition)) for value, condition in branches]
            return sympy.Piecewise(*guarded, (to_sympy(otherwise), True))
        case t.Derivative(operand, t.Variable() as by):
            return to_sympy(operand).diff(to_sympy(by))
        case t.Call(t.Function(_, parameters, body), arguments):
            values = zip(map(to_sympy, parameters), map(to_sympy, arguments), strict=True)
            return to_sympy(body).xreplace(dict(values))
    raise UnsupportedError(f"{term} is not a formula in scalars alone")
