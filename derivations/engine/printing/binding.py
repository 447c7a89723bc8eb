"""Renames bound variables, so that no formula shows one letter as both free and bound.

`∂/∂ξᵢ Σᵢ ξᵢ` is a correct term, since the sum hides the outer i, but a reader cannot tell the two
apart. It is printed as `∂/∂ξᵢ Σₖ ξₖ`. The bar in `F|β=β+d` binds nothing: its β is the outer one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain, count
from typing import Any, NamedTuple, TypeVar

from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import Node
from derivations.engine.notation.scope import free
from derivations.engine.printing.names import in_unicode, split_name

Shown = TypeVar("Shown", bound=Node)
Bound = t.Index | t.Variable
_SPARE_INDICES, _SPARE_VARIABLES = "kjlmrhqs", "tsuvrq"


class _Letters(NamedTuple):
    """The names that a formula shows, and whether a binder hides another of the same name."""

    free: frozenset[str] = frozenset()
    bound: frozenset[str] = frozenset()
    is_nested: bool = False


def unambiguous(*formulas: Shown) -> tuple[Shown, ...]:
    """Formulas that are read together, such as the lines of a chain, with the same meanings.

    No letter is then bound in one place and free in another, or bound inside its own binder.
    """
    letters = _letters(*formulas) if len(formulas) == 1 else _together(map(_letters, formulas))
    if not letters.is_nested and letters.free.isdisjoint(letters.bound):
        return formulas
    # A name's definition may hold a free index, which a new binder must not seem to capture.
    hidden = {_spelling(each) for formula in formulas for each in free(formula)}
    names = letters.free | letters.bound | hidden
    taken = {piece for name in names for piece in _pieces(name)}
    return tuple(_renamed(formula, {}, letters.free, taken) for formula in formulas)


def _binds(node: Node) -> tuple[Bound, ...]:
    """The variables that the printed form introduces. An expectation's are those of the page."""
    match node:
        case t.Reduce(index=variable) | m.Integral(variable=variable) | m.Series(variable=variable):
            return (variable,)
        case t.Array(indices=variables) | t.ForAll(variables=variables):
            return variables
    return ()


def _outside(node: Node) -> tuple[Node, ...]:
    """The limits, which are printed on a binder but lie outside its reach."""
    if isinstance(node, m.Integral):
        return tuple(limit for limit in (node.lower, node.upper) if limit is not None)
    return (node.index.first, node.index.last) if isinstance(node, t.Reduce) else ()


def _is_a_name(node: Node) -> bool:
    """Whether only its name is printed, whatever it is made of."""
    is_named = isinstance(node, t.Function) and bool(node.name)
    return is_named or isinstance(node, t.Variable | t.Index | t.Named | t.Constant)


def _spelling(node: Any) -> str:
    return in_unicode(node.name)


@lru_cache(maxsize=50_000)
def _letters(node: Node) -> _Letters:
    if _is_a_name(node):
        return _Letters(frozenset({_spelling(node)}))
    variables = _binds(node)
    if not variables:
        own = [_Letters(frozenset({_spelling(node)}))] if isinstance(node, t.Unknown) else []
        return _together([*own, *map(_letters, node.children)])
    names = frozenset(map(_spelling, variables))
    inside = _together(map(_letters, (node.body,) if type(node) is m.Integral else node.children))
    # Another variable with the same name stays free, such as an i that runs to p in a sum to n.
    namesakes = {_spelling(each) for each in _namesakes(node, variables)}
    is_nested = inside.is_nested or len(names) < len(variables) or bool(names & inside.bound)
    binder = _Letters(inside.free - names | namesakes, inside.bound | names, is_nested)
    return _together([binder, *map(_letters, _outside(node))])


def _namesakes(node: Node, variables: tuple[Bound, ...]) -> Iterator[Node]:
    names = set(map(_spelling, variables))
    for child in node.children:
        if child in variables or names.isdisjoint(_letters(child).free):
            continue
        if _is_a_name(child) or (isinstance(child, t.Unknown) and _spelling(child) in names):
            yield child
        else:
            yield from _namesakes(child, variables)


def _together(parts: Iterable[_Letters]) -> _Letters:
    frees, bounds, nestings = zip(_Letters(), *parts, strict=True)
    return _Letters(frozenset().union(*frees), frozenset().union(*bounds), any(nestings))


def _pieces(name: str) -> set[str]:
    """The letters that a name may put on the page: S_k shows an S and a k."""
    stem, below, above = split_name(name)
    return {name, stem, *below, *above}


def _renamed(node: Any, new: Mapping[Bound, Bound], in_use: frozenset[str], taken: set[str]) -> Any:
    """`in_use` are the names that a binder may not take here, and `new` the changes so far."""
    if node in new:
        return new[node]
    if _is_a_name(node):
        return _at(node, new) if isinstance(node, t.Named) else node
    variables, inner, inner_use = _binds(node), dict(new), in_use
    for variable in variables:
        # The range of an index may depend on an outer one that has been renamed.
        inner[variable] = variable.map_children(lambda limit: _renamed(limit, new, in_use, taken))
        if _spelling(variable) in inner_use:
            inner[variable] = replace(inner[variable], name=_spare(variable, taken | inner_use))
        inner_use |= {_spelling(inner[variable])}
    result = node.map_children(lambda child: _renamed(child, inner, inner_use, taken))
    if isinstance(node, m.Integral):
        ends = (node.lower, node.upper)
        lower, upper = (None if end is None else _renamed(end, new, in_use, taken) for end in ends)
        return replace(result, lower=lower, upper=upper)
    is_named_call = isinstance(node, t.Call) and node.function.name
    return _at(result, new, node.function) if is_named_call else result


def _at(term: t.Term, new: Mapping[Bound, Bound], name: Node | None = None) -> t.Term:
    """A name that hides a renamed variable in its definition says where it is evaluated."""
    hidden = free(name or term)
    for old, renamed in new.items():
        if old in hidden and old.name != renamed.name:
            term = t.Call(t.Function("", (old,), term), (renamed,))  # type: ignore[arg-type]
    return term


def _spare(variable: Bound, taken: set[str]) -> str:
    letters = _SPARE_INDICES if isinstance(variable, t.Index) else _SPARE_VARIABLES
    primed = (variable.name + "'" * primes for primes in count(1))
    return next(name for name in chain(letters, primed) if in_unicode(name) not in taken)
