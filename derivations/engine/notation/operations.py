"""The operations that a term's own methods need, and that later modules supply.

A term knows its shape and prints itself, but the rules for both are written in terms of terms. So
each operation is declared here, and registered by the module that holds its rules.
"""

from __future__ import annotations

from functools import singledispatch
from typing import Any, Literal


@singledispatch
def shape_of(term: object) -> Any:
    """Rows and columns; `shapes` registers the rules."""
    raise TypeError(f"a {type(term).__name__} has no shape")


@singledispatch
def spelled(term: object, language: Literal["text", "latex"]) -> str:
    """The term as a reader sees it; `printing` registers the printers."""
    raise TypeError(f"a {type(term).__name__} cannot be printed")


@singledispatch
def converted(value: object) -> Any:
    """The term for another library's expression; `from_sympy` registers SymPy's."""
    raise TypeError(f"expected a term, a number or a SymPy expression, not {value!r}")
