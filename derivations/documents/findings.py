"""What the checker has to say about a document."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from derivations.verdicts import Counterexample, Verdict


@dataclass(frozen=True)
class Fix:
    """Put `replacement` for the document's text from offset `start` to `end`."""

    start: int
    end: int
    replacement: str


@dataclass(frozen=True)
class Place:
    """A marked part of a file, with what stands `before` and `after` it on its lines."""

    path: Path
    line: int
    cell: int | None = None
    column: int = 1
    before: str = ""
    marked: str = ""
    after: str = ""


_NOWHERE = Place(Path(), 0)


@dataclass(frozen=True)
class Judgement:
    """A verdict and its grounds. `remedy` is the text of a comment that would settle it."""

    verdict: Verdict
    detail: str = ""
    remedy: str = ""
    counterexample: Counterexample | None = None
    suggestion: str = ""
    reading: str = ""
    fix: Fix | None = None
    rule: str = ""  # the rule that made it a claim, or left it unchecked

    @property
    def holds(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)


def unchecked(detail: str, remedy: str = "skip") -> Judgement:
    return Judgement(Verdict.UNCHECKED, detail, remedy)


@dataclass(frozen=True)
class Finding:
    """The judgement on one link of a chain, or on a formula that could not be read.

    `span` is the text to mark if there is no fix. The checker adds `place`: where the file has it.
    """

    line: int
    claim: str
    judgement: Judgement
    span: tuple[int, int] | None = None
    place: Place = _NOWHERE
    is_inclusion: bool = False  # it is about an included file that could not be read

    @property
    def cell(self) -> int | None:
        return self.place.cell

    @property
    def kind(self) -> str:
        return "unread" if self.is_inclusion else str(self.judgement.verdict)

    def fails(self, *, strict: bool) -> bool:
        verdict = self.judgement.verdict
        return verdict == Verdict.REFUTED or (strict and verdict == Verdict.UNCHECKED)


@dataclass(frozen=True)
class Note:
    """How a statement that is no claim was taken: as a declaration or a definition, say."""

    line: int
    role: str
    text: str
    place: Place = _NOWHERE


@dataclass
class Report:
    """One document, with the `files` that were read for it. `error` says why there are none."""

    path: Path
    formulas: int = 0
    findings: list[Finding] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    error: str = ""
    files: list[Path] = field(default_factory=list)

    def count(self, verdict: Verdict) -> int:
        return sum(finding.kind == verdict for finding in self.findings)

    @property
    def settled(self) -> int:
        return sum(finding.judgement.verdict != Verdict.UNCHECKED for finding in self.findings)

    def failures(self, *, strict: bool) -> list[Finding]:
        return [finding for finding in self.findings if finding.fails(strict=strict)]

    def listed(self, *, unchecked: bool) -> list[Finding]:
        """What to show: the refuted claims and unread files, and perhaps the unchecked claims."""
        return [one for one in self.findings if one.is_inclusion or one.fails(strict=unchecked)]
