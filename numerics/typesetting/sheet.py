"""What a page has shown so far."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from pathlib import PurePosixPath
from typing import Any

from derivations.engine.derivation import Entry
from derivations.engine.notation.nodes import Node

from .library import Library, unknown
from .site import Site


@dataclass
class Sheet:
    """A page while it is being set. `svm.md`, in any folder, is the page of the chapter `svm`."""

    site: Site
    library: Library
    #: The page that says what the verdicts promise, if the site has one.
    verdicts: str = ""
    #: The symbols that the reader has met, by name.
    known: dict[str, Node] = field(default_factory=dict)
    shown: set[tuple[str, str]] = field(default_factory=set)
    #: What a site's own blocks remember of the page.
    memory: dict[str, Any] = field(default_factory=dict)
    _counts: Counter[str] = field(default_factory=Counter)

    @property
    def chapter(self) -> str | None:
        return self._chapter_of(self.site.page)

    @cached_property
    def contents(self) -> dict[str, str]:
        """The page of each chapter that has one, in reading order."""
        pages: dict[str, str] = {}
        for page in self.site.pages:
            if chapter := self._chapter_of(page):
                pages.setdefault(chapter, page)
        return pages

    @property
    def chapter_number(self) -> int | None:
        numbers = {chapter: number for number, chapter in enumerate(self.contents, 1)}
        return numbers.get(self.chapter or "")

    def number(self, kind: str) -> str:
        """The next number for a result, a figure or an exercise, such as 3.2."""
        self._counts[kind] += 1
        prefix = f"{self.chapter_number}." if self.chapter_number else ""
        return f"{prefix}{self._counts[kind]}"

    def locate(self, reference: str) -> tuple[str, str]:
        """The chapter and the name in `svm/dual`. A bare name is in this page's chapter."""
        chapter, _, name = reference.rpartition("/")
        if not (chapter := chapter or self.chapter or ""):
            other = f", or write CHAPTER/{name}" if name else ""
            raise LookupError(
                f"This page is no chapter's. Name it as the chapter's file is named{other}. "
                f"The chapters are {', '.join(self.library.scripts)}."
            )
        return chapter, name

    def find(self, reference: str) -> Any:
        """An entry of a chapter, or anything else that its module names."""
        chapter, name = self.locate(reference)
        script = self.library.script(chapter)
        if name in script.chapter.entries:
            return script.chapter.entries[name]
        try:
            return attrgetter(name)(script.module)
        except AttributeError:
            names = [key for key in vars(script.module) if not key.startswith("_")]
            raise unknown(f"{script.path} has no name", name, names) from None

    def take(self, reference: str) -> dict[str, Entry]:
        """The entry of that name or, for a group such as `dual`, those not yet on the page."""
        chapter, name = self.locate(reference)
        entries = self.library.script(chapter).chapter.entries
        named = [key for key in entries if f"{key}.".startswith(f"{name}.")]
        if not named:
            raise unknown(f"{chapter} has no entry", name, list(entries))
        taken = {key: entries[key] for key in named if (chapter, key) not in self.shown}
        if not taken:
            raise LookupError(f"{chapter} has no entry {name!r} that is not on the page already.")
        self.shown |= {(chapter, key) for key in taken}
        return taken

    def _chapter_of(self, page: str) -> str | None:
        path = PurePosixPath(page)
        name = path.parent.name if path.stem in ("index", "README") else path.stem
        spellings = (name, name.replace("-", "_"))
        return next((each for each in spellings if each in self.library.scripts), None)
