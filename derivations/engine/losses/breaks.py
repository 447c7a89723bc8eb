"""Where the pieces of a loss meet, and whether they meet smoothly."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import sympy
from sympy import Expr, Piecewise, S
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from derivations.engine.losses.pieces import Piece, joined, split
from derivations.engine.losses.reading import y, z

_PROBES = [sympy.Rational(numerator, 17) for numerator in (-41, 6, 131)]


@dataclass(frozen=True)
class Break:
    """The loss changes formula at z = `at`. All three fields are expressions in y.

    A jump is the limit from the right less the limit from the left. It is 0 where continuity is
    proved, up to the rounding of the loss's own floats, and infinite if a limit is. Where `at` is
    not finite there is no break.
    """

    at: Expr
    value_jump: Expr
    slope_jump: Expr

    @property
    def is_smooth(self) -> bool:
        """Whether the value and the slope are proved continuous here, for every y."""
        return self.value_jump == 0 and self.slope_jump == 0


def find_breaks(pieces: Sequence[Piece]) -> tuple[Break, ...]:
    """Every boundary between pieces."""
    places = {
        root
        for piece in pieces
        for quantity, where in piece.region.items()
        if quantity.has(z)
        for edge in where.boundary
        for root in _roots(quantity - edge)
    }
    value, slope = joined(pieces), joined([piece.derivative(1) for piece in pieces])
    ordered = sorted(places, key=sympy.default_sort_key)
    lone_points = any(map(_is_lone_point, pieces))

    def value_jump(at: Expr) -> Expr:
        # The two sides may agree with each other, and not with the point between them.
        across = _jump(value, at)
        return _jump(value, at, side=0) if across == 0 and lone_points else across

    return tuple(Break(at, value_jump(at), _jump(slope, at)) for at in ordered)


def _is_lone_point(piece: Piece) -> bool:
    thin = (quantity.has(z) and where.is_FiniteSet for quantity, where in piece.region.items())
    return piece.formula is not S.NaN and any(thin)


def _roots(boundary: Expr) -> list[Expr]:
    """The real z at which `boundary` can change sign: all of them, or else an error."""
    above, below = sympy.together(boundary).as_numer_denom()
    factors = [each for each in sympy.Mul.make_args(sympy.factor(above)) if _can_vanish(each)]
    if not _can_vanish(below) and all(map(_is_solvable, factors)):
        with suppress(NotImplementedError):
            solved = (sympy.solve(factor, z, check=False, simplify=False) for factor in factors)
            roots = chain.from_iterable(solved)
            return [root for root in roots if root.is_real is not False and not root.has(sympy.I)]
    raise ValueError(
        f"Cannot find where the loss changes formula, from {boundary} = 0. "
        "Write that condition as a comparison of z with an expression in y."
    )


def _can_vanish(factor: Expr) -> bool:
    return factor.has(z) and not factor.is_positive


def _is_solvable(factor: Expr) -> bool:
    """Beyond these cases `solve` is slow, misses roots, or writes real ones as complex."""
    if any(part.has(z) for part in factor.atoms(TrigonometricFunction)):
        return False
    polynomial = (factor.base if factor.is_Pow else factor).as_poly()
    varying = [part for part in polynomial.gens if part.has(z)]
    return len(varying) == 1 and polynomial.degree(varying[0]) <= 2


def _jump(expression: Expr, at: Expr, side: int = 1) -> Expr:
    jump = sympy.piecewise_fold(_limit(expression, at, side) - _limit(expression, at, -1))
    # Splitting drops the branches that no y reaches, and tidies the conditions of the rest.
    sizes = [piece.map(lambda size: _finite(sympy.simplify(size))) for piece in split(jump)]
    return joined([piece.map(lambda size: _without_rounding(size, expression)) for piece in sizes])


def _without_rounding(size: Expr, expression: Expr) -> Expr:
    """With a float δ, Python rounds δ²/2 before SymPy sees it. That leaves a gap, but no jump."""
    floats = [abs(number) for number in expression.atoms(sympy.Rational) if abs(number.p) > 10**11]
    multiples = [term.as_independent(y, as_Add=False)[0] for term in sympy.Add.make_args(size)]
    if floats and all(each.is_real and abs(each) < 1e-14 * max(floats) for each in multiples):
        return S.Zero
    return size


def _branchwise(expression: Expr, on_value: Any, on_condition: Any) -> Expr:
    branches = expression.args if isinstance(expression, Piecewise) else [(expression, S.true)]
    conditions = [(value, on_condition(when)) for value, when in branches]
    return Piecewise(*((on_value(value), when) for value, when in conditions if when != S.false))


def _finite(size: Expr) -> Expr:
    return S.Infinity if size.has(S.ComplexInfinity, S.Infinity, S.NegativeInfinity) else size


def _limit(expression: Expr, at: Expr, side: int) -> Expr:
    """The limit as z comes to `at` from the right (side 1) or the left (-1), or the value (0)."""

    def value(formula: Expr) -> Expr:
        there = formula.subs(z, at)
        if formula is not S.NaN and there.has(S.NaN, S.ComplexInfinity):
            step = sympy.Dummy(positive=True)
            there = sympy.limit(formula.subs(z, at + side * step), step, 0)
        # An opaque infinity, because the difference of two real ones would be NaN.
        return there if there is S.NaN or _finite(there) is there else sympy.Dummy() * S.Infinity

    def condition(when: Any) -> Any:
        return when.xreplace({each: _beside(each, at, side) for each in when.atoms(sympy.Rel)})

    return _branchwise(expression, value, condition)


def _beside(relation: sympy.Rel, at: Expr, side: int) -> Any:
    """Whether the relation holds just to one side: the first derivative that is not 0 decides."""
    gap = relation.lhs - relation.rhs
    *earlier, last = (_tidied(side**k * gap.diff(z, k).subs(z, at)) for k in range(3))
    holds = relation.func(last, 0)
    for term in reversed(earlier):
        tied = sympy.Eq(term, 0)
        holds = (tied & holds) | (~tied & relation.func(term, 0))
    return holds


def _tidied(gap: Expr) -> Expr:
    """A gap that looks like 0 is taken as 0, since to miss a tie would be to miss a kink."""
    gap = sympy.cancel(gap)
    sizes = (abs(gap.subs(y, target).evalf(40)) for target in _PROBES)
    return (
        S.Zero if all(size.is_Number and size.is_finite and size < 1e-30 for size in sizes) else gap
    )
