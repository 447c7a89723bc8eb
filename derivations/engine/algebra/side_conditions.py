"""The conditions under which the normal form of an entry is that entry.

The algebra cancels P / P, which is right wherever an author's own denominator P is defined. But a
denominator can also stand in a case that is not taken, or come from a rule for a derivative. Then
the claim has a meaning at P = 0, and the algebra must not lose that point.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

import sympy

from derivations.engine.algebra import index_form
from derivations.engine.algebra.entries import Delta
from derivations.engine.algebra.expansion import expand
from derivations.engine.algebra.factoring import factorise
from derivations.engine.algebra.functions import Exp
from derivations.engine.algebra.intervals import Rational
from derivations.engine.algebra.lowering import Notes
from derivations.engine.algebra.matrices import InverseEntry, determinant
from derivations.engine.algebra.polynomial import Atom, Polynomial, Position, add_all, is_total
from derivations.engine.algebra.powers import Base
from derivations.engine.algebra.rewriting import instances
from derivations.engine.algebra.signs import is_signed
from derivations.engine.algebra.steps import IsPositive, IsZero
from derivations.engine.algebra.sums import pulled_outward
from derivations.engine.notation.shapes import UnsupportedError

_PARTIAL = (sympy.Pow, sympy.log, index_form.ProductOver)
_OF_MATRICES = (index_form.InverseAt, index_form.DeterminantOf)


class SideConditions:
    """Those of one entry. `free` holds its unsummed positions; `assumed` are nonzero forms."""

    def __init__(
        self,
        entry: sympy.Expr,
        notes: Notes,
        free: frozenset[Position],
        assumed: Iterable[Polynomial],
    ) -> None:
        self._entry, self._notes, self._free, self._assumed = entry, notes, free, assumed

    def check(self) -> None:
        """Raise `UnsupportedError` unless each condition is shown to hold."""
        for presumed in self._entry.atoms(index_form.Nonzero):
            if not self._is_nonzero(expand(presumed)):
                raise UnsupportedError("a rule for a derivative divides by what may be zero")
        for guards, atom, exponent in self._guarded_powers:
            if _may_lose(guards - self._free, atom) and not self._is_defined(atom, exponent):
                raise UnsupportedError("a factor may be undefined in a case that is not taken")
        for parts in self._notes.slopes:
            if _skips_a_tie(*(expand(index_form.unmoved(part)) for part in parts)):
                raise UnsupportedError("the slope at the very point where a condition changes")

    @cached_property
    def guards_a_denominator(self) -> bool:
        """Whether a denominator may be zero in a case that is not taken."""
        return not all(self._is_defined(atom, power) for _, atom, power in self._guarded_powers)

    @cached_property
    def is_unconditional(self) -> bool:
        """Whether each factor of the normal form is defined, whichever cases are taken."""
        return all(is_total(factors) for form, _ in self._split_parts for factors, _ in form)

    @cached_property
    def _split_parts(self) -> list[tuple[Polynomial, frozenset[Position]]]:
        """The parts that have cases, each with the indices on which its cases depend.

        Besides an author's own, 1 / max(x, 1) has cases, and so has log x².
        """
        found = []
        for part in self._entry.atoms(index_form.Guarded, *_PARTIAL, *_OF_MATRICES):
            if not (isinstance(part, sympy.Pow) and part.exp.is_Integer and part.exp > 0):
                sources = (
                    part.args[:1] if isinstance(part, index_form.Guarded) else (part.args[0], part)
                )
                cases = [atom for source in sources for atom in expand(source).atoms if atom.values]
                if isinstance(part, _OF_MATRICES):
                    cases = [atom for atom in cases if not isinstance(atom, Delta)]
                if cases:
                    found.append((expand(part), _deciding_indices(cases, expand(part))))
        return found

    @cached_property
    def _guarded_powers(self) -> set[tuple[frozenset[Position], Atom, Rational]]:
        """Each factor that stands in one case of several, after the indices of that case."""
        return {(guards, *pair) for form, guards in self._split_parts for pair in _powers(form)}

    def _is_defined(self, atom: Atom, exponent: Rational) -> bool:
        if isinstance(atom, InverseEntry):
            (matrix, _, _), bound = atom.opened(())
            return self._is_nonzero(determinant(matrix, bound))
        form = atom.form if isinstance(atom, Base) else atom.polynomial
        if exponent < 0:
            return self._is_nonzero(form)
        return exponent.denominator == 1 or is_signed(form, strictly=False)

    @cached_property
    def _known(self) -> list[tuple[Polynomial, bool]]:
        """The nonzero factors, and whether each is so at every value of its indices."""
        known: list[tuple[Polynomial, bool]] = []
        with suppress(UnsupportedError):
            known += ((part, True) for form in self._assumed for part in _factors(form))
        for value in self._notes.nonzero:
            with suppress(UnsupportedError):
                parts = _factors(expand(index_form.unmoved(value)))
                known += [(part, part.indices.isdisjoint(self._free)) for part in parts]
        return known

    def _is_nonzero(self, form: Polynomial) -> bool:
        return bool(form) and all(
            is_signed(part, strictly=True) or part.bounds.is_nonzero or self._is_known(part)
            for part in _factors(form)
        )

    def _is_known(self, part: Polynomial) -> bool:
        return any(
            each and each * part.terms[part.leading] == part * each.terms[each.leading]
            for known, is_general in self._known
            for each in (instances(known, part) if is_general else [known])
        )


def _skips_a_tie(slope: Polynomial, *moving: Polynomial) -> bool:
    """Whether a slope that was taken case by case is wrong at a tie that is no kink.

    max(x, 0) - max(-x, 0) has the slope 1 throughout, but its cases give 0 at x = 0.
    """
    summand = add_all(
        pulled_outward(factors, slope.indices)[0] * number for factors, number in slope
    )
    outlines = {form.outline for form in moving}
    for tie in (atom for atom in summand.atoms if isinstance(atom, IsZero)):
        side, beside = IsPositive("", tie.arguments), summand.with_value(tie, 0)
        jump = beside.with_value(side, 1) - beside.with_value(side, 0)
        skip = (summand.with_value(tie, 1) - beside).with_value(side, 0)
        if (
            skip * tie.polynomial
            and not jump * tie.polynomial
            and tie.arguments[0].outline in outlines
        ):
            return True
    return False


def _deciding_indices(cases: list[Atom], form: Polynomial) -> frozenset[Position]:
    """The indices of the cases. One that a delta ties to another has been replaced by that one."""
    for tie in form.atoms:
        is_tie = isinstance(tie, Delta) and all(isinstance(s.atom, Position) for s in tie.arguments)
        if is_tie and all((tie, 1) in factors for factors, _ in form):
            cases = [atom for atom in form.atoms if atom.values and atom != tie]
            break
    return frozenset().union(*(atom.indices for atom in cases))


def _may_lose(summed: frozenset[Position], atom: Atom) -> bool:
    """Whether a factor can cancel against its own guard, which is summed over these indices."""
    if isinstance(atom, InverseEntry):
        # A⁻¹ A = I uses up a sum, and any guard that is part of A.
        cases = (part for part in atom.arguments[0].atoms if part.values)
        return bool(summed) or not all(isinstance(case, Delta) for case in cases)
    # In Σᵢ tᵢ / N, the sum leaves N behind, and cancels it although no term may be taken.
    return not summed <= atom.indices


def _powers(form: Polynomial) -> Iterator[tuple[Atom, Rational]]:
    """The factors of the terms, also under a sum, and in an exponent that a product adds up."""
    for factors, _ in form:
        for summand in pulled_outward(factors)[0].terms:
            yield from summand
            for atom, _ in summand:
                yield from _powers(atom.arguments[0]) if isinstance(atom, Exp) else ()


def _factors(form: Polynomial) -> Iterator[Polynomial]:
    """Forms that are all nonzero exactly where this one is."""
    for part, exponent in factorise(form)[1] if form else ():
        if exponent > 0 and isinstance(part.atom, Base):
            yield from _factors(part.atom.form)
        elif exponent > 0:
            yield part
