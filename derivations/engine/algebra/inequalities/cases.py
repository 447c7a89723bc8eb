"""Split a goal into cases, in each of which an atom has a known value."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derivations.engine.algebra.entries import Delta
from derivations.engine.algebra.functions import Opaque
from derivations.engine.algebra.inequalities.facts import Fact, Known
from derivations.engine.algebra.inequalities.goals import Goal
from derivations.engine.algebra.polynomial import (
    ONE,
    ZERO,
    Atom,
    Polynomial,
    constant,
    fresh_positions,
)
from derivations.engine.algebra.steps import IsPositive, IsZero


def undecided(form: Polynomial) -> Atom | None:
    """An atom that can be removed by taking cases: an indicator, a label, or a largest term."""
    return next((atom for atom in form.atoms if atom.values or _is_extremum(atom)), None)


def _is_extremum(atom: Atom) -> bool:
    return isinstance(atom, Opaque) and atom.label in ("max", "min") and atom.arguments[1] == ONE


def cases(goal: Goal, atom: Atom) -> Iterator[Goal]:
    """Goals that together imply this one."""

    def case(known: Known) -> Goal:
        return replace(goal, form=known.in_this_case(goal.form), known=known)

    known = goal.known
    if _is_extremum(atom):
        (term, _), (index,) = atom.opened(known.fixed)
        (best,) = fresh_positions([index.size], {index, *known.fixed})
        value = term.renamed([index], [best])
        excess = (value - term) * (1 if atom.label == "max" else -1)
        yield case(known.fixing([best]).given(atom, value, Fact(excess, False, frozenset([index]))))
    elif isinstance(atom, IsPositive):
        (inside,) = atom.arguments
        above = known.given(atom, ONE, Fact(inside, is_strict=True))
        yield case(above.given(IsZero("", [inside]), ZERO))
        yield case(known.given(atom, ZERO, Fact(-inside)))
    elif isinstance(atom, IsZero):
        (inside,) = atom.arguments
        yield case(known.given(atom, ONE, Fact(inside), Fact(-inside)))
        yield from (case(known.given(atom, ZERO, Fact(side, True))) for side in (inside, -inside))
    elif isinstance(atom, Delta):
        # Multiplying by the delta puts one of its indices for the other.
        equal = (goal.form * atom.polynomial).with_value(atom, 1)
        yield replace(goal, form=equal, known=known.given(atom, ONE))
        yield case(known.given(atom, ZERO))
    else:
        yield from (case(known.given(atom, constant(value))) for value in atom.values)
