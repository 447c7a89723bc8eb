"""`chalkproof new`, and the guide that goes on from it."""

import json
import os
import re
import subprocess
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from numerics import starter
from numerics.cli import app

GUIDE = Path(__file__).parents[2] / "docs" / "guides" / "workbook.md"


def new(folder):
    return CliRunner().invoke(app, ["new", str(folder)])


def run(command, folder):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    settings = {"cwd": folder, "env": os.environ | {"PATH": path}}
    return subprocess.run(command.split(), capture_output=True, encoding="utf-8", **settings)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_guide_leads_to_a_page_with_a_tested_solver(tmp_path):
    files, commands = {}, []
    for fence in MarkdownIt().parse(GUIDE.read_text(encoding="utf-8")):
        if title := re.search('title="(.+)"', fence.info):
            files[title[1]] = fence.content
        elif fence.info == "bash":
            commands += fence.content.splitlines()
    assert commands[:2] == ["chalkproof new notes", "cd notes"]
    folder = tmp_path / "notes"
    assert new(folder).exit_code == 0
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    # The last run of a command covers all that an earlier one does.
    for command in dict.fromkeys(commands[2:]):
        finished = run(command, folder)
        assert finished.returncode == 0, finished.stdout + finished.stderr
    for chapter in ("least_squares", "robust"):
        page = (folder / "site" / chapter / "index.html").read_text(encoding="utf-8")
        assert set(re.findall(r'class="verdict (\w+)', page)) == {"proved"}
        assert '<span class="nf">fit</span>' in page

    # The two slips that the guide asks the reader to make.
    for name, right, wrong, command, promised in [
        ("solvers/robust.py", "X @ w - y", "y - X @ w", "pytest", "the sign is flipped"),
        ("chapters/robust.py", "less_than(1,", "less_than(0,", "mkdocs build", "refuted: at"),
    ]:
        assert f"`{wrong}" in GUIDE.read_text(encoding="utf-8")
        (folder / name).write_text(files[name].replace(right, wrong, 1), encoding="utf-8")
        failed = run(command, folder)
        assert (failed.returncode, promised in failed.stdout + failed.stderr) == (1, True)


def test_a_workbook_joins_what_a_folder_has_and_hides_none_of_our_packages(tmp_path):
    (tmp_path / "README.md").write_text("Mine")
    assert new(tmp_path).exit_code == 0
    assert (tmp_path / "README.md").read_text() == "Mine"
    names = {path.name for path in tmp_path.iterdir()}
    assert {"chapters", ".github", ".gitignore"} <= names
    assert not names & {"derivations", "numerics"}


@pytest.mark.parametrize("taken", ["mkdocs.yml", "tests", "tests/test_least_squares.py", ""])
@pytest.mark.parametrize("is_link", [False, True])
def test_a_refusal_names_its_cause_and_leaves_the_disk_as_it_was(tmp_path, taken, is_link):
    path = tmp_path / "notes" / taken
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(tmp_path / "absent") if is_link else path.write_text("Mine")
    before = contents(tmp_path)
    result = new(tmp_path / "notes")
    assert (result.exit_code, taken in result.stderr) == (2, True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("record", "source"),
    [
        (
            {"url": "https://a.example/b.git", "vcs_info": {"vcs": "git", "commit_id": "c0"}},
            "git+https://a.example/b.git@c0",
        ),
        ({"url": "https://a.example/b.whl"}, "https://a.example/b.whl"),
        (
            {"url": "https://a.example/b.zip", "subdirectory": "c"},
            "https://a.example/b.zip#subdirectory=c",
        ),
        ({"url": "https://token@a.example/b.whl"}, ""),
        ({"url": "https://a.example/b.whl?token=1"}, ""),
        ({"url": "file:///b.whl"}, ""),
        (None, ""),
    ],
)
def test_the_workflow_installs_from_where_this_copy_came(tmp_path, monkeypatch, record, source):
    installed = SimpleNamespace(read_text=lambda name: record and json.dumps(record))
    monkeypatch.setattr(starter, "distribution", lambda name: installed)
    said = new(tmp_path).stdout
    workflow = yaml.safe_load((tmp_path / starter.WORKFLOW).read_text())
    assert workflow["env"]["CHALKPROOF_SOURCE"] == source
    assert ("set CHALKPROOF_SOURCE" in said) == (not source)
