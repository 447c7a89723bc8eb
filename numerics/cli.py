"""The `chalkproof` command: the symbolic commands, `run` and `new`.

The examples are imported inside the command, so that `--help` does not wait for them.
"""

import os
import shlex
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from derivations import book
from derivations.cli import app, refuse

__all__ = ["app"]


def run(
    chapter: Annotated[str | None, typer.Argument(help="The default is every chapter.")] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the figures.", readable=False)
    ] = Path("figures"),
) -> None:
    """Prove the chapters, solve their worked examples and draw the figures.

    The exit status is 1 if a step is refuted, or if a numeric result disagrees with it.
    """
    try:
        names = book.CHAPTERS if chapter is None else (book.resolve(chapter),)
    except book.UnknownChapterError as error:
        refuse(error)
    folder = Path(os.path.expanduser(out))
    _prepare(folder)

    from numerics.examples.tools.terminal import Terminal
    from numerics.examples.tools.workbook import work_through

    terminal, results = Terminal(folder), []
    with closing(work_through(names)) as chapters:
        for name in names:
            with terminal.console.status(f"Working through {name}"):
                result = next(chapters)
            for file, figure in result.figures.items():
                _write(folder / file, figure.standalone())
            terminal.show(result)
            results.append(result)
    terminal.sum_up(results)
    raise typer.Exit(not all(result.passed for result in results))


def new(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="It is made if need be.", readable=False)
    ],
) -> None:
    """Start a workbook of your own: a chapter, tested code, and a site. No file is overwritten."""
    from numerics import starter

    folder, source = Path(os.path.expanduser(folder)), starter.public_source()
    try:
        written = starter.write_workbook(folder, source)
    except OSError as error:
        refuse(f"Cannot start a workbook in {folder}: {error}. Nothing was written.")
    typer.echo("\n".join(str(folder / name) for name in written))
    typer.echo("\nNext, with pytest and Chalkproof's `docs` extra installed:")
    typer.echo(f"  cd {shlex.quote(str(folder))}\n  pytest\n  mkdocs serve")
    if not source:
        typer.echo(
            f"\nBefore you push to GitHub, set CHALKPROOF_SOURCE in {starter.WORKFLOW}\n"
            "to the address from which it can install Chalkproof."
        )


def _prepare(folder: Path) -> None:
    """Find out before the work, and not after it, that the figures cannot be kept."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except FileExistsError:
        _refuse_to_write(folder, "it is a file, not a folder")
    except OSError as error:
        _refuse_to_write(folder, error.strerror)


def _write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        _refuse_to_write(path, error.strerror)


def _refuse_to_write(path: Path, cause: str | None) -> NoReturn:
    refuse(f"Cannot write to {path}: {cause}. Choose another folder with --out.")


app.command()(new)
app.command()(run)
# It is the command to try first, so the help lists it first.
app.registered_commands.insert(0, app.registered_commands.pop())
