r"""Derivatives in every spelling: fractions, `\nabla`, `\partial_x` and primes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading import alternatives as other
from derivations.documents.reading.arithmetic import is_column, is_matrix, quotient
from derivations.documents.reading.definitions import held_fixed
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free
from derivations.engine.notation.shapes import differentiated

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

_USUAL_UNKNOWNS = (r"\theta", "w", r"\beta", "W", "x")
_HIGHEST_ORDER = 4


def _order(factor: s.Syntax) -> int:
    r"""1 for `\partial` or `d`, 2 for `\partial^2` or `d^2`, and 0 for anything else."""
    match factor:
        case s.Operator(r"\partial", None, upper):
            return _count(upper)
        case s.Power(s.Symbol("d", (), ()), s.Number() as upper):
            return _count(upper)
    return int(factor == s.Symbol("d"))


def _count(exponent: s.Syntax | None) -> int:
    if str(exponent or 1) not in map(str, range(1, _HIGHEST_ORDER + 1)):
        raise UnreadableError(f"a derivative of order {exponent} cannot be read")
    return int(str(exponent or 1))


def _is_derivative(syntax: s.Syntax) -> bool:
    if not isinstance(syntax, s.Fraction):
        return False
    above, below = s.factors_of(syntax.above), s.factors_of(syntax.below)
    return bool(_order(above[0]) and _order(below[0]) == 1 and len(below) > 1)


def is_differential(syntax: s.Syntax) -> bool:
    """Whether this is a derivative that still waits for its operand, as d/dx does."""
    return _is_derivative(syntax) and len(s.factors_of(syntax.parts[0])) == 1


def takes_derivative(syntax: s.Syntax) -> bool:
    is_operator = isinstance(syntax, s.Operator) and syntax.name in (r"\nabla", r"\partial")
    return is_operator or _is_derivative(s.core(syntax))


def with_fractions(factors: Sequence[s.Syntax]) -> Sequence[s.Syntax]:
    r"""Rewrite `\partial L / \partial w` as a fraction."""
    for slash in (n for n, factor in enumerate(factors[:-2]) if factor == s.Times("/")):
        start = max((n for n in range(slash) if _order(factors[n])), default=None)
        if start is not None and _order(factors[slash + 1]):
            end = slash + 3
            while end + 1 < len(factors) and _order(factors[start]) > 1 and _order(factors[end]):
                end += 2
            fraction = s.Fraction(
                s.product(*factors[start:slash]), s.product(*factors[slash + 1 : end])
            )
            return [*factors[:start], fraction, *with_fractions(factors[end:])]
    return factors


def read_fraction(reader: Reader, fraction: s.Fraction) -> t.Term:
    first, *operand = s.factors_of(s.terms_of(fraction.above)[0][1])
    if isinstance(fraction.above, s.Sum) and _is_derivative(replace(fraction, above=first)):
        # `\partial a + b` over `\partial x` differentiates the whole numerator.
        terms = (("+", s.product(*operand)),) if operand else ()
        operand = [s.Sum((*terms, *fraction.above.terms[1:]))]
    elif not _is_derivative(fraction):
        return quotient(reader, reader.read(fraction.above), reader.read(fraction.below))
    if not operand:
        raise UnreadableError(f"{fraction} is applied to nothing")
    return read_operator(reader, replace(fraction, above=first), s.product(*operand))


def read_operator(reader: Reader, operator: s.Syntax, operand: s.Syntax) -> t.Term:
    value = reader.read(operand)
    if isinstance(operand, s.Symbol) and value.is_scalar and not operand.marks:
        _learn_dependence(reader, operand, value, operator)
    if isinstance(operator, s.Fraction):
        for by in _denominator(operator):
            value = _by_syntax(reader, value, by)
        return value
    assert isinstance(operator, s.Operator)
    if str(operator.upper) in ("T", r"\top"):
        return read_operator(reader, replace(operator, upper=None), operand).T
    order = _count(operator.upper)
    if operator.lower is None and operator.name == r"\partial":
        raise UnreadableError(f"it is not said what {operator} {operand} is taken with respect to")
    if operator.lower is None:
        return _gradient(reader, value, operand, order)
    listed = s.factors_of(operator.lower) if order == 2 else (operator.lower,)
    for by in listed if len(listed) == order else (operator.lower,) * order:
        value = _by_syntax(reader, value, by)
    return value


def _learn_dependence(reader: Reader, name: s.Symbol, value: t.Term, operator: s.Syntax) -> None:
    """A loss L with no definition is any function of what it is differentiated by."""
    if reader.undeclared.get(name) != value:
        return
    listed = _denominator(operator) if isinstance(operator, s.Fraction) else operator.parts[1:2]
    for by in listed:
        if isinstance(by, s.Symbol) and by != name:
            reader.learn("depends", (name, by))


def _denominator(fraction: s.Fraction) -> list[s.Syntax]:
    """The variables under the line, one for each order."""
    order = _order(fraction.above)
    groups: list[list[s.Syntax]] = []
    for factor in s.factors_of(fraction.below):
        if _order(factor) and (not groups or groups[-1]):
            groups.append([])
        else:
            groups[-1].append(factor)
    variables: list[s.Syntax] = []
    for group in filter(None, groups):
        match s.product(*group):
            case s.Power(base, s.Number() as count) if len(groups) < order:
                variables += [base] * _count(count)
            case s.Product((left, right)) if len(groups) < order:
                variables += [left, right]
            case variable:
                variables.append(variable)
    if len(variables) != order:
        raise UnreadableError(f"the orders above and below in {fraction} differ")
    return variables


def _by_syntax(reader: Reader, value: t.Term, by: s.Syntax) -> t.Term:
    variable = reader.read(by)
    if isinstance(variable, t.Power) and variable.is_scalar:  # by σ², through σ
        return derivative(reader, value, variable.base) / t.Derivative(variable, variable.base)
    return derivative(reader, value, variable)


def derivative(reader: Reader, value: t.Term, by: t.Term) -> t.Term:
    quantity, _ = differentiated(by)
    inside = walk(value)
    if (
        isinstance(value, t.Call)
        and isinstance(quantity, t.Variable)
        and quantity not in free(value)
    ):
        for parameter in value.function.parameters:  # the derivative of f, at the argument
            if parameter.name == quantity.name and by == quantity:
                return _inside(reader, value, [parameter], 1)
    if quantity not in inside:
        reason = f"it is not said how {value} depends on {quantity}"
        if _is_bare(value):
            raise UnreadableError(reason)
        reader.doubt(reason)
    between = [
        p for p in inside if isinstance(p, t.Named) and p != quantity and quantity in walk(p)
    ]
    for part in between:
        if not _is_only_route(value, part, quantity):
            reader.takes(held_fixed(part.name))
    return _laid_out(reader, t.Derivative(value, by))


def _is_bare(term: t.Term) -> bool:
    return isinstance(term.base if isinstance(term, t.Subscript) else term, t.Variable)


def _is_only_route(value: t.Term, between: t.Term, quantity: t.Term) -> bool:
    reached, waiting = set(), [value]
    while waiting:
        part = waiting.pop()
        if part not in reached and part != between:
            reached.add(part)
            waiting += part.children  # type: ignore[arg-type]
    return quantity not in reached


def _laid_out(reader: Reader, term: t.Derivative) -> t.Term:
    if term.by.is_scalar:
        return term
    if not term.operand.is_scalar:
        _ = term.shape
        return term.T if reader.takes(other.TRANSPOSED_JACOBIANS) else term
    # A transposed square gradient is a common mistake, unless the author is known to use rows.
    is_square = is_matrix(term.by) and term.by.shape[0] == term.by.shape[1]
    if is_square and other.ROW_GRADIENTS not in reader.taking and not reader.glossary.uses_rows:
        return term
    return term.T if reader.takes(other.ROW_GRADIENTS) else term


def _gradient(reader: Reader, value: t.Term, operand: s.Syntax, order: int) -> t.Term:
    r"""A `\nabla` with no subscript varies the function's arguments."""
    if isinstance(value, t.Call):
        return _inside(reader, value, value.function.parameters, order)
    head = operand.head if isinstance(operand, s.Call) else operand
    meaning = next(reader.glossary.matches(head), None) if isinstance(head, s.Symbol) else None
    listed = meaning.definition.parameters if meaning and meaning.definition else None
    listed = operand.arguments if isinstance(operand, s.Call) else listed
    if listed is not None:
        count = next((n for n, mark in enumerate(listed.separators, 1) if mark != ","), None)
        return _partials(reader, value, [reader.read(item) for item in listed.items[:count]], order)
    variables = {names.light(part.name): part for part in free(value)}
    usual = next((variables[name] for name in _USUAL_UNKNOWNS if name in variables), None)
    if usual is None:
        raise UnreadableError(f"it is not said what the gradient of {operand} is taken by")
    reader.doubt(f"the gradient is taken to be by {usual}", firm=False)
    return _partials(reader, value, [usual], order)


def _inside(reader: Reader, call: t.Call, by: Sequence[t.Term], order: int) -> t.Term:
    body = _partials(reader, call.function.body, by, order)
    name = "∇" + ("²" if order == 2 else "") + call.function.name
    return t.Call(replace(call.function, name=name, body=body), call.arguments)


def _partials(reader: Reader, value: t.Term, by: Sequence[t.Term], order: int) -> t.Term:
    if len(by) == 1:
        for _ in range(order):
            value = derivative(reader, value, by[0])
        return value
    if order > 2 or not all(part.is_scalar for part in (value, *by)):
        raise UnreadableError("the gradient needs a subscript, to say which argument it varies")
    first = [t.Derivative(value, variable) for variable in by]
    rows = [
        [t.Derivative(one, variable) for variable in by] if order == 2 else [one] for one in first
    ]
    table = t.Table(tuple(map(tuple, rows)))
    return table.T if is_column(table) and reader.takes(other.ROW_GRADIENTS) else table


def read_primed(reader: Reader, base: s.Syntax) -> t.Term:
    """A prime on a bracket transposes an array, and differentiates a function of one variable."""
    if isinstance(base, s.Group) and len(base.items) > 1:
        return reader.read(s.Transposed(base))
    value = reader.read(base)
    variables = [part for part in free(value) if isinstance(part, t.Variable)]
    if not value.is_scalar or not all(variable.is_scalar for variable in variables):
        return value.T
    by = [variable for variable in variables if len(variables) == 1 or variable.name == "x"]
    if not by:
        raise UnreadableError(f"it is not said what {base}' is a derivative by")
    return t.Derivative(value, by[0])


def evaluated(reader: Reader, operand: s.Syntax, point: s.Syntax) -> t.Term:
    if not isinstance(point, s.Chain) or point.relations != ("=",):
        raise UnreadableError(f"{point} does not give the value of a variable")
    variable, value = map(reader.read, point.sides)
    if not isinstance(variable, t.Variable):
        raise UnreadableError(f"{variable} is not a variable, so it cannot be given a value")
    if value == t.ZERO and not variable.is_scalar:
        value = 0 * t.Ones(variable.shape)
    return t.Function("", (variable,), reader.read(operand))(value)
