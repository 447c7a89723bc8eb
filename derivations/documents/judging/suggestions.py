"""Looks for one edit that makes a refuted claim provable."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from derivations.documents.judging.claims import Attempt, Link
from derivations.documents.judging.edits import Palette, edits
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.usage import symbols_in
from derivations.engine.limits import LimitError
from derivations.engine.verdicts import Verdict

_MOST_EDITS = 60
_REVERSED = {"<": ">", r"\le": r"\ge", r"\preceq": r"\succeq"}
_REVERSED |= {new: old for old, new in _REVERSED.items()}


def suggestion(attempt: Attempt) -> str:
    """The edit in words, and the right side as it then reads; or nothing, if none is found."""
    with suppress(LimitError):
        for action, link in islice(_candidates(attempt), _MOST_EDITS):
            edited = Attempt(link, attempt.reader.glossary, attempt.given)
            if edited.is_promising() and edited.judgement.verdict == Verdict.PROVED:
                return f"{action}: {link.relation} {link.right}"
    return ""


def _candidates(attempt: Attempt) -> Iterator[tuple[str, Link]]:
    link, palette = attempt.link, _palette(attempt)
    if link.relation != "=":
        # Most edits would only loosen a bound, which shows nothing.
        yield "reverse it", replace(link, relation=_REVERSED.get(link.relation, link.relation))
    elif isinstance(link.right, s.Number) or link.right in palette.sizes:
        for value in (s.Number("0"), s.Number("1"), *palette.sizes):
            yield "change the value", replace(link, right=value)
    else:
        for action, side in dict.fromkeys(edits(link.right, palette)):
            # `AB = BA` and `A = A^\top` are conditions that an edit would only make empty.
            if side != link.left or len(symbols_in(side)) > 2:
                yield action, replace(link, right=side)


def _palette(attempt: Attempt) -> Palette:
    reader, link = attempt.reader, attempt.link
    glossary = reader.glossary
    symbols = sorted(glossary.closure(link.left, link.right), key=str)
    stated = (
        size for symbol in symbols for meaning in glossary.matches(symbol) for size in meaning.sizes
    )
    written = [
        symbol
        for symbol in symbols
        if reader.knows("size", symbol) or glossary.is_size(str(symbol))
    ]
    sizes = tuple(written or dict.fromkeys(stated))
    marks = (
        mark
        for side in (link.left, link.right)
        for symbol in symbols_in(side)
        for mark in symbol.marks
    )
    indices = tuple(dict.fromkeys(m for m in marks if isinstance(m, s.Symbol) and len(m.name) == 1))
    return Palette(
        sizes, indices, lambda syntax: reader.is_array.get(syntax, _may_be_array(syntax))
    )


def _may_be_array(syntax: s.Syntax) -> bool:
    """For a part that was never read, because the reading stopped at a shape error."""
    return isinstance(syntax, s.Symbol) and not syntax.marks
