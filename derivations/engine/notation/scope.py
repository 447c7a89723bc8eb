"""Which variables and indices a term depends on, and substitution that respects that."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import Node, walk

Bound = TypeVar("Bound", bound=t.Index | t.Variable)


@lru_cache(maxsize=50_000)
def free(node: Node) -> tuple[t.Variable | t.Index, ...]:
    """The variables, sizes and indices that need values, each after those that it mentions."""
    if isinstance(node, t.Function):
        inside = [part for part in free(node.body) if part not in node.parameters]
        return tuple(inside)
    found = dict.fromkeys(part for child in node.children for part in free(child))
    if isinstance(node, t.Variable) and node.domain.classes is not None:
        found.update(dict.fromkeys(free(node.domain.classes)))
    if isinstance(node, m.Arbitrary):
        found.update(dict.fromkeys(part for each in node.stand_in for part in free(each)))
    if isinstance(node, t.Variable | t.Index):
        found[node] = None
    return tuple(part for part in found if part not in bound_by(node))


def bound_by(node: Node) -> tuple[t.Index | t.Variable, ...]:
    if isinstance(node, t.ForAll):
        return node.variables
    if isinstance(node, t.Reduce):
        return (node.index,)
    return node.indices if isinstance(node, t.Array) else m.variables_of(node)


def free_indices(node: Node) -> list[t.Index]:
    return [part for part in free(node) if isinstance(part, t.Index)]


def fresh_index(like: Bound, *avoiding: Node) -> Bound:
    """An index or a variable like `like`, whose name appears in none of the given terms."""
    taken = {getattr(node, "name", None) for node in walk(*avoiding)}
    name = next((name for name in (like.name, *"klmrstjiq") if name not in taken), like.name)
    while name in taken:
        name += "'"
    return replace(like, name=name)


def substitute(term: Any, values: Mapping[Any, t.Term]) -> Any:
    """The term with each key of `values` replaced by its value.

    An index of summation that would capture an inserted one is renamed.

    Examples
    --------
    >>> from derivations.engine import Sum, indices, scalar, substitute, vector
    >>> (i,) = indices("i", 3)
    >>> x, c = vector("x", 3), scalar("c")
    >>> substitute(Sum(c * x[i], i), {c: x[i]})
    Σₖ xᵢ xₖ
    """
    if term in values:
        return values[term]
    if isinstance(term, t.Function):
        values = {old: new for old, new in values.items() if old not in term.parameters}
    bound = bound_by(term)
    if bound:
        values = {old: new for old, new in values.items() if set(bound).isdisjoint(free(old))}
    for index in bound:
        if any(index in free(new) for new in values.values()):
            renamed = fresh_index(substitute(index, values), term, *values.values())
            values = {**values, index: renamed}
    return term.map_children(lambda child: substitute(child, values))
