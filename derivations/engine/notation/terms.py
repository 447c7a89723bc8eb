"""Every kind of expression that can be written down.

Each term is a matrix: a vector is a column, and a scalar is 1 by 1. Subscripts start at 1.
Nothing is simplified or checked on construction, so a wrong formula can be written, and refuted.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, TypeAlias

from derivations.engine.notation.domains import REAL, Domain
from derivations.engine.notation.embedding import Embedded
from derivations.engine.notation.nodes import Node
from derivations.engine.notation.operations import converted, shape_of, spelled

Operand: TypeAlias = Any  # a Term, a number or a scalar SymPy expression
Shape: TypeAlias = "tuple[Term, Term]"
Comparison: TypeAlias = Literal["=", "≠", "<", "≤", ">", "≥"]
Structure: TypeAlias = Literal["general", "symmetric", "semidefinite", "definite"]


class Term(Node):
    """A formula. The functions of the notation make terms, and so do these operators.

    `+`, `-`, `*`, `/`, `**` and `abs` act entry by entry, and a scalar stands for every entry. `A @
    B` is the matrix product, and `A.T` the transpose. `<`, `<=`, `>` and `>=` make conditions,
    which `&` and `|` join. `==` only asks whether two terms are written alike: an equation is
    `Eq(a, b)`.

    A vector is a column, a scalar is a 1 by 1 matrix, and subscripts start at 1. Nothing is
    simplified or checked as it is written, so a formula whose shapes do not fit can be written, and
    is refuted when it is checked.

    Attributes
    ----------
    shape
        The numbers of rows and of columns.

    Examples
    --------
    >>> from derivations.engine import Term, matrix, vector
    >>> X, w = matrix("X", 5, 2), vector("w", 2)
    >>> term = (X @ w) ** 2 + 1
    >>> term, term.shape, isinstance(term, Term)
    ((X w)² + 1, (5, 1), True)
    """

    _op_priority = 100.0  # SymPy hands mixed arithmetic to the operand with the higher priority

    @cached_property
    def shape(self) -> Shape:
        """Rows and columns. Raises `ShapeError` if the parts do not fit together."""
        return shape_of(self)

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR

    @property
    def T(self) -> Term:
        return Transpose(self)

    def __getitem__(self, subscripts: Operand) -> Term:
        listed = subscripts if isinstance(subscripts, tuple) else (subscripts,)
        return Subscript(self, tuple(map(as_term, listed)))

    __iter__ = None  # or Python would iterate for ever through __getitem__

    def __add__(self, other: Operand) -> Term:
        return Add((*(self.terms if isinstance(self, Add) else (self,)), as_term(other)))

    def __radd__(self, other: Operand) -> Term:
        return as_term(other) + self

    def __neg__(self) -> Term:
        return Negation(self)

    def __sub__(self, other: Operand) -> Term:
        return self + Negation(as_term(other))

    def __rsub__(self, other: Operand) -> Term:
        return as_term(other) - self

    def __mul__(self, other: Operand) -> Term:
        if isinstance(self, Negation):
            return Negation(self.operand * other)
        return Multiply(
            (*(self.factors if isinstance(self, Multiply) else (self,)), as_term(other))
        )

    def __rmul__(self, other: Operand) -> Term:
        return as_term(other) * self

    def __matmul__(self, other: Term) -> Term:
        if isinstance(self, Negation):
            return Negation(self.operand @ other)
        return MatrixProduct(self, other)

    def __truediv__(self, other: Operand) -> Term:
        if isinstance(self, Negation):
            return Negation(self.operand / other)
        return Quotient(self, as_term(other))

    def __rtruediv__(self, other: Operand) -> Term:
        return as_term(other) / self

    def __pow__(self, other: Operand) -> Term:
        return Power(self, as_term(other))

    def __rpow__(self, other: Operand) -> Term:
        return as_term(other) ** self

    def __abs__(self) -> Term:
        return Apply("abs", (self,))

    def __lt__(self, other: Operand) -> Relation:
        return Relation("<", self, as_term(other))

    def __le__(self, other: Operand) -> Relation:
        return Relation("≤", self, as_term(other))

    def __gt__(self, other: Operand) -> Relation:
        return Relation(">", self, as_term(other))

    def __ge__(self, other: Operand) -> Relation:
        return Relation("≥", self, as_term(other))

    def __repr__(self) -> str:
        return spelled(self, "text")

    def _repr_latex_(self) -> str:
        return f"${spelled(self, 'latex')}$"

    def _sympy_(self) -> Any:
        return Embedded(self)


def as_term(value: Operand) -> Term:
    """A number or a scalar SymPy expression as a term. Wherever a term is asked for, this is done.

    Decimals are exact: `0.1` is one tenth. Python computes `1 / 3` before the engine sees it, so
    write `x / 3`. A string is never read as a formula.

    Examples
    --------
    >>> import sympy
    >>> from derivations.engine import as_term
    >>> as_term(sympy.exp(sympy.Symbol("x")) / 3)
    exp(x)/3
    """
    if isinstance(value, Term):
        return value
    if isinstance(value, int | float | Fraction):
        number = Fraction(str(value)) if isinstance(value, float) else Fraction(value)
        return Number(number) if number >= 0 else Negation(Number(-number))
    return converted(value)


@dataclass(frozen=True, eq=False, repr=False)
class Number(Term):
    value: Fraction


ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))
SCALAR: Shape = (ONE, ONE)


@dataclass(frozen=True, eq=False, repr=False)
class Constant(Term):
    name: Literal["pi", "e"]


@dataclass(frozen=True, eq=False, repr=False)
class Variable(Term):
    """A scalar, vector or matrix whose entries range over `domain`."""

    name: str
    dimensions: Shape = SCALAR
    domain: Domain = REAL
    structure: Structure = "general"


@dataclass(frozen=True, eq=False, repr=False)
class Family(Variable):
    """`count` matrices, each with these dimensions, domain and structure."""

    count: Term = ONE

    def __getitem__(self, subscripts: Operand) -> Term:
        label, *place = subscripts if isinstance(subscripts, tuple) else (subscripts,)
        member = Member(self, as_term(label))
        return member[tuple(place)] if place else member


@dataclass(frozen=True, eq=False, repr=False)
class Member(Term):
    """One matrix of a family."""

    family: Family
    label: Term


@dataclass(frozen=True, eq=False, repr=False)
class Index(Term):
    """A whole number from `first` to `last`. Outside a sum, it means "for each"."""

    name: str
    last: Term
    first: Term = ONE


@dataclass(frozen=True, eq=False, repr=False)
class Named(Term):
    """A quantity that is printed as its name, and computed as its definition."""

    name: str
    definition: Term


@dataclass(frozen=True, eq=False, repr=False)
class Subscript(Term):
    """An entry of a vector or matrix or, with one subscript, a matrix's row as a column."""

    base: Term
    subscripts: tuple[Term, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Array(Term):
    """The inverse of `Subscript`: the vector or matrix whose entries, or rows, are `body`."""

    body: Term
    indices: tuple[Index, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Table(Term):
    """A matrix of fixed size, written out as rows of scalars."""

    rows: tuple[tuple[Term, ...], ...]


@dataclass(frozen=True, eq=False, repr=False)
class Identity(Term):
    size: Term


@dataclass(frozen=True, eq=False, repr=False)
class Ones(Term):
    dimensions: Shape


@dataclass(frozen=True, eq=False, repr=False)
class Add(Term):
    terms: tuple[Term, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Negation(Term):
    operand: Term


@dataclass(frozen=True, eq=False, repr=False)
class Multiply(Term):
    factors: tuple[Term, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Quotient(Term):
    numerator: Term
    denominator: Term


@dataclass(frozen=True, eq=False, repr=False)
class Power(Term):
    base: Term
    exponent: Term


@dataclass(frozen=True, eq=False, repr=False)
class Apply(Term):
    """One of `elementary.FUNCTIONS`, applied entry by entry."""

    name: str
    arguments: tuple[Term, ...]


@dataclass(frozen=True, eq=False, repr=False)
class MatrixProduct(Term):
    left: Term
    right: Term


@dataclass(frozen=True, eq=False, repr=False)
class Transpose(Term):
    operand: Term


@dataclass(frozen=True, eq=False, repr=False)
class Inverse(Term):
    operand: Term


@dataclass(frozen=True, eq=False, repr=False)
class Determinant(Term):
    operand: Term


@dataclass(frozen=True, eq=False, repr=False)
class Trace(Term):
    operand: Term


@dataclass(frozen=True, eq=False, repr=False)
class Diagonal(Term):
    """The diagonal matrix of a vector, or the diagonal of a square matrix."""

    operand: Term


@dataclass(frozen=True, eq=False, repr=False)
class Norm(Term):
    """The 1-norm or 2-norm of all the entries: for a matrix, order 2 is the Frobenius norm."""

    operand: Term
    order: Literal[1, 2] = 2


@dataclass(frozen=True, eq=False, repr=False)
class Reduce(Term):
    """A sum, product, maximum or minimum over the values of `index` that satisfy `where`."""

    kind: Literal["sum", "product", "max", "min"]
    body: Term
    index: Index
    where: Condition | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Derivative(Term):
    """The derivative by a variable or a named quantity, or by an entry or a row of one.

    A scalar's derivative has the shape of `by`. A vector's by a vector is the Jacobian, with one
    row for each entry of `operand`.
    """

    operand: Term
    by: Term


@dataclass(frozen=True, eq=False, repr=False)
class Unknown(Term):
    """The value of an undefined smooth function: what is proved holds for every such function."""

    name: str
    arguments: tuple[Term, ...]
    dimensions: Shape = SCALAR


@dataclass(frozen=True, eq=False, repr=False)
class Function(Node):
    """A function with a name. One of scalars applies to vectors and matrices entry by entry."""

    name: str
    parameters: tuple[Variable, ...]
    body: Term

    def __call__(self, *arguments: Operand) -> Term:
        return Call(self, tuple(map(as_term, arguments)))

    def __repr__(self) -> str:
        return f"{self(*self.parameters)!r} = {self.body!r}"


@dataclass(frozen=True, eq=False, repr=False)
class Call(Term):
    """The function's body, with its parameters rebound there and in the names that it uses."""

    function: Function
    arguments: tuple[Term, ...]


class Condition(Term):
    """A statement, true or false of each entry. Its value is 1 or 0."""

    def __bool__(self) -> bool:
        raise TypeError("a condition has no truth value: write a <= x <= b as two conditions")

    def __and__(self, other: Condition) -> Condition:
        return Connective("and", (self, other))

    def __or__(self, other: Condition) -> Condition:
        return Connective("or", (self, other))


@dataclass(frozen=True, eq=False, repr=False)
class Relation(Condition):
    kind: Comparison
    left: Term
    right: Term


@dataclass(frozen=True, eq=False, repr=False)
class ForAll(Relation):
    """A relation that holds at all values of `variables`, each in its domain."""

    variables: tuple[Variable, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Connective(Condition):
    kind: Literal["and", "or"]
    conditions: tuple[Condition, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Indicator(Term):
    condition: Condition


@dataclass(frozen=True, eq=False, repr=False)
class Cases(Term):
    """The value of the first branch whose condition holds, or else `otherwise`."""

    branches: tuple[tuple[Term, Condition], ...]
    otherwise: Term
