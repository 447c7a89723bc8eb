"""Sums of symbolic length.

A sum is taken term by term. In each term, inner sums are pulled outward, deltas are contracted,
and factors that the indices do not reach are taken out. What is left is one connected sum, whose
indices are named in a way that depends on neither their old names nor their order.

    Σᵢ c aᵢ = c Σᵢ aᵢ        Σᵢ 1 = n        Σᵢ δ[i, k] aᵢ = aₖ        Σᵢ Σₖ = Σₖ Σᵢ
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, permutations, product

from derivations.engine.algebra.entries import Delta
from derivations.engine.algebra.intervals import Interval
from derivations.engine.algebra.polynomial import (
    Atom,
    Monomial,
    Polynomial,
    Position,
    add_all,
    canonical_positions,
    memoised,
    monomial,
    multiply_all,
)
from derivations.engine.algebra.powers import Base
from derivations.engine.algebra.series import closed_form

MAX_WRITTEN_OUT = 8


class Total(Atom):
    """The sum of one monomial over its bound indices."""

    def __init__(self, body: Polynomial, bound: list[Position]) -> None:
        super().__init__("", (body,), bound)
        self.bounds = body.bounds * Interval(1)

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return total(arguments[0], bound)


def fixed_range(index: Position) -> list[Polynomial]:
    """The values of an index whose range is short enough to write out; otherwise none."""
    size = index.size.number
    values = range(1, int(size) + 1) if size is not None and size <= MAX_WRITTEN_OUT else ()
    return [Polynomial({(): value}) for value in values]


def total(body: Polynomial, over: Iterable[Position]) -> Polynomial:
    """The sum of `body` over all values of the indices."""
    indices = frozenset(over)
    if not indices:
        return body
    return add_all(_total(factors, indices) * number for factors, number in body)


def pulled_outward(
    factors: Monomial,
    avoiding: Iterable[Position] = (),
    reached_by: Iterable[Position] | None = None,
) -> tuple[Polynomial, list[Position]]:
    """A product of sums as the body and the indices of one sum.

    With `reached_by`, only the sums that depend on one of those indices are taken.
    """
    taken = {*avoiding, *(index for atom, _ in factors for index in atom.indices)}
    bound: list[Position] = []
    kept, bodies = {}, []
    for atom, power in factors:
        is_reached = reached_by is None or not atom.indices.isdisjoint(reached_by)
        if isinstance(atom, Total) and power > 0 and power.denominator == 1 and is_reached:
            for _ in range(int(power)):
                (body,), fresh = atom.opened([*taken, *bound])
                bodies.append(body)
                bound += fresh
        else:
            kept[atom] = power
    return multiply_all([monomial(kept), *bodies]), bound


@memoised
def _total(factors: Monomial, indices: frozenset[Position]) -> Polynomial:
    body, inner = pulled_outward(factors, indices, indices)
    if inner:
        return total(body, [*indices, *inner])
    for index in sorted(indices, key=lambda index: index.key):
        if values := _contraction(factors, index) or fixed_range(index):
            return total(add_all(body.substituted({index: v}) for v in values), indices - {index})
    parts = [monomial({a: e for a, e in factors if a.indices.isdisjoint(indices)})]
    for group in _connected(factors, indices):
        reached = tuple(pair for pair in factors if not pair[0].indices.isdisjoint(group))
        parts.append(_connected_total(reached, group))
    return multiply_all(parts)


def _contraction(factors: Monomial, index: Position) -> list[Polynomial]:
    """The one value of `index` that a delta allows, if there is such a delta."""
    for atom, _ in factors:
        if isinstance(atom, Delta):
            for side, other in permutations(atom.arguments):
                if side.atom == index and index not in other.indices:
                    return [other]
    return []


def _connected(factors: Monomial, indices: frozenset[Position]) -> list[frozenset[Position]]:
    groups = [frozenset((index,)) for index in indices]
    for atom, _ in factors:
        linked = [group for group in groups if group & atom.indices]
        if len(linked) > 1:
            groups = [group for group in groups if group not in linked]
            groups.append(frozenset().union(*linked))
    return groups


def _connected_total(factors: Monomial, indices: frozenset[Position]) -> Polynomial:
    body = Polynomial({factors: 1})
    if len(indices) == 1:
        closed = closed_form(factors, *indices)
    else:
        closed = _cancelled_against_denominator(factors, indices)
    if closed is not None:
        return closed
    orders = list(_candidate_orders(factors, indices))
    names = canonical_positions(orders[0], [body])
    named = min((body.renamed(order, names) for order in orders), key=lambda form: form.key)
    return add_all(
        Total(Polynomial({part: 1}), names).polynomial * number for part, number in named
    )


def _candidate_orders(factors: Monomial, indices: Iterable[Position]) -> Iterator[list[Position]]:
    """The indices sorted by how they are used, with every order of those that are used alike."""

    def usage(index: Position) -> str:
        uses = (f"{atom.outline}^{power}" for atom, power in factors if index in atom.indices)
        return index.outline + "".join(sorted(uses))

    alike = [list(group) for _, group in groupby(sorted(indices, key=usage), key=usage)]
    for choice in product(*map(permutations, alike)):
        yield list(chain.from_iterable(choice))


def _cancelled_against_denominator(
    factors: Monomial, indices: frozenset[Position]
) -> Polynomial | None:
    """Σᵢ Σₖ fᵢ eᵢₖ / Σₘ eᵢₘ = Σᵢ fᵢ: take one inner sum first, if a denominator absorbs it."""
    below = [atom for atom, power in factors if power < 0]
    below += [part for atom in below if isinstance(atom, Base) for part in atom.form.atoms]
    if not any(isinstance(atom, Total) for atom in below):
        return None
    for index in sorted(indices, key=lambda index: index.key):
        result = _total(factors, frozenset((index,)))
        if not any(pulled_outward(part, indices, indices)[1] for part, _ in result):
            return total(result, indices - {index})
    return None
