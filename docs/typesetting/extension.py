"""The Markdown extension: it fills in `{{ block }}` lines, and sets maths as MathML."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions import Extension
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor
from mkdocs.exceptions import PluginError

from . import entries, figures, listings, playground
from .markup import mathml
from .sheet import Sheet

BLOCK = re.compile(r"^\{\{ *(?P<kind>\w+)(?P<arguments>.*?)\}\} *$", re.MULTILINE)
BLOCKS: dict[str, Callable[..., str]] = {
    "tally": entries.tally_block,
    "define": entries.define_block,
    "rule": entries.rule_block,
    "entry": entries.entry_block,
    "result": entries.result_block,
    "folded": entries.folded_block,
    "contents": entries.contents_block,
    "source": listings.source_block,
    "code": listings.code_block,
    "dual": listings.dual_block,
    "loss": listings.loss_block,
    "logistic_rows": listings.logistic_rows_block,
    "figure": figures.figure_block,
    "report": figures.report_block,
    "play": playground.play_block,
}


class BookExtension(Extension):
    """`sheet` is the page that is being converted."""

    sheet = Sheet("index.md")

    def extendMarkdown(self, md: Markdown) -> None:
        # After fenced code is set aside (25), so that a page can quote a block.
        md.preprocessors.register(_Blocks(md, self.sheet), "blocks", 23)
        # After inline maths is found (20), and before headings go into the contents (5).
        md.treeprocessors.register(_Maths(md), "mathml", 15)


class _Blocks(Preprocessor):
    def __init__(self, md: Markdown, sheet: Sheet) -> None:
        super().__init__(md)
        self.sheet = sheet

    def run(self, lines: list[str]) -> list[str]:
        return BLOCK.sub(self._filled, "\n".join(lines)).split("\n")

    def _filled(self, block: re.Match[str]) -> str:
        try:
            html = BLOCKS[block["kind"]](self.sheet, *block["arguments"].split())
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise PluginError(f"{self.sheet.path}: {block[0]}: {cause}") from error
        return f"\n{self.md.htmlStash.store(html)}\n"


class _Maths(Treeprocessor):
    def run(self, root: Element) -> None:
        for element in root.iterfind(".//*[@class='arithmatex']"):
            html = mathml(element.text or "", block=element.tag == "div")
            element.text = self.md.htmlStash.store(html)
            element.set("class", "maths")
