"""What a call stands for, whether or not its function has a definition."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.callees import callee, is_about_chance, is_another_distribution
from derivations.documents.reading.definitions import read_body, read_defined
from derivations.documents.reading.glossary import Definition, Meaning
from derivations.documents.reading.subscripts import read_subscript
from derivations.documents.reading.undeclared import INDICATORS, looks_like_array
from derivations.documents.reading.usage import is_transposed, symbols_in
from derivations.documents.reading.variables import shown_name
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader


def read_call(reader: Reader, call: s.Call) -> t.Term:
    meaning, primes = callee(reader, call.head, call.arguments)
    if meaning and meaning.definition:
        return _defined(reader, meaning, meaning.definition, call, primes)
    if isinstance(call.arguments.items[0], s.Chain) and call.head.name in (*INDICATORS, "1"):
        return reader.read(call.arguments)
    if is_about_chance(call) or r"\mid" in call.arguments.separators:
        raise UnreadableError(f"{call} is about random variables")
    if call.head.name == r"\Gamma" and meaning is None:
        return t.Apply("gamma", (reader.read(call.arguments),))
    return _undefined(reader, meaning, call, primes)


def _defined(
    reader: Reader, meaning: Meaning, definition: Definition, call: s.Call, primes: int
) -> t.Term:
    name, given = replace(call.head, name=meaning.name), call.arguments.items
    if definition.parameters is None:  # `L = …`, and later `L(w)`
        value, variables = reader.read(name), list(map(reader.read, given))
        if not set(variables) & set(walk(value)):
            raise UnreadableError(f"{name} was defined without the argument that {call} has")
        return _differentiated(value, variables, primes)
    if len(given) > len(definition.parameters.items):
        raise UnreadableError(f"{call} has more arguments than its definition")
    if is_another_distribution(call.head, definition.parameters, call.arguments):
        raise UnreadableError(
            f"{call} may be another distribution than the {name} of line {definition.line}"
        )
    pairs = list(zip(definition.parameters.items, given, strict=False))
    marks = zip(call.head.marks, meaning.pattern, strict=True)
    indices = [mark for mark, label in marks if label is None]
    is_bound = not {*reader.indices, *reader.parameters}.isdisjoint(symbols_in(call.arguments))
    if not (is_bound or definition.is_standard) and all(old == new for old, new in pairs):
        variables = list(map(reader.read, given)) if primes else []
        return _differentiated(read_defined(reader, meaning, indices), variables, primes)
    bindings, arguments = _bound(reader, definition, pairs)
    places = [read_subscript(reader, mark) for mark in indices]
    body = read_body(reader, definition, places, bindings)
    return _called(shown_name(reader, meaning.name, meaning.pattern), body, arguments, primes)


def _bound(
    reader: Reader, definition: Definition, pairs: Sequence[tuple[s.Syntax, s.Syntax]]
) -> tuple[dict[s.Syntax, t.Term], dict[t.Variable, t.Term]]:
    """What each written parameter stands for in the body, and the argument for each variable."""
    bindings: dict[s.Syntax, t.Term] = {}
    arguments: dict[t.Variable, t.Term] = {}
    subscripts = {mark for symbol in symbols_in(definition.body) for mark in symbol.marks}
    for written, given in pairs:
        symbol = s.unsquared(written)
        if written in subscripts and not reader.glossary.knows(str(written)):
            bindings[written] = read_subscript(reader, given)
        elif isinstance(symbol, s.Symbol):
            value = reader.read(given)
            is_entrywise = len(pairs) == 1 and not _needs_whole(reader, definition, symbol)
            variable = t.Variable(
                names.light(str(symbol)), t.SCALAR if is_entrywise else value.shape
            )
            bindings[symbol] = variable if symbol == written else t.Apply("sqrt", (variable,))
            arguments[variable] = value
        elif written != given:
            raise UnreadableError(f"{definition.head} is defined at {written}, and not at {given}")
    return bindings, arguments


def _needs_whole(reader: Reader, definition: Definition, parameter: s.Symbol) -> bool:
    """Whether the body takes its argument as an array. If not, it applies entry by entry."""

    def is_about_arrays(part: object) -> bool:
        match part:
            case s.Operator(r"\tr" | r"\det") | s.Group(r"\lVert" | r"\langle"):
                return True
            case s.Symbol(name) if part != parameter:
                meaning = None if definition.is_standard else reader.glossary.get(name)
                is_quantity = meaning and meaning.definition and not meaning.definition.parameters
                return bool(part.marks or is_quantity or (meaning and meaning.sizes))
        return is_transposed(part)

    looks_so = names.is_capital(parameter.name) or names.is_bold(parameter.name)
    return looks_so or any(map(is_about_arrays, walk(definition.body)))


def _undefined(reader: Reader, meaning: Meaning | None, call: s.Call, primes: int) -> t.Term:
    """Any smooth function. What is proved then holds for the one that the author has in mind."""
    head = replace(call.head, name=call.head.name.rstrip("'"))
    if meaning is None and looks_like_array(reader, head):
        signature = rf"declare {head}: \mathbb{{R}}^p \to \mathbb{{R}}^d"
        raise UnreadableError(f"{head} is plainly a vector, of no declared size", signature)
    declaration = meaning.declaration if meaning else None
    reader.undefined += [] if declaration else [str(head)]
    is_entrywise = declaration.takes_scalars if declaration else primes or head.name == r"\sigma"
    arguments = {
        t.Variable(f"x_{number}", t.SCALAR if is_entrywise else value.shape): value
        for number, value in enumerate(map(reader.read, call.arguments.items), 1)
    }
    if any(mark in reader.indices for mark in head.marks):
        reader.learn("numbered", head.name)
    places: list[t.Term] = []
    if reader.knows("numbered", head.name):  # f_i is a different function for each i
        head, places = s.Symbol(head.name), [read_subscript(reader, mark) for mark in head.marks]
    with reader.binding({}):
        rows, columns, *_ = *map(reader.size, meaning.sizes if meaning else ()), t.ONE, t.ONE
    body = t.Unknown(names.light(str(head)), (*places, *arguments), (rows, columns))
    return _called(body.name, body, arguments, primes)


def _called(name: str, body: t.Term, arguments: dict[t.Variable, t.Term], primes: int) -> t.Term:
    if not arguments:
        return body
    parameters = tuple(arguments)
    function = t.Function(
        name + "'" * primes, parameters, _differentiated(body, parameters, primes)
    )
    return t.Call(function, tuple(arguments.values()))


def _differentiated(value: t.Term, parameters: Sequence[t.Term], primes: int) -> t.Term:
    if primes and len(parameters) != 1:
        raise UnreadableError("a prime on a function of several arguments is ambiguous")
    for _ in range(primes):
        value = t.Derivative(value, parameters[0])
    return value
