"""A semidefinite matrix is RᵀR for some R, and so is its inverse. That makes its forms squares."""

from __future__ import annotations

from collections.abc import Callable

from derivations.engine.algebra.entries import Entry, delta
from derivations.engine.algebra.functions import opaque
from derivations.engine.algebra.identities import vanishes
from derivations.engine.algebra.matrices import InverseEntry
from derivations.engine.algebra.normalise import normal_form
from derivations.engine.algebra.polynomial import ONE, Atom, Polynomial, Position, fresh_positions
from derivations.engine.algebra.powers import Base
from derivations.engine.algebra.sums import Total, total
from derivations.engine.notation.domains import POSITIVE
from derivations.engine.notation.terms import Variable

MARGIN = Entry(Variable("the least eigenvalue", domain=POSITIVE), [])
IsNonnegative = Callable[[Polynomial], bool]


def with_factors(
    form: Polynomial, fixed: frozenset[Position], is_nonnegative: IsNonnegative, strictly: bool
) -> Polynomial:
    """The form, with each entry of a semidefinite matrix written as Σₘ Rₘⱼ Rₘₖ.

    If `strictly`, a definite matrix is RᵀR + ε I, for some ε > 0.
    """

    def margin(entry: Atom | None, row: Polynomial, column: Polynomial) -> Polynomial:
        is_definite = isinstance(entry, Entry) and entry.variable.structure == "definite"
        return MARGIN.polynomial * delta(row, column) * int(strictly and is_definite)

    def changed(atom: Atom) -> Polynomial:
        if isinstance(atom, Total | Base):
            (inside,), bound = atom.opened(fixed)
            return atom.rebuild([with_factors(inside, fixed, is_nonnegative, strictly)], bound)
        if isinstance(atom, Entry) and "definite" in atom.variable.structure:
            size = normal_form(atom.variable.shape[0])
            *label, row, column = [*atom.arguments, *[ONE, ONE] * (size == ONE)]
            return _product(atom.head, label, [], size, row, column) + margin(atom, row, column)
        if isinstance(atom, InverseEntry):
            (matrix, row, column), bound = atom.opened(fixed)
            for sign in 1, -1:
                if _is_semidefinite(matrix * sign, bound, is_nonnegative):
                    entry = _product(matrix.outline, [matrix], bound, bound[0].size, row, column)
                    return entry * sign + margin(matrix.atom, row, column)
        return atom.polynomial

    return form.map_atoms(changed)


def _product(
    name: str,
    matrix: list[Polynomial],
    bound: list[Position],
    size: Polynomial,
    *places: Polynomial,
) -> Polynomial:
    taken = {*bound, *(index for part in (*matrix, *places) for index in part.indices)}
    (inner,) = fresh_positions([size], taken)
    row, column = (opaque(f"R {name}", [inner.polynomial, at, *matrix], bound) for at in places)
    return total(row * column, [inner])


def _is_semidefinite(
    matrix: Polynomial, bound: list[Position], is_nonnegative: IsNonnegative
) -> bool:
    row, column = (opaque("direction", [index.polynomial], []) for index in bound)
    is_symmetric = vanishes(matrix - matrix.renamed(bound, bound[::-1]))
    return is_symmetric and is_nonnegative(total(row * matrix * column, bound))
