"""NumPy code whose axes have names, so that broadcasting and contraction need no bookkeeping."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce


@dataclass(frozen=True, eq=False)
class Axis:
    """One dimension of an array. `size` is code for its length, or None if nothing gives it."""

    size: str | None

    @property
    def length(self) -> str:
        if self.size is None:
            raise ValueError("The formula needs a size that none of its arguments has.")
        return self.size


Axes = tuple[Axis, ...]
_LETTERS = "ijklmnpq"


@dataclass(frozen=True)
class Tensor:
    """Code for an array with these axes. Along any other axis, it is constant."""

    code: str
    axes: Axes = ()

    def spread(self, axes: Sequence[Axis]) -> str:
        """Code that broadcasts against an array that has `axes`."""
        order = [self.axes.index(axis) for axis in axes if axis in self.axes]
        code = f"({self.code})"
        if order != sorted(order):
            code += ".T" if len(order) == 2 else f".transpose{tuple(order)}"
        picks = ", ".join(":" if axis in self.axes else "None" for axis in axes)
        picks = picks[picks.find(":") :]
        return f"{code}[{picks}]" if order and "None" in picks else code

    def filled(self, axes: Sequence[Axis]) -> str:
        """Code for an array that has exactly `axes`."""
        if all(axis in self.axes for axis in axes):
            return self.spread(axes)
        return f"np.full(({', '.join(axis.length for axis in axes)},), {self.spread(axes)})"

    def without(self, axis: Axis) -> Axes:
        return tuple(other for other in self.axes if other is not axis)


def tidy(code: str) -> str:
    """The same code with no needless brackets."""
    return ast.unparse(ast.parse(code))


def axes_of(tensors: Sequence[Tensor]) -> Axes:
    """Every axis in use, in an order that leaves the largest array as it is."""
    widest_first = sorted(tensors, key=lambda tensor: -len(tensor.axes))
    return tuple(dict.fromkeys(axis for tensor in widest_first for axis in tensor.axes))


def entrywise(template: str, *operands: Tensor) -> Tensor:
    """Fill each `{}` of the template with an operand, aligned for broadcasting."""
    axes = axes_of(operands)
    return Tensor(template.format(*(operand.spread(axes) for operand in operands)), axes)


def product(factors: Sequence[Tensor]) -> Tensor:
    """The entrywise product, small factors first so that a large array is passed over once."""
    ordered = sorted(factors, key=lambda factor: len(factor.axes))
    return reduce(lambda left, right: entrywise("{} * {}", left, right), ordered)


def reduced(method: str, tensor: Tensor, axis: Axis) -> Tensor:
    """Apply an array method such as `sum` or `max` along one axis."""
    axes = tensor.axes if axis in tensor.axes else (*tensor.axes, axis)
    along = f"axis={axes.index(axis)}" if len(axes) > 1 else ""
    return Tensor(f"({tensor.filled(axes)}).{method}({along})", tensor.without(axis))


def contracted(factors: Sequence[Tensor], axis: Axis) -> list[Tensor]:
    """The factors of the sum of a product along one axis. The product itself is never formed."""
    outside = [factor for factor in factors if axis not in factor.axes]
    inside = [factor for factor in factors if axis in factor.axes]
    if not inside:
        return [*outside, Tensor(axis.length)]
    if len(inside) == 1:
        return [*outside, reduced("sum", inside[0], axis)]
    left = max(inside, key=lambda factor: len(factor.axes))
    inside.remove(left)
    right = product(inside)
    rows, columns = left.without(axis), right.without(axis)
    if len(rows) > 1 or len(columns) > 1 or set(rows) & set(columns):
        return [*outside, _einsum(left, right, axis)]
    # Not `@`, which holds the GIL when its result is small.
    code = f"np.dot({left.spread((*rows, axis))}, {right.spread((axis, *columns))})"
    return [*outside, Tensor(code, rows + columns)]


def _einsum(left: Tensor, right: Tensor, summed: Axis) -> Tensor:
    letters = dict(zip(axes_of([left, right]), _LETTERS, strict=False))
    kept = tuple(axis for axis in letters if axis is not summed)
    first, second, result = (
        "".join(map(letters.__getitem__, axes)) for axes in (left.axes, right.axes, kept)
    )
    return Tensor(f"np.einsum('{first},{second}->{result}', {left.code}, {right.code})", kept)


def relabelled(code: str, axes: Sequence[Axis]) -> Tensor:
    """An array under the given axes. The same axis twice picks a matrix's diagonal."""
    if len(axes) == 2 and axes[0] is axes[1]:
        return Tensor(f"np.diagonal({code})", (axes[0],))
    distinct = tuple(dict.fromkeys(axes))
    if len(distinct) < len(axes):
        given, kept = (
            "".join(_LETTERS[distinct.index(a)] for a in each) for each in (axes, distinct)
        )
        return Tensor(f"np.einsum('{given}->{kept}', {code})", distinct)
    return Tensor(code, distinct)
