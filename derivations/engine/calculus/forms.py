"""One entry of a formula, as a polynomial whose atoms are scalar terms.

An atom is an entry of a name or of a matrix product, a function's value, or a whole bracket. No
bracket is opened unless that is asked for, so a form keeps the shape that its author gave it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from derivations.engine.calculus.subscripts import indices_of, rank, renamed
from derivations.engine.limits import check_time
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import substitute
from derivations.engine.notation.terms import Term

Rational: TypeAlias = int | Fraction
Factors: TypeAlias = tuple[tuple[Term, Rational], ...]  # atoms and their powers, in order of rank


class Form:
    """A sum of numbers times products of atoms. Its terms stay in the order that they came in."""

    def __init__(self, terms: Iterable[tuple[Factors, Rational]] = ()) -> None:
        check_time()
        collected: dict[Factors, Rational] = {}
        for factors, number in terms:
            collected[factors] = collected.get(factors, 0) + number
        self.terms = {factors: _plain(number) for factors, number in collected.items() if number}

    def __iter__(self) -> Iterator[tuple[Factors, Rational]]:
        return iter(self.terms.items())

    def __len__(self) -> int:
        return len(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __add__(self, other: Form) -> Form:
        return Form([*self, *other])

    def __sub__(self, other: Form) -> Form:
        return self + other * -1

    def __mul__(self, other: Form | Rational) -> Form:
        if not isinstance(other, Form):
            return Form((factors, number * other) for factors, number in self)
        return Form((merged([*f, *g]), a * b) for f, a in self for g, b in other)

    @cached_property
    def atoms(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(atom for factors in self.terms for atom, _ in factors))

    @cached_property
    def indices(self) -> tuple[t.Index, ...]:
        return tuple(dict.fromkeys(index for atom in self.atoms for index in indices_of(atom)))

    @property
    def only(self) -> tuple[Factors, Rational]:
        """The factors and the number of a form that has one term, or none."""
        (term,) = self.terms.items() or [((), 0)]
        return term


def merged(pairs: Iterable[tuple[Term, Rational]]) -> Factors:
    powers: dict[Term, Rational] = {}
    for atom, power in pairs:
        powers[atom] = powers.get(atom, 0) + power
    kept = ((a, 1 if p > 1 and is_zero_or_one(a) else _plain(p)) for a, p in powers.items() if p)
    return tuple(sorted(kept, key=lambda pair: rank(pair[0])))


def _plain(number: Rational) -> Rational:
    """Whole numbers are added and hashed many times faster than fractions."""
    return number.numerator if number.denominator == 1 else number


def product(pairs: Iterable[tuple[Term, Rational]], number: Rational = 1) -> Form:
    return Form([(merged(pairs), number)])


def constant(number: Rational) -> Form:
    return Form([((), number)])


def single(atom: Term) -> Form:
    return product([(atom, 1)])


def total(forms: Iterable[Form]) -> Form:
    return Form(term for form in forms for term in form)


def raised(factors: Factors, exponent: Rational) -> Factors:
    return tuple((atom, power * exponent) for atom, power in factors)


def delta(first: Any, second: Any) -> Form:
    """1 if two subscripts are equal, and otherwise 0. One of them must be an index or a label."""
    if first == second:
        return constant(1)
    if isinstance(first, t.Number) and isinstance(second, t.Number):
        return Form()
    kept, other = sorted((first, second), key=_precedence)
    ranged = next(side for side in (other, kept) if not isinstance(side, t.Number))
    return single(t.Identity(_size(ranged))[kept, other])


def is_delta(atom: Term) -> bool:
    return isinstance(atom, t.Subscript) and isinstance(atom.base, t.Identity)


def guard(condition: t.Condition) -> Term:
    """The condition of a sum whose other terms may be undefined. Zero times those would not do."""
    return t.Cases(((t.ONE, condition),), t.ZERO)


def is_guard(atom: Term) -> bool:
    return isinstance(atom, t.Cases) and atom == guard(condition_of(atom))


def condition_of(guard: Any) -> t.Condition:
    return guard.branches[0][1]


def is_zero_or_one(atom: Term) -> bool:
    return is_delta(atom) or is_guard(atom) or isinstance(atom, t.Indicator)


def use_of_delta(factors: Factors) -> Mapping[Term, Term] | None:
    """A replacement that δᵢₖ f(k) = δᵢₖ f(i) allows, and that the factors have not had yet."""
    for atom, _ in factors:
        if is_delta(atom):
            kept, other = atom.subscripts  # type: ignore[attr-defined]
            change = {other: kept}
            if any(part != atom and replaced(part, change) != part for part, _ in factors):
                return {atom: atom, **change}
    return None


def replaced(atom: Term, change: Mapping[Term, Term]) -> Term:
    """The atom with other subscripts. A class label, such as yᵢ, can be replaced too."""
    if atom in change and is_delta(atom):
        return atom
    change = {old: new for old, new in change.items() if not is_delta(old)}
    if all(isinstance(old, t.Index) for old in change):
        return renamed(atom, change)
    return substitute(atom, change)


def _precedence(subscript: Term) -> tuple[int, Any]:
    """Numbers, then the author's indices, then dummies, then class labels."""
    if isinstance(subscript, t.Index):
        return 1 + subscript.name.startswith("#"), subscript.name
    return (0 if isinstance(subscript, t.Number) else 3), rank(subscript)


def _size(subscript: Any) -> Term:
    if isinstance(subscript, t.Index):
        return subscript.last
    label: Any = subscript.base if isinstance(subscript, t.Subscript) else subscript
    return label.domain.classes
