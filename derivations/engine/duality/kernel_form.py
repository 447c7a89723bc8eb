"""The kernel trick: ‖Σᵢ sᵢ φᵢ‖² = Σᵢ Σₖ sᵢ sₖ φᵢᵀφₖ needs only inner products of the rows."""

from __future__ import annotations

from dataclasses import dataclass

from derivations.engine.duality.matrix_form import as_array
from derivations.engine.duality.minimisation import Part
from derivations.engine.duality.reduction import Reduction
from derivations.engine.duality.tools import added, factors, involves, replaced, summands, times
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import free, substitute
from derivations.engine.notation.terms import ONE, Term
from derivations.engine.notation.words import Sum, define, norm


@dataclass(frozen=True)
class KernelForm:
    """The dual objective, when one variable is a combination of rows: Σᵢ weightᵢ rowᵢ."""

    part: Part
    index: t.Index
    weight: Term
    gram: t.Named
    in_inner_products: Term
    objective: Term


def kernel_form(dual: Reduction) -> KernelForm | None:
    parts = (part for part in dual.reduced_parts if part.is_diagonal and part.is_geometric)
    return next(filter(None, (_in_kernel(dual, part) for part in parts)), None)


def _in_kernel(dual: Reduction, part: Part) -> KernelForm | None:
    if (found := _combination(part, dual)) is None:
        return None
    i, weight, row = found
    (k,) = dual.simplify.indices([i.last], [i])
    shared, _ = part.scale_and_size
    unscaled = dual.simplify(weight * part.curvature / shared)
    scale = dual.written(dual.simplify(-(shared**2) / (2 * part.curvature)))
    others = added(term for term in summands(dual.objective) if term != part.minimum)
    others, name = dual.written(others, also=part.indices[0].last), dual.simplify.unused_name("K")

    if isinstance(row, t.Subscript) and dual.written.is_whole([i]):
        gram = define(name, row.base @ row.base.T)
        vector = as_array(times(*(each for each in factors(unscaled) if each != -ONE)), [i])
        written_out, square = dual.objective, vector.T @ gram @ vector
    else:
        inner_product = row.T @ substitute(row, {i: k})
        gram = define(name, inner_product, i, k)
        pair = _pair(unscaled, substitute(unscaled, {i: k}))
        written_out = added([others, times(scale, Sum(pair * inner_product, i, k))])
        square = Sum(pair * gram[i, k], i, k)

    objective = added([replaced(others, norm(row) ** 2, gram[i, i]), times(scale, square)])
    data = [each for each in free(row) if isinstance(each, t.Variable) and not each.is_scalar]
    beside = substitute(objective, {gram: t.Ones(gram.shape)}), *dual.constraints
    if any(involves(term, data) for term in beside):
        return None
    return KernelForm(part, i, weight, gram, written_out, objective)


def _combination(part: Part, dual: Reduction) -> tuple[t.Index, Term, Term] | None:
    """The index, the weight and the row, if the part's solution is Σᵢ weightᵢ rowᵢ."""
    (j,) = part.indices
    solution = factors(dual.simplify(-part.pull / part.curvature))
    totals = [each for each in solution if involves(each, [j])]
    if len(totals) != 1 or not isinstance(total := totals[0], t.Reduce):
        return None
    features = [each for each in factors(total.body) if involves(each, [j])]
    if len(features) != 1:
        return None
    rest = (each for each in (*solution, *factors(total.body)) if not involves(each, [j]))
    weight, row = dual.simplify(times(*rest)), as_array(features[0], part.indices)
    is_row = total.index in free(row) and not isinstance(row, t.Array)
    return (total.index, weight, row) if is_row and not involves(row, dual.multipliers) else None


def _pair(first: Term, second: Term) -> Term:
    """The product of two weights, with like factors side by side: αᵢ αₖ yᵢ yₖ."""
    return times(*sum(zip(factors(first), factors(second), strict=True), ()))
