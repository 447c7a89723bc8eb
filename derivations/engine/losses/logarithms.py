"""The logarithm of something that overflows, underflows or comes close to 1."""

import sympy
from sympy import Expr, Mul, S, exp, log

from derivations.engine.losses import functions as safe
from derivations.engine.losses import links
from derivations.engine.losses.exponentials import bounded, factored, in_generators, outermost


def stable_log(argument: Expr, symbols: set[Expr]) -> Expr:
    """log(argument). A factor comes out only if it is known to be positive."""
    if not argument.free_symbols & symbols:
        return log(argument)
    apart, rest = _positive_factors(argument, symbols)
    if apart != 0:
        return apart + stable_log(rest, symbols)
    if not any(map(_is_exponential, outermost(argument, symbols))):
        return _near_one(argument)
    if (difference := _of_difference(argument, symbols)) is not None:
        return difference
    apart, rest = _positive_factors(bounded(argument, symbols, in_logarithm=True), symbols)
    return apart + log(rest)


def _is_exponential(call: Expr) -> bool:
    return isinstance(call, exp | safe.expit | sympy.tanh | sympy.sinh | sympy.cosh)


def _positive_factors(product: Expr, symbols: set[Expr]) -> tuple[Expr, Expr]:
    """The logarithm of the factors that gain from being taken alone, and the other factors."""
    total, rest = S.Zero, S.One
    for factor in Mul.make_args(product):
        base, power = factor.as_base_exp()
        if isinstance(factor, exp):
            total += power
        elif (known := _of_call(base)) is not None:
            total += power * known
        elif not power.is_number and _is_positive(base, symbols):
            total += power * stable_log(base, symbols)
        else:
            rest *= factor
    return total, rest


def _of_call(call: Expr) -> Expr | None:
    match call:
        case safe.expit():
            return -safe.softplus(-call.args[0])
        case links.ndtr():
            return links.log_ndtr(*call.args)
        case safe.softplus():
            return links.log_softplus(*call.args)
        case sympy.cosh():
            return safe.logcosh(*call.args)
        case sympy.sech():
            return -safe.logcosh(*call.args)
    return None


def _is_positive(base: Expr, symbols: set[Expr]) -> bool:
    if base.is_positive or bounded(base, symbols).is_positive:
        return True
    # 1 - exp(-s) for a positive s
    return isinstance(1 - base, exp) and bool((1 - base).exp.is_negative)


def _near_one(argument: Expr) -> Expr:
    constant, rest = argument.as_coeff_Add()
    return log(constant) + safe.log1p(rest / constant) if constant > 0 else log(argument)


def _of_difference(argument: Expr, symbols: set[Expr]) -> Expr | None:
    """The case of 1 - exp(-s) times something positive."""
    rational, logarithms = in_generators(argument, symbols)
    restore = {generator: exp(exponent) for generator, exponent in logarithms.items()}
    for generator, exponent in logarithms.items():
        for sign in (1, -1):
            rest = factored(rational / (1 - generator**-sign))
            if rest.is_positive:
                return _log1mexp(sign * exponent) + stable_log(rest.xreplace(restore), symbols)
    return None


def _log1mexp(s: Expr) -> Expr:
    if s.is_positive and any(isinstance(factor, exp) for factor in Mul.make_args(s)):
        return links.log_gumbel(sympy.expand_log(log(s)))
    return safe.log1mexp(s)
