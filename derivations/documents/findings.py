"""What the checker has to say about a document."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from derivations.engine.verdicts import Counterexample, Verdict


@dataclass(frozen=True)
class Judgement:
    """A verdict and its grounds. `remedy` is the text of a comment that would settle it."""

    verdict: Verdict
    detail: str = ""
    remedy: str = ""
    counterexample: Counterexample | None = None
    suggestion: str = ""
    reading: str = ""

    @property
    def holds(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.TESTED)


def unchecked(detail: str, remedy: str = "skip") -> Judgement:
    return Judgement(Verdict.UNCHECKED, detail, remedy)


@dataclass(frozen=True)
class Finding:
    """The judgement on one link of a chain, or on a formula that could not be read."""

    line: int
    claim: str
    judgement: Judgement
    cell: int | None = None


@dataclass(frozen=True)
class Note:
    """How a statement that is no claim was taken: as a declaration or a definition, say."""

    line: int
    role: str
    text: str


@dataclass
class Report:
    """One file. `error` says why it could not be read, if it could not."""

    path: Path
    formulas: int = 0
    findings: list[Finding] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    error: str = ""

    def count(self, verdict: Verdict) -> int:
        return sum(finding.judgement.verdict == verdict for finding in self.findings)

    def failures(self, *, strict: bool) -> list[Finding]:
        failing = (Verdict.REFUTED, Verdict.UNCHECKED) if strict else (Verdict.REFUTED,)
        return [finding for finding in self.findings if finding.judgement.verdict in failing]
