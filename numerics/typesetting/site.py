"""The site around the page that is being converted. Only this file knows MkDocs from Zensical."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markdown import Markdown
from mkdocs.structure.files import File
from mkdocs.utils import get_relative_url


@dataclass
class Site:
    """`root` is the folder of `mkdocs.yml`, and `page` is a path in the docs, such as `a/b.md`."""

    root: Path
    config: Mapping[str, Any]
    page: str
    _watched: list[str] = field(default_factory=list)
    #: Zensical reads a link in HTML as it reads one in Markdown, and MkDocs leaves it alone.
    _resolves_links: bool = False

    @classmethod
    def of(cls, md: Markdown) -> "Site | None":
        """Each builder leaves the page and the settings on a processor of its own.

        There is none when a plugin converts a fragment of a page.
        """
        if "relpath" in md.treeprocessors:
            links: Any = md.treeprocessors["relpath"]
            config, page = links.config, links.file.src_uri
            root = Path(config.config_file_path).resolve().parent
            return cls(root, config, page, config.watch)
        if "rendering_context" in md.preprocessors:
            context: Any = md.preprocessors["rendering_context"]
            root = Path(context.config["root_dir"]).resolve()
            return cls(root, context.config, context.page.path, _resolves_links=True)
        return None

    @cached_property
    def pages(self) -> list[str]:
        """Every page: those of the navigation in its order, and then the rest by name."""
        docs = self.root / self.config["docs_dir"]
        present = {path.relative_to(docs).as_posix() for path in docs.rglob("*.md")}
        listed = [page for page in self.sections if page in present]
        return list(dict.fromkeys(listed + sorted(present)))

    @cached_property
    def sections(self) -> dict[str, str]:
        """The title of the innermost section of the navigation that each listed page is in."""
        return dict(_listed(self.config["nav"]))

    def link(self, path: str) -> str:
        """The address of a page or of a file in the docs, as seen from this page."""
        if self._resolves_links:
            return quote(get_relative_url(path, self.page))
        return get_relative_url(self._url(path), self._url(self.page))

    def publish(self, path: str, content: bytes) -> None:
        """Add a file to the built site."""
        target = self.root / self.config["site_dir"] / path
        if not target.is_file() or target.read_bytes() != content:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)

    def watch(self, path: Path) -> None:
        """Have `mkdocs serve` build again when a file or a folder changes."""
        if path.exists() and str(path) not in self._watched:
            self._watched.append(str(path))

    def _url(self, path: str) -> str:
        return File(path, None, "", self.config["use_directory_urls"]).url


def _listed(nested: object, section: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(nested, str):
        yield nested, section
    elif isinstance(nested, list):
        for part in nested:
            yield from _listed(part, section)
    elif isinstance(nested, dict):
        for title, part in nested.items():
            yield from _listed(part, section if isinstance(part, str) else title)
