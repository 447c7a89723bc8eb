"""Reads a page from top to bottom, as a student would, and collects what is wrong with it."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from markdown.util import HTML_PLACEHOLDER_RE
from mkdocs.exceptions import PluginError

from derivations.engine.notation.nodes import Node
from derivations.verdicts import Verdict
from numerics.typesetting.sheet import Sheet

from . import claims, numbers, prose
from .symbols import Reader

_LOG = logging.getLogger("mkdocs.chalkproof")


@dataclass(frozen=True)
class Shown:
    """A block that has been filled, and the symbols that the page had shown by its end."""

    source: str
    html: str
    known: Mapping[str, Node]


def proofread(sheet: Sheet, page: str, blocks: Mapping[str, Shown]) -> str:
    """The page with its values filled in and its marks removed. Any fault fails the build.

    `blocks` has the block behind each of Markdown's placeholders. The others stand for code.
    """
    reader, faults = Reader(), []
    known: Mapping[str, Node] = {}
    verdicts: Counter[Verdict] = Counter()
    for part in prose.paragraphs(page):
        if block := blocks.get(part):
            found = list(reader.block(block.html, block.known))
            faults += [f"{block.source}: {fault}" for fault in found]
            known = block.known
        elif not HTML_PLACEHOLDER_RE.fullmatch(part):
            paragraph = prose.Paragraph.of(part)
            rulings = list(claims.rulings(paragraph, known))
            verdicts.update(ruling.verdict for ruling in rulings)
            found = [ruling.fault for ruling in rulings if ruling.fault]
            found += [*numbers.typed(paragraph), *reader.paragraph(paragraph)]
            faults += [f'"{paragraph.opening}": {fault}' for fault in found]
    if faults:
        raise PluginError("\n  ".join([f"{sheet.site.page} fails its proofreading.", *faults]))
    tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
    _LOG.debug("%s: claims in the prose: %s", sheet.site.page, tally or "none")
    return numbers.computed(sheet, prose.MARK.sub("", page))
