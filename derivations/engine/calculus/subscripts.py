"""The indices that the calculus makes up for itself, and how it renames and orders terms."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import Any, TypeAlias

from derivations.engine.notation import terms as t
from derivations.engine.notation.measures import Likelihood
from derivations.engine.notation.nodes import Node
from derivations.engine.notation.scope import bound_by, free, fresh_index
from derivations.engine.notation.terms import ONE, Term

Axis: TypeAlias = "Term | None"  # the subscript of a row or a column; None if there is only one
Place: TypeAlias = "tuple[Axis, Axis]"
NOWHERE: Place = (None, None)

_MARK = "#"  # no author's name starts with it


def is_dummy(index: Axis) -> bool:
    """Whether the calculus made the index up. The others are free in the author's formula."""
    return isinstance(index, t.Index) and index.name.startswith(_MARK)


def reserved(name: str, size: Term) -> t.Index | None:
    """A dummy that `dummy` never returns, or None for a size of 1."""
    return None if size == ONE else t.Index(_MARK + name, size)


def dummy(like: Term, taken: Iterable[Axis]) -> t.Index:
    """The first dummy that no taken term mentions, with the range of an index or up to a size."""
    names = {index.name for term in taken if term is not None for index in indices_of(term)}
    name = next(name for number in count() if (name := f"{_MARK}{number}") not in names)
    return replace(like, name=name) if isinstance(like, t.Index) else t.Index(name, like)


def dummies(sizes: Iterable[Term], taken: Iterable[Axis] = ()) -> tuple[Any, ...]:
    """A different dummy for each size, or None for a size of 1."""
    taken, found = list(taken), list[Axis]()
    for size in sizes:
        found.append(None if size == ONE else dummy(size, [*taken, *found]))
    return tuple(found)


def place_of(term: Term, taken: Iterable[Axis] = ()) -> Place:
    """A general place in the term."""
    row, column = dummies(term.shape, [term, *taken])
    return row, column


@lru_cache(maxsize=50_000)
def indices_of(node: Node) -> tuple[t.Index, ...]:
    return tuple(part for part in free(node) if isinstance(part, t.Index))


def present(axes: Iterable[Axis]) -> tuple[Any, ...]:
    return tuple(axis for axis in axes if axis is not None)


def along(vector: Term, subscript: Axis) -> Place:
    """The place of an entry in a row or a column."""
    return (None, subscript) if vector.shape[0] == ONE else (subscript, None)


def within(part: Term, place: Place) -> Place:
    """The place in one part of an entry-by-entry operation, where a scalar is every entry."""
    return NOWHERE if part.is_scalar else place


def underlying(part: t.Subscript, place: Place) -> Place:
    """Where an entry, or an entry of a row, lies in the matrix that it was taken from."""
    if len(part.subscripts) == 2:
        row, column = (
            None if size == ONE else subscript
            for subscript, size in zip(part.subscripts, part.base.shape, strict=True)
        )
        return row, column
    (subscript,) = part.subscripts
    return along(part.base, subscript) if ONE in part.base.shape else (subscript, place[0])


def body_at(array: t.Array, place: Place) -> tuple[Term, Place]:
    """The body of an array that gives its entry, and the entry's place in that body."""
    values = {
        index: ONE if axis is None else axis
        for index, axis in zip(array.indices, place, strict=False)
    }
    body = renamed(array.body, values)
    return body, within(body, along(body, place[1]))


def renamed(term: Any, values: Mapping[Any, Term]) -> Any:
    """The term, with other terms in the place of some of its free indices or variables."""
    mentioned = free(term)
    pairs = tuple((old, new) for old, new in values.items() if old != new and old in mentioned)
    return _renamed(term, pairs) if pairs else term


@lru_cache(maxsize=50_000)
def _renamed(term: Any, pairs: tuple[tuple[Term, Term], ...]) -> Any:
    values = dict(pairs)
    if term in values:
        return values[term]
    for index in bound_by(term):
        if any(index in free(new) for new in values.values()):
            taken = [term, *bound_by(term), *values.values()]
            is_index = isinstance(index, t.Index)
            values[index] = dummy(index, taken) if is_index else fresh_index(index, *taken)
    return term.map_children(lambda child: renamed(child, values))


@lru_cache(maxsize=50_000)
def outline(node: Node) -> str:
    """The node's spelling without its indices, so that renaming them keeps an order of terms."""
    if isinstance(node, t.Index):
        return "_"
    if isinstance(node, t.Variable | t.Named | t.Function) and node.name:
        return node.name
    words = [str(part) for part in node.parts if not isinstance(part, Node | tuple | None)]
    return f"{type(node).__name__}({','.join([*words, *map(outline, node.children)])})"


@lru_cache(maxsize=50_000)
def length_of(node: Node) -> float:
    """About how many symbols it takes to write. What is not in matrix form counts extra."""
    match node:
        case t.Index():
            return 0
        case t.Variable() | t.Named() | t.Number() | t.Identity() | t.Ones():
            return 1
        case t.Function(name, _, body):
            return 0 if name else length_of(body)
        case Likelihood(_, value):
            return 2 + length_of(value)
        case t.Add(parts):
            return len(parts) - 0.5 + sum(map(length_of, parts))
        case t.Subscript(t.MatrixProduct() as product, (row, column)) if row == column:
            return 3 + length_of(product)  # diag(ABᵀ) computes a matrix to keep a vector
        case t.Array(t.Indicator(t.Relation("=", t.Subscript(), t.Index()))):
            return 3  # the one-hot matrix of some labels has no other form
        case t.Array(t.Subscript(t.Derivative())):
            return 100
    return _OWN_LENGTHS.get(type(node), 1) + sum(map(length_of, node.children))


_OWN_LENGTHS: dict[type, float] = {
    t.Subscript: 0,
    t.Multiply: 0.25,
    t.MatrixProduct: 0.25,
    t.Transpose: 0.25,
    t.Negation: 0.25,
    t.Apply: 2,
    t.Array: 12,
    t.Reduce: 10,
}


@lru_cache(maxsize=50_000)
def rank(term: Term) -> tuple[float, str, tuple[str, ...]]:
    """Orders terms, shortest first, in the same way in every run."""
    return length_of(term), outline(term), tuple(index.name for index in indices_of(term))


@lru_cache(maxsize=50_000)
def has_indexed_part(node: Node) -> bool:
    """Whether a sum over an index, or an array given by its entries, shows when it is printed."""
    if isinstance(node, t.Named | t.Function) or length_of(node) <= 3:
        return False
    return isinstance(node, t.Array | t.Reduce) or any(map(has_indexed_part, node.children))
