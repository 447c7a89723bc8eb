"""Shows a place in a file as a compiler does: its line, with carets under the part in question."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate

from derivations.documents.findings import Place

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_LINE = 400
_WIDTH = 90  # of an excerpt, in the cells of a terminal
_MOST_ROWS = 4


def printable(text: object) -> str:
    """One line, with nothing in it that a terminal or a CI runner would obey."""
    line = _CONTROLS.sub(" ", str(text)).replace("##[", "## [")
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + " …"


def excerpt(place: Place, replacement: str | None = None) -> Iterator[str]:
    """The marked lines, and then the line as it would be with the `replacement`."""
    rows = place.marked.split("\n")
    gutter = max(len(str(place.line + len(rows))), len("fix")) + 2
    lead = _shortened(place.before, max(_WIDTH // 2, _WIDTH - _width(rows[0] + place.after)), -1)
    for number, row in enumerate(rows[:_MOST_ROWS]):
        indent = "" if number else lead
        marked = row.lstrip()
        indent += row[: len(row) - len(marked)][:_WIDTH]
        marked = _shortened(marked.rstrip() if number + 1 < len(rows) else marked, _WIDTH)
        yield _row(
            place.line + number, gutter, indent + marked, place.after * (number + 1 == len(rows))
        )
        start, end = _width(printable(indent)), _width(printable(indent + marked))
        if marked or len(rows) == 1:
            yield _row("", gutter, " " * start + "^" * max(end - start, 1))
    if replacement is not None:
        yield _row("fix", gutter, lead + replacement, place.after)


def _row(label: object, gutter: int, text: str, after: str = "") -> str:
    after = _shortened(after, max(_WIDTH - _width(text), 20))
    return f"{label:>{gutter}} | {printable(text + after)}".rstrip()


def _shortened(text: str, width: int, direction: int = 1) -> str:
    """The start of the text, or its end if `direction` is -1, with an ellipsis for the rest."""
    if _width(text) <= width:
        return text
    kept = sum(used < width for used in accumulate(map(_width, text[::direction])))
    return (text[::direction][:kept] + "…")[::direction]


def _width(text: str) -> int:
    marks = ("Mn", "Me", "Cf")  # these take no room of their own
    spacing = (letter for letter in text if unicodedata.category(letter) not in marks)
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in spacing)
