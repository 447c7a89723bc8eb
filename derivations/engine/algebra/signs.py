"""The sign of a normal form, from the signs of its factors."""

from __future__ import annotations

from functools import reduce
from operator import mul

from derivations.engine.algebra.factoring import factorise
from derivations.engine.algebra.intervals import Interval, exactly
from derivations.engine.algebra.polynomial import Polynomial, memoised


@memoised
def is_signed(form: Polynomial, *, strictly: bool) -> bool:
    """Whether the form is known to be positive or, if not `strictly`, non-negative."""

    def suffices(bounds: Interval) -> bool:
        return bounds.is_positive if strictly else bounds.is_nonnegative

    if suffices(form.bounds):
        return True
    for atom in form.atoms:
        if atom.values:
            return all(is_signed(form.with_value(atom, v), strictly=strictly) for v in atom.values)
    number, factors = factorise(form)
    return suffices(reduce(mul, (part.bounds**power for part, power in factors), exactly(number)))
