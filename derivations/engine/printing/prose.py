"""Titles, reasons and labels are plain text with Unicode maths in it. This spells them in LaTeX."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby

from derivations.engine.printing.names import LETTERS, in_latex
from derivations.engine.printing.signs import SIGNS

_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot"}
_FONTS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT": "mathcal", "BOLD": "mathbf"}
_ESCAPES = {character: "\\" + character for character in "&%$#_{}"}
_ESCAPES |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}


def prose_in_latex(prose: str) -> str:
    """For the text of a document."""
    return "".join(rf"\ensuremath{{{run}}}" if is_maths else run for is_maths, run in _runs(prose))


def prose_in_formula(prose: str) -> str:
    """For a formula. No maths is nested in its text, which not every renderer could set."""
    return "".join(
        f"{{{run}}}" if is_maths else rf"\text{{{run}}}" for is_maths, run in _runs(prose)
    )


def _runs(prose: str) -> Iterator[tuple[bool, str]]:
    """The stretches of maths and of text, in turn."""
    symbols = re.findall(f".[{''.join(_ACCENTS)}]*", prose, re.DOTALL)
    for is_maths, run in groupby(symbols, lambda symbol: bool(_in_maths(symbol))):
        if is_maths:
            yield True, " ".join(map(_in_maths, run))
        else:
            yield False, "".join(_ESCAPES.get(character, character) for character in run)


def _in_maths(symbol: str) -> str:
    """A character with its accents, as a formula spells it. It is empty for ordinary text."""
    if len(symbol) > 1:
        return rf"\{_ACCENTS[symbol[-1]]}{{{_in_maths(symbol[:-1]) or _plain(symbol[:-1])}}}"
    if symbol in SIGNS:
        return "{}" * (symbol in "′″") + SIGNS[symbol]
    if symbol in LETTERS.values():
        return in_latex(symbol)
    kind = unicodedata.decomposition(symbol).partition(" ")[0]
    base = unicodedata.normalize("NFKC", symbol)
    if kind in ("<sub>", "<super>"):
        script = "".join(_in_maths(each) or _plain(each) for each in base)
        return f"{{}}{'_' if kind == '<sub>' else '^'}{{{script}}}"
    if kind == "<fraction>":
        return r"\frac{" + base.replace("⁄", "}{") + "}"
    if kind == "<font>":
        font = next((_FONTS[each] for each in _FONTS if each in unicodedata.name(symbol)), "mathit")
        return rf"\{font}{{{_in_maths(base) or base}}}"
    return ""


def _plain(character: str) -> str:
    is_variable = character.isascii() and character.isalnum()
    return character if is_variable else rf"\text{{{_ESCAPES.get(character, character)}}}"
