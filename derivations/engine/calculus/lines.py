"""The lines on the way to one derivative, and the derivative itself, as terms. None is proved."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from derivations.engine.calculus import functions
from derivations.engine.calculus.finishing import Finisher
from derivations.engine.calculus.forms import Form, total
from derivations.engine.calculus.identities import identities
from derivations.engine.calculus.reading import Reader
from derivations.engine.calculus.rules import Rules
from derivations.engine.calculus.subscripts import (
    NOWHERE,
    Place,
    indices_of,
    is_dummy,
    place_of,
    present,
    renamed,
    reserved,
    underlying,
)
from derivations.engine.calculus.sweep import Moment, Sweep
from derivations.engine.calculus.tidying import Tidier
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.shapes import differentiated
from derivations.engine.notation.terms import ONE, Term

_LARGEST_TABLE = 36  # entries


class Lines:
    """The derivative of `term` by `by`. The term holds no derivative itself."""

    def __init__(
        self, term: Term, by: Term, names: Sequence[Term] = (), facts: Sequence[t.Relation] = ()
    ) -> None:
        self._by, self._quantity = by, differentiated(by)[0]
        self._reader = Reader()
        for short, long in identities(term, self._quantity, names, facts):
            self._reader.learn(short, long)
        self._tidier = Tidier(self._reader)
        self._finished = Finisher([term, by, *names])
        of: Any = tuple(reserved(f"of{axis}", size) for axis, size in enumerate(term.shape))
        self._of_several = not term.is_scalar
        self._at: Any = tuple(reserved(f"by{axis}", size) for axis, size in enumerate(by.shape))
        self._place: Any = self._at if term.is_scalar else of
        if not term.is_scalar and not by.is_scalar:
            self._place = present([*of, *self._at])
        rules = Rules(self._reader, self._quantity, slope_of)
        self.moments = list(Sweep(self._tidier, rules, term, of).moments())

    @cached_property
    def untidied(self) -> Term:
        """The derivative as the rules left it."""
        return self._written(self._own_part(self.moments[-1]))

    @cached_property
    def result(self) -> Term:
        return self._written(self._tidier.tidied(self._own_part(self.moments[-1])))

    def shortcut(self, moment: Moment, names: Sequence[Term]) -> tuple[Term, Term] | None:
        """A part through which all the rest passes, and its gradient, if that has a name."""
        if len(moment.factors) == 1 and not self._of_several:
            ((part, factor),) = moment.factors.items()
            for name in (name for name in names if name.shape == part.shape):
                if self._reader.factor(name, place_of(part)) == factor:
                    return part, name
        return None

    def is_by_entries(self, moment: Moment) -> bool:
        """Whether a part's derivative has too many subscripts to be written as one matrix."""
        return not self._by.is_scalar and any(
            not part.is_scalar and (ONE not in part.shape or ONE not in self._by.shape)
            for part in moment.factors
            if part != self._quantity
        )

    def line(self, moment: Moment) -> Term:
        """The derivative at that moment, with those of the parts still to be taken."""
        by, at = (self._by_entry, NOWHERE) if self.is_by_entries(moment) else (self._by, self._at)
        parts = []
        for part, factor in moment.factors.items():
            if part == self._quantity:
                parts.append(self._own_part(moment))
                continue
            labels: Any = list(filter(is_dummy, [*indices_of(part), *place_of(part)]))
            place: Any = at if part.is_scalar else place_of(part)
            if self._of_several and part.is_scalar and len(labels) == 1:
                # In a Jacobian, exp(zᵢ) is better seen as an entry of exp(z).
                place = (labels[0], None)
                part = self._reader.writer.write(self._reader.read(part), place)
            if not part.is_scalar and not by.is_scalar:
                place = present([*place, *at])
            slope = self._reader.read(t.Derivative(part, by), place)
            parts.append(self._reader.summed(self._reader.grouped(factor) * slope, labels))
        if not self.is_by_entries(moment):
            return self._finished(self._reader.writer.write(total(parts), self._place))
        array = t.Array(self._reader.writer.write(total(parts)), present(self._place))
        return self._finished(array.T if self._place[0] is None else array)

    def _own_part(self, moment: Moment) -> Form:
        """What the quantity's own entries have been given so far."""
        change = dict(zip(present(place_of(self._quantity)), self._moved_entry, strict=True))
        return self._reader.moved(moment.factors.get(self._quantity, Form()), change)

    @cached_property
    def _moved_entry(self) -> tuple[Term, ...]:
        """The subscripts of the quantity's entry that a general entry of `by` is."""
        by: Any = self._by
        place: Place = self._at
        while by != self._quantity:
            if isinstance(by, t.Transpose):
                by, place = by.operand, (place[1], place[0])
            else:
                by, place = by.base, underlying(by, place)
        return present(place)

    @property
    def _by_entry(self) -> Term:
        return self._quantity[self._moved_entry]

    def _written(self, form: Form) -> Term:
        """The matrix. A small one whose entries each have a formula of their own is a table."""
        rows, columns = map(_values, self._place)
        if not _picks_an_entry(form) or not 1 < len(rows) * len(columns) <= _LARGEST_TABLE:
            return self._finished(self._reader.writer.write(form, self._place))

        def entry(*values: Term) -> Term:
            change = {
                axis: v for axis, v in zip(self._place, values, strict=True) if is_dummy(axis)
            }
            return self._reader.writer.write(self._tidier.tidied(self._reader.moved(form, change)))

        return self._finished(t.Table(tuple(tuple(entry(r, c) for c in columns) for r in rows)))


@lru_cache(maxsize=1024)
def slope_of(formula: Term, by: Term) -> Term:
    """A derivative that a rule needs. That of a function is put in terms of its value."""
    # The formula's dummies belong to the sweep that asks, and stay fixed in this one.
    fixed = {i: replace(i, name=f"fixed {i.name}") for i in indices_of(formula) if is_dummy(i)}
    formula, names = renamed(formula, fixed), []
    if isinstance(formula, t.Call) and not functions.is_undefined(formula.function):
        formula, names = functions.written_out(formula), [formula]
    return renamed(Lines(formula, by, names).result, {new: old for old, new in fixed.items()})


def _values(axis: Any) -> list[Term]:
    if axis is None:
        return [ONE]
    last = int(axis.last.value) if isinstance(axis.last, t.Number) else 0
    return [t.as_term(value) for value in range(1, min(last, _LARGEST_TABLE + 1) + 1)]


def _picks_an_entry(form: Form) -> bool:
    return any(
        isinstance(node, t.Subscript)
        and isinstance(node.base, t.Identity)
        and any(isinstance(subscript, t.Number) for subscript in node.subscripts)
        for node in walk(*form.atoms)
    )
