"""The reports for programs: JSON, GitHub's annotations, and SARIF."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import quote

from derivations.documents.findings import Finding, Report
from derivations.documents.reports.excerpts import printable
from derivations.documents.reports.text import explanation
from derivations.documents.sources.files import folders_around, real

_JSON_KEYS = ("verdict", "detail", "remedy", "counterexample", "suggestion", "reading")
_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_RULES = {
    "refuted": (
        "A claim is false",
        "Correct it. If it is a condition, mark it chalkproof: assume.",
    ),
    "unchecked": ("A claim could not be checked", "Settle it with a chalkproof: comment."),
    "unread": ("An included file could not be read", "Correct its name, or add the file."),
}


def as_json(reports: Sequence[Report]) -> str:
    return json.dumps([_record(one) for report in reports for one in report.findings], indent=2)


def _record(finding: Finding) -> dict[str, Any]:
    judgement = asdict(finding.judgement)
    place = {"path": str(finding.place.path), "line": finding.line, "cell": finding.cell}
    return place | {"claim": finding.claim} | {key: judgement[key] or None for key in _JSON_KEYS}


def github_lines(report: Report, *, strict: bool, verbose: bool) -> Iterator[str]:
    """GitHub's workflow commands."""
    if report.error:
        yield _command("error", report.path, "title=unreadable", printable(report.error))
    for one in report.listed(unchecked=strict or verbose):
        properties = f"line={one.line},title={one.kind}"
        yield _command(_level(one, strict), one.place.path, properties, _message(one))


def _command(level: str, path: Path, properties: str, message: str) -> str:
    file = re.sub("[%:,]", lambda mark: quote(mark[0]), printable(path.as_posix()))
    message = re.sub("[%\n]", lambda mark: quote(mark[0]), message)
    return f"::{level} file={file},{properties}::{message}"


def _level(finding: Finding, strict: bool) -> str:
    return "error" if finding.fails(strict=strict) else "warning"


def _message(finding: Finding) -> str:
    return "\n".join([printable(finding.claim), *explanation(finding)])


def as_sarif(reports: Sequence[Report], *, strict: bool, verbose: bool) -> str:
    """SARIF 2.1.0, with paths from the top of the repository, as code scanning wants them."""
    from importlib.metadata import version

    top = folders_around(Path.cwd() / "-")[-1]
    rules = [
        {
            "id": name,
            "shortDescription": {"text": meaning},
            "fullDescription": {"text": f"{meaning}. {advice}"},
            "help": {"text": advice},
        }
        for name, (meaning, advice) in _RULES.items()
    ]
    errors = [
        {
            "level": "error",
            "message": _sarif_text(report.error),
            "locations": [{"physicalLocation": {"artifactLocation": _artifact(report.path, top)}}],
        }
        for report in reports
        if report.error
    ]
    listed = (one for report in reports for one in report.listed(unchecked=strict or verbose))
    run = {
        "tool": {
            "driver": {"name": "chalkproof", "version": version("chalkproof"), "rules": rules}
        },
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": errors}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, top, strict) for finding in listed],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _result(finding: Finding, top: Path, strict: bool) -> dict[str, Any]:
    place, fix = finding.place, finding.judgement.fix
    artifact, region = _artifact(place.path, top), {"startLine": place.line}
    result: dict[str, Any] = {
        "ruleId": finding.kind,
        "level": _level(finding, strict),
        "message": _sarif_text(_message(finding)),
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
    }
    if not place.cell and (fix or finding.span):  # in a notebook, JSON's escapes move the columns
        *above, last = place.marked.split("\n")
        end = len(last) + (1 if above else place.column)
        region.update(startColumn=place.column, endLine=place.line + len(above), endColumn=end)
        if fix:
            edit = {"deletedRegion": region, "insertedContent": {"text": fix.replacement}}
            changes = [{"artifactLocation": artifact, "replacements": [edit]}]
            result["fixes"] = [{"artifactChanges": changes}]
    return result


def _artifact(path: Path, top: Path) -> dict[str, str]:
    if real(path).is_relative_to(top):
        return {"uri": quote(real(path).relative_to(top).as_posix(), errors="surrogateescape")}
    return {"uri": real(path).as_uri()}


def _sarif_text(text: str) -> dict[str, str]:
    """SARIF reads `[x](y)` as a link, and `{0}` as a placeholder. A space spoils both."""
    return {"text": re.sub(r"\{(?=\d+\})|\](?=\()", r"\g<0> ", text)}
