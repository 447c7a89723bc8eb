"""The syntax tree: what is written, before it is known what the names stand for."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, dataclass_transform

from derivations.engine.notation.nodes import Node


class Syntax(Node):
    def __str__(self) -> str:
        from derivations.documents.parsing.spelling import spell

        return spell(self)


@dataclass_transform(frozen_default=True)
def node(kind: type) -> type:
    return dataclass(frozen=True, eq=False)(kind)


@node
class Number(Syntax):
    digits: str


@node
class Symbol(Syntax):
    """A name with its scripts. In `x^{(i)}_j`, i is the tag and j a subscript."""

    name: str
    tags: tuple[Syntax, ...] = ()
    subscripts: tuple[Syntax, ...] = ()

    @property
    def marks(self) -> tuple[Syntax, ...]:
        return self.tags + self.subscripts


@node
class Operator(Syntax):
    r"""`\log`, `\sum`, `\nabla` and the like. Its operand is among the factors that follow."""

    name: str
    lower: Syntax | None = None
    upper: Syntax | None = None
    primes: int = 0


@node
class Dots(Syntax):
    pass


@node
class Prose(Syntax):
    text: str


@node
class Times(Syntax):
    """A written sign of multiplication or division, between two factors."""

    sign: str


@node
class Product(Syntax):
    """Things side by side. Only the names can tell `f(x)`, a call, from `p(1 - p)`."""

    factors: tuple[Syntax, ...]


@node
class Sum(Syntax):
    terms: tuple[tuple[str, Syntax], ...]  # each with its sign


@node
class Chain(Syntax):
    sides: tuple[Syntax, ...]
    relations: tuple[str, ...]


@node
class Group(Syntax):
    """Items in brackets. A bare list has the empty string for both brackets."""

    opening: str
    items: tuple[Syntax, ...]
    closing: str
    separators: tuple[str, ...] = ()


@node
class Fraction(Syntax):
    above: Syntax
    below: Syntax


@node
class Root(Syntax):
    degree: Syntax
    base: Syntax


@node
class Matrix(Syntax):
    rows: tuple[tuple[Syntax, ...], ...]


@node
class Cases(Syntax):
    rows: tuple[tuple[Syntax, Syntax | None], ...]  # a value, and its condition if it has one


@node
class Series(Syntax):
    """What an ellipsis stands for: `body`, for each value of `index` from `first` to `last`."""

    kind: Literal["sum", "product", "column", "row"]
    body: Syntax
    index: Symbol
    first: Syntax
    last: Syntax


@node
class Call(Syntax):
    head: Symbol
    arguments: Group


class Postfix(Syntax):
    """Something written after its base, which may turn out to be the bracket of a call."""

    base: Syntax


@node
class Power(Postfix):
    base: Syntax
    exponent: Syntax


@node
class Transposed(Postfix):
    base: Syntax


@node
class Primed(Postfix):
    base: Syntax


@node
class Factorial(Postfix):
    base: Syntax


@node
class Entry(Postfix):
    base: Syntax
    subscripts: tuple[Syntax, ...]


@node
class Evaluated(Syntax):
    """A bar with a subscript such as `x = 0`. It applies to the factors before it."""

    point: Syntax


DOTS = Dots()
REALS = Symbol(r"\mathbb{R}")
UNREADABLE = Prose("?")  # stands for a side that could not be parsed


def factors_of(syntax: Syntax) -> tuple[Syntax, ...]:
    return syntax.factors if isinstance(syntax, Product) else (syntax,)


def product(*factors: Syntax) -> Syntax:
    return factors[0] if len(factors) == 1 else Product(factors)


def terms_of(syntax: Syntax) -> tuple[tuple[str, Syntax], ...]:
    return syntax.terms if isinstance(syntax, Sum) else (("+", syntax),)


def summed(*terms: tuple[str, Syntax]) -> Syntax:
    return terms[0][1] if len(terms) == 1 and terms[0][0] == "+" else Sum(terms)


def items_of(syntax: Syntax) -> tuple[Syntax, ...]:
    """The members of a bare list."""
    return syntax.items if isinstance(syntax, Group) and not syntax.opening else (syntax,)


def bracketed(syntax: Syntax) -> Group:
    return Group("(", (syntax,), ")")


def size_of(members: Syntax) -> Group:
    return Group(r"\lvert", (members,), r"\rvert")


def unbracketed(syntax: Syntax) -> Syntax:
    is_round = isinstance(syntax, Group) and syntax.opening == "(" and len(syntax.items) == 1
    return syntax.parts[1][0] if is_round else syntax


def unsquared(syntax: Syntax) -> Syntax:
    return syntax.base if isinstance(syntax, Power) and syntax.exponent == Number("2") else syntax


def plain_symbols(syntax: Syntax) -> list[Symbol]:
    """The names that are factors of its terms, as n and p are in `2 n + p`."""
    factors = (factor for _, term in terms_of(syntax) for factor in factors_of(term))
    return [factor for factor in factors if isinstance(factor, Symbol)]


def core(syntax: Syntax) -> Syntax:
    """What is under the powers, transposes and subscripts."""
    return core(syntax.base) if isinstance(syntax, Postfix) else syntax


def with_core(syntax: Syntax, new: Syntax) -> Syntax:
    if isinstance(syntax, Postfix):
        return replace(syntax, base=with_core(syntax.base, new))  # type: ignore[type-var]
    return new


def replaced(syntax: Syntax, old: Syntax, new: Syntax) -> Syntax:
    return new if syntax == old else syntax.map_children(lambda part: replaced(part, old, new))
