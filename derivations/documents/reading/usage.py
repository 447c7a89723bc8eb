"""What the way a name is used says about it, when the document has not declared it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.engine.notation.nodes import walk

_MATRIX_OPERATORS = (r"\tr", r"\det", r"\diag")


@dataclass
class Usage:
    names: set[str] = field(default_factory=set)
    index_letters: frozenset[str] = frozenset("ijknt")
    arrays: set[tuple[str, int]] = field(default_factory=set)  # with the number of subscripts
    functions: set[str] = field(default_factory=set)

    def begin_section(self) -> None:
        self.arrays.clear()
        self.functions.clear()

    def observe(self, syntax: s.Syntax) -> None:
        for part in walk(syntax):
            if isinstance(part, s.Symbol):
                self.names.add(part.name)
            if isinstance(part, s.Operator) and part.name in (r"\sum", r"\prod"):
                self.index_letters |= set(map(str, summed_over(part)))
            self.arrays |= {(symbol.name, len(symbol.marks)) for symbol in _arrays(part)}
            if isinstance(part, s.Product):
                self.functions |= {
                    head.name
                    for head, after in pairwise(part.factors)
                    if isinstance(head, s.Symbol) and _is_argument_list(s.core(after))
                }


def summed_over(operator: s.Operator) -> list[s.Symbol]:
    r"""The indices of `\sum_{i=1}`, `\sum_{i,j}`, `\sum_{ij}`, `\sum_{j \ne i}` and the like."""
    found: list[s.Syntax] = []
    for item in s.items_of(operator.lower) if operator.lower else ():
        if isinstance(item, s.Chain):
            sides = [side for side in item.sides if not isinstance(side, s.Number)]
            item = sides[0] if sides else item
        found += s.factors_of(item)
    return list(dict.fromkeys(part for part in found if isinstance(part, s.Symbol)))


def symbols_in(syntax: s.Syntax) -> list[s.Symbol]:
    return [part for part in walk(syntax) if isinstance(part, s.Symbol)]


def is_transposed(syntax: object) -> bool:
    is_power = isinstance(syntax, s.Power) and str(syntax.exponent) in ("T", "-T")
    return is_power or isinstance(syntax, s.Transposed)


def _is_argument_list(syntax: s.Syntax) -> bool:
    is_round = isinstance(syntax, s.Group) and syntax.opening == "("
    return (
        is_round
        and isinstance(syntax, s.Group)
        and (len(syntax.items) > 1 or isinstance(syntax.items[0], s.Symbol | s.Number))
    )


def _arrays(syntax: object) -> Iterator[s.Symbol]:
    """The names that this piece of syntax shows to be vectors or matrices."""
    match syntax:
        case s.Transposed(base) | s.Power(base) if is_transposed(syntax):
            yield from _operands(base)
        case s.Group(r"\lVert" | r"\langle", items):
            yield from (symbol for item in items for symbol in _operands(item))
        case s.Group(r"\lvert", (base,)) | s.Power(base, s.Sum((("-", s.Number("1")),))):
            yield from (symbol for symbol in _operands(base) if _could_be_a_matrix(symbol))
        case s.Product(factors):
            for left, right in pairwise(factors):
                if is_transposed(left) or str(left) in _MATRIX_OPERATORS:
                    yield from _operands(right)
                elif (
                    str(right) == r"\odot"
                    or str(left) == r"\odot"
                    or (_could_be_a_matrix(left) and _could_be_a_matrix(right))
                ):
                    yield from (*_operands(left), *_operands(right))


def _operands(syntax: s.Syntax) -> Iterator[s.Symbol]:
    """The names that an array's shape comes from. Coefficients are left out."""
    match syntax:
        case s.Symbol():
            yield syntax
        case s.Group(_, (inside,)) | s.Transposed(inside) | s.Power(inside):
            yield from _operands(inside)
        case s.Sum(terms):
            yield from (symbol for _, term in terms for symbol in _operands(term))
        case s.Product(factors):
            yield from (
                f for f in factors[:-1] if isinstance(f, s.Symbol) and _could_be_a_matrix(f)
            )
            yield from _operands(factors[-1])


def _could_be_a_matrix(syntax: s.Syntax) -> bool:
    """A capital that is not one of the usual names of a count."""
    if not isinstance(syntax, s.Symbol) or syntax.marks or not names.is_capital(syntax.name):
        return False
    return not re.fullmatch(r"[NT]|\\Delta|\\mathcal.*", syntax.name)
