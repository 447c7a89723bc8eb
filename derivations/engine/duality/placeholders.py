"""Keep the data of a problem as it was written, while the formulas around it are simplified."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from derivations.engine.algebra.prover import prove
from derivations.engine.duality.tools import written_out
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import POSITIVE, REAL
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free_indices, substitute
from derivations.engine.notation.terms import Term

_KEPT = (t.Named, t.Call, t.Unknown, t.Apply, t.Inverse, t.Determinant, t.Cases, t.Indicator)


class Placeholders:
    """Swaps each name or function that involves no unknown for a variable, and back again."""

    def __init__(self, unknowns: Collection[t.Variable]) -> None:
        self._unknowns = unknowns
        self._variables: dict[Term, t.Variable] = {}
        self._originals: dict[Term, t.Array | Term] = {}

    def hide(self, term: Any) -> Any:
        is_kept = isinstance(term, _KEPT) or (
            isinstance(term, t.Power) and not isinstance(term.exponent, t.Number)
        )
        if not is_kept:
            return term.map_children(self.hide)
        if any(part in self._unknowns for part in walk(term)):
            return self._inside(term)
        indices = tuple(free_indices(term))
        # The same datum under another index, φ(xᵢ) and φ(xₖ), must share one placeholder.
        standard = tuple(t.Index(f"#{place}", index.last) for place, index in enumerate(indices))
        body = substitute(term, dict(zip(indices, standard, strict=True)))
        variable = self._variable(t.Array(body, standard) if indices else body)
        part = variable[indices] if indices else variable
        return part if part.shape == term.shape else part.T

    def _inside(self, term: Term) -> Term:
        if not isinstance(term, t.Call) or set(term.function.parameters) <= set(self._unknowns):
            return term.map_children(self.hide)
        # In a function's body, a part that involves a parameter would be mistaken for data.
        if any(isinstance(node, t.Derivative) for node in walk(term.function)):
            return t.Call(term.function, tuple(map(self.hide, term.arguments)))
        return self.hide(written_out(term))

    def restore(self, term: Any) -> Any:
        original = self._originals.get(term.base) if isinstance(term, t.Subscript) else None
        if isinstance(original, t.Array):
            given = len(original.indices)
            values = dict(zip(original.indices, term.subscripts, strict=False))
            part = substitute(original.body, values)
            return part[term.subscripts[given:]] if term.subscripts[given:] else part
        return self._originals.get(term) or term.map_children(self.restore)

    def _variable(self, original: Term) -> t.Variable:
        if original not in self._variables:
            domain = POSITIVE if prove(original > 0) else REAL
            variable = t.Variable(f"#{len(self._variables)}", original.shape, domain)
            self._variables[original], self._originals[variable] = variable, original
        return self._variables[original]
