"""Sums, products, maxima and minima over an index, and the ellipses that stand for them."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.alternatives import SHORT_SUM
from derivations.documents.reading.arithmetic import is_column, is_matrix
from derivations.documents.reading.declarations import index_range
from derivations.documents.reading.relations import read_condition
from derivations.documents.reading.subscripts import counted, read_subscript, total_size
from derivations.documents.reading.usage import summed_over, symbols_in
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import Node, walk
from derivations.engine.notation.scope import fresh_index

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

_KINDS: dict[str, Any] = {r"\sum": "sum", r"\prod": "product", r"\max": "max", r"\min": "min"}
_ONE = s.Number("1")


def read_reduction(reader: Reader, operator: s.Operator, body: s.Syntax) -> t.Term:
    letters = summed_over(operator) if operator.lower else _implied(reader, body)
    marks = {
        part for symbol in symbols_in(body) for mark in symbol.marks for part in symbols_in(mark)
    }
    is_extreme = operator.name in (r"\max", r"\min")
    if is_extreme and not (letters and set(letters) <= marks):
        raise UnreadableError("it is an optimisation problem, and not a value to compare")
    limits, conditions = _limits(operator, letters)
    indices: list[t.Index] = []
    values = dict(reader.indices)
    for letter in letters:
        with reader.binding(values):
            index, values[letter] = _index(reader, letter, limits.get(letter))
        indices.append(index)
    with reader.binding(values):
        value = reader.read(body)
        where = [read_condition(reader, condition) for condition in conditions]
    if operator.name == r"\prod" and is_matrix(value):
        raise UnreadableError("a product of matrices over an index cannot be read")
    condition = t.Connective("and", tuple(where)) if len(where) > 1 else next(iter(where), None)
    for index in reversed(indices):
        value, condition = t.Reduce(_KINDS[operator.name], value, index, condition), None
    if not marks & set(letters) and not limits:
        reader.doubt(f"it is not said what {operator} runs over")
    return value


def _implied(reader: Reader, body: s.Syntax) -> list[s.Symbol]:
    r"""A bare `\sum` runs over the one index in its body."""
    marks = {mark for symbol in symbols_in(body) for mark in symbol.marks} - set(reader.indices)
    usual = reader.glossary.usage.index_letters
    letters = [mark for mark in marks if isinstance(mark, s.Symbol) and mark.name in usual]
    if len(letters) != 1:
        raise UnreadableError("it is not said what a sum runs over")
    return letters


def _limits(
    operator: s.Operator, letters: list[s.Symbol]
) -> tuple[dict[s.Symbol, tuple[s.Syntax, s.Syntax | None]], list[s.Syntax]]:
    """The first and last value of each index that has them, and the other conditions."""
    limits: dict[s.Symbol, tuple[s.Syntax, s.Syntax | None]] = {}
    conditions: list[s.Syntax] = []
    waiting: list[s.Symbol] = []
    for item in s.items_of(operator.lower) if operator.lower else ():
        match item:
            case s.Symbol() | s.Product() if set(s.factors_of(item)) <= set(letters):
                waiting += summed_over(replace(operator, lower=item))
            case s.Chain((s.Symbol() as letter, first), ("=",)) if letter not in limits:
                limits |= dict.fromkeys([*waiting, letter], (first, operator.upper))
            case s.Chain(sides, relations) if (found := index_range(sides, relations)) is not None:
                limits |= dict.fromkeys([*waiting, found[0]], found[1:])
            case s.Chain((s.Symbol() as letter, s.Symbol(_, (), ()) as members), (r"\in",)):
                limits |= dict.fromkeys([*waiting, letter], (_ONE, s.size_of(members)))
            case s.Chain((_, *rest), (":", *relations)):
                conditions.append(s.Chain(tuple(rest), tuple(relations)))
            case _:
                conditions.append(item)
    if not letters or any(letter.marks or names.is_word(letter.name) for letter in letters):
        raise UnreadableError(f"the index of {operator} cannot be read")
    if operator.upper is not None:
        limits = dict.fromkeys(letters, (_ONE, operator.upper)) | limits
    return limits, conditions


def _index(
    reader: Reader, letter: s.Symbol, limits: tuple[s.Syntax, s.Syntax | None] | None
) -> tuple[t.Index, t.Term]:
    """The engine's index, and the value that the letter then has."""
    first, last = limits or (reader.glossary.ranges.get(letter.name, (None,))[0], None)
    _note_range(reader, last)
    start = _limit(reader, first or _ONE)
    end = reader.own_size(letter.name) if last is None else _limit(reader, last)
    is_shifted = reader.knows("counts", "from 0") and (first is None or start == t.ZERO)
    if is_shifted:
        start, end = t.ONE, end if last is None else total_size([end, t.ONE])
    index = t.Index(str(letter), end, start)
    if index in walk(*reader.indices.values()):  # an inner sum may use the same letter again
        index = fresh_index(index, *reader.indices.values())
    reader.summed.append(index)
    return index, counted(reader, index) if is_shifted else index


def _note_range(reader: Reader, last: s.Syntax | None) -> None:
    """A named set is numbered from 1 to its size. That is fair only if all sums run over it."""
    is_set = isinstance(last, s.Group) and last.opening == r"\lvert"
    if is_set:
        reader.learn("size", last)
    reader.ranges.add(last if is_set else None)
    if len(reader.ranges) > 1:
        raise UnreadableError("it is not said how the sets that it sums over are related")


def _limit(reader: Reader, syntax: s.Syntax) -> t.Term:
    is_index = any(part.name in ("i", "j") for part in symbols_in(syntax))
    return read_subscript(reader, syntax) if is_index else reader.size(syntax)


def read_series(reader: Reader, series: s.Series) -> t.Term:
    index, value = _index(reader, series.index, (series.first, series.last))
    with reader.binding({**reader.indices, series.index: value}):
        body = reader.read(series.body)
    if series.kind in ("sum", "product"):
        if series.kind == "product" and is_matrix(body):
            raise UnreadableError("a product of matrices over an index cannot be read")
        return t.Reduce(series.kind, body, index)
    if is_matrix(body) or (not body.is_scalar and is_column(body) == (series.kind == "column")):
        raise UnreadableError("a matrix of blocks cannot be read")
    array = t.Array(body.T if body.shape[1] != t.ONE else body, (index,))
    return array if series.kind == "column" else array.T


def with_reach(
    reader: Reader, terms: tuple[tuple[str, s.Syntax], ...]
) -> tuple[tuple[str, s.Syntax], ...]:
    r"""In `\sum_i a_i + b_i` the sum reaches over `b_i`, which has no meaning outside it."""
    for position, (sign, term) in enumerate(terms):
        factors = s.factors_of(term)
        for place, factor in enumerate(factors[:-1]):
            if not isinstance(factor, s.Operator) or factor.name != r"\sum":
                continue
            letters = set(summed_over(factor)) - set(reader.indices)
            later = range(position + 1, len(terms))
            end = max((n + 1 for n in later if _uses(terms[n][1], letters)), default=0)
            if end and not reader.takes(SHORT_SUM):
                body = s.Sum((("+", s.product(*factors[place + 1 :])), *terms[position + 1 : end]))
                longer = s.product(*factors[: place + 1], s.bracketed(body))
                return (*terms[:position], (sign, longer), *with_reach(reader, terms[end:]))
    return terms


def _uses(syntax: Node, letters: set[s.Symbol]) -> bool:
    """Whether one of the letters is free in the syntax."""
    if isinstance(syntax, s.Product):
        for factor in syntax.factors:
            if isinstance(factor, s.Operator) and factor.name in _KINDS:
                letters = letters - set(summed_over(factor))
            if _uses(factor, letters):
                return True
        return False
    return syntax in letters or any(_uses(part, letters) for part in syntax.children)
