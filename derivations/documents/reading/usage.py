"""What the way a name is used says about it, when the document has not declared it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.engine.notation.nodes import Node, walk

_USUAL_INDICES = frozenset("ijknt")
_MATRIX_OPERATORS = tuple(map(s.Operator, (r"\tr", r"\det", r"\diag")))
_ODOT = s.Times(r"\odot")


@dataclass
class Usage:
    """All but `names` are of the current section alone."""

    names: set[str] = field(default_factory=set)
    index_letters: frozenset[str] = _USUAL_INDICES
    summed: set[str] = field(default_factory=set)
    squared: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    _arrays: set[tuple[str, int]] = field(default_factory=set)

    def begin_section(self, sides: Iterable[s.Syntax]) -> None:
        parts = walk(*sides)
        symbols = [part for part in parts if isinstance(part, s.Symbol)]
        self.names |= {symbol.name for symbol in symbols}
        self.summed = _index_letters(parts, symbols)
        self.index_letters = _USUAL_INDICES | self.summed
        self._arrays = arrays_in(parts)
        powers = (part for part in parts if isinstance(part, s.Power))
        self.squared = {x.name for x in map(s.unsquared, powers) if isinstance(x, s.Symbol)}
        products = (part for part in parts if isinstance(part, s.Product))
        pairs = (pair for product in products for pair in pairwise(product.factors))
        self.functions = {str(head.parts[0]) for head, after in pairs if _is_called(head, after)}

    def is_array(self, name: str, subscripts: int) -> bool:
        """Whether the name, with so many subscripts, is plainly a vector or a matrix."""
        return (names.is_bold(name) and subscripts < 2) or (name, subscripts) in self._arrays


def arrays_in(parts: Iterable[Node]) -> set[tuple[str, int]]:
    return {(symbol.name, len(symbol.marks)) for part in parts for symbol in _arrays(part)}


def _index_letters(parts: Sequence[Node], symbols: Sequence[s.Symbol]) -> set[str]:
    r"""The letters that are summed over, and their like: a and b, in `x_a - \sum_b x_b`."""
    sums = (x for x in parts if isinstance(x, s.Operator) and x.name in (r"\sum", r"\prod"))
    summed = {str(letter) for operator in sums for letter in summed_over(operator)}
    singly = [(symbol.name, str(symbol.marks[0])) for symbol in symbols if len(symbol.marks) == 1]
    indexed = {name for name, mark in singly if mark in summed}
    alike = {mark for name, mark in singly if name in indexed and names.is_index_letter(mark)}
    return summed | (alike - {"x", "y", "w"})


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


def _is_called(head: s.Syntax, after: s.Syntax) -> bool:
    """Nobody brackets a lone name or a list in order to multiply by it."""
    match head, s.core(after):
        case s.Symbol(), s.Group("(", (s.Symbol() | s.Number(),) | (_, _, *_)):
            return True
    return False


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
                if plain := _before_prime(left, right):
                    yield from (plain, *_operands(right))
                elif is_transposed(left) or left in _MATRIX_OPERATORS:
                    yield from _operands(right)
                elif _ODOT in (left, right) or all(map(_could_be_a_matrix, (left, right))):
                    yield from (*_operands(left), *_operands(right))


def _before_prime(syntax: s.Syntax, following: s.Syntax) -> s.Symbol | None:
    r"""The array in `X'y` or `x_i'\beta`, as statisticians write a transpose."""
    if not (isinstance(syntax, s.Symbol) and isinstance(following, s.Symbol)):
        return None
    is_array = (syntax.subscripts and not following.marks) or names.is_capital(syntax.name)
    return replace(syntax, name=syntax.name[:-1]) if is_array and syntax.name[-1] == "'" else None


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
            for factor in (*filter(_could_be_a_matrix, factors[:-1]), factors[-1]):
                yield from _operands(factor)


def _could_be_a_matrix(syntax: s.Syntax) -> bool:
    """A capital that is not one of the usual names of a count."""
    if not isinstance(syntax, s.Symbol) or syntax.marks or not names.is_capital(syntax.name):
        return False
    return not re.fullmatch(r"[NT]|\\Delta|\\mathcal.*", syntax.name)
