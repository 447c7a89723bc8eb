"""Search for a proof that a normal form is non-negative, or positive.

Every reduction gives goals that imply the one before. The search counts its steps, so its answer
does not depend on the machine.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from derivations.engine.algebra.entries import Entry
from derivations.engine.algebra.factoring import factorise
from derivations.engine.algebra.grounds import BY_ALGEBRA, Ground, Proof, each, first
from derivations.engine.algebra.inequalities.cases import cases, undecided
from derivations.engine.algebra.inequalities.elimination import Use, uses
from derivations.engine.algebra.inequalities.facts import Fact, Known
from derivations.engine.algebra.inequalities.goals import Goal, coefficients, is_hopeless
from derivations.engine.algebra.inequalities.gram import MARGIN, with_factors
from derivations.engine.algebra.inequalities.linear import by_combination
from derivations.engine.algebra.inequalities.summands import linked, summands
from derivations.engine.algebra.inequalities.tangents import over_an_exponential, tangent_facts
from derivations.engine.algebra.intervals import Rational
from derivations.engine.algebra.polynomial import (
    Atom,
    Polynomial,
    constant,
)
from derivations.engine.algebra.powers import Base
from derivations.engine.algebra.rewriting import Rule, rewrite
from derivations.engine.limits import check_time
from derivations.engine.notation.shapes import UnsupportedError

Attempts = Iterator[Proof | None]
_MAX_TERMS, _MAX_USES_TRIED = 100, 5
_HALF = Fraction(1, 2)


class _OutOfSteps(Exception):
    """This search has had its share."""


@dataclass
class Search:
    """A search in which the assumed equations are used as `rules`."""

    rules: tuple[Rule, ...] = ()
    _results: dict[Goal, Proof | None] = field(default_factory=dict)
    _steps_left: int = 0

    def run(
        self, form: Polynomial, is_strict: bool, known: Known, depth: int, steps: int
    ) -> Proof | None:
        """A proof that uses at most `depth` bounds, and looks at no more than `steps` new goals."""
        self._steps_left = steps
        with suppress(_OutOfSteps):
            return self._shown(Goal(form, is_strict, known, depth))
        return None

    def _shown(self, goal: Goal) -> Proof | None:
        check_time()
        bounds = goal.form.bounds
        if bounds.is_positive if goal.is_strict else bounds.is_nonnegative:
            return BY_ALGEBRA
        if goal not in self._results and len(goal.form.terms) <= _MAX_TERMS:
            if not self._steps_left:
                raise _OutOfSteps
            self._steps_left -= 1
            self._results[goal] = None  # a goal cannot be used to show itself
            try:
                with suppress(UnsupportedError):
                    self._results[goal] = first(self._attempts(goal))
            except _OutOfSteps:
                del self._results[goal]  # a longer run may still settle it
                raise
        return self._results.get(goal)

    def _attempts(self, goal: Goal) -> Attempts:
        if is_hopeless(goal):
            return
        form, facts = goal.form, goal.known.particular(goal.form)
        yield by_combination(form, goal.is_strict, facts)
        if (-form).bounds.is_positive:
            return
        yield self._by_factors(goal)
        # A fact such as |u| ≤ L |v| is used whole. Otherwise the cases come first.
        atom = undecided(form)
        if goal.depth and (not atom or any(atom in fact.form.atoms for fact in facts)):
            yield from self._by_bounds(goal)
        if atom:
            yield each(map(self._shown, cases(goal, atom)), Ground.CASES)
            return
        yield self._by_parts(goal)
        if all(power >= 0 for factors, _ in form for _, power in factors):
            yield from self._by_squaring(goal)
            yield self._by_completing_the_square(goal)
        yield self._by_square_roots(goal)
        for summand, indices in summands(form, goal.known.fixed, self.rules):
            yield self._shown(replace(goal, form=summand, known=goal.known.fixing(indices)))
        related = (
            fact.form
            for fact in facts
            if not fact.grounds and not set(fact.form.atoms).isdisjoint(form.atoms)
        )
        if atom := next(filter(None, map(undecided, related)), None):
            yield each(map(self._shown, cases(goal, atom)), Ground.CASES)

    def _by_factors(self, goal: Goal) -> Proof | None:
        """The sign of a product, from those of its factors. The largest gets the full search."""
        number, factors = (0, ()) if undecided(goal.form) else factorise(goal.form)
        if not factors or (len(factors) == 1 and factors[0][1] == 1):
            return None
        parts = ((p.atom.form if isinstance(p.atom, Base) else p, power) for p, power in factors)
        unsigned = [(part, power) for part, power in parts if not part.bounds.is_positive]
        unsigned.sort(key=lambda pair: (pair[1] % 2 == 1, len(pair[0].key)))
        return self._product(goal, 1 if number > 0 else -1, unsigned)

    def _product(
        self, goal: Goal, sign: int, factors: list[tuple[Polynomial, Rational]]
    ) -> Proof | None:
        """That the sign, times these powers, is above zero as the goal asks."""
        if not factors:
            return self._shown(goal.then(constant(sign)))
        (part, power), *rest = factors
        # A denominator is not zero, so only its sign is in question.
        is_strict, is_odd = goal.is_strict and power > 0, power % 2 == 1
        if is_odd and not rest:
            return self._shown(goal.then(part * sign, is_strict=is_strict))
        if not is_odd and not is_strict:
            return each([self._product(goal, sign, rest)], *[Ground.SQUARES] * (power % 2 == 0))
        for own in 1, -1:
            if (proof := self._shown(goal.aside(part * own, is_strict=is_strict))) is not None:
                return each([proof, self._product(goal, sign * (own if is_odd else 1), rest)])
        if goal.is_strict or len(part.terms) == 1 or not goal.depth:
            return None
        # Two factors may change sign together, as a - b and log a - log b do.
        sides = (
            (own, replace(goal, known=goal.known.assuming(Fact(part * own)))) for own in (1, -1)
        )
        return each((self._product(side, sign * own, rest) for own, side in sides), Ground.CASES)

    def _by_bounds(self, goal: Goal) -> Attempts:
        """Replace a term by its bound, trying first what leaves the fewest functions."""
        known = goal.known
        left: dict[Polynomial, Use] = {}
        for form in goal.form, *over_an_exponential(goal.form):
            for fact in *known.facts, *tangent_facts(form, known.fixed):
                with suppress(UnsupportedError):
                    for use in uses(form, fact, known):
                        if use.form and not (-use.weight).bounds.is_nonnegative:
                            rest = rewrite(form - use.total, self.rules)
                            left.setdefault(known.in_this_case(rest), use)
        for rest in sorted(left, key=_difficulty)[:_MAX_USES_TRIED]:
            yield self._after_using(left[rest], replace(goal, form=rest, depth=goal.depth - 1))

    def _after_using(self, use: Use, rest: Goal) -> Proof | None:
        weight = Goal(use.weight, False, rest.known.fixing(use.over))
        if rest.is_strict and use.fact.is_strict and use.weight.bounds.is_positive:
            rest = replace(rest, is_strict=False)
        is_averaged = use.over and Ground.TANGENT in use.fact.grounds
        grounds = use.fact.grounds | (
            {Ground.JENSEN} if is_averaged and _is_about_a_sum(use) else set()
        )
        return each(map(self._shown, (weight, rest)), *grounds)

    def _by_parts(self, goal: Goal) -> Proof | None:
        """Terms that share no variable of unknown sign are taken apart."""
        groups = linked(goal.form, lambda term: _unsigned(Polynomial(dict([term]))))
        if len(groups) < 2 or goal.is_strict:
            return None
        return each(self._shown(goal.aside(Polynomial(dict(group)))) for group in groups)

    def _by_squaring(self, goal: Goal) -> Attempts:
        """Of the two sides of c √P + d, the one that is non-negative may outweigh the other."""
        splits = [
            _split(goal.form, atom)
            for atom in goal.form.atoms
            if {Fraction(power) % 1 for power in coefficients(goal.form, atom)} - {0} == {_HALF}
        ]
        # A root that is subtracted is the one in the way.
        for with_root, rest in sorted(splits, key=lambda pair: pair[0].bounds.is_nonnegative)[:1]:
            for larger, smaller in (rest, with_root), (with_root, rest):
                goals = goal.aside(larger), goal.then(larger**2 - smaller**2)
                yield each(map(self._shown, goals))

    def _by_completing_the_square(self, goal: Goal) -> Proof | None:
        """a x² + b x + c ≥ 0 if a ≥ 0, c ≥ 0 and 4 a c ≥ b²."""
        for atom in goal.form.atoms:
            powers = coefficients(goal.form, atom)
            if len(powers) == 3 and 0 in powers and sum(powers) == Fraction(3 * max(powers), 2):
                c, b, a = (powers[power] for power in sorted(powers))
                if a.bounds.is_nonnegative:
                    goals = [goal.then(a * c * 4 - b**2), goal.aside(c)]
                    return each(map(self._shown, goals[: 2 - a.bounds.is_positive]), Ground.SQUARES)
        return None

    def _by_square_roots(self, goal: Goal) -> Proof | None:
        def is_nonnegative(form: Polynomial) -> bool:
            return self._shown(Goal(form, False, goal.known.fixing(form.indices))) is not None

        form = with_factors(goal.form, goal.known.fixed, is_nonnegative, goal.is_strict)
        if form == goal.form:
            return None
        # The terms with the margin of a definite matrix are the ones that are positive.
        parts = coefficients(form, MARGIN)
        goals = (
            goal.then(parts[at], is_strict=goal.is_strict and at == max(parts)) for at in parts
        )
        return each(map(self._shown, goals), Ground.GRAM) if parts else None


def _split(form: Polynomial, atom: Atom) -> tuple[Polynomial, Polynomial]:
    """The terms that have a root of the atom, and the others."""
    rooted = Polynomial({m: c for m, c in form if dict(m).get(atom, 0).denominator != 1})
    return rooted, form - rooted


def _unsigned(form: Polynomial) -> Iterator[str]:
    for atom in form.atoms:
        if isinstance(atom, Entry) and not (atom.bounds.is_positive and not atom.arguments):
            yield atom.head
        for argument in atom.arguments:
            yield from _unsigned(argument)


def _difficulty(form: Polynomial) -> tuple[int, int]:
    keys = ("".join(atom.key for atom, _ in factors) for factors in form.terms)
    return sum(any(kind in key for kind in ("Log", "Exp", "Opaque")) for key in keys), len(
        form.terms
    )


def _is_about_a_sum(use: Use) -> bool:
    """Whether a tangent is taken at a point that the sum's index does not reach."""
    return any(atom.indices.isdisjoint(use.over) for atom in use.form.atoms)
