"""A document as it was read, and the way back from its lines and offsets to its files."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from derivations.documents.findings import Place
from derivations.documents.sources.files import Source
from derivations.documents.sources.pieces import Piece

_CONTEXT = 200  # characters of a line that are kept on either side of a place


@dataclass(frozen=True)
class Stretch:
    """A source, numbered from `offset` and `line` in the document. `rows` are its lines' starts."""

    source: Source
    rows: list[int]
    offset: int
    line: int

    def line_at(self, position: int) -> int:
        return self.line + bisect_right(self.rows, position) - 1


@dataclass
class Document:
    """`unread` has the place of each inclusion that could not be followed, and the reason."""

    pieces: list[Piece] = field(default_factory=list)
    unread: list[tuple[Place, str]] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    _stretches: list[Stretch] = field(default_factory=list)

    def enter(self, source: Source, rows: list[int] | None = None) -> Stretch:
        """Number a source anew, after all that has been read, so that numbers always rise."""
        rows = rows or [*accumulate((len(row) + 1 for row in source.text.split("\n")), initial=0)]
        offset, line = 0, 1
        for last in self._stretches[-1:]:
            offset, line = last.offset + last.rows[-1], last.line + len(last.rows)
        self._stretches.append(Stretch(source, rows, offset, line))
        return self._stretches[-1]

    def place(self, line: int, span: tuple[int, int] | None = None) -> Place:
        """Where a span of the document is. Without one, it is the whole of the line."""
        if span:
            stretch = self._stretches[bisect_right(self._stretches, span[0], key=_offset) - 1]
            start, end = span[0] - stretch.offset, span[1] - stretch.offset
        else:
            stretch = self._stretches[bisect_right(self._stretches, line, key=_line) - 1]
            start, end = (
                stretch.rows[line - stretch.line],
                stretch.rows[line - stretch.line + 1] - 1,
            )
        source, rows = stretch.source, stretch.rows
        row = bisect_right(rows, start) - 1
        return Place(
            source.path,
            source.lines[min(row, len(source.lines) - 1)] if source.lines else row + 1,
            source.cell,
            column=start - rows[row] + 1,
            before=source.text[max(rows[row], start - _CONTEXT) : start],
            marked=source.text[start : end if span else min(end, start + _CONTEXT)],
            after=re.split("\n", source.text[end : end + _CONTEXT])[0],
        )


def _offset(stretch: Stretch) -> int:
    return stretch.offset


def _line(stretch: Stretch) -> int:
    return stretch.line
