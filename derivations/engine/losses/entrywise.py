"""A matrix formula for data of one row and one column: what a loop computes for each entry."""

from collections.abc import Mapping
from typing import Any

import sympy

from derivations.engine import to_sympy
from derivations.engine.notation import terms as t


def for_one_entry(term: t.Term, values: Mapping[t.Term, Any]) -> sympy.Expr:
    """The term when every size is 1, with a SymPy value in the place of each of the given parts.

    So Xᵀu becomes xu, which is the summand of each of its entries.
    """
    stand_ins = {part: t.Variable(f"part {number}") for number, part in enumerate(values)}

    def shrunk(part: Any) -> Any:
        match part:
            case _ if part in stand_ins:
                return stand_ins[part]
            case t.MatrixProduct(left, right):
                return shrunk(left) * shrunk(right)
            case t.Norm(inner):
                return abs(shrunk(inner))
            case t.Identity():
                return t.ONE
            case t.Transpose(inner) | t.Diagonal(inner) | t.Subscript(inner) | t.Array(inner):
                return shrunk(inner)
            case t.Named(_, inner) | t.Reduce(_, inner, _, None):
                return shrunk(inner)
        return part.map_children(shrunk)

    given = {to_sympy(stand_ins[part]): value for part, value in values.items()}
    return to_sympy(shrunk(term)).subs(given, simultaneous=True)
