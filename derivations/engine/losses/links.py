"""Logarithms of inverse links, each with its first derivative and its negated second one.

The links underflow in one tail, so the usual quotients for these derivatives are 0/0 there.
"""

import sympy
from sympy import Expr, Min, Piecewise, Rational, exp, log, pi, sqrt

from derivations.engine.losses.functions import Safe, expit, expm1, log1mexp, softplus

#: Below this, exp(t) is too small to change a float64 that it is added to.
_FAR_LEFT = -40


class erfcx(Safe):
    positive = True

    @staticmethod
    def definition(t: Expr) -> Expr:
        return exp(t**2) * sympy.erfc(t)


class ndtr(Safe):
    """Φ, the normal distribution function."""

    positive, notation = True, "Phi"

    @staticmethod
    def definition(t: Expr) -> Expr:
        return (1 + sympy.erf(t / sqrt(2))) / 2

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        # Not erfc(-x), which SymPy would turn into 2 - erfc(x) and so lose the tail.
        return exp(log_ndtr(t))


class log_ndtr(Safe):
    notation = "logcdf"

    @staticmethod
    def definition(t: Expr) -> Expr:
        return log(ndtr(t))

    @classmethod
    def derivative(cls, t: Expr) -> Expr:
        return mills(t)


class mills(Safe):
    """φ/Φ, the inverse Mills ratio."""

    positive = True

    @staticmethod
    def definition(t: Expr) -> Expr:
        return exp(-(t**2) / 2) / sqrt(2 * pi) / ndtr(t)

    @classmethod
    def derivative(cls, t: Expr) -> Expr:
        return -ndtr_bend(t)

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        return sqrt(2 / pi) / erfcx(-t / sqrt(2))


class ndtr_bend(Safe):
    """-(log Φ)''. It has the sign of tΦ + φ, which rises from 0, since its derivative is Φ."""

    positive, notation = True, "bend"

    @staticmethod
    def definition(t: Expr) -> Expr:
        return mills(t) * (t + mills(t))

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        # Far to the left, t + mills(t) cancels. Laplace's continued fraction gives what is left.
        fraction = -t
        for k in range(10, 1, -1):
            fraction = -t + k / fraction
        return mills(t) * Piecewise((1 / fraction, t < -15), (t + mills(t), True))


class log_gumbel(Safe):
    """The logarithm of the distribution function behind the complementary log-log link."""

    notation = "gumbel"

    @staticmethod
    def definition(t: Expr) -> Expr:
        return log1mexp(exp(t))

    @classmethod
    def derivative(cls, t: Expr) -> Expr:
        return gumbel_ratio(t)

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        return Piecewise((t, t < _FAR_LEFT), (log1mexp(exp(t)), True))


class gumbel_ratio(Safe):
    positive, notation = True, "ratio"

    @staticmethod
    def definition(t: Expr) -> Expr:
        return exp(t) / expm1(exp(t))

    @classmethod
    def derivative(cls, t: Expr) -> Expr:
        return -gumbel_bend(t)

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        return Piecewise((1, t < _FAR_LEFT), (cls.definition(Min(t, 7)), True))


class gumbel_bend(Safe):
    """-log_gumbel''. With s = exp(t), it has the sign of exp(-s) - 1 + s, which is positive."""

    positive, notation = True, "curve"

    @staticmethod
    def definition(t: Expr) -> Expr:
        return gumbel_ratio(t) * (exp(t) + gumbel_ratio(t) - 1)

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        # The bracket cancels for small s, where its series in Bernoulli numbers takes over.
        s = exp(Min(t, 7))
        series = s / 2 + sum(sympy.bernoulli(k) / sympy.factorial(k) * s**k for k in (2, 4, 6))
        far = s + gumbel_ratio(t) - 1
        return gumbel_ratio(t) * Piecewise((series, s < Rational(1, 32)), (far, True))


class log_softplus(Safe):
    notation = "logsoft"

    @staticmethod
    def definition(t: Expr) -> Expr:
        return log(softplus(t))

    @classmethod
    def derivative(cls, t: Expr) -> Expr:
        return softplus_ratio(t)

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        return Piecewise((t, t < _FAR_LEFT), (cls.definition(t), True))


class softplus_ratio(Safe):
    positive, notation = True, "softratio"

    @staticmethod
    def definition(t: Expr) -> Expr:
        return expit(t) / softplus(t)

    @classmethod
    def derivative(cls, t: Expr) -> Expr:
        return -softplus_bend(t)

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        return Piecewise((1, t < _FAR_LEFT), (cls.definition(t), True))


class softplus_bend(Safe):
    """-log_softplus''. With s = exp(t), it has the sign of s - log(1 + s), which is positive."""

    positive, notation = True, "softbend"

    @staticmethod
    def definition(t: Expr) -> Expr:
        return softplus_ratio(t) * (softplus_ratio(t) - expit(-t))

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        series = -sum((-exp(t)) ** k / (k + 1) for k in range(1, 10))
        return Piecewise((softplus_ratio(t) ** 2 * series, t < -4), (cls.definition(t), True))
