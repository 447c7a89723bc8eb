"""The pieces of a .tex file."""

from __future__ import annotations

import re

from derivations.documents.sources.pieces import Piece
from derivations.documents.sources.scanner import DOLLARS, MATHS, between, scan

_CODE = r"(?:verbatim|Verbatim|lstlisting|minted|comment)\*?"
_PATTERN = re.compile(
    "|".join(
        [
            r"%(?P<comment>[^\n]*)",
            rf"\\begin\{{{_CODE}\}}.*?(?:\\end\{{{_CODE}\}}|\Z)",
            r"\\(?:verb\*?|lstinline)(?:\|[^|\n]*\||![^!\n]*!|\+[^+\n]*\+|\{[^}\n]*\})",
            r"\\iffalse\b.*?(?:\\fi\b|\Z)",
            r"(?P<heading>\\(?:chapter|(?:sub)*section)\*?\s*[{\[])",
            between(r"\\begin\{math\}", "inline3", r"\\end\{math\}"),
            *MATHS,
            DOLLARS,
        ]
    ),
    re.DOTALL,
)


def tex_pieces(text: str) -> list[Piece]:
    return scan([text], _PATTERN)
