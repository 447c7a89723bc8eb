"""The rules of differentiation: how an entry of a term responds to the entries of its parts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Any

from derivations.engine.calculus import functions
from derivations.engine.calculus.forms import Form, constant, delta
from derivations.engine.calculus.reading import Reader
from derivations.engine.calculus.subscripts import (
    NOWHERE,
    Place,
    along,
    body_at,
    dummies,
    dummy,
    place_of,
    present,
    renamed,
    underlying,
    within,
)
from derivations.engine.calculus.writing import links
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.meanings import as_sum, meaning
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free
from derivations.engine.notation.shapes import UnsupportedError, is_entrywise
from derivations.engine.notation.terms import ONE, Term
from derivations.engine.printing import text

UNIT = constant(1)
LINEARITY, CHAIN_RULE, DEFINITION = "linearity", "the chain rule", "a definition"


@dataclass(frozen=True)
class Edge:
    """A part's entry at a place, and the slope by it. A dummy that is new here is summed over."""

    part: Term
    place: Place = NOWHERE
    slope: Form = UNIT


@dataclass(frozen=True)
class Rule:
    """A rule, as applied to one entry. One with no reason only moves subscripts about."""

    edges: tuple[Edge, ...]
    reason: str = ""
    subject: str = ""  # the function of a chain rule, or the name of a definition

    @property
    def is_linear(self) -> bool:
        return self.reason in ("", LINEARITY, DEFINITION)


class Rules:
    """The rules for a derivative by `quantity`. `slope_of` differentiates a scalar formula."""

    def __init__(
        self, reader: Reader, quantity: Term, slope_of: Callable[[Term, Term], Term]
    ) -> None:
        self._reader, self.quantity, self._slope_of = reader, quantity, slope_of
        self.moves = cache(self._moves)

    def _moves(self, node: Any) -> bool:
        """Whether the node depends on the quantity."""
        if isinstance(self.quantity, t.Member):
            return self.quantity.family in free(node)
        if isinstance(self.quantity, t.Variable):
            return self.quantity in free(node)
        return node == self.quantity or any(map(self.moves, node.children))

    def of(self, term: Term, place: Place) -> Rule:
        row, column = place
        match term:
            case t.Named(_, definition):
                return Rule((Edge(definition, place),), DEFINITION, text(term))
            case m.Likelihood(m.Bernoulli(chance), value, "log") if not self.moves(value):
                score = self._reader.factor(value / chance - (1 - value) / (1 - chance))
                return Rule(
                    (Edge(chance, NOWHERE, score),), CHAIN_RULE, "y log p + (1 − y) log(1 − p)"
                )
            case m.Shorthand():
                subject = "the density" if isinstance(term, m.Likelihood) else "its definition"
                return Rule((Edge(meaning(term), place),), DEFINITION, subject)
            case m.Integral() | m.Series() | m.Expectation():
                return self._under_the_sign(term, place)
            case t.Member(_, label) if isinstance(self.quantity, t.Member):
                return Rule((Edge(self.quantity, place, delta(label, self.quantity.label)),))
            case t.Transpose(operand):
                return Rule((Edge(operand, (column, row)),))
            case t.Negation(operand):
                return Rule((Edge(operand, place, constant(-1)),))
            case t.Subscript(base):
                return Rule((Edge(base, underlying(term, place)),))
            case t.Array():
                return Rule((Edge(*body_at(term, place)),))
            case t.Add(parts):
                return self._linear(*(Edge(part, within(part, place)) for part in parts))
            case t.Diagonal(operand) if ONE in operand.shape:
                return self._linear(Edge(operand, along(operand, row), delta(row, column)))
            case t.Diagonal(operand):
                return self._linear(Edge(operand, (row, row)))
            case t.Trace(operand):
                return self._linear(Edge(operand, dummies(operand.shape[:1], [term]) * 2))
            case t.Table(rows):
                return self._linear(*self._table(rows, place))
            case t.Multiply(parts):
                return self._product(list(parts), [within(part, place) for part in parts])
            case t.MatrixProduct():
                parts = tuple(links(term))
                joints = [row, *dummies([p.shape[1] for p in parts[:-1]], [term, *place]), column]
                return self._product(list(parts), list(pairwise(joints)))
            case t.Reduce():
                return self._reduction(term, place)
            case t.Inverse(operand) | t.Determinant(operand):
                return self._of_square(term, operand, place)
            case t.Norm(operand, order):
                slope = operand / term if order == 2 else t.Apply("sign", (operand,))
                subject = "a norm" if order == 2 else "a 1-norm"
                return Rule(self._to_whole(operand, slope, place), CHAIN_RULE, subject)
            case t.Power(t.Norm(operand, 2), t.Number(value)) if value == 2:
                edges = self._to_whole(operand, 2 * operand, place)
                return Rule(edges, CHAIN_RULE, "a squared norm")
            case t.Unknown():
                return self.of(functions.as_call(term), place)
            case t.Call():
                return self._call(term, place)
            case t.Indicator() | t.Condition() | t.Apply("sign"):
                return Rule((), "a step is flat, away from its jump")
        reason, subject, slopes = self._entrywise(term)
        edges = tuple(
            Edge(part, within(part, place), self._reader.factor(slope, place))
            for part, slope in slopes
            if self.moves(part)
        )
        return Rule(edges, reason, subject)

    def _linear(self, *edges: Edge) -> Rule:
        return Rule(tuple(edge for edge in edges if self.moves(edge.part)), LINEARITY)

    def _table(self, rows: Any, place: Place) -> Iterator[Edge]:
        for down, entries in enumerate(rows, 1):
            for across, entry in enumerate(entries, 1):
                row, column = (
                    UNIT if axis is None else delta(axis, t.as_term(number))
                    for axis, number in zip(place, (down, across), strict=True)
                )
                yield Edge(entry, NOWHERE, row * column)

    def _product(self, parts: list[Term], places: list[Place]) -> Rule:
        edges = []
        for chosen, (part, place) in enumerate(zip(parts, places, strict=True)):
            if self.moves(part):
                slope = UNIT
                for other in range(len(parts)):
                    if other != chosen:
                        slope *= self._reader.factor(parts[other], places[other])
                edges.append(Edge(part, place, slope))
        if len(edges) == 1:
            return self._linear(*edges)
        return Rule(tuple(edges), "the product rule")

    def _reduction(self, term: t.Reduce, place: Place) -> Rule:
        index = dummy(term.index, [term, *place])
        body = renamed(term.body, {term.index: index})
        kept = UNIT
        if term.where is not None:
            kept = self._reader.mask(renamed(term.where, {term.index: index}), body, index)
        if term.kind == "sum":
            return Rule((Edge(body, place, kept),), LINEARITY)
        if term.kind == "product":
            slope = kept * self._reader.factor(term / body, place)
            return Rule((Edge(body, place, slope),), "the product rule")
        raise UnsupportedError(f"the prover cannot differentiate a {term.kind}imum over an index")

    def _under_the_sign(self, term: m.Integrating, place: Place) -> Rule:
        """The integrand's gradient is found apart, since nothing in it may leave the integral."""
        if not is_fixed(term, {getattr(self.quantity, "family", self.quantity)}):
            (draw, *_), rest = term.peeled() if isinstance(term, m.Expectation) else ((None,), term)
            weighted = None if draw is None or draw.is_joint else as_sum(rest, draw)
            if weighted is None:
                raise UnsupportedError(
                    f"the limits or the distribution of {term} depend on {self.quantity}: write "
                    "it with fixed ones, as a normal draw is its mean plus a multiple of N(0, 1)"
                )
            return Rule((Edge(weighted, place),), DEFINITION, "the expectation")
        inner = place_of(self.quantity, [term, *place])
        if (
            term.is_scalar
            or self.quantity.is_scalar
            or (ONE in term.shape and ONE in self.quantity.shape)
        ):
            body, at = term.body, inner if term.is_scalar else place
            if not term.is_scalar and not self.quantity.is_scalar:
                at = present([*place, *inner])
        else:
            body, at = term.body[present(place)], inner
        slope = self._reader.factor(replace(term, body=self._slope_of(body, self.quantity)), at)
        edges = (Edge(self.quantity, inner, slope),)
        sign = {m.Integral: "integral", m.Series: "sum"}.get(type(term), "expectation")
        return Rule(edges, f"differentiate under the {sign}")

    def _of_square(self, term: Term, operand: Term, place: Place) -> Rule:
        inverse = t.Inverse(operand)
        if isinstance(term, t.Determinant):
            slope = ONE if operand.is_scalar else term * inverse.T
            return Rule(self._to_whole(operand, slope, place), "Jacobi's formula for a determinant")
        down, across = dummies(operand.shape, [term, *place])
        left = self._reader.factor(inverse, (place[0], down))
        right = self._reader.factor(inverse, (across, place[1]))
        edge = Edge(operand, (down, across), left * right * -1)
        return Rule((edge,), "the derivative of an inverse, −M⁻¹ (∂M) M⁻¹")

    def _to_whole(self, operand: Term, gradient: Term, place: Place) -> tuple[Edge, ...]:
        inner = place_of(operand, [gradient, *place])
        return (Edge(operand, inner, self._reader.factor(gradient, inner)),)

    def _call(self, call: t.Call, place: Place) -> Rule:
        function = call.function
        if not functions.is_undefined(function):
            is_scalar = all(part.is_scalar for part in (*function.parameters, function.body))
            if self.moves(function) or not is_scalar or not function.name:
                body = Edge(functions.written_out(call), place)
                return Rule((body,), DEFINITION if function.name else "", _name(function))
        edges, facts = [], []
        for parameter, argument in zip(function.parameters, call.arguments, strict=True):
            if not self.moves(argument):
                continue
            if functions.is_undefined(function):
                slope = functions.partial(function, parameter)(*call.arguments)
            else:
                local = self._slope_of(function(*function.parameters), parameter)
                facts.append(f"slope {text(local)}")
                slope = t.Function("", function.parameters, local)(*call.arguments)
                slope = functions.written_out(slope)  # type: ignore[arg-type]
            inner = within(argument, place)
            if is_entrywise(call) or parameter.is_scalar:
                at: Any = place
            else:
                inner = place_of(argument, [call, *place])
                at = inner if call.is_scalar else (place[0], *present(inner))
            edges.append(Edge(argument, inner, self._reader.factor(slope, at)))
        subject = _name(function) + (f" ({facts[0]})" if len(facts) == 1 else "")
        return Rule(tuple(edges), CHAIN_RULE, subject)

    def _entrywise(self, term: Term) -> tuple[str, str, Iterable[tuple[Term, Term]]]:
        """The reason, its subject, and each part with the slope by it."""
        match term:
            case t.Quotient(above, below):
                reason = "the quotient rule" if self.moves(below) else LINEARITY
                return reason, "", [(above, 1 / below), (below, -(above / below**2))]
            case t.Power(base, exponent):
                by_base = exponent * base ** (exponent - 1)
                by_exponent = term if base == t.Constant("e") else term * t.Apply("log", (base,))
                return CHAIN_RULE, "a power", [(base, by_base), (exponent, by_exponent)]
            case t.Apply("abs", (argument,)):
                return CHAIN_RULE, "an absolute value", [(argument, t.Apply("sign", (argument,)))]
            case t.Apply("max" | "min" as name, arguments):
                reason = f"a {name}imum moves with the argument that attains it"
                return reason, "", _winners(name, arguments)
            case t.Apply(name, (argument,)):
                slope = functions.elementary_slope(name)
                value = renamed(slope.body, {slope.parameters[0]: argument})
                return CHAIN_RULE, "a root" if name == "sqrt" else name, [(argument, value)]
            case t.Cases():
                return "each case in turn, away from where they meet", "", self._by_cases(term)
        raise UnsupportedError(f"there is no rule for the derivative of {term}")

    def _by_cases(self, term: t.Cases) -> Iterator[tuple[Term, Term]]:
        """The slopes stay inside the cases, since one that is not taken need not be defined."""
        inputs: dict[Term, t.Variable] = {}

        def of_scalars(part: Any) -> Any:
            is_arithmetic = isinstance(part, _ENTRYWISE) and (self.moves(part) or part.is_scalar)
            if is_arithmetic:
                return part.map_children(of_scalars)
            if part.is_scalar and not self.moves(part):
                return part
            return inputs.setdefault(part, t.Variable(f"input {len(inputs)}"))

        values = [of_scalars(value) for value, _ in (*term.branches, (term.otherwise, None))]
        back = {variable: part for part, variable in inputs.items()}
        for part, variable in inputs.items():
            if self.moves(part):
                *slopes, last = (renamed(self._slope_of(v, variable), back) for v in values)
                conditions = (condition for _, condition in term.branches)
                yield part, t.Cases(tuple(zip(slopes, conditions, strict=True)), last)


_ENTRYWISE = (t.Add, t.Negation, t.Multiply, t.Quotient, t.Power, t.Apply, t.Cases, t.Condition)


def is_fixed(integral: m.Integrating, moved: Set[Any]) -> bool:
    """Whether its limits, or its distribution, stay as they are when these quantities move."""
    return moved.isdisjoint(walk(replace(integral, body=ONE)))


def _winners(name: str, arguments: tuple[Term, ...]) -> Iterator[tuple[Term, Term]]:
    """Each argument, and where it is the extreme one. A tie goes to a number, or to the first."""
    ordered = sorted(arguments, key=lambda argument: bool(free(argument)))
    strict, loose = (">", "≥") if name == "max" else ("<", "≤")
    for at, argument in enumerate(ordered):
        wins = (
            t.Indicator(t.Relation(strict if other < at else loose, argument, ordered[other]))  # type: ignore[arg-type]
            for other in range(len(ordered))
            if other != at
        )
        yield argument, t.Multiply((ONE, *wins))


def _name(function: t.Function) -> str:
    return text(t.Variable(function.name))
