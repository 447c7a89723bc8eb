"""Small edits to a side of a claim: a sign, a factor, a transpose, an index or a name."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from derivations.documents.parsing import syntax as s
from derivations.documents.reading.usage import is_transposed

_TWO, _ONE = s.Number("2"), s.Number("1")
_MINUS_ONE = s.Sum((("-", _ONE),))
_OTHER_SIGN = {"+": "-", "-": "+"}

Change = tuple[str, s.Syntax]  # what to do, in words, and what then stands in the place


@dataclass(frozen=True)
class Palette:
    """What an edit may bring in: the sizes, indices and names that the claim has."""

    sizes: tuple[s.Syntax, ...]
    indices: tuple[s.Syntax, ...]
    names: tuple[s.Syntax, ...]
    is_array: Callable[[s.Syntax], bool]


def edits(side: s.Syntax, palette: Palette) -> Iterator[Change]:
    """Each edit, with the whole side as it then reads; the commonest kinds come first."""
    yield from _whole(side, palette)
    for kind in (_signs, _indices, _transposes, _factors, _names, _powers, _numbers):
        yield from _anywhere(side, kind, palette)


def _anywhere(
    syntax: s.Syntax, kind: Callable[[s.Syntax, Palette], Iterator[Change]], palette: Palette
) -> Iterator[Change]:
    yield from kind(syntax, palette)
    if isinstance(syntax, s.Symbol | s.Operator):
        return
    for position, child in enumerate(syntax.children):
        assert isinstance(child, s.Syntax)
        for action, new in _anywhere(child, kind, palette):
            children = iter((*syntax.children[:position], new, *syntax.children[position + 1 :]))
            yield action, syntax.map_children(lambda _, rest=children: next(rest))  # type: ignore[misc]


def _scalings(term: s.Syntax, palette: Palette) -> Iterator[Change]:
    enclosed = (s.bracketed(term),) if isinstance(term, s.Sum) else s.factors_of(term)
    for factor in (_TWO, *palette.sizes):
        yield f"multiply {{}} by {factor}", s.product(factor, *enclosed)
        yield f"divide {{}} by {factor}", s.product(s.Fraction(_ONE, factor), *enclosed)


def _whole(side: s.Syntax, palette: Palette) -> Iterator[Change]:
    terms = s.terms_of(side)
    yield (
        "change its sign",
        s.summed(*((_OTHER_SIGN.get(sign, sign), term) for sign, term in terms)),
    )
    sign, body = terms[0] if len(terms) == 1 else ("+", side)
    removals = _factors(body, palette) if isinstance(body, s.Product) else ()
    for action, scaled in (*removals, *_scalings(body, palette)):
        yield action.replace("{}", "it", 1), s.summed((sign, scaled))


def _signs(syntax: s.Syntax, _: Palette) -> Iterator[Change]:
    if isinstance(syntax, s.Sum):
        for n, (sign, term) in enumerate(syntax.terms):
            flipped = (
                *syntax.terms[:n],
                (_OTHER_SIGN.get(sign, sign), term),
                *syntax.terms[n + 1 :],
            )
            yield f"change the sign of {term}", s.summed(*flipped)
    match syntax:
        case s.Power(s.Symbol("e") as base, inside) if not isinstance(inside, s.Sum):
            yield f"change the sign of {inside}", s.Power(base, s.Sum((("-", inside),)))
        case s.Group("(", (s.Sum((_, _)) as inside,)):
            negated = s.summed(
                *((_OTHER_SIGN.get(sign, sign), term) for sign, term in inside.terms)
            )
            yield f"change the sign of {syntax}", s.bracketed(negated)


def _indices(syntax: s.Syntax, palette: Palette) -> Iterator[Change]:
    if isinstance(syntax, s.Symbol):
        field: Any
        for field in ("tags", "subscripts"):
            marks = getattr(syntax, field)
            changed = [
                (*marks[:n], index, *marks[n + 1 :])
                for n, mark in enumerate(marks)
                for index in palette.indices
                if mark in palette.indices and index != mark
            ]
            for new in [marks[::-1]] * (len(marks) == 2) + changed:
                edited = replace(syntax, **{field: new})
                yield f"write {edited} for {syntax}", edited
    if isinstance(syntax, s.Operator) and syntax.name in (r"\sum", r"\prod") and syntax.upper:
        shorter = s.Sum((*s.terms_of(syntax.upper), ("-", _ONE)))
        for upper in (shorter, *palette.sizes):
            yield f"let {syntax} run to {upper}", replace(syntax, upper=upper)


def _transposes(syntax: s.Syntax, palette: Palette) -> Iterator[Change]:
    if is_transposed(syntax):
        yield f"remove the transpose from {syntax.parts[0]}", syntax.parts[0]
    elif isinstance(syntax, s.Symbol | s.Group) and palette.is_array(syntax):
        yield f"transpose {syntax}", s.Transposed(syntax)


def _factors(syntax: s.Syntax, palette: Palette) -> Iterator[Change]:
    if isinstance(syntax, s.Product):
        for n, factor in enumerate(syntax.factors):
            if isinstance(factor, s.Number | s.Fraction) or factor in palette.sizes:
                yield (
                    f"remove the factor {factor}",
                    s.product(*syntax.factors[:n], *syntax.factors[n + 1 :]),
                )
    if isinstance(syntax, s.Sum) and len(syntax.terms) > 1:
        for n, (sign, term) in enumerate(syntax.terms):
            for action, scaled in _scalings(term, palette):
                terms = (*syntax.terms[:n], (sign, scaled), *syntax.terms[n + 1 :])
                yield action.replace("{}", str(term), 1), s.Sum(terms)


def _names(syntax: s.Syntax, palette: Palette) -> Iterator[Change]:
    for name in palette.names if isinstance(syntax, s.Symbol) and syntax in palette.names else ():
        if name != syntax and palette.is_array(name) == palette.is_array(syntax):
            yield f"write {name} for {syntax}", name
    if isinstance(syntax, s.Product):
        for n, (first, second) in enumerate(pairwise(syntax.factors)):
            if palette.is_array(first) and palette.is_array(second):
                swapped = (*syntax.factors[:n], second, first, *syntax.factors[n + 2 :])
                yield f"swap {first} and {second}", s.Product(swapped)


def _powers(syntax: s.Syntax, palette: Palette) -> Iterator[Change]:
    if isinstance(syntax, s.Power) and syntax.exponent in (_TWO, _MINUS_ONE):
        yield f"remove the power from {syntax}", syntax.base
    elif isinstance(syntax, s.Symbol | s.Group) and syntax not in palette.indices:
        is_array = palette.is_array(syntax)
        yield (
            f"{'invert' if is_array else 'square'} {syntax}",
            s.Power(syntax, _MINUS_ONE if is_array else _TWO),
        )


def _numbers(syntax: s.Syntax, _: Palette) -> Iterator[Change]:
    if isinstance(syntax, s.Sum) and len(syntax.terms) > 1 and syntax.terms[-1][1] == _ONE:
        yield f"remove the 1 from {syntax}", s.summed(*syntax.terms[:-1])
    if str(syntax).isdigit():
        for number in (int(str(syntax)) + step for step in (1, -1)):
            if number > 1:
                yield f"write {number} for {syntax}", s.Number(str(number))
