"""Finds files and reads them, and never leaves their project to do so."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from derivations.documents import limits
from derivations.documents.errors import FileError

SUFFIXES = (".md", ".markdown", ".mdx", ".qmd", ".rmd", ".tex", ".ipynb")
_NOT_THE_AUTHORS = ("node_modules", "site-packages", "_build")


@dataclass(frozen=True)
class Source:
    """A file's text, or a notebook cell's, in which case `lines` says where the file has it."""

    path: Path
    text: str
    cell: int | None = None
    lines: range | None = None


def is_document(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def is_tex(path: Path) -> bool:
    """Any included file that is not Markdown is taken for TeX."""
    return path.suffix.lower() == ".tex" or not is_document(path)


def real(path: Path) -> Path:
    """One name for a file, however it was reached."""
    return Path(os.path.realpath(path))


def find_documents(paths: Iterable[Path]) -> list[Path]:
    """The files that are named, and the documents in the folders that are named, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        for file in _inside(path) if os.path.isdir(path) else [path]:
            found.setdefault(real(file), file)
    return list(found.values())


def _inside(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and name not in _NOT_THE_AUTHORS
        )
        yield from filter(is_document, (Path(parent, name) for name in sorted(files)))


def folders_around(path: Path) -> list[Path]:
    """From a file's folder up to the top of its project.

    That is its repository, or else the first folder that also holds the working directory.
    """
    folders = [folder := real(path.parent), *folder.parents]
    tops = [folder for folder in folders if os.path.exists(folder / ".git")]
    tops = tops or [folder for folder in folders if Path.cwd().is_relative_to(folder)] or folders
    return folders[: folders.index(tops[0]) + 1]


def is_inside(path: Path, top: Path) -> bool:
    return real(path).is_relative_to(top) and ".git" not in real(path).parts


def read_text(path: Path, limit: int = limits.FILE_BYTES) -> str:
    """Raises `FileError`, with the cause, if the file cannot be read."""
    try:
        require_at_most(path.stat().st_size, limit)
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise FileError(error.strerror) from error
    except UnicodeDecodeError as error:
        raise FileError(f"not UTF-8 (byte {error.start}); save it as UTF-8") from error
    if "\0" in text:
        raise FileError("not UTF-8 text (it holds null bytes); save it as UTF-8")
    return text


def require_at_most(size: int, limit: int) -> None:
    if size > limit:
        raise FileError(f"larger than the limit of {limit:,} bytes; split it")
