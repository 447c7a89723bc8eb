"""Where to look for a counterexample: the styles of the points that a claim is tried at."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import cycle

from derivations.engine.evaluator.sampling import Style
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import Node, walk
from derivations.engine.notation.scope import free_indices

_ZERO, _ONE = Fraction(0), Fraction(1)
# Sizes differ from one another, so that a transpose or a swapped index cannot hide.
_SIZES = [(3, 2, 4), (2, 3, 4), (4, 3, 2), (2, 4, 3), (1, 2, 3), (3, 1, 2), (2,)]
_SPREADS = [Fraction(spread) for spread in (2, 2, 0, 12, 1, 40, 2, Fraction(1, 100), 10**3, 10**6)]
_MAX_CONSTANTS = 6
_MAX_SIZE, _MAX_WORK = 300, 2_000

SMALL = [
    Style(sizes, _ZERO) for sizes in [(1,), (2, 1), (1, 2), (2,), (3, 2), (2, 3)] for _ in range(6)
]
# An empty range, a zero under a guard, a singular matrix, a repeated label.
DEGENERATE = [
    Style((1,), _ZERO, (_ZERO,), is_flat=True),
    Style((2,), _ZERO, (_ZERO, _ONE), is_flat=True),
]


def general() -> Iterator[Style]:
    """Points in general position at small sizes, near and far from the origin, without end."""
    return map(Style, cycle(_SIZES), cycle(_SPREADS))


def special(claim: t.Relation, assumptions: Sequence[t.Relation]) -> Iterator[Style]:
    """The points that chance would miss: ties, the claim's own constants, and larger sizes."""
    constants = _constants(claim, *assumptions)
    for sizes in (1,), (2,), (2, 1), (3, 2):
        for is_flat in True, False:
            for favourites in (_ZERO,), (_ZERO, _ONE), (_ONE, -_ONE):
                yield Style(sizes, _ZERO, favourites, is_flat)
    for value in constants:
        beside = value * Fraction(1001, 1000), value * Fraction(999, 1000), 2 * value + 1
        for sign in 1, -1:
            yield from [Style((2,), _ZERO, (sign * value,))] * 2
            yield from (Style((2,), _ZERO, (sign * near,)) for near in (*beside, *beside[:2]))
    if degree := _degree(claim) + len(free_indices(claim)):
        most = min(_MAX_SIZE, int(_MAX_WORK ** (1 / degree)))
        # The 1-norm passes c times the 2-norm only beyond c² entries.
        own = {math.floor(size) + 1 for value in constants for size in (value, value**2)}
        for size in sorted(size for size in {5, 7, most, *own} if 4 < size <= most):
            yield Style((size,), _ZERO, (_ONE,), is_flat=True)
            yield Style((size,), Fraction(2))


def _constants(*roots: Node) -> list[Fraction]:
    """The numbers that are written, and those made of them, such as 10⁶ or 1/50; largest first."""
    values: dict[Node, Fraction] = {}
    for node in walk(*roots):
        match node:
            case t.Number(value):
                values[node] = value
            case t.Negation(part) if part in values:
                values[node] = -values[part]
            case t.Quotient(above, below) if above in values and values.get(below):
                values[node] = values[above] / values[below]
            case t.Power(base, exponent) if values.get(base) and exponent in values:
                if values[exponent] in range(-20, 21) and 1e-3 < abs(values[base]) < 1e3:
                    values[node] = values[base] ** int(values[exponent])
    written = sorted({abs(value) for value in values.values() if value}, reverse=True)
    return written[: _MAX_CONSTANTS - 1] + written[_MAX_CONSTANTS - 1 :][-1:]


@lru_cache(maxsize=50_000)
def _degree(node: Node) -> int:
    """Roughly, the power of the size with which the work of evaluating a term grows."""

    def axes(*sizes: t.Term) -> int:
        return sum(not isinstance(size, t.Number) for size in sizes)

    inside = max(map(_degree, node.children), default=0)
    match node:
        case t.Reduce() | t.Array():
            return max(inside, len(free_indices(node.body)) + axes(*node.body.shape))
        case t.Derivative(_, by):
            return inside + axes(*by.shape)
        case t.MatrixProduct(left, right):
            return max(inside, axes(*left.shape, right.shape[1]) + len(free_indices(node)))
        case t.Inverse(operand) | t.Determinant(operand):
            return max(inside, 3 * axes(operand.shape[0]))
    return max(inside, axes(*node.shape)) if isinstance(node, t.Term) else inside
