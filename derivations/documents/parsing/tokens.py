"""Splits LaTeX into tokens, as TeX does, and keeps the line of each."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from derivations.documents import limits
from derivations.documents.errors import UnreadableError
from derivations.documents.parsing.vocabulary import GREEK

_TOKEN = re.compile(r"%[^\n]*|\\[a-zA-Z]+|\\.|\.\.\.+|:=|=:|=>|[<>!=]=|#\d|\s+|.", re.DOTALL)
_UNICODE = {"²": "^2", "³": "^3", "ᵀ": r"^\top ", "ℝ": r"\mathbb{R}", "ℓ": r"\ell ", "\u200b": ""}


class Token(NamedTuple):
    text: str
    line: int


def tokenize(latex: str, line: int = 1) -> list[Token]:
    tokens: list[Token] = []
    latex = unicodedata.normalize("NFKC", latex.translate(str.maketrans(_UNICODE)))
    for match in _TOKEN.finditer(latex):
        if not match[0].startswith("%"):
            tokens.append(Token(_plain(match[0]), line))
        line += match[0].count("\n")
        require_short(len(tokens))
    return tokens


def require_short(length: int) -> None:
    if length > limits.FORMULA_TOKENS:
        raise UnreadableError(f"it is longer than the limit of {limits.FORMULA_TOKENS:,} tokens")


def _plain(text: str) -> str:
    if text[-1].isspace():
        return "\\ " if text[0] == "\\" else " "
    if text.startswith("..."):
        return "..."
    if len(text) == 1 and (name := unicodedata.name(text, "")).startswith("GREEK"):
        letter = name.split()[-1].lower().replace("lamda", "lambda")
        command = "\\" + (letter.capitalize() if "CAPITAL" in name else letter)
        return command if command in GREEK else text
    return text


def joined(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens)


class Stream:
    """Tokens to be taken from the front, singly or as the arguments of a command."""

    def __init__(self, tokens: list[Token]) -> None:
        self._reversed = tokens[::-1]

    def __len__(self) -> int:
        return len(self._reversed)

    def __iter__(self) -> Iterator[Token]:
        while self._reversed:
            yield self._reversed.pop()

    def push(self, tokens: list[Token]) -> None:
        self._reversed += reversed(tokens)

    def peek(self) -> str:
        """The next token that is not a space."""
        return next((token.text for token in reversed(self._reversed) if token.text != " "), "")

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
