"""Functions: when a bracket is an argument, and what the call stands for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.definitions import read_body
from derivations.documents.reading.glossary import Definition, Meaning
from derivations.documents.reading.standard import standard_meaning
from derivations.documents.reading.subscripts import read_subscript
from derivations.documents.reading.undeclared import INDICATORS
from derivations.documents.reading.usage import is_transposed, symbols_in
from derivations.documents.reading.variables import shown_name
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

_USUAL_FUNCTIONS = (*"fghFG", r"\sigma", r"\phi", r"\varphi", r"\psi", r"\ell", r"\Phi", r"\Gamma")
_PROBABILITIES = (*"pPqQ", r"\mathbb{P}", r"\mathrm{Prob}", r"\mathrm{Pr}")
_OF_RANDOM_VARIABLES = (r"\mathbb{E}", r"\mathbb{V}", r"\mathbf{E}", "E")
_OF_RANDOM_VARIABLES += tuple(rf"\mathrm{{{name}}}" for name in ("Var", "var", "Cov", "cov", "KL"))


def function_head(head: s.Symbol, arguments: s.Group) -> s.Symbol:
    """`p(x)` and `p(y | x)` are different functions, so a probability's arguments are in its name."""
    is_conditional = r"\mid" in arguments.separators or isinstance(arguments.items[0], s.Chain)
    if head.name not in _PROBABILITIES or not is_conditional:
        return head
    items = tuple(
        s.Symbol(names.light(x.name)) if isinstance(x, s.Symbol) else x for x in arguments.items
    )
    return replace(head, name=f"{head.name}{replace(arguments, items=items)}")


def _meaning(reader: Reader, head: s.Symbol, arguments: s.Group) -> tuple[Meaning | None, int]:
    """What the head stands for, and how many primes ask for derivatives of it."""
    head = function_head(head, arguments)
    plain = replace(head, name=head.name.rstrip("'"))
    for symbol in (head, plain):
        for meaning in reader.glossary.matches(symbol):
            if len(meaning.pattern) == len(symbol.marks):
                is_function = bool(meaning.definition and meaning.definition.parameters)
                if is_function or meaning.name == symbol.name or symbol.name != r"\sigma":
                    return meaning, len(head.name) - len(symbol.name)
    return standard_meaning(reader, plain, arguments), len(head.name) - len(plain.name)


def is_call(reader: Reader, head: s.Syntax, arguments: s.Syntax) -> bool:
    if not isinstance(arguments, s.Group) or arguments.opening not in ("(", "[", r"\{"):
        return False
    if isinstance(arguments.items[0], s.Chain):
        return (isinstance(head, s.Symbol) and head.name not in "xyzwt") or head == s.Number("1")
    if not isinstance(head, s.Symbol) or head in reader.indices or head in reader.parameters:
        return False
    meaning, _ = _meaning(reader, head, arguments)
    if meaning and meaning.definition:
        is_listed = arguments.opening == "(" and all(
            isinstance(x, s.Symbol) for x in arguments.items
        )
        return meaning.definition.parameters is not None or is_listed
    if meaning and meaning.declaration:
        return meaning.declaration.is_function or (len(arguments.items) > 1 and not meaning.sizes)
    if head.name in _OF_RANDOM_VARIABLES or names.is_word(head.name):
        return True
    plain = head.name.rstrip("'")
    if any(reader.glossary.matches(head)) or reader.knows("size", head):
        return False
    is_usual = names.light(plain) in _USUAL_FUNCTIONS or plain in reader.glossary.usage.functions
    return arguments.opening == "(" and is_usual


def read_call(reader: Reader, call: s.Call) -> t.Term:
    head, arguments = call.head, call.arguments
    meaning, primes = _meaning(reader, head, arguments)
    if meaning is not None and meaning.definition is not None:
        return _defined(reader, meaning, call, primes)
    if isinstance(arguments.items[0], s.Chain) and head.name in (*INDICATORS, "1"):
        return reader.read(arguments)
    if head.name in _OF_RANDOM_VARIABLES or function_head(head, arguments) != head:
        raise UnreadableError(f"{call} is about random variables, and has no definition")
    if head.name == r"\Gamma" and meaning is None:
        return t.Apply("gamma", (reader.read(arguments),))
    return _undefined(reader, meaning, call, primes)


def _defined(reader: Reader, meaning: Meaning, call: s.Call, primes: int) -> t.Term:
    definition = meaning.definition
    assert definition is not None
    name = shown_name(reader, meaning.name, meaning.pattern)
    plain = replace(call.head, name=meaning.name)
    if definition.parameters is None:  # `L = …`, and later `L(w)`
        value = reader.read(plain)
        given = [reader.read(item) for item in call.arguments.items]
        if not set(given) & set(walk(value)):
            raise UnreadableError(f"{plain} was defined without the argument that {call} has")
        return _differentiated(value, given, primes)
    written, items = definition.parameters.items, call.arguments.items
    if len(items) > len(written):
        raise UnreadableError(f"{call} has more arguments than its definition")
    pairs = list(zip(written, items, strict=False))
    if not definition.is_standard and all(
        old == new and not _is_bound(reader, new) for old, new in pairs
    ):
        value = reader.read(plain)
        return _differentiated(value, list(map(reader.read, items[: primes and 2])), primes)
    marks = [
        mark for mark, label in zip(call.head.marks, meaning.pattern, strict=True) if not label
    ]
    bindings, arguments = _bound(reader, definition, pairs)
    parameters = tuple(arguments)
    body = read_body(reader, definition, [read_subscript(reader, mark) for mark in marks], bindings)
    function = t.Function(
        name + "'" * primes, parameters, _differentiated(body, parameters, primes)
    )
    return t.Call(function, tuple(arguments.values()))


def _is_bound(reader: Reader, syntax: s.Syntax) -> bool:
    return any(part in reader.indices or part in reader.parameters for part in symbols_in(syntax))


def _bound(
    reader: Reader, definition: Definition, pairs: Sequence[tuple[s.Syntax, s.Syntax]]
) -> tuple[dict[s.Syntax, t.Term], dict[t.Variable, t.Term]]:
    """What each written parameter stands for in the body, and the argument for each variable."""
    bindings: dict[s.Syntax, t.Term] = {}
    arguments: dict[t.Variable, t.Term] = {}
    for written, given in pairs:
        if written == given and not isinstance(written, s.Symbol):
            continue
        symbol = (
            written.base
            if isinstance(written, s.Power) and str(written.exponent) == "2"
            else written
        )
        if not isinstance(symbol, s.Symbol):
            raise UnreadableError(f"{definition.head} is defined at {written}, and not at {given}")
        value = reader.read(given)
        is_entrywise = len(pairs) == 1 and not _takes_an_array(reader, definition, symbol)
        shape = t.SCALAR if is_entrywise else value.shape
        variable = t.Variable(names.light(str(symbol)), shape)
        bindings[symbol] = variable if symbol == written else t.Apply("sqrt", (variable,))
        arguments[variable] = value
    return bindings, arguments


def _takes_an_array(reader: Reader, definition: Definition, parameter: s.Symbol) -> bool:
    """Whether the body needs the whole argument. If not, it applies entry by entry."""
    for part in walk(definition.body or parameter):
        if is_transposed(part) or (isinstance(part, s.Operator) and part.name in (r"\tr", r"\det")):
            return True
        if isinstance(part, s.Group) and part.opening in (r"\lVert", r"\langle"):
            return True
        if isinstance(part, s.Symbol) and part != parameter and not definition.is_standard:
            meaning = reader.glossary.get(part.name)
            if part.marks or (
                meaning
                and (meaning.sizes or (meaning.definition and not meaning.definition.parameters))
            ):
                return True
        if isinstance(part, s.Symbol) and part.marks:
            return True
    return names.is_capital(parameter.name) or names.is_bold(parameter.name)


def _differentiated(value: t.Term, parameters: Sequence[t.Term], primes: int) -> t.Term:
    if primes and len(parameters) != 1:
        raise UnreadableError("a prime on a function of several arguments is ambiguous")
    for _ in range(primes):
        value = t.Derivative(value, parameters[0])
    return value


def _undefined(reader: Reader, meaning: Meaning | None, call: s.Call, primes: int) -> t.Term:
    """Any smooth function. What is proved then holds for the one that the author has in mind."""
    if r"\mid" in call.arguments.separators:
        raise UnreadableError(f"{call} has no definition")
    values = tuple(map(reader.read, call.arguments.items))
    head = replace(call.head, name=call.head.name.rstrip("'"))
    with reader.binding({}):
        sizes = [*map(reader.size, meaning.sizes if meaning else ()), t.ONE, t.ONE]
    takes_scalars = bool(meaning and meaning.declaration and meaning.declaration.takes_scalars)
    is_entrywise = takes_scalars or (meaning is None and (primes or head.name == r"\sigma"))
    if meaning is None and (
        names.is_bold(head.name) or (head.name, len(head.marks)) in reader.glossary.usage.arrays
    ):
        raise UnreadableError(
            f"{head} is plainly a vector, of no declared size",
            rf"{head}: \mathbb{{R}}^p \to \mathbb{{R}}^d",
        )
    parameters = tuple(
        t.Variable(f"x_{number}", t.SCALAR if is_entrywise else value.shape)
        for number, value in enumerate(values, 1)
    )
    places = tuple(reader.indices[mark] for mark in head.marks if mark in reader.indices)
    if places:
        reader.learn("numbered", head.name)
    if reader.knows("numbered", head.name):
        head, places = s.Symbol(head.name), tuple(read_subscript(reader, m) for m in head.marks)
    body = t.Unknown(names.light(str(head)), (*places, *parameters), (sizes[0], sizes[1]))
    function = t.Function(
        body.name + "'" * primes, parameters, _differentiated(body, parameters, primes)
    )
    return t.Call(function, values)
