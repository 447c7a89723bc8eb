"""What to look for in the running text of TeX, and what to leave out of it.

A pattern's group is named for the scanner's method that takes it. A number keeps the names apart.
"""

from __future__ import annotations

import re
from functools import lru_cache

from derivations.documents.sources.macros import DEFINER, blanked

MATHS_ENVIRONMENT = (
    r"(?:equation|align|aligned|alignat|flalign|gather|multline|eqnarray|displaymath|split|dmath"
    r"|IEEEeqnarray)\*?"
)
BLANK_LINE = r"\n[ \t]*\n"
INCLUDE = (
    r"\\(?:input|include|subfile(?:include)?|(?:sub)?(?:import|inputfrom|includefrom)"
    r"|InputIfFileExists|usepackage|RequirePackage|documentclass|LoadClass)(?![a-zA-Z@])"
)


def between(opening: str, kind: str, closing: str, stop: str = "(?!)") -> str:
    """A pattern for delimited text. It gives up at the next opening, so scanning stays linear."""
    return rf"{opening}(?P<{kind}>(?:(?!{closing}|{opening}|{stop})(?:\\.|[^\\]))*+){closing}"


MATHS = [
    between(r"\$\$", "display1", r"\$\$"),
    between(r"\\\[", "display2", r"\\\]"),
    between(r"\\\(", "inline1", r"\\\)", BLANK_LINE),
    rf"(?P<display3>\\begin\{{(?P<name>{MATHS_ENVIRONMENT})\}}"
    r"(?:(?!\\(?:begin|end)\{(?P=name)\}).)*+\\end\{(?P=name)\})",
    f"(?P<definition>{DEFINER})",
    r"\\[\\$%`]",
]
DOLLARS = between(r"\$", "inline2", r"\$", BLANK_LINE)
PATTERN = "|".join(
    [
        r"%(?P<comment>[^\n]*)",
        r"\\IfFileExists\s*\{(?P<optional>[^{}]*)\}",
        r"(?P<theorem>\\(?:(?:sp)?new(?:tcb|md)?theorem(?:env)?|declaretheorem)(?![a-zA-Z])\*?)",
        f"(?P<include>{INCLUDE})",
        between(r"\\begin\{math\}", "inline3", r"\\end\{math\}"),
        *MATHS,
        DOLLARS,
        r"(?P<command>\\(?:begin|end)\{[^{}\n]*\}|\\[a-zA-Z@]+|\\\[)",
    ]
)

_CODE = r"(?:[vV]erbatim|lstlisting|minted|comment|filecontents|alltt)\*?"
_UNSEEN = re.compile(
    r"\\[\\%]|%\s*(?i:chalkproof)[^\n]*|\\let\s*\\[a-zA-Z@]+[\s=]*\\iffalse"
    rf"|(?P<unseen>%[^\n]*|\\begin\{{(?P<code>{_CODE})\}}.*?(?:\\end\{{(?P=code)\}}|\Z)"
    r"|\\(?:lstinline|url|href)\{[^{}\n]*\}"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^a-zA-Z\s\[{])[^\n]{0,500}?(?P=mark)"
    r"|(?<![^\n])\\(?:end\{document\}|endinput\b).*)"
    r"|(?P<false>\\if(?:false\b(?!\s*\})|\s*0\s))"
    r"|(?P<other>\\newif\s*\\if[a-zA-Z@]*)|(?P<if>\\if(?!f\b|thenelse)[a-zA-Z@]*+(?!\{))"
    r"|(?P<else>\\else\b)|(?P<fi>\\fi\b)",
    re.DOTALL,
)


@lru_cache(32)  # the documents of a project share their preamble
def visible(text: str) -> str:
    r"""The text with comments, verbatim text and what `\iffalse` hides blanked out."""
    parts: list[str] = []
    position, depth = 0, 0  # of the conditionals that are open in hidden text
    for match in _UNSEEN.finditer(text):
        kind, was_hidden = match.lastgroup, depth > 0
        if kind == "false" or (kind == "if" and depth):
            depth += 1
        elif (kind == "fi" and depth) or (kind == "else" and depth == 1):
            depth -= 1
        before = text[position : match.start()]
        parts.append(blanked(before) if was_hidden else before)
        parts.append(blanked(match[0]) if was_hidden or depth or kind == "unseen" else match[0])
        position = match.end()
    return "".join(parts) + (blanked(text[position:]) if depth else text[position:])
