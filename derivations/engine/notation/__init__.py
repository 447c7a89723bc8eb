"""The blackboard notation: expressions that keep their names, shapes and order.

SymPy sorts terms, and its matrix calculus is unsafe at symbolic sizes. So a formula is first
written down as a `Term`, and only then translated, entry by entry, for SymPy to work on.
"""
