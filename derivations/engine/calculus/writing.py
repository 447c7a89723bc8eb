"""Write a form as the matrix that has it for an entry.

uᵢ Mᵢⱼ vⱼ is diag(u) M diag(v)        uᵢ vⱼ is u vᵀ        δᵢⱼ uᵢ is diag(u)        Aᵢⱼ Bᵢⱼ is A ⊙ B
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, reduce
from operator import matmul
from typing import Any

from derivations.engine.calculus.forms import (
    Factors,
    Form,
    Rational,
    condition_of,
    is_delta,
    is_guard,
)
from derivations.engine.calculus.subscripts import (
    NOWHERE,
    Place,
    dummies,
    has_indexed_part,
    indices_of,
    length_of,
    present,
)
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.terms import ONE, SCALAR, ZERO, Term, as_term

_OPAQUE = (t.Call, t.Unknown, t.Derivative, m.Shorthand, m.Integral, m.Series, m.Expectation)


class Writer:
    """The inverse of `read`, which gives the form of a term's entry at a place."""

    def __init__(self, read: Callable[[Term, Place], Form], symmetric: dict[Term, bool]) -> None:
        self._read, self._symmetric = read, symmetric
        self.write = cache(self._write)
        self._lifted = cache(self._lift)

    def _write(self, form: Form, place: Place = NOWHERE) -> Term:
        """The matrix whose rows and columns are numbered by the indices of the place."""
        if not form:
            shape: Any = tuple(ONE if axis is None else axis.last for axis in place)  # type: ignore[attr-defined]
            return ZERO if shape == SCALAR else ZERO * t.Ones(shape)
        # In 1 - p the number stands for every entry. In I - 1 it would be taken for I.
        has_array = any(index in place for index in form.indices)
        broadcasts = has_array and (None in place or is_entrywise_in(form, place))
        parts = [self._term(factors, number, place, broadcasts) for factors, number in form]
        return t.Add(tuple(parts)) if len(parts) > 1 else parts[0]

    def oriented(self, form: Form, place: Place) -> Term:
        """The same, or the transpose of its transpose if that is shorter: (A ⊙ B)ᵀ."""
        row, column = place
        if column is None:
            return self.write(form, place)
        across = self.transposed(self.write(form, (column, row)))
        return across if row is None else _shorter(self.write(form, place), across)

    def transposed(self, term: Term) -> Term:
        if isinstance(term, t.MatrixProduct):
            return chained([self.transposed(link) for link in reversed(links(term))])
        if isinstance(term, t.Transpose):
            return term.operand
        return term if self.is_symmetric(term) else term.T

    def is_symmetric(self, term: Term) -> bool:
        if term not in self._symmetric:
            self._symmetric[term] = self._is_symmetric(term)
        return self._symmetric[term]

    def _is_symmetric(self, term: Term) -> bool:
        if term.shape[0] != term.shape[1]:
            return False
        match term:
            case t.Variable():
                return term.is_scalar or term.structure != "general"
            case t.Named(_, part) | t.Inverse(part) | t.Member(part):
                return self.is_symmetric(part)
            case _ if isinstance(term, _OPAQUE) and not _is_entrywise(term):
                return term.is_scalar
        row, column = dummies(term.shape, [term])
        return self._read(term, (row, column)) == self._read(term, (column, row))

    def _term(self, factors: Factors, number: Rational, place: Place, broadcasts: bool) -> Term:
        for atom, _ in factors:
            if is_guard(atom) and len(factors) > 1:
                value = self.write(
                    Form([(tuple(p for p in factors if p[0] != atom), number)]), place
                )
                condition = self._lifted_argument(condition_of(atom), place)
                return t.Cases(((value, condition),), ZERO)
        scalars = tuple(pair for pair in factors if _axes(pair[0], place) == NOWHERE)
        arrays = tuple(pair for pair in factors if pair not in scalars)
        is_symbol = all(length_of(atom) == 1 for atom, _ in scalars)
        is_bare = place == NOWHERE or (not arrays and broadcasts and is_symbol)
        size = abs(Fraction(number))
        above, below = self._powers(scalars, NOWHERE)
        above = [as_term(size.numerator)] * (size.numerator != 1) + above
        below = [as_term(size.denominator)] * (size.denominator != 1) + below
        if is_bare:
            term = _fraction(above, below)
        else:
            array = self._array(arrays, place)
            is_long = length_of(array) > (3 if isinstance(array, t.MatrixProduct) else 8)
            if below and (above or is_long or isinstance(below[-1], t.Number)):
                above, below = [_fraction(above, below)], []
            term = _fraction([*above, array], below)
        return t.Negation(term) if number < 0 else term

    def _array(self, factors: Factors, place: Place) -> Term:
        row, column = place
        deltas = [pair for pair in factors if is_delta(pair[0]) and _joins(pair[0], place)]
        down, both, across = (
            tuple(p for p in factors if _axes(p[0], place) == axes and p not in deltas)
            for axes in ((row, None), place, (None, column))
        )
        if column is None:
            return self._entrywise(factors, row)
        if row is None:
            return self.transposed(self._entrywise(factors, column))
        if not both and not deltas:
            right = self.transposed(self._entrywise(across, column))
            return chained([self._entrywise(down, row), right])
        middle = [self._hadamard(both + tuple(deltas), place)] if both else []
        left, right_ = (
            [t.Diagonal(self._entrywise(weights, axis))] if weights else []
            for weights, axis in ((down, row), (across, column))
        )
        return chained([*left, *middle, *right_] or [t.Identity(row.last)])  # type: ignore[attr-defined]

    def _entrywise(self, factors: Factors, axis: Any) -> Term:
        if not factors:
            return t.Ones((axis.last, ONE))
        return _fraction(*self._powers(factors, (axis, None)))

    def _hadamard(self, factors: Factors, place: Place) -> Term:
        direct, across = (_fraction(*self._powers(factors, at)) for at in (place, place[::-1]))
        return _shorter(direct, across.T)

    def _powers(self, factors: Factors, place: Place) -> tuple[list[Term], list[Term]]:
        """The factors above a fraction's bar, and those below it."""
        above: list[Term] = []
        below: list[Term] = []
        for atom, power in factors:
            base, size = self._lifted(atom, place), abs(power)
            if size == Fraction(1, 2):
                base = t.Apply("sqrt", (base,))
            elif size == 2 and None not in place and length_of(base) < 2:
                base = t.Multiply((base, base))  # A² would be taken for A A
            elif size != 1:
                base = base ** as_term(size)
            (above if power > 0 else below).append(base)
        return above, below

    def _lift(self, atom: Term, place: Place) -> Term:
        """The matrix of an atom that has all the indices of the place."""
        if isinstance(atom, t.Subscript):
            if is_delta(atom) and isinstance(atom.subscripts[1], t.Subscript):
                entry = t.Indicator(t.Relation("=", *atom.subscripts[::-1]))
                return entry if place == NOWHERE else _by_entries(entry, place)
            return self._lifted_entry(atom, place) or _by_entries(atom, place)
        if place == NOWHERE:
            return atom
        if isinstance(atom, t.Add | t.Multiply | t.Quotient | t.Negation):
            return self.write(self._read(atom, NOWHERE), place)
        if _is_entrywise(atom):
            lifted = atom.map_children(lambda part: self._lifted_argument(part, place))
        elif isinstance(atom, t.Reduce) and (
            atom.where is None or _axes(atom.where, place) == NOWHERE
        ):
            body = self._lifted_argument(atom.body, place)
            lifted = t.Reduce(atom.kind, body, atom.index, atom.where)
        else:
            return _by_entries(atom, place)
        return _by_entries(atom, place) if _has_new_array(lifted, atom) else lifted

    def _lifted_argument(self, part: Any, place: Place) -> Any:
        if isinstance(part, t.Function) or _axes(part, place) == NOWHERE:
            return part
        if isinstance(part, t.Condition):
            return part.map_children(lambda side: self._lifted_argument(side, place))
        return self.write(self._read(part, NOWHERE), place)

    def _lifted_entry(self, atom: t.Subscript, place: Place) -> Term | None:
        base, subscripts = atom.base, atom.subscripts
        fixed = [part for part in subscripts if part not in place]
        if any(_axes(part, place) != NOWHERE for part in (base, *fixed)):
            return None
        if not fixed:
            if len(present(place)) < len(subscripts):
                return t.Diagonal(base)
            return base if subscripts == present(place) else self.transposed(base)
        if place == NOWHERE:
            return atom
        first, *others = links(base if subscripts[0] in fixed else self.transposed(base))
        if others and isinstance(first, t.Variable | t.Named):
            return chained([self.transposed(chained(others)), first[fixed[0]]])
        return chained([first, *others])[fixed[0]]


def links(term: Term) -> list[Term]:
    """The factors of a matrix product."""
    if isinstance(term, t.MatrixProduct):
        return [*links(term.left), *links(term.right)]
    return [term]


def chained(factors: Sequence[Term]) -> Term:
    return reduce(matmul, (link for factor in factors for link in links(factor)))


def is_entrywise_in(form: Form, place: Place) -> bool:
    """Whether no term is a diagonal matrix or an outer product."""
    axes = [[_axes(atom, place) for atom, _ in factors] for factors, _ in form]
    is_whole = (place in each or set(each) <= {NOWHERE} for each in axes)
    return all(is_whole) and not any(isinstance(node, t.Identity) for node in walk(*form.atoms))


def _is_entrywise(term: Term) -> bool:
    if isinstance(term, t.Call):
        return all(part.is_scalar for part in (*term.function.parameters, term.function.body))
    return isinstance(term, t.Apply | t.Power | t.Indicator | t.Cases)


def _shorter(direct: Term, transposed: Term) -> Term:
    """On a tie, exp(Z)ᵀ is better than exp(Zᵀ), but Aᵀ B is better than (Bᵀ A)ᵀ."""
    options = [direct, transposed] if isinstance(direct, t.MatrixProduct) else [transposed, direct]
    return min(options, key=length_of)


def _axes(term: Term, place: Place) -> Place:
    row, column = (axis if axis in indices_of(term) else None for axis in place)
    return row, column


def _joins(entry: Any, place: Place) -> bool:
    return set(entry.subscripts) == set(place)


def _by_entries(atom: Term, place: Place) -> Term:
    return t.Array(atom, present(place))


def _has_new_array(lifted: Term, atom: Term) -> bool:
    return has_indexed_part(lifted) and length_of(lifted) >= length_of(t.Array(atom, ()))


def _fraction(above: Sequence[Term], below: Sequence[Term]) -> Term:
    top, bottom = (
        t.Multiply(tuple(part)) if len(part) > 1 else part[0] if part else ONE
        for part in (above, below)
    )
    return t.Quotient(top, bottom) if below else top
