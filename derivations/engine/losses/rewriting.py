"""Rules that make a formula safe to compute. They only propose: the prover has the last word."""

from collections import Counter
from collections.abc import Callable

import sympy
from sympy import Add, Expr, Mul, S, exp, log, sqrt

from derivations.engine.losses import functions as safe
from derivations.engine.losses.exponentials import bounded, outermost
from derivations.engine.losses.intervals import without_intervals
from derivations.engine.losses.links import ndtr
from derivations.engine.losses.logarithms import stable_log

Symbols = set[Expr]


def rewritten(expression: Expr, symbols: Symbols) -> Expr:
    """A form of the expression that is accurate when the symbols are large."""
    expression = expression.replace(
        lambda part: isinstance(part, log), lambda part: without_intervals(part, symbols)
    )
    expression, lines = _with_lines_named(expression, symbols)
    varying = symbols | set(lines)

    def everywhere(rule: Callable[[Expr, Symbols], Expr], whole: Expr) -> Expr:
        return whole.replace(
            lambda part: isinstance(part, Expr) and part.free_symbols & varying,
            lambda part: rule(part, varying),
        )

    for rule in (_respelled, _normal_mixture, _logarithm, _root):
        expression = everywhere(rule, expression)
    expression = everywhere(_difference_from_one, _ratios(expression, varying))
    return _reflected(expression.xreplace(lines), symbols)


def _with_lines_named(expression: Expr, symbols: Symbols) -> tuple[Expr, dict[Expr, Expr]]:
    """Hide sums such as y - z from the algebra: multiplied out, they cancel when y is large."""
    names: dict[Expr, Expr] = {}

    def name(line: Expr) -> Expr:
        scale, unit = line.as_content_primitive()
        if unit.could_extract_minus_sign():
            scale, unit = -scale, -unit
        return scale * names.setdefault(unit, sympy.Dummy(real=True, positive=unit.is_positive))

    def is_line(part: Expr) -> bool:
        rates = [part.diff(symbol) for symbol in part.free_symbols & symbols] if part.is_Add else []
        return bool(rates) and not any(rate.free_symbols & symbols for rate in rates)

    lines = [part for part in sympy.ordered(expression.atoms(Add)) if is_line(part)]
    directions = Counter(line.as_coeff_Add()[1] for line in lines)

    def hide(line: Expr) -> Expr:
        # Lines that differ by a constant share a name, so that their exponentials can be compared.
        shift, rest = line.as_coeff_Add()
        has_twin = directions[rest] + directions[-rest] > 1 and expression.has(exp)
        return name(rest) + shift if has_twin else name(line)

    hidden = expression.xreplace({line: hide(line) for line in lines})
    return hidden, {symbol: line for line, symbol in names.items()}


def _respelled(part: Expr, symbols: Symbols) -> Expr:
    """One spelling for each idea: exp for a^t, a root for exp(log1p(t)/2), and Φ for erf."""
    match part:
        case sympy.erf():
            return 2 * ndtr(sqrt(2) * part.args[0]) - 1
        case sympy.erfc():
            return 2 * ndtr(-sqrt(2) * part.args[0])
        case sympy.Pow() if part.base.is_positive and not part.base.free_symbols & symbols:
            return exp(part.exp * log(part.base))
        case exp():
            power, rest = part.exp.as_coeff_Mul()
            return (1 + rest.args[0]) ** power if isinstance(rest, safe.log1p) else part
    return part


def _normal_mixture(part: Expr, symbols: Symbols) -> Expr:
    """a + bΦ(t) = (a + b)Φ(t) + aΦ(-t), in which neither tail is a difference."""
    calls = {call for call in outermost(part, symbols) if isinstance(call, ndtr)}
    if not part.is_Add or not calls:
        return part
    (t,) = min(calls, key=sympy.default_sort_key).args
    share = sympy.Dummy()
    line = part.xreplace({ndtr(t): share, ndtr(-t): 1 - share})
    if line.free_symbols & symbols or line.diff(share).has(share):
        return part
    right, left = (sympy.factor(line.subs(share, end)) for end in (1, 0))
    return right * ndtr(t) + left * ndtr(-t)


def _logarithm(part: Expr, symbols: Symbols) -> Expr:
    return stable_log(part.args[0], symbols) if isinstance(part, log) else part


def _root(part: Expr, symbols: Symbols) -> Expr:
    """b^c = exp(c log b), for a positive b that is made of exponentials."""
    if (
        not part.is_Pow
        or part.exp.is_integer
        or not part.base.is_positive
        or not part.base.has(exp)
    ):
        return part
    return exp(part.exp * stable_log(part.base, symbols))


def _ratios(expression: Expr, symbols: Symbols) -> Expr:
    """Put the terms that are quotients over one denominator, where what cancels can be seen."""
    if not expression.free_symbols & symbols or expression.is_Atom:
        return expression
    terms = Add.make_args(expression)
    quotients = [term for term in terms if _is_quotient(term, symbols)]
    if not quotients:
        return expression.func(*(_ratios(part, symbols) for part in expression.args))
    constants = [term for term in terms if not term.free_symbols & symbols]
    others = [_ratios(term, symbols) for term in terms if term not in quotients + constants]
    return Add(*others) + bounded(Add(*quotients, *constants), symbols)


def _is_quotient(term: Expr, symbols: Symbols) -> bool:
    calls = list(outermost(term, symbols))
    if any(isinstance(call, safe.expit | sympy.tanh | sympy.sech) for call in calls):
        return True
    factors = Mul.make_args(term)
    if (
        any(isinstance(factor, exp) for factor in factors)
        and sum(isinstance(c, exp) for c in calls) > 1
    ):
        return True
    return any(_has_denominator(factor, symbols) for factor in factors)


def _has_denominator(part: Expr, symbols: Symbols) -> bool:
    if part.is_Pow and part.exp.is_negative and part.base.free_symbols & symbols:
        return True
    return not part.is_Function and any(_has_denominator(inner, symbols) for inner in part.args)


def _difference_from_one(part: Expr, symbols: Symbols) -> Expr:
    """c exp(t) - c = c expm1(t), and likewise for a root of 1 + t."""
    constant, varying = part.as_independent(*symbols, as_Add=True)
    if not part.is_Add or constant == 0:
        return part
    for term in Add.make_args(varying):
        scale, power = term.as_independent(*symbols, as_Add=False)
        start, exponent = _as_exponential(power)
        if exponent is not None and scale * start + constant == 0:
            return varying - term - constant * safe.expm1(exponent)
    return part


def _as_exponential(power: Expr) -> tuple[Expr, Expr | None]:
    """The c and t with power = c exp(t), where t is small when the symbols are."""
    if isinstance(power, exp):
        return S.One, power.exp
    if power.is_Pow and not power.exp.is_integer:
        constant, rest = power.base.as_coeff_Add()
        if constant > 0 and rest.is_nonnegative:
            return constant**power.exp, power.exp * safe.log1p(rest / constant)
    return S.One, None


def _reflected(expression: Expr, symbols: Symbols) -> Expr:
    """a softplus(t) + bt = (a + b) softplus(t) - b softplus(-t), since t is their difference."""
    calls = expression.atoms(safe.softplus)
    if len(symbols) != 1 or not calls:
        return expression
    (symbol,), (t,) = symbols, min(calls, key=sympy.default_sort_key).args
    if t.diff(symbol).has(symbol) or not t.has(symbol):
        return expression
    up, down = sympy.Dummy(), sympy.Dummy()
    form = expression.xreplace({safe.softplus(t): up, safe.softplus(-t): down})
    rates = [form.diff(up), form.diff(down), sympy.cancel(form.diff(symbol) / t.diff(symbol))]
    if rates[2] == 0 or any(rate.has(symbol, up, down) for rate in rates):
        return expression
    constant = sympy.expand_mul(form.xreplace({up: 0, down: 0}) - rates[2] * t)
    right, left = sympy.factor(rates[0] + rates[2]), sympy.factor(rates[1] - rates[2])
    return right * safe.softplus(t) + left * safe.softplus(-t) + constant
