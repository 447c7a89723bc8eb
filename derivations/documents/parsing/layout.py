"""Commands that only size, space or label a formula."""

from __future__ import annotations

import re

from derivations.documents.parsing import vocabulary as v
from derivations.documents.sources.tokens import Stream, Token, joined

_LENGTH = re.compile(r"[-\d. ]+(pt|ex|em|mm|cm|mu)")
_KERNS = v.commands("kern mkern mskip hskip")


def without_layout(token: Token, stream: Stream) -> list[Token] | None:
    """What is left of a layout command and its arguments; None if the token is not one."""
    text, gap = token.text, [Token(r"\quad", token.line)]
    if text in v.SIZING:
        return _delimiter(token, stream)
    if text in v.SILENT_WITH_ARGUMENT or text == r"\hspace":
        stream.skip("*")
        is_backward = joined(stream.argument()).startswith("-")
        return gap if text == r"\hspace" and not is_backward else []
    if text in _KERNS:
        length = ""
        while not _LENGTH.fullmatch(length):
            length += joined(stream.argument())
        return []
    if text in v.SPACES:  # several together part two formulas, as \quad does
        is_wide = stream.peek() in v.SPACES
        while stream.peek() in v.SPACES:
            stream.take()
        return gap if is_wide else []
    if text == "\\\\" and (option := stream.option()) and not _LENGTH.fullmatch(joined(option)):
        stream.push([Token("[", token.line), *option, Token("]", token.line)])
    return [] if text in v.SILENT else None


def _delimiter(sizing: Token, stream: Stream) -> list[Token]:
    if stream.skip("."):
        return _evaluated(sizing, stream) if sizing.text == r"\left" else []
    side = {r"\left": "l", r"\right": "r"}.get(sizing.text, sizing.text[-1])
    for written, name in {"|": "vert", r"\|": "Vert", "<": "angle", ">": "angle"}.items():
        if side in "lr" and stream.skip(written):
            return [Token(f"\\{side}{name}", sizing.line)]
    return [Token(r"\mid", sizing.line)] if side == "e" and stream.skip("|") else []


def _evaluated(left: Token, stream: Stream) -> list[Token]:
    r"""`\left. … \right|_{x=0}` is a bracket. Any other `\left.` shows nothing."""
    inside = stream.until(r"\right", r"\left")
    if stream.peek() == "|":
        stream.push([Token("(", left.line), *inside, Token(")", left.line)])
    else:
        stream.push([*inside, Token(r"\right", left.line)])
    return []


def opens_cases(stream: Stream) -> bool:
    r"""Whether `\right.` comes next, as it does after cases that are built from an array."""
    if stream.peek() != r"\right":
        return False
    right = stream.take()
    found = stream.peek() == "."
    stream.push([right])
    return found
