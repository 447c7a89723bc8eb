"""Prove an equation: its normal form is zero, once the assumed equations have been used."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress

from derivations.engine.algebra.identities import numerator, vanishes
from derivations.engine.algebra.normalise import normal_form, normalised
from derivations.engine.algebra.polynomial import Monomial, Polynomial
from derivations.engine.algebra.rewriting import Rule, isolated_entries, rewrite, solved_for
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import Relation, Term


def is_zero(term: Term, facts: Sequence[Relation]) -> bool:
    """Whether the term is zero, wherever it is defined and the facts hold."""
    for rules in rule_sets(facts):
        with suppress(UnsupportedError, RecursionError):
            normal = normalised(term, tuple(facts))
            if vanishes(normal.rewritten(rules)):
                return True
            # x = b / a follows from a x = b only once it has that equation's terms.
            if rules and normal.conditions.is_unconditional:
                cleared = numerator(normal.form)
                if cleared != normal.form and vanishes(rewrite(cleared, rules)):
                    return True
    return False


def rule_sets(facts: Sequence[Relation]) -> Iterator[tuple[Rule, ...]]:
    """The ways to use the equations: not at all, for a variable, left to right, largest first."""
    yield ()
    zeros, cleared = [], []
    for equation in (fact for fact in facts if fact.kind == "="):
        with suppress(UnsupportedError):
            # The right side is multiplied by 0 to keep its indices, and so their numbering.
            left = normal_form(equation.left - 0 * equation.right)
            zero = normalised(equation.left - equation.right, tuple(facts))
            zeros.append((zero.form, left))
            is_plain = zero.conditions.is_unconditional
            cleared.append((numerator(zero.form) if is_plain else zero.form, left))
    for forms in [zeros] * bool(zeros) + [cleared] * (cleared != zeros):
        solvable_first = sorted(forms, key=lambda pair: not isolated_entries(pair[0]))
        yield _rules(solvable_first, lambda zero, _: isolated_entries(zero))
        yield _rules(forms, lambda _, left: left.terms)
        yield _rules(forms, lambda *_: ())


def _rules(
    zeros: list[tuple[Polynomial, Polynomial]], preferred: Callable[..., Collection[Monomial]]
) -> tuple[Rule, ...]:
    """Each equation as a rule, simplified by those before it so that none undoes another."""
    rules: tuple[Rule, ...] = ()
    for zero, left in zeros:
        with suppress(UnsupportedError, RecursionError):
            zero = rewrite(zero, rules)
            rules += tuple(solved_for(zero, preferred(zero, left)))
    return rules
