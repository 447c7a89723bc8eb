"""Matrix products, in an order that forms no needless matrix, with no inverse and no diagonal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.engine.notation import terms as t
from numerics.codegen import tensors
from numerics.codegen.printers import UnprintableError
from numerics.codegen.tensors import Axes, Tensor

if TYPE_CHECKING:
    from numerics.codegen.terms import Scope, TermPrinter


def product_factors(printer: TermPrinter, term: t.Term, axes: Axes, scope: Scope) -> list[Tensor]:
    """A product is taken from the right, so it is transposed if its cheap end is on the left."""
    links = _links(printer, term)
    is_row = term.shape[0] == t.ONE and not term.is_scalar
    if is_row or isinstance(links[-1], t.Inverse | t.Diagonal):
        links = [_transposed(printer, link) for link in reversed(links)]
        axes = axes[::-1]
    height = 0 if links[0].shape[0] == t.ONE else 1
    return _from_the_right(printer, links, axes[:height], axes[height:], scope)


def _links(printer: TermPrinter, term: t.Term) -> list[t.Term]:
    """The factors, with the names of diagonal matrices and of inverses looked through."""
    match term:
        case _ if term in printer.names:
            return [term]
        case t.MatrixProduct(left, right):
            return _links(printer, left) + _links(printer, right)
        case t.Named(_, t.Diagonal() | t.Inverse() as definition):
            return _links(printer, definition)
        case t.Transpose(t.Inverse(operand)):
            return _links(printer, t.Inverse(operand.T))
        case t.Inverse(operand):
            match _links(printer, operand):
                case [t.Diagonal(vector)]:
                    return [t.Diagonal(1 / vector)]
    return [term]


def _transposed(printer: TermPrinter, link: t.Term) -> t.Term:
    if isinstance(link, t.Inverse) and link not in printer.names:
        return t.Inverse(link.operand.T)
    return link if isinstance(link, t.Diagonal) and t.ONE not in link.shape else link.T


def _from_the_right(
    printer: TermPrinter, links: list[t.Term], rows: Axes, columns: Axes, scope: Scope
) -> list[Tensor]:
    first, *rest = links
    if not rest:
        return printer.factors(first, rows + columns, scope)
    is_computed = first not in printer.names and not first.is_scalar
    if is_computed and isinstance(first, t.Diagonal) and t.ONE not in first.shape:
        scaled = _from_the_right(printer, rest, rows, columns, scope)
        return printer.factors(first.operand, rows, scope) + scaled
    inner = () if first.shape[1] == t.ONE else (printer.axis(first.shape[1]),)
    later = _from_the_right(printer, rest, inner, columns, scope)
    if is_computed and isinstance(first, t.Inverse):
        return [
            _solved(*printer.stacked(first.operand, scope), tensors.product(later), inner, rows)
        ]
    factors = printer.factors(first, rows + inner, scope) + later
    return tensors.contracted(factors, *inner) if inner else factors


def _solved(matrices: str, stack: Axes, known: Tensor, inner: Axes, rows: Axes) -> Tensor:
    others = tuple(axis for axis in known.without(*inner) if axis not in stack)
    if len(others) > 1:
        raise UnprintableError("An inverse cannot be applied to an array with three axes.")
    right = known.filled(stack + inner + others)
    if stack and not others:
        # NumPy would take a stack of vectors for one matrix.
        code = f"np.linalg.solve({matrices}, ({right})[..., None])[..., 0]"
    else:
        code = f"np.linalg.solve({matrices}, {right})"
    return tensors.relabelled(code, stack + rows + others)
