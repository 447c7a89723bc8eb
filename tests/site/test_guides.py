"""A reader who does what a guide says sees what it promises. `test_workbook.py` has that guide."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from numerics.cli import app

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/guides/your-derivation.md").read_text(encoding="utf-8")


def snippet(inclusion):
    source = (ROOT / inclusion[1]).read_text(encoding="utf-8")
    return source.split(f"[start:{inclusion[2]}]\n")[1].split("# --8<--")[0]


@pytest.fixture
def typed():
    """The code of each section of the guide to derivations, as its page shows it."""
    sections = {}
    for section in GUIDE.split("\n## ")[1:]:
        fences = (each for each in MarkdownIt().parse(section) if each.info.startswith("python"))
        code = "".join(fence.content for fence in fences)
        sections[section.partition("\n")[0]] = re.sub(r'--8<-- "(.+):(\w+)"', snippet, code)
    return sections


def verify(folder, *code):
    (folder / "my_file.py").write_text("".join(code), encoding="utf-8")
    return CliRunner().invoke(app, ["verify", str(folder / "my_file.py")])


def test_the_file_fails_until_the_hasty_attempt_is_deleted_as_told(tmp_path_factory, typed):
    whole = verify(tmp_path_factory.mktemp("whole"), *typed.values())
    assert (whole.exit_code, "hasty, step 1" in whole.stdout) == (1, True)
    del typed[re.search(r"delete\s+all the code of \[(.+?)\]", GUIDE)[1]]
    finished = verify(tmp_path_factory.mktemp("finished"), *typed.values())
    assert finished.exit_code == 0
    published = CliRunner().invoke(app, ["verify", str(ROOT / "docs/examples/my_file.py")])
    assert finished.stdout.split("in all")[1].split() == published.stdout.split("in all")[1].split()


def test_without_its_domain_the_last_step_of_the_inequality_is_refuted(tmp_path, typed):
    assert re.search("Take `POSITIVE` away from `c`.*?Put it back", GUIDE, re.DOTALL)
    code = "".join(typed.values()).replace('vector("c", n, POSITIVE)', 'vector("c", n)')
    assert "convexity, step 2" in verify(tmp_path, code).stdout
