"""Vectors and matrices that are written out, and norms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import ellipses
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.alternatives import ROW_LISTS
from derivations.documents.reading.arithmetic import is_column, is_matrix, times
from derivations.documents.reading.subscripts import total_size
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import fresh_index
from derivations.engine.notation.shapes import length

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader


def read_matrix(reader: Reader, rows: Sequence[Sequence[s.Syntax]]) -> t.Term:
    entries = tuple(tuple(map(reader.read, row)) for row in rows)
    if all(entry.is_scalar for row in entries for entry in row):
        return t.Table(entries)
    if len(set(map(len, entries))) > 1:
        raise UnreadableError("the rows of a matrix of blocks differ in length")
    heights = [_common_size(reader, row, 0) for row in entries]
    widths = [_common_size(reader, column, 1) for column in zip(*entries, strict=True)]
    placed = [
        _placement(heights, r) @ block @ _placement(widths, c).T
        for r, row in enumerate(entries)
        for c, block in enumerate(row)
        if block != t.ZERO
    ]
    return t.Add(tuple(placed))


def _common_size(reader: Reader, blocks: Sequence[t.Term], axis: int) -> t.Term:
    sizes = [block.shape[axis] for block in blocks if block != t.ZERO]
    for size in sizes:
        reader.fit(sizes[0], size)
    if len(set(sizes)) != 1:
        raise UnreadableError("the blocks of a matrix do not line up, as they are read")
    return sizes[0]


def _placement(sizes: Sequence[t.Term], number: int) -> t.Term:
    """The matrix of zeros and ones that moves one block to its place among the others."""
    if len(sizes) == 1:
        return t.Identity(sizes[0])
    outer, inner = t.Index("a", total_size(sizes)), t.Index("b", sizes[number])
    moved = inner + total_size(sizes[:number]) if number else inner
    return t.Array(t.Indicator(t.Relation("=", outer, moved)), (outer, inner))


def read_list(reader: Reader, group: s.Group, *, as_row: bool) -> t.Term:
    """`(a, b, c)` is a column, as every vector is, unless a transpose shows it to be a row."""
    if r"\mid" in group.separators:
        raise UnreadableError(f"{group} is not a number, a vector or a matrix")
    is_stacked = ";" in group.separators
    rows = tuple((item,) for item in group.items) if is_stacked else (group.items,)
    if not is_stacked and not as_row and s.DOTS not in group.items:
        parts = [reader.read(item) for item in group.items]
        is_joined = any(map(is_column, parts)) and len({part.shape[0] for part in parts}) > 1
        rows = tuple((item,) for item in group.items) if is_joined else rows  # as in (w, b)
    value = reader.read(ellipses.in_matrix(rows))
    is_upright = value.shape[0] == t.ONE and not as_row and not reader.takes(ROW_LISTS)
    return value.T if is_upright else value


def between_bars(value: t.Term) -> t.Term:
    if is_matrix(value) and value.shape[0] == value.shape[1]:
        return t.Determinant(value)
    if is_matrix(value):
        raise UnreadableError(f"|{value}| has no usual meaning for a matrix that is not square")
    return abs(value) if value.is_scalar else t.Norm(value)


def read_norm(reader: Reader, value: t.Term, order: s.Syntax | None) -> t.Term:
    written = str(order or "")
    if written in ("F", r"\mathrm{Fro}", r"\mathrm{fro}", r"\mathcal{F}"):
        return t.Norm(value)
    if is_matrix(value):
        reason = "a matrix norm is read entry by entry, but may be an operator norm"
        reader.doubt(reason, firm=bool(written))
    if written in ("", "1", "2"):
        return t.Norm(value, 1 if written == "1" else 2)
    if order is None or not is_column(value):
        raise UnreadableError(f"the {written}-norm of a matrix cannot be read")
    index = fresh_index(t.Index("j", length(value)), value)
    if written == r"\infty":
        return t.Reduce("max", abs(value[index]), index)
    weight = reader.read(order)
    if is_matrix(weight):
        return t.Apply("sqrt", (value.T @ times(reader, weight, "", value),))
    if not isinstance(weight, t.Number) and written != "p":
        raise UnreadableError(f"the {written}-norm is not one that is known")
    return t.Reduce("sum", abs(value[index]) ** weight, index) ** (1 / weight)
