"""A sign that follows by adding facts, or products of two, with non-negative weights.

Each monomial counts as an unknown of its own. The goal holds if its denial, with the facts, adds up
to 0 > 0. The weights come from the simplex method, in fractions.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations_with_replacement

from derivations.engine.algebra.grounds import Proof
from derivations.engine.algebra.inequalities.facts import Fact
from derivations.engine.algebra.polynomial import ONE, Monomial, Polynomial, add_all, memoised
from derivations.engine.limits import check_time

_MAX_MULTIPLIED, _MAX_TERMS = 9, 4


def by_combination(goal: Polynomial, strictly: bool, facts: Sequence[Fact]) -> Proof | None:
    """A proof that the goal is positive or, if not `strictly`, non-negative."""
    given = [Fact(-goal, not strictly), *facts]
    proof = _contradiction(given)
    if proof is not None:
        return proof
    # Products help with small side conditions, such as (1 - x) (1 + x) ≥ 0, and not with lemmas.
    small = [fact for fact in given if not fact.grounds and len(fact.form.terms) <= _MAX_TERMS]
    pairs = (pair for fact in small for factors in fact.form.terms for pair in factors)
    powers = dict.fromkeys(
        (atom, power % 1 or 1) for atom, power in pairs if power % 1 or not atom.bound
    )
    ends = (end for pair in powers for end in _ends((pair,)))
    factors = [*small, *ends][:_MAX_MULTIPLIED]
    products = [_product(a, b) for a, b in combinations_with_replacement(factors, 2)]
    return _contradiction([*given, *products]) if products else None


@memoised
def _product(first: Fact, second: Fact) -> Fact:
    return Fact(first.form * second.form, first.is_strict and second.is_strict)


@memoised
def _ends(factors: Monomial) -> list[Fact]:
    """What the bounds of a monomial say."""
    form = Polynomial({factors: 1})
    bounds = form.bounds
    ends = (1, bounds.lower, bounds.open_below), (-1, bounds.upper, bounds.open_above)
    finite = (end for end in ends if not math.isinf(end[1]))
    return [Fact((form - Fraction(end)) * sign, is_open) for sign, end, is_open in finite]


def _contradiction(facts: Sequence[Fact]) -> Proof | None:
    monomials = dict.fromkeys(factors for fact in facts for factors in fact.form.terms if factors)
    ends = (end for factors in monomials for end in _ends(factors))
    useful = _cancellable([*facts, *ends, Fact(ONE, is_strict=True)])
    if not any(fact.is_strict for fact in useful):
        return None
    monomials = dict.fromkeys(factors for fact in useful for factors in fact.form.terms)
    rows = [[Fraction(fact.form.terms.get(each, 0)) for fact in useful] for each in monomials]
    weights = _solved([*rows, [Fraction(fact.is_strict) for fact in useful]])
    used = [(useful[place], weight) for place, weight in weights.items() if weight > 0]
    # The sum is checked here, so the simplex method need not be trusted.
    if add_all(fact.form * weight for fact, weight in used):
        return None
    is_strict = any(fact.is_strict for fact, _ in used)
    return frozenset().union(*(fact.grounds for fact, _ in used)) if is_strict else None


def _cancellable(facts: list[Fact]) -> list[Fact]:
    """The facts each of whose terms occurs with the other sign too. Most often none is left."""
    signs: set[tuple[Monomial, bool]] = {(m, c > 0) for fact in facts for m, c in fact.form}
    kept = [fact for fact in facts if all((m, c < 0) in signs for m, c in fact.form)]
    return kept if len(kept) == len(facts) else _cancellable(kept)


def _solved(rows: list[list[Fraction]]) -> dict[int, Fraction]:
    """Non-negative weights that make the last row 1 and the others 0, if there are some."""
    table = [[*row, Fraction(row is rows[-1])] for row in rows]
    basis = [-1 - place for place in range(len(table))]  # the artificial ones, which leave first
    costs = [sum(column, Fraction(0)) for column in zip(*table, strict=True)]
    while costs[-1]:
        check_time()
        # Bland's rule: the first column that helps, and the first row that binds.
        column = next((place for place, cost in enumerate(costs[:-1]) if cost > 0), None)
        if column is None:
            return {}
        _, _, place = min(
            (row[-1] / row[column], basis[place], place)
            for place, row in enumerate(table)
            if row[column] > 0
        )
        pivot = [entry / table[place][column] for entry in table[place]]
        *table, costs = (
            [a - row[column] * b if b else a for a, b in zip(row, pivot, strict=True)]
            if row[column]
            else row
            for row in (*table, costs)
        )
        table[place], basis[place] = pivot, column
    return {column: row[-1] for column, row in zip(basis, table, strict=True) if column >= 0}
