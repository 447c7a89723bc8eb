"""The normal probability of an interval, Φ(t + h) - Φ(t - h): its logarithm and derivatives.

Far to one side both terms underflow, and far to the other they cancel. The interval is
given by its middle t and its half-width h.
"""

from typing import Any, cast

import sympy
from sympy import Abs, Expr, Piecewise, exp, log, pi, sqrt

from derivations.engine.losses.functions import Safe, expm1, log1mexp
from derivations.engine.losses.links import log_ndtr, mills, ndtr, ndtr_bend


class Band(Safe):
    """A function of t, with the parameter h."""

    nargs = 2

    @classmethod
    def eval(cls, t: Expr, h: Expr) -> None:  # type: ignore[override]
        return None

    def fdiff(self, argindex: int = 1) -> Expr:
        return super().fdiff() if argindex == 1 else self.by_width(*self.args)

    @classmethod
    def by_width(cls, t: Expr, h: Expr) -> Expr:
        """The derivative by h."""
        width, stated = sympy.Dummy(real=True), cast(Any, cls.definition)
        return stated(t, width).diff(width).subs(width, h)


def _density(t: Expr) -> Expr:
    return exp(-(t**2) / 2) / sqrt(2 * pi)


def _mirrored(t: Expr, h: Expr) -> tuple[Expr, Expr, Expr]:
    """The ends a > b of the interval, mirrored into the left tail, and log Φ(a) - log Φ(b).

    Far out the two logarithms cancel, so the difference is taken from Φ = φ / mills. Over a narrow
    interval that cancels too, and Simpson's rule integrates the slope.
    """
    a, b = h - Abs(t), -h - Abs(t)
    narrow = h * (mills(a) + 4 * mills(-Abs(t)) + mills(b)) / 3
    wide = 2 * h * Abs(t) + log(mills(b) / mills(a))
    return a, b, Piecewise((narrow, h < sympy.Rational(1, 300)), (wide, True))


class log_band(Band):
    notation = "logband"

    @staticmethod
    def definition(t: Expr, h: Expr) -> Expr:  # type: ignore[override]
        return log(ndtr(t + h) - ndtr(t - h))

    @classmethod
    def derivative(cls, t: Expr, h: Expr) -> Expr:  # type: ignore[override]
        return band_ratio(t, h)

    @classmethod
    def by_width(cls, t: Expr, h: Expr) -> Expr:
        return band_edges(t, h)

    @classmethod
    def computed(cls, t: Expr, h: Expr) -> Expr:  # type: ignore[override]
        a, _, gap = _mirrored(t, h)
        return log_ndtr(a) + log1mexp(gap)


class band_ratio(Band):
    notation = "bandratio"

    @staticmethod
    def definition(t: Expr, h: Expr) -> Expr:  # type: ignore[override]
        return (_density(t + h) - _density(t - h)) / (ndtr(t + h) - ndtr(t - h))

    @classmethod
    def derivative(cls, t: Expr, h: Expr) -> Expr:  # type: ignore[override]
        return -band_bend(t, h)

    @classmethod
    def by_width(cls, t: Expr, h: Expr) -> Expr:
        return band_edges.derivative(t, h)

    @classmethod
    def computed(cls, t: Expr, h: Expr) -> Expr:  # type: ignore[override]
        a, _, gap = _mirrored(t, h)
        size = mills(a) * expm1(-2 * h * Abs(t)) / expm1(-gap)
        return Piecewise((size, t < 0), (-size, True))


class band_edges(Band):
    """The density at both ends, over the probability between them."""

    notation = "bandedges"

    @staticmethod
    def definition(t: Expr, h: Expr) -> Expr:  # type: ignore[override]
        return (_density(t + h) + _density(t - h)) / (ndtr(t + h) - ndtr(t - h))

    @classmethod
    def derivative(cls, t: Expr, h: Expr) -> Expr:  # type: ignore[override]
        return -t * cls(t, h) - (h + cls(t, h)) * band_ratio(t, h)

    @classmethod
    def by_width(cls, t: Expr, h: Expr) -> Expr:
        return -t * band_ratio(t, h) - (h + cls(t, h)) * cls(t, h)

    @classmethod
    def computed(cls, t: Expr, h: Expr) -> Expr:  # type: ignore[override]
        a, _, gap = _mirrored(t, h)
        return -mills(a) * (1 + exp(-2 * h * Abs(t))) / expm1(-gap)


class band_bend(Band):
    """-log_band''. It is positive, because a log-concave density stays so when it is smoothed."""

    positive, notation = True, "bandbend"

    @staticmethod
    def definition(t: Expr, h: Expr) -> Expr:  # type: ignore[override]
        a, b = t + h, t - h
        return band_ratio(t, h) ** 2 + (a * _density(a) - b * _density(b)) / (ndtr(a) - ndtr(b))

    @classmethod
    def derivative(cls, t: Expr, h: Expr) -> Expr:  # type: ignore[override]
        point = sympy.Dummy(real=True)
        return cls.definition(point, h).diff(point).subs(point, t)

    @classmethod
    def computed(cls, t: Expr, h: Expr) -> Expr:  # type: ignore[override]
        # The second derivative of log Φ(a) + log(1 - exp(-gap)), in which no large terms cancel.
        a, b, gap = _mirrored(t, h)
        odds, apart = 1 / expm1(gap), mills(a) - mills(b)
        return ndtr_bend(a) + odds * (ndtr_bend(a) - ndtr_bend(b) + (1 + odds) * apart**2)
