"""A problem as it is stated: an objective, constraints, their multipliers, and the Lagrangian."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from derivations.engine.duality.simplifier import Simplifier
from derivations.engine.duality.tools import added, entry, involves, negated, summed, surplus
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import NONNEGATIVE, REAL, Domain
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free, free_indices
from derivations.engine.notation.shapes import check_shapes
from derivations.engine.notation.terms import ONE, Operand, Relation, Term, as_term


class ProblemError(ValueError):
    """The problem is not one whose dual can be derived. It is a `ValueError`.

    The message names the term that is not convex, or not known, and says what to write instead.

    Examples
    --------
    >>> from derivations.engine import Primal, ProblemError, scalar
    >>> x = scalar("x")
    >>> try:
    ...     Primal(-(x**2), [x]).dual
    ... except ProblemError as error:
    ...     print(error)
    the objective is not convex: it curves downward in x
    """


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


class Problem:
    """An objective to minimise over some variables, and constraints by their multipliers' names."""

    def __init__(
        self, minimise: Operand, over: Sequence[t.Variable], subject_to: Mapping[str, Relation]
    ) -> None:
        self.objective, self.variables = as_term(minimise), tuple(over)
        if not isinstance(subject_to, Mapping):
            raise ProblemError('name the multipliers: subject_to={"alpha": constraint, ...}')
        self._relations = dict(subject_to)
        self._require_well_posed()
        self.simplify = Simplifier(self.terms, self.variables)
        self.constraints = [self._constraint(*item) for item in self._relations.items()]
        self.multipliers = {c.multiplier.name: c.multiplier for c in self.constraints}

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.objective, *self._relations.values()

    @cached_property
    def costs(self) -> list[Term]:
        """Each multiplier times its constraint's slack, with vectors if the constraint has them."""
        return [
            c.multiplier.T @ surplus(c.relation)
            if c.relation.shape == c.multiplier.shape and len(c.indices) == 1
            else c.cost
            for c in self.constraints
        ]

    @cached_property
    def lagrangian(self) -> t.Named:
        """The objective, less each multiplier times its constraint's slack."""
        definition = added([self.objective, *map(negated, self.costs)])
        return t.Named(self.simplify.unused_name(r"\mathcal{L}"), definition)

    def new_multiplier(self, name: str, indices: Sequence[t.Index], domain: Domain) -> t.Variable:
        """A multiplier with an entry for each value of at most two indices."""
        rows, columns = (*(index.last for index in indices), ONE, ONE)[:2]
        multiplier = t.Variable(name, (rows, columns), domain)
        self.simplify.declare(multiplier)
        return multiplier

    def _constraint(self, name: str, relation: Relation) -> Constraint:
        written = free_indices(relation)
        implied = self.simplify.indices(relation.shape, written)
        indices = (*written, *implied)
        if len(indices) > 2:
            raise ProblemError(f"the constraint {relation} has more than two indices")
        sides = (entry(side, implied) for side in (relation.left, relation.right))
        slack = surplus(Relation(relation.kind, *sides))
        domain = REAL if relation.kind == "=" else NONNEGATIVE
        return Constraint(relation, self.new_multiplier(name, indices, domain), indices, slack)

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
        taken = {getattr(node, "name", "") for node in walk(*self.terms)}
        for name in taken.intersection(self._relations):
            raise ProblemError(f"the multiplier {name} has the name of something in the problem")
