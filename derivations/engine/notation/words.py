"""The words that a chapter is written in: declarations, sums, derivatives and functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import sympy

from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import REAL, SIZE, Domain
from derivations.engine.notation.scope import substitute
from derivations.engine.notation.terms import ONE, Operand, Term, as_term


def sizes(names: str) -> tuple[t.Variable, ...]:
    """Symbolic sizes, as in `n, p = sizes("n p")`."""
    return tuple(t.Variable(name, domain=SIZE) for name in names.split())


def indices(names: str, size: Operand) -> tuple[t.Index, ...]:
    """Indices that run from 1 to `size`, as in `i, k = indices("i k", n)`."""
    return tuple(t.Index(name, as_term(size)) for name in names.split())


def scalar(name: str, domain: Domain = REAL) -> t.Variable:
    """A number. Names are written as in LaTeX, where Greek letters need no backslash."""
    return t.Variable(name, domain=domain)


def vector(name: str, size: Operand, domain: Domain = REAL) -> t.Variable:
    """A column vector; `x[i]` is an entry."""
    return t.Variable(name, (as_term(size), ONE), domain)


def matrix(
    name: str,
    rows: Operand,
    columns: Operand,
    domain: Domain = REAL,
    structure: t.Structure = "general",
) -> t.Variable:
    """A matrix; `X[i, j]` is an entry, and `X[i]` is row i as a column."""
    return t.Variable(name, (as_term(rows), as_term(columns)), domain, structure)


def matrices(
    name: str,
    count: Operand,
    rows: Operand,
    columns: Operand,
    domain: Domain = REAL,
    structure: t.Structure = "general",
) -> t.Family:
    """A family of `count` matrices; `S[k]` is a member, and `S[k][i, j]` an entry of that."""
    return t.Family(name, (as_term(rows), as_term(columns)), domain, structure, as_term(count))


def define(name: str, definition: Operand, *over: t.Index) -> t.Named:
    """Name a quantity. With indices, name the vector or matrix that has these entries."""
    return t.Named(name, t.Array(as_term(definition), over) if over else as_term(definition))


def function(name: str, parameters: Sequence[t.Variable], body: Operand) -> t.Function:
    """A named function. Its body may be a `sympy.Lambda` of as many arguments."""
    if isinstance(body, sympy.Lambda):
        body = apply(body, *parameters)
    return t.Function(name, tuple(parameters), as_term(body))


def unknown(name: str, parameters: Sequence[t.Variable], size: Operand = 1) -> t.Function:
    """An undefined smooth function, whose value is a scalar or a vector of `size` entries."""
    return function(name, parameters, t.Unknown(name, tuple(parameters), (as_term(size), ONE)))


def apply(formula: sympy.Lambda, *arguments: Operand) -> Term:
    """A `sympy.Lambda` written out at the given arguments, with its terms in a fixed order."""
    values = zip(formula.variables, arguments, strict=True)
    return substitute(as_term(formula.expr), {as_term(old): as_term(new) for old, new in values})


def at(term: Operand, variable: t.Variable, value: Operand) -> Term:
    """The term evaluated at `variable = value`, after any derivative in it has been taken."""
    return t.Function("", (variable,), as_term(term))(value)


def _reduction(kind: Any, meaning: str) -> Callable[..., Term]:
    def reduction(body: Operand, *over: t.Index, where: t.Condition | None = None) -> Term:
        result: Term = t.Reduce(kind, as_term(body), over[-1], where)
        for index in reversed(over[:-1]):
            result = t.Reduce(kind, result, index)
        return result

    reduction.__doc__ = f"The {meaning} over one or more indices, of the terms `where` allows."
    return reduction


Sum = _reduction("sum", "sum")
Product = _reduction("product", "product")
Largest = _reduction("max", "maximum")
Smallest = _reduction("min", "minimum")


def diff(term: Operand, *by: Term) -> Term:
    """The derivative by each of `by` in turn: `diff(L, w, w)` is a Hessian."""
    result = as_term(term)
    for variable in by:
        result = t.Derivative(result, variable)
    return result


def _elementary(name: str) -> Callable[..., Term]:
    return lambda *arguments: t.Apply(name, tuple(map(as_term, arguments)))


exp, log, sqrt, tanh, erf = map(_elementary, ("exp", "log", "sqrt", "tanh", "erf"))
maximum, minimum = map(_elementary, ("max", "min"))
inverse, det, trace, diag, norm = t.Inverse, t.Determinant, t.Trace, t.Diagonal, t.Norm
identity, indicator = t.Identity, t.Indicator
pi = t.Constant("pi")
half = ONE / 2


def ones(size: Operand) -> Term:
    """The vector whose entries are all 1."""
    return t.Ones((as_term(size), ONE))


def table(*rows: Sequence[Operand]) -> Term:
    """A matrix of fixed size, row by row."""
    return t.Table(tuple(tuple(map(as_term, row)) for row in rows))


def cases(*branches: tuple[Operand, t.Condition], otherwise: Operand) -> Term:
    """The value of the first `(value, condition)` whose condition holds."""
    return t.Cases(tuple((as_term(value), when) for value, when in branches), as_term(otherwise))


def Eq(left: Operand, right: Operand) -> t.Relation:
    """The condition `left = right`. (`==` asks whether two terms are written alike.)"""
    return t.Relation("=", as_term(left), as_term(right))


def Ne(left: Operand, right: Operand) -> t.Relation:
    """The condition `left ≠ right`."""
    return t.Relation("≠", as_term(left), as_term(right))
