"""Every example in the docs is run by the build. `--strict` does not notice one that is not."""

from pathlib import Path

import pytest
from markdown_it import MarkdownIt

DOCS = Path(__file__).parents[2] / "docs"
OPTIONS = {"exec", "source", "result", "session", "returncode", "workdir", "title", "width"}
RUNNABLE = {"python", "py", "pycon", "console", "bash", "sh", "shell"}
#: This guide works in a folder of its own, so `test_workbook.py` follows it instead.
PAGES = sorted(set(DOCS.rglob("*.md")) - {DOCS / "guides" / "workbook.md"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_example_is_run_to_its_end(page):
    for fence in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        language, *settings = fence.info.split() or [""]
        if language in RUNNABLE:
            place = f"{page.name}:{fence.map[0] + 1}"
            assert 'exec="on"' in settings, place
            assert {each.partition("=")[0] for each in settings if "=" in each} <= OPTIONS, place
            assert "exit(" not in fence.content, place
