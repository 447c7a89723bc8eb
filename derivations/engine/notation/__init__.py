"""The blackboard notation: expressions that keep their names, shapes and order.

SymPy sorts terms, and its matrix calculus is unsafe at symbolic sizes. So a formula is first
written down as a `Term`, and only then translated, entry by entry, for SymPy to work on.
"""

# These two register what a term's own methods need: see `operations`.
from derivations.engine.notation import from_sympy, shapes

__all__ = ["from_sympy", "shapes"]
