"""Put a claim to the prover and to the evaluator, and give the verdict."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.engine.algebra.grounds import described
from derivations.engine.algebra.prover import find_proof
from derivations.engine.evaluator.search import search
from derivations.engine.limits import time_limit
from derivations.engine.notation.claims import AmbiguousError, check_claim_shapes
from derivations.engine.notation.scope import free, free_indices, fresh_index, substitute
from derivations.engine.notation.shapes import ShapeError, UnsupportedError
from derivations.engine.notation.terms import ForAll, Relation, Variable
from derivations.engine.verdicts import Outcome, Verdict

POINTS_AFTER_A_PROOF = 1
POINTS_WITHOUT_A_PROOF = 35
FEWEST_POINTS = 10


def check_claim(
    claim: Relation, assumptions: Sequence[Relation] = (), *, seconds: float = 6.0
) -> Outcome:
    """The `Outcome` of one claim under the assumptions, within about `seconds` of processor time.

    Examples
    --------
    >>> from derivations.engine import check_claim, scalar
    >>> x = scalar("x")
    >>> print(check_claim(x**2 >= x))
    refuted: at x = ...
    >>> print(check_claim(x**2 >= x, [x >= 1]).verdict)
    proved
    """
    if isinstance(claim, ForAll):
        # Its variables are its own, even if an assumption has others of the same names.
        shared = (x for x in claim.variables if any(x in free(fact) for fact in assumptions))
        own: dict[Variable, Variable] = {}
        for variable in shared:
            own[variable] = fresh_index(variable, claim, *assumptions, *own.values())
        claim = substitute(Relation(claim.kind, claim.left, claim.right), own)
    try:
        check_claim_shapes(claim, assumptions)
    except ShapeError as error:
        return Outcome(Verdict.REFUTED, str(error))
    except AmbiguousError as error:
        return Outcome(Verdict.UNCHECKED, str(error))
    except UnsupportedError as error:
        return Outcome(Verdict.UNCHECKED, f"{error}; state it entry by entry")

    with time_limit(seconds / 3):
        findings = search(claim, assumptions, points=POINTS_AFTER_A_PROOF)
    if findings.agreements and not findings.counterexample:
        if (proof := find_proof(claim, assumptions, seconds=seconds / 3)) is not None:
            return Outcome(Verdict.PROVED, described(proof))
        with time_limit(seconds / 3):
            findings = search(claim, assumptions, points=POINTS_WITHOUT_A_PROOF, widely=True)
    if findings.counterexample:
        return Outcome(Verdict.REFUTED, _stray_indices(claim), findings.counterexample)
    if findings.agreements >= FEWEST_POINTS:
        return Outcome(
            Verdict.TESTED, f"no proof was found; it held at {findings.agreements} points"
        )
    advice = "declare the domains in which it holds, or split it into smaller steps"
    return Outcome(Verdict.UNCHECKED, f"{findings.obstacle}; {advice}")


def _stray_indices(claim: Relation) -> str:
    left, right = free_indices(claim.left), free_indices(claim.right)
    strays = [f"{index} is free on the right only" for index in right if index not in left]
    return "the index " + ", and ".join(strays) if strays and claim.kind == "=" else ""
