"""A dual in the standard form of the SMO solver, read from the dual problem as it is printed.

    minimise    ½ aᵀ H a + qᵀ a
    subject to  eᵀ a = total,  lower ≤ a ≤ upper

Here `a` is the families of multipliers, one after another. The primal optimum is
`constant − minimum`. The equation comes from the primal variable `free_variable`.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from derivations.engine.algebra.prover import prove
from derivations.engine.duality.reduction import DualProblem, Restriction
from derivations.engine.duality.simplifier import Simplifier
from derivations.engine.duality.tools import added, at_zero, entry, involves, only_through, times
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import substitute
from derivations.engine.notation.terms import ZERO, Term
from derivations.engine.notation.words import Eq, diff, maximum, minimum


class NoSolverError(ValueError):
    """The dual has been derived, but no solver takes its form. It is a `ValueError`.

    Examples
    --------
    >>> from derivations.engine import NoSolverError, Primal, exp, scalar
    >>> from numerics.svm import solve
    >>> x = scalar("x")
    >>> try:
    ...     solve(Primal(exp(x), [x], {"alpha": x >= 1}))
    ... except NoSolverError as error:
    ...     print(error)
    There is no solver for this dual: its objective is not quadratic. ...
    """


@dataclass(frozen=True)
class Family:
    """One vector of multipliers. Each term is for the entry at `indices`; no bound is None."""

    multiplier: t.Variable
    indices: tuple[t.Index, ...]  # none, for a single multiplier
    lower: Term | None
    upper: Term | None


@dataclass(frozen=True)
class StandardDual:
    """Maximise `objective`, subject to `balance = 0` and each family's bounds."""

    objective: Term
    families: tuple[Family, ...]
    balance: Term | None
    free_variable: t.Variable | None
    simplify: Simplifier

    @cached_property
    def constant(self) -> Term:
        return self.at_origin(self.objective)

    @cached_property
    def total(self) -> Term | None:
        return None if self.balance is None else self.at_origin(self.balance)

    def at_origin(self, term: Term) -> Term:
        return self.simplify(at_zero(term, (family.multiplier for family in self.families)))

    def linear(self, family: Family) -> Term:
        """An entry of q."""
        return self.at_origin(-diff(self.objective, entry(family.multiplier, family.indices)))

    def equality(self, family: Family) -> Term:
        """An entry of e."""
        return self.simplify(-diff(self.balance or ZERO, entry(family.multiplier, family.indices)))

    def hessian(self, rows: Family, columns: Family) -> tuple[Term, tuple[t.Index, ...]]:
        """An entry of one block of H, and its indices: the row's, then the column's."""
        across = self.simplify.indices(columns.multiplier.shape, rows.indices)
        by = entry(rows.multiplier, rows.indices), entry(columns.multiplier, across)
        return self.simplify(-diff(self.objective, *by)), rows.indices + across


def standard_form(dual: DualProblem, simplify: Simplifier) -> StandardDual:
    if not dual.multipliers:
        raise _refusal("it has no multipliers left to solve for")
    if simplify.degree(dual.objective, dual.multipliers) > 2:
        raise _refusal("its objective is not quadratic")
    equations = [each for each in dual.restrictions if each.relation.kind == "="]
    bounds = [each for each in dual.restrictions if each.relation.kind != "="]
    if len(equations) > 1:
        counts = [times(*(i.last for i in each.indices)) for each in equations if each.indices]
        count = added([*counts, t.as_term(len(equations) - len(counts))])
        raise _refusal(f"it has {count} equality constraints")
    equation = equations[0] if equations else None
    if equation and equation.indices:
        each = f"entry of {equation.part.variable}" if equation.part else "row"
        raise _refusal(f"it has an equality constraint for each {each}")
    for bound in bounds:
        inside = [each for each in dual.multipliers if involves(bound.slack, [each])]
        is_alike = len(inside) == 1 and len(simplify.indices(inside[0].shape)) == len(bound.indices)
        if not is_alike or not only_through(bound.slack, inside[0], bound.indices):
            raise _refusal(f"its constraint {bound.relation} is not a bound on a single multiplier")
    families = tuple(_family(multiplier, bounds, simplify) for multiplier in dual.multipliers)
    if equation is None:
        return StandardDual(dual.objective, families, None, None, simplify)
    balance, part = equation.slack, equation.part
    # An equation is printed without minus signs, but the sign of its multiplier matters.
    if part and prove(Eq(balance, -part.pull)):
        balance = -balance
    variable = part.variable if part else None
    return StandardDual(dual.objective, families, balance, variable, simplify)


def _refusal(cause: str) -> NoSolverError:
    return NoSolverError(
        f"There is no solver for this dual: {cause}. "
        "SMO takes a quadratic objective, bounds on each multiplier and at most one equality."
    )


def _family(multiplier: t.Variable, bounds: list[Restriction], simplify: Simplifier) -> Family:
    indices = simplify.indices(multiplier.shape)
    if len(indices) > 1:
        raise _refusal(f"its multipliers {multiplier} have two indices")
    lower: list[Term] = []
    upper: list[Term] = []
    for bound in (bound for bound in bounds if involves(bound.slack, [multiplier])):
        term = substitute(bound.slack, dict(zip(bound.indices, indices, strict=True)))
        slope = simplify(diff(term, entry(multiplier, indices)))
        if not (prove(slope > 0) or prove(slope < 0)):
            raise _refusal(f"the sign of {slope} is not declared, so {term} ≥ 0 is no known bound")
        (lower if prove(slope > 0) else upper).append(
            simplify(-at_zero(term, [multiplier]) / slope)
        )
    return Family(
        multiplier,
        indices,
        lower=maximum(*lower) if len(lower) > 1 else next(iter(lower), None),
        upper=minimum(*upper) if len(upper) > 1 else next(iter(upper), None),
    )
