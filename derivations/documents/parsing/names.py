r"""Names have one spelling: bold is outermost, as in `\mathbf{\hat{y}}`, and primes come last."""

from __future__ import annotations

import re

from derivations.documents.parsing.vocabulary import GREEK

_BOLD = re.compile(r"\\mathbf\{(.*)\}((?:'|\^\{[^{}]*\})*)")
_LETTER = re.compile(r"(\\[a-zA-Z]+|[a-zA-Z])(?=\}*(?:'|\^|$))")
_INDEX_LETTER = re.compile(r"([a-z]|\\ell)'*")
_MARKS = re.compile(r"(.*?)((?:'|\^\{[^{}]*\})*)$", re.DOTALL)


def is_bold(name: str) -> bool:
    return name.startswith(r"\mathbf{")


def is_word(name: str) -> bool:
    return name.startswith(r"\mathrm{")


def word_in(name: str) -> str:
    return name.removeprefix(r"\mathrm{").removesuffix("}")


def is_index_letter(name: str) -> bool:
    return bool(_INDEX_LETTER.fullmatch(name))


def light(name: str) -> str:
    """The name without its bold."""
    match = _BOLD.fullmatch(name)
    return match[1] + match[2] if match else name


def bold(name: str) -> str:
    return _MARKS.sub(r"\\mathbf{\1}\2", light(name), count=1)


def weights(name: str) -> tuple[str, str]:
    """The name as it is written, and then in the other weight."""
    return name, light(name) if is_bold(name) else bold(name)


def letter(name: str) -> str:
    """The letter under the fonts and accents."""
    match = None if is_word(name) else _LETTER.search(name)
    return match[1] if match else ""


def is_capital(name: str) -> bool:
    return letter(name).lstrip("\\")[:1].isupper()


def other_case(name: str) -> str:
    r"""`X` for `x` and `x` for `X`; `\Theta` for `\theta`."""
    old = letter(name)
    new = old.swapcase() if len(old) == 1 else "\\" + old[1:2].swapcase() + old[2:]
    if len(old) != 1 and new not in GREEK:
        return name
    return _LETTER.sub(lambda _: new, name, count=1)
