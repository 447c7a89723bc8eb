"""Subscripts on arrays, and the ranges that they give to their indices."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.alternatives import COLUMNS
from derivations.documents.reading.arithmetic import is_matrix
from derivations.engine.notation import terms as t
from derivations.engine.notation.shapes import length, range_of

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

ALL = s.Symbol(r"\mathrm{:}")


def could_index(reader: Reader, mark: s.Syntax) -> bool:
    """Whether a script on an array can pick out a part of it, and so is not just a label."""
    if mark in reader.indices or mark == ALL or reader.knows("size", mark):
        return True
    if isinstance(mark, s.Symbol):
        meaning = next(reader.glossary.matches(mark), None)
        if meaning is None or not (meaning.declaration or meaning.definition):
            return names.is_index_letter(mark.name)
        is_whole = bool(meaning.declaration and meaning.declaration.domain.integer)
        return is_whole or str(mark) in reader.glossary.usage.index_letters
    if isinstance(mark, s.Sum):
        return all(could_index(reader, term) for _, term in mark.terms)
    return str(mark).isdigit() and (str(mark) != "0" or reader.knows("counts", "from 0"))


def read_subscript(reader: Reader, mark: s.Syntax) -> t.Term:
    """A letter that no sum binds is a free index: the claim is made for each of its values."""
    for _, part in s.terms_of(mark):
        if isinstance(part, s.Symbol) and part not in reader.indices and not part.marks:
            meaning = reader.glossary.exact(part.name)
            is_whole = meaning and meaning.declaration and meaning.declaration.domain.integer
            if not (is_whole or reader.knows("size", part)):
                reader.learn("index", part)
    value = reader.read(mark)
    if not value.is_scalar:
        raise UnreadableError(f"the subscript {mark} is not a number")
    return value


def subscripted(reader: Reader, array: t.Term, marks: Sequence[s.Syntax]) -> t.Term:
    if not marks:
        return array
    if array.is_scalar or not all(could_index(reader, mark) for mark in marks):
        raise UnreadableError(f"the subscript {marks[-1]} of {array} picks out no part of an array")
    if is_matrix(array) and len(marks) == 1 and re.fullmatch(r"[1-9]{2}", str(marks[0])):
        marks = [s.Number(digit) for digit in str(marks[0])]
    if ALL in marks:
        return _slice(reader, array, marks)
    places = [read_subscript(reader, mark) for mark in marks]
    if is_matrix(array) and len(places) == 1 and _picks_a_column(reader, array, places[0]):
        array = array.T
    return at(reader, array, places)


def at(reader: Reader, array: t.Term, places: Sequence[t.Term]) -> t.Subscript:
    places = [_from_one(reader, place) for place in places]
    sizes = array.shape if is_matrix(array) or len(places) > 1 else (length(array),)
    for place, size in zip(places, sizes, strict=False):
        reader.fit(extent(reader, place) or size, size)
    return t.Subscript(array, tuple(places))


def total_size(sizes: Sequence[t.Term]) -> t.Term:
    """The sum as an author would write it, so that it is equal to a declared `d + 1`."""
    parts = [part for size in sizes for part in (size.terms if isinstance(size, t.Add) else [size])]
    constant = sum(map(_as_number, parts))
    terms = [part for part in parts if not _as_number(part) and part != t.ZERO]
    terms += [t.as_term(constant)] if constant else []
    return t.Add(tuple(terms)) if len(terms) > 1 else next(iter(terms), t.ZERO)


def _as_number(term: t.Term) -> Fraction:
    if isinstance(term, t.Negation):
        return -_as_number(term.operand)
    return term.value if isinstance(term, t.Number) else Fraction(0)


def counted(reader: Reader, index: t.Index) -> t.Term:
    """The value of an index's letter. The engine counts from 1, where some authors count from 0."""
    return index - 1 if reader.knows("counts", "from 0") else index


def _from_one(reader: Reader, place: t.Term) -> t.Term:
    if isinstance(place, t.Index) and place.first == t.ZERO:
        reader.learn("counts", "from 0")
    return total_size([place, t.ONE]) if reader.knows("counts", "from 0") else place


def extent(reader: Reader, place: t.Term) -> t.Term | None:
    """The size that a subscript runs up to."""
    if isinstance(place, t.Index) and isinstance(place.last, t.Index):
        return extent(reader, place.last)
    if isinstance(place, t.Add) and reader.knows("counts", "from 0"):
        return range_of(total_size([place, t.ONE]))
    return range_of(place)


def _picks_a_column(reader: Reader, matrix: t.Term, place: t.Term) -> bool:
    rows, columns = matrix.shape
    if range_of(place) in matrix.shape and rows != columns:
        return range_of(place) == columns
    return reader.takes(COLUMNS)


def _slice(reader: Reader, matrix: t.Term, marks: Sequence[s.Syntax]) -> t.Term:
    if len(marks) != 2 or marks[0] == marks[1] or not is_matrix(matrix):
        raise UnreadableError(f"a slice of {matrix} must be one row or one column")
    if marks[0] == ALL:
        return at(reader, matrix.T, [read_subscript(reader, marks[1])])
    row = at(reader, matrix, [read_subscript(reader, marks[0])])
    return row if reader.takes(COLUMNS) else row.T
