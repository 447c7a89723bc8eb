"""Prove a relation for all sizes. Failing to prove it says nothing about its truth."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from derivations.engine.algebra.identities import vanishes
from derivations.engine.algebra.inequalities import VisibleSigns
from derivations.engine.algebra.normalise import normal_form
from derivations.engine.algebra.rewriting import Rule, rewrite, solved_for
from derivations.engine.limits import LimitError, time_limit
from derivations.engine.notation.claims import check_claim_shapes, split_assumptions
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import Indicator, Relation, Term

# Rules that undo one another recurse until Python stops them.
NO_PROOF = (UnsupportedError, LimitError, RecursionError)


def prove(claim: Relation, assumptions: Sequence[Relation] = (), *, seconds: float = 3.0) -> bool:
    """Whether the claim follows from the assumptions, wherever both its sides are defined."""
    with time_limit(seconds), suppress(*NO_PROOF):
        check_claim_shapes(claim, assumptions)
        guards, facts = split_assumptions(assumptions)
        equations = [fact for fact in facts if fact.kind == "="]
        difference = claim.left - claim.right
        if claim.kind == "=":
            for guard in guards:
                difference = Indicator(guard) * difference
            return _is_zero(difference, equations)
        signs = VisibleSigns(facts, _rules(equations, left_to_right=True))
        return signs.show(claim)
    return False


def _is_zero(term: Term, equations: Sequence[Relation]) -> bool:
    form = normal_form(term)
    attempts = [(), *(_rules(equations, left_to_right=way) for way in (True, False))]
    for rules in dict.fromkeys(attempts):
        with suppress(UnsupportedError, RecursionError):
            if vanishes(rewrite(form, rules)):
                return True
    return False


def _rules(equations: Sequence[Relation], *, left_to_right: bool) -> tuple[Rule, ...]:
    """Each equation as a rule, simplified by those before it so that none undoes another."""
    rules: tuple[Rule, ...] = ()
    for equation in equations:
        with suppress(UnsupportedError, RecursionError):
            zero = rewrite(normal_form(equation.left - equation.right), rules)
            # The right side is multiplied by 0 to keep its indices, and so their numbering.
            left = normal_form(equation.left - 0 * equation.right) if left_to_right else None
            rules += tuple(solved_for(zero, left))
    return rules
