"""The parts of a claim that have a value wherever the claim has one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import bound_by, free, fresh_index
from derivations.engine.notation.shapes import is_entrywise, is_inhabited
from derivations.engine.notation.terms import ONE, Term

_PLAIN = t.Named | t.Array | t.Table | t.Add | t.Negation | t.Multiply | t.Quotient | t.Power
_PLAIN |= t.Apply | t.MatrixProduct | t.Transpose | t.Inverse | t.Determinant | t.Trace | t.Norm
_PLAIN |= t.Diagonal | t.Unknown | t.Relation | t.Subscript


def subterms(*roots: Term) -> list[Term]:
    """The parts, also those inside the functions that are called, with their arguments put in."""
    found: dict[Term, None] = {}
    seen = set()

    def visit(term: Term, arguments: tuple[tuple[t.Variable, Term], ...]) -> None:
        if (term, arguments) in seen:
            return
        seen.add((term, arguments))
        whole = _called_with(term, dict(arguments))
        found[whole] = None
        if whole != term and isinstance(term, t.Variable):
            visit(whole, ())
        elif isinstance(term, t.Call):
            for call in _single_calls(term):
                values = (_called_with(value, dict(arguments)) for value in call.arguments)
                bound = dict(arguments) | dict(zip(call.function.parameters, values, strict=True))
                found[_called_with(call, dict(arguments))] = None
                visit(call.function.body, tuple(bound.items()))
        else:
            for part in _parts(term):
                visit(part, arguments)

    for root in roots:
        visit(root, ())
    return list(found)


def replaced(node: Any, new: Mapping[Any, Term]) -> Any:
    """Put in equal values; but not in a derivative or a function, where terms have other values."""
    if node in new:
        return new[node]
    is_open = isinstance(node, _PLAIN | t.Reduce | t.Call) and not isinstance(node, t.ForAll)
    return node.map_children(lambda part: replaced(part, new)) if is_open else node


def _called_with(term: Any, arguments: Mapping[t.Variable, Term]) -> Term:
    """The term's value when the parameters have these values."""
    used = {
        name: value for name, value in arguments.items() if name in free(term) and name != value
    }
    if not used or term in used:
        return used.get(term, term)
    would_capture = any(index in free(value) for index in bound_by(term) for value in used.values())
    is_closed = not (isinstance(term, t.Call) and used.keys() & free(term.function))
    if would_capture or not is_closed or not isinstance(term, _PLAIN | t.Call | t.Reduce):
        return t.Function("", tuple(used), term)(*used.values())
    return term.map_children(lambda part: _called_with(part, used))


def _parts(term: Term) -> Iterator[Term]:
    if isinstance(term, t.Reduce):
        yield from [term.body] * (term.where is None and is_inhabited(term.index))
    elif isinstance(term, t.Derivative):
        yield term.operand
    elif isinstance(term, _PLAIN) and not isinstance(term, t.ForAll):
        yield from (part for part in term.children if isinstance(part, Term))


def _single_calls(call: t.Call) -> list[t.Call]:
    """The call itself or, if it acts entry by entry, the call on a general entry."""
    if not is_entrywise(call):
        return [call]
    sizes = [size for size in call.shape if size != ONE]
    place = tuple(fresh_index(t.Index(f"i{axis}", size), call) for axis, size in enumerate(sizes))
    entries = (value if value.is_scalar else value[place] for value in call.arguments)
    return [t.Call(call.function, tuple(entries))]
