"""A page's Markdown as paragraphs, each with its formulas and the marks that bear on them."""

import re
import textwrap
from dataclasses import dataclass
from typing import Self

from math_core import LatexError

from numerics.typesetting.markup import mathml

from .mathml import Formula, parsed

#: A comment in the form that `chalkproof check` reads.
MARK = re.compile(r"<!-- chalkproof: (?P<order>\w+)(?P<rest>.*?)-->\s*", re.DOTALL)
#: Each way in which Arithmatex lets a formula be written. Prices, as in $5 and $6, are not one.
_MATHS = "|".join(
    [
        r"\$\$(?P<display>.+?)\$\$",
        r"(?<!\\)\$(?!\s)(?P<inline>(\\.|[^\\$])+?)(?<!\s)\$",
        r"\\[(\[](?P<bracketed>.+?)\\[)\]]",
        r"(?P<environment>\\begin\{(?P<kind>[\w*]+)\}.+?\\end\{(?P=kind)\})",
    ]
)
#: Code, a computed value, a link's address, or a tag.
_NOT_PROSE = r"`[^`]*`|\{\{=.*?\}\}|(?<=\])\([^)]*\)|</?[a-z][^>]*>"
_TOKEN = re.compile(
    rf"{MARK.pattern}|{_NOT_PROSE}|<!--.*?-->|{_MATHS}|(?P<stop>[.?!](?!\S))", re.DOTALL
)


def paragraphs(page: str) -> list[str]:
    """The parts between blank lines. Each item of a list, and each row of a table, is its own."""
    parts = re.split(r"\n\s*\n|\n(?:-|\d+\.) |\n(?=\|)", f"\n{page}")
    return [part.strip() for part in parts if part.strip()]


@dataclass(frozen=True)
class Maths:
    """A formula in the prose. `order` is the keyword of the mark that bears on it, if any."""

    latex: str
    formula: Formula
    order: str

    @property
    def is_claim(self) -> bool:
        return self.formula.is_relation and self.order in ("", "claim")


@dataclass(frozen=True)
class Paragraph:
    """`words` is all that is neither maths nor code, and that no mark skips."""

    opening: str
    maths: list[Maths]
    words: str

    @classmethod
    def of(cls, text: str) -> Self:
        """A `skip` lasts to the end of its sentence. Any other mark is about the next formula."""
        maths, words, order, end = [], [], "", 0
        for token in _TOKEN.finditer(text):
            words += [text[end : token.start()]] * (order != "skip")
            end = token.end()
            ways = filter(None, token.group("display", "inline", "bracketed", "environment"))
            latex = " ".join(next(ways, "").split())
            if token["order"]:
                order = token["order"]
            elif latex:
                maths.append(Maths(latex, _typeset(latex), order))
            if token["stop"] or (latex and order != "skip"):
                order = ""
        words += [text[end:]] * (order != "skip")
        return cls(
            textwrap.shorten(MARK.sub("", text), 40, placeholder="…"), maths, " ".join(words)
        )


def _typeset(latex: str) -> Formula:
    try:
        return Formula.of(parsed(mathml(latex)))
    except LatexError:
        return Formula()  # it fails the build later, when the page's maths is set
