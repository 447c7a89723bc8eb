"""What a name with its scripts stands for."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading import undeclared, variables
from derivations.documents.reading.alternatives import SAMPLES
from derivations.documents.reading.arithmetic import is_matrix
from derivations.documents.reading.definitions import defined_array, read_defined
from derivations.documents.reading.glossary import Declaration, Meaning
from derivations.documents.reading.subscripts import could_index, subscripted
from derivations.engine.notation import terms as t

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader


def read_symbol(reader: Reader, symbol: s.Symbol) -> t.Term:
    for meaning_of in (
        _local,
        _primed,
        _row_beside_vector,
        _stated,
        _part_of_capital,
        _whole_of_family,
    ):
        if (value := meaning_of(reader, symbol)) is not None:
            return value
    return undeclared.read_undeclared(reader, symbol)


def _local(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    """An index, a parameter of a function, or a part of such a parameter."""
    if symbol in reader.indices:
        return reader.indices[symbol]
    if symbol in reader.parameters:
        return reader.parameters[symbol]
    if reader.knows("index", symbol) and not reader.knows("size", symbol):
        return t.Index(str(symbol), reader.unknown_size(("index", symbol), symbol.name))
    if not symbol.marks or any(meaning.pattern for meaning in reader.glossary.matches(symbol)):
        return None
    for name in (*names.weights(symbol.name), *names.weights(names.other_case(symbol.name))):
        whole = reader.parameters.get(s.Symbol(name))
        if whole is not None and all(could_index(reader, mark) for mark in symbol.marks):
            if whole.is_scalar or symbol.tags:
                continue
            if names.light(name) == names.light(symbol.name) or is_matrix(whole):
                return subscripted(reader, whole, symbol.marks)
    return None


def _primed(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    """A prime on an array is a transpose, unless the primed name was introduced as such."""
    plain = replace(symbol, name=symbol.name.removesuffix("'"))
    if plain == symbol or reader.glossary.knows(symbol.name):
        return None
    meaning = next(reader.glossary.matches(plain), None)
    if meaning and meaning.definition and meaning.definition.parameters:
        return reader.read(s.Call(symbol, meaning.definition.parameters))
    if meaning is None and plain not in reader.parameters and not _capital(reader, plain):
        return None
    value = reader.read(plain)
    if isinstance(value, t.Named) and value.is_scalar:
        return reader.read(s.Primed(plain))
    return None if value.is_scalar else value.T


def _row_beside_vector(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    """Where both X and a point x like its rows are declared, `x_i` is a row, not an entry of x."""
    matrix = (
        reader.glossary.get(names.other_case(symbol.name)) if _capital(reader, symbol) else None
    )
    vector = next(reader.glossary.matches(symbol), None)
    if not matrix or not vector or vector.pattern or matrix.definition:
        return None
    if len(symbol.marks) == 1:
        if not vector.sizes or vector.sizes != matrix.sizes[1:]:
            return None
        index = reader.indices.get(symbol.marks[0])
        runs_over_entries = isinstance(index, t.Index) and index.last == reader.size(
            vector.sizes[0]
        )
        if runs_over_entries != reader.takes(SAMPLES):
            return None
    return _part_of_capital(reader, symbol)


def _stated(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    """A name that the document has declared or defined, or a part of one."""
    for meaning in reader.glossary.matches(symbol):
        taken, rest = symbol.marks[: len(meaning.pattern)], symbol.marks[len(meaning.pattern) :]
        indices = [mark for mark, label in zip(taken, meaning.pattern, strict=True) if not label]
        if not all(could_index(reader, mark) for mark in (*indices, *rest)):
            continue
        if meaning.definition is not None:
            value = read_defined(reader, meaning, indices)
        elif meaning.declaration is None or not variables.has_shape(reader, meaning, symbol):
            continue
        elif indices:
            value = variables.member(reader, meaning, indices)
        else:
            value = _whole(reader, meaning, symbol)
        if rest and value.is_scalar:
            continue
        if rest and not meaning.pattern and _numbers_samples(reader, symbol, value):
            family = Meaning(names.light(symbol.name) + "_*", (None,), meaning.declaration)
            return subscripted(reader, variables.member(reader, family, rest[:1]), rest[1:])
        if meaning.name != symbol.name and not symbol.marks:
            reason = f"{symbol.name} is taken to be {meaning.name}"
            reader.doubt(reason, firm=False)
        return subscripted(reader, value, rest)
    return None


def _numbers_samples(reader: Reader, symbol: s.Symbol, value: t.Term) -> bool:
    r"""Beside a vector x, `x^{(i)}` and a bold `x_i` are other vectors like it."""
    if not isinstance(value, t.Variable) or (is_matrix(value) and not symbol.tags):
        return False
    if symbol.tags or len(symbol.marks) == 2:
        return _capital(reader, symbol) is None
    looks_so = (symbol.name, 1) in reader.glossary.usage.arrays
    return (looks_so or names.is_bold(symbol.name)) != reader.takes(SAMPLES)


def _whole(reader: Reader, meaning: Meaning, symbol: s.Symbol) -> t.Term:
    """A declared array may have been defined since, entry by entry."""
    variable = variables.variable(reader, meaning)
    defined = (
        None
        if variable.is_scalar or meaning.pattern
        else _whole_of_family(reader, s.Symbol(symbol.name))
    )
    if defined is None or not isinstance(defined, t.Named):
        return variable
    reader.fit_shapes(defined, variable)
    return defined


def _capital(reader: Reader, symbol: s.Symbol) -> s.Symbol | None:
    """The declared or defined matrix X, for x with a subscript."""
    if symbol.marks and not names.is_capital(symbol.name):
        meaning = reader.glossary.get(names.other_case(symbol.name))
        if meaning and (len(meaning.sizes) == 2 or meaning.definition):
            return s.Symbol(meaning.name)
    return None


def _part_of_capital(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    capital = _capital(reader, symbol)
    if capital is None or not all(could_index(reader, mark) for mark in symbol.marks):
        return None
    meaning = reader.glossary.get(capital.name)
    if meaning and meaning.definition in reader.expanding:
        return None
    matrix = reader.read(capital)
    return subscripted(reader, matrix, symbol.marks) if is_matrix(matrix) else None


def _whole_of_family(reader: Reader, symbol: s.Symbol) -> t.Term | None:
    """p, when the document has spoken only of `p_i`; and P or p, after `p_{ij}`."""
    if symbol.marks:
        return None
    glossary, lower = reader.glossary, names.other_case(symbol.name)
    families = [glossary.get(symbol.name, (None,)), glossary.get(symbol.name, (None, None))]
    if names.is_capital(symbol.name):
        families.append(glossary.get(lower, (None, None)))
    for family in filter(None, families):
        is_array = names.is_bold(symbol.name) or undeclared.looks_like_array(reader, symbol)
        if family.definition and family.definition not in reader.expanding:
            array = defined_array(reader, family)
            # `L_i` may be a term of L, and not an entry.
            if is_array or not names.is_capital(symbol.name) or len(family.pattern) == 2:
                return array
        elif family.declaration and len(family.sizes) == 1:
            return variables.variable(reader, Meaning(symbol.name, (), family.declaration))
        elif family.declaration and not family.sizes:
            scalar = Meaning(symbol.name, (), family.declaration.with_details_of(Declaration(())))
            return (
                variables.family_array(reader, family)
                if is_array
                else variables.variable(reader, scalar)
            )
    return None
