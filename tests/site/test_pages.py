"""The pages and the chapters that they are made from stay in step."""

from pathlib import Path

import pytest
from mkdocs.config import load_config

from derivations import book
from numerics import examples
from numerics.typesetting.extension import BLOCK, BLOCKS, makeExtension
from numerics.typesetting.site import Site

DOCS = Path(__file__).parents[2] / "docs"

pytestmark = pytest.mark.parametrize("chapter", book.CHAPTERS)


def page(chapter):
    return (DOCS / "chapters" / f"{chapter}.md").read_text(encoding="utf-8")


def named_in(chapter, *kinds):
    blocks = (block for block in BLOCK.finditer(page(chapter)) if block["kind"] in kinds)
    return [name for block in blocks for name in block["arguments"].split()]


@pytest.fixture(scope="module")
def config():
    return load_config(str(DOCS.parent / "mkdocs.yml"), plugins=[], hooks=[])


@pytest.fixture
def sheet(config, chapter):
    extension = makeExtension(**config.mdx_configs["numerics.typesetting"])
    return extension.sheet(Site(DOCS.parent, config, f"chapters/{chapter}.md"))


def test_the_site_and_the_commands_have_the_chapters_in_one_order(chapter, sheet):
    assert sheet.chapter_number == book.CHAPTERS.index(chapter) + 1
    assert sheet.contents[chapter] == f"chapters/{chapter}.md"
    assert chapter in book.PARTS[sheet.site.sections[f"chapters/{chapter}.md"]]


def test_a_page_has_only_blocks_that_exist(chapter, sheet):
    kinds = {block["kind"] for block in BLOCK.finditer(page(chapter))}
    assert kinds <= set(BLOCKS | sheet.library.blocks)


def test_every_entry_is_on_its_page(chapter, sheet):
    for name in named_in(chapter, "entry", "result", "folded"):
        sheet.take(name)
    assert [key for key in book.load(chapter).entries if (chapter, key) not in sheet.shown] == []


def test_every_figure_and_report_is_on_its_page(chapter):
    assert set(examples.figures(chapter)) <= set(named_in(chapter, "figure"))
    assert set(examples.reports(chapter)) <= set(named_in(chapter, "report"))


def test_a_page_opens_with_its_title_and_a_figure(chapter):
    kinds = [block["kind"] for block in BLOCK.finditer(page(chapter))]
    assert page(chapter).startswith(f"# {book.load(chapter).title}\n")
    assert kinds[:2] == ["tally", "figure"]


def test_a_page_ends_with_a_summary_and_exercises(chapter):
    headings = [line for line in page(chapter).splitlines() if line.startswith("## ")]
    assert headings[-2:] == ["## Summary", "## Exercises"]
    kinds = [type(entry).__name__ for entry in book.load(chapter).entries.values()]
    assert kinds.count("Exercise") >= 2
