"""Read a term as a weighted sum of pieces, each a polynomial or one known convex function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from derivations.engine.algebra.prover import prove
from derivations.engine.duality import tangents
from derivations.engine.duality.problem import Problem
from derivations.engine.duality.tangents import Rule
from derivations.engine.duality.tools import (
    added,
    entry,
    factors,
    involves,
    negated,
    over,
    summands,
    summed,
    times,
    written_out,
)
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free_indices, fresh_index, substitute
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import ONE, Term
from derivations.engine.notation.words import exp, log, maximum


@dataclass(frozen=True)
class Piece:
    """The sum of weight·core over the indices. With a rule, the core is convex in `arguments`."""

    weight: Term
    core: Term
    indices: tuple[t.Index, ...] = ()
    rule: Rule | None = None
    arguments: tuple[Term, ...] = ()
    inner: t.Index | None = None  # for a function of a whole vector, the index of its entries

    @property
    def term(self) -> Term:
        return summed(times(self.weight, self.core), self.indices)

    def of(self, core: Term, factor: Term = ONE) -> Piece:
        """Another core in the same sum."""
        return Piece(times(self.weight, factor), core, self.indices)

    def known(self, rule: Rule, *arguments: Term, inner: t.Index | None = None) -> Piece:
        return replace(self, rule=rule, arguments=arguments, inner=inner)


class Reader:
    """Splits the terms of one problem."""

    def __init__(self, problem: Problem) -> None:
        self._variables, self._simplify = problem.variables, problem.simplify

    def degree(self, term: Term) -> float:
        return self._simplify.degree(term, self._variables)

    def pieces(self, whole: Piece) -> list[Piece]:
        """Pieces that add up to the whole. Equal functions are taken together."""
        found: dict[Any, Piece] = {}
        linear: list[Piece] = []
        for place, piece in enumerate(self._split(whole)):
            if piece.rule == tangents.SOFTPLUS:
                piece, rest = self._mirrored(piece, list(found.values()))
                linear += rest
            key = (piece.core, piece.indices) if piece.rule else place
            if key in found:
                piece = replace(piece, weight=self._simplify(found[key].weight + piece.weight))
            found[key] = piece
        return [*found.values(), *linear]

    def _mirrored(self, piece: Piece, earlier: list[Piece]) -> tuple[Piece, list[Piece]]:
        """log(1 + exp(−u)) = log(1 + exp(u)) − u, which joins the halves of a cross-entropy."""
        for other in earlier:
            is_alike = other.rule == piece.rule and other.indices == piece.indices
            if is_alike and prove(t.Relation("=", other.arguments[0], -piece.arguments[0])):
                return replace(other, weight=piece.weight), [piece.of(piece.arguments[0])]
        return piece, []

    def _varies(self, term: Term) -> bool:
        return involves(term, self._variables)

    def _split(self, piece: Piece) -> Iterator[Piece]:
        parts = None if self.degree(piece.core) <= 1 else self._linear_step(piece)
        if parts is None and self.degree(piece.core) > 1:
            parts = self._function(piece)
        for part in [piece] if parts is None else parts:
            yield from [part] if part is piece or part.rule else self._split(part)

    def _linear_step(self, piece: Piece) -> list[Piece] | None:
        """Undo one sum, constant factor or name."""
        match piece.core:
            case t.Add(parts):
                return [piece.of(part) for part in parts]
            case t.Negation(operand):
                return [piece.of(operand, -ONE)]
            case t.Named(_, part) | t.Transpose(part):
                return [piece.of(part)]
            case t.Call() as call:
                return [piece.of(written_out(call))]
            case t.Multiply() as product if not all(map(self._varies, factors(product))):
                varying = [part for part in factors(product) if self._varies(part)]
                constant = [part for part in factors(product) if not self._varies(part)]
                return [piece.of(times(*varying), times(*constant))]
            case t.Quotient(top, bottom) if not self._varies(bottom):
                return [Piece(over(piece.weight, bottom), top, piece.indices)]
            case t.Reduce("sum", body, index, None):
                new = fresh_index(index, body, piece.term) if index in piece.indices else index
                return [Piece(piece.weight, substitute(body, {index: new}), (*piece.indices, new))]
            case t.Norm(operand, 1):
                return [self._over_entries(piece, operand, abs)]
            case t.Power(t.Norm(operand, 2), t.Number(2)):
                return [self._over_entries(piece, operand, lambda each: each**2)]
            case t.MatrixProduct(t.Transpose(left), right) if left == right:
                return [self._over_entries(piece, left, lambda each: each**2)]
            case t.MatrixProduct() as product if not self._is_bilinear(product):
                return [piece.of(self._entry_of_product(product, (), piece))]
            case t.MatrixProduct() as product if (pair := _scalars_out(product))[0] != ONE:
                return [piece.of(times(*pair))]
            case t.Subscript(t.MatrixProduct() as product, subscripts):
                return [piece.of(self._entry_of_product(product, subscripts, piece))]
            case t.Subscript(t.Named(_, definition), subscripts):
                return [piece.of(entry(definition, subscripts))]
            case t.Subscript(t.Call() as call, subscripts):
                return [piece.of(entry(written_out(call), subscripts))]
            case t.Subscript(base, subscripts) if entry(base, subscripts) != piece.core:
                return [piece.of(entry(base, subscripts))]
        return None

    def _is_bilinear(self, product: t.MatrixProduct) -> bool:
        return self.degree(product.left) == self.degree(product.right) == 1

    def _entry_of_product(
        self, product: t.MatrixProduct, place: Sequence[Term], piece: Piece
    ) -> Term:
        left, right = product.left, product.right
        inner = self._simplify.indices(left.shape[1:], self._taken(piece))
        row, column = (place[:1], place[1:]) if left.shape[0] != ONE else ((), place)
        return summed(entry(left, (*row, *inner)) * entry(right, (*inner, *column)), inner)

    def _taken(self, piece: Piece) -> list[t.Index]:
        return [*piece.indices, *free_indices(piece.core)]

    def _over_entries(self, piece: Piece, array: Term, function: Any) -> Piece:
        indices = self._simplify.indices(array.shape, self._taken(piece))
        return piece.of(summed(function(entry(array, indices)), indices))

    def _function(self, piece: Piece) -> list[Piece] | None:
        """Recognise a convex function, or the negative of one."""
        match piece.core:
            case t.Apply("abs", (argument,)):
                return [piece.known(tangents.ABSOLUTE, argument)]
            case t.Apply("min", arguments):
                return [piece.of(maximum(*map(negated, arguments)), -ONE)]
            case t.Apply("max", (t.ZERO, u) | (u, t.ZERO)) if tube := self._tube(u):
                return [piece.known(tangents.TUBE, *tube)]
            case t.Apply("max", arguments):
                *others, last = sorted(arguments, key=self._varies)
                first = maximum(*others) if len(others) > 1 else others[0]
                return [piece.known(tangents.MAXIMUM, first, last)]
            case t.Reduce("min", body, index, None):
                return [piece.of(t.Reduce("max", negated(body), index), -ONE)]
            case t.Reduce("max", body, index, None) if index not in piece.indices:
                return [piece.known(tangents.LARGEST, body, inner=index)]
            case t.Apply("exp", (argument,)):
                return [piece.known(tangents.EXPONENTIAL, argument)]
            case t.Apply("log", (argument,)):
                return self._logarithm(piece, argument)
            case t.Power(t.Apply("max", (t.ZERO, u) | (u, t.ZERO)), t.Number(2)):
                return [piece.known(tangents.SQUARED_HINGE, u)]
            case t.Power(base, t.Number(4)):
                return [piece.of((base**2) ** 2)]
            case t.Power(base, t.Number(2)) if self.degree(base) == 1:
                return [piece.known(tangents.SQUARE, base)]
            case t.Power(base, t.Number(2)) if self.degree(piece.core) > 2 and prove(base >= 0):
                return [piece.known(tangents.SQUARE_OF_NONNEGATIVE, base)]
            case t.Multiply((first, second)) if self.degree(piece.core) > 2:
                return self._entropy(piece, *sorted((first, second), key=self.degree))
        return None

    def _tube(self, term: Term) -> tuple[Term, Term] | None:
        """u and ε, if the term is |u| − ε. Read as two hinges, it gives a dual that SMO takes."""
        width = added(negated(part) for part in summands(term) if not self._varies(part))
        match [part for part in summands(term) if self._varies(part)]:
            case [t.Apply("abs", (u,))] if self.degree(u) == 1 and prove(width >= 0):
                return u, width
        return None

    def _logarithm(self, piece: Piece, argument: Term) -> list[Piece] | None:
        core, plain = piece.core, _unnamed(argument, self._variables)
        match plain:
            case t.Reduce("sum", t.Apply("exp", (power,)), index, None):
                if index not in piece.indices:
                    return [piece.known(tangents.LOG_SUM_EXP, power, inner=index)]
        powers = [n.arguments[0] for n in walk(plain) if getattr(n, "name", "") == "exp"]  # type: ignore[attr-defined]
        for power in [*powers, *(first - powers[-1] for first in powers[:-1])]:
            softplus = log(1 + exp(power))
            if core == softplus:
                return [piece.known(tangents.SOFTPLUS, power)]
            # The logarithm of a sigmoid, however it is written, differs from it by a linear term.
            for sign in (ONE, -ONE):
                rest = core - times(sign, softplus)
                if self.degree(rest) <= 1:
                    return [piece.of(softplus, sign), piece.of(self._simplify(rest))]
        match plain:
            case t.Quotient(top, bottom) if not self._varies(top):
                return [piece.of(log(over(bottom, top)), -ONE)]
        return [piece.of(-core, -ONE).known(tangents.MINUS_LOG, argument)]

    def _entropy(self, piece: Piece, factor: Term, other: Term) -> list[Piece] | None:
        """u·log(v), where u/v or u·v is constant."""
        if self.degree(factor) != 1:
            return None
        match other:
            case t.Add() | t.Negation():
                parts = summands(other) if isinstance(other, t.Add) else [other]
                signed = [
                    (-ONE, p.operand) if isinstance(p, t.Negation) else (ONE, p) for p in parts
                ]
                return [piece.of(times(factor, part), sign) for sign, part in signed]
            case t.Apply("log", (t.Quotient(top, bottom),)) if not self._varies(top):
                return [piece.of(factor * log(over(bottom, top)), -ONE)]
            case t.Apply("log", (argument,)):
                with suppress(UnsupportedError):
                    reference = self._simplify(factor / argument)
                    if not self._varies(reference) and prove(reference > 0):
                        return [piece.known(tangents.ENTROPY, factor, reference)]
        return None


def _unnamed(term: Any, variables: tuple[t.Variable, ...]) -> Any:
    """The term with the names and functions that hide a variable written out."""
    if not involves(term, variables):
        return term
    match term:
        case t.Named(_, definition):
            return _unnamed(definition, variables)
        case t.Call():
            return _unnamed(written_out(term), variables)
        case t.Subscript(base, subscripts) if term.is_scalar:
            return entry(_unnamed(base, variables), subscripts)
    return term.map_children(lambda child: _unnamed(child, variables))


def _scalars_out(term: Term) -> tuple[Term, Term]:
    """The scalar factors inside a matrix product, and the product without them."""
    if isinstance(term, t.MatrixProduct):
        (first, left), (second, right) = _scalars_out(term.left), _scalars_out(term.right)
        return times(first, second), left @ right
    arrays = [part for part in factors(term) if not part.is_scalar]
    if not arrays:
        return ONE, term
    return times(*(part for part in factors(term) if part.is_scalar)), times(*arrays)


def highest_part(term: Any, variables: tuple[t.Variable, ...]) -> Any:
    """A product of affine factors without their constants: (Ax)² for (Ax − b)²."""

    def without_constants(part: Any) -> Any:
        part = part.map_children(without_constants) if involves(part, variables) else part
        if isinstance(part, t.Add) and involves(part, variables):
            return added(each for each in part.terms if involves(each, variables))
        return part

    return without_constants(_unnamed(term, variables))
