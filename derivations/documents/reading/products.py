"""Reads factors that stand side by side: calls, operators and their reach, and multiplication."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import leibniz
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.vocabulary import BIG_OPERATORS, UNSUPPORTED
from derivations.documents.reading import alternatives as other
from derivations.documents.reading import functions, gradients, sums
from derivations.documents.reading.arithmetic import times
from derivations.documents.reading.callees import is_call
from derivations.documents.reading.usage import is_transposed
from derivations.engine.notation import terms as t

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

Factors: TypeAlias = Sequence[s.Syntax]


def read_product(reader: Reader, written: Factors) -> t.Term:
    for position, factor in enumerate(written):
        if isinstance(factor, s.Evaluated):
            value = gradients.evaluated(reader, s.product(*written[:position]), factor.point)
            rest = written[position + 1 :]
            return times(reader, value, "", read_product(reader, rest)) if rest else value
    return _multiplied(reader, _operands(reader, _with_calls(reader, written)))


def _with_named_derivatives(reader: Reader, written: Factors) -> Factors:
    for start in range(len(written)):
        if renamed := gradients.named_derivative(reader.glossary, written[start : start + 2]):
            return [
                *written[:start],
                *renamed,
                *_with_named_derivatives(reader, written[start + 2 :]),
            ]
    return written


def _with_calls(reader: Reader, written: Factors) -> list[s.Syntax]:
    r"""Join each function to its bracket. In `\sigma^2(x)` and `f(x)^2` the call is squared."""
    factors: list[s.Syntax] = []
    for factor in leibniz.with_fractions(_with_named_derivatives(reader, written)):
        head, arguments = s.core(factors[-1]) if factors else None, s.core(factor)
        if head is None or not is_call(reader, head, arguments):
            factors.append(factor)
            continue
        assert isinstance(arguments, s.Group)
        if isinstance(factors[-1], s.Power) and str(factors[-1].exponent) == "-1":
            raise UnreadableError(f"{factors[-1]} may be an inverse function")
        call = s.Call(head if isinstance(head, s.Symbol) else s.Symbol("1"), arguments)
        factors[-1] = s.with_core(factors[-1], s.with_core(factor, call))
    return factors


def _operands(reader: Reader, factors: Factors) -> list[tuple[str, t.Term]]:
    """Each operand, with the sign before it."""
    operands: list[tuple[str, t.Term]] = []
    sign = ""
    while factors:
        first, rest = factors[0], factors[1:]
        if isinstance(first, s.Times):
            sign, factors = first.sign, rest
            continue
        if _is_operator(first):
            value, factors = _applied(reader, first, rest)
        else:
            run = _run(factors)
            is_long = sign == "/" and len(run) > 1 and reader.takes(other.LONG_DENOMINATOR)
            taken = run if is_long else factors[:1]
            value, factors = reader.read(s.product(*taken)), factors[len(taken) :]
            if operands and not sign:
                value = _after_array(reader, operands[-1][1], first, value)
        operands.append((sign, value))
        sign = ""
    return operands


def _after_array(reader: Reader, array: t.Term, written: s.Syntax, value: t.Term) -> t.Term:
    """Scalars are written before arrays. So in `Ax`, an undeclared x is plainly a vector."""
    if array.shape[1] != t.ONE:
        if written == s.Number("1"):
            return t.Ones((array.shape[1], t.ONE))
        if isinstance(written, s.Symbol) and written in reader.undeclared and value.is_scalar:
            reader.learn("array", (written.name, len(written.marks)))
    return value


def _is_operator(factor: s.Syntax) -> bool:
    return isinstance(factor, s.Operator) or leibniz.is_differential(factor)


def _run(factors: Factors) -> Factors:
    """The factors up to the next operator or sign."""
    ends = (n for n, f in enumerate(factors) if n and (_is_operator(f) or isinstance(f, s.Times)))
    return factors[: next(ends, len(factors))]


def _applied(reader: Reader, operator: s.Syntax, rest: Factors) -> tuple[t.Term, Factors]:
    """The operator's value, and the factors that it leaves."""
    name = operator.name if isinstance(operator, s.Operator) else r"\partial"
    if name in UNSUPPORTED:
        raise UnreadableError(f"{name} is beyond what can be checked")
    if not rest or isinstance(rest[0], s.Times):
        raise UnreadableError(f"{operator} is applied to nothing")
    if name in (r"\nabla", r"\partial"):
        return _differentiated(reader, operator, rest)
    assert isinstance(operator, s.Operator)
    if name in BIG_OPERATORS and (operator.lower is not None or name in (r"\sum", r"\prod")):
        return sums.read_reduction(reader, operator, s.product(*rest)), ()
    return _function(reader, operator, rest)


def _function(reader: Reader, operator: s.Operator, rest: Factors) -> tuple[t.Term, Factors]:
    r"""A bracket ends the argument. Without one, it runs to the next operator: `\log 2 \pi`."""
    first, bracket = rest[0], s.core(rest[0])
    run = rest if _is_operator(first) else _run(rest)
    if isinstance(bracket, s.Group) and bracket.opening in ("(", "[", r"\{"):
        if first != bracket and not reader.takes(other.POWER_INSIDE):
            applied = s.bracketed(s.Product((operator, bracket)))
            return reader.read(s.with_core(first, applied)), rest[1:]
        if first == bracket and (len(run) == 1 or not reader.takes(other.LONG_REACH)):
            return functions.read_function(reader, operator, bracket), rest[1:]
    elif len(run) > 1 and not _is_operator(first) and reader.takes(other.SHORT_REACH):
        run = rest[:1]
    return functions.read_function(reader, operator, s.bracketed(s.product(*run))), rest[len(run) :]


def _differentiated(reader: Reader, operator: s.Syntax, rest: Factors) -> tuple[t.Term, Factors]:
    r"""In `\nabla f(x)^\top d`, the gradient is of f; in `\nabla_x x^\top d`, of the product."""
    first = s.core(rest[0])
    is_name = isinstance(first, s.Call) or reader.glossary.definition_of(first) is not None
    later = (n for n, f in enumerate(rest) if n and leibniz.takes_derivative(f))
    reach = rest[: next(later, len(rest))] if not _is_operator(rest[0]) else rest
    while isinstance(reach[-1], s.Times):
        reach = reach[:-1]
    is_short = is_name and isinstance(operator, s.Operator)
    if len(reach) > 1 and not _is_operator(rest[0]):
        is_short ^= reader.takes(other.LONG_REACH if is_short else other.SHORT_REACH)
    if is_short and is_transposed(rest[0]):
        return gradients.read_operator(reader, operator, first).T, rest[1:]
    taken = rest[:1] if is_short else reach
    return gradients.read_operator(reader, operator, s.product(*taken)), rest[len(taken) :]


def _multiplied(reader: Reader, operands: Sequence[tuple[str, t.Term]]) -> t.Term:
    value = operands[0][1]
    for position, (sign, operand) in enumerate(operands[1:], 1):
        is_misfit = not value.is_scalar and value.shape[1] != t.ONE == operand.shape[0]
        if is_misfit and not operand.is_scalar and position + 1 < len(operands):
            # In `A x^\top y`, the scalar must be formed first.
            return times(reader, value, sign, _multiplied(reader, operands[position:]))
        value = times(reader, value, sign, operand)
        _ = value.shape
    return value
