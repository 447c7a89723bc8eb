"""The last touches to a line: the author's letters for its dummies, and no needless minus sign."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any

from derivations.engine.calculus.subscripts import indices_of, is_dummy, renamed
from derivations.engine.calculus.writing import chained, links
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import bound_by
from derivations.engine.notation.terms import ONE, Term


class Finisher:
    """A letter has one range throughout a derivation, and is none of the author's other names."""

    def __init__(self, terms: Sequence[Term]) -> None:
        nodes = walk(*terms)
        self._authored = set(nodes)
        self._letters = [node for node in nodes if isinstance(node, t.Index) and not is_dummy(node)]
        self._taken = {getattr(node, "name", "") for node in nodes}
        self._free = [index for term in terms for index in indices_of(term)]

    def __call__(self, node: Any, outer: Sequence[t.Index] = ()) -> Any:
        is_settled = node in self._authored and isinstance(node, t.Named | t.Add)
        if is_settled or isinstance(node, t.Function):
            return node
        if isinstance(node, t.Named) and indices_of(node):
            return self(node.definition, outer)  # the name would hide which entry is meant
        change: dict[Any, Any] = {}
        for index in filter(is_dummy, bound_by(node)):
            change[index] = self._letter(
                index, [*self._free, *outer, *change.values(), *_shown(node)]
            )
        inner = [*outer, *(change.get(index, index) for index in bound_by(node))]
        node = node.map_children(lambda child: self(renamed(child, change), inner))
        match node:
            case t.Add((t.Transpose(matrix), other)) if matrix == other:
                return matrix + matrix.T
            case t.Add(parts):
                first = next((p for p in parts if not isinstance(p, t.Negation)), parts[0])
                at = parts.index(first)
                return t.Add((first, *parts[:at], *parts[at + 1 :]))
            case t.Negation(operand) if node not in self._authored:
                return self._negated(operand) or node
            case t.Subscript(t.MatrixProduct() as product, (row,)) if product.shape[1] == ONE:
                first, *others = links(product)
                if isinstance(first, t.Variable | t.Named):
                    return chained([first[row].T, *others])  # better known than (Xw)ᵢ
        return node

    def _letter(self, index: Any, visible: Sequence[t.Index]) -> t.Index:
        for letter in self._letters:
            if letter == replace(index, name=letter.name) and letter not in visible:
                return letter
        names = chain("ijklmrstuv", (f"i_{number}" for number in count(1)))
        letter = replace(index, name=next(name for name in names if name not in self._taken))
        self._taken.add(letter.name)
        self._letters.append(letter)
        return letter

    def _negated(self, term: Any) -> Term | None:
        """Minus the term, if a difference in it that is not the author's can be turned round."""
        match term:
            case t.Add(parts) if term not in self._authored:
                plus = [part.operand for part in parts if isinstance(part, t.Negation)]
                minus = [-part for part in parts if not isinstance(part, t.Negation)]
                is_complement = parts[0] == ONE and len(parts) == 2  # 1 - p stays
                return t.Add((*plus, *minus)) if plus and not is_complement else None
            case t.Multiply(parts):
                parts_to_try: Sequence[Any] = parts
            case t.MatrixProduct() | t.Transpose() | t.Diagonal():
                parts_to_try = term.children
            case t.Quotient(numerator):
                parts_to_try = (numerator,)
            case _:
                return None
        for part in reversed(parts_to_try):
            turned = self._negated(part)
            if turned is not None and term.children.count(part) == 1:
                return term.map_children(lambda c, old=part, new=turned: new if c == old else c)
        return None


def _shown(node: Any) -> list[Any]:
    """The letters that sums and arrays inside the node are printed with."""
    if isinstance(node, t.Named | t.Function):
        return []
    return [*bound_by(node), *(letter for child in node.children for letter in _shown(child))]
