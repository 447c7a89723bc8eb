"""Sum a form over indices, by turning each sum into a matrix product.

Σⱼ Aᵢⱼ uⱼ Bⱼₖ is (A diag(u) B)ᵢₖ      Σⱼ Aᵢⱼ uⱼ is (Au)ᵢ      Σᵢ uᵢ vᵢ is uᵀv      Σᵢ Aᵢᵢ is tr A

The order in which the indices go decides how the result reads, so several orders are tried. Only an
index that joins three others, as in Σᵢ Aᵢⱼ Bᵢₖ Cᵢₗ, has to stay a sum.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from operator import and_
from typing import Any, Protocol

from derivations.engine.calculus.forms import (
    Factors,
    Form,
    condition_of,
    is_delta,
    is_guard,
    merged,
    product,
    raised,
    single,
    total,
)
from derivations.engine.calculus.names import Names
from derivations.engine.calculus.subscripts import (
    NOWHERE,
    Place,
    dummies,
    dummy,
    has_indexed_part,
    indices_of,
    is_dummy,
    length_of,
    present,
    rank,
    renamed,
)
from derivations.engine.calculus.writing import Writer, chained, links
from derivations.engine.notation import terms as t
from derivations.engine.notation.terms import ONE, Term

Indices = tuple[t.Index, ...]
_MOST_INDICES_IN_ALL_ORDERS = 4


class Algebra(Protocol):
    names: Names
    writer: Writer

    def read(self, term: Term, place: Place = NOWHERE) -> Form: ...
    def factor(self, term: Term, place: Place = NOWHERE) -> Form: ...
    def settled(self, form: Form) -> Form: ...
    def moved(self, form: Form, change: dict[Any, Term]) -> Form: ...


class Contraction:
    def __init__(self, algebra: Algebra) -> None:
        self._algebra, self._writer = algebra, algebra.writer
        self._best = cache(self._contracted)

    def summed(self, form: Form, indices: Sequence[t.Index]) -> Form:
        """The sum of the form over the indices."""
        parts = []
        for factors, number in self._algebra.settled(form):
            body, inner = self.opened(factors, indices, only=indices)
            parts.append(self._each(body, (*indices, *inner)) * number)
        return total(parts)

    def opened(
        self, factors: Factors, taken: Sequence[t.Index], only: Sequence[t.Index] | None = None
    ) -> tuple[Form, Indices]:
        """The products among the factors as one summand, and the indices to sum it over.

        With `only`, a product stays as it is if it has none of those indices, or is one side of an
        entry-by-entry product of matrices.
        """
        for atom, power in factors:
            own = set(indices_of(atom))
            twins = sum(own == set(indices_of(other)) for other, _ in factors if len(own) == 2)
            is_wanted = only is None or (twins < 2 and not own.isdisjoint(only))
            if power == 1 and is_wanted and _is_sum(atom):
                body, inner = self._summand(atom, [*taken, *(part for part, _ in factors)])
                rest, number = (body * product(p for p in factors if p[0] != atom)).only
                wanted = None if only is None else [*only, *inner]
                summand, deeper = self.opened(rest, [*taken, *inner], wanted)
                return summand * number, (*inner, *deeper)
        return product(factors), ()

    def _summand(self, atom: Term, taken: list[Term]) -> tuple[Form, Indices]:
        match atom:
            case t.Reduce(_, body, index):
                fresh = dummy(index, taken)
                return self._algebra.factor(renamed(body, {index: fresh})), (fresh,)
            case t.Trace(matrix):
                (index,) = dummies(matrix.shape[:1], taken)
                summand, inner = self.links_at(matrix, (index, index), taken)
                return summand, (index, *inner)
            case t.Subscript(matrix, subscripts):
                return self.links_at(matrix, (*subscripts, None)[:2], taken)  # type: ignore[arg-type]
        return self.links_at(atom, NOWHERE, taken)

    def links_at(self, term: Term, place: Place, taken: Sequence[Term]) -> tuple[Form, Indices]:
        """An entry of a matrix product, as a summand and the indices to sum it over."""
        parts = links(term)
        inner = dummies([part.shape[1] for part in parts[:-1]], [*taken, term, *place])
        joints = [place[0], *inner, place[1]]
        body = product([])
        for part, row, column in zip(parts, joints, joints[1:], strict=False):
            body *= self._algebra.factor(part, (row, column))
        return body, present(inner)

    def _each(self, form: Form, indices: Indices) -> Form:
        form = self._algebra.settled(form)
        if not indices:
            return form
        return total(self._best(factors, indices) * number for factors, number in form)

    def _contracted(self, factors: Factors, indices: Indices) -> Form:
        def without(index: t.Index) -> Indices:
            return tuple(other for other in indices if other != index)

        form = product(factors)
        for entry in filter(is_delta, form.atoms):
            sides = entry.subscripts  # type: ignore[attr-defined]
            for index, value in (sides[::-1], sides):
                if index in indices and index not in indices_of(value):
                    return self.summed(self._algebra.moved(form, {index: value}), without(index))
        for index in indices:
            if index not in form.indices:
                count = index.last if index.first == ONE else index.last - index.first + 1
                return self._each(form * self._algebra.factor(count), without(index))
        degrees = {index: len(_neighbours(factors, index)) for index in indices}
        firsts = [index for index in indices if degrees[index] <= max(1, min(degrees.values()))]
        if len(indices) > _MOST_INDICES_IN_ALL_ORDERS:
            firsts = firsts[-1:]
        results = (
            self._each(option, without(index))
            for index in firsts
            for option in self._options(factors, index, without(index))
        )
        return min(results, key=_rank)

    def _options(self, factors: Factors, index: t.Index, later: Indices) -> Iterator[Form]:
        """The ways to write the sum over one index."""
        inside = tuple(pair for pair in factors if index in indices_of(pair[0]))
        outside = product(pair for pair in factors if pair not in inside)
        guards = [condition_of(atom) for atom, _ in inside if is_guard(atom)]
        is_plain = index.first == ONE and not guards
        options: list[Form] = []
        # An index inside a matrix, or one of the author's, can stay fixed and be no row or column.
        buried = {i for atom, _ in inside for i in _buried_indices(atom)}
        others = _neighbours(inside, index)
        for fixed in (buried, buried | {i for i in others if not is_dummy(i)}, others):
            if is_plain and not any(map(_is_readable, options)):
                found = list(self._products(inside, index, later, fixed))
                options += found if fixed == buried else filter(_is_readable, found)
        if not any(map(_is_readable, options)):
            body = self._writer.write(product(pair for pair in inside if not is_guard(pair[0])))
            options.append(single(_reduction(body, index, guards)))
        return (option * outside for option in options)

    def _products(
        self, factors: Factors, index: t.Index, later: Indices, fixed: set[t.Index]
    ) -> Iterator[Form]:
        groups: dict[Indices, Factors] = {}
        for atom, power in factors:
            others = tuple(other for other in indices_of(atom) if other not in (index, *fixed))
            groups[others] = (*groups.get(others, ()), (atom, power))
        weights = groups.pop((), ())
        ends = [end for others in groups for end in others]
        if not groups:
            yield from self._inner_products(weights, index)
        elif len(ends) != len(groups) or any(end.first != ONE for end in ends):
            return
        elif len(groups) == 2:
            left, right = groups.values()
            yield self._product((left, weights, right), index, (ends[0], ends[1]))
        elif len(groups) == 1:
            (matrices,) = groups.values()
            yield self._product((matrices, (), weights), index, (ends[0], None))
            if ends[0] in later:
                for left, right in _splits(matrices):
                    yield self._product((left, weights, right), index, (ends[0], ends[0]))

    def _inner_products(self, factors: Factors, index: t.Index) -> Iterator[Form]:
        if all(power % 2 == 0 for _, power in factors):
            root = product((atom, power // 2) for atom, power in factors)
            yield product([(t.Norm(self._writer.write(root, (index, None))), 2)])
            return
        match self._writer.write(product(factors), (index, None)):
            case t.Diagonal(matrix):
                yield self._trace(links(matrix))
                return
        for left, right in _splits(factors) or [((), factors)]:
            yield self._product((left, (), right), index, NOWHERE)

    def _product(self, parts: tuple[Factors, ...], index: t.Index, ends: Place) -> Form:
        """The entry of L diag(w) R, given the entries of L, w and R."""
        left, weights, right = map(product, parts)
        oriented = self._writer.oriented
        middle = [t.Diagonal(oriented(weights, (index, None)))] * bool(parts[1])
        factors = [oriented(left, (ends[0], index)), *middle, oriented(right, (index, ends[1]))]
        remaining = _cancelled(links(chained(factors)))
        if shorter := self._algebra.names.in_product(remaining):
            return self._algebra.factor(chained(shorter), ends)
        if len(remaining) < 2:
            only = remaining[0] if remaining else t.Identity(index.last)
            return self._algebra.factor(only, ends)
        forward, subscripts = chained(remaining), present(ends)
        if len(subscripts) == 1:
            return single(forward[subscripts])
        options = [(forward, subscripts), (self._writer.transposed(forward), subscripts[::-1])]
        entries = [(length_of(links(m)[0]), m[at] if at else m) for m, at in options]
        # Of two that are as short, 𝟏ᵀexp(z) reads better than exp(z)ᵀ𝟏.
        return single(min(entries, key=lambda e: (length_of(e[1]), e[0], rank(e[1])))[1])

    def _trace(self, factors: list[Term]) -> Form:
        """A trace is the same after any rotation of its factors, and after transposing."""
        rotations = [
            _cancelled(chain[start:] + chain[:start])
            for chain in (factors, links(self._writer.transposed(chained(factors))))
            for start in range(len(chain))
        ]
        shortest = min(rotations, key=len)
        if len(shortest) < len(factors):
            matrix = chained(shortest or [t.Identity(factors[0].shape[0])])
            return self._algebra.factor(t.Trace(matrix))
        if len(factors) == 2 and factors[0] == self._writer.transposed(factors[1]):
            return product([(t.Norm(min(factors, key=rank)), 2)])
        return single(min((t.Trace(chained(chain)) for chain in rotations), key=rank))


def _is_sum(atom: Term) -> bool:
    match atom:
        case t.Subscript(base):
            return isinstance(base, t.MatrixProduct)
        case t.Reduce(kind, _, _, where):
            return kind == "sum" and where is None
    return isinstance(atom, t.MatrixProduct | t.Trace)


def _neighbours(factors: Factors, index: t.Index) -> set[t.Index]:
    shared = (indices_of(atom) for atom, _ in factors if index in indices_of(atom))
    return {other for others in shared for other in others} - {index}


def _splits(factors: Factors) -> list[tuple[Factors, Factors]]:
    """The ways to set one factor apart from the others."""
    apart = [((atom, 1),) for atom, power in factors if power >= 1]
    return [(one, rest) for one in apart if (rest := merged([*factors, *raised(one, -1)]))]


def _cancelled(factors: list[Term]) -> list[Term]:
    """The factors of a product, without each inverse that stands beside its matrix."""
    for at, factor in enumerate(factors):
        match factor:
            case t.Inverse(matrix):
                undone = links(matrix)
            case t.Transpose(t.Inverse(matrix)):
                undone = [_flipped(link) for link in reversed(links(matrix))]
            case _:
                continue
        for start in (at + 1, at - len(undone)):
            if start >= 0 and factors[start : start + len(undone)] == undone:
                first = min(at, start)
                return _cancelled(factors[:first] + factors[first + len(undone) + 1 :])
    return factors


def _flipped(matrix: Term) -> Term:
    return matrix.operand if isinstance(matrix, t.Transpose) else matrix.T


def _reduction(body: Term, index: t.Index, conditions: Sequence[t.Condition]) -> Term:
    """The sum, over a dummy that depends only on what is summed, so that equal sums look alike."""
    total = t.Reduce("sum", body, index, reduce(and_, conditions) if conditions else None)
    change = {index: dummy(index, [total])}
    return total.map_children(lambda part: renamed(part, change))


def _buried_indices(atom: Term) -> Indices:
    if isinstance(atom, t.Subscript):
        return indices_of(atom.base)
    return indices_of(atom) if isinstance(atom, t.Derivative) else ()


def _is_readable(form: Form) -> bool:
    return not any(map(has_indexed_part, form.atoms))


def _rank(form: Form) -> tuple[Any, ...]:
    return sum(map(length_of, form.atoms)), [rank(atom) for atom in form.atoms]
