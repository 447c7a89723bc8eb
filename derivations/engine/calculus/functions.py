"""An author's functions: their bodies at given arguments, and the slopes of undefined ones."""

from __future__ import annotations

from functools import cache
from typing import Any

import sympy

from derivations.engine.calculus.subscripts import place_of, present, renamed
from derivations.engine.notation import terms as t
from derivations.engine.notation.elementary import FUNCTIONS
from derivations.engine.notation.scope import free
from derivations.engine.notation.shapes import UnsupportedError, is_entrywise
from derivations.engine.notation.terms import Term, as_term


def is_undefined(function: t.Function) -> bool:
    """Whether nothing is known of it: it comes from `unknown`, or is a slope of such a one."""
    body = function.body
    while isinstance(body, t.Derivative) and body.by in function.parameters:
        body = body.operand
    if isinstance(body, t.Call):
        return body.arguments == function.parameters and is_undefined(body.function)
    return isinstance(body, t.Unknown) and body.arguments == function.parameters


def as_call(value: t.Unknown) -> t.Call:
    """An undefined function of SymPy's, as a call of one of the engine's."""
    parameters = tuple(
        t.Variable(f"t_{number}" if len(value.arguments) > 1 else "t", argument.shape)
        for number, argument in enumerate(value.arguments, 1)
    )
    body = t.Unknown(value.name, parameters, value.dimensions)
    return t.Call(t.Function(value.name, parameters, body), value.arguments)


def partial(function: t.Function, parameter: t.Variable) -> t.Function:
    """The derivative of an undefined function, as a function with a name: f′, ∇f or J_f."""
    body, name = function.body, function.name
    if not body.is_scalar and not parameter.is_scalar and t.ONE not in body.shape:
        raise UnsupportedError(f"the derivative of {name} would have three subscripts")
    if len(function.parameters) > 1:
        stem, _, taken = name.partition("_")
        name = f"{stem}_{{{taken.strip('{}')}{',' * bool(taken)}{parameter.name.replace('_', '')}}}"
    elif parameter.is_scalar:
        name += "'"
    elif body.is_scalar:
        name = rf"\nabla {name}"
    else:
        name = f"{'H' if name.startswith(_NABLA) else 'J'}_{{{name.removeprefix(_NABLA)}}}"
    return t.Function(name, function.parameters, t.Derivative(body, parameter))


_NABLA = "\\nabla "


def written_out(call: t.Call) -> Term:
    """The function's body at its arguments."""
    if is_entrywise(call):
        place = place_of(call)
        entries = (a if a.is_scalar else a[present(place)] for a in call.arguments)
        array = t.Array(written_out(t.Call(call.function, tuple(entries))), present(place))
        return array.T if place[0] is None else array
    values = {
        parameter: argument
        for parameter, argument in zip(call.function.parameters, call.arguments, strict=True)
        if parameter != argument
    }

    @cache
    def without_stale_names(part: Any) -> Any:
        """A name that uses a parameter means something else at other arguments."""
        if not any(parameter in free(part) for parameter in values):
            return part
        if isinstance(part, t.Named):
            return without_stale_names(part.definition)
        return part.map_children(without_stale_names)

    return renamed(without_stale_names(call.function.body), values)


@cache
def elementary_slope(name: str) -> t.Function:
    """The derivative of one of the engine's smooth functions of one argument."""
    argument = sympy.Symbol("t", real=True)
    try:
        slope = as_term(FUNCTIONS[name](argument).diff(argument))
    except UnsupportedError:
        raise UnsupportedError(f"the engine cannot write the derivative of {name}") from None
    return t.Function("", (t.Variable("t"),), slope)
