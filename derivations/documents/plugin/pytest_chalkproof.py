"""`pytest --chalkproof` collects documents as tests. Without the option, nothing is imported."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("chalkproof", "checking the maths in documents")
    group.addoption(
        "--chalkproof", action="store_true", help="collect Markdown, .tex and .ipynb files as tests"
    )
    group.addoption(
        "--chalkproof-strict", action="store_true", help="the same, and fail on unchecked claims"
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if not (parent.config.option.chalkproof or parent.config.option.chalkproof_strict):
        return None
    from derivations.documents.sources.files import is_document

    return DocumentFile.from_parent(parent, path=file_path) if is_document(file_path) else None


class DocumentFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield MathsItem.from_parent(self, name="maths")


class MathsItem(pytest.Item):
    """One test for a document. It is skipped, with the reason, if nothing in it was checked."""

    def runtest(self) -> None:
        from derivations.documents import reports
        from derivations.documents.checker import check_file

        report = check_file(self.path)
        failures = report.failures(strict=self.config.option.chalkproof_strict)
        lines = [line for finding in failures for line in reports.finding_lines(report, finding)]
        if report.error or failures:
            pytest.fail(
                report.error or "\n".join([*lines, reports.summary([report])]), pytrace=False
            )
        if not any(finding.judgement.holds for finding in report.findings):
            pytest.skip(reports.summary([report]))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"the maths in {self.path.name}"
