"""What a proof rests on, beyond the identities of the normal form."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import TypeAlias


class Ground(StrEnum):
    """The theorems that the prover trusts, and its elementary ways to show a sign."""

    TANGENT = "the tangent bound of a convex function"
    JENSEN = "Jensen's inequality"
    CAUCHY_SCHWARZ = "the Cauchy-Schwarz inequality"
    GRAM = "the square root of a semidefinite matrix"
    UPDATE = "the matrix inversion and determinant lemma"
    FOR_ALL = "an assumption for all values"
    GIBBS = "Gibbs's inequality"
    RICHTER = "Richter's theorem"
    ANTIDERIVATIVE = "an antiderivative"
    CASES = "taking cases"
    SQUARES = "a sum of squares"
    SIGNS = "the signs of its terms"


METHODS = (Ground.CASES, Ground.SQUARES, Ground.SIGNS)


Proof: TypeAlias = frozenset[Ground]  # where there is none, the prover returns None
BY_ALGEBRA: Proof = frozenset()


def first(attempts: Iterable[Proof | None], *grounds: Ground) -> Proof | None:
    """The first attempt that succeeds. Later ones are not made."""
    found = next((proof for proof in attempts if proof is not None), None)
    return None if found is None else found.union(grounds)


def each(attempts: Iterable[Proof | None], *grounds: Ground) -> Proof | None:
    """All the attempts together. None is made after one has failed."""
    found = frozenset(grounds)
    for proof in attempts:
        if proof is None:
            return None
        found |= proof
    return found


def described(proof: Proof) -> str:
    """The theorems that were used or, failing those, the method."""
    named = proof - {Ground.TANGENT} if Ground.JENSEN in proof else proof
    used = [ground for ground in Ground if ground in named]
    theorems = [ground for ground in used if ground not in METHODS]
    return "by " + " and ".join(theorems or used[:1]) if used else ""
