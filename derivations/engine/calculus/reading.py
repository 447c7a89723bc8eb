"""Read one entry of a term as a form, in the author's names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from operator import mul
from typing import Any

from derivations.engine.calculus.contraction import Contraction
from derivations.engine.calculus.forms import (
    Form,
    Rational,
    constant,
    delta,
    guard,
    is_guard,
    product,
    raised,
    replaced,
    single,
    total,
    use_of_delta,
)
from derivations.engine.calculus.functions import written_out
from derivations.engine.calculus.names import Names
from derivations.engine.calculus.subscripts import (
    NOWHERE,
    Place,
    along,
    body_at,
    dummies,
    dummy,
    indices_of,
    is_dummy,
    length_of,
    outline,
    place_of,
    present,
    rank,
    renamed,
    underlying,
    within,
)
from derivations.engine.calculus.writing import Writer, links
from derivations.engine.notation import meanings
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.shapes import is_entrywise, range_of
from derivations.engine.notation.terms import ONE, Term

_LARGEST_EXACT_POWER = 64


class Reader:
    """Terms to forms. Equal things get equal atoms, as far as that is cheap to see."""

    def __init__(self) -> None:
        self.names = Names()
        self._brackets: dict[Any, list[tuple[str, Rational]]] = {}
        # Never forgotten: once a name is learnt, reading its definition would only give the name.
        self._symmetric: dict[Term, bool] = {}
        self._forget()

    def _forget(self) -> None:
        self._known: dict[tuple[Term, Place], Form] = {}
        self.writer = Writer(self.read, self._symmetric)
        self.contraction = Contraction(self)

    def learn(self, name: Term, meaning: Term) -> None:
        """From now on, write `name` wherever `meaning` turns up."""
        place: Any = dummies(meaning.shape, [name, meaning])
        runs = []
        if isinstance(meaning, t.MatrixProduct) and name.shape == meaning.shape:
            sides = [map(self._whole, pair) for pair in ((meaning, name), (meaning.T, name.T))]
            runs = [(links(long), short) for long, short in sides if len(links(long)) > 1]
        places = [place, place[::-1]] if meaning.shape[0] == meaning.shape[1] else [place]
        for pattern, value in [(self.factor(meaning, at), self.factor(name, at)) for at in places]:
            self.names.add(pattern, value)
        self.names.products += [
            (run, short) for run, short in runs if length_of(short) < sum(map(length_of, run))
        ]
        self._forget()

    def read(self, term: Term, place: Place = NOWHERE) -> Form:
        """The entry of the term. A scalar is the same at every place."""
        key = term, within(term, place)
        if key not in self._known:
            self._known[key] = self.settled(self._entry(*key))
        return self._known[key]

    def factor(self, term: Term, place: Place = NOWHERE) -> Form:
        """The entry as one product, in a bracket if it has several terms."""
        return self.grouped(self.read(term, place))

    def summed(self, form: Form, indices: Sequence[t.Index]) -> Form:
        return self.contraction.summed(form, indices)

    def settled(self, form: Form) -> Form:
        """The form, once its deltas have acted on their neighbours and its names are put in."""
        parts = []
        for factors, number in form:
            change = use_of_delta(factors)
            if change:
                parts.append(self.moved(product(factors, number), change))
            else:
                parts.append(self.names.shortened(factors) * number)
        return total(parts)

    def moved(self, form: Form, change: Any) -> Form:
        """The form at other subscripts."""
        parts = []
        for factors, number in form:
            part = constant(number)
            for atom, power in factors:
                image = replaced(atom, change)
                part *= product([(atom, power)]) if image == atom else self._raised(image, power)
            parts.append(part)
        return self.settled(total(parts))

    def grouped(self, form: Form) -> Form:
        """The form as a number times one bracket.

        A bracket keeps the sign and the order that it first came in, which are the author's.
        """
        if len(form) < 2:
            return form
        terms = sorted(form, key=lambda term: [(rank(atom), power) for atom, power in term[0]])
        spelled = {f: str([(outline(atom), power) for atom, power in f]) for f, _ in form}
        lead = Fraction(terms[0][1])
        sizes = {abs(number) for _, number in form}
        scale: Any = sizes.pop() if len(sizes) == 1 else 1
        scale *= -1 if all(number < 0 for _, number in form) else 1
        first_seen = self._brackets.setdefault(
            tuple((spelled[factors], number / lead) for factors, number in terms),
            [(spelled[factors], Fraction(number) / scale) for factors, number in form],
        )
        order = [spelling for spelling, _ in first_seen]
        ratio = lead / first_seen[order.index(spelled[terms[0][0]])][1]
        inside = Form(sorted(terms, key=lambda term: order.index(spelled[term[0]])))
        return self.settled(single(self.writer.write(inside * (1 / ratio))) * ratio)

    def power(self, form: Form, exponent: Rational) -> Form:
        factors, number = self.grouped(form).only
        if exponent.denominator == 1 and (number or exponent >= 0):
            if abs(number) in (0, 1) or abs(int(exponent)) <= _LARGEST_EXACT_POWER:
                return product(raised(factors, exponent), Fraction(number) ** int(exponent))
        elif number == 1 and all(_is_root(pair) for pair in factors):
            return product(raised(factors, exponent))
        return product([(self.writer.write(form), exponent)])

    def _raised(self, term: Term, exponent: Rational, place: Place = NOWHERE) -> Form:
        return self.power(self.read(term, place), exponent)

    def _entry(self, term: Term, place: Place) -> Form:
        match term:
            case t.Number(value):
                return constant(value)
            case t.Named(_, definition) if any(map(is_dummy, indices_of(term))):
                return self.read(definition, place)  # the name would hide which entry is meant
            case t.Add(parts):
                return total(self.read(part, place) for part in parts)
            case t.Negation(operand):
                return self.read(operand, place) * -1
            case t.Multiply(parts):
                return reduce(mul, (self.factor(part, place) for part in parts))
            case t.Quotient(above, below):
                return self.factor(above, place) * self._raised(below, -1, place)
            case t.Power(base, exponent) if not self.read(exponent, place).atoms:
                return self._raised(base, self.read(exponent, place).only[1], place)
            case t.Apply("sqrt", (base,)):
                return self._raised(base, Fraction(1, 2), place)
            case t.Indicator(t.Relation("=" | "≠" as kind, a, b)) if _share_a_range(a, b):
                return delta(a, b) if kind == "=" else constant(1) - delta(a, b)
            case t.Cases() if is_guard(term):
                return single(term)
            case t.Condition():
                return self.read(t.Indicator(term), place)
            case t.Apply() | t.Power() | t.Indicator() | t.Cases():
                return single(self._at(term, place))
            case m.Likelihood(law) if not isinstance(law, m.Normal):
                return self.read(meanings.meaning(term), place)
            case t.Call(t.Function("")):
                return self.read(written_out(term), place)
            case t.Call(function, arguments) if is_entrywise(term) or term.is_scalar:
                return single(function(*(self._argument(a, term, place) for a in arguments)))
            case t.Reduce():
                return self._reduction(term, place)
        return self._matrix_entry(term, place)

    def _reduction(self, term: t.Reduce, place: Place) -> Form:
        kind, index = term.kind, dummy(term.index, [term, *place])
        body = renamed(term.body, {term.index: index})
        where = None if term.where is None else renamed(term.where, {term.index: index})
        if kind != "sum":
            return single(t.Reduce(kind, self.writer.write(self.read(body, place)), index, where))
        kept = constant(1) if where is None else self.mask(where, body, index)
        return self.summed(kept * self.factor(body, place), [index])

    def mask(self, where: t.Condition, body: Term, index: t.Index) -> Form:
        """1 for a term that a sum takes, and 0 for one that it leaves out."""
        if any(index in indices_of(part) for part in _restricted_arguments(body)):
            return single(guard(where))
        return self.factor(where)

    def _at(self, part: Any, place: Place) -> Any:
        """An entry-by-entry function or condition, applied to one entry of each argument."""

        def argument(value: Term) -> Term:
            if isinstance(value, t.Condition):
                return self._at(value, place)
            return self.writer.write(self.read(value, place))

        return part.map_children(argument)

    def _argument(self, value: Term, call: t.Call, place: Place) -> Term:
        if is_entrywise(call) or value.is_scalar:
            return self.writer.write(self.read(value, place))
        return self._whole(value)

    def _whole(self, matrix: Term) -> Term:
        place: Any = dummies(matrix.shape, [matrix])
        grouped = self.factor(matrix, place)
        is_named = not any(isinstance(atom, t.Add) for atom in grouped.atoms)
        return self.writer.oriented(grouped if is_named else self.read(matrix, place), place)

    def _matrix_entry(self, term: Term, place: Place) -> Form:
        row, column = place
        match term:
            case t.Ones():
                return constant(1)
            case t.Identity():
                return delta(row, column)
            case t.Transpose(operand):
                return self.read(operand, (column, row))
            case t.Subscript(base):
                return self.read(base, underlying(term, place))
            case t.Array():
                return self.read(*body_at(term, place))
            case t.Table(rows):
                return total(
                    self.factor(entry) * _is_at(place, down, across)
                    for down, entries in enumerate(rows, 1)
                    for across, entry in enumerate(entries, 1)
                )
            case t.MatrixProduct():
                return self.summed(*self.contraction.links_at(term, place, []))
            case t.Diagonal(operand) if ONE in operand.shape:
                return delta(row, column) * self.factor(operand, along(operand, row))
            case t.Diagonal(operand):
                return self.read(operand, (row, row))
            case t.Trace(operand):
                (index,) = dummies(operand.shape[:1], [term])
                return self.summed(self.factor(operand, (index, index)), present([index]))
            case t.Norm():
                return self._norm(term)
            case t.Inverse(operand):
                return self._inverse(operand, place)
            case t.Determinant(operand) if operand.is_scalar:
                return self.read(operand)
            case t.Determinant(operand):
                return single(t.Determinant(self._upright(operand, place)[0]))
            case t.Call(function, arguments):
                term = function(*map(self._whole, arguments))
        return self._subscripted(term, place)

    def _subscripted(self, matrix: Term, place: Place) -> Form:
        subscripts = present(place)
        if len(subscripts) == 2 and self.writer.is_symmetric(matrix):
            subscripts = tuple(sorted(subscripts, key=rank))
        if place[0] is None and subscripts:
            matrix = matrix.T
        return single(matrix[subscripts] if subscripts else matrix)

    def _norm(self, norm: t.Norm) -> Form:
        if not any(map(is_dummy, indices_of(norm))):
            return single(t.Norm(self._upright(norm.operand, NOWHERE)[0], norm.order))
        place: Any = dummies(norm.operand.shape, [norm])
        if norm.order == 1:
            return self.summed(self.read(abs(norm.operand), place), present(place))
        squares = self.summed(self._raised(norm.operand, 2, place), present(place))
        return self.power(squares, Fraction(1, 2))

    def _inverse(self, matrix: Term, place: Place) -> Form:
        if matrix.is_scalar:
            return self._raised(matrix, -1)
        general = place_of(matrix, place)
        factors, number = self.factor(matrix, general).only
        scale = tuple(pair for pair in factors if set(indices_of(pair[0])).isdisjoint(general))
        if number and (scale or number != 1):
            rest = self.writer.write(product(p for p in factors if p not in scale), general)
            return self.read(t.Inverse(rest), place) * self.power(product(scale, number), -1)
        matrix, place = self._upright(matrix, place)
        parts = links(matrix)
        match matrix:
            case t.Inverse(operand) | (t.Identity() as operand):
                return self.read(operand, place)
            case t.Diagonal(vector):
                return self.read(t.Diagonal(1 / vector), place)
            case t.MatrixProduct() if all(part.shape == matrix.shape for part in parts):
                return self.read(t.Inverse(matrix.right) @ t.Inverse(matrix.left), place)
        return self._subscripted(t.Inverse(matrix), place)

    def _upright(self, matrix: Term, place: Place) -> tuple[Term, Place]:
        """The matrix or its transpose, whichever is shorter, and where the place lies in that."""
        options = [(self._whole(matrix), place), (self._whole(matrix.T), (place[1], place[0]))]
        return min(options, key=lambda option: length_of(option[0]))


def _is_at(place: Place, *numbers: int) -> Form:
    pairs = zip(place, numbers, strict=True)
    deltas = (delta(axis, t.as_term(number)) for axis, number in pairs if axis is not None)
    return reduce(mul, deltas, constant(1))


def _restricted_arguments(term: Term) -> Iterator[Term]:
    """The parts at some of whose values the term, or its derivative, is not defined."""
    match term:
        case t.Power(t.Norm(operand, 2), t.Number(value)) if value == 2:
            yield from _restricted_arguments(operand)
            return
        case t.Power(_, t.Number(value)) if value.denominator == 1:
            pass
        case t.Quotient(_, part) | t.Power(part) | t.Apply("log" | "sqrt", (part,)) | t.Norm(part):
            yield part
        case t.Inverse() | t.Call():
            yield term
        case t.Subscript(t.Named(_, definition)) if any(_restricted_arguments(definition)):
            yield term
    for child in term.children:
        if isinstance(child, Term):
            yield from _restricted_arguments(child)


def _is_root(pair: tuple[Term, Rational]) -> bool:
    """Whether a root of the factor's power is a power of the factor. That of x² is not x."""
    return pair[1].denominator > 1 or _is_never_negative(pair[0])


def _is_never_negative(term: Term) -> bool:
    match term:
        case t.Named(_, part) | t.Subscript(part) | t.Array(part):
            return _is_never_negative(part)
        case t.Variable(domain=domain):
            return domain.lower is not None and domain.lower >= 0
    return isinstance(term, t.Norm) or (isinstance(term, t.Apply) and term.name == "sqrt")


def _share_a_range(left: Term, right: Term) -> bool:
    return range_of(left) is not None and range_of(left) == range_of(right)
