"""Small operations on the terms of a problem."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import mul
from typing import Any

from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free, substitute
from derivations.engine.notation.terms import ONE, ZERO, Relation, Term
from derivations.engine.notation.words import Sum, at

ENTRYWISE = (t.Add, t.Negation, t.Multiply, t.Quotient, t.Power, t.Apply)


def entry(array: Term, indices: Sequence[Term]) -> Term:
    """One entry, with the subscripts moved inside entrywise operations. A scalar is its own."""
    if not indices or array.is_scalar:
        return array
    match array:
        case t.Ones():
            return ONE
        case t.Transpose(operand):
            return entry(operand, indices[::-1])
        case t.Array(body, own):
            values = dict(zip(own, indices, strict=False))
            return entry(substitute(body, values), indices[len(own) :])
        case t.Subscript(base, row):
            return base[(*row, *indices)]
    if isinstance(array, ENTRYWISE):
        return array.map_children(lambda part: entry(part, indices))
    return array[tuple(indices)]


def summed(term: Term, indices: Sequence[t.Index]) -> Term:
    if isinstance(term, t.Negation):
        return -summed(term.operand, indices)
    return Sum(term, *indices) if indices and term != ZERO else term


def involves(term: Term, variables: Iterable[Term]) -> bool:
    return not set(free(term)).isdisjoint(variables)


def has_sum(term: Term) -> bool:
    return any(isinstance(node, t.Reduce) for node in walk(term))


def only_through(term: Term, variable: t.Variable, indices: Sequence[t.Index]) -> bool:
    """Whether the term involves no entry of the variable but the one at these indices."""
    return variable not in free(substitute(term, {entry(variable, indices): ZERO}))


def at_zero(term: Term, variables: Iterable[t.Variable]) -> Term:
    for variable in variables:
        term = at(term, variable, 0 * t.Ones(variable.shape))
    return term


def inserted(term: Any, variable: t.Variable, indices: Sequence[t.Index], value: Term) -> Any:
    """The term with the variable written out, given its entry at `indices`."""
    array = t.Array(value, tuple(indices)) if indices else value

    def opened(part: Any) -> Any:
        part = part.map_children(opened)
        is_inserted = isinstance(part, t.Subscript) and part.is_scalar
        is_inserted = is_inserted and isinstance(part.base, t.Array)
        return entry(part.base, part.subscripts) if is_inserted else part

    return opened(substitute(term, {variable: array}))


def replaced(term: Any, old: Term, new: Term) -> Any:
    """Like `substitute`, but also inside a sum over one of the indices of `old`."""
    return new if term == old else term.map_children(lambda child: replaced(child, old, new))


def written_out(call: t.Call) -> Term:
    """The function's body at its arguments."""
    values = dict(zip(call.function.parameters, call.arguments, strict=True))
    return substitute(call.function.body, values)


def summands(term: Term) -> tuple[Term, ...]:
    return term.terms if isinstance(term, t.Add) else (term,)


def added(parts: Iterable[Term]) -> Term:
    """The sum of the parts, without zeros or needless brackets."""
    kept = tuple(each for part in parts for each in summands(part) if each not in (ZERO, -ZERO))
    return t.Add(kept) if len(kept) > 1 else kept[0] if kept else ZERO


def less(first: Term, second: Term) -> Term:
    """The difference, term by term."""
    return added([first, *map(negated, summands(second))])


def negated(term: Term) -> Term:
    return term.operand if isinstance(term, t.Negation) else -term


def factors(term: Term) -> list[Term]:
    """The factors of a product. A minus sign is the factor −1."""
    if isinstance(term, t.Negation):
        return [-ONE, *factors(term.operand)]
    if isinstance(term, t.Multiply):
        return [each for part in term.factors for each in factors(part)]
    return [term]


def times(*parts: Term) -> Term:
    """The product, with the sign in front and no factor of 1."""
    listed = [each for part in parts for each in factors(part)]
    kept = [each for each in listed if each not in (ONE, -ONE)]
    if ZERO in kept:
        return ZERO
    product = reduce(mul, kept) if kept else ONE
    return -product if listed.count(-ONE) % 2 else product


def over(numerator: Term, denominator: Term) -> Term:
    """The quotient, with no denominator of 1 and no fraction below the line."""
    if isinstance(denominator, t.Negation):
        return negated(over(numerator, denominator.operand))
    if isinstance(denominator, t.Quotient):
        return over(times(denominator.denominator, numerator), denominator.numerator)
    return numerator if denominator == ONE else numerator / denominator


def surplus(relation: Relation) -> Term:
    """The greater side less the smaller; for an equation, the left less the right."""
    sides = relation.left, relation.right
    return less(*(sides[::-1] if relation.kind in "<≤" else sides))


def balanced(term: Term, kind: t.Comparison = "=") -> Relation:
    """`term = 0` or `term ≥ 0`, with the negative terms moved across: αᵢ ≤ C for C − αᵢ ≥ 0."""
    parts = summands(term)
    negative = added(part.operand for part in parts if isinstance(part, t.Negation))
    positive = added(part for part in parts if not isinstance(part, t.Negation))
    if kind != "=" and negative != ZERO:
        return negative <= positive if kind == "≥" else negative < positive
    return Relation(kind, *((negative, ZERO) if positive == ZERO else (positive, negative)))
