"""The normal form: a polynomial, with rational coefficients and exponents, in atoms.

An atom is anything that cannot be multiplied out: an entry, an exponential, a sum. Every product is
reduced by the identities of its atoms, such as y² = 1, so that equal formulas meet in one form.
Each rule is an identity wherever its atoms are defined, so a form of zero is a proof.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache, reduce, singledispatch
from itertools import count
from operator import add, mul
from typing import TypeAlias

from derivations.engine.algebra.intervals import Interval, Rational, exactly
from derivations.engine.limits import LimitError, check_time

Monomial: TypeAlias = "tuple[tuple[Atom, Rational], ...]"
Factors: TypeAlias = "dict[Atom, Rational]"

MAX_TERMS = 20_000
MAX_EXPONENT = 1_000
memoised = lru_cache(maxsize=100_000)


class Atom:
    """An irreducible factor. Its indices in `bound` are in scope in all of its arguments."""

    values: tuple[Rational, ...] = ()  # both values of an atom that takes only two

    def __init__(
        self, label: str, arguments: Iterable[Polynomial] = (), bound: Iterable[Position] = ()
    ) -> None:
        self.label, self.arguments, self.bound = label, tuple(arguments), tuple(bound)
        self.head = type(self).__name__ + label
        inside = ",".join(argument.key for argument in self.arguments)
        self.key: str = f"{self.head}{''.join(index.key for index in self.bound)}({inside})"

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Atom) and self.key == other.key

    def __repr__(self) -> str:
        return self.key

    @cached_property
    def outline(self) -> str:
        """The key without the names of indices, so that renaming rarely changes an ordering."""
        return f"{self.head}({','.join(argument.outline for argument in self.arguments)})"

    @cached_property
    def rank(self) -> tuple[str, str]:
        return self.outline, self.key

    @cached_property
    def indices(self) -> frozenset[Position]:
        """The free indices."""
        inside = frozenset().union(*(argument.indices for argument in self.arguments))
        return inside.difference(self.bound)

    @cached_property
    def height(self) -> int:
        """How deeply binders are nested."""
        return max((argument.height for argument in self.arguments), default=0) + bool(self.bound)

    @cached_property
    def bounds(self) -> Interval:
        return Interval(self.values[0], self.values[1]) if self.values else Interval()

    @cached_property
    def is_total(self) -> bool:
        """Whether it is defined at all values of the variables."""
        return all(is_total(factors) for argument in self.arguments for factors, _ in argument)

    @cached_property
    def polynomial(self) -> Polynomial:
        return Polynomial({((self, 1),): 1})

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        """The normal form of this kind of atom with other arguments."""
        raise NotImplementedError

    def reduce(self, exponent: Rational, others: Factors) -> Polynomial | None:
        """Apply an identity to this atom's power times the other factors, if one applies."""
        if self.values and exponent >= 2:
            low, high = self.values
            square = self.polynomial * (low + high) - low * high
            return square * monomial({**others, self: exponent - 2})
        return None

    def opened(self, avoiding: Iterable[Position]) -> tuple[list[Polynomial], list[Position]]:
        """The arguments and bound indices, renamed apart from the free and the given indices."""
        fresh = fresh_positions([index.size for index in self.bound], {*avoiding, *self.indices})
        return [part.renamed(self.bound, fresh) for part in self.arguments], fresh


class Continuum(Atom):
    """What an integral's variable ranges over. It stands in place of an index's size."""

    def __init__(self, kind: str, members: Interval) -> None:
        super().__init__(f"{kind} {members.lower} {members.upper}")
        self.kind, self.members = kind, members

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return self.polynomial


class Position(Atom):
    """An index that runs from 1 to `size`, or the variable of an integral."""

    def __init__(self, name: str, size: Polynomial) -> None:
        super().__init__(f"<{name}>", (size,))
        self.size = size
        self.indices = frozenset((self,))
        self.outline = f"Position({size.key})"
        whole = size.atoms[0] if size.atoms else None
        self.bounds = whole.members if isinstance(whole, Continuum) else Interval(1)


class Polynomial:
    """A sum of reduced monomials. Immutable."""

    def __init__(self, terms: Mapping[Monomial, Rational]) -> None:
        self.terms = {factors: number for factors, number in terms.items() if number}
        if len(self.terms) > MAX_TERMS:
            raise LimitError(f"the expansion has more than {MAX_TERMS} terms")

    def _spelled(self, spell: Callable[[Atom], str], signed: bool) -> str:
        parts = (
            f"{number if signed else ''}" + "".join(sorted(f"*{spell(a)}^{e}" for a, e in factors))
            for factors, number in self.terms.items()
        )
        return "+".join(sorted(parts))

    @cached_property
    def key(self) -> str:
        return self._spelled(lambda atom: atom.key, signed=True)

    @cached_property
    def outline(self) -> str:
        return self._spelled(lambda atom: atom.outline, signed=False)

    @cached_property
    def atoms(self) -> list[Atom]:
        """The atoms at the top level, the highest in rank first."""
        found = {atom for factors in self.terms for atom, _ in factors}
        return sorted(found, key=lambda atom: atom.rank, reverse=True)

    @cached_property
    def indices(self) -> frozenset[Position]:
        return frozenset().union(*(atom.indices for atom in self.atoms))

    @cached_property
    def height(self) -> int:
        return max((atom.height for atom in self.atoms), default=0)

    @cached_property
    def leading(self) -> Monomial:
        """The greatest monomial in the lexicographic order of the atoms' ranks."""
        return max(self.terms, key=lambda factors: [dict(factors).get(a, 0) for a in self.atoms])

    @property
    def number(self) -> Rational | None:
        """The value, if this is a constant."""
        return None if self.atoms else self.terms.get((), 0)

    @property
    def atom(self) -> Atom | None:
        """The atom, if this is nothing more."""
        return self.atoms[0] if self.atoms and self == self.atoms[0].polynomial else None

    @cached_property
    def bounds(self) -> Interval:
        for atom in self.atoms:
            if atom.values and len(self.terms) > 1:
                low, high = (self.with_value(atom, value).bounds for value in atom.values)
                return low | high
        parts = (
            reduce(mul, (atom.bounds**power for atom, power in factors), exactly(number))
            for factors, number in self.terms.items()
        )
        return reduce(add, parts, exactly(0))

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return self.key

    def __iter__(self) -> Iterator[tuple[Monomial, Rational]]:
        return iter(self.terms.items())

    def __add__(self, other: Polynomial | Rational) -> Polynomial:
        return add_all((self, other if isinstance(other, Polynomial) else constant(other)))

    def __neg__(self) -> Polynomial:
        return self * -1

    def __sub__(self, other: Polynomial | Rational) -> Polynomial:
        return self + -other

    def __truediv__(self, number: Rational) -> Polynomial:
        return self * (1 / Fraction(number))

    def __mul__(self, other: Polynomial | Rational) -> Polynomial:
        if not isinstance(other, Polynomial):
            return Polynomial({factors: number * other for factors, number in self})
        return add_all(
            _times(mine, theirs) * (first * second)
            for mine, first in self
            for theirs, second in other
        )

    def __pow__(self, exponent: int) -> Polynomial:
        if exponent > MAX_EXPONENT:
            raise LimitError(f"an exponent is above {MAX_EXPONENT}")
        return multiply_all([self] * exponent)

    def with_value(self, atom: Atom, value: Rational) -> Polynomial:
        """Set a two-valued atom, which only ever occurs at the top level, to the first power."""
        return add_all(
            Polynomial({tuple(pair for pair in factors if pair[0] != atom): number})
            * (value if (atom, 1) in factors else 1)
            for factors, number in self
        )

    def map_atoms(self, change: Callable[[Atom], Polynomial]) -> Polynomial:
        """Replace each atom at the top level."""
        new = {atom: change(atom) for atom in self.atoms}
        changed = {atom for atom in new if new[atom].atom != atom}
        if not changed:
            return self
        return add_all(
            multiply_all(
                [Polynomial({tuple(pair for pair in factors if pair[0] not in changed): number})]
                + [raised(new[atom], exponent) for atom, exponent in factors if atom in changed]
            )
            for factors, number in self
        )

    def substituted(self, values: Mapping[Position, Polynomial]) -> Polynomial:
        """Replace free indices, all at once."""

        def change(atom: Atom) -> Polynomial:
            relevant = frozenset(pair for pair in values.items() if pair[0] in atom.indices)
            return _substituted(atom, relevant) if relevant else atom.polynomial

        return self.map_atoms(change)

    def renamed(self, old: Iterable[Position], new: Iterable[Position]) -> Polynomial:
        return self.substituted({a: b.polynomial for a, b in zip(old, new, strict=True)})


@singledispatch
def raised(form: object, exponent: Rational) -> Polynomial:
    """Any rational power. `powers` registers it, as it needs the atoms that are defined there."""
    raise TypeError(f"a {type(form).__name__} cannot be raised to a power")


def constant(number: Rational) -> Polynomial:
    return Polynomial({(): number})


ZERO, ONE = constant(0), constant(1)


def add_all(parts: Iterable[Polynomial]) -> Polynomial:
    terms: dict[Monomial, Rational] = {}
    for part in parts:
        check_time()
        for factors, number in part.terms.items():
            terms[factors] = terms.get(factors, 0) + number
    return Polynomial(terms)


def multiply_all(parts: Iterable[Polynomial]) -> Polynomial:
    listed = list(parts)
    return reduce(mul, listed) if listed else ONE


def merged(*products: Iterable[tuple[Atom, Rational]]) -> Factors:
    """The exponents of a product of monomials, before any identity is applied."""
    factors: Factors = {}
    for product in products:
        for atom, exponent in product:
            factors[atom] = factors.get(atom, 0) + exponent
    return {atom: exponent for atom, exponent in factors.items() if exponent}


def scaled(factors: Iterable[tuple[Atom, Rational]], by: Rational) -> Monomial:
    return tuple((atom, exponent * by) for atom, exponent in factors)


def is_total(factors: Iterable[tuple[Atom, Rational]]) -> bool:
    """Whether a product of powers is defined at all values of the variables."""
    return all(
        atom.is_total
        and (exponent >= 0 or atom.bounds.is_nonzero)
        and (exponent.denominator == 1 or atom.bounds.is_nonnegative)
        for atom, exponent in factors
    )


def monomial(factors: Factors) -> Polynomial:
    """The normal form of a product of powers of atoms."""
    pairs = (pair for pair in factors.items() if pair[1])
    return _reduced(tuple(sorted(pairs, key=lambda pair: pair[0].key)))


def coefficients(form: Polynomial, index: Position) -> dict[Rational, Polynomial] | None:
    """The coefficient of each power of the index, if it occurs in no other way."""
    if any(index in atom.indices and atom != index for atom in form.atoms):
        return None
    found: dict[Rational, dict[Monomial, Rational]] = {}
    for factors, number in form:
        rest = tuple(pair for pair in factors if pair[0] != index)
        found.setdefault(dict(factors).get(index, 0), {})[rest] = number
    return {degree: Polynomial(terms) for degree, terms in found.items()}


def fresh_positions(sizes: Iterable[Polynomial], avoiding: Iterable[Position]) -> list[Position]:
    taken = {index.label for index in avoiding}
    names = (f"%{number}" for number in count() if f"<%{number}>" not in taken)
    return [Position(name, size) for size, name in zip(sizes, names, strict=False)]


def canonical_positions(bound: Iterable[Position], scope: Iterable[Polynomial]) -> list[Position]:
    """Names for bound indices that depend only on how deeply binders nest inside this one."""
    height = max((part.height for part in scope), default=0)
    return [Position(f"#{height}.{place}", index.size) for place, index in enumerate(bound)]


def by_cases(build: Callable[..., Polynomial], *arguments: Polynomial) -> Polynomial | None:
    """f(y) = f(a) [y = a] + f(b) [y = b], if an argument has a two-valued atom y.

    This keeps such atoms out of functions, so y² = 1 and the {0, 1} coding need no special rules.
    """
    for atom in (atom for argument in arguments for atom in argument.atoms if atom.values):
        low, high = atom.values
        at_low, at_high = (
            build(*(argument.with_value(atom, value) for argument in arguments))
            for value in (low, high)
        )
        return at_low + (at_high - at_low) * (atom.polynomial - low) / (high - low)
    return None


@memoised
def _times(first: Monomial, second: Monomial) -> Polynomial:
    return monomial(merged(first, second))


@memoised
def _reduced(factors: Monomial) -> Polynomial:
    for atom, exponent in factors:
        result = atom.reduce(exponent, {a: e for a, e in factors if a is not atom})
        if result is not None:
            return result
    return Polynomial({factors: 1})


@memoised
def _substituted(atom: Atom, pairs: frozenset[tuple[Position, Polynomial]]) -> Polynomial:
    values = dict(pairs)
    if isinstance(atom, Position):
        return values[atom]
    incoming = [index for value in values.values() for index in value.indices]
    fresh = fresh_positions([index.size for index in atom.bound], [*incoming, *atom.indices])
    values.update((old, new.polynomial) for old, new in zip(atom.bound, fresh, strict=True))
    return atom.rebuild([argument.substituted(values) for argument in atom.arguments], fresh)
