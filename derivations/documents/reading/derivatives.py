"""The derivative of one term by another, with the conventions that it may be meant in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.reading.alternatives import ROW_GRADIENTS, TRANSPOSED_JACOBIANS
from derivations.documents.reading.arithmetic import is_matrix
from derivations.documents.reading.definitions import held_fixed
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import Node, walk
from derivations.engine.notation.scope import free
from derivations.engine.notation.shapes import differentiated, length

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader


def derivative(reader: Reader, value: t.Term, by: t.Term) -> t.Term:
    if isinstance(by, t.Power) and by.is_scalar:  # by σ², through σ
        return derivative(reader, value, by.base) / t.Derivative(by, by.base)
    quantity, _ = differentiated(by)
    if isinstance(value, t.Call) and isinstance(by, t.Variable) and by not in free(value):
        for parameter in value.function.parameters:  # ∂f(a)/∂x is the derivative of f, at a
            if parameter.name == by.name:
                return inside_call(reader, value, [parameter], 1)
    parts = walk(value)
    if quantity not in parts:
        reason = f"it is not said how {value} depends on {quantity}"
        if isinstance(value.base if isinstance(value, t.Subscript) else value, t.Variable):
            raise UnreadableError(reason)
        reader.doubt(reason)
    for part in parts:
        is_between = isinstance(part, t.Named) and quantity in walk(part.definition)
        if is_between and _reaches(value, quantity, avoiding=part):
            reader.takes(held_fixed(part.parts[0]))  # a partial derivative may leave out that route
    return _laid_out(reader, t.Derivative(value, by))


def _reaches(start: Node, goal: Node, avoiding: Node) -> bool:
    reached, waiting = {avoiding}, [start]
    while waiting:
        if (part := waiting.pop()) not in reached:
            reached.add(part)
            waiting += part.children
    return goal in reached


def _laid_out(reader: Reader, term: t.Derivative) -> t.Term:
    if term.by.is_scalar:
        return term
    if not term.operand.is_scalar:
        return term.T if reader.takes(TRANSPOSED_JACOBIANS) else term
    # A transposed square gradient is a common mistake, unless the author is known to use rows.
    is_square = is_matrix(term.by) and term.by.shape[0] == term.by.shape[1]
    if is_square and ROW_GRADIENTS not in reader.taking and not reader.glossary.uses_rows:
        return term
    return term.T if reader.takes(ROW_GRADIENTS) else term


def inside_call(reader: Reader, call: t.Call, by: Sequence[t.Term], order: int) -> t.Term:
    """The derivative of the function, taken before its arguments are put in."""
    name = "∇" + "²" * (order == 2) + call.function.name
    body = partials(reader, call.function.body, by, order)
    return t.Call(replace(call.function, name=name, body=body), call.arguments)


def partials(reader: Reader, value: t.Term, by: Sequence[t.Term], order: int) -> t.Term:
    """The gradient, Jacobian or Hessian by one variable, or by a list of scalars."""
    if len(by) == 1:
        for _ in range(order):
            value = derivative(reader, value, by[0])
        return value
    count = length(value)
    if not (isinstance(count, t.Number) and all(part.is_scalar for part in by)):
        raise UnreadableError("the gradient needs a subscript, to say which argument it varies")
    if order > 1:
        value = partials(reader, value, by, order - 1)
    if is_matrix(value):
        raise UnreadableError(f"the derivative of {value} has more than two subscripts")
    if value.is_scalar:
        column = t.Table(tuple((t.Derivative(value, variable),) for variable in by))
        return column.T if reader.takes(ROW_GRADIENTS) else column
    entries = [value[number] for number in range(1, int(length(value).parts[0]) + 1)]
    table = t.Table(tuple(tuple(t.Derivative(entry, x) for x in by) for entry in entries))
    return table.T if reader.takes(TRANSPOSED_JACOBIANS) else table
