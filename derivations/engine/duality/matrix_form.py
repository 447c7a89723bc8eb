"""Write a computed formula with matrices, wherever the problem itself was stated with them.

    Σᵢ bᵢ yᵢ = bᵀy        Σᵢ Aᵢⱼ yᵢ = (Aᵀy)ⱼ        Σᵢ Aᵢⱼ dᵢ Bᵢₖ = (Aᵀ diag(d) B)ⱼₖ

A sum stays a sum if the author wrote an index for its range, as for the rows of an SVM.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import reduce
from operator import matmul
from typing import Any

from derivations.engine.duality.tools import (
    ENTRYWISE,
    added,
    factors,
    involves,
    summands,
    summed,
    times,
)
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free, free_indices
from derivations.engine.notation.terms import ONE, ZERO, Relation, Term
from derivations.engine.notation.words import diag, identity, norm, ones, trace


class MatrixForm:
    """Rewrites the terms of one problem in its author's style."""

    def __init__(self, problem: Sequence[Term], unknowns: Collection[t.Variable]) -> None:
        nodes = walk(*problem)
        self._unknowns = unknowns
        self._indexed = {node.last for node in nodes if isinstance(node, t.Index)}
        self._by_rows = {node.base for node in nodes if isinstance(node, t.Subscript)}

    def __call__(self, term: Any, also: Term | None = None) -> Any:
        """The term with its sums as products. Sums of the length `also` are always taken."""
        if isinstance(term, t.Named | t.Call):
            return term
        indices = []
        while isinstance(term, t.Reduce) and term.kind == "sum" and term.where is None:
            indices.append(term.index)
            term = term.body
        body = term.map_children(lambda child: self(child, also))
        if not indices:
            return added(body.terms) if isinstance(body, t.Add) else body
        parts = [self._sum(part, indices, also) for part in summands(body)]
        is_changed = parts != [summed(part, indices) for part in summands(body)]
        return added(parts) if is_changed else summed(body, indices)

    def is_whole(self, indices: Sequence[t.Index]) -> bool:
        """Whether the author wrote no index for any of these ranges."""
        return bool(indices) and self._indexed.isdisjoint(index.last for index in indices)

    def array(self, term: Term, indices: Sequence[t.Index]) -> Term:
        """The array with these entries, written without the indices where that can be done."""
        return as_array(self(term), indices)

    def relation(self, relation: Relation, indices: Sequence[t.Index] = ()) -> Relation:
        """A relation between entries, as one between arrays if the author would write that."""
        sides = [self(relation.left), self(relation.right)]
        indices = indices or free_indices(relation)
        if self.is_whole(indices):
            arrays = [
                side
                if side == ZERO or (relation.kind != "=" and not involves(side, indices))
                else as_array(side, indices)
                for side in sides
            ]
            if not any(isinstance(array, t.Array) for array in arrays):
                sides = arrays
        return Relation(relation.kind, *sides)

    def _sum(self, term: Term, indices: list[t.Index], also: Term | None) -> Term:
        kept: list[t.Index] = []
        for index in reversed(indices):
            inside = [part for part in factors(term) if involves(part, [index])]
            outside = [part for part in factors(term) if part not in inside]
            is_wanted = index.last == also or self.is_whole([index])
            is_wanted = is_wanted or any(map(self._is_matrix_entry, inside))
            product = self._product(inside, index) if is_wanted and term.is_scalar else None
            if product is None:
                kept.insert(0, index)
            else:
                term = times(*outside, product)
        return summed(term, kept)

    def _is_matrix_entry(self, term: Term) -> bool:
        is_entry = isinstance(term, t.Subscript) and len(set(term.subscripts)) == 2
        return is_entry and term.base not in self._by_rows  # type: ignore[attr-defined]

    def _product(self, parts: list[Any], index: t.Index) -> Term | None:
        """The sum over one index of a product, as a matrix product."""
        match parts:
            case [t.Subscript(square, (row, column))] if row == column:
                return trace(square)
            case [t.Power(t.Norm(t.Subscript(matrix, (row,)), 2), t.Number(2))] if row == index:
                return norm(matrix) ** 2
        entries = [part for part in parts if self._is_matrix_entry(part)]
        # In Σₗ Aᵢₗ f(Bᵢₗ), a matrix product would be wanted for its diagonal alone.
        others = t.Add(tuple(part for part in parts if part not in entries))
        entries = [part for part in entries if not set(part.subscripts) <= set(free(others))]
        vectors = [as_array(part, [index]) for part in parts if part not in entries]
        if not parts or len(entries) > 2 or any(isinstance(v, t.Array) for v in vectors):
            return None
        if len(free_indices(t.Add(tuple(vectors)))) > 1:
            return None  # a vector for each pair of indices reads worse than the sum
        if not entries:
            is_plain = not any(isinstance(node, t.Apply) for node in walk(*vectors))
            return self._inner_product(vectors, index) if is_plain else None
        (left, row), *second = (_summed_along_columns(part, index) for part in entries)
        if not second:
            return (left @ (times(*vectors) if vectors else ones(index.last)))[row]
        middle = [diag(times(*vectors))] if vectors else []
        right, column = second[0]
        return reduce(matmul, [left, *middle, _transposed(right)])[row, column]

    def _inner_product(self, vectors: list[Term], index: t.Index) -> Term:
        match vectors:
            case [t.Power(base, t.Number(2))]:
                return norm(base) ** 2
            case [first, second] if first == second:
                return norm(first) ** 2
            case [only]:
                return ones(index.last).T @ only
        # A textbook writes the data first: bᵀy.
        first, *others = sorted(vectors, key=lambda vector: involves(vector, self._unknowns))
        return first.T @ times(*others)


def _summed_along_columns(element: t.Subscript, index: t.Index) -> tuple[Term, Term]:
    """The matrix, turned so that the index runs along its columns, and the other subscript."""
    row, column = element.subscripts
    return (element.base, row) if column == index else (_transposed(element.base), column)


def _transposed(matrix: Term) -> Term:
    if isinstance(matrix, t.Variable) and matrix.structure != "general":
        return matrix
    if isinstance(matrix, t.MatrixProduct):
        return _transposed(matrix.right) @ _transposed(matrix.left)
    return matrix.operand if isinstance(matrix, t.Transpose) else matrix.T


def as_array(term: Term, indices: Sequence[t.Index]) -> Term:
    """The array with these entries, written without the indices if it is entrywise in them."""
    if not indices:
        return term
    listed = tuple(indices)
    shape = (*(index.last for index in listed), ONE)[:2]
    if not involves(term, listed):
        return times(term, t.Ones((shape[0], shape[1]))) if term != ZERO else t.Array(term, listed)

    def without_indices(part: Any) -> Any:
        match part:
            case t.Subscript(base, subscripts) if part.is_scalar:
                if subscripts[-len(listed) :] == listed:
                    rest = subscripts[: -len(listed)]
                    return base[rest] if rest else base
                return _transposed(base) if subscripts == listed[::-1] else part
            case t.Indicator(t.Relation("=", left, right)) if {left, right} == set(listed):
                return identity(shape[0])
        is_entrywise = isinstance(part, (*ENTRYWISE, t.Reduce))
        return part.map_children(without_indices) if is_entrywise else part

    array = without_indices(term)
    if set(listed).isdisjoint(free(array)) and array.shape == shape:
        return array
    return t.Array(term, listed)
