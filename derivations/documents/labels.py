"""Finds a document's equation labels, and the part of its formula that each one numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from derivations.documents.sources.pieces import Formula
from derivations.documents.sources.tokens import Token

# These give each row a number. Any other has one number, however many rows it has.
_ROW_BY_ROW = ("align", "alignat", "flalign", "gather", "eqnarray", "IEEEeqnarray")


def labels(formula: Formula) -> Iterator[tuple[str, range]]:
    r"""Each `\label`, `\tag` and Markdown label, with the offsets of its row or its formula."""
    tokens = formula.tokens
    if formula.label:
        yield formula.label, _span(tokens)
    for row in _rows(tokens):
        for at, token in enumerate(row):
            if token.text in (r"\label", r"\tag") and (text := _argument(row, at)):
                yield text, _span(row)


def _rows(tokens: Sequence[Token]) -> list[list[Token]]:
    rows: list[list[Token]] = [[]]
    within: list[str] = []
    for at, token in enumerate(tokens):
        rows[-1].append(token)
        if token.text in (r"\begin", "{"):
            within.append(_argument(tokens, at).rstrip("*") if token.text != "{" else "")
        elif token.text in (r"\end", "}"):
            within = within[:-1]
        elif token.text == "\\\\" and within and within[-1] in _ROW_BY_ROW:
            rows.append([])
    return rows


def _argument(tokens: Sequence[Token], at: int) -> str:
    written = "".join(t.text for t in takewhile(lambda t: t.text != "}", tokens[at + 1 :]))
    return written.partition("{")[2].strip()


def _span(tokens: Sequence[Token]) -> range:
    return range(min((t.start for t in tokens), default=0), max((t.end for t in tokens), default=0))
