"""A convex function lies above each of its tangents, and touches the one with the right slope.

    c·g(u) = a·u − c·g*(a/c) + gap,    where gap ≥ 0, and g* is the conjugate of g

The slope a becomes a multiplier of the dual. Each rule here gives the tangent of one function, and
writes the gap so that its sign can be seen. The prover then checks both.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from derivations.engine.duality.tools import added, less, negated, over, summed, times
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import NONNEGATIVE, POSITIVE, REAL, Domain
from derivations.engine.notation.terms import ONE, ZERO, Relation, Term
from derivations.engine.notation.words import Eq, exp, log, maximum


@dataclass(frozen=True)
class Line:
    """The tangent Σ slope·argument + offset, for one entry of the multiplier."""

    slopes: tuple[tuple[Term, Term], ...]  # (slope, argument)
    gap: Term
    offset: Term = ZERO
    limits: tuple[Relation, ...] = ()  # on the multiplier, beyond its domain
    needs: tuple[Relation, ...] = ()  # for the function to be defined
    derivative: Term | None = None  # the slope that touches, if the function is smooth
    contact: Term | None = None  # the argument at which this tangent touches
    lemma: Term | None = None  # a factor of the gap whose sign needs a step of its own

    @property
    def value(self) -> Term:
        return added([*(times(*pair) for pair in self.slopes), self.offset])


@dataclass(frozen=True)
class Rule:
    """`line(weight, multiplier, *arguments)`, and how to declare the multiplier."""

    line: Callable[..., Line]
    domain: Domain
    letters: tuple[str, ...] = ("alpha", "beta", "gamma", "kappa", "omega", "zeta")
    divides_by_weight: bool = True


def _above_exp(power: Term) -> Term:
    """How far exp lies above its tangent at 0."""
    return t.Add((exp(power), -ONE, -power))


def _maximum(c: Term, a: Term, first: Term, second: Term) -> Line:
    rest = less(c, a)
    gap = a * maximum(0, less(first, second)) + rest * maximum(0, less(second, first))
    return Line(((rest, first), (a, second)), gap, limits=(a <= c,))


def _tube(c: Term, a: Term, u: Term, width: Term) -> Line:
    """Of max(0, |u| − width), which is one hinge for each side. The second is left for later."""
    above, below = u - width, maximum(0, negated(u) - width)
    line, excess = (
        _maximum(c, a, ZERO, above),
        maximum(0, abs(u) - width) - maximum(0, above) - below,
    )
    return replace(line, slopes=((a, above), (c, below)), gap=line.gap + c * excess, lemma=excess)


def _absolute(c: Term, a: Term, u: Term) -> Line:
    gap = less(c, a) * maximum(0, u) + added([c, a]) * maximum(0, negated(u))
    return Line(((a, u),), gap, limits=(a >= negated(c), a <= c))


def _square(c: Term, a: Term, u: Term) -> Line:
    curvature = (
        c.numerator if isinstance(c, t.Quotient) and c.denominator == t.as_term(2) else 2 * c
    )
    contact = over(a, curvature)
    gap, offset = times(c, (u - contact) ** 2), -(a**2) / (4 * c)
    return Line(((a, u),), gap, offset, derivative=times(curvature, u), contact=contact)


def _squared_hinge(c: Term, a: Term, u: Term) -> Line:
    """Of max(0, u)²."""
    square = _square(c, a, maximum(0, u))
    gap = square.gap + a * maximum(0, negated(u))
    return Line(((a, u),), gap, square.offset, derivative=square.derivative)


def _exponential(c: Term, a: Term, u: Term) -> Line:
    contact = log(over(a, c))
    gap, offset = a * _above_exp(u - contact), a - a * contact
    return Line(((a, u),), gap, offset, derivative=times(c, exp(u)), contact=contact)


def _minus_log(c: Term, a: Term, u: Term) -> Line:
    ratio = over(a * u, c)
    gap = times(c, t.Add((ratio, -ONE, -log(ratio))))
    offset = added([c, times(c, log(over(a, c)))])
    return Line(((-a, u),), gap, offset, needs=(u > 0,), derivative=c / u, contact=c / a)


def _entropy(c: Term, a: Term, u: Term, q: Term) -> Line:
    """Of u log(u/q)."""
    power = over(a, c) - 1
    contact, own = times(q, exp(power)), log(over(u, q))
    gap = times(c, u, _above_exp(power - own))
    derivative = times(c, 1 + own)
    return Line(((a, u),), gap, -times(c, contact), (), (u > 0,), derivative, contact)


def _softplus(c: Term, a: Term, u: Term) -> Line:
    """Of log(1 + exp(u)). The offset is the entropy of a coin that shows heads with chance a/c."""
    rest, value = less(c, a), log(1 + exp(u))
    heads, tails = log(over(a, c)), log(over(rest, c))
    gap = a * _above_exp(u - value - heads) + rest * _above_exp(-value - tails)
    offset = -(a * heads + rest * tails)
    derivative = c / (1 + exp(negated(u)))
    return Line(((a, u),), gap, offset, (a < c,), (), derivative, heads - tails)


def _log_sum_exp(c: Term, a: Term, u: Term, index: t.Index, value: Term) -> Line:
    """Of `value`, which is the logarithm of the sum of exp(u) over the index."""
    share = log(over(a, c))
    gap, total = a * _above_exp(u - value - share), Eq(summed(a, [index]), c)
    return Line(((a, u),), gap, -(a * share), (total,), derivative=times(c, exp(u - value)))


def _largest(c: Term, a: Term, u: Term, index: t.Index, value: Term) -> Line:
    """Of `value`, which is the largest u over the index."""
    return Line(((a, u),), a * (value - u), limits=(Eq(summed(a, [index]), c),), lemma=value - u)


MAXIMUM = Rule(_maximum, NONNEGATIVE, divides_by_weight=False)
TUBE = Rule(_tube, NONNEGATIVE, divides_by_weight=False)
LARGEST = Rule(_largest, NONNEGATIVE, divides_by_weight=False)
ABSOLUTE = Rule(_absolute, REAL, ("v", "z", "gamma", "omega", "zeta"), divides_by_weight=False)
SQUARE = Rule(_square, REAL, ("theta", "u", "gamma", "omega", "zeta"))
SQUARE_OF_NONNEGATIVE = Rule(_square, NONNEGATIVE, SQUARE.letters)
SQUARED_HINGE = Rule(_squared_hinge, NONNEGATIVE)
EXPONENTIAL = Rule(_exponential, POSITIVE)
MINUS_LOG = Rule(_minus_log, POSITIVE)
ENTROPY = Rule(_entropy, REAL)
SOFTPLUS = Rule(_softplus, POSITIVE)
LOG_SUM_EXP = Rule(_log_sum_exp, POSITIVE)
