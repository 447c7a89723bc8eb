"""Inverses and determinants of a matrix that is given by its entry at (row, column).

(Aᵀ)⁻¹ = (A⁻¹)ᵀ      (c A)⁻¹ = A⁻¹ / c      diag(d)⁻¹ = diag(1 / d)      det Aᵀ = det A
det(c A) = cⁿ det A, for c > 0
A matrix of small fixed size is expanded by cofactors. A⁻¹ A = I is applied in `rewriting`.
"""

from __future__ import annotations

from fractions import Fraction

from derivations.engine.algebra.entries import Delta, Entry, delta
from derivations.engine.algebra.factoring import divided, lowest_powers
from derivations.engine.algebra.functions import exp, log
from derivations.engine.algebra.intervals import POSITIVE_REALS
from derivations.engine.algebra.polynomial import (
    ONE,
    Atom,
    Factors,
    Polynomial,
    Position,
    add_all,
    canonical_positions,
    monomial,
)
from derivations.engine.algebra.powers import power
from derivations.engine.algebra.sums import fixed_range, total

_MAX_EXPANDED = 3


class InverseEntry(Atom):
    """Its arguments are the matrix, and the row and the column of the inverse."""

    is_total = False

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return inverse_entry(arguments[0], bound, arguments[1], arguments[2])


class Determinant(Atom):
    def __init__(self, matrix: Polynomial, bound: list[Position]) -> None:
        super().__init__("", (matrix,), bound)
        entry = matrix.atom
        is_whole = isinstance(entry, Entry) and set(entry.arguments[-2:]) == {
            i.polynomial for i in bound
        }
        if isinstance(entry, Entry) and is_whole and entry.variable.structure == "definite":
            self.bounds = POSITIVE_REALS

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return determinant(arguments[0], bound)


def inverse_entry(
    matrix: Polynomial, bound: list[Position], row: Polynomial, column: Polynomial
) -> Polynomial:
    if _is_diagonal(matrix, bound):
        return delta(row, column) * power(matrix.substituted(dict.fromkeys(bound, row)), -1)
    if entries := _written_out(matrix, bound):
        places = list(enumerate(fixed_range(bound[0])))
        adjugate = add_all(
            delta(row, down) * delta(column, across) * _cofactor(entries, c, r)
            for r, down in places
            for c, across in places
        )
        return adjugate * power(_expanded(entries), -1)
    common = _constant_factors(matrix, bound)
    matrix = divided(matrix, common)
    names = canonical_positions(bound, [matrix, row, column])
    choices = []
    for order, subscripts in ((names, [row, column]), (names[::-1], [column, row])):
        named = matrix.renamed(bound, order)
        scale = named.terms[named.leading]
        choices.append((InverseEntry("", [named / scale, *subscripts], names), scale))
    atom, scale = min(choices, key=lambda choice: choice[0].key)
    return atom.polynomial * power(monomial(common) * scale, -1)


def determinant(matrix: Polynomial, bound: list[Position]) -> Polynomial:
    if entries := _written_out(matrix, bound):
        return _expanded(entries)
    diagonal = matrix.renamed(bound[1:], bound[:1])
    if _is_diagonal(matrix, bound) and diagonal.bounds.is_positive:
        return exp(total(log(diagonal), bound[:1]))
    if not matrix:
        return matrix
    common = _constant_factors(matrix, bound)
    common = {atom: exponent for atom, exponent in common.items() if atom.bounds.is_positive}
    matrix = divided(matrix, common)
    scale = max(abs(Fraction(number)) for _, number in matrix)
    names = canonical_positions(bound, [matrix])
    choices = (matrix.renamed(bound, order) / scale for order in (names, names[::-1]))
    rest = Determinant(min(choices, key=lambda form: form.key), names).polynomial
    return rest * exp(bound[0].size * log(monomial(common) * scale))


def _constant_factors(matrix: Polynomial, bound: list[Position]) -> Factors:
    return {a: e for a, e in lowest_powers(matrix).items() if a.indices.isdisjoint(bound)}


def _is_diagonal(matrix: Polynomial, bound: list[Position]) -> bool:
    sides = {index.polynomial for index in bound}
    return all(
        any(isinstance(atom, Delta) and set(atom.arguments) == sides for atom, _ in factors)
        for factors, _ in matrix
    )


def _written_out(matrix: Polynomial, bound: list[Position]) -> list[list[Polynomial]]:
    values = fixed_range(bound[0])
    if len(values) > _MAX_EXPANDED:
        return []
    return [[matrix.substituted({bound[0]: r, bound[1]: c}) for c in values] for r in values]


def _expanded(entries: list[list[Polynomial]]) -> Polynomial:
    if not entries:
        return ONE
    return add_all(entry * _cofactor(entries, 0, place) for place, entry in enumerate(entries[0]))


def _cofactor(entries: list[list[Polynomial]], row: int, column: int) -> Polynomial:
    minor = [line[:column] + line[column + 1 :] for line in entries[:row] + entries[row + 1 :]]
    return _expanded(minor) * (-1) ** (row + column)
