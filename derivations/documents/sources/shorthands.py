r"""Tells when a macro in running text stands for maths, as `\beq … \eeq` and `\eq{…}` do."""

from __future__ import annotations

import re
from collections.abc import Callable

from derivations.documents.errors import UnreadableError
from derivations.documents.sources.macros import Macros
from derivations.documents.sources.tex import BLANK_LINE, MATHS_ENVIRONMENT

ENVIRONMENT = re.compile(r"\s*\\(begin|end)\{([^{}]*)\}")
WHOLE_FORMULA = re.compile(
    rf"[\s{{]*(?:\\begin\{{{MATHS_ENVIRONMENT}\}}|\\\[|\$\$"
    r"|(?P<inline>(?:\$[^$]*\$|\\\((?:(?!\\\)).)*\\\))(?:[\s}]|\\xspace)*\Z|\\ensuremath))"
)
_DELIMITER = re.compile(
    rf"\\\\|(\\begin\{{{MATHS_ENVIRONMENT}\}}|\\\[)|(\\end\{{{MATHS_ENVIRONMENT}\}}|\\\])"
)
_COMMAND = re.compile(rf"\\(?:begin|end)\{{[^{{}}\n]*\}}|\\[a-zA-Z]+|\\.|({BLANK_LINE})")
_DEEPEST = 4


def outline(name: str, macros: Macros) -> str:
    """What a command stands for, with `#1` and so on for its arguments."""
    macro = macros.known.get(name)
    if macro is None or name == r"\ensuremath":
        return name
    if WHOLE_FORMULA.match(macro.body):
        return macro.body
    try:
        return "".join(token.text for token in macros.expand(macro.tokens))
    except UnreadableError:
        return macro.body


def depth(latex: str) -> int:
    """How many more displays it opens than it closes."""
    return sum(bool(opens) - bool(closes) for opens, closes in _DELIMITER.findall(latex))


def end_of_maths(text: str, start: int, outline_of: Callable[[str], str]) -> int | None:
    """Where the display that opens at `start` ends. As in TeX, it must end in its paragraph."""
    level = 0
    for command in _COMMAND.finditer(text, start):
        level += depth(outline_of(command[0]))
        if command[1] or level > _DEEPEST:
            return None
        if level <= 0:
            return command.end()
    return None
