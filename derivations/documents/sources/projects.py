"""From paths to documents: which files are parts of others, and what each one inherits."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from derivations.documents.errors import FileError
from derivations.documents.sources import settings
from derivations.documents.sources.document import Document
from derivations.documents.sources.files import (
    SUFFIXES,
    find_documents,
    folders_around,
    is_document,
    is_inside,
    is_tex,
    read_text,
    real,
)
from derivations.documents.sources.scanner import Context, Scanner

_CLASS = re.compile(r"(?m)^[^%\n]*?\\documentclass\b(?!\s*(?:\[[^\]]*\])?\s*\{subfiles\})")
_INCLUDES = re.compile(r"\{\{< *include|\{include\}")
_FRONT_MATTER = re.compile(r"(?s)\A---\n.*?\n---|<script\b.*?(?:</script>|\Z)")


@dataclass(frozen=True)
class Job:
    """A document to check. `size` counts the characters of all its files."""

    path: Path
    context: Context
    size: int = 0

    def load(self) -> Document:
        """Raises `FileError`, with the cause, if the file cannot be read."""
        if os.path.exists(self.path) and not is_document(self.path):
            raise FileError(f"not a kind of file that can be checked ({', '.join(SUFFIXES)})")
        return Scanner(self.path, self.context).document


def plan(paths: Iterable[Path]) -> list[Job]:
    """A job for each document at the paths, but none for one that another of them includes."""
    planner, files = _Planner(), find_documents(paths)
    jobs: dict[Path, Job] = {}
    included: set[Path] = set()
    for path in sorted(files, key=lambda path: not planner.is_root(real(path))):
        if real(path) not in included:
            jobs[path], parts = planner.job(path, is_alone=len(files) == 1)
            included.update(parts)
    return [jobs[path] for path in files if real(path) not in included]


class _Planner:
    """Remembers what it has read for one plan, so that a project's files are gone through once."""

    def __init__(self) -> None:
        self.is_root = cache(lambda path: is_tex(path) and bool(_CLASS.search(_text(path))))
        self._roots = cache(lambda *where: list(filter(self.is_root, _tex_files(*where))))
        self._parts = cache(lambda root: _skim(root, Context())[0])
        self._site = cache(self._read_site)

    def job(self, path: Path, *, is_alone: bool) -> tuple[Job, Iterable[Path]]:
        """The file's job, and the files that it includes."""
        around, text = folders_around(path), _text(path)
        if is_tex(path):
            context = Context() if self.is_root(real(path)) else self._inherited(path, around)
        else:
            context = self._site(*around)
            if own := "\n".join(_FRONT_MATTER.findall(text)):
                context = context.copy()
                settings.learn_tables(own, context.macros, is_yaml="<script" not in own)
        may_include = not is_alone and (is_tex(path) or _INCLUDES.search(text))
        parts, size = _skim(path, context) if may_include else ({}, 0)
        return Job(path, context, size or len(text)), parts

    def _inherited(self, fragment: Path, around: list[Path]) -> Context:
        """What the nearest root file that includes a fragment has defined by then."""
        top, file = around[-1], real(fragment)
        patterns = ["*.tex", "*/*.tex"] if os.path.exists(top / ".git") else ["*.tex"]
        roots = (r for pattern in patterns for at in around for r in self._roots(at, pattern, top))
        parts = next((parts for parts in map(self._parts, roots) if file in parts), None)
        return parts[file] if parts else Context()

    def _read_site(self, *around: Path) -> Context:
        context = self._site(*around[1:]).copy() if around[1:] else Context()
        settings.learn_site(around[0], around[-1], context.macros)
        return context


def _tex_files(folder: Path, pattern: str, top: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.glob(pattern)) if is_inside(path, top))


def _skim(path: Path, context: Context) -> tuple[dict[Path, Context], int]:
    with suppress(FileError):  # it is reported when the file is checked
        scanner = Scanner(path, context, skims=True)
        return scanner.contexts, scanner.characters
    return {}, 0


def _text(path: Path) -> str:
    with suppress(FileError):
        return read_text(path) if os.path.isfile(path) else ""
    return ""
