"""Reports as text, JSON and GitHub annotations. Whatever a document holds stays plain text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from derivations.documents.findings import Finding, Place, Report
from derivations.engine.verdicts import Verdict

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_LINE = 400
_VERDICTS = (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED, Verdict.UNCHECKED)


def printable(text: object) -> str:
    """One line, with nothing in it that a terminal or a CI runner would obey."""
    line = _CONTROLS.sub(" ", str(text)).replace("##[", "## [")
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + " …"


def explanation(finding: Finding, *, verbose: bool = False) -> list[str]:
    judgement = finding.judgement
    parts = {
        "read as: ": judgement.reading if verbose else "",
        "": judgement.detail,
        "counterexample: ": judgement.counterexample,
        "it is provable if you ": judgement.suggestion,
        "to settle it, put before it: ": judgement.remedy,
    }
    return [printable(f"{label}{text}") for label, text in parts.items() if text]


def finding_lines(report: Report, finding: Finding, *, verbose: bool = False) -> list[str]:
    cell = f" (cell {finding.cell})" if finding.cell else ""
    title = f"{_location(finding.place)}{cell}: {finding.judgement.verdict}: "
    return [
        title + printable(finding.claim),
        *(f"    {line}" for line in explanation(finding, verbose=verbose)),
    ]


def text_lines(report: Report, *, verbose: bool) -> list[str]:
    """What is refuted or unchecked; with `verbose`, how every statement was read."""
    shown = report.findings if verbose else report.failures(strict=True)
    blocks = [(one.line, finding_lines(report, one, verbose=verbose)) for one in shown]
    for note in report.notes if verbose else ():
        blocks.append(
            (note.line, [f"{_location(note.place)}: {note.role}: {printable(note.text)}"])
        )
    return [line for _, lines in sorted(blocks, key=lambda block: block[0]) for line in lines]


def _location(place: Place) -> str:
    # A runner takes a line that starts with two colons as a command.
    path, line = printable(place.path), place.line
    return f"{'./' * path.lstrip().startswith('::')}{path}:{line}"


def github_lines(report: Report, *, strict: bool) -> Iterator[str]:
    """GitHub's workflow commands. An unchecked claim is a warning, or an error if `strict`."""
    file = _escaped(printable(report.path.as_posix())).replace(":", "%3A").replace(",", "%2C")
    if report.error:
        yield f"::error file={file},title=unreadable::{_escaped(printable(report.error))}"
    for finding in report.failures(strict=True):
        verdict = finding.judgement.verdict
        level = "error" if strict or verdict == Verdict.REFUTED else "warning"
        message = _escaped("\n".join([printable(finding.claim), *explanation(finding)]))
        yield f"::{level} file={file},line={finding.line},title={verdict}::{message}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")


def as_json(reports: Sequence[Report]) -> str:
    records = [_record(report, finding) for report in reports for finding in report.findings]
    return json.dumps(records, indent=2)


def _record(report: Report, finding: Finding) -> dict[str, Any]:
    judgement = {key: value or None for key, value in asdict(finding.judgement).items()}
    del judgement["fix"], judgement["rule"]
    place = {"path": str(finding.place.path), "line": finding.line, "cell": finding.cell}
    return place | {"claim": finding.claim} | judgement


def summary(reports: Sequence[Report]) -> str:
    read = [report for report in reports if not report.error]
    formulas = sum(report.formulas for report in read)
    counts = {verdict: sum(report.count(verdict) for report in read) for verdict in _VERDICTS}
    if any(counts.values()):
        found = _counted(sum(counts.values()), "claim")
    else:
        found = f"No claims among {_counted(formulas, 'formula')}" if formulas else "No maths found"
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items())
    line = f"{found} in {_counted(len(read), 'file')}: {tally}."
    failed = len(reports) - len(read)
    return f"{line} {_counted(failed, 'file')} could not be read." if failed else line


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
