"""A candidate for the way back to one variable, with the steps that would establish it."""

from __future__ import annotations

from dataclasses import dataclass

from derivations.engine.algebra.prover import prove
from derivations.engine.derivation import Derivation
from derivations.engine.notation.terms import Term, Variable


@dataclass(frozen=True)
class Recovery:
    """At the optimum, `variable` is `value`."""

    variable: Variable
    value: Term
    proofs: tuple[Derivation, ...]


def are_proved(*derivations: Derivation) -> bool:
    return all(prove(claim, each.assumptions) for each in derivations for claim in each.claims)
