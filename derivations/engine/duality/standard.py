"""A dual in the standard form of the SMO solver.

    minimise    ½ aᵀ H a + qᵀ a
    subject to  eᵀ a = total,  lower ≤ a ≤ upper

Here `a` is the families of multipliers, one after another. The primal optimum is
`constant − minimum`, and the multiplier of the equation is the primal variable `free_variable`.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from derivations.engine.algebra.prover import prove
from derivations.engine.duality.dual import Dual
from derivations.engine.duality.tools import at_zero, entry, involves, only_through
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import NONNEGATIVE
from derivations.engine.notation.terms import ZERO, Term
from derivations.engine.notation.words import diff, maximum, minimum


class NoSolverError(ValueError):
    """The dual has been derived, but it is not of a form that the solver takes."""


@dataclass(frozen=True)
class Family:
    """One vector of multipliers. Each term is for the entry at `indices`; no bound is None."""

    multiplier: t.Variable
    indices: tuple[t.Index, ...]  # none, for a single multiplier
    linear: Term
    equality: Term
    lower: Term | None
    upper: Term | None


@dataclass(frozen=True)
class StandardDual:
    dual: Dual
    families: tuple[Family, ...]
    total: Term | None
    free_variable: t.Variable | None

    @cached_property
    def constant(self) -> Term:
        return self.dual.simplify(at_zero(self.dual.objective, self.dual.multipliers))

    def hessian(self, rows: Family, columns: Family) -> tuple[Term, tuple[t.Index, ...]]:
        """An entry of one block of H, and its indices: the row's, then the column's."""
        across = self.dual.simplify.indices(columns.multiplier.shape, rows.indices)
        by = entry(rows.multiplier, rows.indices), entry(columns.multiplier, across)
        return self.dual.simplify(-diff(self.dual.objective, *by)), rows.indices + across


def standard_form(dual: Dual) -> StandardDual:
    if not dual.multipliers:
        raise _refusal("it has no multipliers left to solve for")
    if len(dual.equations) > 1:
        variables = " and ".join(str(part.variable) for part in dual.equations)
        raise _refusal(f"it has {len(dual.equations)} equality constraints, from {variables}")
    equation = dual.equations[0] if dual.equations else None
    if equation and equation.indices:
        raise _refusal(f"it has an equality constraint for each entry of {equation.variable}")
    for term, indices in dual.inequalities:
        inside = [each for each in dual.multipliers if involves(term, [each])]
        if len(inside) != 1 or not only_through(term, inside[0], indices):
            raise _refusal(f"its constraint {term} ≥ 0 is not a bound on a single multiplier")
    balance = equation.pull if equation else ZERO
    families = tuple(_family(dual, multiplier, balance) for multiplier in dual.multipliers)
    total = dual.simplify(at_zero(balance, dual.multipliers)) if equation else None
    return StandardDual(dual, families, total, equation.variable if equation else None)


def _refusal(cause: str) -> NoSolverError:
    return NoSolverError(
        f"There is no solver for this dual: {cause}. "
        "SMO takes bounds on each multiplier and at most one equality."
    )


def _family(dual: Dual, multiplier: t.Variable, balance: Term) -> Family:
    simplify = dual.simplify
    indices = simplify.indices(multiplier.shape)
    if len(indices) > 1:
        raise _refusal(f"its multipliers {multiplier} have two indices")
    own = entry(multiplier, indices)
    lower: list[Term] = [ZERO] if multiplier.domain == NONNEGATIVE else []
    upper: list[Term] = []
    for term in (term for term, _ in dual.inequalities if involves(term, [multiplier])):
        slope = simplify(diff(term, own))
        if not (prove(slope > 0) or prove(slope < 0)):
            raise _refusal(f"the sign of {slope} is not declared, so {term} ≥ 0 is no known bound")
        (lower if prove(slope > 0) else upper).append(
            simplify(-at_zero(term, [multiplier]) / slope)
        )
    return Family(
        multiplier,
        indices,
        linear=simplify(-at_zero(diff(dual.objective, own), dual.multipliers)),
        equality=simplify(-diff(balance, own)),
        lower=maximum(*lower) if len(lower) > 1 else next(iter(lower), None),
        upper=minimum(*upper) if len(upper) > 1 else next(iter(upper), None),
    )
