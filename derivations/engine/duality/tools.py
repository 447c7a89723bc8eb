"""Small operations on the terms of a problem."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import free, substitute
from derivations.engine.notation.terms import ZERO, Term
from derivations.engine.notation.words import Sum, at

_ENTRYWISE = (t.Add, t.Negation, t.Multiply, t.Quotient, t.Power, t.Apply, t.Reduce)


def entry(array: Term, indices: Sequence[Term]) -> Term:
    return array[tuple(indices)] if indices else array


def summed(term: Term, indices: Sequence[t.Index]) -> Term:
    return Sum(term, *indices) if indices else term


def involves(term: Term, variables: Iterable[Term]) -> bool:
    return not set(free(term)).isdisjoint(variables)


def only_through(term: Term, variable: t.Variable, indices: Sequence[t.Index]) -> bool:
    """Whether the term involves no entry of the variable but the one at these indices."""
    return variable not in free(substitute(term, {entry(variable, indices): ZERO}))


def at_zero(term: Term, variables: Iterable[t.Variable]) -> Term:
    for variable in variables:
        term = at(term, variable, 0 * t.Ones(variable.shape))
    return term


def summands(term: Term) -> tuple[Term, ...]:
    return term.terms if isinstance(term, t.Add) else (term,)


def added(parts: Iterable[Term]) -> Term:
    """The sum of the parts, without zeros or needless brackets."""
    kept = tuple(each for part in parts for each in summands(part) if each != ZERO)
    return t.Add(kept) if len(kept) > 1 else kept[0] if kept else ZERO


def times(coefficient: Term, term: Term) -> Term:
    """The product, with the sign in front and no factor of 1."""
    if isinstance(coefficient, t.Negation):
        return negated(times(coefficient.operand, term))
    if isinstance(term, t.Negation):
        return negated(times(coefficient, term.operand))
    return term if coefficient == t.ONE else coefficient * term


def negated(term: Term) -> Term:
    return term.operand if isinstance(term, t.Negation) else -term


def as_array(term: Term, indices: Sequence[t.Index]) -> Term:
    """The array with these entries, written without the indices where that can be done."""
    if not indices:
        return term
    if isinstance(term, t.Subscript) and term.subscripts == tuple(indices):
        return term.base

    def without_index(part: Any) -> Any:
        if isinstance(part, t.Subscript) and part.is_scalar and part.subscripts[-1] == indices[0]:
            return entry(part.base, part.subscripts[:-1])
        return part.map_children(without_index) if isinstance(part, _ENTRYWISE) else part

    if len(indices) == 1:
        vector = without_index(term)
        if indices[0] not in free(vector) and vector.shape == (indices[0].last, t.ONE):
            return vector
    return t.Array(term, tuple(indices))
