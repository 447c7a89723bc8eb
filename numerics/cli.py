"""The `chalkproof` command: the symbolic commands, and `run`.

The examples are imported inside the command, so that `--help` does not wait for them.
"""

import os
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


app.command()(run)
# It is the command to try first, so the help lists it first.
app.registered_commands.insert(0, app.registered_commands.pop())
