r"""Derivatives that are written as fractions, with `\partial` or with d."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import syntax as s

_HIGHEST_ORDER = 4


def order_of(exponent: s.Syntax | None) -> int:
    written = str(exponent or 1)
    if written not in map(str, range(1, _HIGHEST_ORDER + 1)):
        raise UnreadableError(f"a derivative of order {exponent} cannot be read")
    return int(written)


def _is_d(factor: s.Syntax) -> bool:
    r"""Whether it is `\partial` or d, with or without a power."""
    if isinstance(factor, s.Operator):
        return factor.name == r"\partial" and factor.lower is None
    return (factor.base if isinstance(factor, s.Power) else factor) == s.Symbol("d")


def _power_of(d: s.Syntax) -> int:
    return order_of(d.upper if isinstance(d, s.Operator) else getattr(d, "exponent", None))


def split(syntax: s.Syntax) -> tuple[s.Fraction, s.Syntax | None] | None:
    """For dL/dx, the operator d/dx and the operand L; None if it is no derivative."""
    if not isinstance(syntax, s.Fraction):
        return None
    (sign, leading), *later = s.terms_of(syntax.above)
    (d, *operand), below = s.factors_of(leading), s.factors_of(syntax.below)
    if not (_is_d(d) and _is_d(below[0]) and len(below) > 1 and sign == "+"):
        return None
    terms = ([("+", s.product(*operand))] if operand else []) + later
    return s.Fraction(d, syntax.below), s.summed(*terms) if terms else None


def is_differential(syntax: s.Syntax) -> bool:
    """Whether this is a derivative that still waits for its operand, as d/dx does."""
    parts = split(syntax)
    return parts is not None and parts[1] is None


def takes_derivative(syntax: s.Syntax) -> bool:
    is_operator = isinstance(syntax, s.Operator) and syntax.name in (r"\nabla", r"\partial")
    return is_operator or split(s.core(syntax)) is not None


def variables_under(operator: s.Fraction) -> list[s.Syntax]:
    """What the operator varies, once for each order."""
    order = _power_of(operator.above)
    groups: list[list[s.Syntax]] = []
    for factor in s.factors_of(operator.below):
        if _is_d(factor) and (not groups or groups[-1]):
            groups.append([])
        else:
            groups[-1].append(factor)
    variables: list[s.Syntax] = []
    for group in filter(None, groups):
        match s.product(*group):
            case s.Power(base, s.Number() as count) if len(groups) < order:
                variables += [base] * order_of(count)
            case s.Product((left, right)) if len(groups) < order:
                variables += [left, right]
            case variable:
                variables += [variable] * _power_of(s.factors_of(operator.below)[0])
    if len(variables) != order:
        raise UnreadableError(f"the orders above and below in {operator} differ")
    return variables


def with_fractions(factors: Sequence[s.Syntax]) -> Sequence[s.Syntax]:
    r"""Rewrite `\partial L / \partial w` as a fraction."""
    for slash in (n for n, factor in enumerate(factors[:-2]) if factor == s.Times("/")):
        start = max((n for n in range(slash) if _is_d(factors[n])), default=None)
        if start is not None and _is_d(factors[slash + 1]):
            end = slash + 3
            while end + 1 < len(factors) and _power_of(factors[start]) > 1 and _is_d(factors[end]):
                end += 2
            above, below = s.product(*factors[start:slash]), s.product(*factors[slash + 1 : end])
            return [*factors[:start], s.Fraction(above, below), *with_fractions(factors[end:])]
    return factors
