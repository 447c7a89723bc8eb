"""Reads `x_1 + … + x_n` by finding the one place in which its two ends differ."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.syntax import DOTS


def series(kind: Any, items: Sequence[s.Syntax]) -> list[s.Syntax]:
    """The items, with the ellipsis and the run of items around it as one `Series`."""
    gap = items.index(DOTS)
    before, after = list(items[:gap]), list(items[gap + 1 :])
    if not before or not after or DOTS in after:
        raise UnreadableError("an ellipsis needs a term on each side")
    index = s.Symbol("r" if kind == "row" else "q")
    while index.name in str(s.Product(tuple(items))).replace(r"\frac", "").replace(r"\sqrt", ""):
        index = s.Symbol(index.name + "'")
    for end, start in product(range(len(after), 0, -1), range(gap)):
        found = _run(before[start:], after[:end], index)
        if found is None:
            continue
        # In `1 + 3 + … + n` the 1 is of the same kind as the run, and shows it to have gaps.
        if start and _generalised(before[start - 1], after[end - 1], index, set()) == found[0]:
            break
        return [*before[:start], s.Series(kind, found[0], index, *found[1:]), *after[end:]]
    raise UnreadableError("the terms around an ellipsis follow no pattern that is known")


def _run(
    before: list[s.Syntax], after: list[s.Syntax], index: s.Symbol
) -> tuple[s.Syntax, s.Syntax, s.Syntax] | None:
    """The general term and its limits, if every item that is written fits them."""
    differences: set[tuple[s.Syntax, s.Syntax]] = set()
    body = _generalised(before[0], after[-1], index, differences)
    if len(differences) != 1:
        return None
    ((first, last),) = differences
    is_limit = all(isinstance(term, s.Symbol | s.Number) for _, term in s.terms_of(last))
    if not (str(first).isdigit() and is_limit):
        return None
    values = [_shifted(first, step) for step in range(len(before))]
    values += [_shifted(last, step) for step in range(1 - len(after), 1)]
    items = [_without_first_powers(s.replaced(body, index, value)) for value in values]
    return (
        (body, first, last) if items == list(map(_without_first_powers, before + after)) else None
    )


def _without_first_powers(syntax: s.Syntax) -> s.Syntax:
    is_first_power = isinstance(syntax, s.Power) and syntax.exponent == s.Number("1")
    return syntax.parts[0] if is_first_power else syntax.map_children(_without_first_powers)


def _generalised(first: Any, last: Any, index: s.Symbol, differences: set[Any]) -> Any:
    if first == last:
        return first
    if isinstance(last, s.Power) and last.base == first:
        first = s.Power(first, s.Number("1"))
    if isinstance(first, tuple) and isinstance(last, tuple) and len(first) == len(last):
        return tuple(
            _generalised(*pair, index, differences) for pair in zip(first, last, strict=True)
        )
    if (
        isinstance(first, s.Syntax)
        and type(first) is type(last)
        and not isinstance(first, s.Number)
    ):
        return type(first)(*_generalised(first.parts, last.parts, index, differences))
    differences.add((first, last))
    return index if isinstance(first, s.Number) else first


def _shifted(limit: s.Syntax, step: int) -> s.Syntax:
    match limit:
        case s.Number(digits) if digits.isdigit():
            return s.Number(str(int(digits) + step))
        case s.Sum((("+", base), ("-", s.Number(digits)))) if digits.isdigit():
            return _shifted(base, step - int(digits))
    return s.Sum((("+", limit), ("-", s.Number(str(-step))))) if step else limit


def in_sum(terms: list[tuple[str, s.Syntax]]) -> list[tuple[str, s.Syntax]]:
    if len(terms) == 1 or all(term != DOTS for _, term in terms):
        return terms
    signed = [term if term == DOTS else s.Sum(((sign, term),)) for sign, term in terms]
    return [
        item.terms[0] if isinstance(item, s.Sum) else ("+", item) for item in series("sum", signed)
    ]


def in_product(factors: list[s.Syntax]) -> list[s.Syntax]:
    if len(factors) == 1 or DOTS not in factors:
        return factors
    plain = (s.Times(r"\cdot"), s.Times(r"\times"))
    return series("product", [factor for factor in factors if factor not in plain])


def in_matrix(rows: tuple[tuple[s.Syntax, ...], ...]) -> s.Syntax:
    if not any(DOTS in row for row in rows):
        return s.Matrix(rows)
    cells = [
        (row == column, cell) for row, line in enumerate(rows) for column, cell in enumerate(line)
    ]
    is_square = len(rows) > 1 and all(len(line) == len(rows) for line in rows)
    if is_square and all(
        cell in (DOTS, s.Number("0")) for on_diagonal, cell in cells if not on_diagonal
    ):
        diagonal = _whole("column", [cell for on_diagonal, cell in cells if on_diagonal])
        return s.bracketed(s.product(s.Operator(r"\diag"), s.bracketed(diagonal)))
    lines = [DOTS if set(row) == {DOTS} else _whole("row", row) for row in rows]
    return _whole("column", lines)


def _whole(kind: str, items: Sequence[s.Syntax]) -> s.Syntax:
    merged = series(kind, items) if DOTS in items else items
    if len(merged) != 1:
        raise UnreadableError("the entries around an ellipsis do not all follow one pattern")
    return merged[0]
