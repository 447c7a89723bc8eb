"""The term for each kind of syntax."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import leibniz
from derivations.documents.parsing import syntax as s
from derivations.documents.reading import arithmetic, arrays, calls, products, sums, symbols
from derivations.documents.reading.alternatives import ENTRY_OF_INVERSE
from derivations.documents.reading.gradients import named_derivative, read_operator, read_primed
from derivations.documents.reading.relations import read_condition
from derivations.documents.reading.subscripts import subscripted
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import SIZE

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

_PLUS = s.Symbol(r"\mathrm{+}")
_OPPOSITES = ({"=", "≠"}, {"<", "≥"}, {">", "≤"})


def read_expression(reader: Reader, syntax: s.Syntax) -> t.Term:
    match syntax:
        case s.Number(digits):
            return t.Number(Fraction(digits))
        case s.Symbol() if named_derivative(reader.glossary, [syntax]):
            return products.read_product(reader, [syntax])
        case s.Symbol():
            return symbols.read_symbol(reader, syntax)
        case s.Sum(terms):
            return _sum(reader, sums.with_reach(reader, terms))
        case s.Product(factors):
            return products.read_product(reader, factors)
        case s.Call():
            return calls.read_call(reader, syntax)
        case s.Fraction():
            return _fraction(reader, syntax)
        case s.Root(degree, base):
            exponent = t.ONE / reader.read(degree)
            return arithmetic.power(reader, reader.read(base), exponent)
        case s.Group():
            return _group(reader, syntax)
        case s.Chain():
            return t.Indicator(read_condition(reader, syntax))
        case s.Matrix(rows):
            return arrays.read_matrix(reader, rows)
        case s.Series():
            return sums.read_series(reader, syntax)
        case s.Cases(rows):
            return _cases(reader, rows)
        case s.Postfix():
            return _postfix(reader, syntax)
    raise UnreadableError(f"{syntax} has no value of its own")


def _fraction(reader: Reader, fraction: s.Fraction) -> t.Term:
    operator, operand = leibniz.split(fraction) or (None, None)
    if operator is None:
        return arithmetic.quotient(reader, reader.read(fraction.above), reader.read(fraction.below))
    if operand is None:
        raise UnreadableError(f"{fraction} is applied to nothing")
    return read_operator(reader, operator, operand)


def _postfix(reader: Reader, syntax: s.Postfix) -> t.Term:
    match syntax:
        case s.Power(s.Group("(" | "[") as base, part) | s.Entry(base, (part,)) if part == _PLUS:
            return t.Apply("max", (t.ZERO, reader.read(base)))
        case s.Entry(s.Group(r"\lVert" | r"\lvert", (inside,)), (order,)):
            return arrays.read_norm(reader, reader.read(inside), order)
        case s.Entry(base, subscripts):
            return subscripted(reader, reader.read(base), subscripts)
        case s.Power(base, exponent):
            return _power(reader, base, exponent)
        case s.Transposed(base):
            return _transposed(reader, base)
        case s.Primed(base):
            return read_primed(reader, base)
    return t.Apply("gamma", (reader.read(syntax.base) + 1,))


def _power(reader: Reader, base: s.Syntax, exponent: s.Syntax) -> t.Term:
    written = str(exponent)
    if isinstance(base, s.Symbol):
        if _is_label(reader, base, exponent):
            return reader.read(replace(base, tags=(exponent,)))
        if len(base.subscripts) == 2 and written == "-1" and reader.takes(ENTRY_OF_INVERSE):
            inverse = s.Power(replace(base, subscripts=()), exponent)
            return reader.read(s.Entry(inverse, base.subscripts))
    if written in ("T", "t", "-T") and exponent not in reader.indices:
        letter = s.Symbol(written[-1])
        is_a_number = written == "t" or reader.glossary.knows("T") or reader.knows("size", letter)
        if not (is_a_number and reader.read(base).is_scalar):
            transposed = _transposed(reader, base)
            return t.Inverse(transposed) if written == "-T" else transposed
    value = reader.read(base)
    if value == t.Constant("e"):
        return t.Apply("exp", (reader.read(exponent),))
    return arithmetic.power(reader, value, reader.read(exponent))


def _is_label(reader: Reader, base: s.Symbol, exponent: s.Syntax) -> bool:
    """Whether a superscript with no brackets is a label, as the document's `W^l` has shown."""
    glossary = reader.glossary
    if not glossary.superscripts or base.name == "e" or base.tags:
        return False
    patterns = [m.pattern for m in glossary.matches(replace(base, tags=(exponent,)))]
    letters = s.plain_symbols(exponent)
    is_index = any(str(x) in glossary.superscripts or x in reader.indices for x in letters)
    is_named = any(pattern[:1] == (f"({exponent})",) for pattern in patterns)
    return is_named or (is_index and len(letters) == 1 and glossary.get(base.name) is None)


def _transposed(reader: Reader, base: s.Syntax) -> t.Term:
    if base == s.Number("1"):
        return t.Ones((t.ONE, reader.own_size()))
    if isinstance(base, s.Group) and len(base.items) > 1 and base.opening in ("(", "["):
        return arrays.read_list(reader, base, as_row=True).T
    value = reader.read(base)
    if isinstance(value, t.Subscript) and len(value.subscripts) == 2 and isinstance(base, s.Symbol):
        return reader.read(replace(base, subscripts=base.subscripts[::-1]))
    if value.is_scalar and isinstance(base, s.Symbol | s.Call):
        reader.doubt(
            f"{base} is read as a scalar, but it is transposed",
            rf"declare {base} \in \mathbb{{R}}^n",
        )
    return value.T


def _sum(reader: Reader, terms: tuple[tuple[str, s.Syntax], ...]) -> t.Term:
    if any(sign not in "+-" for sign, _ in terms):
        raise UnreadableError("± stands for two values")
    values = arithmetic.alike(reader, [reader.read(term) for _, term in terms])
    signed = [
        -value if sign == "-" else value for (sign, _), value in zip(terms, values, strict=True)
    ]
    return signed[0] if len(signed) == 1 else t.Add(tuple(signed))


def _group(reader: Reader, group: s.Group) -> t.Term:
    match group.opening, group.items:
        case r"\lVert", (inside,):
            return arrays.read_norm(reader, reader.read(inside), None)
        case r"\lvert", (inside,) if reader.knows("size", group):
            return t.Variable(f"n_{{{inside}}}", domain=SIZE)
        case r"\lvert", (inside,):
            return arrays.between_bars(reader.read(inside))
        case r"\langle", (left, right):
            return arithmetic.inner(reader, reader.read(left), reader.read(right))
        case "(" | "[" | r"\{" | "", (s.Chain(), *_):
            return t.Indicator(read_condition(reader, group))
        case "(" | "[" | r"\{", (inside,):
            return reader.read(inside)
        case "(" | "[", _:
            return arrays.read_list(reader, group, as_row=False)
    raise UnreadableError(f"{group} is not a number, a vector or a matrix")


def _cases(reader: Reader, rows: tuple[tuple[s.Syntax, s.Syntax | None], ...]) -> t.Term:
    values = arithmetic.alike(reader, [reader.read(value) for value, _ in rows])
    conditions = [read_condition(reader, when) for _, when in rows if when is not None]
    if len(conditions) < len(rows) - 1:
        raise UnreadableError("more than one case has no condition")
    otherwise = values[-1] if len(conditions) < len(rows) else _remainder(values, conditions)
    return t.Cases(tuple(zip(values, conditions, strict=False)), otherwise)


def _remainder(values: list[t.Term], conditions: list[t.Condition]) -> t.Term:
    """Where no case applies, the value is undefined, as a division by zero is."""
    kinds = {getattr(condition, "kind", "") for condition in conditions}
    if kinds in _OPPOSITES and len({condition.children for condition in conditions}) == 1:
        return values[-1]
    return values[-1] / t.Indicator(t.Connective("or", tuple(conditions)))
