"""The shape of each kind of term, and the errors of shapes that do not fit."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction

from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.operations import shape_of
from derivations.engine.notation.terms import ONE, SCALAR, Shape, Term


class ShapeError(ValueError):
    """The parts of a formula do not fit together, whatever their values."""


class UnsupportedError(ValueError):
    """The formula may be right, but the engine has no meaning or no method for it."""


def describe(term: Term) -> str:
    rows, columns = (f"({size})" if isinstance(size, t.Add) else size for size in term.shape)
    return f"{term} is a scalar" if term.is_scalar else f"{term} is {rows} × {columns}"


@shape_of.register(Term)
def _shape(term: Term) -> Shape:
    match term:
        case m.Random():
            _check_law(term.law)
            return term.dimensions
        case t.Variable() | t.Ones() | t.Unknown():
            return term.dimensions
        case t.Member(family, label):
            _require_scalars([label], "a subscript")
            _check_subscript(term, label, family.count)
            return family.shape
        case m.Integral() | m.Series() | m.Expectation() | m.Shorthand():
            return _measured_shape(term)
        case t.Number() | t.Constant() | t.Index() | t.Norm():
            return SCALAR
        case t.Identity(size):
            return size, size
        case t.Named(_, part) | t.Negation(part) | t.Indicator(part):
            return part.shape
        case t.Transpose(operand):
            return operand.shape[1], operand.shape[0]
        case t.Inverse(operand):
            return (_side(operand),) * 2
        case t.Determinant(operand) | t.Trace(operand):
            _side(operand)
            return SCALAR
        case t.Diagonal(operand):
            return (length(operand),) * 2 if ONE in operand.shape else (_side(operand), ONE)
        case t.MatrixProduct(left, right):
            if left.shape[1] != right.shape[0]:
                raise ShapeError(f"cannot multiply: {describe(left)}, and {describe(right)}")
            return left.shape[0], right.shape[1]
        case t.Reduce(_, body, _, where):
            _require_scalars([] if where is None else [where], "the condition of a sum")
            return body.shape
        case t.Table(rows):
            _require_scalars((entry for row in rows for entry in row), "an entry of a matrix")
            if len({len(row) for row in rows}) != 1:
                raise ShapeError("the rows of a matrix differ in length")
            return t.as_term(len(rows)), t.as_term(len(rows[0]))
        case t.Subscript():
            return _subscript_shape(term)
        case t.Array():
            return _array_shape(term)
        case t.Derivative():
            return _derivative_shape(term)
        case t.Call():
            return _call_shape(term)
    return common_shape(part for part in term.children if isinstance(part, Term))


def check_shapes(*terms: Term) -> None:
    """Raise the innermost `ShapeError` in the terms, if there is one."""
    for node in walk(*terms):
        if isinstance(node, Term):
            _ = node.shape
        if not isinstance(node, t.Member) and t.Family in map(type, node.children):
            if isinstance(node, t.Function | t.ForAll | t.Derivative):
                raise UnsupportedError("a whole family of matrices cannot be varied")
            raise ShapeError(f"in {node}, a family of matrices needs a subscript")


def common_shape(parts: Iterable[Term]) -> Shape:
    """The shape of an entry-by-entry operation, in which a scalar stands for every entry."""
    arrays = [part for part in parts if not part.is_scalar]
    for array in arrays[1:]:
        if array.shape != arrays[0].shape:
            raise ShapeError(f"shapes differ: {describe(arrays[0])}, but {describe(array)}")
    return arrays[0].shape if arrays else SCALAR


def length(vector: Term) -> Term:
    rows, columns = vector.shape
    return columns if rows == ONE else rows


def range_of(subscript: Term) -> Term | None:
    """The size m, if the subscript is an index or a class label that ranges over 1 to m."""
    match subscript:
        case t.Index(_, last, first) if first == ONE:
            return None if any(isinstance(node, t.Index) for node in walk(last)) else last
        case t.Variable(domain=domain) | t.Subscript(t.Variable(domain=domain)):
            return domain.classes
    return None


def is_inhabited(index: t.Index) -> bool:
    """Whether the index visibly has a value at all sizes. One that ends at n - 1 may have none."""

    def least(size: Term) -> float | Fraction:
        match size:
            case t.Number(value):
                return value
            case t.Variable(domain=domain) if domain.lower is not None:
                return domain.lower
            case t.Add(parts):
                return sum(map(least, parts))
            case t.Negation(t.Number(value)):
                return -value
        return -math.inf

    return isinstance(index.first, t.Number) and least(index.last) >= index.first.value


def is_entrywise(call: t.Call) -> bool:
    """Whether a function of scalars is being applied to arrays."""
    function = call.function
    takes_scalars = all(part.is_scalar for part in (*function.parameters, function.body))
    return takes_scalars and not all(argument.is_scalar for argument in call.arguments)


def differentiated(by: Term) -> tuple[t.Variable | t.Named | t.Member, tuple[Term, ...]]:
    """The quantity that a derivative varies, and the subscripts that pick out a part of it."""
    match by:
        case t.Variable() | t.Named() | t.Member():
            return by, ()
        case t.Transpose(operand):
            return differentiated(operand)
        case t.Subscript(t.Variable() | t.Named() | t.Member() as base, subscripts):
            return base, subscripts
    raise UnsupportedError(f"cannot differentiate by {by}: it is not a variable or a part of one")


def _side(square: Term) -> Term:
    if square.shape[0] != square.shape[1]:
        raise ShapeError(f"a square matrix is needed, but {describe(square)}")
    return square.shape[0]


def _require_scalars(parts: Iterable[Term], role: str) -> None:
    for part in parts:
        if not part.is_scalar:
            raise ShapeError(f"{role} must be a scalar, but {describe(part)}")


def _subscript_shape(term: t.Subscript) -> Shape:
    base, subscripts = term.base, term.subscripts
    _require_scalars(subscripts, "a subscript")
    is_entry = len(subscripts) == 2 or ONE in base.shape
    if base.is_scalar or len(subscripts) > 2:
        raise ShapeError(f"too many subscripts in {term}: {describe(base)}")
    sizes = (length(base),) if is_entry and len(subscripts) == 1 else base.shape
    for subscript, size in zip(subscripts, sizes, strict=False):
        _check_subscript(term, subscript, size)
    return SCALAR if is_entry else (base.shape[1], ONE)


def _check_subscript(term: t.Subscript | t.Member, subscript: Term, size: Term) -> None:
    last = subscript if isinstance(subscript, t.Number) else range_of(subscript)
    if isinstance(last, t.Number) and isinstance(size, t.Number):
        fits = 1 <= last.value <= size.value
    else:
        fits = last is None or last == size or (isinstance(last, t.Number) and last.value >= 1)
    if not fits and not _stops_short(last, size):
        reach = "is out of range" if last is subscript else f"runs to {last}"
        room = f"there are {size} members" if isinstance(term, t.Member) else describe(term.base)
        raise ShapeError(f"in {term}, the subscript {subscript} {reach}, but {room}")


def _stops_short(last: Term | None, size: Term) -> bool:
    """Whether a range ends at n - 1, say, and so stays inside a size n."""
    match last:
        case t.Add((whole, t.Negation(t.Number()))):
            return whole == size
    return False


def _array_shape(term: t.Array) -> Shape:
    if any(range_of(index) is None for index in term.indices):
        raise UnsupportedError("the entries of an array must be numbered from 1")
    sizes = [index.last for index in term.indices]
    sizes += [size for size in term.body.shape if size != ONE]
    if len(sizes) > 2:
        raise UnsupportedError("an array with more than two subscripts")
    return sizes[0], sizes[1] if len(sizes) == 2 else ONE


def _derivative_shape(term: t.Derivative) -> Shape:
    differentiated(term.by)
    if term.operand.is_scalar or term.by.is_scalar:
        return common_shape((term.operand, term.by))
    if ONE in term.operand.shape and ONE in term.by.shape:
        return length(term.operand), length(term.by)
    raise UnsupportedError(f"{term} has more than two subscripts")


def _measured_shape(term: Term) -> Shape:
    match term:
        case m.Integral(body, variable, lower, upper):
            limits = [limit for limit in (lower, upper) if limit is not None]
            _require_scalars(limits, "a limit of an integral")
            if variable.shape[1] != ONE or (limits and not variable.is_scalar):
                raise UnsupportedError("an integral is over a scalar, or all values of a vector")
            return body.shape
        case m.Series(body, variable):
            _require_scalars([variable], "the variable of a series")
            return body.shape
        case m.Covariance(arguments):
            for part in (part for part in arguments if part.shape[1] != ONE):
                raise ShapeError(f"a covariance is of scalars or columns, but {describe(part)}")
            return arguments[0].shape[0], arguments[-1].shape[0]
        case m.Likelihood(law, value):
            _check_law(law)
            if value.shape != m.one_draw(law)[0]:
                raise ShapeError(f"{describe(value)}, and so is no value of {law}")
        case m.Divergence(first, second):
            _check_law(first)
            _check_law(second)
            if m.one_draw(first) != m.one_draw(second):
                raise ShapeError(f"{first} and {second} are not distributions of the same values")
        case m.Expectation(body):
            return body.shape
    return SCALAR


def _check_law(law: m.Law) -> None:
    match law:
        case m.Normal(mean, covariance):
            if mean.shape not in (SCALAR, (_side(covariance), ONE)):
                raise ShapeError(f"in {law}, {describe(mean)}, but {describe(covariance)}")
        case m.Bernoulli(part) | m.WithDensity(part):
            _require_scalars([part], "a probability or a density")
        case m.Categorical(probabilities) if probabilities.shape[1] != ONE:
            raise ShapeError(f"probabilities are a column, but {describe(probabilities)}")


def _call_shape(term: t.Call) -> Shape:
    name, parameters = term.function.name, term.function.parameters
    if len(parameters) != len(term.arguments):
        raise ShapeError(f"{name} takes {len(parameters)} arguments, not {len(term.arguments)}")
    if is_entrywise(term):
        return common_shape(term.arguments)
    for parameter, argument in zip(parameters, term.arguments, strict=True):
        if parameter.shape != argument.shape:
            raise ShapeError(f"in {term}, {describe(argument)}, but {describe(parameter)}")
    return term.function.body.shape
