"""Trade a term of the goal for the bound that a fact gives it, under sums too.

If F ≥ 0 and m ≥ 0, then G ≥ G - Σ m F. The weight m is chosen so that a term of F leaves G.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derivations.engine.algebra.inequalities.facts import Fact, Known, assignments
from derivations.engine.algebra.polynomial import (
    ZERO,
    Monomial,
    Polynomial,
    Position,
    fresh_positions,
    memoised,
)
from derivations.engine.algebra.rewriting import matches
from derivations.engine.algebra.sums import pulled_outward, total

Place = tuple[tuple[Position, Polynomial], ...]  # the values of a fact's general indices


@dataclass(frozen=True)
class Use:
    """A fact's `form`, times `weight`, summed `over` some indices."""

    fact: Fact
    form: Polynomial
    weight: Polynomial
    over: frozenset[Position]

    @property
    def total(self) -> Polynomial:
        return total(self.weight * self.form, self.over)


def uses(goal: Polynomial, fact: Fact, known: Known) -> Iterator[Use]:
    """The uses of a fact that each take one of its terms out of the goal. Weights are unchecked."""
    for head in fact.heads or filter(None, fact.form.terms):
        for place, coefficient in _coefficients(goal, head, fact.general, known.fixed).items():
            values = dict(place)
            over = frozenset().union(*(value.indices for value in values.values())) - known.fixed
            for others in assignments(fact.general - values.keys(), known.fixed | over):
                form = known.in_this_case(fact.form.substituted(values | others))
                yield Use(fact, form, coefficient / fact.form.terms[head], over)


@memoised
def _coefficients(
    goal: Polynomial, head: Monomial, general: frozenset[Position], fixed: frozenset[Position]
) -> dict[Place, Polynomial]:
    """For each place at which the goal has the term, what it is multiplied by there."""
    pattern = Polynomial({head: 1})
    kept = {index: index.polynomial for index in pattern.indices - general}
    moved = sorted(pattern.indices & general, key=lambda index: index.key)
    found: dict[Place, Polynomial] = {}
    for factors, number in goal:
        seen: dict[Place, Polynomial] = {}
        for body, bound in (Polynomial({factors: 1}), []), pulled_outward(factors, fixed):
            for target, scale in body:
                for match in matches([atom for atom, _ in head], target, kept):
                    image = pattern.substituted(match)
                    if len(image.terms) == 1 and set(image.leading) <= set(target):
                        rest = tuple(pair for pair in target if pair not in image.leading)
                        weight = Polynomial({rest: number * scale}) / image.terms[image.leading]
                        place = tuple((index, match[index]) for index in moved)
                        seen.setdefault(*_named_alike(place, weight, bound, fixed))
        for place, weight in seen.items():
            found[place] = found.get(place, ZERO) + weight
    return found


def _named_alike(
    place: Place, weight: Polynomial, bound: list[Position], fixed: frozenset[Position]
) -> tuple[Place, Polynomial]:
    """Sum out the indices that the place lacks, and name the others as in any other term."""
    own = list(dict.fromkeys(i for _, value in place for i in bound if i in value.indices))
    names = fresh_positions([index.size for index in own], fixed)
    renamed = tuple((index, value.renamed(own, names)) for index, value in place)
    return renamed, total(weight, set(bound) - set(own)).renamed(own, names)
