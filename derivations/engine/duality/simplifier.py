"""Compute a formula, by way of its normal form, and write the result as a textbook would."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any

from derivations.engine.algebra.entries import Delta, Entry
from derivations.engine.algebra.factoring import divided, lowest_powers
from derivations.engine.algebra.intervals import Rational
from derivations.engine.algebra.normalise import normal_form, normal_form_with_positions
from derivations.engine.algebra.polynomial import Atom, Monomial, Polynomial, Position, add_all
from derivations.engine.algebra.powers import Base
from derivations.engine.algebra.sums import Total, pulled_outward
from derivations.engine.duality.matrix_form import MatrixForm
from derivations.engine.duality.placeholders import Placeholders
from derivations.engine.duality.tools import added, involves
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import ONE, Term, as_term

Names = dict[Position, t.Index]


class Simplifier:
    """Simplifies scalar terms of one problem, in that problem's own names for its indices."""

    def __init__(self, problem: Sequence[Term], unknowns: Sequence[t.Variable]) -> None:
        nodes = walk(*problem, *unknowns)
        self._unknowns = list(unknowns)
        self._placeholders = Placeholders(self._unknowns)
        self.written = MatrixForm(problem, self._unknowns)
        self._indices = [node for node in nodes if isinstance(node, t.Index)]
        self._names = {getattr(node, "name", "") for node in nodes}
        sizes = {size for node in nodes if isinstance(node, Term) for size in node.shape}
        sizes.update(index.last for index in self._indices)
        self._sizes = {normal_form(size): size for size in sizes}

    def __call__(self, term: Term) -> Term:
        form, meanings = normal_form_with_positions(self._placeholders.hide(term))
        names = {place: index for place, index in meanings.items() if isinstance(index, t.Index)}
        return self._placeholders.restore(self._sum(form, names))

    def inside(self, term: Any) -> Any:
        """Simplify the polynomial parts of a term that has functions of the unknowns in it."""
        if not involves(term, self._unknowns) or isinstance(term, t.Named | t.Call):
            return term
        if term.is_scalar and not any(map(self._is_beyond_polynomials, walk(term))):
            with suppress(UnsupportedError):
                return self(term)
        term = term.map_children(self.inside)
        return added(term.terms) if isinstance(term, t.Add) else term

    def degree(self, term: Term, variables: Collection[t.Variable]) -> float:
        """The degree in the variables; infinite if it is not a polynomial in them."""
        if not involves(term, variables):
            return 0
        try:
            return _degree(normal_form(self._placeholders.hide(term)), variables)
        except UnsupportedError:
            return math.inf

    def declare(self, unknown: t.Variable) -> None:
        """Add an unknown that the author did not write."""
        self._unknowns.append(unknown)
        self._names.add(unknown.name)

    def _is_beyond_polynomials(self, node: Any) -> bool:
        return isinstance(node, t.Apply | t.Inverse) and involves(node, self._unknowns)

    def unused_name(self, *choices: str) -> str:
        wanted = next((name for name in choices if name not in self._names), choices[0])
        while wanted in self._names:
            wanted += "'"
        return wanted

    def new_name(self, *choices: str) -> str:
        """An unused name, which is taken from now on."""
        self._names.add(name := self.unused_name(*choices))
        return name

    def indices(
        self, sizes: Sequence[Term], avoiding: Sequence[t.Index] = ()
    ) -> tuple[t.Index, ...]:
        """Distinct indices for the sizes other than 1. A letter always has the same range."""
        chosen: list[t.Index] = []
        for size in (size for size in sizes if size != ONE):
            unused = [i for i in self._indices if i.last == size and i not in (*avoiding, *chosen)]
            if not unused:
                letters = (
                    "klmijrstuv" if any(i.last == size for i in self._indices) else "ijlmkrstuv"
                )
                name = next((a for a in letters if a not in self._names), self.unused_name("i"))
                unused = [t.Index(name, size)]
                self._names.add(name)
                self._indices += unused
            chosen.append(unused[0])
        return tuple(chosen)

    def _sum(self, form: Polynomial, names: Names) -> Term:
        """Terms that are sums over the same range are gathered under one Σ."""
        plain: dict[Monomial, Rational] = {}
        gathered: dict[tuple[Position, ...], list[Polynomial]] = {}
        for factors, number in form:
            if [power for atom, power in factors if isinstance(atom, Total)] == [1]:
                body, bound = pulled_outward(factors, names)
                gathered.setdefault(tuple(bound), []).append(body * number)
            else:
                plain[factors] = number
        parts = self._factored(Polynomial(plain), names)
        for positions, bodies in gathered.items():
            parts.append(self._total(add_all(bodies), positions, names))
        return _added(parts)

    def _total(self, body: Polynomial, bound: Sequence[Position], names: Names) -> Term:
        sizes = [self._sizes[position.size] for position in bound]
        indices = self.indices(sizes, list(names.values()))
        outside = {a: e for a, e in self._common(body).items() if a.indices.isdisjoint(bound)}
        body = divided(body, outside)
        number = _content(body)
        inner_names = {**names, **dict(zip(bound, indices, strict=True))}
        total = _added(self._factored(body / number, inner_names))
        for index in reversed(indices):
            total = t.Reduce("sum", total, index)
        return self._product(number, tuple(outside.items()), names, total)

    def _factored(self, form: Polynomial, names: Names) -> list[Term]:
        """The terms, with those that share a datum taken together, as in yᵢ(aᵢ − bᵢ)."""
        shared = Counter(
            pair for factors, _ in form for pair in factors if not self._is_unknown(pair[0])
        )
        pair = max(shared, key=lambda pair: (shared[pair], self._order(pair[0])), default=None)
        if pair is None or shared[pair] == 1:
            ordered = sorted(form, key=lambda term: [self._order(atom) for atom, _ in term[0]])
            return [self._product(number, factors, names) for factors, number in ordered]
        group = Polynomial({factors: number for factors, number in form if pair in factors})
        common = {**self._common(group), pair[0]: pair[1]}
        number = _content(group)
        bracket = _added(self._factored(divided(group, common) / number, names))
        first = self._product(number, tuple(common.items()), names, bracket)
        return [first, *self._factored(form - group, names)]

    def _common(self, form: Polynomial) -> dict[Atom, Rational]:
        lowest = lowest_powers(form).items()
        return {a: e for a, e in lowest if all((a, e) in factors for factors in form.terms)}

    def _product(
        self, number: Rational, factors: Monomial, names: Names, inner: Term | None = None
    ) -> Term:
        ordered = sorted(factors, key=lambda pair: self._order(pair[0]))
        above = [self._power(atom, power, names) for atom, power in ordered if power > 0]
        below = [self._power(atom, -power, names) for atom, power in ordered if power < 0]
        if inner is not None:
            place = sum(power > 0 and len(atom.arguments) < 2 for atom, power in ordered)
            above.insert(place, inner)
        size = abs(Fraction(number))
        below = [as_term(size.denominator)] * (size.denominator != 1) + below
        top = [as_term(size.numerator)] * (size.numerator != 1)
        if below and (inner is not None or len(above) > 2):
            above, top, below = [_multiplied(top) / _multiplied(below), *above], [], []
        product = _multiplied(top + above)
        product = product / _multiplied(below) if below else product
        return -product if number < 0 else product

    def _power(self, atom: Atom, power: Rational, names: Names) -> Term:
        base = self._atom(atom, names)
        return base if power == 1 else base ** as_term(power)

    def _atom(self, atom: Atom, names: Names) -> Term:
        if isinstance(atom, Position):
            return names[atom]
        if isinstance(atom, Total):
            return self._sum(atom.polynomial, names)
        parts = tuple(self._sum(argument, names) for argument in atom.arguments)
        if isinstance(atom, Entry):
            return atom.variable[parts] if parts else atom.variable
        if isinstance(atom, Delta):
            return t.Indicator(t.Relation("=", *parts))
        if isinstance(atom, Base):
            return parts[0]
        if atom.label == "pi":
            return t.Constant("pi")
        raise UnsupportedError("give each non-polynomial part of the data a name, with define")

    def _is_unknown(self, atom: Atom) -> bool:
        return isinstance(atom, Entry) and atom.variable in self._unknowns

    def _order(self, atom: Atom) -> tuple[int, int, str]:
        """Parameters, then unknowns in the order of their declaration, then data."""
        if not isinstance(atom, Entry):
            return 9, 0, atom.key
        if self._is_unknown(atom):
            return 1, self._unknowns.index(atom.variable), atom.key
        return 2 * len(atom.arguments), 0, atom.key


def _degree(form: Polynomial, variables: Collection[t.Variable]) -> float:
    def of_power(atom: Atom, power: Rational) -> float:
        inside = max((_degree(part, variables) for part in atom.arguments), default=0)
        if isinstance(atom, Entry):
            inside = atom.variable in variables
        is_polynomial = isinstance(atom, Entry | Total) and power > 0 and power.denominator == 1
        return inside and inside * (int(power) if is_polynomial else math.inf)

    return max((sum(of_power(*pair) for pair in term) for term in form.terms), default=0)


def _content(form: Polynomial) -> Rational:
    """The number to take out of a bracket: what all terms share, negative if they all are."""
    sizes = {abs(Fraction(number)) for _, number in form}
    sign = -1 if all(number < 0 for _, number in form) else 1
    return sign * (sizes.pop() if len(sizes) == 1 else 1)


def _multiplied(factors: list[Term]) -> Term:
    return reduce(mul, factors) if factors else ONE


def _added(parts: list[Term]) -> Term:
    ordered = sorted(parts, key=lambda part: isinstance(part, t.Negation))
    return reduce(add, ordered) if ordered else t.ZERO
