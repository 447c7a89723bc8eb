"""Use an equation, such as Σᵢ aᵢ yᵢ = 0 or A⁻¹ A = I, wherever one of its terms occurs.

The term may occur under any names of indices, and inside a larger sum.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from derivations.engine.algebra.entries import Entry, delta
from derivations.engine.algebra.matrices import InverseEntry, inverse_entry
from derivations.engine.algebra.polynomial import (
    Atom,
    Monomial,
    Polynomial,
    Position,
    add_all,
    fresh_positions,
    memoised,
    merged,
    monomial,
    scaled,
)
from derivations.engine.algebra.powers import Base, power
from derivations.engine.algebra.sums import Total, pulled_outward, total

Assignment = dict[Position, Polynomial]


@dataclass(frozen=True)
class Rule:
    """The sum of `pattern` over `bound` equals `replacement`, whatever the free indices."""

    pattern: Monomial
    bound: tuple[Position, ...]
    replacement: Polynomial


def solved_for(zero: Polynomial, preferred: Collection[Monomial] = ()) -> list[Rule]:
    """The equation `zero = 0` as a rule for its largest term, one of `preferred` if possible."""

    def priority(factors: Monomial) -> tuple[bool, int, int, str]:
        key = Polynomial({factors: 1}).key
        # An inverse binds indices too, but a rule for it alone would apply to its own result.
        summed = sum(len(atom.bound) for atom, _ in factors if isinstance(atom, Total))
        return factors in preferred, summed, len(key), key

    ordered = [
        _without_units(each, zero) for each in sorted(zero.terms, key=priority, reverse=True)
    ]
    # A rule for a term that is part of another term would apply to its own result.
    for factors, equation in sorted(ordered, key=lambda pair: _is_entangled(*pair)):
        term = Polynomial({factors: 1})
        body, bound = pulled_outward(factors)
        is_usable = all(e > 0 for _, e in factors) and list(body.terms.values()) == [1]
        if factors and is_usable and term.indices == equation.indices:
            return [Rule(body.leading, tuple(bound), term - equation / equation.terms[factors])]
    return []


def _without_units(factors: Monomial, zero: Polynomial) -> tuple[Monomial, Polynomial]:
    """Divide the equation by a term's nonzero factors, so that a s = 0 gives s = 0 when a > 0."""
    units = {a: e for a, e in factors if a.bounds.is_nonzero or (a.values and 0 not in a.values)}
    rest = tuple(pair for pair in factors if pair[0] not in units)
    divided = zero * power(monomial(units), -1)
    fits = rest in divided.terms and Polynomial({rest: 1}).indices == divided.indices
    fits = fits and not _is_entangled(rest, divided)
    return (rest, divided) if rest and fits else (factors, zero)


def _is_entangled(factors: Monomial, zero: Polynomial) -> bool:
    return any(set(factors) < set(other) for other in zero.terms)


def isolated_entries(zero: Polynomial) -> list[Monomial]:
    """The terms that are one entry of a variable which the equation mentions nowhere else."""
    return [
        ((atom, 1),)
        for atom in zero.atoms
        if isinstance(atom, Entry)
        and ((atom, 1),) in zero.terms
        and zero.key.count(atom.head + "(") == 1
        and atom.indices == zero.indices
        and not atom.variable.domain.integer
    ]


@memoised
def rewrite(form: Polynomial, rules: tuple[Rule, ...] = ()) -> Polynomial:
    """Apply the rules, and those of any inverse, until none applies."""
    form = form.map_atoms(lambda atom: _rewrite_inside(atom, rules))
    return add_all(_rewrite_monomial(factors, rules) * number for factors, number in form)


def _rewrite_inside(atom: Atom, rules: tuple[Rule, ...]) -> Polynomial:
    if isinstance(atom, Position) or not (rules or InverseEntry.__name__ in atom.key):
        return atom.polynomial
    arguments, bound = atom.opened(())
    rewritten = [rewrite(argument, rules) for argument in arguments]
    return atom.polynomial if rewritten == arguments else atom.rebuild(rewritten, bound)


def _rewrite_monomial(factors: Monomial, rules: tuple[Rule, ...]) -> Polynomial:
    term = Polynomial({factors: 1})
    if not (rules or InverseEntry.__name__ in term.key):
        return term
    body, bound = pulled_outward(factors)
    inverses = [rule for atom in body.atoms for rule in _inverse_rules(atom)]
    for rule in (*rules, *inverses):
        for target, number in body:
            result = _applied(rule, target, bound)
            if result is not None:
                others = total(body - Polynomial({target: number}), bound)
                return rewrite(result * number + others, rules)
    # A sum in a denominator, or under a root, is not pulled outward: rewrite it on its own.
    if kept := [atom for atom in body.atoms if isinstance(atom, Total)]:
        alone = term.map_atoms(
            lambda a: _rewrite_monomial(((a, 1),), rules) if a in kept else a.polynomial
        )
        return alone if alone == term else rewrite(alone, rules)
    return term


@memoised
def _inverse_rules(atom: Atom) -> list[Rule]:
    if not isinstance(atom, InverseEntry):
        return []
    (matrix, _, _), bound = atom.opened(())
    positions = fresh_positions([bound[0].size] * 3, [*bound, *matrix.indices])
    row, inner, column = (index.polynomial for index in positions)

    def entry(down: Polynomial, across: Polynomial) -> Polynomial:
        return matrix.substituted({bound[0]: down, bound[1]: across})

    products = (
        inverse_entry(matrix, bound, row, inner) * entry(inner, column),
        entry(row, inner) * inverse_entry(matrix, bound, inner, column),
    )
    zeros = [total(product, positions[1:2]) - delta(row, column) for product in products]
    return [rule for zero in zeros for rule in solved_for(zero)]


def _applied(rule: Rule, target: Monomial, bound: Sequence[Position]) -> Polynomial | None:
    """The sum of `target` over `bound`, with one use of the rule, if the rule fits."""
    for assignment in matches([atom for atom, _ in rule.pattern], target, {}):
        consumed = {assignment[index].atom for index in rule.bound}
        image = Polynomial({rule.pattern: 1}).substituted(assignment)
        if len(image.terms) != 1 or len(consumed) < len(rule.bound) or not consumed <= set(bound):
            continue
        divides = all(dict(target).get(atom, 0) >= e for atom, e in image.leading)
        rest = merged(target, scaled(image.leading, -1))
        outside: list[Atom | Polynomial] = [
            *rest,
            *(value for old, value in assignment.items() if old not in rule.bound),
        ]
        if divides and all(consumed.isdisjoint(part.indices) for part in outside):
            free = {old: value for old, value in assignment.items() if old not in rule.bound}
            body = monomial(rest) * rule.replacement.substituted(free)
            return total(body, set(bound) - consumed) / image.terms[image.leading]
    return None


def instances(pattern: Polynomial, target: Polynomial) -> Iterator[Polynomial]:
    """The pattern, with its indices renamed in each way that puts its atoms among the target's."""
    atoms = tuple((atom, 1) for atom in target.atoms)
    for assignment in matches(pattern.atoms, atoms, {}):
        yield pattern.substituted(assignment)


def matches(atoms: list[Atom], target: Monomial, assignment: Assignment) -> Iterator[Assignment]:
    """Each assignment of indices that turns every one of `atoms` into a factor of the target."""
    if not atoms:
        yield assignment
        return
    for candidate, _ in target:
        if candidate.head == atoms[0].head:
            for extended in _extensions(atoms[0], candidate, assignment):
                yield from matches(atoms[1:], target, extended)


def _extensions(atom: Atom, candidate: Atom, assignment: Assignment) -> Iterator[Assignment]:
    index = min(atom.indices - assignment.keys(), key=lambda index: index.key, default=None)
    if index is None:
        # A base is an atom only below the first power.
        image = monomial({atom: -1}) if isinstance(atom, Base) else atom.polynomial
        if (image.substituted(assignment).atoms if atom.indices else [atom]) == [candidate]:
            yield assignment
        return
    values = {other.polynomial for other in candidate.indices if other.size == index.size}
    if isinstance(candidate, Entry) and index.polynomial in atom.arguments:
        values.update(part for part in candidate.arguments if not isinstance(part.atom, Position))
    for value in sorted(values, key=lambda value: value.key):
        yield from _extensions(atom, candidate, {**assignment, index: value})
