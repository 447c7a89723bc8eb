"""Functions that floating point can compute in both tails, where their definitions fail.

Each has an exact `definition`, by which rewrites are proved, and a derivative among these same
functions. Some have a recipe, `computed`, that is right to rounding error but not exact.
"""

from __future__ import annotations

from typing import Any

import sympy
from sympy import Abs, Expr, Piecewise, exp, log


class Safe(sympy.Function):
    """A real function of one real argument, unless a subclass gives it parameters too."""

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
        return self.derivative(*self.args)

    def _eval_evalf(self, precision: int) -> Expr | None:
        return self.definition(*self.args)._eval_evalf(precision) if self.is_number else None

    def _eval_is_real(self) -> bool | None:
        return self.definition(*self.args).is_real or self._eval_is_positive()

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
    positive, notation = True, "sigma"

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


def as_computed(expression: Any) -> Any:
    """The expression in the functions that numeric libraries have."""

    def expand(call: Safe) -> Expr:
        recipe = call.computed(*call.args)
        return call if recipe == call else as_computed(recipe)

    return expression.replace(lambda part: isinstance(part, Safe), expand)
