"""What a result may be shortened by: the author's names and equations, and what follows at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from derivations.engine.algebra.normalise import normal_form
from derivations.engine.algebra.prover import prove
from derivations.engine.calculus import functions
from derivations.engine.calculus.subscripts import dummy, indices_of, renamed
from derivations.engine.notation import meanings
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import SIGN
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import ONE, ZERO, Term

Identity = tuple[Term, Term]  # a short term, and a longer one with the same value


def identities(
    term: Term, quantity: Term, names: Sequence[Term], facts: Sequence[t.Relation]
) -> Iterator[Identity]:
    """Each comes after those that it uses. The quantity that moves keeps no tie to its meaning."""
    definitions = list(_definitions(term, names, quantity))
    for name, meaning in definitions:
        yield name, meaning
        yield from _constant_sums(name, meaning)
    for node in walk(term, *(meaning for _, meaning in definitions)):
        match node:
            case t.Variable(domain=domain) if domain == SIGN:
                yield ONE, node**2
            case t.Apply("abs", (inside,)):
                sign = t.Apply("sign", (inside,))
                yield _at_any_indices(inside, node * sign)
                yield _at_any_indices(1 / inside, sign / node)
            case t.Named() | t.Add() if _is_projection(node):
                yield node, node @ node
            case t.Apply("max", (first, second)) if ZERO in (first, second):
                inside = second if first == ZERO else first
                yield _at_any_indices(node, node * t.Indicator(inside > 0))
    for fact in facts:
        if type(fact) is t.Relation and fact.kind == "=":
            yield _at_any_indices(fact.right, fact.left)


def _definitions(term: Term, names: Sequence[Term], quantity: Term) -> Iterator[Identity]:
    seen: set[Term] = {quantity}

    def under(node: Any) -> Iterator[Identity]:
        if node in seen or isinstance(node, t.Function):
            return
        seen.add(node)
        for child in node.children:
            yield from under(child)
        if isinstance(node, t.Named):
            yield node, node.definition
        elif (
            isinstance(node, m.Likelihood)
            and node.scale == "linear"
            and isinstance(node.law, m.Normal)
        ):
            yield _at_any_indices(node, meanings.meaning(node))
        elif isinstance(node, t.Call) and node.function.name:
            # A function of scalars is differentiated apart, with its own value among the names.
            takes_arrays = not all(part.is_scalar for part in node.function.parameters)
            if (takes_arrays or node in names) and not functions.is_undefined(node.function):
                yield from under(functions.written_out(node))
                yield _at_any_indices(node, functions.written_out(node))

    for root in (term, *names):
        yield from under(root)


def _constant_sums(name: Term, meaning: Term) -> Iterator[Identity]:
    """Probabilities sum to 1, and centred values to 0. The prover's algebra finds that out."""
    if not any(isinstance(node, t.Reduce | t.Ones | t.Indicator) for node in walk(meaning)):
        return
    rows, columns = name.shape
    sums = [t.Ones((ONE, rows)) @ name] * (rows != ONE)
    sums += [name @ t.Ones((columns, ONE))] * (columns != ONE)
    for total in sums:
        with suppress(UnsupportedError):
            number = normal_form(total).number
            if number is not None:
                yield t.as_term(number), total


def _is_projection(term: Term) -> bool:
    """Whether it is its own square, as the centring matrix I - 𝟏𝟏ᵀ/n is."""
    rows, columns = term.shape
    nodes = walk(term)
    is_likely = any(isinstance(node, t.Ones | t.Inverse) for node in nodes) and len(nodes) < 20
    if rows != columns or rows == ONE or not is_likely:
        return False
    return prove(t.Relation("=", term @ term, term), seconds=1.0)


def _at_any_indices(short: Term, long: Term) -> Identity:
    change: dict[Any, Term] = {}
    for index in indices_of(long):
        change[index] = dummy(index, [long, *change.values()])
    return renamed(short, change), renamed(long, change)
