"""Looks for one edit that makes a refuted claim provable."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from derivations.documents import limits
from derivations.documents.judging.claims import Attempt
from derivations.documents.judging.edits import Palette, edits
from derivations.documents.judging.heads import head_of
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.leibniz import takes_derivative
from derivations.documents.reading.glossary import Glossary
from derivations.documents.reading.relations import Link
from derivations.documents.reading.usage import symbols_in
from derivations.engine.limits import LimitError, time_limit
from derivations.engine.verdicts import Verdict

_MOST_EDITS = 100
_REVERSED = {"<": ">", r"\le": r"\ge", r"\preceq": r"\succeq"}
_REVERSED |= {new: old for old, new in _REVERSED.items()}


def suggestion(attempt: Attempt, *, is_decisive: bool) -> str:
    """The edit in words, and the side as it then reads; or nothing, if none is found.

    The search is cut short unless the verdict depends on it.
    """
    with suppress(LimitError), time_limit(math.inf if is_decisive else limits.SUGGESTION_SECONDS):
        for advice, link in _candidates(attempt):
            edited = Attempt(link, attempt.reader.glossary, attempt.given, like=attempt)
            # `AB = BA` and `A = A^\top` are conditions that an edit would only make empty.
            is_hopeful = not (is_decisive and link.left == link.right) and edited.is_promising()
            if is_hopeful and edited.judgement.verdict == Verdict.PROVED:
                return advice
    return ""


def _candidates(attempt: Attempt) -> Iterator[tuple[str, Link]]:
    link, palette = attempt.link, _palette(attempt)
    if link.relation != "=":
        # Most edits would only loosen a bound, which shows nothing.
        relation = _REVERSED.get(link.relation, link.relation)
        yield f"reverse it, to {relation}", replace(link, relation=relation)
    elif isinstance(link.right, s.Number) or link.right in palette.sizes:
        for value in (s.Number("0"), s.Number("1"), *palette.sizes):
            yield f"write {value} for {link.right}", replace(link, right=value)
    else:
        for action, side in islice(edits(link.right, palette), _MOST_EDITS):
            yield f"{action}, so that the right side is {side}", replace(link, right=side)
        if head_of(link.left, Glossary()) or any(map(takes_derivative, s.factors_of(link.left))):
            return  # a name or a derivative is what was asked for, and is not in doubt
        for action, side in islice(edits(link.left, palette), _MOST_EDITS // 2):
            yield f"{action}, so that the left side is {side}", replace(link, left=side)


def _palette(attempt: Attempt) -> Palette:
    reader, link, glossary = attempt.reader, attempt.link, attempt.reader.glossary
    symbols = sorted(glossary.closure(link.left, link.right), key=str)
    written = [x for x in symbols if reader.knows("size", x) or glossary.is_size(str(x))]
    declared = [size for x in symbols for meaning in glossary.matches(x) for size in meaning.sizes]
    own = symbols_in(link.left) + symbols_in(link.right)
    indices = [mark for x in own for mark in x.marks if names.is_index_letter(str(mark))]

    def is_array(syntax: s.Syntax) -> bool:
        # A part may not have been read, if the reading stopped at a shape error.
        return reader.is_array.get(syntax, isinstance(syntax, s.Symbol) and not syntax.marks)

    own += [s.Symbol(x.name) for x in own if x.marks and glossary.get(x.name)]
    quantities = [x for x in own if x not in (*indices, *written) and not glossary.parameters_of(x)]
    return Palette(
        _distinct(written or declared), _distinct(indices), _distinct(quantities), is_array
    )


def _distinct(items: Iterable[s.Syntax]) -> tuple[s.Syntax, ...]:
    return tuple(dict.fromkeys(items))
