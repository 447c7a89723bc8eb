"""What a name with its scripts stands for. Each function here tries one kind of meaning."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading import families, undeclared, variables
from derivations.documents.reading.alternatives import SAMPLES, Alternative
from derivations.documents.reading.arithmetic import is_matrix
from derivations.documents.reading.definitions import read_defined
from derivations.documents.reading.glossary import Meaning
from derivations.documents.reading.subscripts import could_index, counted, subscripted
from derivations.documents.reading.usage import symbols_in
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import SIZE

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

_NEVER_ROWS = (r"\sigma", r"\lambda", r"\delta")  # of Σ, Λ and Δ


def read_symbol(reader: Reader, symbol: s.Symbol) -> t.Term:
    digits = "".join(map(str, symbol.subscripts))
    if re.fullmatch("[1-9]{2}", digits) and reader.glossary.get(symbol.name, (None, None)):
        symbol = replace(symbol, subscripts=tuple(map(s.Number, digits)))
    kinds = _local, _primed, _row_beside_vector, _stated, _part_of_capital, families.read_whole
    for meaning_of in kinds:
        if (value := meaning_of(reader, symbol)) is not None:
            return value
    return undeclared.read_undeclared(reader, symbol)


def _local(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    """An index, a parameter of a function, or a part of such a parameter."""
    if symbol in reader.indices:
        return reader.indices[symbol]
    if symbol in reader.parameters:
        return reader.parameters[symbol]
    if reader.knows("size", symbol):
        if reader.glossary.definition_of(symbol):
            reader.doubt(f"{symbol} is used as a size, and so its definition is not")
        return t.Variable(str(symbol), domain=SIZE)
    if reader.knows("index", symbol):
        size = reader.unknown_size(("index", symbol), symbol.name)
        return counted(reader, t.Index(str(symbol), size))
    is_own_name = any(meaning.pattern for meaning in reader.glossary.matches(symbol))
    if not (reader.parameters and symbol.subscripts) or symbol.tags or is_own_name:
        return None
    for name in (*names.weights(symbol.name), *names.weights(names.other_case(symbol.name))):
        whole = reader.parameters.get(s.Symbol(name), t.ONE)
        fits = not whole.is_scalar if name in names.weights(symbol.name) else is_matrix(whole)
        if fits and all(could_index(reader, mark) for mark in symbol.marks):
            return subscripted(reader, whole, symbol.marks)
    return None


def _primed(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    """A prime on an array is a transpose, unless the primed name was introduced as such."""
    plain = replace(symbol, name=symbol.name.removesuffix("'"))
    if plain == symbol or reader.glossary.knows(symbol.name):
        return None
    if parameters := reader.glossary.parameters_of(plain):
        return reader.read(s.Call(symbol, parameters))
    is_known = any(reader.glossary.matches(plain)) or plain in reader.parameters
    if not (is_known or _capital(reader, plain) or undeclared.looks_like_array(reader, plain)):
        return None
    value = reader.read(plain)
    if isinstance(value, t.Named) and value.is_scalar:
        return reader.read(s.Primed(plain))
    return None if value.is_scalar else value.T


def _row_beside_vector(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    """`x_i` is a row of X, and no part of x, if x is a point like those rows or is out of date."""
    matrix, vector = _capital(reader, symbol), next(reader.glossary.matches(symbol), None)
    if not matrix or not vector or matrix.definition or len(matrix.sizes) < 2:
        return None
    is_point = not vector.pattern and vector.sizes == matrix.sizes[1:]
    if is_point and len(symbol.marks) == 1:
        extent = getattr(reader.indices.get(symbol.marks[0]), "last", None)
        is_row = (extent == reader.size(vector.sizes[0])) == reader.takes(SAMPLES)
    else:
        is_row = vector.section < matrix.section or (not vector.pattern and len(symbol.marks) == 2)
    return _part_of_capital(reader, symbol) if is_row else None


def _stated(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    """A name that the document has declared or defined, or a part of one."""
    for meaning in reader.glossary.matches(symbol):
        value, rest = _value_of(reader, meaning, symbol), symbol.marks[len(meaning.pattern) :]
        if value is None or (rest and value.is_scalar):
            continue
        if rest and not meaning.pattern and _numbers_samples(reader, symbol, value):
            family = Meaning(names.light(symbol.name) + families.ALL, (None,), meaning.declaration)
            return subscripted(reader, families.member(reader, family, rest[:1]), rest[1:])
        is_old = meaning.section != reader.glossary.section
        if is_old and value.is_scalar and undeclared.looks_like_array(reader, symbol):
            reader.doubt(
                f"{symbol} looks like an array here, but was a scalar in an earlier section"
            )
        if meaning.name != symbol.name and not symbol.marks:
            reader.doubt(f"{symbol.name} is taken to be {meaning.name}", firm=False)
        return subscripted(reader, value, rest)
    return None


def _value_of(reader: Reader, meaning: Meaning, symbol: s.Symbol) -> t.Term | None:
    """The value for the scripts that the meaning's pattern covers, if they suit it."""
    slots = list(zip(symbol.marks, meaning.pattern, strict=False))
    indices = [mark for mark, label in slots if label is None]
    if not all(could_index(reader, mark) for mark in (*indices, *symbol.marks[len(slots) :])):
        return None
    if any(part in reader.indices for mark, label in slots if label for part in symbols_in(mark)):
        raise UnreadableError(f"{symbol} was introduced as one name, and cannot be summed over")
    if meaning.definition:
        return read_defined(reader, meaning, indices)
    if not families.has_shape(reader, meaning, symbol):
        return None
    if indices:
        return families.member(reader, meaning, indices)
    return families.as_defined_since(reader, meaning, variables.variable(reader, meaning))


def _numbers_samples(reader: Reader, symbol: s.Symbol, value: t.Term) -> bool:
    r"""Beside a vector x, `x^{(i)}` and a bold `x_i` are other vectors like it."""
    if not isinstance(value, t.Variable) or (is_matrix(value) and not symbol.tags):
        return False
    if symbol.tags or len(symbol.marks) == 2:
        return _capital(reader, symbol) is None
    return undeclared.looks_like_array(reader, symbol) != reader.takes(SAMPLES)


def _capital(reader: Reader, symbol: s.Symbol) -> Meaning | None:
    """The declared or defined matrix X, for x with a subscript."""
    if not symbol.marks or names.is_capital(symbol.name):
        return None
    if len(symbol.marks) == 1 and names.letter(symbol.name) in _NEVER_ROWS:
        return None
    meaning = reader.glossary.get(names.other_case(symbol.name))
    return meaning if meaning and (meaning.sizes or meaning.definition) else None


def _part_of_capital(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    capital = _capital(reader, symbol)
    if capital is None or capital.definition in reader.expanding:
        return None
    if not all(could_index(reader, mark) for mark in symbol.marks):
        return None
    is_unlike = names.is_bold(capital.name) != names.is_bold(symbol.name) and len(symbol.marks) == 1
    if is_unlike and reader.takes(Alternative(f"{symbol} is no part of {capital.name}", "skip")):
        return None
    matrix = reader.read(s.Symbol(capital.name))
    fits = is_matrix(matrix) or (len(symbol.marks) == 1 and not matrix.is_scalar)
    return subscripted(reader, matrix, symbol.marks) if fits else None
