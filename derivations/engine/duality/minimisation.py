"""Minimise a quadratic Lagrangian over the primal variables, one completed square after another.

½ c v² + g v = ½ c (v − v*)² − g²/(2c), where v* = −g/c.
A variable that has no square is linear. The minimum is −∞ unless its coefficient is zero.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derivations.engine.algebra.prover import prove
from derivations.engine.duality.problem import ProblemError
from derivations.engine.duality.simplifier import Simplifier
from derivations.engine.duality.tools import (
    added,
    at_zero,
    entry,
    factors,
    has_sum,
    involves,
    only_through,
    over,
    summands,
    summed,
    times,
)
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free, free_indices, substitute
from derivations.engine.notation.terms import ONE, ZERO, Term
from derivations.engine.notation.words import diff, inverse, norm


@dataclass(frozen=True)
class Part:
    """The terms of the Lagrangian in one variable: a square, and `pull` times the variable."""

    variable: t.Variable
    indices: tuple[t.Index, ...]
    curvature: Term  # of one entry; or the whole Hessian, if it is not diagonal
    pull: Term  # on one entry
    simplify: Simplifier
    #: Pairs (v, k): the curvature leaves out k times the pull on the linear variable v, which is 0.
    dropped: tuple[tuple[t.Variable, Term], ...] = ()

    @property
    def is_linear(self) -> bool:
        return self.curvature == ZERO

    @property
    def is_diagonal(self) -> bool:
        return self.curvature.is_scalar

    @property
    def is_geometric(self) -> bool:
        """Whether it reads best as a vector: a multiple of ‖v‖², pulled by a sum of vectors."""
        return len(self.indices) == 1 and has_sum(self.pull) and not free_indices(self.curvature)

    @cached_property
    def is_known_convex(self) -> bool:
        """Whether the curvature is positive, or positive definite, for all values of the data."""
        if self.is_diagonal:
            return prove(self.curvature > 0)
        terms = [_scale_and_matrix(term) for term in summands(self._hessian)]
        is_strict = any(prove(scale > 0) and _is_definite(matrix) for scale, matrix in terms)
        return is_strict and prove(self.square(self.variable) >= 0)

    @property
    def solution(self) -> Term:
        """Where the gradient is zero."""
        if not self.is_diagonal:
            sign, size = self._signed_push
            return times(sign, inverse(self.curvature) @ self._array(size))
        if isinstance(self.pull, t.Add):
            return self._array(over(self.simplify(-self.pull), self.curvature))
        return self._array(self.simplify(-self.pull / self.curvature))

    def square(self, of: Term) -> Term:
        """Half the curvature, times the square of an array."""
        if not self.is_diagonal:
            terms = map(_scale_and_matrix, summands(self._hessian))
            return added(times(self.simplify(c / 2), _form(matrix, of)) for c, matrix in terms)
        weight = self.simplify.written(self.simplify(self.curvature / 2))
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
            return self.variable.T @ self._array(self.pull)
        product = summed(entry(self.variable, self.indices) * self.pull, self.indices)
        return self.simplify.written(product)

    @property
    def minimum(self) -> Term:
        """The least value of the square and the pull together."""
        if self.pull == ZERO:
            return ZERO
        scale, size = self.scale_and_size
        if not self.is_diagonal:
            vector = self._array(size)
            weight = self.simplify(-(scale**2) / 2)
            return times(weight, vector.T @ inverse(self.curvature) @ vector)
        is_compound = isinstance(size, t.Add) or has_sum(size)
        if not free_indices(self.curvature) and (is_compound or not self.indices):
            weight = self.simplify.written(self.simplify(-(scale**2) / (2 * self.curvature)))
            array = self._array(size)
            if not isinstance(array, t.Array) or len(self.indices) == 1:
                return times(weight, (norm(array) if self.indices else array) ** 2)
            return times(weight, summed(self.simplify.written(size) ** 2, self.indices))
        value = -summed(self.pull**2 / self.simplify(2 * self.curvature), self.indices)
        # Multiplied out, a square of a sum would read worse.
        return self.simplify.written(value if has_sum(size) else self.simplify(value))

    @property
    def scale_and_size(self) -> tuple[Term, Term]:
        """The pull as a product, but for its sign: factors that all entries share, and the rest."""
        parts = factors(self._signed_push[1])
        shared = [p for p in parts if self.indices and not involves(p, self.indices)]
        if len(shared) == len(parts):
            shared = []
        return times(*shared), times(*(part for part in parts if part not in shared))

    @property
    def _signed_push(self) -> tuple[Term, Term]:
        """Minus the pull, as a sign times a term that does not begin with a minus sign."""
        push = self.simplify(-self.pull)
        return (-ONE, self.pull) if isinstance(summands(push)[0], t.Negation) else (ONE, push)

    @property
    def _hessian(self) -> Term:
        definition = getattr(self.curvature, "definition", None)
        return definition if isinstance(definition, t.Add) else self.curvature

    def _array(self, term: Term) -> Term:
        return self.simplify.written.array(term, self.indices)


def _scale_and_matrix(term: Term) -> tuple[Term, Term]:
    parts = factors(term)
    return times(*(p for p in parts if p.is_scalar)), times(*(p for p in parts if not p.is_scalar))


def _is_definite(matrix: Term) -> bool:
    return isinstance(matrix, t.Identity) or getattr(matrix, "structure", "") == "definite"


def _form(matrix: Term, vector: Term) -> Term:
    """vᵀ M v, as a squared norm if it is one."""
    match matrix:
        case t.Identity():
            return norm(vector) ** 2
        case t.MatrixProduct(t.Transpose(left), right) if left == right:
            return norm(right @ vector) ** 2
    return vector.T @ matrix @ vector


def minimise(lagrangian: Term, variables: Sequence[t.Variable], simplify: Simplifier) -> list[Part]:
    """The part of each variable. A pull can involve only the variables that come after it."""
    first_sight = [_part(lagrangian, variable, simplify) for variable in variables]
    zeros = [p for p in first_sight if p.is_linear and not involves(p.pull, variables)]
    remaining, parts, linear = lagrangian, [], []
    is_coupled = any(involves(part.pull, variables) for part in first_sight)
    for part in first_sight:
        if is_coupled:
            part = _part(remaining, part.variable, simplify)
        if part.is_linear:
            linear.append(part)
        else:
            _require_convex(part)
            parts.append(_without_zeros(part, zeros))
            remaining = at_zero(remaining, [part.variable]) + parts[-1].minimum
    for part in linear:
        if is_coupled:
            part = _part(remaining, part.variable, simplify)
        if not part.is_linear or involves(part.pull, variables):
            raise ProblemError(
                f"the objective is not convex: {part.variable} has cross terms but no square"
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
    second = simplify.written(simplify(diff(gradient, entry(variable, across))))
    terms = [simplify.written.array(term, indices + across) for term in summands(second)]
    is_written_out = any(isinstance(term, t.Array) for term in terms)
    hessian = t.Array(second, indices + across) if is_written_out else added(terms)
    if isinstance(hessian, t.Array | t.Add):
        hessian = t.Named(simplify.unused_name("H"), hessian)
    return Part(variable, indices, hessian, pull, simplify)


def _without_zeros(part: Part, linear: Sequence[Part]) -> Part:
    """Simplify a curvature by the linear variables' conditions: 2 Σᵢ αᵢ is 2, if Σᵢ αᵢ = 1."""
    simplify = part.simplify
    for other in linear if part.is_diagonal and has_sum(part.curvature) else ():
        sums = [node for node in walk(other.pull) if isinstance(node, t.Reduce)]
        if other.indices or len(sums) != 1 or sums[0] not in walk(part.curvature):
            continue
        total = t.Variable("#total")
        curvature, pull = (
            substitute(each, {sums[0]: total}) for each in (part.curvature, other.pull)
        )
        ratio = simplify(diff(curvature, total) / diff(pull, total))
        if total not in free(ratio):
            left = simplify(part.curvature - ratio * other.pull)
            if prove(left > 0):
                part = replace(
                    part, curvature=left, dropped=(*part.dropped, (other.variable, ratio))
                )
    return part


def _require_convex(part: Part) -> None:
    curvature = part.curvature if part.is_diagonal else part.curvature[part.indices * 2]
    if prove(curvature <= 0):
        raise ProblemError(f"the objective is not convex: it curves downward in {part.variable}")
