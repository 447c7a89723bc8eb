"""Names that are introduced with an index, such as `x_i`, and the arrays that they make up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.definitions import defined_array
from derivations.documents.reading.glossary import Meaning
from derivations.documents.reading.subscripts import at, extent, read_subscript
from derivations.documents.reading.variables import variable
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import REAL

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

ALL = "_*"  # ends the name of the array of all the x_i, where X is in use for something else


def has_shape(reader: Reader, meaning: Meaning, symbol: s.Symbol) -> bool:
    """Whether a declaration settles the shape. `x > 0` does not, if x looks like an array."""
    declaration = meaning.declaration
    if declaration is None:
        return False
    if declaration.is_function:
        raise UnreadableError(f"{symbol} is a function, and has no argument here")
    is_rate = None not in (declaration.domain.lower, declaration.domain.upper)  # 0 < γ < 1
    if is_rate and not names.is_bold(symbol.name):
        return True
    if declaration.sizes is not None or (meaning.pattern and _declared_whole(reader, meaning)):
        return True
    looks_like_array = reader.glossary.usage.is_array(symbol.name, len(meaning.pattern))
    return not looks_like_array and declaration.structure == "general"


def member(reader: Reader, family: Meaning, marks: Sequence[s.Syntax]) -> t.Term:
    places = [read_subscript(reader, mark) for mark in marks]
    key = (names.light(family.name), family.pattern)
    if reader.knows("sequence", key):
        return _term_of_sequence(reader, family, places)
    if len(places) + len(family.sizes) > 2:
        if not set(marks).isdisjoint(reader.indices):
            reader.learn("sequence", key)
        return variable(reader, replace(family, pattern=tuple(map(str, marks))))
    array = _array_of(reader, family)
    entry = at(reader, array, places)
    for place, size in zip(entry.subscripts, array.shape, strict=False):
        is_irregular = isinstance(place, t.Index | t.Add) and extent(reader, place) != size
        if is_irregular and _declared_whole(reader, family) is None:
            reader.learn("sequence", key)
    return entry


def _term_of_sequence(reader: Reader, family: Meaning, places: Sequence[t.Term]) -> t.Term:
    """What no array can hold, such as `x_{t-1}` or a matrix `A_k`, is a function of its index."""
    one = variable(reader, family)
    if one.domain != REAL or one.structure != "general":
        reader.doubt(f"what is declared of each {one.name} cannot be used with these subscripts")
    return t.Unknown(one.name, tuple(places), one.shape)


def _declared_whole(reader: Reader, family: Meaning) -> Meaning | None:
    """The array that a family of entries or rows belongs to, if it is declared by its own name."""
    rank = len(family.pattern) + len(family.sizes)
    capital = names.other_case(family.name)
    for name in (
        [family.name, capital] if rank == 2 and names.is_capital(capital) else [family.name]
    ):
        whole = None if any(family.pattern) else reader.glossary.get(name)
        if whole and len(whole.sizes) == rank and set(family.sizes) <= set(whole.sizes):
            return whole
    return None


def _array_of(reader: Reader, family: Meaning) -> t.Term:
    """All the `x_i` as one array, with a row for each i."""
    if whole := _declared_whole(reader, family):
        array = reader.read(s.Symbol(whole.name))
        return array.T if family.sizes and family.sizes[0] != whole.sizes[1] else array
    key = (names.light(family.name), family.pattern)
    leading = [reader.unknown_size((key, slot)) for slot in range(family.pattern.count(None))]
    if family.sizes and not family.name.endswith(ALL):
        capital = names.other_case(family.name)
        is_free = reader.glossary.usage.names.isdisjoint(names.weights(capital))
        family = replace(family, name=capital if is_free else key[0] + ALL)
    return variable(reader, family, leading)


def _families_of(reader: Reader, name: str) -> list[Meaning]:
    """`p_i` and `p_{ij}` are the parts of p, and `p_{ij}` those of P too."""
    keys = [(name, (None,)), (name, (None, None))]
    keys += [(names.other_case(name), (None, None))] if names.is_capital(name) else []
    found = (reader.glossary.get(*key) for key in keys)
    return [family for family in found if family and family.definition not in reader.expanding]


def as_defined_since(reader: Reader, meaning: Meaning, declared: t.Term) -> t.Term:
    """A declared array may have been defined since, entry by entry."""
    is_array = not declared.is_scalar and not meaning.pattern
    for family in _families_of(reader, meaning.name) if is_array else ():
        if family.definition:
            reader.fit_shapes(defined := defined_array(reader, family), declared)
            return defined
    return declared


def read_whole(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    """p, when the document has spoken only of `p_i`."""
    is_array = reader.glossary.usage.is_array(symbol.name, 0)
    for family in [] if symbol.marks else _families_of(reader, symbol.name):
        if family.definition:
            # A capital `L_i` is more often a term of L than an entry.
            if is_array or not names.is_capital(symbol.name) or len(family.pattern) == 2:
                return defined_array(reader, family)
        elif is_array and not family.sizes:
            return _array_of(reader, family)
        elif len(family.sizes) <= 1:  # one more of the same kind, as a new point x is
            return variable(reader, Meaning(symbol.name, (), family.declaration))
    return None
