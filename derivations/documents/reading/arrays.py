"""Vectors and matrices that are written out, and norms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import ellipses
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.alternatives import ROW_LISTS
from derivations.documents.reading.arithmetic import is_column, is_matrix, times
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import fresh_index
from derivations.engine.notation.shapes import length

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader


def read_matrix(reader: Reader, rows: Sequence[Sequence[s.Syntax]]) -> t.Term:
    entries = tuple(tuple(map(reader.read, row)) for row in rows)
    if not all(entry.is_scalar for row in entries for entry in row):
        raise UnreadableError("a matrix of blocks cannot be read")
    return t.Table(entries)


def read_list(reader: Reader, group: s.Group, *, as_row: bool) -> t.Term:
    """`(a, b, c)` is a column, as every vector is, unless a transpose shows it to be a row."""
    if r"\mid" in group.separators:
        raise UnreadableError(f"{group} is not a number, a vector or a matrix")
    is_stacked = ";" in group.separators
    rows = tuple((item,) for item in group.items) if is_stacked else (group.items,)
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
