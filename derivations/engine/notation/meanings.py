"""What each shorthand stands for. The prover and the evaluator both start from these."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free, fresh_index, substitute
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import Term

_TWO_PI = 2 * t.Constant("pi")


@lru_cache(maxsize=4096)
def meaning(term: m.Shorthand) -> Term:
    """The definition of a covariance, a density or a divergence."""
    match term:
        case m.Covariance(arguments, over):
            centred = [part - m.Expectation(part, over) for part in arguments]
            left, right = centred[0], centred[-1]
            return m.Expectation(left * right if term.is_scalar else left @ right.T, over)
        case m.Likelihood(m.Normal(mean, covariance), value, scale):
            logarithm = _normal_log_density(value - mean, covariance)
            return logarithm if scale == "log" else t.Apply("exp", (logarithm,))
        case m.Likelihood(law, value, "log"):
            return _log(m.Likelihood(law, value))
        case m.Likelihood(m.Bernoulli(probability), value):
            return value * probability + (1 - value) * (1 - probability)
        case m.Likelihood(m.Categorical(probabilities), value):
            return probabilities[value]
        case m.Likelihood(m.WithDensity(formula, variable), value):
            return at(formula, {variable: value})
        case m.Divergence(first, second):
            z = drawn_from(first, term)
            return m.Expectation(
                m.Likelihood(first, z, "log") - m.Likelihood(second, z, "log"), (z,)
            )
    raise UnsupportedError(f"{term} needs a distribution that has a density")


def drawn_from(law: m.Law, avoiding: Term) -> m.Random:
    """A new draw from the law."""
    return fresh_index(m.Random("z", *m.one_draw(law), law=law), avoiding)


def as_sum(body: Term, draw: m.Random) -> Term | None:
    """The expectation over one draw as a sum or an integral, if its law gives weights."""
    match draw.law:
        case _ if draw.count is not None:
            return None
        case m.Bernoulli(probability):
            outcomes = (t.ONE, probability), (t.ZERO, 1 - probability)
            return t.Add(tuple(_weighted(weight, body, draw, value) for value, weight in outcomes))
        case m.Categorical(probabilities):
            label = fresh_index(t.Index("k", probabilities.shape[0]), body, draw)
            return t.Reduce("sum", _weighted(probabilities[label], body, draw, label), label)
        case m.WithDensity(formula, variable):
            point = fresh_index(variable, body, draw)
            return m.over_domain(
                _weighted(at(formula, {variable: point}), body, draw, point), point
            )
    return None


def as_expectation(integral: m.Integral) -> Term | None:
    """An integral over all values, with a normal density as a factor, as an expectation."""
    variable, factors = integral.variable, _factors(integral.body)
    for place, factor in enumerate(factors if integral.lower is integral.upper is None else ()):
        match factor:
            case m.Likelihood(m.Normal() as law, value, "linear") if value == variable:
                if variable not in free(law):
                    draw = drawn_from(law, integral)
                    rest = t.Multiply((t.ONE, *factors[:place], *factors[place + 1 :]))
                    return m.Expectation(at(rest, {variable: draw}), (draw,))
    return None


def at(term: Term, values: Mapping[Any, Term]) -> Term:
    """The term at values of variables, which are written in unless a derivative needs the names."""
    if any(isinstance(node, t.Derivative) for node in walk(term)):
        return t.Function("", tuple(values), term)(*values.values())
    return substitute(term, values)


def _factors(term: Term) -> list[Term]:
    match term:
        case t.Multiply(parts):
            return [factor for part in parts for factor in _factors(part)]
        case t.Quotient(above, below):
            return [*_factors(above), 1 / below]
        case t.Negation(operand):
            return [-t.ONE, *_factors(operand)]
    return [term]


def _weighted(weight: Term, body: Term, draw: m.Random, value: Term) -> Term:
    """An outcome that cannot occur adds nothing, even if the body is undefined there."""
    product = weight * at(body, {draw: value})
    if any(map(_may_be_undefined, walk(body))):
        return t.Cases(((product, t.Relation("≠", weight, t.ZERO)),), t.ZERO)
    return product


def _may_be_undefined(node: object) -> bool:
    match node:
        case t.Quotient(_, below):
            return not isinstance(below, t.Number)
        case t.Power(_, exponent):
            return not (isinstance(exponent, t.Number) and exponent.value.denominator == 1)
        case t.Apply(name):
            return name in ("log", "sqrt", "tan", "gamma", "loggamma")
    return isinstance(node, t.Inverse | m.Integrating | m.Shorthand)


def _normal_log_density(residual: Term, covariance: Term) -> Term:
    if covariance.is_scalar:
        return -(_log(_TWO_PI * covariance) + residual**2 / covariance) / 2
    distance = residual.T @ t.Inverse(covariance) @ residual
    volume = covariance.shape[0] * _log(_TWO_PI) + _log(t.Determinant(covariance))
    return -(volume + distance) / 2


def _log(term: Term) -> Term:
    return t.Apply("log", (term,))
