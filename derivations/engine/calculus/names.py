"""Find an author's definitions inside a product, and put their names back.

With sᵢ = exp(zᵢ) / S, the product exp(zᵢ) exp(zⱼ) / S² is sᵢ sⱼ.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product as combinations

from derivations.engine.calculus.forms import Factors, Form, Rational, product, raised
from derivations.engine.calculus.subscripts import is_dummy, length_of, outline, renamed
from derivations.engine.notation.terms import Term


@dataclass(frozen=True)
class Abbreviation:
    """The product `pattern` equals `number` times `value`, at all values of their dummies."""

    pattern: Factors
    value: Factors
    number: Rational

    def reversed(self) -> Abbreviation:
        return Abbreviation(self.value, self.pattern, 1 / Fraction(self.number or 1))

    def instances(self, factors: Factors) -> Iterator[Abbreviation]:
        """This, with its dummies renamed in each way that puts its atoms among the factors."""
        atoms = dict(factors)
        if not {outline(atom) for atom, _ in self.pattern} <= set(map(outline, atoms)):
            return
        own = [index for index in product(self.pattern).indices if is_dummy(index)]
        offered = product(factors).indices
        choices = ([index for index in offered if index.last == old.last] for old in own)
        for choice in combinations(*choices):
            change = dict(zip(own, choice, strict=True))
            pattern, value = (
                tuple((renamed(atom, change), power) for atom, power in side)
                for side in (self.pattern, self.value)
            )
            if len(set(choice)) == len(own) and all(atom in atoms for atom, _ in pattern):
                yield Abbreviation(pattern, value, self.number)

    def applied(self, factors: Factors) -> Form | None:
        """The factors, with as many whole copies of the pattern replaced as they hold."""
        ratios = [Fraction(dict(factors)[atom]) / power for atom, power in self.pattern]
        copies = int(min(ratios, key=abs))
        if min(ratios) * max(ratios) < 0 or not copies or (copies < 0 and not self.number):
            return None
        changes = [*raised(self.pattern, -copies), *raised(self.value, copies)]
        return product([*factors, *changes], Fraction(self.number) ** copies)


class Names:
    def __init__(self) -> None:
        self.known: list[Abbreviation] = []
        self.products: list[tuple[list[Term], Term]] = []  # the factors, and what they come to

    def in_product(self, factors: list[Term]) -> list[Term] | None:
        """The factors of a matrix product, with one run of them replaced, if any is known."""
        for run, value in self.products:
            for start in range(len(factors) - len(run) + 1):
                if factors[start : start + len(run)] == run:
                    return [*factors[:start], value, *factors[start + len(run) :]]
        return None

    def add(self, meaning: Form, name: Form) -> None:
        """Both are single products. A name that is no shorter than its meaning is not used."""
        (pattern, scale), (value, number) = meaning.only, name.only
        is_determined = set(filter(is_dummy, name.indices)) <= set(meaning.indices)
        if is_determined and _length(value) < _length(pattern):
            self.known.append(Abbreviation(pattern, value, Fraction(number) / scale))

    def shortened(self, factors: Factors) -> Form:
        for abbreviation in self.known:
            for instance in abbreviation.instances(factors):
                result = instance.applied(factors)
                if result is not None:
                    shorter, number = result.only
                    return self.shortened(shorter) * number
        return Form([(factors, 1)])


def _length(factors: Factors) -> float:
    return sum(length_of(atom) for atom, _ in factors)
