"""The logarithm of a difference of two distribution functions, as interval censoring gives."""

import sympy
from sympy import Add, Expr, Mul, S, exp, log, sqrt

from derivations.engine.losses.bands import log_band
from derivations.engine.losses.exponentials import bounded
from derivations.engine.losses.functions import expit, log1mexp, softplus
from derivations.engine.losses.links import log_gumbel


def without_intervals(logarithm: log, symbols: set[Expr]) -> Expr:
    """The logarithm, with each factor that is such a difference taken out in a safe form."""
    apart, rest = S.Zero, S.One
    for factor in Mul.make_args(logarithm.args[0]):
        base, power = factor.as_base_exp()
        forms = (rule(base, symbols) for rule in (_normal, _of_exponentials, _logistic))
        if base.is_Add and (found := next(filter(None, forms), None)):
            apart += power * found
        else:
            rest *= factor
    return logarithm if apart == 0 else apart + log(rest)


def _normal(difference: Expr, symbols: set[Expr]) -> Expr | None:
    spelled = difference.replace(sympy.erfc, lambda x: 1 - sympy.erf(x))
    if not (ends := _ends(spelled, sympy.erf, symbols)):
        return None
    scale, a, b = ends
    return log(2 * scale) + log_band(_tidy((a + b) / sqrt(2)), _tidy((a - b) / sqrt(2)))


def _logistic(difference: Expr, symbols: set[Expr]) -> Expr | None:
    """expit(a) - expit(b) = expit(a) expit(-b) (1 - exp(b - a))."""
    terms = [term for term in difference.args if term.free_symbols & symbols]
    if len(terms) != 2:
        return None
    spelled = difference.xreplace(
        {t: t if t.has(sympy.tanh) else bounded(t, symbols) for t in terms}
    )
    spelled = spelled.replace(expit, lambda x: (1 + sympy.tanh(x / 2)) / 2)
    if not (ends := _ends(spelled, sympy.tanh, symbols)):
        return None
    scale, a, b = ends
    return log(2 * scale) - softplus(-2 * a) - softplus(2 * b) + log1mexp(_tidy(2 * (a - b)))


def _of_exponentials(difference: Expr, symbols: set[Expr]) -> Expr | None:
    """exp(a) - exp(b) = exp(a) (1 - exp(b - a)), where a and b are Gumbel's or Weibull's."""
    terms = sorted((term.as_coeff_Mul() for term in Add.make_args(difference)), key=lambda t: t[0])
    if len(terms) != 2 or terms[0][0] != -terms[1][0]:
        return None
    (_, lower), (scale, upper) = terms
    if not all(isinstance(end, exp) and end.exp.has(exp) for end in (lower, upper)):
        return None
    steady, growing = sympy.factor(sympy.expand(upper.exp - lower.exp)).as_independent(
        *symbols, as_Add=False
    )
    if isinstance(growing, exp):
        return log(scale) + upper.exp + log_gumbel(sympy.expand_log(log(steady)) + growing.exp)
    return log(scale) + upper.exp + log1mexp(steady * growing)


def _ends(total: Expr, odd: type, symbols: set[Expr]) -> tuple[Expr, Expr, Expr] | None:
    """A positive c, and the a and b for which the total is c (odd(a) - odd(b))."""
    calls = list(sympy.ordered(call for call in total.atoms(odd) if call.free_symbols & symbols))
    if len(calls) != 2:
        return None
    names = sympy.Dummy(), sympy.Dummy()
    line = sympy.expand_mul(total.xreplace(dict(zip(calls, names, strict=True))))
    first, second = (line.diff(name) for name in names)
    scale = abs(first)
    if line.subs(dict.fromkeys(names, 0)) != 0 or not scale.is_number or scale != abs(second):
        return None
    # The function is odd, so each sign can move inside it.
    return scale, first / scale * calls[0].args[0], -second / scale * calls[1].args[0]


def _tidy(expression: Expr) -> Expr:
    return sympy.factor_terms(sympy.expand_mul(expression))
