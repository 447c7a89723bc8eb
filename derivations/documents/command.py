"""The `check` command. Its imports wait until it runs, so that `--help` is quick."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from derivations.documents.errors import FileError

if TYPE_CHECKING:
    from derivations.documents.findings import Report


class CheckFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    SARIF = "sarif"


def check(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", readable=False, help="Markdown, .tex or .ipynb files, or folders."
        ),
    ],
    format: Annotated[CheckFormat, typer.Option(help="The form of the report.")] = CheckFormat.TEXT,
    strict: Annotated[
        bool,
        typer.Option(
            "--strict", help="Also fail on an unchecked claim, or if there are none to check."
        ),
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="List every claim, and how it was read.")
    ] = False,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="FILE", readable=False, help="Fail only on what is not in this file."),
    ] = None,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Write what fails now to that file.")
    ] = False,
) -> None:
    """Check the maths in documents. The exit status is 1 if a claim is refuted."""
    from derivations.documents.reports import formats, text
    from derivations.documents.reports.baseline import Baseline

    if update_baseline and not baseline:
        raise typer.BadParameter("--update-baseline needs --baseline FILE")
    reports: Iterable[Report] = _checked(paths)
    with _refusing(baseline):
        known = Baseline(baseline, may_be_new=update_baseline) if baseline else None
        if known and update_baseline:
            known.update(reports := list(reports), strict=strict)
    whole: list[Report] = []
    new: list[Report] = []
    for report in reports:
        whole.append(report)
        new.append(known.new_in(report) if known else report)
        if report.error:
            _complain(report.path, report.error)
        if format in (CheckFormat.TEXT, CheckFormat.GITHUB):
            lines = text.text_lines if format == CheckFormat.TEXT else formats.github_lines
            for line in lines(new[-1], strict=strict, verbose=verbose):
                typer.echo(line)
    if format == CheckFormat.JSON:
        typer.echo(formats.as_json(whole))
    elif format == CheckFormat.SARIF:
        typer.echo(formats.as_sarif(new, strict=strict, verbose=verbose))
    is_vacuous = strict and not any(report.settled for report in whole)
    summary = text.summary(whole) + " Nothing was checked, so --strict fails." * is_vacuous
    if known:
        summary += f" The baseline holds {known.matched:,} of these."
    typer.echo(summary, err=format in (CheckFormat.JSON, CheckFormat.SARIF))
    if any(report.error for report in whole):
        raise typer.Exit(2)
    raise typer.Exit(int(is_vacuous or any(report.failures(strict=strict) for report in new)))


def _complain(path: Path | None, cause: object) -> None:
    from derivations.documents.reports.excerpts import printable

    typer.echo(printable(f"Error: {path}: {cause}"), err=True)


@contextmanager
def _refusing(path: Path | None) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        _complain(path, error)
        raise typer.Exit(2) from error


def _checked(paths: list[Path]) -> Iterator[Report]:
    """The reports, with a count on a terminal while the next one is awaited."""
    from derivations.documents.checker import check_jobs
    from derivations.documents.sources.projects import plan

    jobs, finished = plan(paths), 0

    def show(status: str) -> None:
        if sys.stderr.isatty():
            typer.echo(f"\r{status:<60}\r", err=True, nl=False)

    def progress(done: int = 0, total: int = 0) -> None:
        formulas = f", formula {done:,} of {total:,}" if total else ""
        show(f"Checking document {finished + 1:,} of {len(jobs):,}{formulas}")

    reports = check_jobs(jobs, progress)
    for finished in range(len(jobs)):  # noqa: B007 (`progress` reads it)
        progress()
        report = next(reports)
        show("")
        yield report
    reports.close()
