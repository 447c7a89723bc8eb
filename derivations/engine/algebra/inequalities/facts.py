"""What is known at one point of a search for a sign."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product

from derivations.engine.algebra.grounds import BY_ALGEBRA, Proof
from derivations.engine.algebra.polynomial import Atom, Monomial, Polynomial, Position, memoised
from derivations.engine.algebra.rewriting import instances


@dataclass(frozen=True)
class Fact:
    """`form ≥ 0`, or `form > 0` if it is strict, at all values of the `general` indices."""

    form: Polynomial
    is_strict: bool = False
    general: frozenset[Position] = frozenset()
    grounds: Proof = BY_ALGEBRA
    heads: tuple[Monomial, ...] = ()  # the terms that it is meant to bound, if not all


@dataclass(frozen=True)
class Known:
    """The facts, the indices that are held fixed, and the atoms that a case has settled."""

    facts: tuple[Fact, ...]
    fixed: frozenset[Position]
    settled: tuple[tuple[Atom, Polynomial], ...] = ()

    def fixing(self, indices: Iterable[Position]) -> Known:
        return replace(self, fixed=self.fixed.union(indices))

    def assuming(self, fact: Fact) -> Known:
        return replace(self, facts=(*self.facts, fact))

    def given(self, atom: Atom, value: Polynomial, *facts: Fact) -> Known:
        """The case in which the atom has this value."""
        return Known((*self.facts, *facts), self.fixed, (*self.settled, (atom, value)))

    def in_this_case(self, form: Polynomial) -> Polynomial:
        values = dict(self.settled)
        return form.map_atoms(lambda atom: values.get(atom, atom.polynomial))

    def particular(self, goal: Polynomial) -> list[Fact]:
        """The facts at the fixed indices, and at the subscripts that the goal has."""
        found: dict[Fact, None] = {}
        for fact in self.facts:
            forms = _at_fixed(fact.form, fact.general, self.fixed)
            if fact.general and fact.general == fact.form.indices:
                forms = (*forms, *instances(fact.form, goal))
            for form in map(self.in_this_case, forms):
                found[Fact(form, fact.is_strict, grounds=fact.grounds)] = None
        return list(found)


def assignments(
    indices: Iterable[Position], available: Iterable[Position]
) -> Iterator[dict[Position, Polynomial]]:
    """Each way to give the indices values among the available ones of the same range."""
    listed, others = (sorted(group, key=lambda index: index.key) for group in (indices, available))
    choices = [[each.polynomial for each in others if each.size == own.size] for own in listed]
    return (dict(zip(listed, choice, strict=True)) for choice in product(*choices))


@memoised
def _at_fixed(
    form: Polynomial, general: frozenset[Position], fixed: frozenset[Position]
) -> tuple[Polynomial, ...]:
    return tuple(map(form.substituted, assignments(general, fixed)))
