"""A user's loss, checked and made exact."""

import math
from fractions import Fraction
from typing import Any

import sympy

y, z = sympy.symbols("y z", real=True)

_FACTORIALS = (sympy.gamma, sympy.factorial, sympy.binomial, sympy.beta)
_KNOWN_PACKAGES = ("sympy.functions", "sympy.codegen", "sympy.core.mod", "derivations")
_EXAMPLE = "sympy.Lambda((y, z), (y - z)**2 / 2)"


def read(loss: Any) -> sympy.Expr:
    """The loss in the real symbols `y` and `z`, with fractions in place of floats."""
    if not isinstance(loss, sympy.Lambda):
        raise TypeError(f"The loss must be like {_EXAMPLE}, not a {type(loss).__name__}.")
    if len(loss.signature) != 2 or len(loss.variables) != 2:
        raise ValueError(
            f"The loss must take two arguments, the target and the score, as in {_EXAMPLE}."
        )
    body = loss.expr
    if not isinstance(body, sympy.Expr) or body.is_Matrix:
        raise ValueError(f"The loss must be one number for each row, not {body}.")
    _refuse_stray_symbols(loss)
    exact = {number: _fraction(float(number)) for number in body.atoms(sympy.Float)}
    # The user's assumptions are dropped, since nothing makes the data obey them.
    value = body.xreplace(exact | dict(zip(loss.variables, (y, z), strict=True))).doit()
    value = value.replace(lambda part: _package(part).startswith("sympy.codegen"), _in_plain_words)
    value = value.replace(sympy.log, _with_loggamma)
    if value.has(sympy.I, sympy.zoo):
        raise ValueError(f"The loss must be real, and {body} is not.")
    if not value.has(z):
        raise ValueError(f"The loss does not depend on the score, {loss.variables[1]}.")
    return value


def _refuse_stray_symbols(loss: sympy.Lambda) -> None:
    calls = loss.expr.atoms(sympy.Function)
    if undefined := {call for call in calls if not _package(call).startswith(_KNOWN_PACKAGES)}:
        raise ValueError(f"The loss calls an undefined function: {_listed(undefined)}.")
    if stray := loss.free_symbols:
        twins = set(map(str, stray)) & set(map(str, loss.variables))
        advice = (
            "It has the name of an argument, but other assumptions: create each symbol once."
            if twins
            else "Give it a value with .subs()."
        )
        raise ValueError(f"The loss has a stray symbol: {_listed(stray)}. {advice}")


def _package(part: sympy.Basic) -> str:
    return type(part).__module__ or ""


def _in_plain_words(call: sympy.Expr) -> sympy.Expr:
    """`log1p`, `logaddexp` and their like, by their definitions. The safe forms are found anew."""
    plain = call.rewrite(sympy.log, deep=False)
    return sympy.expand_func(call, deep=False) if plain == call else plain


def _with_loggamma(argument: sympy.Expr) -> sympy.Expr:
    """A logarithm with each factorial in it as `loggamma`, since 171! overflows."""
    if not argument.has(*_FACTORIALS):
        return sympy.log(argument)
    spelled = argument.replace(
        lambda part: isinstance(part, _FACTORIALS), lambda part: part.rewrite(sympy.gamma)
    )
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(spelled)]
    gammas = [(base, power) for base, power in powers if isinstance(base, sympy.gamma)]
    rest = sympy.Mul(*(base**power for base, power in powers if (base, power) not in gammas))
    return sympy.log(rest) + sum(power * sympy.loggamma(*base.args) for base, power in gammas)


def _listed(parts: set[sympy.Basic]) -> str:
    return ", ".join(sorted(map(str, parts)))


def _fraction(number: float) -> sympy.Rational:
    """The fraction that was meant: 1/3 for 0.333..., and 3/10 for 0.1 + 0.2."""
    for guess in (Fraction(number).limit_denominator(10**5), Fraction(f"{number:.15g}")):
        if abs(guess - Fraction(number)) <= 2 * math.ulp(number):
            return sympy.Rational(guess)
    return sympy.Rational(Fraction(repr(number)))
