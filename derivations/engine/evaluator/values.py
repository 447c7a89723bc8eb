"""The value of a term at a point. Derivatives are central differences."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial, reduce
from operator import add, mul
from typing import Any

import numpy as np

from derivations.engine.evaluator.arithmetic import Arithmetic, Matrix, OutOfRangeError, Real
from derivations.engine.evaluator.batches import coarse_step
from derivations.engine.evaluator.exactness import ROUGH_TOLERANCE, is_rough
from derivations.engine.evaluator.integrals import measured, unknown_density
from derivations.engine.evaluator.stand_ins import StandIns
from derivations.engine.limits import LimitError, check_time
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import Node
from derivations.engine.notation.scope import free, free_indices
from derivations.engine.notation.shapes import differentiated, is_entrywise
from derivations.engine.notation.terms import Term

MAX_ENTRIES = 2_000
_indices_of = lru_cache(maxsize=50_000)(free_indices)


@dataclass(frozen=True)
class Evaluation:
    """A point: the values of the variables and of the indices."""

    arithmetic: Arithmetic
    variables: Mapping[t.Variable, Matrix]
    stand_ins: StandIns = field(default_factory=StandIns)
    indices: Mapping[t.Index, int] = field(default_factory=dict)
    nudges: tuple[tuple[t.Named, Matrix], ...] = ()  # what derivatives add to named quantities
    known: dict[Any, Any] = field(default_factory=dict)
    outer: Evaluation | None = None  # inside an integral: it has the values that do not vary
    is_rough: bool = False  # the assumptions hold only as nearly as quadrature can tell

    def __call__(self, term: Term) -> Matrix:
        key = self._key(term)
        value = self.known.get(key)
        if value is None:
            check_time()
            value = self.known[key] = (
                self._value(term) if self.outer is None else self._inner(term, self.outer)
            )
        return value

    def _key(self, term: Term) -> tuple[Any, ...]:
        return term, *[self.indices[index] for index in _indices_of(term)]

    def whole(self, term: Term) -> int:
        if isinstance(term, t.Index):
            return self.indices[term]
        value = self(term)[0, 0]
        if not self.arithmetic.context.isint(value):
            raise OutOfRangeError(f"{term} is not a whole number")
        return int(value)

    def dimensions(self, shape: t.Shape) -> tuple[int, int]:
        rows, columns = map(self.whole, shape)
        if min(rows, columns) < 1:
            raise OutOfRangeError("a size is below 1")
        if rows * columns > MAX_ENTRIES:
            raise LimitError(f"an array has more than {MAX_ENTRIES} entries")
        return rows, columns

    def each(self, *indices: t.Index) -> Iterator[Evaluation]:
        """This point, with the indices taking each combination of their values."""
        if not indices:
            yield self
            return
        for value in range(self.whole(indices[0].first), self.whole(indices[0].last) + 1):
            check_time()
            yield from self.with_indices({indices[0]: value}).each(*indices[1:])

    def with_values(self, values: Mapping[Any, Matrix]) -> Evaluation:
        return replace(self, variables={**self.variables, **values}, known={})

    def with_indices(self, values: Mapping[t.Index, int]) -> Evaluation:
        indices = {**self.indices, **values}
        parts = self.nudges, self.known, self.outer, self.is_rough
        return Evaluation(self.arithmetic, self.variables, self.stand_ins, indices, *parts)

    def inside(self, values: Mapping[Any, Matrix], numbers: Any = None) -> Evaluation:
        """The point at one value of an integral's variable, or at a batch of them."""
        numbers = numbers or self.arithmetic
        return Evaluation(numbers, values, self.stand_ins, self.indices, self.nudges, outer=self)

    def adopted(self, value: Matrix) -> Matrix:
        return np.frompyfunc(self.arithmetic.constant, 1, 1)(value)

    def _inner(self, term: Term, outer: Evaluation) -> Matrix:
        if isinstance(term, t.Variable):
            varies = term in self.variables
        else:
            is_nudged = self.nudges is not outer.nudges and term.children
            varies = bool(is_nudged) or any(part in self.variables for part in free(term))
        if varies:
            return self._value(term)
        value = outer.with_indices(self.indices)(term)
        return value if outer.arithmetic is self.arithmetic else self.adopted(value)

    def _value(self, term: Term) -> Matrix:
        numbers = self.arithmetic
        match term:
            case t.Variable():
                return self.variables[term]
            case t.Number(value):
                return _scalar(numbers.number(value))
            case t.Index():
                return _scalar(numbers.number(self.indices[term]))
            case t.Constant(name):
                return _scalar(+getattr(numbers.context, name))
            case t.Named(_, definition):
                return sum((by for name, by in self.nudges if name == term), self(definition))
            case t.Subscript():
                return self(term.base)[self._selection(term)].reshape(-1, 1)
            case t.Member(family, _):
                return self(family)[self._member(term)]
            case t.Add(parts):
                return reduce(add, map(self, parts))
            case t.Multiply(parts) | t.Connective("and", parts):
                return reduce(mul, map(self, parts))
            case t.Connective("or", parts):
                return 1 - reduce(mul, (1 - self(part) for part in parts))
            case t.Negation(operand):
                return -self(operand)
            case t.Indicator(condition):
                return self(condition)
            case t.Quotient(numerator, denominator):
                return self._entrywise(numbers.quotient, numerator, denominator)
            case t.Power(base, exponent):
                return self._entrywise(numbers.power, base, exponent)
            case t.Apply(name, arguments):
                return self._entrywise(numbers.function(name), *arguments)
            case t.Relation(_, left, right) if self._is_too_close(term, left, right):
                return np.full(self.dimensions(term.shape), numbers.nan)
            case t.Relation(kind, left, right):
                return self._entrywise(lambda a, b: numbers.compare(kind, a, b), left, right)
            case t.Cases(branches, otherwise):
                return self._entrywise(
                    numbers.first_case, *(p for pair in branches for p in pair), otherwise
                )
            case t.Reduce():
                return self._reduction(term)
            case t.Derivative():
                return self._derivative(term)
            case t.Call():
                return self._call(term)
            case m.UnknownDensity():
                return _scalar(unknown_density(self, term))
            case t.Unknown():
                return self._unknown(term)
            case m.Integral() | m.Series() | m.Expectation() | m.Shorthand():
                return measured(self, term)
        return self._matrix_value(term)

    def _matrix_value(self, term: Term) -> Matrix:
        numbers = self.arithmetic
        one = numbers.context.one
        match term:
            case t.MatrixProduct(left, right):
                return self(left) @ self(right)
            case t.Transpose(operand):
                return self(operand).T
            case t.Array(body, indices):
                entries = [point(body).ravel() for point in self.each(*indices)]
                return np.concatenate(entries).reshape(self.dimensions(term.shape))
            case t.Table(rows):
                return np.block([[self(entry) for entry in row] for row in rows])
            case t.Ones(shape):
                return np.full(self.dimensions(shape), one)
            case t.Identity():
                return np.eye(*self.dimensions(term.shape), dtype=object) * one
            case t.Diagonal(operand) if t.ONE in operand.shape:
                return np.diagflat(self(operand)) * one
            case t.Diagonal(operand):
                return self(operand).diagonal().reshape(-1, 1)
            case t.Trace(operand):
                return _scalar(self(operand).trace())
            case t.Norm(operand, 1):
                return _scalar(self(abs(operand)).sum())
            case t.Norm(operand, _):
                return _scalar(numbers.context.sqrt((self(operand) ** 2).sum()))
            case t.Inverse(operand):
                return numbers.inverse(self(operand))
            case t.Determinant(operand):
                return _scalar(numbers.determinant(self(operand)))
        raise TypeError(f"not a term: {type(term).__name__}")

    def _entrywise(self, function: Callable[..., Real], *arguments: Term) -> Matrix:
        return np.frompyfunc(function, len(arguments), 1)(*map(self, arguments))

    def _is_too_close(self, relation: Term, left: Term, right: Term) -> bool:
        """Whether quadrature cannot tell on which side of a comparison the truth lies."""
        if self.arithmetic.depth or not is_rough(relation):
            return False
        sides = zip(
            *(side.flat for side in np.broadcast_arrays(self(left), self(right))), strict=True
        )
        return any(abs(a - b) <= ROUGH_TOLERANCE * max(1, abs(a)) for a, b in sides)

    def _member(self, member: t.Member) -> int:
        label = self.whole(member.label)
        if not 1 <= label <= len(self(member.family)):
            raise OutOfRangeError(f"the subscript of {member} is out of range")
        return label - 1

    def _selection(self, part: t.Subscript) -> tuple[slice, ...]:
        places = [self.whole(subscript) for subscript in part.subscripts]
        if len(places) == 1 and part.base.shape[0] == t.ONE:
            places.insert(0, 1)
        sizes = self(part.base).shape
        if not all(1 <= place <= size for place, size in zip(places, sizes, strict=False)):
            raise OutOfRangeError(f"a subscript of {part} is out of range")
        return tuple(slice(place - 1, place) for place in places)

    def _reduction(self, term: t.Reduce) -> Matrix:
        numbers = self.arithmetic
        parts = []
        for point in self.each(term.index):
            kept = 1 if term.where is None else point(term.where)[0, 0]
            if kept != 0:
                parts.append(point(term.body) if kept == 1 else point(term.body) * numbers.nan)
        if not parts:
            empty = {"sum": numbers.context.zero, "product": numbers.context.one}
            return np.full(self.dimensions(term.shape), empty.get(term.kind, numbers.nan))
        operations: dict[str, Any] = {"sum": add, "product": mul}
        combine = operations.get(term.kind) or np.frompyfunc(numbers.function(term.kind), 2, 1)
        return reduce(combine, parts)

    def _derivative(self, term: t.Derivative) -> Matrix:
        quantity, _ = differentiated(term.by)
        if isinstance(quantity, t.Member):
            quantity = quantity.family
        numbers, step, columns = self.arithmetic, self.arithmetic.step, []
        slope = np.frompyfunc(numbers.slope, 3, 1)
        if not numbers.depth and is_rough(term.operand):
            step = coarse_step(numbers.effort)
            slope = np.frompyfunc(partial(_coarse_slope, step, numbers.nan), 3, 1)
        for place in self._places(term.by).flat:
            ahead, behind = (self._moved(quantity, place, by)(term.operand) for by in (step, -step))
            columns.append(slope(behind, self(term.operand), ahead).ravel())
        return np.array(columns).T.reshape(self.dimensions(term.shape))

    def _places(self, part: Term) -> np.ndarray:
        """For each entry of a part of a quantity, its place in the flattened quantity."""
        if isinstance(part, t.Transpose):
            return self._places(part.operand).T
        if isinstance(part, t.Subscript):
            return self._places(part.base)[self._selection(part)]
        if isinstance(part, t.Member):
            return self._places(part.family)[self._member(part)]
        return np.arange(self(part).size).reshape(self(part).shape)

    def _moved(self, quantity: t.Variable | t.Named, place: int, step: Real) -> Evaluation:
        """The point one step along a coordinate. Its values are kept for the other indices."""
        key = (*self._key(quantity), "moved", place, step)
        if key not in self.known:
            by = np.zeros(self(quantity).shape, dtype=object)
            by.flat[place] = step
            if isinstance(quantity, t.Named):
                self.known[key] = replace(self, nudges=(*self.nudges, (quantity, by)), known={})
            else:
                self.known[key] = self.with_values({quantity: self(quantity) + by})
        return self.known[key].with_indices(self.indices)

    def _call(self, call: t.Call) -> Matrix:
        def body_at(*values: Matrix) -> Matrix:
            bound = dict(zip(call.function.parameters, values, strict=True))
            return self.with_values(bound)(call.function.body)

        if is_entrywise(call):
            return self._entrywise(lambda *xs: body_at(*map(_scalar, xs))[0, 0], *call.arguments)
        return body_at(*map(self, call.arguments))

    def _unknown(self, term: t.Unknown) -> Matrix:
        inputs = [entry for argument in term.arguments for entry in self(argument).flat]
        rows, columns = self.dimensions(term.shape)
        values = self.stand_ins.values(term.name, inputs, rows * columns, self.arithmetic)
        return np.array(values).reshape(rows, columns)


@lru_cache(maxsize=50_000)
def derivative_order(node: Node) -> int:
    """How deeply derivatives are nested, which decides how many digits the differences lose."""
    return max(map(derivative_order, node.children), default=0) + isinstance(node, t.Derivative)


def _coarse_slope(step: float, nan: Real, behind: Real, here: Real, ahead: Real) -> Real:
    slope = (ahead - behind) / (2 * step)
    bend = abs(ahead - 2 * here + behind) / step
    return slope if bend <= 0.02 * (abs(slope) + abs(here)) + 20 * step else nan


def _scalar(value: Real) -> Matrix:
    return np.array([[value]], dtype=object)
