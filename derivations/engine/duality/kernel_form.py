"""The kernel trick: ‖Σᵢ sᵢ φᵢ‖² = Σᵢ Σₖ sᵢ sₖ φᵢᵀφₖ needs only inner products of the rows."""

from __future__ import annotations

from dataclasses import dataclass

from derivations.engine.duality.dual import Dual
from derivations.engine.duality.minimisation import Part
from derivations.engine.duality.tools import added, as_array, involves, negated, times
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import free, substitute
from derivations.engine.notation.terms import Term
from derivations.engine.notation.words import Sum, define


@dataclass(frozen=True)
class KernelForm:
    """The dual objective, when one variable is a combination of rows: Σᵢ weightᵢ rowᵢ."""

    part: Part
    index: t.Index
    weight: Term
    in_inner_products: Term
    objective: Term
    remainder: Term  # the terms of the objective that the kernel is not in


def kernel_form(dual: Dual) -> KernelForm | None:
    for part in dual.reduced_parts:
        found = _combination(part, dual) if part.is_diagonal and part.is_geometric else None
        if found is None:
            continue
        i, weight, row = found
        constant = dual.reduced(dual.constant)
        remainder = added([constant, *(p.minimum for p in dual.reduced_parts if p is not part)])
        data = [v for v in free(row) if isinstance(v, t.Variable) and not v.is_scalar]
        if any(involves(term, data) for term in (remainder, weight, *dual.constraints)):
            continue
        (k,) = dual.simplify.indices([i.last], [i])
        inner_product = row.T @ substitute(row, {i: k})
        gram = define(dual.simplify.unused_name("K"), inner_product, i, k)
        unscaled = dual.simplify(weight * part.curvature)
        pair = _pair(unscaled, substitute(unscaled, {i: k}))
        scale = dual.simplify(-1 / (2 * part.curvature))
        written_out, named = (
            added([remainder, times(scale, Sum(pair * kernel, i, k))])
            for kernel in (inner_product, gram[i, k])
        )
        return KernelForm(part, i, weight, written_out, named, remainder)
    return None


def _combination(part: Part, dual: Dual) -> tuple[t.Index, Term, Term] | None:
    """The index, the weight and the row, if the part's solution is Σᵢ weightᵢ rowᵢ."""
    (j,) = part.indices
    solution = dual.simplify(-part.pull / part.curvature)
    outside, total = _factors_and_last(solution)
    if not isinstance(total, t.Reduce):
        return None
    inside, feature = _factors_and_last(total.body)
    weight, row = dual.simplify(outside * inside), as_array(feature, part.indices)
    is_row = total.index in free(row) and not isinstance(row, t.Array)
    if not is_row or j in free(weight) or involves(row, dual.multipliers):
        return None
    return total.index, weight, row


def _factors_and_last(term: Term) -> tuple[Term, Term]:
    if isinstance(term, t.Negation):
        others, last = _factors_and_last(term.operand)
        return negated(others), last
    if isinstance(term, t.Multiply):
        return t.Multiply((t.ONE, *term.factors[:-1])), term.factors[-1]
    return t.ONE, term


def _pair(first: Term, second: Term) -> Term:
    """The product of two weights, with like factors side by side: αᵢ αₖ yᵢ yₖ."""
    if isinstance(first, t.Negation) and isinstance(second, t.Negation):
        return _pair(first.operand, second.operand)
    if isinstance(first, t.Multiply) and isinstance(second, t.Multiply):
        return t.Multiply(sum(zip(first.factors, second.factors, strict=True), ()))
    return first * second
