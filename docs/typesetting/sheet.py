"""What a page has shown so far."""

from collections import Counter
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import PurePosixPath
from typing import Any

from mkdocs.utils import get_relative_url

from derivations import book
from derivations.engine.derivation import Entry
from derivations.engine.notation.nodes import Node


@dataclass
class Sheet:
    """A page while it is being set. `chapters/svm.md` is the page of the chapter `svm`."""

    path: str
    url: str = ""
    #: The symbols that the reader has met, by name.
    known: dict[str, Node] = field(default_factory=dict)
    shown: set[tuple[str, str]] = field(default_factory=set)
    _counts: Counter[str] = field(default_factory=Counter)

    @property
    def chapter(self) -> str | None:
        path = PurePosixPath(self.path)
        return path.stem if path.parent.name == "chapters" else None

    def number(self, kind: str) -> str:
        """The next number for a result, a figure or an exercise, such as 3.2."""
        self._counts[kind] += 1
        prefix = f"{chapter_number(self.chapter)}." if self.chapter else ""
        return f"{prefix}{self._counts[kind]}"

    def link(self, url: str) -> str:
        """The address of something on the site, as seen from this page."""
        return get_relative_url(url, self.url)

    def locate(self, reference: str) -> tuple[str, str]:
        """The chapter and the name in `svm/dual`. A bare name is in this page's chapter."""
        chapter, _, name = reference.rpartition("/")
        if not (chapter := chapter or self.chapter or ""):
            raise LookupError(f"Outside a chapter, write CHAPTER/{name}.")
        return chapter, name

    def find(self, reference: str) -> Any:
        """An entry of a chapter, or anything else that its module names."""
        chapter, name = self.locate(reference)
        entries = book.load(chapter).entries
        return entries[name] if name in entries else attrgetter(name)(book.module(chapter))

    def take(self, reference: str) -> dict[str, Entry]:
        """The entry of that name or, for a group such as `dual`, those not yet on the page."""
        chapter, name = self.locate(reference)
        taken = {
            key: entry
            for key, entry in book.load(chapter).entries.items()
            if f"{key}.".startswith(f"{name}.") and (chapter, key) not in self.shown
        }
        if not taken:
            raise LookupError(f"{chapter} has no entry {name!r} that is not on the page already.")
        self.shown |= {(chapter, key) for key in taken}
        return taken


def chapter_number(chapter: str) -> int:
    return book.CHAPTERS.index(chapter) + 1
