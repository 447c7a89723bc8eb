"""Adds to the search index what lets a query find the section that defines its subject.

Material knows only a section's own heading and text. But "The dual" is a heading in many chapters,
and a term is mentioned in many more sections than define it.
"""

import json
import re
from html import unescape
from pathlib import Path, PurePosixPath
from typing import Any

from mkdocs.config.defaults import MkDocsConfig

from derivations.book import CHAPTERS

#: How much a match counts in each field. `subject` is the page's, and `defines` the section's.
_WEIGHTS = {"title": 5, "subject": 4, "defines": 4, "text": 1}
#: Sections that mention much and define nothing.
_RECAPS = re.compile(r"#(summary|exercises|a-worked-example)(_\d)?$|changelog/")
_HEADING = re.compile(r'<h[1-6] id="([^"]+)"')
#: A term in italics, an entry's title, or a parameter or an attribute.
_DEFINED = re.compile(
    r'<em>(.*?)</em>|<a class="title".*?>(.*?)</a>|<dt>(<code.*?)</dt>', re.DOTALL
)
#: An entry's name in its chapter's source, such as `kkt`.
_ENTRY = re.compile(r'<section class="entry[^"]*" id="(?:\w+\.)*(\w+)"')


def on_post_build(config: MkDocsConfig) -> None:
    path = Path(config.site_dir, "search", "search_index.json")
    index = json.loads(path.read_text(encoding="utf-8"))
    pages: dict[str, list[dict[str, Any]]] = {}
    for section in index["docs"]:
        pages.setdefault(section["location"].partition("#")[0], []).append(section)
    index["docs"] = [
        section
        for url, sections in pages.items()
        for section in _described(Path(config.site_dir, url, "index.html"), sections)
    ]
    index["config"]["fields"] = {field: {"boost": weight} for field, weight in _WEIGHTS.items()}
    path.write_text(json.dumps(index, separators=(",", ":")), encoding="utf-8")


def _described(file: Path, sections: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The first of the sections is the page itself, and the second the text under its title."""
    page, opening, *rest = sections
    _, *split = _HEADING.split(file.read_text(encoding="utf-8"))
    bodies = dict(zip(split[::2], split[1::2], strict=True))
    # A file's name is often the abbreviation that a reader knows, such as SVR.
    name, title = PurePosixPath(page["location"]).name, _words(page["title"])
    subject = title | _words(name.replace("_", " "))
    # Of two equal matches, the one that is read first is likelier to be the definition.
    chapter = CHAPTERS.index(name) if name in CHAPTERS else len(CHAPTERS) / 2
    defined: set[str] = set()
    for section in opening, *rest:
        new = _defined(bodies[section["location"].partition("#")[2]]) - defined
        defined |= new
        section["defines"] = " ".join(sorted(new))
        section["subject"] = " ".join(sorted(subject - title if section is opening else subject))
        section["boost"] = 0.99**chapter * (0.5 if _RECAPS.search(section["location"]) else 1)
    # Material multiplies a page's score by 2.5, and folds away the sections that it outscores.
    return [opening | {"location": page["location"], "boost": 0.4 * opening["boost"]}, *rest]


def _defined(html: str) -> set[str]:
    names = {word for key in _ENTRY.findall(html) for word in key.split("_") if len(word) > 1}
    return names | _words(" ".join(map("".join, _DEFINED.findall(html))))


def _words(html: str) -> set[str]:
    return set(re.findall(r"\w+", unescape(re.sub("<[^>]+>", "", html)).lower()))
