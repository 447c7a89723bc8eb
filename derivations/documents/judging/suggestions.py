"""Looks for one edit that makes a refuted claim provable."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from derivations.documents.judging.claims import Attempt
from derivations.documents.judging.edits import Palette, edits
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.usage import symbols_in
from derivations.engine.limits import LimitError
from derivations.engine.verdicts import Verdict

_MOST_EDITS = 60


def suggestion(attempt: Attempt) -> str:
    """The edit in words, and the side as it then reads; or nothing, if none is found."""
    link, glossary = attempt.link, attempt.reader.glossary
    candidates = dict.fromkeys(edits(link.right, _palette(attempt)))
    with suppress(LimitError):
        for action, side in islice(candidates, _MOST_EDITS):
            edited = Attempt(replace(link, right=side), glossary, attempt.given)
            is_trivial = side == link.left and len(symbols_in(side)) <= 2
            if (
                not is_trivial
                and edited.is_promising()
                and edited.judgement.verdict == Verdict.PROVED
            ):
                return f"{action}: {side}"
    return ""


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
