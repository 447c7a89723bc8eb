"""Prove a relation for all sizes. Failing to prove it says nothing about its truth."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress

from derivations.engine.algebra.identities import vanishes
from derivations.engine.algebra.inequalities import VisibleSigns
from derivations.engine.algebra.normalise import normal_form, normalised
from derivations.engine.algebra.polynomial import Monomial, Polynomial
from derivations.engine.algebra.rewriting import Rule, isolated_entries, rewrite, solved_for
from derivations.engine.limits import LimitError, time_limit
from derivations.engine.notation.claims import check_claim_shapes, split_assumptions
from derivations.engine.notation.shapes import ShapeError, UnsupportedError
from derivations.engine.notation.terms import ZERO, Cases, Relation, Term

# Rules that undo one another recurse until Python stops them.
NO_PROOF = (ShapeError, UnsupportedError, LimitError, RecursionError)


def prove(claim: Relation, assumptions: Sequence[Relation] = (), *, seconds: float = 3.0) -> bool:
    """Whether the claim follows from the assumptions, wherever both its sides are defined."""
    with time_limit(seconds), suppress(*NO_PROOF):
        check_claim_shapes(claim, assumptions)
        guards, facts = split_assumptions(assumptions)
        equations = [fact for fact in facts if fact.kind == "="]
        difference = claim.left - claim.right
        if claim.kind == "=":
            for guard in guards:
                difference = Cases(((difference, guard),), ZERO)
            return _is_zero(difference, tuple(facts), equations)
        return any(VisibleSigns(facts, rules).show(claim) for rules in _rule_sets(equations))
    return False


def _is_zero(term: Term, facts: tuple[Relation, ...], equations: Sequence[Relation]) -> bool:
    normal = normalised(term, facts)
    for rules in _rule_sets(equations):
        with suppress(UnsupportedError, RecursionError):
            if vanishes(normal.rewritten(rules)):
                return True
    return False


def _rule_sets(equations: Sequence[Relation]) -> Iterator[tuple[Rule, ...]]:
    """The ways to use the equations: not at all, for a variable, left to right, largest first."""
    yield ()
    zeros = []
    for equation in equations:
        with suppress(UnsupportedError):
            # The right side is multiplied by 0 to keep its indices, and so their numbering.
            left = normal_form(equation.left - 0 * equation.right)
            zeros.append((normal_form(equation.left - equation.right), left))
    if zeros:
        solvable_first = sorted(zeros, key=lambda pair: not isolated_entries(pair[0]))
        yield _rules(solvable_first, lambda zero, _: isolated_entries(zero))
        yield _rules(zeros, lambda _, left: left.terms)
        yield _rules(zeros, lambda *_: ())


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
