"""Splits LaTeX into tokens, as TeX does, and keeps the place of each."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from derivations.documents import limits
from derivations.documents.errors import UnreadableError

_TOKEN = re.compile(r"%[^\n]*|\\[a-zA-Z]+|\\.|\.\.+|:=|=:|=>|[<>!=]=|#\d|\s+|.", re.DOTALL)
_UNICODE = {"²": "^2", "³": "^3", "ᵀ": r"^\top ", "ℝ": r"\mathbb{R}", "ℓ": r"\ell ", "\u200b": ""}
_GREEK = frozenset("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ")
BLANK = "\0"  # stands in for each character that is left out, so that the others keep their places


class Token(NamedTuple):
    """`start` and `end` are offsets in the document. A macro's body has those of its use."""

    text: str
    line: int
    start: int = 0
    end: int = 0
    in_macro: bool = False


def tokenize(
    latex: str, line: int = 1, start: int = 0, escapes: Mapping[str, str] | None = None
) -> list[Token]:
    """The tokens of LaTeX that begins at `start`. Each of the `escapes` is read as its value."""
    tokens: list[Token] = []
    plain, offsets = _respelled(latex, escapes or {})
    for match in _TOKEN.finditer(plain):
        if not match[0].startswith("%"):
            first, last = offsets[match.start()], offsets[match.end() - 1]
            tokens.append(Token(_plain(match[0]), line, start + first[0], start + last[1]))
        line += match[0].count("\n")
        require_short(len(tokens))
    return tokens


def _respelled(latex: str, escapes: Mapping[str, str]) -> tuple[str, list[tuple[int, int]]]:
    """The text in its usual spelling, and the span that each of its characters came from."""
    spellings = {BLANK: "", **_UNICODE, **escapes}
    units = "|".join([*map(re.escape, escapes), "(?s:.)[\u0300-\u036f\u3099\u309a]*"])
    parts, offsets = [], []
    for unit in re.finditer(units, latex):
        parts.append(spellings.get(unit[0], unicodedata.normalize("NFKC", unit[0])))
        offsets += [unit.span()] * len(parts[-1])
    return "".join(parts), offsets


def require_short(length: int) -> None:
    if length > limits.FORMULA_TOKENS:
        raise UnreadableError(f"it is longer than the limit of {limits.FORMULA_TOKENS:,} tokens")


def _plain(text: str) -> str:
    if text[-1].isspace():
        return "\\ " if text[0] == "\\" else " "
    if text.startswith("..."):
        return "..."
    if text in _GREEK:
        name = unicodedata.name(text).split()[-1].lower().replace("lamda", "lambda")
        return "\\" + (name.capitalize() if text.isupper() else name)
    return text


def joined(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens)


class Stream:
    """Tokens to be taken from the front, singly or as the arguments of a command."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._reversed = list(reversed(tokens))
        self.end = 0  # the furthest offset that has been taken

    def __len__(self) -> int:
        return len(self._reversed)

    def __iter__(self) -> Iterator[Token]:
        while self._reversed:
            self.end = max(self.end, self._reversed[-1].end)
            yield self._reversed.pop()

    def push(self, tokens: list[Token]) -> None:
        self._reversed += reversed(tokens)

    def peek(self) -> str:
        """The next token that is not a space."""
        return next((token.text for token in reversed(self._reversed) if token.text != " "), "")

    def peek_group(self) -> str:
        """The short name that comes next, with its braces."""
        name, brace, _ = joined(self._reversed[:-40:-1]).partition("}")
        return name.lstrip() + brace

    def take(self) -> Token:
        for token in self:
            if token.text != " ":
                return token
        raise UnreadableError("it ends where an argument is expected")

    def skip(self, text: str) -> bool:
        """Take the next token if it is `text`."""
        return self.peek() == text and bool(self.take())

    def argument(self) -> list[Token]:
        """One token, or what a pair of braces holds."""
        return self.until("}", "{") if self.skip("{") else [self.take()]

    def option(self) -> list[Token] | None:
        """What a pair of square brackets holds, if one comes next."""
        return self.until("]", "[") if self.skip("[") else None

    def until(self, closing: str, opening: str) -> list[Token]:
        inside: list[Token] = []
        depth = 1
        for token in self:
            depth += (token.text == opening) - (token.text == closing)
            if depth == 0:
                return inside
            require_shallow(depth)
            inside.append(token)
        raise UnreadableError(f"{opening} is never closed")


def require_shallow(depth: int) -> None:
    if depth > limits.NESTING:
        raise UnreadableError(f"it is nested more deeply than the limit of {limits.NESTING}")
