"""The findings that a project already knows of, so that only new ones fail."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from derivations.documents import limits
from derivations.documents.errors import FileError
from derivations.documents.findings import Finding, Report
from derivations.documents.sources.files import read_text, real

_VERSION = 1


class _Entry(NamedTuple):
    """It has no line, so it outlasts edits around it. Its path starts at the baseline's folder."""

    path: str
    kind: str
    claim: str


class Baseline:
    def __init__(self, path: Path, *, may_be_new: bool) -> None:
        """Raises `FileError` if the file is no baseline, which also keeps it from being lost."""
        self.path, self.matched = path, 0
        self._folder = real(path).parent
        self._entries: Counter[_Entry] = Counter()
        if os.path.exists(path):
            self._entries.update(_parsed(read_text(path, limits.NOTEBOOK_BYTES)))
        elif not may_be_new:
            raise FileError("there is no such baseline; write it with --update-baseline")

    def new_in(self, report: Report) -> Report:
        """The report without what is known. An entry excuses one finding, and not its copies."""
        new = []
        for finding in report.findings:
            entry = self._entry(finding)
            if self._entries[entry]:
                self._entries[entry] -= 1
                self.matched += 1
            else:
                new.append(finding)
        return replace(report, findings=new)

    def update(self, reports: Sequence[Report], *, strict: bool) -> None:
        """Record what fails now. What this run could not have found again is kept."""
        checked = {self._name(file) for report in reports for file in report.files}
        found = Counter(self._entry(one) for report in reports for one in report.findings)
        kept = Counter(
            entry
            for entry in self._entries.elements()
            if entry.path not in checked and os.path.exists(self._folder / entry.path)
        )
        failing = (one for report in reports for one in report.failures(strict=strict))
        self._entries = kept + (Counter(map(self._entry, failing)) | (found & self._entries))
        findings = [entry._asdict() for entry in sorted(self._entries.elements())]
        text = json.dumps({"version": _VERSION, "findings": findings}, indent=2)
        try:
            self.path.write_text(text + "\n", encoding="utf-8", newline="\n")
        except OSError as error:
            raise FileError(error.strerror) from error

    def _entry(self, finding: Finding) -> _Entry:
        return _Entry(self._name(finding.place.path), finding.kind, "".join(finding.claim.split()))

    def _name(self, file: Path) -> str:
        return Path(os.path.relpath(real(file), self._folder)).as_posix()


def _parsed(text: str) -> list[_Entry]:
    try:
        stored = json.loads(text)
        if stored["version"] != _VERSION:
            raise FileError(f"a baseline of version {stored['version']} needs a later Chalkproof")
        return [
            _Entry(*(str(entry[key]) for key in _Entry._fields)) for entry in stored["findings"]
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise FileError(f"not a baseline ({error!r})") from error
