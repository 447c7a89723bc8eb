"""Apply the chain rule from the outside in, as backpropagation does.

At each moment the derivative is a sum, over the parts of the term that have been reached, of a
known factor times the derivative of that part. Such a moment is one line of the derivation.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from derivations.engine.calculus.forms import Form, constant, delta, total
from derivations.engine.calculus.reading import Reader
from derivations.engine.calculus.rules import Edge, Rule, Rules
from derivations.engine.calculus.subscripts import (
    Place,
    dummy,
    indices_of,
    is_dummy,
    place_of,
    present,
    renamed,
)
from derivations.engine.calculus.tidying import Tidier
from derivations.engine.notation import terms as t
from derivations.engine.notation.terms import Term

Path = tuple[int, ...]  # the edges that lead to a part; it keeps a sum in its author's order


@dataclass(frozen=True)
class Moment:
    """The factor of each part that has been reached, and what was done since the last moment."""

    factors: dict[Term, Form]
    rules: tuple[Rule, ...]
    was_simplified: bool


class Sweep:
    """The derivative of the entry of `term` at `place`, by the quantity that `rules` move."""

    def __init__(self, tidier: Tidier, rules: Rules, term: Term, place: Place) -> None:
        self._tidier, self._rules, self._start = tidier, rules, Edge(term, place)
        self._reader: Reader = tidier.reader
        self._outputs = present(place)
        self._graph: dict[Term, Rule] = {}
        self._waiting: Counter[Term] = Counter()  # how many shares each part has still to get
        self._shares: dict[Term, dict[Path, Form]] = {}
        self._applied: list[Rule] = []
        self._was_simplified = False

    def moments(self) -> Iterator[Moment]:
        """The state after each layer of rules that are not linear, and at the end."""
        if self._rules.moves(self._start.part):
            self._expect(self._start)
            self._send(constant(1), self._start, [], ())
        while True:
            while ready := [part for part in self._ready() if self._graph[part].is_linear]:
                self._apply(ready)
            self._apply(self._ready())
            for part in self._ready():
                self._collect(part)
            ordered = sorted(self._shares, key=lambda part: min(self._shares[part]))
            factors = {part: _sum(self._shares[part]) for part in ordered}
            yield Moment(factors, tuple(self._applied), self._was_simplified)
            self._applied, self._was_simplified = [], False
            if not self._ready():
                return

    def _ready(self) -> list[Term]:
        return [part for part in self._shares if part in self._graph and not self._waiting[part]]

    def _expect(self, edge: Edge) -> None:
        """Find the rules under an edge, and count the shares that will come down it."""
        part, _ = _standard(edge)
        is_new = part not in self._graph and part != self._rules.quantity
        if is_new:
            rule = self._rules.of(part, place_of(part))
            moving = tuple(edge for edge in rule.edges if self._rules.moves(edge.part))
            self._graph[part] = replace(rule, edges=moving)
        self._waiting[part] += 1
        if is_new or self._is_silent(part):
            for inner in self._graph[part].edges:
                self._expect(inner)

    def _is_silent(self, part: Term) -> bool:
        """Whether a share goes straight through the part, as it does through a transpose."""
        return part in self._graph and not self._graph[part].reason

    def _apply(self, parts: Sequence[Term]) -> None:
        for part in parts:
            self._collect(part)
            ((path, factor),) = self._shares.pop(part).items()
            self._hand_down(part, factor, path)
            self._applied.append(self._graph[part])

    def _collect(self, part: Term) -> None:
        """Add up a part's shares. A matrix then goes on as a whole, and is not multiplied out."""
        shares = self._shares[part]
        form = _sum(shares)
        if sum(map(is_dummy, form.indices)) <= 2:
            tidy = self._tidier.tidied(form)
            self._was_simplified |= tidy != form
            form = self._reader.grouped(tidy)
        self._shares[part] = {min(shares): form}

    def _hand_down(self, part: Term, factor: Form, path: Path) -> None:
        for number, edge in enumerate(self._graph[part].edges):
            self._send(factor, edge, [part, *place_of(part)], (*path, number))

    def _send(self, factor: Form, edge: Edge, parent: list[Any], path: Path) -> None:
        """The chain rule for one edge: multiply by its slope, and sum over the parent's entries."""
        part, subscripts = _standard(edge)
        form, change = factor * edge.slope, dict[Any, Term]()
        used = [*form.indices, edge.part, *edge.place, *parent]
        for label, subscript in subscripts.items():
            if not is_dummy(subscript) or subscript in (*change, *self._outputs):
                fresh = dummy(label, used)
                form, subscript = form * delta(fresh, subscript), fresh
                used.append(fresh)
            change[subscript] = label
        mentioned = dict.fromkeys(index for term in present(used) for index in indices_of(term))
        kept = (*change, *self._outputs)
        form = self._reader.summed(form, [i for i in mentioned if is_dummy(i) and i not in kept])
        share = self._reader.moved(form, change)
        self._waiting[part] -= 1
        if self._is_silent(part):
            self._hand_down(part, share, path)
        else:
            self._shares.setdefault(part, {})[path] = share


def _sum(shares: dict[Path, Form]) -> Form:
    return total(shares[path] for path in sorted(shares))


def _standard(edge: Edge) -> tuple[Term, dict[t.Index, Term]]:
    """The part with standard names for its dummies, and what the edge puts for each of them."""
    change: dict[Any, Term] = {}
    for index in filter(is_dummy, indices_of(edge.part)):
        change[index] = dummy(index, change.values())
    part = renamed(edge.part, change)
    subscripts: Any = {new: old for old, new in change.items()}
    return part, subscripts | dict(zip(present(place_of(part)), present(edge.place), strict=True))
