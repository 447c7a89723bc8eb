"""The Markdown extension: it fills in `{{ block }}` lines, and sets maths as MathML."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from html import unescape
from pathlib import Path
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions import Extension
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor
from math_core import LatexError
from mkdocs.exceptions import PluginError
from pymdownx.arithmatex import ArithmatexExtension

from derivations.scripts import ScriptError

from . import entries, figures, listings, static
from .library import Sources, open_library, unknown
from .markup import mathml, tag
from .proofreading import Shown, proofread
from .sheet import Sheet
from .site import Site

_RESERVED = "reserved-id"
BLOCK = re.compile(r"^\{\{ *(?P<kind>\w+)(?P<arguments>(?: .*?)?)\}\} *$", re.MULTILINE)
BLOCKS: dict[str, Callable[..., str]] = {
    "tally": entries.tally_block,
    "define": entries.define_block,
    "rule": entries.rule_block,
    "entry": entries.entry_block,
    "result": entries.result_block,
    "folded": entries.folded_block,
    "contents": entries.contents_block,
    "source": listings.source_block,
    "listing": listings.listing_block,
    "code": listings.code_block,
    "dual": listings.dual_block,
    "loss": listings.loss_block,
    "figure": figures.figure_block,
    "report": figures.report_block,
}


@dataclass
class Typesetting(Extension):
    """The fields are the options in `mkdocs.yml`. Paths start at its folder."""

    #: A folder or a file, or a list of them.
    chapters: str | list[str] = "chapters"
    examples: str = "examples"
    #: A file whose `BLOCKS` adds to ours, or a list of them.
    blocks: str | list[str] = ""
    #: The page, within the docs, that a verdict links to.
    verdicts: str = ""
    #: A folder or a page, within the docs, whose prose is checked too.
    proofread: str = ""

    def extendMarkdown(self, md: Markdown) -> None:
        # After fenced code is set aside (25), so that a page can quote a block.
        md.preprocessors.register(_Blocks(md, self), "chalkproof_blocks", 23)
        # After inline maths is found (20), and before headings go into the contents (5).
        md.treeprocessors.register(_Maths(md), "chalkproof_maths", 15)

    def sheet(self, site: Site) -> Sheet:
        """A fresh sheet for the site's page. This fails if a step of any chapter is refuted."""
        sources = Sources(
            _paths(site, self.chapters), site.root / self.examples, _paths(site, self.blocks)
        )
        for path in sources.paths:
            site.watch(path)
        if self.verdicts and self.verdicts not in site.pages:
            raise PluginError(f"The option `verdicts` names {self.verdicts}, which is not a page.")
        if self.proofread and not any(map(self.is_proofread, site.pages)):
            raise PluginError(f"The option `proofread` names {self.proofread}, which has no page.")
        try:
            return Sheet(site, open_library(sources), self.verdicts)
        except ScriptError as error:
            raise PluginError(str(error)) from error

    def is_proofread(self, page: str) -> bool:
        return bool(self.proofread) and Path(page).is_relative_to(self.proofread)


def _paths(site: Site, option: str | list[str]) -> tuple[Path, ...]:
    listed = option if isinstance(option, list) else [option]
    return tuple(site.root / path for path in listed if path)


def makeExtension(**options: str) -> Typesetting:
    """What Python-Markdown calls with the options of the entry."""
    names = [field.name for field in fields(Typesetting)]
    for option, value in options.items():
        if option not in names:
            raise unknown("There is no option", option, names)
        paths = value if option in ("chapters", "blocks") and isinstance(value, list) else [value]
        if not all(isinstance(path, str) for path in paths):
            raise TypeError(f"The option {option!r} takes a path, not {value!r}.")
    return Typesetting(**options)


class _Blocks(Preprocessor):
    def __init__(self, md: Markdown, extension: Typesetting) -> None:
        super().__init__(md)
        self.extension = extension
        self.ids: set[str] = set()
        self.shown: dict[str, Shown] = {}

    def run(self, lines: list[str]) -> list[str]:
        # Only now, so that it replaces an Arithmatex that the site had set up for MathJax.
        bare = ["", ""]
        finder = ArithmatexExtension(generic=True, tex_inline_wrap=bare, tex_block_wrap=bare)
        finder.extendMarkdown(self.md)
        if not (site := Site.of(self.md)):
            return lines
        sheet = self.extension.sheet(site)
        page = BLOCK.sub(lambda block: self._filled(sheet, block), "\n".join(lines))
        if self.extension.is_proofread(site.page):
            page = proofread(sheet, page, self.shown)
        # One before the headings get their ids (5), and one after all that reads the headings.
        self.md.treeprocessors.register(_ReserveIds(self.ids), "chalkproof_ids", 14)
        self.md.treeprocessors.register(_Finish(self.md, site), "chalkproof_finish", -100)
        return page.split("\n")

    def _filled(self, sheet: Sheet, block: re.Match[str]) -> str:
        try:
            blocks = BLOCKS | sheet.library.blocks
            if block["kind"] not in blocks:
                raise unknown("There is no block", block["kind"], list(blocks))
            html = blocks[block["kind"]](sheet, *block["arguments"].split())
        except Exception as error:
            is_ours = type(error) in (LookupError, ScriptError)
            cause = error if is_ours else f"{type(error).__name__}: {error}"
            raise PluginError(f"{sheet.site.page}: {block[0]}: {cause}") from error
        self.ids.update(map(unescape, re.findall(r' id="([^"]+)"', html)))
        placeholder = self.md.htmlStash.store(tag("div.chalkproof", html))
        self.shown[placeholder] = Shown(block[0], html, dict(sheet.known))
        return f"\n{placeholder}\n"


class _Maths(Treeprocessor):
    def run(self, root: Element) -> None:
        for element in root.iterfind(".//*[@class='arithmatex']"):
            try:
                html = mathml(element.text or "", block=element.tag == "div")
            except LatexError as error:
                page = f"{site.page}: " if (site := Site.of(self.md)) else ""
                raise PluginError(f"{page}Cannot typeset {element.text}: {error}") from error
            element.text = self.md.htmlStash.store(html)
            element.set("class", "maths")


class _ReserveIds(Treeprocessor):
    """The blocks are opaque to Markdown, so empty elements stand in for their ids.

    A heading then takes an id that no entry has, and MkDocs can check a link to an entry.
    """

    def __init__(self, ids: set[str]) -> None:
        super().__init__()
        self.ids = ids

    def run(self, root: Element) -> None:
        root.extend([Element(_RESERVED, id=each) for each in self.ids])


class _Finish(Treeprocessor):
    """Removes those elements, and opens the page with the link to the styles."""

    def __init__(self, md: Markdown, site: Site) -> None:
        super().__init__(md)
        self.site = site

    def run(self, root: Element) -> None:
        root[:] = [child for child in root if child.tag != _RESERVED]
        root.text = self.md.htmlStash.store(static.attach(self.site)) + (root.text or "")
