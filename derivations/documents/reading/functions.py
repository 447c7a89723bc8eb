r"""The functions that have commands of their own, such as `\log`, `\det` and `\max`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.arithmetic import alike, is_matrix, power
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import fresh_index
from derivations.engine.notation.shapes import length

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

_OF_MATRICES = {r"\tr": t.Trace, r"\det": t.Determinant, r"\diag": t.Diagonal}
_RENAMED = {"arctan": "atan", "arcsinh": "asinh", "lg": "log"}


def read_function(reader: Reader, operator: s.Operator, arguments: s.Group) -> t.Term:
    if operator.name in (r"\max", r"\min"):
        value = _extreme(reader, operator.name[1:], arguments)
    elif operator.name in _OF_MATRICES:
        operand = reader.read(arguments)
        if is_matrix(operand):
            reader.fit(*operand.shape)
        value = _OF_MATRICES[operator.name](operand)
    else:
        value = _elementary(reader, operator, reader.read(arguments))
    if operator.upper is None:
        return value
    if str(operator.upper) == "-1" and operator.name not in _OF_MATRICES:
        raise UnreadableError(f"{operator} may be an inverse function")
    return power(reader, value, reader.read(operator.upper))


def _elementary(reader: Reader, operator: s.Operator, argument: t.Term) -> t.Term:
    name = _RENAMED.get(operator.name[1:], operator.name[1:])
    if operator.name == r"\lg" or (operator.lower is not None and name != "log"):
        raise UnreadableError(f"{operator} has no one meaning")
    if name in ("exp", "log") and is_matrix(argument) and len(set(argument.shape)) == 1:
        reader.doubt(f"{name} of a square matrix is read entry by entry", firm=False)
    if operator.lower is not None:
        return t.Apply(name, (argument,)) / t.Apply(name, (reader.read(operator.lower),))
    if not operator.primes:
        return t.Apply(name, (argument,))
    point = t.Variable("z")
    body: t.Term = t.Apply(name, (point,))
    for _ in range(operator.primes):
        body = t.Derivative(body, point)
    return t.Function(name + "'" * operator.primes, (point,), body)(argument)


def _extreme(reader: Reader, name: str, arguments: s.Group) -> t.Term:
    values = alike(reader, [reader.read(item) for item in arguments.items])
    if len(values) > 1:
        return t.Apply(name, tuple(values))
    if values[0].is_scalar or is_matrix(values[0]):
        raise UnreadableError(f"it is not said what the {name} is taken over")
    index = fresh_index(t.Index("j", length(values[0])), values[0])
    return t.Reduce("max" if name == "max" else "min", values[0][index], index)
