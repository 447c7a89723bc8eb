"""Search for the shortest way to write a form.

Each move gives an equal form: open brackets, take out a common factor, or bring fractions over one
denominator. A move is kept only if the result is shorter, so an author's brackets usually stay.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import permutations
from typing import Any

from derivations.engine.calculus.forms import (
    Factors,
    Form,
    Rational,
    constant,
    delta,
    is_delta,
    product,
    raised,
    single,
    total,
)
from derivations.engine.calculus.reading import Reader
from derivations.engine.calculus.subscripts import (
    dummy,
    indices_of,
    is_dummy,
    length_of,
)
from derivations.engine.calculus.writing import is_entrywise_in
from derivations.engine.notation import terms as t
from derivations.engine.notation.terms import Term

_OPENING_FEE = 1.0  # a bracket is opened only for a gain above this, in symbols
_MOST_GROWTH = 2  # a form that a move made so much longer is not worth factoring again
_MOST_TERMS = 16  # a bracket is not opened into more
_MOST_COMMON_FACTORS = 3  # that are tried at each turn


class Tidier:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.tidied = cache(self._tidied)
        self.length = cache(self._length)
        self._factored = cache(self._with_factors_out)

    def _tidied(self, form: Form) -> Form:
        best = self._factored(form)
        while True:
            limit = _MOST_GROWTH * self.length(best)
            moves = (move for move in self._moves(best) if self.length(move[0]) <= limit)
            options = [(best, 0.0), *((self._factored(other), fee) for other, fee in moves)]
            shortest, _ = min(options, key=lambda option: self.length(option[0]) + option[1])
            if shortest == best:
                return best
            best = shortest

    def _length(self, form: Form) -> float:
        axes = sorted(filter(is_dummy, form.indices), key=lambda index: index.name)
        if len(axes) > 2 or any(axis.first != t.ONE for axis in axes):
            return length_of(self.reader.writer.write(form)) + 100
        row, column = (*axes, None, None)[:2]
        written = self.reader.writer.oriented(form, (row, column))
        idle = sum(
            len(f) == 1 and abs(n) == 1 and f[0][1] == 1 and _is_sum(f[0][0]) for f, n in form
        )
        return length_of(written) + idle + sum(self._clumsiness(factors) for factors, _ in form)

    def _clumsiness(self, factors: Factors) -> float:
        """A price on what is short and yet hard to read."""
        price = 0.0
        has_vector = any(sum(map(is_dummy, indices_of(atom))) == 1 for atom, _ in factors)
        for atom, power in factors:
            if _can_open(atom, power):
                inside = self.reader.read(atom)
                axes: Any = tuple(filter(is_dummy, inside.indices))
                if has_vector and len(axes) == 2 and not is_entrywise_in(inside, axes):
                    price += 10  # diag(s) (I - 𝟏sᵀ)
                price += 2 * sum(_can_open(*pair) for terms, _ in inside for pair in terms)
        return price

    def _moves(self, form: Form) -> Iterator[tuple[Form, float]]:
        """Equal forms, each with what it must gain to be taken."""
        summands = [(*self.reader.contraction.opened(f, form.indices), n) for f, n in form]
        brackets = dict.fromkeys(
            atom
            for body, _, _ in summands
            for atom, power in body.only[0]
            if _can_open(atom, power)
        )
        yield total(self.reader.summed(body, inner) * n for body, inner, n in summands), 0
        yield self.reader.settled(total(self._powers_joined(*term) for term in form)), 0
        yield from ((other, 0) for other in self._fractions(form))
        whole = self.reader.grouped(form)
        if not any(map(_is_sum, whole.atoms)):
            yield whole, 0  # it has a name
        if brackets:
            opened = self._opened(form)
            singly = (self._opened(form, bracket) for bracket in brackets if len(brackets) > 1)
            for other in (opened, *singly, *self._fractions(opened)):
                yield other, _OPENING_FEE

    def _powers_joined(self, factors: Factors, number: Rational) -> Form:
        """x x^(a - 1) as x^a, and exp(a) exp(-a) as 1."""
        for (first, times), (second, more) in permutations(factors, 2):
            match first, second:
                case t.Power(base, exponent), _ if base == second and times == 1:
                    joined: Term = base ** (exponent + more)
                case t.Apply("exp", (a,)), t.Apply("exp", (b,)) if not self.reader.read(
                    times * a + more * b
                ):
                    joined = t.ONE
                case _:
                    continue
            others = product((pair for pair in factors if pair[0] not in (first, second)), number)
            return others * self.reader.factor(joined)
        return product(factors, number)

    def _opened(self, form: Form, only: Term | None = None) -> Form:
        """The form multiplied out, or with one bracket opened. Too large a result is not made."""
        parts = []
        for factors, number in form:
            summand, inner = self.reader.contraction.opened(factors, form.indices)
            within, scale = summand.only
            chosen = [p for p in within if _can_open(*p) and only in (None, p[0])]
            result = product((pair for pair in within if pair not in chosen), scale * number)
            for bracket, power in chosen:
                for _ in range(int(power)):
                    result *= self.reader.read(bracket)
                    if len(result) > _MOST_TERMS:
                        return form
            if chosen:
                result = self.reader.summed(result, inner)
                parts.append(self._opened(result) if only is None else result)
            else:
                parts.append(product(factors, number))
        result = total(parts)
        return result if len(result) <= _MOST_TERMS else form

    def _fractions(self, form: Form) -> Iterator[Form]:
        """The form over one denominator, and in partial fractions."""
        below = dict.fromkeys(
            atom for factors, _ in form for atom, power in factors if power < 0 and _is_sum(atom)
        )
        if below and len(form) > 1:
            yield self._together(form)
        for bracket in below:
            for value in self._other_spellings(self.reader.read(bracket)):
                yield self._with(form, bracket, value)
        for bracket in [*below, *self._named_brackets(form)]:
            yield self._solved(form, bracket)

    def _together(self, form: Form) -> Form:
        common = _lowest_powers(form)
        return self._bracket(self._opened(form * product(raised(common, -1))), product(common))

    def _other_spellings(self, denominator: Form) -> Iterator[Form]:
        """A denominator with no fraction in it, and 1 + exp(-t) as exp(-t) (1 + exp(t))."""
        if any(power < 0 and _is_sum(atom) for terms, _ in denominator for atom, power in terms):
            yield self._together(denominator)
        for factors, number in denominator:
            match factors:
                case ((t.Apply("exp", (exponent,)), 1),) if len(denominator) == 2:
                    others = denominator - product(factors, number)
                    turned = others * self.reader.read(t.Apply("exp", (-exponent,)))
                    yield self._bracket(constant(number) + turned, product(factors))

    def _with(self, form: Form, atom: Term, value: Form) -> Form:
        parts = (
            product((pair for pair in factors if pair[0] != atom), number)
            * self.reader.power(value, dict(factors).get(atom, 0))
            for factors, number in form
        )
        return self.reader.settled(total(parts))

    def _named_brackets(self, form: Form) -> Iterator[Term]:
        """The brackets that hide in names, as 1 + exp(-t) does in the logistic curve."""
        for factors, _ in form:
            for known in self.reader.names.known:
                if len(known.pattern) == 1 and known.pattern[0][1] < 0:
                    for instance in known.reversed().instances(factors):
                        yield from filter(_is_sum, dict(instance.value))

    def _solved(self, form: Form, bracket: Term) -> Form:
        """With B = 1 + e, the form with B - 1 in the place of e."""
        inside = self.reader.read(bracket)
        longest, scale = max(inside, key=lambda term: sum(length_of(atom) for atom, _ in term[0]))
        others = inside - product(longest, scale)
        value = (self.reader.settled(single(bracket)) - others) * (1 / Fraction(scale))
        parts = []
        for factors, number in form:
            copies = min(
                int(Fraction(dict(factors).get(atom, 0), power)) for atom, power in longest
            )
            part = product([*factors, *raised(longest, -max(copies, 0))], number)
            for _ in range(min(copies, 4)):
                part *= value
            parts.append(part if copies <= 4 else product(factors, number))
        return self.reader.settled(total(parts))

    def _with_factors_out(self, form: Form) -> Form:
        if len(form) < 2:
            return form
        best = min([form, *self._groupings(form)], key=self.length)
        return form if best == form else self._factored(best)

    def _groupings(self, form: Form) -> Iterator[Form]:
        """The form, with some terms replaced by a common factor times a bracket."""
        sharers: dict[tuple[Term, bool], list[Factors]] = {}
        for factors, _ in form:
            for atom, power in factors:
                sharers.setdefault((atom, power > 0), []).append(factors)
        groups = dict.fromkeys(tuple(group) for group in sharers.values() if len(group) > 1)
        for group in sorted(groups, key=len, reverse=True)[:_MOST_COMMON_FACTORS]:
            part = Form((factors, form.terms[factors]) for factors in group)
            everything = _common_powers(part)
            scalars = tuple(pair for pair in everything if not indices_of(pair[0]))
            for common in dict.fromkeys(filter(None, [everything, scalars])):
                rest = part * product(raised(common, -1))
                yield _in_place(form, group, self._bracket(rest, product(common)))
        ends: dict[tuple[Term, t.Index], dict[Factors, tuple[Form, tuple[t.Index, ...]]]] = {}
        for factors, number in form:
            for end, joint, rest, inner in self._ends(factors, form):
                ends.setdefault((end, joint), {}).setdefault(factors, (rest * number, inner))
        shared_ends = [pair for pair in ends.items() if len(pair[1]) > 1]
        shared_ends.sort(key=lambda pair: -len(pair[1]))
        for (end, joint), members in shared_ends[:_MOST_COMMON_FACTORS]:
            rests = {factors: self.reader.summed(*member) for factors, member in members.items()}
            group = tuple(f for f, rest in rests.items() if _is_one_matrix(rest, joint, end))
            if len(group) > 1:
                joined = self._bracket(total(rests[factors] for factors in group), single(end))
                yield _in_place(form, group, self.reader.summed(joined, [joint]))

    def _bracket(self, inside: Form, outside: Form) -> Form:
        return self.reader.settled(self.reader.grouped(self._factored(inside)) * outside)

    def _ends(
        self, factors: Factors, form: Form
    ) -> Iterator[tuple[Term, t.Index, Form, tuple[t.Index, ...]]]:
        """Each factor at an end of a matrix product, the index that joins it on, and the rest."""
        summand, inner = self.reader.contraction.opened(factors, form.indices)
        within, scale = summand.only
        name = dummy(t.ONE, form.indices).name + "'"
        while any(index.name == name for index in form.indices):
            name += "'"
        for atom, power in within:
            if power not in (1, 2) or is_delta(atom):
                continue
            rest = product([*within, (atom, -1)], scale)
            own = list(filter(is_dummy, indices_of(atom)))
            joints = [index for index in own if index in inner]
            if len(joints) == 1:
                joint = replace(joints[0], name=name)
                change = {joints[0]: joint}
                rest = self.reader.moved(rest, change)
            elif not joints and len(own) == 2 and sum(i in rest.indices for i in own) == 1:
                # uᵢ Xᵢⱼ is diag(u) X, which ends in X.
                (shared,) = (index for index in own if index in rest.indices)
                joint = replace(shared, name=name)
                change, rest = {shared: joint}, rest * delta(shared, joint)
            else:
                continue
            end, sign = self.reader.moved(single(atom), change).only
            if len(end) == 1 and end[0][1] == 1:
                yield end[0][0], joint, rest * sign, tuple(i for i in inner if i not in change)


def _is_one_matrix(form: Form, joint: t.Index, end: Term) -> bool:
    """Whether the form can be a bracket. One with x xᵀ in it is not put before a vector."""
    axes = {joint, *filter(is_dummy, form.indices)}
    is_whole = (any(axes <= set(indices_of(atom)) for atom, _ in factors) for factors, _ in form)
    return len(axes) == 1 or (len(axes) == 2 and (len(indices_of(end)) > 1 or all(is_whole)))


def _is_sum(atom: Term) -> bool:
    return isinstance(atom, t.Add)


def _can_open(atom: Term, power: Rational) -> bool:
    return _is_sum(atom) and power in (1, 2)


def _lowest_powers(form: Form) -> Factors:
    lowest = ((atom, min(dict(f).get(atom, 0) for f, _ in form)) for atom in form.atoms)
    return tuple((atom, power) for atom, power in lowest if power)


def _common_powers(form: Form) -> Factors:
    """The power of each atom that all the terms hold, above the bar or below it."""
    common = []
    for atom in form.atoms:
        powers = [dict(factors).get(atom, 0) for factors, _ in form]
        if min(powers) * max(powers) > 0:
            common.append((atom, min(powers) if powers[0] > 0 else max(powers)))
    return tuple(common)


def _in_place(form: Form, group: tuple[Factors, ...], joined: Form) -> Form:
    """The form, with `joined` where the first of the group stood, and without the others."""
    return total(
        (joined if factors == group[0] else constant(0))
        if factors in group
        else product(factors, number)
        for factors, number in form
    )
