"""The dual of a primal problem: what to maximise, subject to what, and the way back."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from derivations.engine.algebra.prover import prove
from derivations.engine.derivation import Displayable, Entry
from derivations.engine.duality.minimisation import Part, minimise
from derivations.engine.duality.primal import Constraint, Primal
from derivations.engine.duality.slacks import tightest
from derivations.engine.duality.tools import (
    added,
    as_array,
    at_zero,
    entry,
    involves,
    only_through,
    summands,
)
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.terms import ZERO, Relation, Term
from derivations.engine.notation.words import at, diff

if TYPE_CHECKING:
    from derivations.engine.duality.box import BoxDual
    from derivations.engine.duality.kernel_form import KernelForm
    from derivations.engine.duality.standard import StandardDual


@dataclass(frozen=True)
class Elimination:
    """A linear variable's condition, solved for one multiplier, which then leaves the dual."""

    part: Part
    constraint: Constraint
    value: Term  # of the multiplier's entry at the part's indices


class Dual(Displayable):
    """Maximise `objective` over `multipliers`, subject to `constraints`."""

    def __init__(self, primal: Primal) -> None:
        self.primal, self.simplify = primal, primal.simplify
        self.parts = minimise(primal)
        self.linear = [part for part in self.parts if part.is_linear]
        self.quadratic = [part for part in self.parts if not part.is_linear]
        self.constant = self.simplify(at_zero(primal.lagrangian, primal.variables))
        self.eliminations: list[Elimination] = []
        for part in self.linear:
            self._eliminate(part)
        gone = [elimination.constraint.multiplier for elimination in self.eliminations]
        self.multipliers = [each for each in primal.multipliers.values() if each not in gone]

    @cached_property
    def function(self) -> Term:
        """The minimum of the Lagrangian, where `conditions` hold."""
        return added([self.constant, *(self._alone(part).minimum for part in self.quadratic)])

    @cached_property
    def conditions(self) -> list[Relation]:
        """That the coefficient of each linear variable is zero."""
        return [is_zero(part.pull) for part in self.linear if part.pull != ZERO]

    @cached_property
    def reduced_parts(self) -> list[Part]:
        """The quadratic parts, each in the remaining multipliers alone."""
        return [replace(p, pull=self.reduced(p.pull)) for p in map(self._alone, self.quadratic)]

    @cached_property
    def objective(self) -> Term:
        """The dual function, in the remaining multipliers."""
        return added([self.reduced(self.constant), *(part.minimum for part in self.reduced_parts)])

    @cached_property
    def equations(self) -> list[Part]:
        """The linear parts whose conditions are left as equations of the dual."""
        solved = [elimination.part for elimination in self.eliminations]
        left = (replace(p, pull=self.reduced(p.pull)) for p in self.linear if p not in solved)
        return [part for part in left if part.pull != ZERO]

    @cached_property
    def inequalities(self) -> list[tuple[Term, tuple[t.Index, ...]]]:
        """What is left of each eliminated multiplier: a term that must not be negative."""
        return [
            (self.reduced(elimination.value), elimination.part.indices)
            for elimination in self.eliminations
            if not elimination.constraint.is_equation
        ]

    @cached_property
    def constraints(self) -> list[Relation]:
        signs = [
            constraint.price >= 0
            for constraint in self.primal.constraints
            if constraint.multiplier in self.multipliers and not constraint.is_equation
        ]
        bounds = [_balanced(term, "≥") for term, _ in self.inequalities]
        return [*(is_zero(part.pull) for part in self.equations), *signs, *bounds]

    @cached_property
    def way_back(self) -> dict[t.Variable, Term]:
        """Primal variables from the multipliers, each after those that it involves.

        The variable of each of `equations` is not here: it is that equation's own multiplier.
        """
        parts = (replace(part, pull=self.reduced(part.pull)) for part in reversed(self.quadratic))
        values = {part.variable: part.solution for part in parts}
        for elimination in self.eliminations:
            if (value := tightest(self, elimination)) is not None:
                values[elimination.part.variable] = as_array(value, elimination.part.indices)
        return values

    @cached_property
    def kernel_form(self) -> KernelForm | None:
        """The objective in inner products of the rows, if it depends on them in no other way."""
        from derivations.engine.duality.kernel_form import kernel_form

        return kernel_form(self)

    @cached_property
    def standard(self) -> StandardDual:
        """The matrices for a solver. Raises `NoSolverError` with the reason, if there are none."""
        from derivations.engine.duality.standard import standard_form

        return standard_form(self)

    @cached_property
    def box(self) -> BoxDual:
        """The scalar formulas for a kernel machine, or `NoSolverError`."""
        from derivations.engine.duality.box import box_form

        return box_form(self)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        from derivations.engine.duality.entries import write_up

        return dict(write_up(self))

    def reduced(self, term: Term) -> Term:
        """The term without the eliminated multipliers."""
        for elimination in self.eliminations:
            multiplier = elimination.constraint.multiplier
            if involves(term, [multiplier]):
                value = as_array(elimination.value, elimination.part.indices)
                term = self.simplify(at(term, multiplier, value))
        return term

    def _alone(self, part: Part) -> Part:
        return replace(part, pull=self.simplify(at_zero(part.pull, self.primal.variables)))

    def _eliminate(self, part: Part) -> None:
        pull = self.reduced(part.pull)
        if not part.indices and any(isinstance(node, t.Reduce) for node in walk(pull)):
            return  # one equation between sums is what a solver wants
        # The multiplier of a plain bound, such as ξ ≥ 0, goes first: it occurs nowhere else.
        others = [variable for variable in self.primal.variables if variable != part.variable]
        latest_first = self.primal.constraints[::-1]
        for constraint in sorted(latest_first, key=lambda each: involves(each.slack, others)):
            multiplier = constraint.multiplier
            is_alike = multiplier.shape == part.variable.shape
            if is_alike and only_through(pull, multiplier, part.indices):
                slope = self.simplify(diff(pull, entry(multiplier, part.indices)))
                if prove(t.Relation("≠", slope, ZERO)):
                    value = self.simplify(-at_zero(pull, [multiplier]) / slope)
                    self.eliminations.append(Elimination(part, constraint, value))
                    return


def is_zero(term: Term) -> Relation:
    """The equation `term = 0`, without minus signs."""
    return _balanced(term, "=")


def _balanced(term: Term, kind: t.Comparison) -> Relation:
    """`term = 0` or `term ≥ 0`, with the negative terms moved across: αᵢ ≤ C for C − αᵢ ≥ 0."""
    parts = summands(term)
    negative = added(part.operand for part in parts if isinstance(part, t.Negation))
    positive = added(part for part in parts if not isinstance(part, t.Negation))
    if kind == "≥" and negative != ZERO:
        return negative <= positive
    return Relation(kind, *((negative, ZERO) if positive == ZERO else (positive, negative)))
