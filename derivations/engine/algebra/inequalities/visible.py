"""Prove an inequality by seeing the sign of the difference of its sides.

Squares, norms, exponentials, declared domains and assumed inequalities have a visible sign, and so
do their sums and products. The author's part is to write the difference so that it is visible.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from operator import add, and_, mul

from derivations.engine.algebra.grounds import Ground, Proof
from derivations.engine.algebra.intervals import POSITIVE_REALS, Interval, exactly, logarithm_bounds
from derivations.engine.algebra.normalise import normalised
from derivations.engine.algebra.polynomial import Polynomial
from derivations.engine.algebra.rewriting import Rule, instances
from derivations.engine.algebra.signs import is_signed
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.shapes import UnsupportedError, is_inhabited
from derivations.engine.notation.terms import Relation, Term

_NONNEGATIVE, _ANY = Interval(0), Interval()


class VisibleSigns:
    """The signs that follow from some assumptions."""

    def __init__(self, assumptions: Sequence[Relation], rules: tuple[Rule, ...]) -> None:
        self._assumptions, self._rules = tuple(assumptions), rules
        self._grounds = frozenset({Ground.SIGNS})
        self._facts = [
            (form, POSITIVE_REALS if fact.kind in "<>" else _NONNEGATIVE)
            for fact in assumptions
            if fact.kind not in "=≠"
            for form in self._forms(surplus(fact))
        ]

    def show(self, claim: Relation) -> Proof | None:
        bounds = self._bounds(_without_like_terms(surplus(claim)))
        shown = {"≠": bounds.is_nonzero, "<": bounds.is_positive, ">": bounds.is_positive}
        return self._grounds if shown.get(claim.kind, bounds.is_nonnegative) else None

    def _forms(self, term: Term) -> set[Polynomial]:
        """With and without the equations, which can hide a sign as well as show one."""
        forms = set()
        with suppress(UnsupportedError, RecursionError):
            for rules in ((), self._rules):
                forms.add(normalised(term, self._assumptions).rewritten(rules))
        return forms

    def _bounds(self, term: Term) -> Interval:
        bounds = self._as_written(term)
        if not bounds.is_nonzero and not _is_above_a_tangent(term):
            for form in self._forms(term):
                bounds = reduce(and_, self._by_algebra(form), bounds)
        return bounds

    def _by_algebra(self, form: Polynomial) -> Iterator[Interval]:
        yield form.bounds
        for sign in (1, -1):
            for strictly, known in ((True, POSITIVE_REALS), (False, _NONNEGATIVE)):
                if is_signed(form * sign, strictly=strictly):
                    yield known * exactly(sign)
        for fact, known in self._facts:
            for instance in filter(None, instances(fact, form)):
                if instance.leading in form.terms:
                    ratio = (form / instance.terms[instance.leading]).terms[instance.leading]
                    yield known * exactly(ratio) + (form - instance * ratio).bounds

    def _as_written(self, term: Term) -> Interval:
        match term:
            case t.Number(value):
                return exactly(value)
            case t.Named(_, part) | t.Transpose(part):
                return self._bounds(part)
            case t.Subscript(part) | t.Array(part):
                return (
                    self._as_written(part) if isinstance(term, t.Subscript) else self._bounds(part)
                )
            case t.Negation(operand):
                return -self._bounds(operand)
            case t.Add() if _is_above_a_tangent(term):
                self._grounds = frozenset({Ground.TANGENT})
                return _NONNEGATIVE
            case t.Add(parts):
                return reduce(add, map(self._bounds, parts))
            case t.Multiply(parts):
                return reduce(mul, map(self._bounds, parts))
            case t.Quotient(numerator, denominator):
                return self._bounds(numerator) * self._bounds(denominator) ** -1
            case t.Power(base, t.Number(exponent)) if 0 < exponent < 100:
                return self._bounds(base) ** exponent
            case t.Reduce("sum", body, index, where):
                is_nonempty = where is None and is_inhabited(index)
                return self._bounds(body) * Interval(int(is_nonempty))
            case m.Expectation(body):
                # No assumption can speak of a random variable's value, so none is misapplied.
                return self._bounds(body)
            case m.Divergence():
                self._grounds = frozenset({Ground.GIBBS})
                return _NONNEGATIVE
            case m.Covariance((part,)) if part.is_scalar:
                return _NONNEGATIVE
            case t.Norm() | t.Indicator() | t.Apply("abs" | "sqrt"):
                return _NONNEGATIVE
            case t.Apply("exp"):
                return POSITIVE_REALS
            case t.Apply("log", (argument,)):
                return logarithm_bounds(self._bounds(argument))
            case t.Apply("max", parts):
                return Interval(max(self._bounds(part).lower for part in parts))
            case t.Apply("min", parts):
                return reduce(Interval.__or__, map(self._bounds, parts))
            case t.Cases(branches, otherwise):
                values = [otherwise, *(value for value, _ in branches)]
                return reduce(Interval.__or__, map(self._bounds, values))
            case t.MatrixProduct(
                t.MatrixProduct(t.Transpose(v), (t.Variable() as middle) | t.Member(middle)), u
            ):
                is_form = term.is_scalar and u == v
                return _NONNEGATIVE if is_form and "definite" in middle.structure else _ANY
        return _ANY


def surplus(relation: Relation) -> Term:
    """The side that should be greater, less the other."""
    left, right = relation.left, relation.right
    return right - left if relation.kind in "<≤" else left - right


def _summands(term: Term, sign: int = 1) -> Iterator[tuple[Term, int]]:
    if isinstance(term, t.Add):
        for part in term.terms:
            yield from _summands(part, sign)
    elif isinstance(term, t.Negation):
        yield from _summands(term.operand, -sign)
    else:
        yield term, sign


def _is_above_a_tangent(term: Term) -> bool:
    """Whether it is exp(T) - 1 - T, or T - 1 - log(T). Then T may be too large to multiply out."""
    for part, _ in _summands(term):
        if isinstance(part, t.Apply) and part.name in ("exp", "log"):
            (inside,) = part.arguments
            gap = part - 1 - inside if part.name == "exp" else inside - 1 - part
            if _without_like_terms(t.Add((term, -gap))).children == (t.ZERO,):
                return True
    return False


def _without_like_terms(term: Term) -> Term:
    counts: dict[Term, int] = {}
    for part, sign in _summands(term):
        counts[part] = counts.get(part, 0) + sign
    return t.Add((t.ZERO, *(count * part for part, count in counts.items() if count)))
