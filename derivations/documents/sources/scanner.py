"""Finds the pieces in running text. Markdown and TeX differ only in the patterns that they add."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivations.documents.sources.pieces import Comment, Formula, Heading, Piece, Preamble

ENVIRONMENTS = "equation|align|aligned|alignat|flalign|gather|multline|eqnarray|displaymath|split"
DEFINERS = r"(?:re)?newcommand|providecommand|DeclareMathOperator|DeclarePairedDelimiter|def"


def between(opening: str, kind: str, closing: str, stop: str = "") -> str:
    """A pattern for delimited text. It gives up at the next opening, so scanning stays linear."""
    return rf"{opening}(?P<{kind}>(?:(?!{closing}|{opening}{stop})(?:\\.|[^\\]))*+){closing}"


# A group is named for its kind of piece; the number only keeps the names apart.
_BLANK_LINE = r"|\n[ \t]*\n"
MATHS = [
    between(r"\$\$", "display1", r"\$\$"),
    between(r"\\\[", "display2", r"\\\]"),
    between(r"\\\(", "inline1", r"\\\)", _BLANK_LINE),
    rf"(?P<display3>\\begin\{{(?P<environment>(?:{ENVIRONMENTS})\*?)\}}"
    r"(?:(?!\\(?:begin|end)\{(?P=environment)\}).)*+\\end\{(?P=environment)\})",
    rf"(?P<preamble>\\(?:{DEFINERS})(?![a-zA-Z])[^\n]*(?:(?<=[{{%\]])\n[^\n]+)*(?:\n\s*\}})?)",
    r"\\[\\$%`]",
]
DOLLARS = between(r"\$", "inline2", r"\$", _BLANK_LINE)
_COMMENT = re.compile(r"\s*chalkproof\s*:(.*)", re.DOTALL | re.IGNORECASE)
_TEX_COMMENT = re.compile(r"(?<!\\)%([^\n]*)")


def scan(cells: Sequence[str], pattern: re.Pattern[str]) -> list[Piece]:
    """The pieces of a text, in order. Whatever one of its cells leaves open ends with it."""
    text = "\n".join(cells)
    line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
    pieces: list[Piece] = []
    prose, position, latest = "", 0, None
    for match in _matches(text, cells, pattern):
        prose += text[position : match.start()]
        position = match.end()
        if match.lastgroup is None:
            continue
        line = bisect_right(line_starts, match.start(match.lastgroup))
        for piece in _pieces(match.lastgroup.rstrip("0123456789"), match[match.lastgroup], line):
            if isinstance(piece, Formula):
                _set_prose_after(pieces, latest, prose)
                piece, prose, latest = replace(piece, before=prose), "", len(pieces)
            pieces.append(piece)
    _set_prose_after(pieces, latest, prose + text[position:])
    return pieces


def _matches(text: str, cells: Sequence[str], pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    start = 0
    for cell in cells:
        yield from pattern.finditer(text, start, start + len(cell))
        start += len(cell) + 1


def _pieces(kind: str, text: str, line: int) -> Iterator[Piece]:
    if kind == "heading":
        yield Heading(line)
    elif kind == "preamble":
        yield Preamble(line, text)
    elif kind == "comment":
        if addressed := _COMMENT.match(text):
            yield Comment(line, addressed[1].strip())
    else:
        for inner in _TEX_COMMENT.findall(text):
            yield from _pieces("comment", inner, line)
        yield Formula(line, text, displayed=kind == "display" or r"\begin" in text)


def _set_prose_after(pieces: list[Piece], position: int | None, prose: str) -> None:
    if position is not None and isinstance(formula := pieces[position], Formula):
        pieces[position] = replace(formula, after=prose)
