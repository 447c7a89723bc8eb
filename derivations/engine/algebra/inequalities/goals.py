"""A goal of the search for a sign."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from derivations.engine.algebra.entries import Entry
from derivations.engine.algebra.functions import Opaque
from derivations.engine.algebra.inequalities.facts import Known
from derivations.engine.algebra.intervals import Rational
from derivations.engine.algebra.polynomial import (
    ZERO,
    Atom,
    Polynomial,
    monomial,
)


@dataclass(frozen=True)
class Goal:
    """`form ≥ 0`, or `form > 0` if it is strict, with so many bounds still to be used."""

    form: Polynomial
    is_strict: bool
    known: Known
    depth: int = 0

    def then(self, form: Polynomial, *, is_strict: bool | None = None) -> Goal:
        return replace(
            self, form=form, is_strict=self.is_strict if is_strict is None else is_strict
        )

    def aside(self, form: Polynomial, *, is_strict: bool = False) -> Goal:
        """A lesser goal, such as the sign of a coefficient."""
        return Goal(form, is_strict, self.known)


def is_hopeless(goal: Goal) -> bool:
    """Whether a value that no fact mentions can run off, and take the form below zero with it."""
    form = goal.form
    # A case may be impossible, and then anything follows.
    for atom in () if goal.known.settled or any(atom.values for atom in form.atoms) else form.atoms:
        is_value = isinstance(atom, Entry) or (isinstance(atom, Opaque) and atom.label[0] == "(")
        if is_value and atom.bounds.upper == math.inf:
            others = (*(fact.form for fact in goal.known.facts), *_insides(form))
            if not any(atom.head in other.key for other in others) and _is_unstructured(atom):
                powers = coefficients(form, atom)
                top = max(powers)
                is_odd = top % 2 == 1 and atom.bounds.lower == -math.inf
                if top > 0 and (is_odd or (-powers[top]).bounds.is_nonnegative):
                    return True
    return False


def _is_unstructured(atom: Atom) -> bool:
    return not isinstance(atom, Entry) or "definite" not in atom.variable.structure


def _insides(form: Polynomial) -> Iterator[Polynomial]:
    return (argument for atom in form.atoms for argument in atom.arguments)


def coefficients(form: Polynomial, atom: Atom) -> dict[Rational, Polynomial]:
    """The coefficient of each power of the atom."""
    found: dict[Rational, Polynomial] = {}
    for factors, number in form:
        others = dict(factors)
        power = others.pop(atom, 0)
        found[power] = found.get(power, ZERO) + monomial(others) * number
    return found
