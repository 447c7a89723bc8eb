"""Decide that a normal form is zero, where the normal form alone does not show it."""

from __future__ import annotations

from collections import Counter
from itertools import chain, permutations, product

from derivations.engine.algebra.entries import Delta
from derivations.engine.algebra.factoring import divided, lowest_powers
from derivations.engine.algebra.intervals import Rational
from derivations.engine.algebra.polynomial import (
    Monomial,
    Polynomial,
    Position,
    add_all,
    fresh_positions,
    memoised,
    multiply_all,
)
from derivations.engine.algebra.powers import power
from derivations.engine.algebra.steps import IsZero
from derivations.engine.algebra.sums import fixed_range, pulled_outward

_MAX_SYMMETRISED = 4


@memoised
def vanishes(form: Polynomial) -> bool:
    """Whether the form is zero for all sizes, at all values of its variables and indices."""
    for index in sorted(form.indices, key=lambda index: index.key):
        if values := fixed_range(index):
            return all(vanishes(form.substituted({index: value})) for value in values)
    if _cancels(form):
        return True
    # Sums of one monomial each can cancel without being equal: Σ 1/(1 - v) + Σ 1/(1 + v) is
    # 2 Σ 1/(1 - v²). A common denominator inside one sum shows it.
    has_cases = any(isinstance(atom, IsZero | Delta) for atom in form.atoms)
    summand = _common_summand(form if has_cases else numerator(form))
    return summand is not None and _cancels(summand)


def numerator(form: Polynomial) -> Polynomial:
    """The form times its denominators, which is zero only if the form is."""
    below = {atom: exponent for atom, exponent in lowest_powers(form).items() if exponent < 0}
    return numerator(divided(form, below)) if below else form


def _cancels(form: Polynomial) -> bool:
    """Whether the form is zero over a common denominator.

    Each case is taken alone, or multiplying by P would erase the case P = 0, where a guard may
    keep the form defined.
    """
    cases: dict[Monomial, dict[Monomial, Rational]] = {}
    for factors, number in form:
        case = tuple(pair for pair in factors if pair[0].values)
        cases.setdefault(case, {})[tuple(pair for pair in factors if pair not in case)] = number
    return not any(numerator(Polynomial(terms)) for terms in cases.values())


def _common_summand(form: Polynomial) -> Polynomial | None:
    """The form as one sum: its summand, made symmetric in the indices that share a range."""
    terms = [(*pulled_outward(factors, form.indices), number) for factors, number in form]
    needed: Counter[Polynomial] = Counter()
    for _, bound, _ in terms:
        needed |= Counter(index.size for index in bound)
    if not 0 < needed.total() <= _MAX_SYMMETRISED:
        return None
    common = fresh_positions(needed.elements(), form.indices)
    return add_all(_averaged(body, bound, common) * number for body, bound, number in terms)


def _averaged(body: Polynomial, bound: list[Position], common: list[Position]) -> Polynomial:
    """A summand over `common` with the same sum as `body` has over `bound`."""
    sizes = list(dict.fromkeys(index.size for index in common))
    own = [[index for index in bound if index.size == size] for size in sizes]
    available = [[index for index in common if index.size == size] for size in sizes]
    choices = list(product(*(permutations(a, len(b)) for a, b in zip(available, own, strict=True))))
    mean = add_all(body.renamed(chain(*own), chain(*choice)) for choice in choices) / len(choices)
    unused = zip(sizes, own, available, strict=True)
    return multiply_all([mean, *(power(size, len(b) - len(a)) for size, b, a in unused)])
