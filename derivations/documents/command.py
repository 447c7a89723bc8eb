"""The `check` command. Its imports wait until it runs, so that `--help` is quick."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from derivations.documents.findings import Report


class CheckFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


def check(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", readable=False, help="Markdown, .tex or .ipynb files, or folders."
        ),
    ],
    format: Annotated[CheckFormat, typer.Option(help="The form of the report.")] = CheckFormat.TEXT,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on unchecked claims too.")] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Show how each formula was read.")
    ] = False,
) -> None:
    """Check the maths in documents. The exit status is 1 if a claim is refuted."""
    from derivations.documents import reports
    from derivations.documents.sources.projects import plan

    done: list[Report] = []
    for path in (job.path for job in plan(paths)):
        report = _checked(path)
        done.append(report)
        if report.error:
            typer.echo(reports.printable(f"Error: {path}: {report.error}"), err=True)
        if format == CheckFormat.TEXT:
            _echo(reports.text_lines(report, verbose=verbose))
        elif format == CheckFormat.GITHUB:
            _echo(reports.github_lines(report, strict=strict))
    if format == CheckFormat.JSON:
        typer.echo(reports.as_json(done))
    typer.echo(reports.summary(done), err=format == CheckFormat.JSON)
    if any(report.error for report in done):
        raise typer.Exit(2)
    raise typer.Exit(int(any(report.failures(strict=strict) for report in done)))


def _echo(lines: Iterable[str]) -> None:
    for line in lines:
        typer.echo(line)


def _checked(path: Path) -> Report:
    from derivations.documents.checker import check_file
    from derivations.documents.reports import printable

    if not sys.stderr.isatty():
        return check_file(path)
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        bar.add_task(printable(path), total=None)
        return check_file(path)
