"""What printing a formula has in common in every language: the order of things, and brackets."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.scope import free
from derivations.engine.notation.shapes import ShapeError, UnsupportedError
from derivations.engine.notation.terms import ONE, Term
from derivations.engine.printing.binding import unambiguous
from derivations.engine.printing.names import split_name


class Binding(IntEnum):
    """How tightly a printed form holds together."""

    RELATION = 0
    SUM = 1
    OPEN = 2  # it would swallow a factor on its right, as Σ does
    PRODUCT = 3
    POWER = 4
    ATOM = 5


class Printed(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM


class Printer(ABC):
    """A subclass spells each construct: simple ones by `forms`, and the others by methods."""

    forms: dict[str, str]

    def __init__(self) -> None:
        # The lines of a chain share most of their parts, so each is printed once.
        self.print = lru_cache(maxsize=10_000)(self._print)

    @abstractmethod
    def name(self, name: str, subscripts: Sequence[str] = ()) -> Printed: ...

    @abstractmethod
    def bracket(self, inside: str) -> str: ...

    @abstractmethod
    def fraction(self, above: Printed, below: Printed) -> Printed: ...

    @abstractmethod
    def power(self, base: str, exponent: Printed) -> str: ...

    @abstractmethod
    def subscript(self, base: str, subscripts: Sequence[str]) -> str: ...

    @abstractmethod
    def elementary(self, name: str, arguments: Sequence[Printed]) -> Printed: ...

    @abstractmethod
    def reduction(self, term: t.Reduce) -> str: ...

    @abstractmethod
    def table(self, rows: Sequence[Sequence[str]]) -> str: ...

    @abstractmethod
    def cases(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str: ...

    def form(self, key: str, *parts: str) -> str:
        return self.forms[key].format(*parts)

    def square_bracket(self, inside: str) -> str:
        return f"[{inside}]"

    def function_name(self, name: str) -> str:
        return self.name(name).text

    def norm(self, inside: str) -> str:
        return self.form("norm", inside)

    def show(self, term: Term | m.Law, at_least: Binding = Binding.RELATION) -> str:
        return self.held(self.print(term), at_least)

    def held(self, printed: Printed, at_least: Binding) -> str:
        return printed.text if printed.binding >= at_least else self.bracket(printed.text)

    def summands(self, term: Term) -> list[str]:
        (term,) = unambiguous(term)
        first, *others = term.terms if isinstance(term, t.Add) else (term,)
        return [self.show(first)] + [
            f"{self.forms['minus']} {self.show(part.operand, Binding.OPEN)}"
            if isinstance(part, t.Negation)
            else f"+ {self.show(part, Binding.OPEN)}"
            for part in others
        ]

    def number(self, value: Fraction) -> Printed:
        if value < 0:
            return self.print(t.as_term(value))
        if value.denominator == 1:
            return Printed(str(value))
        if (
            value.denominator > 8
            and Fraction(str(float(value))) == value
            and "e" not in str(float(value))
        ):
            return Printed(str(float(value)))
        return self.fraction(Printed(str(value.numerator)), Printed(str(value.denominator)))

    def _print(self, term: Term | m.Law) -> Printed:
        (term,) = unambiguous(term)
        match term:
            case t.Number(value):
                return self.number(value)
            case t.Constant() | t.Variable() | t.Index() | t.Named():
                return self.name(term.name)
            case t.Subscript():
                return self._subscripted(term)
            case t.Member(family, label):
                return self.name(family.name, [self.show(label)])
            case m.Integral() | m.Series():
                return self._integral(term)
            case m.Expectation() | m.Shorthand():
                return self._probability(term)
            case m.Law():
                return Printed(self._law(term))
            case t.Apply("gamma", (t.Add((t.Variable() as count, t.ONE)),)) if count.domain.integer:
                return Printed(self._base(count) + "!", Binding.POWER)
            case t.Call(t.Function(name, _, m.UnknownDensity()), arguments) if name:
                return self.print(m.UnknownDensity(name, arguments))
            case m.UnknownDensity(name, (value, *given)) if given:
                inside = self.form("given", self.show(value), ", ".join(map(self.show, given)))
                return Printed(self.function_name(name) + self.bracket(inside))
            case t.Add():
                return Printed(" ".join(self.summands(term)), Binding.SUM)
            case t.Negation(operand):
                return Printed(self.forms["minus"] + self.show(operand, Binding.OPEN), Binding.SUM)
            case t.Multiply((t.Number(value), t.Ones())) if value == 0:
                return Printed(self.forms["zeros"])
            case t.Multiply(factors):
                return self._product(factors, _is_hadamard(term))
            case t.MatrixProduct():
                return self._product(_in_a_row(term), is_entrywise=False)
            case t.Quotient(numerator, denominator):
                return self.fraction(self.print(numerator), self.print(denominator))
            case t.Power(base, exponent):
                raised = self.print(exponent)
                if _shape(base)[0] == _shape(base)[1] != ONE:  # A² would be taken for A A
                    raised = Printed(self.forms["entrywise"] + self.held(raised, Binding.ATOM))
                text = self.power(self._base(base), raised)
                return Printed(text, Binding.POWER)
            case t.Transpose(t.Inverse(operand)):
                return Printed(self.form("inverse transpose", self._base(operand)), Binding.POWER)
            case t.Transpose(operand) | t.Inverse(operand):
                return Printed(self.form(type(term).__name__, self._base(operand)), Binding.POWER)
            case t.Determinant(operand) | t.Trace(operand) | t.Diagonal(operand):
                return self.elementary(_OPERATORS[type(term)], [self.print(operand)])
            case t.Apply(name, arguments):
                return self.elementary(name, list(map(self.print, arguments)))
            case t.Norm(operand, order):
                kind = ["1"] if order == 1 else [] if _is_vector(operand) else ["F"]
                return Printed(self.subscript(self.norm(self.show(operand)), kind))
            case t.Reduce(_, body):
                return Printed(
                    f"{self.reduction(term)} {self.show(body, Binding.OPEN)}", Binding.OPEN
                )
            case t.Derivative():
                return self._derivative(term)
            case t.Call(t.Function("", (variable,), body), (value,)):
                return Printed(
                    self.form("at", self.show(body), self.show(variable), self.show(value))
                )
            case t.Call(t.Function(name), arguments) | t.Unknown(name, arguments):
                listed = ", ".join(map(self.show, arguments))
                return Printed(self.function_name(name) + self.bracket(listed))
            case t.ForAll(kind, left, right, variables):
                claim, listed = t.Relation(kind, left, right), ", ".join(map(self.show, variables))
                return Printed(self.form("for all", self.show(claim), listed), Binding.RELATION)
            case t.Relation(kind, left, right):
                text = f"{self.show(left)} {self.forms[kind]} {self.show(right)}"
                return Printed(text, Binding.RELATION)
            case t.Connective(kind, parts):
                shown = (self.show(p, Binding(isinstance(p, t.Connective))) for p in parts)
                return Printed(self.forms[kind].join(shown), Binding.RELATION)
            case t.Indicator(condition):
                return Printed(self.form("indicator", self.show(condition)))
            case t.Cases(branches, otherwise):
                rows = [(self.show(value), self.show(when)) for value, when in branches]
                return Printed(self.cases(rows, self.show(otherwise)), Binding.OPEN)
            case t.Table(entries):
                return Printed(self.table([list(map(self.show, row)) for row in entries]))
            case t.Array(body, indices):
                listed = self.form("array", self.show(body))
                return Printed(self.subscript(listed, list(map(self.show, indices))), Binding.POWER)
        return Printed(self.forms[type(term).__name__])

    def _integral(self, term: m.Integral | m.Series) -> Printed:
        body, variable = self.show(term.body, Binding.OPEN), self.show(term.variable)
        infinity = self.forms["infinity"]
        if isinstance(term, m.Series):
            first = self.show(t.as_term(term.first))
            return Printed(self.form("series", variable, first, body), Binding.OPEN)
        limits = ""
        if term.lower is not None or term.upper is not None:
            lower = self.forms["minus"] + infinity if term.lower is None else self.show(term.lower)
            upper = infinity if term.upper is None else self.show(term.upper)
            limits = self.form("limits", lower, upper)
        return Printed(self.form("integral", limits, body, variable), Binding.OPEN)

    def _probability(self, term: Term) -> Printed:
        match term:
            case m.Expectation(body, over):
                operator = self._over(self.forms["E"], over, term)
                return Printed(operator + self.square_bracket(self.show(body)))
            case m.Covariance(arguments, over):
                operator = self._over(
                    self.form("operator", "Cov" if arguments[1:] else "Var"), over, term
                )
                return Printed(operator + self.bracket(", ".join(map(self.show, arguments))))
            case m.Likelihood(law, value, "log"):
                return Printed(self.form("log", self.show(m.Likelihood(law, value))), Binding.OPEN)
            case m.Likelihood(m.WithDensity(formula, variable), value):
                return self.print(t.Function("", (variable,), formula)(value))
            case m.Likelihood(law, value):
                return Printed(self._law(law, value))
        inside = self.form("versus", *map(self._law, term.parts))
        return Printed(self.form("operator", "KL") + self.bracket(inside))

    def _over(self, operator: str, over: Sequence[Term], whole: Term) -> str:
        """The variables are listed only if some others are held fixed."""
        is_partial = any(isinstance(part, m.Random) for part in free(whole))
        return self.subscript(operator, [", ".join(map(self.show, over))] * is_partial)

    def _law(self, law: m.Law, value: Term | None = None) -> str:
        if isinstance(law, m.Arbitrary):
            return self.name(law.name).text
        if isinstance(law, m.WithDensity):
            return self.show(law.formula, Binding.PRODUCT)
        name = type(law).__name__
        inside = ", ".join(map(self.show, law.parts))
        inside = inside if value is None else self.form("given", self.show(value), inside)
        return (self.forms.get(name) or self.form("operator", name)) + self.bracket(inside)

    def _base(self, term: Term) -> str:
        return self.show(term, Binding.ATOM)

    def _subscripted(self, term: t.Subscript) -> Printed:
        subscripts = list(map(self.show, term.subscripts))
        match term.base:
            case t.Identity():
                return self.name("delta" if len(subscripts) == 2 else "e", subscripts)
            case t.Variable(name, (rows, columns), _, "general") if ONE not in (rows, columns):
                stem, _, _ = split_name(name)
                is_letter = re.fullmatch("[A-Z]|Phi|Psi|Theta", stem)
                return self.name(
                    name.replace(stem, stem.lower(), 1) if is_letter else name, subscripts
                )
            case t.Variable(name) | t.Named(name):
                return self.name(name, subscripts)
        return Printed(self.subscript(self.bracket(self.show(term.base)), subscripts))

    def _product(self, factors: Sequence[Term], is_entrywise: bool) -> Printed:
        printed = list(map(self.print, factors))
        is_open = printed[-1].binding == Binding.OPEN and not is_entrywise
        least = Binding.POWER if is_entrywise else Binding.PRODUCT
        parts = [self.held(part, least) for part in printed]
        if is_open:
            parts[-1] = printed[-1].text
        for place, factor in enumerate(factors):
            if parts[place] == printed[place].text and _would_merge(
                factor, factors, printed[place]
            ):
                parts[place], is_open = (
                    self.bracket(parts[place]),
                    is_open and factor != factors[-1],
                )
        text = parts[0]
        for before, factor, part in zip(factors, factors[1:], parts[1:], strict=False):
            # A dot keeps numbers apart, and shows where the author wrote (a b) (c d).
            looks_mixed = isinstance(before, t.Number) and isinstance(factor, t.Quotient)
            is_regrouped = isinstance(factor, t.Multiply) and not _is_hadamard(factor)
            joint = "dot" if part[0] in "0123456789" or looks_mixed or is_regrouped else "times"
            text += self.forms["odot" if is_entrywise and not _is_scalar(before) else joint] + part
        binding = Binding.SUM if is_entrywise else Binding.OPEN if is_open else Binding.PRODUCT
        return Printed(text, binding)

    def _derivative(self, term: t.Derivative) -> Printed:
        operand, by = term.operand, [term.by]
        inner = operand if isinstance(operand, t.Derivative) else None
        if (
            inner
            and _is_scalar(inner.operand)
            and (inner.by == term.by or _are_scalars(inner.by, term.by))
        ):
            operand, by = inner.operand, [term.by, inner.by]
        order = Printed("2")
        if _is_scalar(operand) and not _is_scalar(term.by):
            nabla = self.forms["nabla"] if len(by) == 1 else self.power(self.forms["nabla"], order)
            operator = self.subscript(nabla, [self.show(term.by)])
        else:
            mark = self.forms["partial"]
            above = mark if len(by) == 1 else self.power(mark.strip(), order)
            below = " ".join(mark + self.show(variable) for variable in by)
            if len(by) == 2 and by[0] == by[1]:
                below = mark + self.power(self._base(term.by), order)
            if isinstance(operand, t.Variable | t.Named | t.Subscript | t.Call | t.Unknown):
                return self.fraction(Printed(above + self.show(operand)), Printed(below))
            operator = self.fraction(Printed(above.strip()), Printed(below)).text
        return Printed(f"{operator} {self.show(operand, Binding.POWER)}", Binding.OPEN)


_OPERATORS = {t.Determinant: "det", t.Trace: "tr", t.Diagonal: "diag"}


def _in_a_row(term: Term) -> list[Term]:
    """The factors of `A @ B @ C`, so that brackets go around a factor and not around `A @ B`."""
    return [*_in_a_row(term.left), term.right] if isinstance(term, t.MatrixProduct) else [term]


def _is_hadamard(product: t.Multiply) -> bool:
    return sum(not _is_scalar(factor) for factor in product.factors) > 1


def _would_merge(factor: Term, factors: Sequence[Term], printed: Printed) -> bool:
    """Whether a factor needs brackets for its meaning, as in Xᵀ (y/p) and (gᵀs) s."""
    has_array = any(not _is_scalar(other) for other in factors if other != factor)
    if isinstance(factor, t.Quotient):
        return has_array and not _is_scalar(factor.denominator) and printed.binding < Binding.POWER
    products = sum(isinstance(other, t.MatrixProduct) for other in factors)
    is_inner = isinstance(factor, t.MatrixProduct) and _is_scalar(factor)
    return is_inner and (has_array or products > 1)


def _shape(term: Term) -> t.Shape:
    """A wrong formula must print too, so a term that has no shape is set as a scalar."""
    try:
        return term.shape
    except (ShapeError, UnsupportedError):
        return t.SCALAR


def _is_scalar(term: Term) -> bool:
    return _shape(term) == t.SCALAR


def _are_scalars(*terms: Term) -> bool:
    return all(map(_is_scalar, terms))


def _is_vector(term: Term) -> bool:
    return ONE in _shape(term)
