"""The moments of a normal vector, and of repeated draws.

E[x₁ x₂ x₃ x₄] = Σ₁₂ Σ₃₄ + Σ₁₃ Σ₂₄ + Σ₁₄ Σ₂₃, for centred normal x (Isserlis's theorem)
E[f(x) exp(L)] = exp(E[L²] / 2) E f(x + E[x L]), for L linear in such an x
E[f(xᵢ) g(xₖ)] = δᵢₖ E[f g] + (1 - δᵢₖ) E f E g, for independent draws from one law
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from derivations.engine.algebra.entries import Entry, delta
from derivations.engine.algebra.functions import Exp, exp
from derivations.engine.algebra.intervals import Interval
from derivations.engine.algebra.polynomial import (
    ONE,
    Atom,
    Continuum,
    Monomial,
    Polynomial,
    Position,
    add_all,
    fresh_positions,
    multiply_all,
)
from derivations.engine.algebra.sums import pulled_outward

_MAX_DEGREE, _MAX_COPIES = 8, 4


class Copy(Atom):
    """One of several independent draws: its arguments are the outcome of all, and its place."""

    def __init__(self, arguments: list[Polynomial]) -> None:
        super().__init__("", arguments)
        outcome = arguments[0].atom
        assert isinstance(outcome, Position) and isinstance(outcome.size.atom, Continuum)
        if outcome.size.atom.kind == "copies bernoulli":
            self.values, self.bounds = (0, 1), Interval(0, 1)

    def rebuild(self, arguments: list[Polynomial], bound: list[Position]) -> Polynomial:
        return Copy(arguments).polynomial


def by_isserlis(
    factors: Monomial, outcome: Position, covariance: Polynomial, places: Sequence[Position]
) -> Polynomial | None:
    """The mean of a product of entries of centred normal noise."""
    subscripts = []
    for atom, exponent in factors:
        is_noise = isinstance(atom, Entry) and atom.arguments[0] == outcome.polynomial
        if not is_noise or exponent not in range(_MAX_DEGREE + 1):
            return None
        subscripts += [atom.arguments[1]] * int(exponent)
    if len(subscripts) > _MAX_DEGREE or any(outcome in part.indices for part in subscripts):
        return None

    def paired(rest: list[Polynomial]) -> Polynomial:
        pairings = (
            covariance.substituted({places[0]: rest[0], places[1]: rest[other]})
            * paired(rest[1:other] + rest[other + 1 :])
            for other in range(1, len(rest))
        )
        return add_all(pairings) if rest else ONE

    return paired(subscripts)


def by_tilting(
    factors: Monomial, outcome: Position, mean: Callable[[Polynomial], Polynomial]
) -> Polynomial | None:
    """The mean of entries of centred normal noise, times the exponential of a linear form in it."""

    def is_noise(atom: Atom) -> bool:
        if not isinstance(atom, Entry) or atom.arguments[0] != outcome.polynomial:
            return False
        return outcome not in atom.arguments[1].indices

    def is_linear(term: Monomial) -> bool:
        return [(is_noise(atom), own) for atom, own in term if outcome in atom.indices] == [
            (True, 1)
        ]

    others = [(atom, own) for atom, own in factors if not isinstance(atom, Exp)]
    exponent = add_all(atom.arguments[0] * own for atom, own in factors if isinstance(atom, Exp))
    summands = (term for part, _ in exponent for term, _ in pulled_outward(part, [outcome])[0])
    is_polynomial = all(is_noise(atom) and own in range(_MAX_DEGREE) for atom, own in others)
    if not (exponent and is_polynomial and all(map(is_linear, summands))):
        return None
    shifted = ((a.polynomial + mean(a.polynomial * exponent)) ** int(own) for a, own in others)
    return exp(mean(exponent**2) / 2) * mean(multiply_all(shifted))


def by_independence(
    factors: Monomial,
    outcomes: Position,
    single: Polynomial,
    mean: Callable[[Polynomial, Position], Polynomial],
    avoiding: Iterable[Position],
) -> Polynomial | None:
    """The mean over all the draws, from the `mean` over one, whose range is `single`.

    Each factor must depend on one draw alone, so that the order of the means cannot matter.
    """
    used = [(atom, set(_copies(atom, outcomes))) for atom, _ in factors]
    if any(len(own) != 1 or not min(own, key=repr).indices <= atom.indices for atom, own in used):
        return None
    copies = sorted(set().union(*(own for _, own in used)), key=repr)
    body = Polynomial({factors: 1})
    if len(copies) > _MAX_COPIES or any(outcomes in copy.arguments[1].indices for copy in copies):
        return None
    fresh = fresh_positions([single] * len(copies), [*avoiding, *body.indices])

    def assigned(form: Polynomial, done: int, distinct: list[int]) -> Polynomial:
        """Each copy in turn is either the same draw as an earlier one, or a new draw."""
        if done == len(copies):
            for place in distinct:
                form = mean(form, fresh[place])
            return form
        copy = copies[done]
        is_same = [delta(copy.arguments[1], copies[place].arguments[1]) for place in distinct]
        choices = [(holds, place, distinct) for holds, place in zip(is_same, distinct, strict=True)]
        choices.append((multiply_all(ONE - holds for holds in is_same), done, [*distinct, done]))
        return add_all(
            holds * assigned(_replaced(form, copy, fresh[place]), done + 1, kept)
            for holds, place, kept in choices
            if holds
        )

    return assigned(body, 0, [])


def _copies(atom: Atom, outcomes: Position) -> Iterator[Copy]:
    if isinstance(atom, Copy) and atom.arguments[0] == outcomes.polynomial:
        yield atom
    elif outcomes in atom.indices:
        for argument in atom.arguments:
            for inner in argument.atoms:
                yield from _copies(inner, outcomes)


def _replaced(form: Polynomial, copy: Copy, outcome: Position) -> Polynomial:
    def change(atom: Atom) -> Polynomial:
        if atom == copy:
            return outcome.polynomial
        if copy.key not in atom.key:
            return atom.polynomial
        arguments, bound = atom.opened([outcome])
        return atom.rebuild([_replaced(part, copy, outcome) for part in arguments], bound)

    return form.map_atoms(change)
