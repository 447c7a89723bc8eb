"""The variables for declared names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.alternatives import Alternative
from derivations.documents.reading.glossary import Declaration, Meaning
from derivations.documents.reading.subscripts import at, extent, read_subscript
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import REAL, labels
from derivations.engine.notation.scope import free_indices

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader


def shown_name(reader: Reader, name: str, pattern: Sequence[str | None] = ()) -> str:
    """The name of a term. It is bold only where that tells it from another."""
    if reader.glossary.exact(names.light(name), tuple(pattern)) is None:
        name = names.light(name)
    tags = [label for label in pattern if label and label.startswith("(")]
    below = ",".join(label for label in pattern if label and label not in tags)
    name += f"^{{{''.join(tags)}}}" if tags else ""
    return name + (f"_{below}" if len(below) == 1 else f"_{{{below}}}" if below else "")


def has_shape(reader: Reader, meaning: Meaning, symbol: s.Symbol) -> bool:
    """Whether the declaration settles the shape. `x > 0` does not, if x looks like an array."""
    assert meaning.declaration is not None
    if meaning.declaration.is_function:
        raise UnreadableError(f"{symbol} is a function, and has no argument here")
    if meaning.declaration.sizes is not None:
        return True
    if None in meaning.pattern and _whole_array(reader, meaning) is not None:
        return True
    looks_like_array = (symbol.name, len(meaning.pattern)) in reader.glossary.usage.arrays
    is_structured = meaning.declaration.structure != "general"
    return not (looks_like_array or is_structured or names.is_bold(symbol.name))


def variable(reader: Reader, meaning: Meaning, leading: Sequence[t.Term] = ()) -> t.Term:
    """The variable for a declaration. `leading` are sizes to put before the declared ones."""
    declaration = _with_entries(reader, meaning)
    with reader.binding({}):
        sizes = [*leading, *map(reader.size, meaning.sizes), t.ONE, t.ONE]
        domain = (
            labels(reader.size(declaration.classes)) if declaration.classes else declaration.domain
        )
    if len(sizes) > 4:
        raise UnreadableError(f"{meaning.name} has more than two subscripts")
    name = shown_name(reader, meaning.name, meaning.pattern)
    if declaration.caveat:
        reader.doubt(f"{name} {declaration.caveat}", "assume …")
    if meaning.sizes and reader.glossary.is_distant(declaration.section):
        reader.distant.append(name)
    is_square = sizes[0] == sizes[1] != t.ONE
    structure = declaration.structure if is_square else "general"
    if is_square and structure == "general" and names.letter(meaning.name) == r"\Sigma":
        remedy = rf"{meaning.name} \succ 0"
        if reader.takes(Alternative(f"{name} is a covariance matrix", remedy)):
            structure = "definite"
    return t.Variable(name, (sizes[0], sizes[1]), domain, structure)


def _with_entries(reader: Reader, meaning: Meaning) -> Declaration:
    r"""An array's declaration, with what was said of its entries, as in `y_i \in \{0, 1\}`."""
    declaration = meaning.declaration or Declaration()
    if not meaning.sizes or meaning.pattern:
        return declaration
    for name in (meaning.name, names.other_case(meaning.name)):
        family = reader.glossary.get(name, (None,) * len(meaning.sizes))
        if family and family.declaration and not family.sizes and declaration.domain == REAL:
            entries = family.declaration
            return replace(declaration, domain=entries.domain, classes=entries.classes)
    return declaration


def _whole_array(reader: Reader, family: Meaning) -> Meaning | None:
    """The array that a family of entries or rows belongs to, if it has a name of its own."""
    if any(family.pattern):
        return None
    for name in (family.name, names.other_case(family.name)):
        whole = reader.glossary.get(name)
        rank = len(family.pattern) + len(family.sizes)
        is_same = name == family.name or (rank == 2 and names.is_capital(name))
        if whole and is_same and len(whole.sizes) == rank and set(family.sizes) <= set(whole.sizes):
            return whole
    return None


def family_array(reader: Reader, family: Meaning) -> t.Term:
    """All the `x_i` as one array, with a row for each i."""
    whole = _whole_array(reader, family)
    if whole is not None:
        array = reader.read(s.Symbol(whole.name))
        return array.T if family.sizes and family.sizes[0] != whole.sizes[1] else array
    slots = range(family.pattern.count(None))
    leading = [reader.unknown_size((names.light(family.name), family.pattern, n)) for n in slots]
    if family.sizes and not family.name.endswith("_*"):
        capital = names.other_case(family.name)
        is_free = not {capital, *names.weights(capital)} & reader.glossary.usage.names
        family = replace(family, name=capital if is_free else names.light(family.name) + "_*")
    return variable(reader, family, leading)


def member(reader: Reader, family: Meaning, marks: Sequence[s.Syntax]) -> t.Term:
    """One of a family, such as `x_i`."""
    places = [read_subscript(reader, mark) for mark in marks]
    key = (names.light(family.name), family.pattern)
    if reader.knows("sequence", key):
        return _term_of_sequence(reader, family, places)
    if len(places) + len(family.sizes) > 2:
        if set(marks) & set(reader.indices):
            reader.learn("sequence", key)
        return variable(reader, replace(family, pattern=tuple(map(str, marks))))
    array = family_array(reader, family)
    entry = at(reader, array, places)
    if _whole_array(reader, family) is None:
        for place, size in zip(places, array.shape, strict=False):
            if (
                free_indices(place)
                and extent(reader, place) not in (size, None)
                or _is_shifted(reader, place)
            ):
                reader.learn("sequence", key)
    return entry


def _is_shifted(reader: Reader, place: t.Term) -> bool:
    return isinstance(place, t.Index | t.Add) and extent(reader, place) is None


def _term_of_sequence(reader: Reader, family: Meaning, places: Sequence[t.Term]) -> t.Term:
    """What no array can hold, such as `x_{t-1}` or a matrix `A_k`, is a function of its index."""
    one = variable(reader, family)
    assert isinstance(one, t.Variable)
    if one.domain != REAL or one.structure != "general":
        reader.doubt(f"what is declared of each {one.name} cannot be used with these subscripts")
    return t.Unknown(one.name, tuple(places), one.shape)
