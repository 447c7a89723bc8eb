"""From the least value of the Lagrangian to the dual problem.

The coefficient of each linear variable must be zero. Where that condition can be solved for a
multiplier, the multiplier leaves the dual, and its own bounds stay behind: μᵢ = C − αᵢ ≥ 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derivations.engine.algebra.prover import prove
from derivations.engine.duality.minimisation import Part, minimise
from derivations.engine.duality.problem import Constraint, Problem, ProblemError
from derivations.engine.duality.relaxation import Relaxation, Tangent
from derivations.engine.duality.tools import (
    added,
    at_zero,
    balanced,
    entry,
    factors,
    has_sum,
    inserted,
    involves,
    negated,
    only_through,
    surplus,
    times,
)
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import POSITIVE, REAL
from derivations.engine.notation.scope import free_indices
from derivations.engine.notation.terms import ZERO, Relation, Term
from derivations.engine.notation.words import Ne, diff

_MIRRORED: dict[str, t.Comparison] = {"=": "=", "<": ">", "≤": "≥", ">": "<", "≥": "≤"}


@dataclass(frozen=True)
class Elimination:
    """A linear variable's condition, solved for one multiplier, which then leaves the dual."""

    part: Part
    source: Constraint | Tangent
    value: Term  # of the multiplier's entry at the part's indices


@dataclass(frozen=True)
class Restriction:
    """A constraint of the dual, for each value of the indices. It may be written with arrays."""

    relation: Relation
    indices: tuple[t.Index, ...] = ()
    part: Part | None = None  # the linear variable that an equation comes from

    @property
    def slack(self) -> Term:
        return entry(surplus(self.relation), self.indices)


@dataclass(frozen=True)
class DualProblem:
    """Maximise the objective over the multipliers, subject to the restrictions."""

    objective: Term
    multipliers: tuple[t.Variable, ...]
    restrictions: tuple[Restriction, ...]


class Reduction:
    """Minimises a problem's Lagrangian, and solves for the multipliers that can be solved for."""

    def __init__(self, primal: Problem) -> None:
        self.primal, self.simplify, self.written = primal, primal.simplify, primal.simplify.written
        self.relaxation = Relaxation(primal)
        self.tangents = self.relaxation.tangents
        self.sources: list[Constraint | Tangent] = [*primal.constraints, *self.tangents]
        self.parts = minimise(self.relaxation.polynomial, primal.variables, self.simplify)
        self.linear = [part for part in self.parts if part.is_linear]
        self.quadratic = [part for part in self.parts if not part.is_linear]
        self.eliminations: list[Elimination] = []
        for part in self.linear:
            self._eliminate(part)
        for part in self.equations:
            if not involves(part.pull, [s.multiplier for s in self.sources]) and prove(
                Ne(part.pull, 0)
            ):
                raise ProblemError(f"the objective has no minimum: nothing bounds {part.variable}")
        gone = [elimination.source for elimination in self.eliminations]
        self.multipliers = [source.multiplier for source in self.sources if source not in gone]

    @cached_property
    def lagrangian(self) -> t.Named:
        """The Lagrangian that is minimised: with tangents in the place of its curved terms."""
        if not self.tangents:
            return self.primal.lagrangian
        terms = self.written(added([self.relaxation.polynomial, *self._offsets]))
        return t.Named(self.simplify.unused_name(r"\mathcal{M}"), terms)

    @cached_property
    def constant(self) -> Term:
        """The terms of the Lagrangian that involve no primal variable."""
        return self.written(added([self._polynomial_constant, *self._offsets]))

    @cached_property
    def function(self) -> Term:
        """The minimum of the Lagrangian, where `conditions` hold."""
        return added([self.constant, *(self._alone(part).minimum for part in self.quadratic)])

    @cached_property
    def conditions(self) -> list[Relation]:
        """That the coefficient of each linear variable is zero."""
        pulled = (part for part in self.linear if part.pull != ZERO)
        return [self.written.relation(balanced(part.pull), part.indices) for part in pulled]

    @cached_property
    def reduced_parts(self) -> list[Part]:
        """The quadratic parts, each in the remaining multipliers alone."""
        return [self.reduced_part(self._alone(part)) for part in self.quadratic]

    @cached_property
    def objective(self) -> Term:
        """The dual function, in the remaining multipliers."""
        constant = added(map(self.reduced, [self._polynomial_constant, *self._offsets]))
        return added([self.written(constant), *(part.minimum for part in self.reduced_parts)])

    @cached_property
    def equations(self) -> list[Part]:
        """The linear parts whose conditions are left as equations of the dual."""
        solved = [elimination.part for elimination in self.eliminations]
        left = (self.reduced_part(part) for part in self.linear if part not in solved)
        return [part for part in left if part.pull != ZERO]

    @cached_property
    def restrictions(self) -> list[Restriction]:
        """The equations, then the bounds on the multipliers that stay, then on those that left."""
        found = [Restriction(self.equation(part), part.indices, part) for part in self.equations]
        staying = [source for source in self.sources if source.multiplier in self.multipliers]
        for source in [*staying, *(elimination.source for elimination in self.eliminations)]:
            for bound in bounds(source):
                found.append(self._restriction(self._reduced_relation(bound), source.indices))
        for relation, indices in self.relaxation.weights:
            found.append(self._restriction(self._reduced_relation(relation), indices))
        for part in self.reduced_parts:
            if self._is_restricted(part):
                found.append(self._restriction(_without_scale(part.curvature) > 0, part.indices))
        strict = [each.slack for each in found if each.relation.kind in "<>"]

        def is_idle(each: Restriction) -> bool:
            if involves(each.relation, self.multipliers):
                return each.relation.kind in "≤≥" and any(
                    prove(each.slack > 0, [s > 0]) for s in strict
                )
            return prove(each.relation)

        return [each for each in dict.fromkeys(found) if not is_idle(each)]

    @cached_property
    def constraints(self) -> list[Relation]:
        return [restriction.relation for restriction in self.restrictions]

    @cached_property
    def provisos(self) -> list[Part]:
        """The parts whose curvature the dual has to assume positive, or positive definite."""
        unsigned = (part for part in self.reduced_parts if not part.is_known_convex)
        return [part for part in unsigned if not self._is_restricted(part)]

    def reduced(self, term: Term) -> Term:
        """The term without the eliminated multipliers."""
        for elimination in self.eliminations:
            multiplier = elimination.source.multiplier
            if involves(term, [multiplier]):
                value = inserted(term, multiplier, elimination.part.indices, elimination.value)
                term = self.simplify.inside(value)
        return term

    def reduced_part(self, part: Part) -> Part:
        return replace(part, pull=self.reduced(part.pull), curvature=self.reduced(part.curvature))

    @cached_property
    def _polynomial_constant(self) -> Term:
        return self.simplify(at_zero(self.relaxation.polynomial, self.primal.variables))

    @cached_property
    def _offsets(self) -> list[Term]:
        return [self.simplify.inside(offset) for offset in self.relaxation.offsets]

    def _is_restricted(self, part: Part) -> bool:
        """Whether a positive curvature is up to the multipliers, and so a constraint on them."""
        is_variable = part.is_diagonal and involves(part.curvature, self.multipliers)
        return is_variable and not part.is_known_convex

    def _reduced_relation(self, relation: Relation) -> Relation:
        left, right = self.reduced(relation.left), self.reduced(relation.right)
        if (left, right) == (relation.left, relation.right):
            return relation
        if right == ZERO or (isinstance(left, t.Add) and relation.kind != "="):
            kind = _MIRRORED[relation.kind] if relation.kind in "<≤" else relation.kind
            return balanced(_without_scale(self.reduced(surplus(relation))), kind)
        if isinstance(left, t.Negation):
            return Relation(_MIRRORED[relation.kind], left.operand, negated(right))
        return Relation(relation.kind, left, right)

    def equation(self, part: Part) -> Relation:
        """That a linear variable's coefficient is zero, with the multipliers on the left."""
        relation = balanced(part.pull)
        if not involves(relation.left, [source.multiplier for source in self.sources]):
            relation = Relation("=", relation.right, relation.left)
        return self.written.relation(relation, part.indices)

    def _restriction(self, relation: Relation, indices: Sequence[t.Index]) -> Restriction:
        own = tuple(free_indices(relation))
        own = tuple(indices) if set(own) == set(indices) else own
        return Restriction(self.written.relation(relation, own), own)

    def _alone(self, part: Part) -> Part:
        return replace(part, pull=self.simplify(at_zero(part.pull, self.primal.variables)))

    def _eliminate(self, part: Part) -> None:
        pull = self.reduced(part.pull)
        if not part.indices and has_sum(pull):
            return  # one equation between sums is what a solver wants
        others = [variable for variable in self.primal.variables if variable != part.variable]

        def priority(source: Constraint | Tangent) -> tuple[bool, bool]:
            # The multiplier of a term in this variable alone, such as ξ ≥ 0, occurs nowhere else.
            term = source.slack if isinstance(source, Constraint) else source.piece.core
            return involves(term, others), isinstance(source, Constraint)

        latest_first = self.sources[::-1]
        for source in sorted(latest_first, key=priority):
            multiplier = source.multiplier
            is_alike = multiplier.shape == part.variable.shape
            if is_alike and only_through(pull, multiplier, part.indices):
                slope = self.simplify(diff(pull, entry(multiplier, part.indices)))
                if prove(t.Relation("≠", slope, ZERO)):
                    value = self.simplify(-at_zero(pull, [multiplier]) / slope)
                    self.eliminations.append(Elimination(part, source, value))
                    return


def _without_scale(term: Term) -> Term:
    """The term without the positive factors that do not change its sign."""
    top = term.numerator if isinstance(term, t.Quotient) and prove(term.denominator > 0) else term
    return times(*(each for each in factors(top) if not prove(each > 0)))


def bounds(source: Constraint | Tangent) -> list[Relation]:
    """What a multiplier must satisfy."""
    domain = source.multiplier.domain
    sign = [] if domain == REAL else [source.price > 0 if domain == POSITIVE else source.price >= 0]
    return [*sign, *source.line.limits] if isinstance(source, Tangent) else sign
