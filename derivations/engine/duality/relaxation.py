"""Make a Lagrangian quadratic, by putting a tangent in the place of each other convex term.

A tangent's slope is a new multiplier. Nothing is lost, because the best slope makes it touch.
The tangent's argument may be convex itself, as in max(0, |r| − ε), and is then treated in turn.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from derivations.engine.algebra.prover import prove
from derivations.engine.duality import advice
from derivations.engine.duality.minimisation import minimise
from derivations.engine.duality.pieces import Piece, Reader, highest_part
from derivations.engine.duality.problem import Problem, ProblemError
from derivations.engine.duality.tangents import Line
from derivations.engine.duality.tools import added, entry, involves, summed, times
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import NONNEGATIVE, POSITIVE, REAL
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import substitute
from derivations.engine.notation.terms import ONE, ZERO, Relation, Term
from derivations.engine.notation.words import Eq, define


@dataclass(frozen=True)
class Tangent:
    """The line under one piece of the Lagrangian, and the multiplier that is its slope."""

    piece: Piece
    multiplier: t.Variable
    indices: tuple[t.Index, ...]
    line: Line

    @property
    def price(self) -> Term:
        return entry(self.multiplier, self.indices)

    @property
    def gap(self) -> Term:
        return summed(self.line.gap, self.indices)

    @property
    def touches(self) -> Relation:
        """The condition on the slope at the optimum."""
        if self.line.derivative is not None:
            return Eq(self.price, self.line.derivative)
        value = summed(self.line.value, self.indices[len(self.piece.indices) :])
        return Eq(times(self.piece.weight, self.piece.core), value)


class Relaxation:
    """A lower bound on a Lagrangian: `polynomial`, which is at most quadratic, plus `offsets`."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._reader = problem, Reader(problem)
        self.tangents: list[Tangent] = []
        #: That a weight is positive, where a tangent divides by it and its domain allows 0.
        self.weights: list[tuple[Relation, tuple[t.Index, ...]]] = []
        objective = self._reader.degree(problem.objective)
        degrees = [self._reader.degree(constraint.slack) for constraint in problem.constraints]
        self.is_quadratic = max([objective, *degrees]) <= 2
        self.has_linear_constraints = max(degrees, default=0) <= 1

        whole = Piece(ONE, problem.objective)
        parts = [problem.objective] if self.is_quadratic else self._bounded(whole, None)
        if not (self.is_quadratic and self.has_linear_constraints):
            # A multiplier's share of the curvature must not hide a concave objective.
            minimise(added(parts), problem.variables, problem.simplify)
        for constraint, cost, degree in zip(
            problem.constraints, problem.costs, degrees, strict=True
        ):
            if degree > 1 and constraint.is_equation:
                raise ProblemError(advice.curved_equation(constraint.relation))
            whole = Piece(-constraint.price, constraint.slack, constraint.indices)
            bounded = self._bounded(whole, constraint.relation) if degree > 1 else []
            parts += bounded if degree > 1 and not self.is_quadratic else [-cost]
        self.polynomial = added(parts)
        self.offsets = [summed(each.line.offset, each.indices) for each in self.tangents]
        self._require_free_variables()

    @property
    def limits(self) -> list[Relation]:
        """What the tangents ask of the multipliers, beyond their domains."""
        own = [limit for tangent in self.tangents for limit in tangent.line.limits]
        return [*own, *(relation for relation, _ in self.weights)]

    def _bounded(self, whole: Piece, constraint: Relation | None) -> list[Term]:
        """The polynomial terms of a lower bound. Raises unless the whole is visibly convex."""
        terms, quadratic = [], []
        for piece in self._reader.pieces(whole):
            degree = self._reader.degree(piece.core)
            if piece.rule and (degree > 2 or self._couples_entries(piece)):
                terms += self._tangent(piece, constraint)
            elif degree <= 2:
                terms.append(piece.term)
                quadratic += [piece] * (degree == 2)
            else:
                raise ProblemError(advice.unknown_function(piece.core, self._problem.variables))
        # The objective's own squares are judged together, when they are completed.
        if quadratic and whole.weight != ONE:
            self._require_convex(quadratic, constraint)
        return terms

    def _couples_entries(self, square: Piece) -> bool:
        """Whether a square is better replaced than completed: the lasso's XᵀX may be singular."""
        if self.is_quadratic or not self._holds(square.weight >= 0):
            return False
        (argument,) = square.arguments
        arrays = [variable for variable in self._problem.variables if not variable.is_scalar]
        entries = [
            node
            for node in walk(argument)
            if isinstance(node, t.Subscript) and node.base in arrays and node.is_scalar
        ]
        is_single = len(entries) == len({node.base for node in entries})
        rest = substitute(argument, dict.fromkeys(entries, ZERO))
        return not is_single or involves(rest, arrays)

    def _tangent(self, piece: Piece, constraint: Relation | None) -> list[Term]:
        assert piece.rule is not None
        rule, weight, simplify = piece.rule, piece.weight, self._problem.simplify
        if not self._holds(weight >= 0):
            is_concave = self._holds(weight <= 0)
            raise ProblemError(advice.wrong_sign(piece.core, weight, is_concave, constraint))
        if rule.divides_by_weight and not self._holds(weight > 0):
            self.weights.append((weight > 0, piece.indices))
        inner = [piece.inner] if piece.inner else []
        indices = (*piece.indices, *inner)
        if len(indices) > 2:
            raise ProblemError(f"{piece.core} is summed over more than two indices")
        name = simplify.unused_name(*rule.letters)
        multiplier = self._problem.new_multiplier(name, indices, rule.domain)
        whole = (piece.inner, piece.core) if piece.inner else ()
        line = rule.line(weight, entry(multiplier, indices), *piece.arguments, *whole)
        line = replace(line, gap=self._with_names(line.gap, indices))
        self.tangents.append(Tangent(piece, multiplier, indices, line))
        terms = []
        for slope, argument in line.slopes:
            if rule.domain == REAL and self._reader.degree(argument) > 1:
                raise ProblemError(advice.curved_argument(piece.core, argument))
            terms += self._bounded(Piece(slope, argument, indices), constraint)
        return terms

    def _with_names(self, gap: Term, indices: tuple[t.Index, ...]) -> Term:
        """The gap with a name for each long term that it repeats, as t in exp(t) − 1 − t."""
        for node in walk(gap):
            match node:
                case t.Add((t.Apply("exp", (part,)), t.Negation(t.ONE), t.Negation(again))) | t.Add(
                    (part, t.Negation(t.ONE), t.Negation(t.Apply("log", (again,))))
                ) if part == again:
                    name = self._problem.simplify.new_name("s", "t", "u", "r", "h")
                    gap = substitute(gap, {part: entry(define(name, part, *indices), indices)})
        return gap

    def _holds(self, claim: Relation) -> bool:
        return prove(claim, self.limits)

    def _require_convex(self, pieces: list[Piece], constraint: Relation | None) -> None:
        variables = self._problem.variables
        curved = [Piece(p.weight, highest_part(p.core, variables), p.indices) for p in pieces]
        # One constraint of a family is convex or not by itself, so the shared sum is left out.
        shared = [i for i in curved[0].indices if all(involves(p.weight, [i]) for p in curved)]
        own = [
            Piece(p.weight, p.core, tuple(i for i in p.indices if i not in shared)) for p in curved
        ]
        if not self._holds(added(piece.term for piece in own) >= 0):
            pairs = zip(pieces, own, strict=True)
            stated, bad = next(pair for pair in pairs if not self._holds(pair[1].term >= 0))
            is_concave = self._holds(bad.term <= 0)
            raise ProblemError(advice.not_visibly_convex(stated.core, is_concave, constraint))

    def _require_free_variables(self) -> None:
        """A declared bound would be ignored, unless a logarithm imposes it in any case."""
        positive = [
            need.left.base if isinstance(need.left, t.Subscript) else need.left
            for tangent in self.tangents
            for need in tangent.line.needs
            if set(getattr(need.left, "subscripts", ())) <= set(tangent.indices)
        ]
        for variable in self._problem.variables:
            is_implied = variable.domain in (POSITIVE, NONNEGATIVE) and variable in positive
            if not (variable.domain == REAL or is_implied) or variable.structure != "general":
                raise ProblemError(
                    f"declare {variable} as real, and state its bounds as constraints"
                )
