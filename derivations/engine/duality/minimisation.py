"""Minimise a Lagrangian over the primal variables, by completing one square after another.

½ c v² + g v = ½ c (v − v*)² − g²/(2c), where v* = −g/c.
A variable that has no square is linear. The minimum is −∞ unless its coefficient is zero.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from derivations.engine.algebra.prover import prove
from derivations.engine.duality.primal import Primal, ProblemError
from derivations.engine.duality.simplifier import Simplifier
from derivations.engine.duality.tools import (
    as_array,
    at_zero,
    entry,
    involves,
    only_through,
    summed,
    times,
)
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free_indices
from derivations.engine.notation.terms import ZERO, Term
from derivations.engine.notation.words import diff, half, inverse, norm


@dataclass(frozen=True)
class Part:
    """The terms of the Lagrangian in one variable: a square, and `pull` times the variable."""

    variable: t.Variable
    indices: tuple[t.Index, ...]
    curvature: Term  # of one entry; or the whole Hessian, if it is not diagonal
    pull: Term  # on one entry
    simplify: Simplifier

    @property
    def is_linear(self) -> bool:
        return self.curvature == ZERO

    @property
    def is_diagonal(self) -> bool:
        return self.curvature.is_scalar

    @property
    def is_geometric(self) -> bool:
        """Whether it reads best as a vector: a multiple of ‖v‖², pulled by a sum of vectors."""
        has_sum = any(isinstance(node, t.Reduce) for node in walk(self.pull))
        return len(self.indices) == 1 and has_sum and not free_indices(self.curvature)

    @property
    def solution(self) -> Term:
        """Where the gradient is zero."""
        if self.is_diagonal:
            return as_array(self.simplify(-self.pull / self.curvature), self.indices)
        return inverse(self.curvature) @ as_array(self.simplify(-self.pull), self.indices)

    def square(self, of: Term) -> Term:
        """Half the curvature, times the square of an array."""
        if not self.is_diagonal:
            return half * (of.T @ self.curvature @ of)
        weight = self.simplify(self.curvature / 2)
        if free_indices(weight):
            return summed(times(weight, entry(of, self.indices) ** 2), self.indices)
        return times(weight, (norm(of) if self.indices else of) ** 2)

    @property
    def pulled(self) -> Term:
        """The terms that are linear in the variable."""
        if self.pull == ZERO:
            return ZERO
        if isinstance(self.pull, t.Negation):
            return -replace(self, pull=self.pull.operand).pulled
        if self.is_geometric:
            return self.variable.T @ as_array(self.pull, self.indices)
        return summed(entry(self.variable, self.indices) * self.pull, self.indices)

    @property
    def minimum(self) -> Term:
        """The least value of the square and the pull together."""
        push = self.simplify(-self.pull)
        size = as_array(self.pull if isinstance(push, t.Negation) else push, self.indices)
        if not self.is_diagonal:
            return -(half * (size.T @ inverse(self.curvature) @ size))
        is_compound = isinstance(push, t.Add) and not free_indices(self.curvature)
        if self.pull != ZERO and (self.is_geometric or is_compound or not self.indices):
            weight = self.simplify(-1 / (2 * self.curvature))
            return times(weight, (norm(size) if self.indices else size) ** 2)
        return self.simplify(-summed(self.pull**2 / (2 * self.curvature), self.indices))


def minimise(primal: Primal) -> list[Part]:
    """The part of each variable. A pull can involve only the variables that come after it."""
    simplify, remaining = primal.simplify, primal.lagrangian.definition
    parts = []
    linear = []
    for variable in primal.variables:
        part = _part(remaining, variable, simplify)
        if part.is_linear:
            linear.append(variable)
        else:
            _require_convex(part)
            parts.append(part)
            remaining = at_zero(remaining, [variable]) + part.minimum
    for variable in linear:
        part = _part(remaining, variable, simplify)
        if not part.is_linear or involves(part.pull, primal.variables):
            raise ProblemError(
                f"the objective is not convex: {variable} has cross terms but no square"
            )
        parts.append(part)
    return parts


def _part(lagrangian: Term, variable: t.Variable, simplify: Simplifier) -> Part:
    indices = simplify.indices(variable.shape)
    gradient = simplify(diff(lagrangian, entry(variable, indices)))
    pull = simplify(at_zero(gradient, [variable]))
    if only_through(gradient, variable, indices):
        return Part(
            variable, indices, simplify(diff(gradient, entry(variable, indices))), pull, simplify
        )
    if len(indices) > 1:
        raise ProblemError(
            f"the entries of the matrix {variable} are coupled; state it as a vector"
        )
    across = simplify.indices(variable.shape, indices)
    hessian = as_array(simplify(diff(gradient, entry(variable, across))), indices + across)
    if isinstance(hessian, t.Array):
        hessian = t.Named(simplify.unused_name("H"), hessian)
    return Part(variable, indices, hessian, pull, simplify)


def _require_convex(part: Part) -> None:
    curvature = part.curvature if part.is_diagonal else part.curvature[part.indices * 2]
    if prove(curvature <= 0):
        raise ProblemError(f"the objective is not convex: it curves downward in {part.variable}")
