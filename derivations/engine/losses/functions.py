"""Functions that floating point can compute in both tails, where their definitions fail.

Each has an exact `definition`, by which rewrites are proved, and a derivative among these same
functions. Some have a recipe, `computed`, that is right to rounding error but not exact.
"""

from __future__ import annotations

from typing import Any

import sympy
from sympy import Abs, Expr, Min, Piecewise, Rational, exp, log, pi, sqrt


class Safe(sympy.Function):
    """A real function of one real argument."""

    nargs = 1
    #: What is known of its sign.
    positive: bool | None = None
    #: Its name on the page, where that is not its name in code.
    notation = ""

    @staticmethod
    def definition(t: Expr) -> Expr:
        raise NotImplementedError

    @classmethod
    def derivative(cls, t: Expr) -> Expr:
        point = sympy.Dummy(real=True)
        return cls.definition(point).diff(point).subs(point, t)

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        return cls(t)

    @classmethod
    def eval(cls, t: Expr) -> Expr | None:
        return cls.definition(t) if t.is_zero else None

    def fdiff(self, argindex: int = 1) -> Expr:
        return self.derivative(self.args[0])

    def _eval_evalf(self, precision: int) -> Expr | None:
        return self.definition(self.args[0])._eval_evalf(precision) if self.is_number else None

    def _eval_is_real(self) -> bool | None:
        return self.definition(self.args[0]).is_real or self._eval_is_positive()

    def _eval_is_positive(self) -> bool | None:
        return self.positive if self.args[0].is_real else None


class log1p(Safe):
    @staticmethod
    def definition(t: Expr) -> Expr:
        return log(1 + t)


class expm1(Safe):
    @staticmethod
    def definition(t: Expr) -> Expr:
        return exp(t) - 1


class softplus(Safe):
    positive = True

    @staticmethod
    def definition(t: Expr) -> Expr:
        return log(1 + exp(t))

    @classmethod
    def derivative(cls, t: Expr) -> Expr:
        return expit(t)


class expit(Safe):
    positive = True

    @staticmethod
    def definition(t: Expr) -> Expr:
        return 1 / (1 + exp(-t))

    @classmethod
    def derivative(cls, t: Expr) -> Expr:
        return expit(t) * expit(-t)


class logcosh(Safe):
    @staticmethod
    def definition(t: Expr) -> Expr:
        return log(sympy.cosh(t))

    @classmethod
    def derivative(cls, t: Expr) -> Expr:
        return sympy.tanh(t)

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        near = log1p(expm1(t) ** 2 * exp(-t) / 2)
        return Piecewise((near, Abs(t) < 1), (Abs(t) - log(2) + log1p(exp(-2 * Abs(t))), True))


class log1mexp(Safe):
    @staticmethod
    def definition(t: Expr) -> Expr:
        return log(1 - exp(-t))

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        return Piecewise((log(-expm1(-t)), t < 1), (log1p(-exp(-t)), True))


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

    positive = True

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

    @staticmethod
    def definition(t: Expr) -> Expr:
        return log1mexp(exp(t))

    @classmethod
    def derivative(cls, t: Expr) -> Expr:
        return gumbel_ratio(t)

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        return Piecewise((t, t < -40), (log1mexp(exp(t)), True))


class gumbel_ratio(Safe):
    positive = True

    @staticmethod
    def definition(t: Expr) -> Expr:
        return exp(t) / expm1(exp(t))

    @classmethod
    def derivative(cls, t: Expr) -> Expr:
        return -gumbel_bend(t)

    @classmethod
    def computed(cls, t: Expr) -> Expr:
        return Piecewise((1, t < -40), (cls.definition(Min(t, 7)), True))


class gumbel_bend(Safe):
    """-log_gumbel''. With s = exp(t), it has the sign of exp(-s) - 1 + s, which is positive."""

    positive = True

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


def _expanded(expression: Any, method: str) -> Any:
    def expand(call: Safe) -> Expr:
        result = getattr(call, method)(call.args[0])
        return call if result == call else _expanded(result, method)

    return expression.replace(lambda part: isinstance(part, Safe), expand)


def as_defined(expression: Any) -> Any:
    """The same expression in SymPy's own functions."""
    return _expanded(expression, "definition")


def as_computed(expression: Any) -> Any:
    """The expression in the functions that numeric libraries have."""
    return _expanded(expression, "computed")
