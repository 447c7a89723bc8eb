"""Write one entry of an integral or an expectation for SymPy, as `lowering` does other terms."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from derivations.engine.algebra import index_form as form
from derivations.engine.algebra.entries import label_of
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.embedding import Embedded
from derivations.engine.notation.meanings import as_expectation, as_sum, meaning
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import Term

Expr = Any
Scope = Any  # that of `lowering`, which calls on this module
Value = Callable[[Scope, Expr, Expr], Expr]  # a variable's entry, by its row and column

COORDINATES = t.Variable("coordinates")  # those of a point in space, or of centred normal noise


def measured_entry(scope: Scope, term: Term, row: Expr, column: Expr) -> Expr:
    """The entry of an integral, a series, an expectation or a shorthand."""

    def over(slot: Expr, values: Mapping[Any, Value], body: Term, *parameters: Expr) -> Expr:
        entry = _inside(scope, values).entry(body, row, column)
        return form.IntegralOver(entry, slot, sympy.Tuple(*parameters), sympy.Tuple())

    match term:
        case m.Integral() if mean := as_expectation(term):
            return scope.entry(mean, row, column)
        case m.Integral(body, variable, lower, upper) if variable.is_scalar:
            ends = zip((lower, upper), (-sympy.oo, sympy.oo), strict=True)
            limits = [far if end is None else scope.scalar(end) for end, far in ends]
            slot = _slot(scope, "line", *limits)
            return over(slot, {variable: lambda *_: slot}, body, *limits)
        case m.Integral(body, variable):
            slot = _slot(scope, "space")
            values = {variable: lambda _, down, __: _element(COORDINATES, slot, down)}
            return over(slot, values, body, scope.scalar(variable.shape[0]))
        case m.Series(body, variable, first):
            slot = _slot(scope, "series", sympy.Integer(first))
            return over(slot, {variable: lambda *_: slot}, body, sympy.Integer(first))
        case m.Expectation(body, ()):
            return scope.entry(body, row, column)
        case m.Expectation():
            draws, body = term.peeled()
            if weighted := as_sum(body, draws[0]):
                return scope.entry(weighted, row, column)
            return _expectation(scope, draws, body, row, column)
    assert isinstance(term, m.Shorthand)
    return scope.entry(meaning(term), row, column)


def _expectation(
    scope: Scope, draws: tuple[m.Random, ...], body: Term, row: Expr, column: Expr
) -> Expr:
    law, is_repeated = draws[0].law, draws[0].count is not None
    kind, parameters, places = _described(scope, law)
    slot = _slot(scope, "copies " * is_repeated + kind)

    def value(draw: m.Random, used: Scope, down: Expr, across: Expr) -> Expr:
        outcome, place = (form.CopyOf(slot, down), across) if is_repeated else (slot, down)
        outside = replace(scope, depth=used.depth)
        match draw.law:
            case m.Normal(mean, variance) if variance.is_scalar:
                return outside.scalar(mean) + sympy.sqrt(outside.scalar(variance)) * outcome
            case m.Normal(mean):
                centre = outside.entry(mean, place, sympy.S.One)
                return centre + _element(COORDINATES, outcome, place)
            case m.Arbitrary() as arbitrary:
                return _element(arbitrary.stand_in[0], outcome, place)
        return outcome

    entry = _inside(scope, {draw: partial(value, draw) for draw in draws}).entry(body, row, column)
    return form.IntegralOver(entry, slot, sympy.Tuple(*parameters), sympy.Tuple(*places))


def _described(scope: Scope, law: m.Law) -> tuple[str, list[Expr], list[Expr]]:
    """The kind of a law, the parameters that its means need, and the slots that they are in."""
    outside = replace(scope, depth=scope.depth + 1)
    match law:
        case m.Normal(_, covariance) if covariance.is_scalar:
            return "standard", [], []
        case m.Normal(_, covariance):
            inner, slots = outside.slots(*covariance.shape)
            return "normal", [inner.entry((covariance + covariance.T) / 2, *slots)], slots
        case m.Bernoulli(probability):
            return "bernoulli", [outside.scalar(probability)], []
        case m.Categorical(probabilities):
            if probabilities.is_scalar:
                raise UnsupportedError("a categorical law with one label")
            inner, (slot,) = outside.slots(probabilities.shape[0])
            return "categorical", [inner.entry(probabilities, slot, sympy.S.One)], [slot]
    assert isinstance(law, m.Arbitrary)
    return "joint" if law.joint else f"law {label_of(law.stand_in[0])}", [], []


def _slot(scope: Scope, kind: str, *limits: Expr) -> Expr:
    return form.Slot(sympy.Integer(scope.depth), form.Continuum(sympy.Symbol(kind), *limits))


def _inside(scope: Scope, values: Mapping[Any, Value]) -> Scope:
    """The scope of an integrand, which need not be defined at every point."""
    return replace(
        scope.optional,
        arguments={**scope.arguments, **values},
        steps=tuple(step for step in scope.steps if step[0] not in values),
        depth=scope.depth + 1,
    )


def _element(variable: t.Variable, *subscripts: Expr) -> Expr:
    return form.Element(Embedded(variable), *subscripts)
