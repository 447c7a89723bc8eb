"""A form as one sum, so that its sign can be sought term by term.

    Σᵢ aᵢ² Σₖ bₖ² - (Σᵢ aᵢ bᵢ)²  =  Σᵢ Σₖ (aᵢ bₖ - aₖ bᵢ)² / 2

A term with too few sums is spread over the others, by weights that add up to 1.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import TypeVar

from derivations.engine.algebra.entries import delta
from derivations.engine.algebra.polynomial import (
    Monomial,
    Polynomial,
    Position,
    add_all,
    fresh_positions,
    multiply_all,
)
from derivations.engine.algebra.powers import power
from derivations.engine.algebra.rewriting import Rule
from derivations.engine.algebra.sums import pulled_outward, total

Item = TypeVar("Item")
Weight = Callable[[Position, Sequence[Position]], Polynomial]  # at an index, beside those in use
_MAX_OPENED = 3


def summands(
    form: Polynomial, fixed: frozenset[Position], equations: Sequence[Rule]
) -> Iterator[tuple[Polynomial, list[Position]]]:
    """Ways to write the form as a sum: each is the summand, and the indices that it runs over."""
    for each in dict.fromkeys([form, *(_homogeneous(form, s) for s in shares_of(equations))]):
        yield from _summands(each, fixed, equations)


def _homogeneous(form: Polynomial, share: Polynomial) -> Polynomial:
    """The form, with each term raised to one degree in the shares by their sum, which is 1."""
    head, one = share.atoms[0].head, total(share, share.indices)

    def degree(factors: Monomial) -> int:
        body = pulled_outward(factors)[0]
        return int(sum(own for atom, own in body.leading if atom.head == head)) if body else 0

    top = max(map(degree, form.terms), default=0)
    return (
        add_all(Polynomial({m: c}) * one ** (top - degree(m)) for m, c in form)
        if top == 2
        else form
    )


def _summands(
    form: Polynomial, fixed: frozenset[Position], equations: Sequence[Rule]
) -> Iterator[tuple[Polynomial, list[Position]]]:
    terms = [(*pulled_outward(factors, fixed), number) for factors, number in form]
    places = [(row, index) for row, (_, bound, _) in enumerate(terms) for index in bound]
    alike = linked(places, lambda place: _roles(terms[place[0]][0], place[1]))
    by_size = linked(places, lambda place: [place[1].size])
    seen = set()
    for group in sorted(alike + by_size, key=len):
        opened = [[index for at, index in group if at == row] for row in range(len(terms))]
        size, count = group[0][1].size, max(map(len, opened))
        if count > _MAX_OPENED or any(index.size != size for _, index in group):
            continue
        common = fresh_positions([size] * count, fixed)
        for weight in _weights(size, fixed, equations):
            summand = add_all(
                _spread(total(body, set(bound) - set(own)), own, common, weight) * number
                for (body, bound, number), own in zip(terms, opened, strict=True)
            )
            if summand not in seen:
                seen.add(summand)
                yield summand, common


def linked(items: Iterable[Item], marks: Callable[[Item], Iterable[Hashable]]) -> list[list[Item]]:
    """The items in groups, so that two which share a mark are in the same one."""
    groups: list[tuple[set[Hashable], list[Item]]] = []
    for item in items:
        own = set(marks(item))
        joined = [group for group in groups if group[0] & own]
        groups = [group for group in groups if not group[0] & own]
        members = [member for _, listed in joined for member in listed]
        groups.append((own.union(*(shared for shared, _ in joined)), [*members, item]))
    return [members for _, members in groups]


def _roles(form: Polynomial, index: Position) -> Iterator[tuple[str, int]]:
    """Where an index stands, such as for the rows of A."""
    for atom in form.atoms:
        for place, argument in enumerate(atom.arguments if index in atom.indices else ()):
            if argument == index.polynomial:
                yield atom.head, place
            else:
                yield from _roles(argument, index)


def _weights(
    size: Polynomial, fixed: frozenset[Position], equations: Sequence[Rule]
) -> Iterator[Weight]:
    def evenly(index: Position, _: Sequence[Position]) -> Polynomial:
        return power(size, -1)

    def at_one_term(index: Position, used: Sequence[Position]) -> Polynomial:
        anchors = [*used, *sorted((i for i in fixed if i.size == size), key=lambda i: i.key)]
        return delta(index.polynomial, anchors[0].polynomial) if anchors else evenly(index, used)

    shares = [share for share in shares_of(equations) if _index_of(share).size == size]
    for chosen in [shares] * (len(shares) > 1) + [[share] for share in shares]:
        yield partial(_assumed, chosen)
    yield evenly
    yield at_one_term


def shares_of(equations: Sequence[Rule]) -> Iterator[Polynomial]:
    """The general term of each sum that is assumed to be a constant, over that constant."""
    for rule in equations:
        term, whole = Polynomial({rule.pattern: 1}), rule.replacement.number
        if whole and len(rule.bound) == 1 and term.indices == set(rule.bound):
            yield term / whole


def _index_of(share: Polynomial) -> Position:
    return next(iter(share.indices))


def _assumed(shares: list[Polynomial], index: Position, _: Sequence[Position]) -> Polynomial:
    return add_all(share.renamed([_index_of(share)], [index]) for share in shares) / len(shares)


def _spread(
    body: Polynomial, own: list[Position], common: list[Position], weight: Weight
) -> Polynomial:
    """A summand over `common`, symmetric in them, with the sum that `body` has over `own`."""
    choices = list(permutations(common, len(own)))
    return add_all(
        multiply_all([body.renamed(own, used), *(weight(i, used) for i in common if i not in used)])
        for used in choices
    ) / len(choices)
