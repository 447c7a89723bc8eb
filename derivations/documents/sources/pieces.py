"""What a document is reduced to, whatever its format."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Formula:
    """LaTeX that starts on `line`, with the prose that separates it from its neighbours."""

    line: int
    latex: str
    displayed: bool = True
    before: str = ""
    after: str = ""

    @property
    def last_line(self) -> int:
        return self.line + self.latex.count("\n")


@dataclass(frozen=True)
class Comment:
    """What follows `chalkproof:` in a comment."""

    line: int
    text: str


@dataclass(frozen=True)
class Heading:
    line: int


@dataclass(frozen=True)
class Preamble:
    """Macro definitions that stand outside any formula."""

    line: int
    latex: str


Piece: TypeAlias = Formula | Comment | Heading | Preamble
