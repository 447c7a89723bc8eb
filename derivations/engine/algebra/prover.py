"""Prove a relation for all sizes. Failing to prove it says nothing about its truth."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from derivations.engine.algebra.assumptions import instances_of, narrowed
from derivations.engine.algebra.equations import is_zero
from derivations.engine.algebra.grounds import BY_ALGEBRA, Ground, Proof, each, first
from derivations.engine.algebra.inequalities.prover import read_off, searched
from derivations.engine.algebra.integration.discretisation import Problem, discretised
from derivations.engine.algebra.integration.fundamental import by_antiderivatives
from derivations.engine.algebra.integration.readings import readings
from derivations.engine.algebra.inverses import by_the_lemma, multiples
from derivations.engine.limits import LimitError, time_limit
from derivations.engine.notation import terms as t
from derivations.engine.notation.claims import check_claim_shapes, split_assumptions
from derivations.engine.notation.measures import Covariance, Divergence, Integrating
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.shapes import ShapeError, UnsupportedError
from derivations.engine.notation.terms import ZERO, Relation, Term

# Rules that undo one another recurse until Python stops them.
NO_PROOF = (ShapeError, UnsupportedError, LimitError, RecursionError)
_FIRST_MULTIPLES = 2
_MEASURED = Integrating | Covariance | Divergence


def prove(
    claim: Relation,
    assumptions: Sequence[Relation] = (),
    *,
    seconds: float = 3.0,
    searching: bool = False,
) -> bool:
    """Whether the claim follows from the assumptions, wherever both its sides are defined.

    Without `searching`, only the normal form and visible signs are used, so a failure is quick.
    """
    return find_proof(claim, assumptions, seconds=seconds, searching=searching) is not None


def find_proof(
    claim: Relation, assumptions: Sequence[Relation], *, seconds: float, searching: bool = True
) -> Proof | None:
    """What a proof of the claim rests on, or None if none is found."""
    with time_limit(seconds), suppress(*NO_PROOF):
        check_claim_shapes(claim, assumptions)
        guards, facts = split_assumptions(assumptions)
        if claim.kind == "=":
            difference = claim.left - claim.right
            for guard in guards:
                difference = t.Cases(((difference, guard),), ZERO)
            claim = Relation("=", difference, ZERO)
            if is_zero(difference, facts):
                return BY_ALGEBRA
        elif (proof := read_off(claim, facts)) is not None:
            return proof
        if searching and any(isinstance(node, _MEASURED) for node in walk(claim)):
            return first(_attempts_at_integrals(*narrowed(claim, facts), seconds))
        if searching:
            return _search(*narrowed(claim, facts))
    return None


def _search(claim: Relation, facts: tuple[Relation, ...]) -> Proof | None:
    if claim.kind != "=":
        return each([searched(claim, facts)], Ground.SIGNS)
    return first(_attempts_at_zero(claim.left, facts))


def _attempts_at_integrals(
    claim: Relation, facts: tuple[Relation, ...], seconds: float
) -> Iterator[Proof | None]:
    """Each way to read the integrals gets a share of the time, so that all are tried."""

    def attempt(problem: Problem, *grounds: Ground) -> Proof | None:
        with suppress(*NO_PROOF), time_limit(seconds / 2.5):
            return each([_search(*problem)], *grounds)
        return None

    if (evaluated := by_antiderivatives(claim, facts)) != claim:
        yield attempt((evaluated, facts), Ground.ANTIDERIVATIVE)
    for other in readings(claim) if claim.kind == "=" else ():
        with suppress(UnsupportedError):
            yield BY_ALGEBRA if is_zero(other.left, facts) else None
    # Of an equation, sums show nothing new unless something is assumed.
    sums = discretised(claim, facts) if facts or claim.kind != "=" else iter(())
    if claim.kind != "=":
        yield from (attempt(problem, Ground.RICHTER) for problem in islice(sums, 1))
    yield attempt((claim, facts))
    yield from (attempt(problem, Ground.RICHTER) for problem in sums)


def _attempts_at_zero(term: Term, facts: tuple[Relation, ...]) -> Iterator[Proof | None]:
    def if_zero(other: Term, given: Sequence[Relation], *grounds: Ground) -> Proof | None:
        return frozenset(grounds) if is_zero(other, given) else None

    yield if_zero(term, facts)
    products = multiples(term, facts)
    yield from (if_zero(multiple, facts) for multiple in islice(products, _FIRST_MULTIPLES))
    yield from (if_zero(changed, facts, Ground.UPDATE) for changed in by_the_lemma(term, facts))
    yield from (if_zero(multiple, facts) for multiple in products)
    equations = [fact for fact in instances_of(term >= 0, facts) if fact.kind == "="]
    for used in [[equation] for equation in equations] + [equations] * (len(equations) > 1):
        yield if_zero(term, [*used, *facts], Ground.FOR_ALL)
    # Only an order among its parts can make an equation hold that the algebra did not show.
    has_extremes = any(getattr(node, "kind", "") in ("max", "min") for node in walk(term))
    has_roots = any(isinstance(node, t.Apply) and node.name == "sqrt" for node in walk(term))
    if has_extremes or any(has_roots or fact.kind in "<≤>≥" for fact in facts):
        yield each(searched(side, facts, tangents=0) for side in (term >= 0, term <= 0))
