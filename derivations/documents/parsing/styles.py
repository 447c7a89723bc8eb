"""Fonts and accents, which become part of a name."""

from __future__ import annotations

from collections.abc import Iterator

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import names
from derivations.documents.parsing.vocabulary import ACCENTS
from derivations.documents.parsing.words import is_name
from derivations.documents.sources.tokens import Stream, Token


def styled(style: str, tokens: list[Token]) -> list[Token]:
    r"""The tokens with the style on each name, but not on its scripts: `\mathbf{x_i}`."""
    outside = {
        id(token) for token in unscripted(tokens) if is_name(token.text) or token.text == "1"
    }
    if style in ACCENTS and len(outside) != 1:
        raise UnreadableError(f"{style} stands over more than a name")
    return [_in_style(style, token) if id(token) in outside else token for token in tokens]


def unscripted(tokens: list[Token]) -> Iterator[Token]:
    stream = Stream(tokens)
    for token in stream:
        if token.text in ("^", "_"):
            stream.argument()
        else:
            yield token


def _in_style(style: str, token: Token) -> Token:
    name = token.text
    if names.is_word(name):
        return token
    inner = names.light(name) if style == r"\mathbf" else f"{style}{{{names.light(name)}}}"
    is_bold = style == r"\mathbf" or names.is_bold(name)
    return Token(names.bold(inner) if is_bold else inner, token.line)
