"""A dual in kernel form, as the scalar formulas that a kernel machine is lambdified from.

    minimise    ½ Σᵤ Σᵥ aᵤ aᵥ sᵤ sᵥ (K[row u, row v] + kernel_shift) + ½ Σᵤ dᵤ aᵤ² + Σᵤ qᵤ aᵤ
    subject to  Σᵤ eᵤ aᵤ = total,  lowerᵤ ≤ aᵤ ≤ upperᵤ

The primal optimum is `constant − scale · minimum`. With m the multiplier of the equation, the
decision function is Σᵤ sᵤ aᵤ (K(x, xᵤ) + kernel_shift) + intercept_sign · m.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy

from derivations.engine.algebra.prover import prove
from derivations.engine.duality.dual import Dual
from derivations.engine.duality.kernel_form import KernelForm
from derivations.engine.duality.standard import Family, NoSolverError, StandardDual
from derivations.engine.duality.tools import added, at_zero
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import free_indices, substitute
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import ZERO, Term
from derivations.engine.notation.to_sympy import to_sympy
from derivations.engine.notation.words import Eq, Sum, diff, half


@dataclass(frozen=True)
class Block:
    """One multiplier for each row. A symbol is a parameter, or that row's entry of a vector."""

    name: str
    expansion: sympy.Expr
    diagonal: sympy.Expr
    linear: sympy.Expr
    equality: sympy.Expr
    lower: sympy.Expr
    upper: sympy.Expr


@dataclass(frozen=True)
class BoxDual:
    blocks: tuple[Block, ...]
    total: sympy.Expr | None
    constant: sympy.Expr
    scale: sympy.Expr
    kernel_shift: sympy.Expr
    intercept_sign: sympy.Expr


def box_form(dual: Dual) -> BoxDual:
    standard, kernel, simplify = dual.standard, dual.kernel_form, dual.simplify
    if kernel is None:
        raise _refusal("no variable is a combination of the rows of one data matrix")
    i, scale, families = kernel.index, kernel.part.curvature, standard.families
    if any(family.indices != (i,) for family in families):
        raise _refusal("it has multipliers that do not belong to a row")
    for part in dual.reduced_parts:
        if not part.indices and simplify(at_zero(part.pull, dual.multipliers)) != ZERO:
            raise _refusal(f"{part.variable} has a constant part, which a kernel cannot express")
    expansions = [simplify(diff(kernel.weight, family.multiplier[i])) for family in families]
    shift, diagonals = _curvature_beside_the_kernel(standard, kernel, expansions)

    def scalar(term: Term | None, default: Any = None) -> Any:
        try:
            return default if term is None else to_sympy(_for_one_row(simplify(term), i))
        except UnsupportedError as error:
            raise _refusal(f"{term} is not a formula in the data of one row") from error

    blocks = tuple(
        Block(
            family.multiplier.name,
            expansion=scalar(s),
            diagonal=scalar(d),
            linear=scalar(family.linear / scale),
            equality=scalar(family.equality / scale),
            lower=scalar(family.lower, -sympy.oo),
            upper=scalar(family.upper, sympy.oo),
        )
        for family, s, d in zip(families, expansions, diagonals, strict=True)
    )
    total = None if standard.total is None else standard.total / scale
    sign = _intercept_sign(dual, families, [scale * s for s in expansions])
    return BoxDual(blocks, *map(scalar, (total, standard.constant, scale, shift, sign)))


def _curvature_beside_the_kernel(
    standard: StandardDual, kernel: KernelForm, expansions: list[Term]
) -> tuple[Term, list[Term]]:
    """The shift between any two rows, and each family's diagonal. The split is then proved."""
    simplify, families = standard.dual.simplify, standard.families
    i, scale, rest = kernel.index, kernel.part.curvature, kernel.remainder
    (k,) = simplify.indices([i.last], [i])
    first, expansion = families[0].multiplier, expansions[0]
    curvature = simplify(-diff(rest, first[i], first[k]) / scale)
    apart = substitute(curvature, {t.Indicator(Eq(i, k)): ZERO, t.Indicator(Eq(k, i)): ZERO})
    pair = expansion * substitute(expansion, {i: k})
    shift = ZERO if expansion == ZERO else simplify(apart / pair)

    diagonals, weights, separate = [], [], []
    for family, s in zip(families, expansions, strict=True):
        a = family.multiplier[i]
        diagonals.append(simplify(-diff(rest, a, a) / scale - shift * s**2))
        weights.append(a * s)
        separate.append(half * scale * diagonals[-1] * a**2 + family.linear * a)
    shifted = half * scale * shift * Sum(added(weights), i) ** 2
    claims = (
        Eq(kernel.weight, added(weights)),
        Eq(rest, standard.constant - shifted - Sum(added(separate), i)),
    )
    if free_indices(shift) or not all(map(prove, claims)):
        raise _refusal("its terms beside the kernel's do not separate by multiplier")
    return shift, diagonals


def _intercept_sign(dual: Dual, families: tuple[Family, ...], expansions: list[Term]) -> Term:
    """κ, if the free variable b enters every constraint beside the score, as wᵀφ + κ b; else 0."""
    pairs = list(zip((family.equality for family in families), expansions, strict=True))
    ratio = next(
        (dual.simplify(e / s) for e, s in pairs if prove(t.Relation("≠", s**2, ZERO))), ZERO
    )
    fits = not free_indices(ratio) and all(prove(Eq(e, ratio * s)) for e, s in pairs)
    return ratio if fits else ZERO


def _for_one_row(term: Any, row: t.Index) -> Any:
    match term:
        case t.Subscript(t.Variable(name), (index,)) if index == row:
            return t.Variable(name)
        case t.Subscript(t.Named(_, t.Array(body, (own,))), (index,)) if index == row:
            return _for_one_row(substitute(body, {own: row}), row)
    return term.map_children(lambda child: _for_one_row(child, row))


def _refusal(cause: str) -> NoSolverError:
    return NoSolverError(f"This dual is not that of a kernel machine: {cause}.")
