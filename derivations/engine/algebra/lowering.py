"""Write one entry of a term as a scalar SymPy expression, with its derivatives taken."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial, reduce
from typing import Any

import sympy

from derivations.engine.algebra import index_form as form
from derivations.engine.algebra.index_form import Above, Slot, Vanishes, guarded, same, summed
from derivations.engine.algebra.integration.entries import measured_entry
from derivations.engine.limits import LimitError, check_time
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.elementary import FUNCTIONS
from derivations.engine.notation.embedding import Embedded
from derivations.engine.notation.shapes import (
    UnsupportedError,
    differentiated,
    is_entrywise,
    is_inhabited,
    range_of,
)
from derivations.engine.notation.terms import ONE, Term

Expr = Any
FIRST = sympy.S.One
_MAX_BITS = 100_000
_MAY_BE_INFINITE = t.Quotient | t.Power | t.Apply | t.Derivative | t.Inverse


@dataclass
class Notes:
    """What lowering learns of the points at which a term is defined."""

    nonzero: list[Expr] = field(default_factory=list)  # it is divided by, or its logarithm taken
    slopes: list[list[Expr]] = field(default_factory=list)  # each, and the conditions that it moves


@dataclass(frozen=True)
class Scope:
    """What the indices and parameters stand for, and how derivatives have moved the variables."""

    indices: Mapping[t.Index, Expr] = field(default_factory=dict)
    arguments: Mapping[t.Variable, Callable[..., Expr]] = field(default_factory=dict)
    steps: tuple[tuple[Any, ...], ...] = ()  # (quantity, step, row, column, a member's label)
    depth: int = 0  # numbers the slots, so that none is bound twice on one path
    notes: Notes = field(default_factory=Notes)
    has_signs: bool = False  # whether the author writes the slope of |x| as sign(x)

    def slots(self, *sizes: Term) -> tuple[Scope, list[Expr]]:
        """A new slot for each size, and the scope inside them."""
        slots = [
            FIRST if size == ONE else Slot(sympy.Integer(self.depth + place), self.scalar(size))
            for place, size in enumerate(sizes)
        ]
        return replace(self, depth=self.depth + len(sizes)), slots

    def over(self, index: t.Index) -> tuple[Scope, Expr]:
        """A slot for the values of an index, and the scope in which the index takes them."""
        count = index.last if index.first == ONE else index.last - index.first + 1
        inner, (slot,) = self.slots(count)
        value = slot + self.scalar(index.first) - 1
        return replace(inner, indices={**self.indices, index: value}), slot

    def scalar(self, term: Term) -> Expr:
        return self.entry(term, FIRST, FIRST)

    def entry(self, term: Term, row: Expr, column: Expr) -> Expr:
        """The entry of a term. A scalar is the same at every row and column."""
        check_time()
        if term.is_scalar:
            row = column = FIRST
        value = self._unmoved_entry(term, row, column)
        # SymPy's nan swallows what is added to it, so that unequal formulas would look alike.
        if isinstance(term, _MAY_BE_INFINITE) and value.has(sympy.nan, sympy.zoo):
            raise UnsupportedError(f"{term} has no value")
        for quantity, step, down, across, _ in self.steps:
            if quantity == term:
                value += step * same(row, down) * same(column, across)
        return value

    @property
    def optional(self) -> Scope:
        """The scope of a part that need not be defined, so that its denominators show nothing."""
        return replace(self, notes=Notes(slopes=self.notes.slopes))

    def _nonzero(self, value: Expr) -> Expr:
        self.notes.nonzero.append(value)
        return value

    def _unmoved_entry(self, term: Term, row: Expr, column: Expr) -> Expr:
        here = partial(self.entry, row=row, column=column)
        match term:
            case t.Number(value):
                return sympy.Rational(value)
            case t.Constant(name):
                return sympy.pi if name == "pi" else sympy.E
            case t.Index():
                return self.indices[term]
            case t.Variable() if term in self.arguments:
                return self.arguments[term](self, row, column)
            case t.Variable():
                return form.Element(Embedded(term), *_needed(term.shape, row, column))
            case t.Named(_, part) | t.Indicator(part):
                return here(part)
            case t.Add(parts):
                return sympy.Add(*map(here, parts))
            case t.Multiply(parts):
                return sympy.Mul(*map(here, parts))
            case t.Negation(operand):
                return -here(operand)
            case t.Quotient(numerator, denominator):
                return here(numerator) / self._nonzero(here(denominator))
            case t.Power(base, exponent):
                below, above = here(base), here(exponent)
                return _power(self._nonzero(below) if above.is_negative else below, above)
            case t.Apply("abs", (argument,)) if self.has_signs:
                return here(argument) * _applied("sign", here(argument))
            case t.Apply("log", (argument,)):
                return sympy.log(self._nonzero(here(argument)))
            case t.Apply(name, arguments):
                return _applied(name, *map(here, arguments))
            case t.Relation(kind, left, right):
                return _compared(kind, here(left), here(right), _share_a_range(left, right))
            case t.Connective("and", conditions):
                return sympy.Mul(*map(here, conditions))
            case t.Connective("or", conditions):
                return 1 - sympy.Mul(*(1 - here(condition) for condition in conditions))
            case t.Cases(branches, otherwise):
                there = partial(self.optional.entry, row=row, column=column)
                value = there(otherwise)
                for branch, condition in reversed(branches):
                    holds = there(condition)
                    value = guarded(holds, there(branch)) + guarded(1 - holds, value)
                return value
            case t.Reduce():
                return self._reduction(term, row, column)
            case t.Derivative():
                return self._derivative(term, row, column)
            case t.Call():
                return self._call(term, row, column)
            case m.UnknownDensity(name):
                logarithm = t.Unknown(form.DENSITY + name, term.arguments)
                return sympy.exp(self._unknown(logarithm, row, column))
            case t.Unknown():
                return self._unknown(term, row, column)
            case t.Member():
                return self._member(term, row, column)
            case m.Integral() | m.Series() | m.Expectation() | m.Shorthand():
                return measured_entry(self, term, row, column)
        return self._matrix_entry(term, row, column)

    def _matrix_entry(self, term: Term, row: Expr, column: Expr) -> Expr:
        match term:
            case t.Ones():
                return sympy.S.One
            case t.Identity():
                return same(row, column)
            case t.Transpose(operand):
                return self.entry(operand, column, row)
            case t.Subscript(base):
                return self.entry(base, *self._place(term, row, column))
            case t.Array(body, indices):
                values = dict(zip(indices, (row, column), strict=False))
                inner = replace(self, indices={**self.indices, **values})
                return inner.entry(body, *_along(body, column))
            case t.Table(rows):
                return sympy.Add(
                    *(
                        _is_number(row, down) * _is_number(column, across) * self.scalar(entry)
                        for down, entries in enumerate(rows, 1)
                        for across, entry in enumerate(entries, 1)
                    )
                )
            case t.MatrixProduct(left, right):
                inner, (slot,) = self.slots(left.shape[1])
                return summed(inner.entry(left, row, slot) * inner.entry(right, slot, column), slot)
            case t.Diagonal(operand) if ONE in operand.shape:
                return same(row, column) * self.entry(operand, *_along(operand, row))
            case t.Diagonal(operand):
                return self.entry(operand, row, row)
            case t.Trace(operand):
                inner, (slot,) = self.slots(operand.shape[0])
                return summed(inner.entry(operand, slot, slot), slot)
            case t.Norm(operand, order):
                total = summed(*self._whole(abs(operand) if order == 1 else operand**2))
                return total if order == 1 else sympy.sqrt(total)
            case t.Inverse(operand) if operand.is_scalar:
                return 1 / self._nonzero(self.scalar(operand))
            case t.Inverse(t.Inverse(operand)):
                return self.entry(operand, row, column)
            case t.Inverse(t.MatrixProduct(left, right)) if left.shape == right.shape:
                return self.entry(t.Inverse(right) @ t.Inverse(left), row, column)
            case t.Inverse(operand):
                whole = self._whole(operand)
                self._nonzero(form.DeterminantOf(*whole))
                return form.InverseAt(*whole, row, column)
            case t.Determinant(operand) if operand.is_scalar:
                return self.scalar(operand)
            case t.Determinant(t.Inverse(operand)):
                return 1 / self._nonzero(self.scalar(t.Determinant(operand)))
            case t.Determinant(t.MatrixProduct(left, right)) if left.shape == right.shape:
                return self.scalar(t.Determinant(left) * t.Determinant(right))
            case t.Determinant(operand):
                return form.DeterminantOf(*self._whole(operand))
        raise UnsupportedError(f"the prover has no rule for {term}")

    def _member(self, member: t.Member, row: Expr, column: Expr) -> Expr:
        family, label = member.family, self._label(member)
        if family in self.arguments:
            raise UnsupportedError("a family of matrices as a function's parameter")
        value = form.Element(Embedded(family), label, *_needed(family.shape, row, column))
        for quantity, step, down, across, moved in self.steps:
            if quantity == family:
                value += step * same(label, moved) * same(row, down) * same(column, across)
        return value

    def _label(self, member: t.Member) -> Expr:
        label = member.label
        if not isinstance(label, t.Number) and range_of(label) != member.family.count:
            raise UnsupportedError(f"the subscript {label} may be out of range")
        return self.scalar(label)

    def _whole(self, term: Term) -> list[Expr]:
        """A general entry of the term, followed by the slots that it is written in."""
        inner, slots = self.slots(*term.shape)
        return [inner.entry(term, *slots), *_needed(term.shape, *slots)]

    def _place(self, part: Term, row: Expr, column: Expr) -> tuple[Expr, Expr]:
        """Where an entry of a row, an entry or a transpose lies in the underlying matrix."""
        if isinstance(part, t.Transpose):
            return self._place(part.operand, column, row)
        if not isinstance(part, t.Subscript):
            return row, column
        sizes = [size for size in part.base.shape if size != ONE or len(part.subscripts) == 2]
        for subscript, size in zip(part.subscripts, sizes, strict=False):
            if not isinstance(subscript, t.Number) and range_of(subscript) != size:
                raise UnsupportedError(f"the subscript {subscript} may be out of range")
        values = [self.scalar(subscript) for subscript in part.subscripts]
        if len(values) == 2:
            return values[0], values[1]
        return _along(part.base, values[0]) if part.is_scalar else (values[0], row)

    def _reduction(self, term: t.Reduce, row: Expr, column: Expr) -> Expr:
        inner, slot = self.over(term.index)
        if term.where is not None or not is_inhabited(term.index):
            inner = inner.optional
        kept = sympy.S.One if term.where is None else inner.scalar(term.where)
        body = guarded(kept, inner.entry(term.body, row, column))
        if term.kind == "sum":
            return summed(body, slot)
        if term.kind == "product":
            factor = body + (1 - kept)
            return factor if slot == FIRST else form.ProductOver(factor, slot)
        return form.Extremum(sympy.Symbol(term.kind), body, kept, slot)

    def _derivative(self, term: t.Derivative, row: Expr, column: Expr) -> Expr:
        operand, by = term.operand, term.by
        of = moved = (row, column)
        if not operand.is_scalar and not by.is_scalar:
            of, moved = _along(operand, row), _along(by, column)
        place = self._place(by, *((FIRST, FIRST) if by.is_scalar else moved))
        step = form.Step(f"step{self.depth}")
        quantity: Term = differentiated(by)[0]
        label = None
        if isinstance(quantity, t.Member):
            label, quantity = self._label(quantity), quantity.family
        steps = (*self.steps, (quantity, step, *place, label))
        moved_entry = replace(self, steps=steps, depth=self.depth + 1).entry(operand, *of)
        slope = _slope_at_zero(moved_entry, step)
        cases = moved_entry.atoms(Above, Vanishes)
        if moving := [case.args[0] for case in cases if case.has(step)]:
            self.notes.slopes.append([slope, *moving])
        return slope

    def _call(self, call: t.Call, row: Expr, column: Expr) -> Expr:
        def argument(value: Term, used: Scope, down: Expr, across: Expr) -> Expr:
            place = (row, column) if is_entrywise(call) else (down, across)
            return replace(self, depth=used.depth, notes=used.notes).entry(value, *place)

        parameters = call.function.parameters
        for parameter, value in zip(parameters, call.arguments, strict=True):
            if range_of(parameter) not in (None, range_of(value)):
                raise UnsupportedError(f"the label {value} may be out of range")
        bound = {
            name: partial(argument, value)
            for name, value in zip(parameters, call.arguments, strict=True)
        }
        steps = tuple(step for step in self.steps if step[0] not in parameters)
        inner = replace(self, arguments={**self.arguments, **bound}, steps=steps)
        return inner.entry(call.function.body, row, column)

    def _unknown(self, term: t.Unknown, row: Expr, column: Expr) -> Expr:
        arguments = [
            sympy.Tuple(*replace(self, depth=self.depth + 2 * place)._whole(argument))
            for place, argument in enumerate(term.arguments)
        ]
        inner_sizes = [self.scalar(size) for size in term.shape]
        subscripts = sympy.Tuple(row, column, *inner_sizes)
        name = sympy.Symbol(term.name)
        return form.UnknownAt(name, sympy.Tuple(*arguments), subscripts, sympy.Tuple())


@lru_cache(maxsize=4096)
def _slope_at_zero(entry: Expr, step: sympy.Symbol) -> Expr:
    return entry.diff(step).xreplace({step: sympy.S.Zero})


def _needed(shape: t.Shape, row: Expr, column: Expr) -> list[Expr]:
    return [place for place, size in zip((row, column), shape, strict=True) if size != ONE]


def _along(vector: Term, place: Expr) -> tuple[Expr, Expr]:
    return (FIRST, place) if vector.shape[0] == ONE else (place, FIRST)


def _is_number(subscript: Expr, number: int) -> Expr:
    return same(subscript, sympy.Integer(number))


def _power(base: Expr, exponent: Expr) -> Expr:
    number = base.as_coeff_Mul()[0]
    if exponent.is_Rational and number.is_Rational:
        bits = abs(exponent) * max(abs(number.p), number.q).bit_length()
        if bits > _MAX_BITS:
            raise LimitError("a power is too large to compute exactly")
    return form.Raised(base, exponent)


def _applied(name: str, *arguments: Expr) -> Expr:
    if name in ("max", "min"):
        # A number wins a tie, so that max(0, x) has the usual slope [x > 0].
        ordered = sorted(arguments, key=lambda argument: not argument.is_Rational)
        sign = 1 if name == "max" else -1
        return reduce(lambda a, b: a + (b - a) * Above(sign * (b - a)), ordered)
    if name == "abs":
        return arguments[0] * (2 * Above(arguments[0]) - 1)
    if name == "sign":
        return Above(arguments[0]) - Above(-arguments[0])
    if "gamma" in name and arguments[0].is_Rational and abs(arguments[0]) > 1000:
        raise LimitError("a factorial is too large to compute exactly")
    return FUNCTIONS[name](*arguments)


def _share_a_range(left: Term, right: Term) -> bool:
    """Whether two terms are subscripts from one range. Every range has 1 in it."""
    ranges = {range_of(side) for side in (left, right) if side != ONE}
    return len(ranges) == 1 and None not in ranges


def _compared(kind: t.Comparison, left: Expr, right: Expr, are_subscripts: bool) -> Expr:
    equal = same(left, right) if are_subscripts else Vanishes(left - right)
    above, below = Above(left - right), Above(right - left)
    holds = {"=": equal, "≠": 1 - equal, ">": above, "<": below, "≤": 1 - above, "≥": 1 - below}
    return holds[kind]
