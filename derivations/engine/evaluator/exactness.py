"""Which terms can be computed to all digits, and which need quadrature."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache

from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.meanings import meaning
from derivations.engine.notation.nodes import Node
from derivations.engine.notation.scope import free
from derivations.engine.notation.shapes import UnsupportedError

ROUGH_TOLERANCE = 1e-6  # how nearly two values agree, if either comes from quadrature
_MAX_DEGREE = 24

_LINEAR = t.Add | t.Negation | t.Named | t.Transpose | t.Trace | t.Diagonal | t.Table | t.Array


@lru_cache(maxsize=50_000)
def is_rough(node: Node) -> bool:
    """Whether its value needs quadrature."""
    if isinstance(node, m.Integral | m.Series):
        return True
    if isinstance(node, m.Covariance | m.Divergence):
        try:
            return is_rough(meaning(node))
        except UnsupportedError:
            return False
    if isinstance(node, m.Expectation) and node.over:
        (draw, *_), rest = node.peeled()
        if isinstance(draw.law, m.WithDensity) or is_rough(rest):
            return True
        if isinstance(draw.law, m.Normal) and degree(rest, draw) is None:
            return True
    return any(map(is_rough, node.children))


def degree(term: t.Term, variable: t.Variable) -> int | None:
    """A bound on its degree in the variable's entries, if it is a polynomial of modest degree."""
    bound = _degree(term, frozenset({(variable, 1.0)}))
    return int(bound) if bound <= _MAX_DEGREE else None


@lru_cache(maxsize=50_000)
def _degree(node: Node, degrees: frozenset[tuple[t.Variable, float]]) -> float:
    known = dict(degrees)

    def of(part: Node) -> float:
        return _degree(part, degrees)

    def rebound(part: Node, new: Iterable[tuple[t.Variable, float]]) -> float:
        return _degree(part, frozenset(pair for pair in (known | dict(new)).items() if pair[1]))

    if known.keys().isdisjoint(free(node)):
        return 0
    match node:
        case t.Variable():
            return known.get(node, 0)
        case t.Multiply() | t.MatrixProduct():
            return sum(map(of, node.children))
        case t.Quotient(part, fixed) | t.Derivative(part, fixed) if not of(fixed):
            return of(part)
        case t.Derivative(operand, t.Variable()):
            return of(operand)
        case t.Power(t.Norm(operand, 2), t.Number(exponent)) if exponent and exponent % 2 == 0:
            return of(operand) * int(exponent)
        case t.Power(base, t.Number(exponent)) if exponent > 0 and exponent.denominator == 1:
            return of(base) * int(exponent)
        case t.Subscript(base, subscripts) if not any(map(of, subscripts)):
            return of(base)
        case t.Reduce("sum", body, _, where) if where is None or not of(where):
            return of(body)
        case t.Call(t.Function(_, parameters, body), arguments):
            return rebound(body, zip(parameters, map(of, arguments), strict=True))
        case m.Covariance() | m.Likelihood(m.Normal(), _, "log") | m.Divergence(m.Normal()):
            return of(meaning(node))
        case m.Expectation(body, ()):
            return of(body)
        case m.Expectation():
            draws, rest = node.peeled()
            # A normal law's moments are polynomials in its parameters.
            inherited = max(map(of, draws[0].law.children), default=0)
            if not inherited or isinstance(draws[0].law, m.Normal):
                return rebound(rest, dict.fromkeys(draws, inherited).items())
    return max(map(of, node.children)) if isinstance(node, _LINEAR) else math.inf
