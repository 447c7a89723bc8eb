"""From paths to documents."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from derivations.documents import limits
from derivations.documents.errors import FileError
from derivations.documents.sources.markdown import markdown_pieces
from derivations.documents.sources.notebook import Place, notebook_markdown
from derivations.documents.sources.pieces import Piece
from derivations.documents.sources.tex import tex_pieces

SUFFIXES = (".md", ".markdown", ".mdx", ".qmd", ".rmd", ".tex", ".ipynb")
_NOT_THE_AUTHORS = ("node_modules", "site-packages", "_build")


@dataclass(frozen=True)
class Document:
    """A file's pieces. For a notebook, `places` says where each line of its Markdown is."""

    path: Path
    pieces: list[Piece]
    places: tuple[Place, ...] = ()

    def place(self, line: int) -> Place:
        return self.places[line - 1] if self.places else Place(line)

    def comment(self, text: str) -> str:
        """A comment to the checker, as this kind of file writes it."""
        is_tex = self.path.suffix.lower() == ".tex"
        return f"% chalkproof: {text}" if is_tex else f"<!-- chalkproof: {text} -->"


def is_document(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def find_documents(paths: Iterable[Path]) -> list[Path]:
    """The files that are named, and the documents in the folders that are named, each once."""
    found = (file for path in paths for file in (_inside(path) if path.is_dir() else [path]))
    return list(dict.fromkeys(found))


def _inside(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and name not in _NOT_THE_AUTHORS
        )
        yield from filter(is_document, (Path(parent, name) for name in sorted(files)))


def load(path: Path) -> Document:
    """Raises `FileError`, with the cause, if the file cannot be read."""
    suffix = path.suffix.lower()
    text = _text(path, limits.NOTEBOOK_BYTES if suffix == ".ipynb" else limits.FILE_BYTES)
    if suffix == ".tex":
        return Document(path, tex_pieces(text))
    if suffix != ".ipynb":
        return Document(path, markdown_pieces(text))
    cells, places = notebook_markdown(text)
    _require_at_most(sum(map(len, cells)), limits.FILE_BYTES)
    return Document(path, markdown_pieces(*cells), tuple(places))


def _text(path: Path, limit: int) -> str:
    try:
        _require_at_most(path.stat().st_size, limit)
        if not is_document(path):
            raise FileError(f"not a kind of file that can be checked ({', '.join(SUFFIXES)})")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise FileError(error.strerror) from error
    except UnicodeDecodeError as error:
        raise FileError(f"not UTF-8 (byte {error.start}); save it as UTF-8") from error
    if "\0" in text:
        raise FileError("not UTF-8 text (it holds null bytes); save it as UTF-8")
    return text


def _require_at_most(size: int, limit: int) -> None:
    if size > limit:
        raise FileError(f"larger than the limit of {limit:,} bytes; split it")
