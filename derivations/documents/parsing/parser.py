"""Runs the grammar on tidy tokens."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

import lark

from derivations.documents import limits
from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import vocabulary as v
from derivations.documents.parsing.bars import EVALUATED_AT
from derivations.documents.parsing.builder import Builder
from derivations.documents.parsing.syntax import Syntax
from derivations.documents.parsing.tidy import PRETRANSPOSE
from derivations.documents.parsing.words import is_name, is_prose
from derivations.documents.sources.tokens import Token

_TABLES = (r"\matrix", r"\vmatrix", r"\cases")
_ENDS_A_CELL = ("&", "\\\\", r"\end")
_TERMINALS = {
    "_": "_LOWER",
    "^": "_UPPER",
    "'": "_PRIME",
    "!": "_BANG",
    "{": "_LBRACE",
    "}": "_RBRACE",
    "&": "_CELL",
    "\\\\": "_NEWLINE",
    PRETRANSPOSE: "_PRETRANSPOSE",
    EVALUATED_AT: "_AT",
    **{f"\\{name}": f"_{name.upper()}" for name in ("dots", "frac", "binom", "sqrt")},
    **{f"\\{name}": f"_{name.upper()}" for name in ("matrix", "vmatrix", "cases", "end")},
    **dict.fromkeys([",", ";", r"\mid", r"\land", r"\lor"], "SEPARATOR"),
    **dict.fromkeys(v.OPERATORS, "OPERATOR"),
    **dict.fromkeys(v.SIGNS, "SIGN"),
    **dict.fromkeys(v.TIMES, "TIMES"),
    **dict.fromkeys(v.RELATIONS, "RELATION"),
    **dict.fromkeys(v.BRACKETS, "OPENING"),
    **dict.fromkeys(v.BRACKETS.values(), "CLOSING"),
}


def parse(tokens: list[Token]) -> Syntax:
    """The syntax of all the tokens. Raises `UnreadableError` rather than drop any."""
    try:
        tree: Any = _parser().parse(_without_layout(tokens))
    except lark.UnexpectedToken as error:
        if error.token.type == "$END":
            raise UnreadableError("a side is incomplete, or a bracket is never closed") from None
        raise UnreadableError(f"{error.token} is not expected where it stands") from None
    return tree


@cache
def _parser() -> lark.Lark:
    return lark.Lark.open(
        "grammar.lark", rel_to=__file__, parser="lalr", lexer=_Lexer, transformer=Builder()
    )


class _Lexer(lark.lexer.Lexer):
    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, texts: list[str]) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token(_terminal(text), text) for text in texts)


def _terminal(text: str) -> str:
    if text in _TERMINALS:
        return _TERMINALS[text]
    if text.isascii() and text[-1].isdigit() and text[0] != "#":
        if len(text) > limits.DIGITS:
            raise UnreadableError(f"a number is longer than the limit of {limits.DIGITS} digits")
        return "NUMBER"
    if is_prose(text):
        return "PROSE"
    if is_name(text):
        return "NAME"
    raise UnreadableError(f"{text} is not notation that is known")


def _without_layout(tokens: list[Token]) -> list[str]:
    """Drop line breaks and alignment marks, except where they lay out a matrix or cases."""
    texts: list[str] = []
    tables: list[str] = []
    for text in (token.text for token in tokens if token.text != r"\quad"):
        if text not in _ENDS_A_CELL:
            texts.append(text)
            tables += [text] if text in _TABLES else []
        elif tables:
            _end_cell(texts, text, tables.pop() if text == r"\end" else tables[-1])
    return texts


def _end_cell(texts: list[str], mark: str, table: str) -> None:
    while texts[-1] in (",", ";", "."):
        texts.pop()
    if texts[-1] in ("&", "\\\\", *_TABLES):
        if table != r"\cases" and "&" in (mark, texts[-1]):
            texts.append("0")  # a blank entry of a matrix
        elif mark == "&":
            return
        elif texts[-1] not in _TABLES:
            texts.pop()
    texts.append(mark)
