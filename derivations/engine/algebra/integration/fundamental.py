"""∫ₐᵇ f = F(b) - F(a), for an F that the claim itself suggests, once F′ = f has been checked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from derivations.engine.algebra.equations import is_zero
from derivations.engine.algebra.integration.discretisation import values_between
from derivations.engine.algebra.normalise import normal_form
from derivations.engine.algebra.signs import is_signed
from derivations.engine.algebra.subterms import replaced, subterms
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.meanings import at
from derivations.engine.notation.nodes import Node, walk
from derivations.engine.notation.scope import free, fresh_index, substitute
from derivations.engine.notation.shapes import UnsupportedError, is_entrywise
from derivations.engine.notation.terms import Relation, Term

_SMOOTH = {"exp", "sin", "cos", "atan", "sinh", "cosh", "tanh", "asinh", "erf", "erfc"}
_ARITHMETIC = t.Named | t.Add | t.Negation | t.Multiply | t.MatrixProduct | t.Transpose | t.Trace


def by_antiderivatives(claim: Relation, facts: Sequence[Relation]) -> Relation:
    """The claim, with each integral for which it shows an antiderivative evaluated."""
    parts, values = subterms(claim), {}
    for whole in parts:
        if isinstance(whole, m.Integral) and whole.lower is not None and whole.upper is not None:
            with suppress(UnsupportedError):
                domain = values_between(whole.lower, whole.upper)
                x = fresh_index(t.Variable("x", domain=domain), claim, *facts)
                integrand = at(whole.body, {whole.variable: x})
                for guess in _guesses(whole, x, parts):
                    fits = guess.shape == whole.shape and _is_smooth(guess, x)
                    if fits and is_zero(t.Derivative(guess, x) - integrand, facts):
                        values[whole] = at(guess, {x: whole.upper}) - at(guess, {x: whole.lower})
                        break
    return replaced(claim, values)


def _guesses(whole: m.Integral, x: t.Variable, parts: list[Term]) -> Iterator[Term]:
    """What the integrand differentiates, what is taken at a limit, and formulas in a limit."""
    if isinstance(whole.body, t.Derivative) and whole.body.by == whole.variable:
        yield at(whole.body.operand, {whole.variable: x})
    for part in parts:
        if isinstance(part, t.Call) and whole.upper in part.arguments:
            yield t.Call(part.function, tuple(x if a == whole.upper else a for a in part.arguments))
    for limit, sign in (whole.upper, 1), (whole.lower, -1):
        if isinstance(limit, t.Variable):
            found = [part for part in parts if limit in free(part)]
            yield from (
                sign * at(part, {limit: x}) for part in found if not isinstance(part, Relation)
            )


def _is_smooth(node: Node, x: t.Variable) -> bool:
    """Whether it has no pole, kink or jump anywhere in the domain of x."""
    if x not in free(node) or node == x:
        return True
    positive, nonzero = [], []
    match node:
        case t.Call(t.Function(_, parameters, body), arguments) if not is_entrywise(node):
            is_plain = not any(isinstance(part, t.Derivative) for part in walk(body))
            values = dict(zip(parameters, arguments, strict=True))
            return is_plain and _is_smooth(substitute(body, values), x)
        case t.Quotient(_, below):
            nonzero = [below]
        case t.Power(_, t.Number(exponent)) if exponent.denominator == 1:
            pass
        case t.Power(part) | t.Apply("log" | "sqrt", (part,)):
            positive = [part]
        case t.Apply(name) if name in _SMOOTH:
            pass
        case t.Reduce("sum", _, _, None) | t.Unknown():
            pass
        case _ if not isinstance(node, _ARITHMETIC):
            return False

    def has_sign(part: Term, *signs: int) -> bool:
        form = normal_form(part)
        return x not in free(part) or any(is_signed(form * s, strictly=True) for s in signs)

    # The normal form is asked only of smooth parts, in which it cancels no pole.
    return (
        all(_is_smooth(child, x) for child in node.children)
        and all(has_sign(part, 1) for part in positive)
        and all(has_sign(part, 1, -1) for part in nonzero)
    )
