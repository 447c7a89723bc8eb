"""The symbolic commands: `show`, `verify` and `check`.

The engine is imported inside each command, so that `--help` does not wait for SymPy.
"""

from __future__ import annotations

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from derivations import book
from derivations.documents.command import check

if TYPE_CHECKING:
    from derivations.engine import Chapter

app = typer.Typer(
    help="Machine-learning maths, derived and proved for every size, then turned into solvers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class ShowFormat(StrEnum):
    TEXT = "text"
    LATEX = "latex"
    MARKDOWN = "markdown"


class VerifyFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


def refuse(message: object) -> NoReturn:
    """End a command that was used wrongly, or was given a file that it cannot read."""
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(2)


def open_chapters(source: str) -> dict[str, Chapter]:
    """A chapter of the book by its name, or a user's own by the path of a file or a folder."""
    from derivations.scripts import ScriptError, load_scripts

    path = Path(source)
    try:
        if not source.endswith(".py"):
            try:
                return {source: book.load(source)}
            except book.UnknownChapterError as error:
                if not (source and path.is_dir()):
                    refuse(f"{source}: no such folder" if path.name != source else error)
        scripts = load_scripts(path)
    except ScriptError as error:
        refuse(error)
    return {str(script.path) if path.is_dir() else source: script.chapter for script in scripts}


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"chalkproof {version('chalkproof')}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    # Formulas need more than the legacy encoding that a redirected stream may default to.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")


@app.command()
def show(
    chapter: Annotated[str | None, typer.Argument(help="A chapter, a FILE.py or a folder.")] = None,
    format: Annotated[ShowFormat, typer.Option(help="The language to print in.")] = ShowFormat.TEXT,
) -> None:
    """Print a chapter. Without one, list the chapters."""
    if chapter is None:
        for part, names in book.PARTS.items():
            for name in names:
                typer.echo(f"{name:<15}{part:<28}{book.load(name).title}")
        return
    opened = open_chapters(chapter).values()
    typer.echo("\n\n".join(each.export(format.value) for each in opened))
    raise typer.Exit(not all(report.in_order for each in opened for report in each.verify()))


@app.command()
def verify(
    chapters: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CHAPTER|FILE.py|DIR]...", help="The default is every chapter."),
    ] = None,
    format: Annotated[
        VerifyFormat, typer.Option(help="The form of the report.")
    ] = VerifyFormat.TEXT,
    strict: Annotated[
        bool,
        typer.Option("--strict", help="Also fail on a step that is only tested, or unchecked."),
    ] = False,
) -> None:
    """Prove every step. The exit status is 1 if a step is refuted."""
    from derivations import report

    # Named sources are all opened before any is checked. The whole book is checked in parallel.
    opened = [pair for source in chapters or () for pair in open_chapters(source).items()]
    sources = [source for source, _ in opened] or book.CHAPTERS
    results = (chapter.verify() for _, chapter in opened) if opened else book.verify(sources)
    steps = []
    for source, verified in zip(sources, results, strict=True):
        steps += verified
        if format == VerifyFormat.TEXT:
            typer.echo("\n".join(report.chapter_lines(source, verified)))
    if format == VerifyFormat.JSON:
        typer.echo(json.dumps(list(map(report.as_record, steps)), indent=2, ensure_ascii=False))
    else:
        typer.echo(report.tally("in all", steps))
    raise typer.Exit(not all(report.passes(step, strictly=strict) for step in steps))


app.command()(check)
