"""A term as an atom of a SymPy expression."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import sympy

from derivations.engine.notation.nodes import Node

_spelling = lru_cache(maxsize=10_000)(repr)


class Embedded(sympy.AtomicExpr):
    """A term inside a SymPy expression, as in `sympy.exp(x[i])` or `loss(y[i], z[i])`."""

    is_commutative = True
    is_real = True
    term: Any

    def __new__(cls, term: Node) -> Embedded:
        embedded = super().__new__(cls)
        embedded.term = term
        return embedded

    def _hashable_content(self) -> tuple[Any, ...]:
        # SymPy orders arguments by this tuple, and `<` on terms builds a relation.
        return _spelling(self.term), id(self.term)

    def _sympystr(self, _printer: Any) -> str:
        return f"({self.term})"
