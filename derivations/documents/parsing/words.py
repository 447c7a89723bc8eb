r"""Tells a word that is a name, as in `\text{loss} = …`, from prose inside a formula."""

from __future__ import annotations

import re
from itertools import groupby

from derivations.documents.parsing import vocabulary as v
from derivations.documents.sources.tokens import Token, joined

_CONNECTIVES = re.compile(
    r"(?i)if|iff|for|and|or|where|when|with|else|otherwise|s\.?t\.?|then|so|since|by|as|i\.e\."
    r"|let|but|thus|hence|minimi[sz]e|maximi[sz]e|subjectto|forall"
)
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_NAME = re.compile(r"[a-zA-Z]|\\(?!text\{)[a-z]+\{.*\}", re.DOTALL)
_ENDS_IN_FUNCTION = re.compile(
    rf"([a-zA-Z]?)({'|'.join(v.BARE_FUNCTIONS.split())})|(.?)(log|ln)(.)"
)
_LOOKS_LIKE_A_WORD = re.compile(
    r"(?=.*[aeiouAEIOU].)(?=.*[e-hl-t].*[e-hl-t]|[A-Z])[A-Za-z][a-z]{3,}"
)


def is_name(text: str) -> bool:
    return text in v.LETTERS or bool(_NAME.fullmatch(text))


def is_prose(text: str) -> bool:
    return text.startswith(r"\text{")


def word(letters: str) -> str:
    """The token for a word: an operator if it names one, or else a name."""
    command = v.SYNONYMS.get("\\" + letters, "\\" + letters)
    if command in v.OPERATORS:
        return command
    return letters if len(letters) == 1 else f"\\mathrm{{{letters}}}"


def as_word(text: str) -> str:
    """In a script, prose is a label."""
    return (
        word(re.sub(r"\W", "", text.removeprefix(r"\text")) or "text") if is_prose(text) else text
    )


def text_token(inside: list[Token], line: int) -> list[Token]:
    text = joined(inside).replace("\\_", "_").replace("\\ ", " ").strip()
    is_padded = joined(inside).endswith(" ") and joined(inside)[0] != " " and word(text)[1:] != text
    if _WORD.fullmatch(text) and not is_padded and not _CONNECTIVES.fullmatch(text):
        return [Token(word(text), line)]
    return [Token(f"\\text{{{text}}}", line)] if text.strip(",.;") else []


def _spelled_out(letters: str) -> list[str]:
    """The tokens in a run of letters: `ylog` is y and a logarithm, and `xw` is a product."""
    if match := _ENDS_IN_FUNCTION.fullmatch(letters):
        return [word(part) for part in match.groups() if part]
    if len(letters) > 1 and _CONNECTIVES.fullmatch(letters) and letters not in ("st", "by", "as"):
        return [f"\\text{{{letters}}}"]
    if letters in v.BARE_NAMES.split() or _LOOKS_LIKE_A_WORD.fullmatch(letters):
        return [word(letters)]
    return list(letters)


def merged(tokens: list[Token]) -> list[Token]:
    """Join digits into numbers and letters into known words, and drop the spaces."""
    result: list[Token] = []
    for kind, grouped in groupby(tokens, _kind_of_character):
        run = list(grouped)
        if kind == "digit":
            parts = re.findall(r"\d*\.?\d+|\.", joined(run))
            result += [Token(part, run[0].line) for part in parts]
        elif kind == "letter":
            result += [Token(part, run[0].line) for part in _spelled_out(joined(run))]
        elif kind == "prose":
            result += text_token(run, run[0].line)
        else:
            result += [token for token in run if token.text != " "]
    return result


def _kind_of_character(token: Token) -> str:
    text = token.text
    if text.isascii() and (text.isdigit() or text == "."):
        return "digit"
    if len(text) == 1 and text.isalpha():
        return "letter" if text.isascii() else "prose"
    return ""
