"""A primal problem: a convex quadratic or linear objective, with linear constraints."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from typing import TYPE_CHECKING, Any

from derivations.engine.algebra.entries import Entry
from derivations.engine.algebra.intervals import Rational
from derivations.engine.algebra.polynomial import Atom, Polynomial
from derivations.engine.algebra.sums import Total
from derivations.engine.derivation import Displayable
from derivations.engine.derivation import Entry as ChapterEntry
from derivations.engine.duality.simplifier import Simplifier
from derivations.engine.duality.tools import added, entry, involves, negated, summands, summed
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import NONNEGATIVE, REAL
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free, free_indices
from derivations.engine.notation.shapes import check_shapes
from derivations.engine.notation.terms import ONE, Operand, Relation, Term, as_term

if TYPE_CHECKING:
    from derivations.engine.duality.dual import Dual

_STATEMENT = "objective", "variables", "_relations", "_shown"


class ProblemError(ValueError):
    """The problem is not one whose dual can be derived."""


@dataclass(frozen=True)
class Constraint:
    """`slack ≥ 0`, or `slack = 0`, for each value of the indices, and its multiplier."""

    relation: Relation
    multiplier: t.Variable
    indices: tuple[t.Index, ...]
    slack: Term

    @property
    def is_equation(self) -> bool:
        return self.relation.kind == "="

    @property
    def price(self) -> Term:
        return entry(self.multiplier, self.indices)

    @property
    def cost(self) -> Term:
        """Multiplier times slack, over all the indices."""
        return summed(self.price * self.slack, self.indices)


class Primal(Displayable):
    """Minimise an objective over some variables, subject to constraints.

    `subject_to` maps the name of each multiplier to its constraint. A constraint with an index
    holds for each value of it, and one between vectors holds entry by entry. Every other variable
    is data. `shown` limits a chapter to the named entries of the derivation.
    """

    def __init__(
        self,
        minimise: Operand,
        over: Sequence[t.Variable],
        subject_to: Mapping[str, Relation],
        shown: Sequence[str] | None = None,
    ) -> None:
        self.objective, self.variables, self._shown = as_term(minimise), tuple(over), shown
        if not isinstance(subject_to, Mapping):
            raise ProblemError('name the multipliers: subject_to={"alpha": constraint, ...}')
        self._relations = dict(subject_to)
        self._require_well_posed()
        namer = Simplifier(self.terms, self.variables)
        self.constraints = [_constraint(*item, namer) for item in self._relations.items()]
        self.multipliers = {c.multiplier.name: c.multiplier for c in self.constraints}
        slacks = [constraint.slack for constraint in self.constraints]
        unknowns = [*self.variables, *self.multipliers.values()]
        self.simplify = Simplifier([*self.terms, *slacks], unknowns)

    def __repr__(self) -> str:
        # Short, because an estimator shows it among its parameters. `print` gives the derivation.
        return f"Primal({self.objective!r}, ...)"

    def __getstate__(self) -> dict[str, Any]:
        # Only the statement is stored. All that follows from it is derived again on loading.
        return {name: vars(self)[name] for name in _STATEMENT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Primal.__init__(self, *(state[name] for name in _STATEMENT))

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.objective, *self._relations.values()

    @cached_property
    def lagrangian(self) -> t.Named:
        """The objective, less each multiplier times its constraint's slack."""
        costs = (-constraint.cost for constraint in self.constraints)
        return t.Named(self.simplify.unused_name(r"\mathcal{L}"), added([self.objective, *costs]))

    @cached_property
    def dual(self) -> Dual:
        """The dual problem. Raises `ProblemError` if this one is not quadratic and convex."""
        from derivations.engine.duality.dual import Dual

        if self._degree(self.simplify.form(self.objective)) > 2:
            raise ProblemError(
                f"the objective {self.objective} is not quadratic in the variables; "
                "write a maximum or an absolute value with a slack variable and constraints"
            )
        for constraint in self.constraints:
            if self._degree(self.simplify.form(constraint.slack)) > 1:
                raise ProblemError(f"the constraint {constraint.relation} is not linear")
        return Dual(self)

    @property
    def entries(self) -> dict[str, ChapterEntry]:
        everything = self.dual.entries
        return everything if self._shown is None else {key: everything[key] for key in self._shown}

    def _degree(self, form: Polynomial) -> float:
        """The degree in the variables; infinite if it is not a polynomial in them."""
        return max((sum(starmap(self._degree_of_power, term)) for term in form.terms), default=0)

    def _degree_of_power(self, atom: Atom, power: Rational) -> float:
        inside = max(map(self._degree, atom.arguments), default=0)
        if isinstance(atom, Entry):
            inside = atom.variable in self.variables
        is_polynomial = isinstance(atom, Entry | Total) and power > 0 and power.denominator == 1
        return inside and inside * (int(power) if is_polynomial else math.inf)

    def _require_well_posed(self) -> None:
        for name, relation in self._relations.items():
            if not isinstance(relation, Relation) or relation.kind not in "=≤≥":
                raise ProblemError(f"write the constraint of {name} with >=, <= or Eq(a, b)")
            if not involves(relation, self.variables):
                raise ProblemError(f"the constraint {relation} involves none of the variables")
        check_shapes(*self.terms)
        if not self.objective.is_scalar or free_indices(self.objective):
            raise ProblemError(f"the objective {self.objective} must be one number: sum it")
        for variable in self.variables:
            if variable not in free(t.Add(self.terms)):
                raise ProblemError(f"{variable} is not a variable of the problem")
            if variable.domain != REAL or variable.structure != "general":
                raise ProblemError(
                    f"declare {variable} as real, and state its bounds as constraints"
                )
        taken = {getattr(node, "name", "") for node in walk(*self.terms)}
        for name in taken.intersection(self._relations):
            raise ProblemError(f"the multiplier {name} has the name of something in the problem")


def _constraint(name: str, relation: Relation, namer: Simplifier) -> Constraint:
    written = free_indices(relation)
    added_indices = namer.indices(relation.shape, written)
    indices = (*written, *added_indices)
    if len(indices) > 2:
        raise ProblemError(f"the constraint {relation} has more than two indices")
    sides = [s if s.is_scalar else entry(s, added_indices) for s in (relation.left, relation.right)]
    greater, smaller = reversed(sides) if relation.kind == "≤" else sides
    slack = added([greater, *(negated(part) for part in summands(smaller) if part != t.ZERO)])
    rows, columns = (*(index.last for index in indices), ONE, ONE)[:2]
    domain = REAL if relation.kind == "=" else NONNEGATIVE
    return Constraint(relation, t.Variable(name, (rows, columns), domain), indices, slack)
