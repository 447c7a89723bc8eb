"""The declarations and definitions that a reader needs before a formula."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import SIZE, Domain
from derivations.engine.notation.nodes import Node, walk
from derivations.engine.notation.scope import free_indices
from derivations.engine.notation.terms import ONE, Term
from derivations.engine.printing.binding import unambiguous
from derivations.engine.printing.printer import Binding, Printed, Printer

Declared = t.Variable | t.Index | t.Unknown
Defined = t.Named | t.Function


@dataclass(frozen=True)
class Context:
    """What some formulas use. Each definition comes after those that it mentions."""

    declared: list[Declared]
    defined: list[Defined]


def context(terms: Iterable[Node], known: dict[str, Node] | None = None) -> Context:
    """What the terms use. With `known`, only what is new to it; it is brought up to date."""
    terms, known = list(terms), {} if known is None else known
    loose = {index for term in terms for index in free_indices(term)}
    found = Context([], [])
    for node in walk(*terms):
        if isinstance(node, t.Function) and (not node.name or _is_undefined(node)):
            continue
        is_listed = (
            node in loose if isinstance(node, t.Index) else isinstance(node, Declared | Defined)
        )
        name = getattr(node, "name", "")
        is_known = known.get(name) == node or (isinstance(node, t.Unknown) and name in known)
        if is_listed and not is_known:
            known[name] = node
            if isinstance(node, Declared):
                found.declared.append(node)
            elif isinstance(node, Defined):
                found.defined.append(node)
    return found


def _is_undefined(function: t.Function) -> bool:
    body = function.body
    return isinstance(body, t.Unknown) and body.parts[:2] == (function.name, function.parameters)


def definition(printer: Printer, node: Defined) -> str:
    """`name := value`, entry by entry if that is how it was defined."""
    return printer.form("defines", *map(printer.show, sides_of(node)))


def sides_of(node: Defined) -> tuple[Term, Term]:
    if isinstance(node, t.Function):
        name, value = node(*node.parameters), node.body
    elif isinstance(node.definition, t.Array):
        name, value = node[node.definition.indices], node.definition.body
    else:
        name, value = node, node.definition
    return name, unambiguous(name, value)[1]


def declaration(printer: Printer, node: Declared) -> list[str]:
    """The statements that give a variable's shape and domain, or a function's signature."""
    name, reals = printer.name(node.name).text, printer.forms["reals"]
    if isinstance(node, t.Index):
        return [printer.form("in", name, _run(printer, node.first, node.last))]
    if isinstance(node, t.Unknown):
        sources = [_space(printer, reals, argument.shape) for argument in node.arguments]
        source = printer.form("by", "\0", "\0").strip("\0").join(sources)
        signature = printer.form("maps", name, source, _space(printer, reals, node.shape))
        return [signature] + [printer.form("density", name)] * isinstance(node, m.UnknownDensity)
    if isinstance(node, t.Family):
        label = t.Index("k", node.count)
        return _variable(printer, node, node[label]) + declaration(printer, label)
    lines = _variable(printer, node, node)
    if isinstance(node, m.Random):
        each = name if node.count is None else printer.show(node[t.Index("i", node.count)])
        law = printer.show(node.law)
        lines.append(
            printer.form("random", name) if node.is_joint else printer.form("drawn", each, law)
        )
    return lines


def _variable(printer: Printer, node: t.Variable, shown: Term) -> list[str]:
    name, reals = printer.show(shown), printer.forms["reals"]
    members, bounds = _members(printer, node.domain)
    lines = [printer.form("in", name, _space(printer, members, node.shape))]
    bounded = [printer.show(t.Relation(kind, shown, t.as_term(end))) for kind, end in bounds]
    if node.structure == "symmetric":
        lines.append(printer.show(t.Relation("=", shown.T, shown)))
    elif node.structure != "general":
        lines.append(printer.form(node.structure, name))
    return bounded if bounded and node.is_scalar and members == reals else lines + bounded


def _members(printer: Printer, domain: Domain) -> tuple[str, list[tuple[t.Comparison, object]]]:
    """A set that holds the domain, and the bounds that the set does not express."""
    if domain.values:
        return printer.form("set", ", ".join(printer.number(v).text for v in domain.values)), []
    if domain.classes is not None:
        return _run(printer, ONE, domain.classes), []
    if domain == SIZE:
        return printer.forms["naturals"], []
    if domain.lower is not None and domain.upper is not None and not domain.integer:
        ends = ", ".join(printer.number(end).text for end in (domain.lower, domain.upper))
        return "[("[domain.open_below] + ends + "])"[domain.open_above], []
    bounds: list[tuple[t.Comparison, object]] = [
        (">" if domain.open_below else "≥", domain.lower),
        ("<" if domain.open_above else "≤", domain.upper),
    ]
    members = printer.forms["integers" if domain.integer else "reals"]
    return members, [(kind, end) for kind, end in bounds if end is not None]


def _run(printer: Printer, first: Term, last: Term) -> str:
    return printer.form(
        "set", f"{printer.show(first)}, {printer.forms['dots']}, {printer.show(last)}"
    )


def _space(printer: Printer, members: str, shape: t.Shape) -> str:
    if shape == t.SCALAR:
        return members
    rows, columns = (printer.show(size, Binding.PRODUCT) for size in shape)
    size = printer.show(shape[0]) if shape[1] == ONE else printer.form("by", rows, columns)
    return printer.power(members, Printed(size))
