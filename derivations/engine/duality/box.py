"""A dual in kernel form, as the scalar formulas that a kernel machine is lambdified from.

    minimise    ½ Σᵤ Σᵥ aᵤ aᵥ sᵤ sᵥ (K[row u, row v] + kernel_shift) + ½ Σᵤ dᵤ aᵤ² + Σᵤ qᵤ aᵤ
    subject to  Σᵤ eᵤ aᵤ = total,  lowerᵤ ≤ aᵤ ≤ upperᵤ

The primal optimum is `constant − scale · minimum`. With m the multiplier of the equation, the
decision function is

    Σᵤ sᵤ aᵤ (K(x, xᵤ) + kernel_shift) + intercept_sign · m + self_weight · K(x, x)
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import sympy

from derivations.engine.algebra.prover import prove
from derivations.engine.duality.kernel_form import KernelForm
from derivations.engine.duality.simplifier import Simplifier
from derivations.engine.duality.standard import Family, NoSolverError, StandardDual
from derivations.engine.duality.tools import added, at_zero, involves, replaced
from derivations.engine.duality.way_back import WayBack
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import free, free_indices, substitute
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import ZERO, Term
from derivations.engine.notation.to_sympy import to_sympy
from derivations.engine.notation.words import Eq, Ne, Sum, at, diff, half, vector

#: The name of each row's kernel with itself.
OWN_KERNEL = "K(x, x)"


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
    self_weight: sympy.Expr


def box_form(standard: StandardDual, kernel: KernelForm | None, way_back: WayBack) -> BoxDual:
    families, simplify = standard.families, standard.simplify
    if kernel is None:
        raise _refusal("no variable is a combination of the rows of one data matrix")
    i, own_kernel = kernel.index, vector(OWN_KERNEL, kernel.index.last)
    if any(family.indices != (i,) for family in families):
        raise _refusal("it has multipliers that do not belong to a row")
    for part in way_back.dual.reduced_parts:
        if not part.indices and standard.at_origin(part.pull) != ZERO:
            raise _refusal(f"{part.variable} has a constant part, which a kernel cannot express")
    if kernel.part.variable not in way_back:
        raise _refusal(f"the way back to {kernel.part.variable} could not be proved")
    if standard.free_variable and standard.free_variable not in way_back.multipliers:
        raise _refusal(f"the way back to {standard.free_variable} could not be proved")

    objective = replaced(standard.objective, kernel.gram[i, i], own_kernel[i])
    rest = substitute(objective, {kernel.gram: 0 * t.Ones(kernel.gram.shape)})
    problem = _Problem(simplify, families, i, kernel.weight, rest, standard.balance or ZERO)
    scale = problem.scale(objective - rest, kernel.gram)
    problem = replace(problem, rest=rest / scale, balance=problem.balance / scale)
    problem = problem.without_idle_multipliers().centred()
    shift, diagonals = problem.curvatures()

    def scalar(term: Term | None, default: Any = None) -> Any:
        if term is None:
            return default
        try:
            return to_sympy(_for_one_row(simplify(term), i))
        except UnsupportedError as error:
            raise _refusal(f"{simplify(term)} is not a formula in the data of one row") from error

    blocks = tuple(
        Block(
            family.multiplier.name,
            expansion=scalar(problem.slope(problem.weight, family)),
            diagonal=scalar(diagonal),
            linear=scalar(-problem.slope(problem.rest, family)),
            equality=scalar(-problem.slope(problem.balance, family)),
            lower=scalar(family.lower, -sympy.oo),
            upper=scalar(family.upper, sympy.oo),
        )
        for family, diagonal in zip(problem.families, diagonals, strict=True)
    )
    total = None if standard.balance is None else problem.at_origin(problem.balance)
    constant = scale * problem.at_origin(problem.rest)
    ends = problem.intercept_sign(), problem.self_weight(own_kernel)
    return BoxDual(blocks, *map(scalar, (total, constant, scale, shift, *ends)))


@dataclass(frozen=True)
class _Problem:
    """Maximise rest − ½ Σᵢ Σₖ weightᵢ weightₖ Kᵢₖ, subject to balance = 0 and the bounds."""

    simplify: Simplifier
    families: tuple[Family, ...]
    row: t.Index
    weight: Term
    rest: Term
    balance: Term

    def at_origin(self, term: Term) -> Term:
        return self.simplify(at_zero(term, (family.multiplier for family in self.families)))

    def slope(self, term: Term, family: Family) -> Term:
        return self.at_origin(diff(term, family.multiplier[self.row]))

    def scale(self, quadratic: Term, gram: Term) -> Term:
        """The c for which the terms in the kernel are −½ c Σᵢ Σₖ weightᵢ weightₖ Kᵢₖ."""
        i, (k,) = self.row, self.simplify.indices([self.row.last], [self.row])
        family = next(each for each in self.families if self.slope(self.weight, each) != ZERO)
        own, a = self.slope(self.weight, family), family.multiplier
        without_kernel = substitute(quadratic, {gram: t.Ones(gram.shape)})
        scale = self.simplify(-diff(without_kernel, a[i], a[k]) / own / substitute(own, {i: k}))
        pairs = Sum(self.weight * substitute(self.weight, {i: k}) * gram[i, k], i, k)
        if free_indices(scale) or not prove(Eq(quadratic, -half * scale * pairs)):
            raise _refusal("its terms in the kernel are not those of its way back")
        return scale

    def without_idle_multipliers(self) -> _Problem:
        """A multiplier that can only lower the objective is 0: that of ξ ≥ 0, if ξ is squared."""
        idle = [
            family.multiplier
            for family in self.families
            if family.lower == ZERO
            and not involves(self.weight + self.balance, [family.multiplier])
            and prove(diff(self.rest, family.multiplier[self.row]) <= 0)
        ]
        families = tuple(family for family in self.families if family.multiplier not in idle)
        return replace(self, families=families, rest=at_zero(self.rest, idle))

    def centred(self) -> _Problem:
        """Move the origin of one family to where the weight is 0: 2α − C becomes 2α."""
        first, *others = self.families
        offset, slope = self.at_origin(self.weight), self.slope(self.weight, first)
        if offset == ZERO or not prove(Ne(slope**2, 0)):
            return self
        by = self.simplify(offset / slope)
        lower, upper = (None if end is None else end + by for end in (first.lower, first.upper))
        before = first.multiplier - t.Array(by, (self.row,))
        terms = (
            at(term, first.multiplier, before) for term in (self.weight, self.rest, self.balance)
        )
        return _Problem(
            self.simplify, (replace(first, lower=lower, upper=upper), *others), self.row, *terms
        )

    def curvatures(self) -> tuple[Term, list[Term]]:
        """The shift between any two rows, and each family's diagonal. The split is then proved."""
        simplify, i, first = self.simplify, self.row, self.families[0]
        (k,) = simplify.indices([i.last], [i])
        curvature = simplify(-diff(self.rest, first.multiplier[i], first.multiplier[k]))
        apart = substitute(curvature, {t.Indicator(Eq(i, k)): ZERO, t.Indicator(Eq(k, i)): ZERO})
        own = self.slope(self.weight, first)
        shift = ZERO if own == ZERO else simplify(apart / (own * substitute(own, {i: k})))

        diagonals, weights, separate = [], [], []
        for family in self.families:
            a, s = family.multiplier[i], self.slope(self.weight, family)
            diagonals.append(simplify(-diff(self.rest, a, a) - shift * s**2))
            weights.append(a * s)
            separate.append(self.slope(self.rest, family) * a - half * diagonals[-1] * a**2)
        shifted = half * shift * Sum(added(weights), i) ** 2
        rebuilt = self.at_origin(self.rest) + Sum(added(separate), i) - shifted
        claims = Eq(self.weight, added(weights)), Eq(self.rest, rebuilt)
        if free_indices(shift) or not all(map(prove, claims)):
            raise _refusal("its terms beside the kernel's do not separate by multiplier")
        return shift, diagonals

    def intercept_sign(self) -> Term:
        """κ, if the free variable b is in every constraint as part of wᵀφ + κ b.

        It is 0 if b is a margin, which is the same in every constraint and no part of the score.
        """
        slopes = [self.simplify(-self.slope(self.balance, family)) for family in self.families]
        ratio = self._per_weight(slopes)
        if ratio is None and (len(set(slopes)) > 1 or free_indices(slopes[0])):
            raise _refusal("its free variable is neither an intercept nor a margin")
        return ratio or ZERO

    def self_weight(self, own_kernel: t.Variable) -> Term:
        """The weight of K(x, x) in the score, which a distance in feature space has."""
        linear = [-self.slope(self.rest, family) for family in self.families]
        ratio = self._per_weight([self.simplify(diff(q, own_kernel[self.row])) for q in linear])
        if ratio is None or free(ratio):
            raise _refusal("the rows' own norms are no part of one score")
        return ratio

    def _per_weight(self, terms: list[Term]) -> Term | None:
        """The constant that gives each family's term when multiplied by its expansion, if any."""
        pairs = [(e, self.slope(self.weight, f)) for e, f in zip(terms, self.families, strict=True)]
        ratio = next(self.simplify(e / s) for e, s in pairs if s != ZERO)
        fits = not free_indices(ratio) and all(prove(Eq(e, ratio * s)) for e, s in pairs)
        return ratio if fits else None


def _for_one_row(term: Any, row: t.Index) -> Any:
    match term:
        case t.Subscript(t.Variable(name), (index,)) if index == row:
            return t.Variable(name)
        case t.Subscript(t.Named(_, t.Array(body, (own,))), (index,)) if index == row:
            return _for_one_row(substitute(body, {own: row}), row)
    return term.map_children(lambda child: _for_one_row(child, row))


def _refusal(cause: str) -> NoSolverError:
    return NoSolverError(f"This dual is not that of a kernel machine: {cause}.")
