"""Reads a definition where its name is used."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.alternatives import Alternative
from derivations.documents.reading.glossary import Definition, Meaning
from derivations.documents.reading.subscripts import at, counted, extent, read_subscript
from derivations.documents.reading.usage import arrays_in, symbols_in
from derivations.documents.reading.variables import shown_name
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.shapes import ShapeError, UnsupportedError

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader


def read_body(
    reader: Reader,
    definition: Definition,
    places: Sequence[t.Term] = (),
    parameters: Mapping[s.Syntax, t.Term] | None = None,
) -> t.Term:
    """The right side of a definition, with its indices and parameters bound."""
    rival = reader.glossary.rivals.get(definition)
    if rival and reader.takes(Alternative(f"line {rival.line} defines {rival.head} anew", "skip")):
        definition = rival
    source = f"{definition.head}, on line {definition.line},"
    if definition.body is s.UNREADABLE:
        raise UnreadableError(f"the definition of {source} could not be read")
    if definition in reader.expanding:
        raise UnreadableError(f"{source} is defined in terms of itself")
    reader.used[definition] = None
    if definition.section != reader.glossary.section:
        for name, subscripts in arrays_in(walk(definition.body)):
            if not reader.glossary.knows(name) and not definition.is_standard:
                reader.learn("array", (name, subscripts))
    with reader.binding(dict(zip(definition.indices, places, strict=True)), parameters):
        key = (definition, *places, *reader.parameters.items())
        if key not in reader.expanded:
            reader.expanding.append(definition)
            try:
                reader.expanded[key] = reader.read(definition.body)
            except ShapeError as error:
                raise FaultyDefinitionError(definition, error) from error
            finally:
                reader.expanding.pop()
    return reader.expanded[key]


class FaultyDefinitionError(UnreadableError):
    def __init__(self, definition: Definition, error: ShapeError) -> None:
        super().__init__(f"it uses the definition on line {definition.line}, in which {error}")
        self.definition = definition


def read_defined(reader: Reader, meaning: Meaning, marks: Sequence[s.Syntax]) -> t.Term:
    assert meaning.definition is not None
    if not marks:
        return _named(reader, meaning, read_body(reader, meaning.definition))
    if (numbered := _at_numbers(reader, meaning.definition, marks)) is not None:
        name = shown_name(reader, meaning.name, tuple(map(str, marks)))
        return t.Named(name, reader.read(numbered))
    places = [read_subscript(reader, mark) for mark in marks]
    if all(extent(reader, place) or isinstance(place, t.Number) for place in places):
        with suppress(UnsupportedError):
            return at(reader, defined_array(reader, meaning), places)
    name = shown_name(reader, meaning.name, tuple(map(str, marks)))
    return t.Named(name, read_body(reader, meaning.definition, places))


def _at_numbers(
    reader: Reader, definition: Definition, marks: Sequence[s.Syntax]
) -> s.Syntax | None:
    """The body for `K_{12}`, if `x_1` and `x_2` were introduced one by one and not as an array."""
    body = definition.body
    if not all(isinstance(mark, s.Number) for mark in marks):
        return None
    for index, mark in zip(definition.indices, marks, strict=True):
        body = s.replaced(body, index, mark)
    new = set(symbols_in(body)) - set(symbols_in(definition.body))
    return body if any(map(reader.glossary.is_label, new)) else None


def defined_array(reader: Reader, family: Meaning) -> t.Term:
    """The array whose entries, or rows, a definition such as `p_i = …` gives."""
    definition = family.definition
    assert definition is not None
    indices = tuple(
        t.Index(str(index), reader.unknown_size((definition, index), str(index)))
        for index in definition.indices
    )
    body = read_body(reader, definition, [counted(reader, index) for index in indices])
    return _named(reader, family, t.Array(body, indices))


def _named(reader: Reader, meaning: Meaning, value: t.Term) -> t.Term:
    name = shown_name(reader, meaning.name, meaning.pattern)
    if not meaning.pattern:
        for size, stated in zip(value.shape, meaning.sizes, strict=False):
            reader.fit(size, reader.size(stated))
    if held_fixed(name) in reader.taking:
        return t.Variable(name, value.shape)
    _ = value.shape
    return t.Named(name, value)


def held_fixed(name: str) -> Alternative:
    return Alternative(f"the derivative holds {name} fixed", "skip")
