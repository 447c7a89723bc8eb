"""Ratios of exponentials, written so that nothing overflows unless the result does.

With E = exp(t), p = expit(t) and q = expit(-t), we have E = p/q and p + q = 1. So a polynomial
of degree d in E is one in p and q, which lie in [0, 1], divided by q^d. In a ratio, the
powers of q then cancel.
"""

from collections.abc import Iterator
from functools import reduce

import sympy
from sympy import Expr, Mul, S, exp

from derivations.engine.losses.functions import Safe, expit

#: Exponents in a ratio beyond this are taken as unrelated, which keeps the polynomials small.
_HIGHEST_DEGREE = 24
#: Factoring in more unknowns than this takes seconds.
_MOST_UNKNOWNS = 6


def outermost(expression: Expr, symbols: set[Expr]) -> Iterator[Expr]:
    """The function calls that vary with the symbols and are not inside another."""
    if isinstance(expression, sympy.Function):
        if expression.free_symbols & symbols:
            yield expression
    else:
        for part in expression.args:
            yield from outermost(part, symbols)


def in_generators(expression: Expr, symbols: set[Expr]) -> tuple[Expr, dict[Expr, Expr]]:
    """Write each exponential as a whole power of a positive symbol, whose logarithm is given."""
    families: dict[Expr, dict[Expr, Expr]] = {}
    for call in sympy.ordered(set(outermost(expression, symbols))):
        if isinstance(call, exp):
            multiple, unit = call.exp.as_coeff_Add()[1].as_content_primitive()
            sign = -1 if unit.could_extract_minus_sign() else 1
            families.setdefault(sign * unit, {})[call] = sign * multiple
    powers: dict[Expr, Expr] = {}
    logarithms = {}
    for unit, multiples in families.items():
        step = abs(reduce(sympy.gcd, multiples.values()))
        if max(map(abs, multiples.values())) <= _HIGHEST_DEGREE * step:
            generator = sympy.Dummy(positive=True)
            logarithms[generator] = step * unit
            for call, multiple in multiples.items():
                powers[call] = exp(call.exp.as_coeff_Add()[0]) * generator ** (multiple / step)
    return _replace_outermost(expression, powers), logarithms


def _replace_outermost(expression: Expr, powers: dict[Expr, Expr]) -> Expr:
    if isinstance(expression, sympy.Function) or not expression.args:
        return powers.get(expression, expression)
    return expression.func(*(_replace_outermost(part, powers) for part in expression.args))


def factored(expression: Expr) -> Expr:
    """`factor`, with each function call left as it is written."""
    calls = set(outermost(expression, expression.free_symbols))
    names = {
        call: sympy.Dummy(real=True, positive=call.is_positive) for call in sympy.ordered(calls)
    }
    named = expression.xreplace(names)
    if len(named.free_symbols) > _MOST_UNKNOWNS:
        return expression
    product = sympy.factor(named)
    return product.xreplace({name: call for call, name in names.items()})


def without_expit(expression: Expr, symbols: set[Expr]) -> Expr:
    """Spell out the functions that are ratios of exponentials, so that like terms meet."""
    spelled = {}
    for call in outermost(expression, symbols):
        if isinstance(call, Safe) and call.func.__name__ in ("expit", "expm1"):
            spelled[call] = call.definition(call.args[0])
        elif isinstance(call, sympy.tanh):
            spelled[call] = 1 - 2 / (1 + exp(2 * call.args[0]))
        elif isinstance(call, sympy.functions.elementary.hyperbolic.HyperbolicFunction):
            spelled[call] = call.rewrite(exp, deep=False)
    return _replace_outermost(expression, spelled)


def bounded(expression: Expr, symbols: set[Expr], *, in_logarithm: bool = False) -> Expr:
    """The expression as one product, whose factors stay bounded if it has a denominator."""
    rational, logarithms = in_generators(without_expit(expression, symbols), symbols)
    product = factored(rational)
    restore = {generator: exp(exponent) for generator, exponent in logarithms.items()}
    for generator, exponent in logarithms.items():
        product = _homogenised(product, generator, exponent, in_logarithm)
    return product.xreplace(restore)


def _homogenised(product: Expr, generator: Expr, exponent: Expr, always: bool) -> Expr:
    others, growth, polynomials = [], S.Zero, []
    for factor in Mul.make_args(product):
        base, power = factor.as_base_exp()
        if base == generator:
            growth += power
        elif base.has(generator) and base.is_polynomial(generator) and power.is_number:
            polynomials.append((sympy.Poly(base, generator), power))
        else:
            others.append(factor)
    below = [polynomial for polynomial, power in polynomials if power < 0]
    if not polynomials or not (always or below or growth < 0):
        return product
    stride = reduce(sympy.igcd, (k for each, _ in polynomials for (k,) in each.monoms()))
    scale = _balance(below or [polynomial for polynomial, _ in polynomials], stride)
    # From here on, generator**stride = scale * exp(t).
    t = stride * exponent - sympy.expand_log(sympy.log(scale))
    p, q = expit(t), expit(-t)
    decay = S.Zero
    for polynomial, power in polynomials:
        rising = polynomial.all_coeffs()[::-stride]
        others.append(_form([c * scale**k for k, c in enumerate(rising)], t) ** power)
        decay -= (len(rising) - 1) * power
    growth /= stride
    # exp(t) * q = p, as many times as both have to give.
    shared = min(growth, decay, key=abs) if growth * decay > 0 else 0
    tail = p**shared * q ** (decay - shared) * exp((growth - shared) * t)
    return Mul(*others, scale**growth, tail)


def _balance(polynomials: list[sympy.Poly], stride: int) -> Expr:
    """The scale that turns a lone a + bE into a multiple of 1 + E."""
    for polynomial in polynomials:
        ratio = polynomial.TC() / polynomial.LC()
        if polynomial.degree() == stride and ratio.is_positive:
            return ratio
    return S.One


def _form(rising: list[Expr], t: Expr) -> Expr:
    """The sum of c_k p^k q^(d-k)."""
    if len(rising) == 2 and rising[0] == rising[1]:
        return rising[0]
    if len(rising) == 2 and rising[0] == -rising[1]:
        return rising[1] * sympy.tanh(t / 2)
    degree = len(rising) - 1
    terms = (factored(c) * expit(t) ** k * expit(-t) ** (degree - k) for k, c in enumerate(rising))
    return sympy.Add(*terms)
