"""What a document is reduced to, whatever its format.

Lines and offsets rise through the whole document, across its files and cells.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from derivations.documents.sources.tokens import Token


@dataclass(frozen=True)
class Formula:
    """LaTeX that starts on `line`, with the prose that separates it from its neighbours.

    `tokens` has the macros written out. If that could not be done, `error` says why.
    """

    line: int
    latex: str
    displayed: bool = True
    before: str = ""
    after: str = ""
    tokens: tuple[Token, ...] = ()
    error: str = ""
    label: str = ""  # one that Markdown writes outside the maths; a \label stays in the tokens

    @property
    def last_line(self) -> int:
        return self.line + self.latex.count("\n")


@dataclass(frozen=True)
class Comment:
    """What follows `chalkproof:` in a comment: a keyword, and perhaps a formula of its own."""

    line: int
    text: str
    keyword: str = "declare"
    formula: Formula | None = None


@dataclass(frozen=True)
class Heading:
    """The start of a section. A lower level is a larger section, and a slide has level 9."""

    line: int
    level: int = 1


@dataclass(frozen=True)
class Begin:
    """The start of a theorem, proof, definition, assumption, example, remark or algorithm."""

    line: int
    kind: str


@dataclass(frozen=True)
class End:
    """Each `Begin` has one, and the pairs nest."""

    line: int
    kind: str


Piece: TypeAlias = Formula | Comment | Heading | Begin | End
