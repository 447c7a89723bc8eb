r"""Derivatives in every spelling: fractions, `\nabla`, `\partial_x`, `J_f`, primes and bars."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import leibniz, names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.derivatives import derivative, inside_call, partials
from derivations.documents.reading.glossary import Glossary
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import free

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

_USUAL_UNKNOWNS = (r"\theta", "w", r"\beta", "W", "x")
_JACOBIAN, _HESSIAN = s.Operator(r"\nabla"), s.Operator(r"\nabla", upper=s.Number("2"))
_BY_LETTER = {"J": _JACOBIAN, "D": _JACOBIAN, "H": _HESSIAN}
_BY_LETTER |= {r"\mathrm{grad}": _JACOBIAN, r"\mathrm{Hess}": _HESSIAN}


def named_derivative(glossary: Glossary, factors: Sequence[s.Syntax]) -> list[s.Syntax] | None:
    r"""The factors with `J_f`, `H f` or `H(f)` as `\nabla f` or `\nabla^2 f`, for a function f."""
    match factors:
        case (s.Symbol(name, (), (function,)), *rest):
            pass
        case (s.Symbol(name, (), ()), s.Group("(", (function,)) | function, *rest):
            pass
        case _:
            return None
    operator = _BY_LETTER.get(names.light(name))
    if operator is None or glossary.knows(name) or not glossary.parameters_of(function):
        return None
    return [operator, function, *rest]


def read_operator(reader: Reader, operator: s.Syntax, operand: s.Syntax) -> t.Term:
    if isinstance(operator, s.Fraction):
        return _by_each(reader, operand, leibniz.variables_under(operator))
    assert isinstance(operator, s.Operator)
    if str(operator.upper) in ("T", r"\top"):
        return read_operator(reader, replace(operator, upper=None), operand).T
    order = leibniz.order_of(operator.upper)
    if operator.lower is not None:
        listed = s.factors_of(operator.lower)
        return _by_each(
            reader, operand, listed if len(listed) == order else [operator.lower] * order
        )
    if operator.name == r"\partial":
        raise UnreadableError(f"it is not said what {operator} {operand} is taken with respect to")
    return _gradient(reader, operand, order)


def _by_each(reader: Reader, operand: s.Syntax, variables: Sequence[s.Syntax]) -> t.Term:
    value = reader.read(operand)
    is_opaque = isinstance(operand, s.Symbol) and operand in reader.undeclared and not operand.marks
    for by in variables:
        if is_opaque and value.is_scalar and isinstance(by, s.Symbol) and by != operand:
            reader.learn("depends", (operand, by))
    for by in variables:
        value = derivative(reader, value, reader.read(by))
    return value


def _gradient(reader: Reader, operand: s.Syntax, order: int) -> t.Term:
    r"""A `\nabla` with no subscript varies the function's arguments, up to any `;` or bar."""
    value = reader.read(operand)
    if isinstance(value, t.Call):
        return inside_call(reader, value, value.function.parameters, order)
    is_call = isinstance(operand, s.Call)
    listed = operand.parts[1] if is_call else reader.glossary.parameters_of(operand)
    if listed is not None:
        count = next((n for n, mark in enumerate(listed.separators, 1) if mark != ","), None)
        return partials(reader, value, list(map(reader.read, listed.items[:count])), order)
    variables = {names.light(part.name): part for part in free(value)}
    usual = next((variables[name] for name in _USUAL_UNKNOWNS if name in variables), None)
    if usual is None:
        raise UnreadableError(f"it is not said what the gradient of {operand} is taken by")
    if len(set(variables) & set(_USUAL_UNKNOWNS[:-1])) > 1 or usual.name == "x":
        reader.doubt(f"the gradient is taken to be by {usual}", firm=False)
    return partials(reader, value, [usual], order)


def read_primed(reader: Reader, base: s.Syntax) -> t.Term:
    """A prime on a bracket transposes an array, and differentiates a function of one variable."""
    if isinstance(base, s.Group) and len(base.items) > 1:
        return reader.read(s.Transposed(base))
    value = reader.read(base)
    variables = [part for part in free(value) if isinstance(part, t.Variable)]
    if not value.is_scalar or not all(variable.is_scalar for variable in variables):
        return value.T
    by = [variable for variable in variables if len(variables) == 1 or variable.name == "x"]
    if not by:
        raise UnreadableError(f"it is not said what {base}' is a derivative by")
    return t.Derivative(value, by[0])


def evaluated(reader: Reader, operand: s.Syntax, point: s.Syntax) -> t.Term:
    if not isinstance(point, s.Chain) or point.relations != ("=",):
        raise UnreadableError(f"{point} does not give the value of a variable")
    variable, value = map(reader.read, point.sides)
    if not isinstance(variable, t.Variable):
        raise UnreadableError(f"{variable} is not a variable, so it cannot be given a value")
    if value == t.ZERO and not variable.is_scalar:
        value = 0 * t.Ones(variable.shape)
    return t.Function("", (variable,), reader.read(operand))(value)
