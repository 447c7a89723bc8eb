"""Which file a command includes."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from derivations.documents.errors import FileError
from derivations.documents.sources.files import is_inside, real
from derivations.documents.sources.macros import Cursor

_PICTURES_AND_LISTS = re.compile(r"\.(?:pgf|tikz|\w+_tex|\w+_t|bbl|aux|toc|ind)$")


@dataclass(frozen=True)
class Wanted:
    """Only the macros of a package count. A file that `moves` looks for others beside itself."""

    name: str
    suffix: str = ".tex"
    is_package: bool = False
    is_optional: bool = False
    moves: bool = False


def named(command: str, cursor: Cursor) -> list[Wanted]:
    """The files that the arguments of a command name."""
    cursor.take(r"\*")
    if command.lower().endswith(("package", "class")):
        cursor.option()
        names = cursor.argument().split(",")
        suffix = ".cls" if command.lower().endswith("class") else ".sty"
        # A package that is not in the project is the TeX distribution's.
        return [Wanted(name.strip(), suffix, is_package=True, is_optional=True) for name in names]
    name = cursor.take(r"[ \t]+([^\s{}\\\0]+)") or cursor.argument()
    if imports := command.endswith(("import", "from")):
        name = os.path.join(name.strip(), cursor.argument().strip())
    is_optional, moves = command.endswith("Exists"), imports or "subfile" in command
    return [Wanted(name.strip().strip('"'), is_optional=is_optional, moves=moves)]


def find(wanted: Wanted, folders: Sequence[Path], around: Sequence[Path]) -> Path | None:
    """The file, or None if it does not matter. Raises `FileError` if it does, and is not there.

    TeX may be run from any of the folders `around` the document, so they are tried last.
    """
    if _PICTURES_AND_LISTS.search(wanted.name):
        return None
    names = [wanted.name + wanted.suffix] + [wanted.name] * (not wanted.is_package)
    paths = [folder / name for folder in (*folders, *around) for name in names]
    for path in [] if os.path.isabs(wanted.name) else paths:
        if os.path.isfile(path) and is_inside(path, around[-1]):
            short = Path(
                os.path.normpath(path) if folders[0].is_absolute() else os.path.relpath(path)
            )
            return short if real(short) == real(path) else path
    if wanted.is_optional:
        return None
    if os.path.isabs(wanted.name) or not all(is_inside(path, around[-1]) for path in paths[:2]):
        raise FileError(f"it is outside the project, which is {around[-1]}")
    raise FileError("there is no such file")
