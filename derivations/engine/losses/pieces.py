"""A loss cut into the regions on which it is one smooth formula."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy import Expr, Piecewise, S

from derivations.engine.losses.reading import y, z

MOST_PIECES = 32

_SWITCHES = (sympy.Abs, sympy.Max, sympy.Min, sympy.sign, sympy.Heaviside)
_STAIRCASES = (sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod)

#: For some quantities, such as y - z, the set that each lies in.
Region = dict[Expr, sympy.Set]


@dataclass(frozen=True)
class Piece:
    """A formula, and where it applies. The formula is NaN where the loss is not defined."""

    region: Region
    formula: Expr

    @property
    def condition(self) -> Any:
        return sympy.And(*(within(quantity, where) for quantity, where in self.region.items()))

    def derivative(self, order: int) -> Piece:
        return self.map(lambda formula: formula.diff(z, order))

    def map(self, change: Callable[[Expr], Expr]) -> Piece:
        return self if self.formula is S.NaN else replace(self, formula=change(self.formula))


def within(quantity: Expr, where: sympy.Set) -> Any:
    """The condition that a finite quantity lies in a set."""
    point = sympy.Dummy(real=True)
    return where.as_relational(point).xreplace({point: quantity})


def joined(pieces: Sequence[Piece]) -> Expr:
    """One expression for pieces that cover the plane."""
    *others, last = _merged(pieces)
    branches = [(piece.formula, piece.condition) for piece in others]
    return Piecewise(*branches, (last.formula, True))


def split(expression: Expr) -> list[Piece]:
    """Pieces that do not overlap and that cover the plane."""
    if any(part.has(z) for part in expression.atoms(*_STAIRCASES)):
        raise ValueError("The loss rounds the score, so it has jumps without end.")
    # A root of a square hides a corner, which SymPy sees once the square is factored.
    expression = expression.replace(_is_root, _with_square_factored)
    pieces = []
    for piece in _split(Piece({}, expression)):
        pieces.append(piece)
        if len(pieces) > MOST_PIECES:
            raise ValueError(f"The loss has more than {MOST_PIECES} pieces.")
    return _merged(pieces)


def _is_root(part: sympy.Basic) -> bool:
    return part.is_Pow and not part.exp.is_integer and part.base.is_Add and part.base.has(z)


def _with_square_factored(root: sympy.Pow) -> Expr:
    factored = sympy.factor(root.base) ** root.exp
    return factored if factored.has(sympy.Abs) else root


def _split(piece: Piece) -> Iterator[Piece]:
    for part in sympy.postorder_traversal(piece.formula):
        if isinstance(part, Piecewise) or (isinstance(part, _SWITCHES) and part.has(z)):
            for region, chosen in _choices(piece.region, _branches(part)):
                yield from _split(Piece(region, piece.formula.xreplace({part: chosen})))
            return
    yield piece


def _branches(switch: Expr) -> list[tuple[Expr, Any]]:
    first, *rest = switch.args
    match switch:
        case sympy.Abs():
            return [(first, first >= 0), (-first, S.true)]
        case sympy.sign():
            return [(S.One, first > 0), (-S.One, first < 0), (S.Zero, S.true)]
        case sympy.Max() | sympy.Min():
            # On a tie, take the side that varies, so that its curvature is not lost.
            first, *rest = sorted(switch.args, key=lambda part: not part.has(z))
            other = switch.func(*rest)
            wins = first >= other if isinstance(switch, sympy.Max) else first <= other
            return [(first, wins), (other, S.true)]
    return [pair.args for pair in switch.rewrite(Piecewise, deep=False).args]


def _choices(region: Region, branches: list[tuple[Expr, Any]]) -> Iterator[tuple[Region, Expr]]:
    """The parts of a region, each with the first branch that applies there."""
    if not branches:
        yield region, S.NaN
        return
    (value, condition), *later = branches
    if condition in (S.true, S.false):
        yield from [(region, value)] if condition else _choices(region, later)
        return
    relation = min(condition.atoms(sympy.Rel), key=sympy.default_sort_key)
    quantity, holds = _as_set(relation)
    known = region.get(quantity, S.Reals)
    for truth, where in ((S.true, known & holds), (S.false, known - holds)):
        settled = [(value, condition.xreplace({relation: truth})), *later]
        for part in where.args if isinstance(where, sympy.Union) else [where]:
            if part is not S.EmptySet:
                yield from _choices({**region, quantity: part}, settled)


def _as_set(relation: sympy.Rel) -> tuple[Expr, sympy.Set]:
    """Restate 2z - 2y < 1 as "y - z lies above -1/2", so that conditions can be compared."""
    shift, varying = (relation.lhs - relation.rhs).as_independent(y, z, as_Add=True)
    scale, quantity = sympy.factor_terms(varying).as_independent(y, z, as_Add=False)
    if quantity.could_extract_minus_sign():
        scale, quantity = -scale, -quantity
    point = sympy.Dummy(real=True)
    return quantity, sympy.solveset(relation.func(scale * point + shift, 0), point, S.Reals)


def _merged(pieces: Sequence[Piece]) -> list[Piece]:
    """Join neighbours that have the same formula."""
    for position, first in enumerate(pieces):
        for second in pieces[position + 1 :]:
            if first.formula == second.formula and (region := _union(first, second)) is not None:
                rest = [piece for piece in pieces if piece is not second]
                return _merged([Piece(region, p.formula) if p is first else p for p in rest])
    return list(pieces)


def _union(first: Piece, second: Piece) -> Region | None:
    if first.region.keys() != second.region.keys():
        return None
    differing = [key for key in first.region if first.region[key] != second.region[key]]
    if len(differing) != 1:
        return None
    (key,) = differing
    both = first.region[key] | second.region[key]
    if isinstance(both, sympy.Union):
        return None
    region = {**first.region, key: both}
    return {quantity: where for quantity, where in region.items() if where != S.Reals}
