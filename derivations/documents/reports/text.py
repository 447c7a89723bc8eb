"""The report for people."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.documents.findings import Finding, Place, Report, Verdict
from derivations.documents.reports.excerpts import excerpt, printable

_VERDICTS = (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED, Verdict.UNCHECKED)


def explanation(finding: Finding, *, verbose: bool = False) -> list[str]:
    judgement = finding.judgement
    parts = {
        "fix: ": judgement.suggestion,
        "read as: ": judgement.reading if verbose else "",
        "": judgement.detail,
        "counterexample: ": judgement.counterexample,
        "rule: ": judgement.rule if verbose else "",
        "to settle it, put before it: ": judgement.remedy,
    }
    return [printable(f"{label}{text}") for label, text in parts.items() if text]


def finding_lines(finding: Finding, *, verbose: bool = False) -> list[str]:
    lines = [
        f"{_location(finding.place, finding.line)}: {finding.kind}: {printable(finding.claim)}"
    ]
    if finding.judgement.verdict == Verdict.REFUTED:
        fix = finding.judgement.fix
        lines += excerpt(finding.place, fix.replacement if fix else None)
    return lines + [f"    {line}" for line in explanation(finding, verbose=verbose)]


def text_lines(report: Report, *, strict: bool, verbose: bool) -> list[str]:
    """What fails, file by file. With `verbose`, how every statement was read."""
    shown = report.findings if verbose else report.listed(unchecked=strict)
    blocks = [(one.place, finding_lines(one, verbose=verbose)) for one in shown]
    for note in report.notes if verbose else ():
        line = f"{_location(note.place, note.place.line)}: {note.role}: {printable(note.text)}"
        blocks.append((note.place, [line]))
    order = {file: number for number, file in enumerate(report.files)}
    blocks.sort(key=lambda block: (order.get(block[0].path, 0), block[0].line))
    return [line for _, lines in blocks for line in lines]


def _location(place: Place, line: int) -> str:
    # A runner takes a line that starts with two colons as a command.
    path, cell = printable(place.path), f" (cell {place.cell})" if place.cell else ""
    return f"{'./' * path.lstrip().startswith('::')}{path}:{line}{cell}"


def summary(reports: Sequence[Report]) -> str:
    formulas = sum(report.formulas for report in reports)
    counts = {verdict: sum(report.count(verdict) for report in reports) for verdict in _VERDICTS}
    if any(counts.values()):
        found = counted(sum(counts.values()), "claim")
    else:
        found = f"No claims among {counted(formulas, 'formula')}" if formulas else "No maths found"
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items())
    line = f"{found} in {counted(sum(len(report.files) for report in reports), 'file')}: {tally}."
    failed = sum(bool(report.error) for report in reports)
    failed += sum(one.is_inclusion for report in reports for one in report.findings)
    return f"{line} {counted(failed, 'file')} could not be read." if failed else line


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
