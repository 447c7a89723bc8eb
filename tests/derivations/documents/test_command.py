"""`chalkproof check`, the pre-commit hook and the pytest option."""

import concurrent.futures
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from derivations.cli import app
from derivations.documents.sources.files import SUFFIXES

ROOT = Path(__file__).parents[3]
PLUGIN = "pytest_chalkproof"
DOCUMENTS = {
    "right.md": "$f(x) = x^2$\n\n$f'(x) = 2x$",
    "wrong.md": "$f(x) = x^2$\n\n$f'(x) = -2x$",
    "unknown.md": r"$\def\loop{\loop} \loop = 1$",
    "prose.md": "Nothing here.",
}


@pytest.fixture(autouse=True)
def documents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in DOCUMENTS.items():
        Path(name).write_text(text)


def check(*arguments):
    return CliRunner().invoke(app, ["check", *arguments])


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("right.md", 0),
        ("wrong.md", 1),
        (".", 1),
        ("unknown.md", 0),
        ("unknown.md --strict", 1),
        ("prose.md", 0),
        ("prose.md --strict", 1),
        ("prose.md right.md --strict", 0),
        ("missing.md", 2),
        ("right.md --format pdf", 2),
    ],
)
def test_exit_status(arguments, status):
    assert check(*arguments.split()).exit_code == status


def test_a_refutation_gives_the_place_the_line_a_fix_and_a_counterexample():
    place, source, carets, *rest = check("wrong.md").stdout.splitlines()
    assert place.startswith("wrong.md:3: refuted: f'(x)")
    assert source == "    3 | $f'(x) = -2x$"
    assert carets[source.index("-")] == "^"
    assert any(line.startswith("    fix: ") for line in rest)
    assert any(line.startswith("    counterexample: at x = ") for line in rest)
    assert rest[-1] == "1 claim in 1 file: 0 proved, 0 tested, 1 refuted, 0 unchecked."


def test_unchecked_claims_are_listed_only_on_request():
    assert check("unknown.md").stdout.splitlines() == [
        "1 claim in 1 file: 0 proved, 0 tested, 0 refuted, 1 unchecked."
    ]
    assert "unknown.md:1: unchecked" in check("unknown.md", "--strict").stdout
    assert "unknown.md:1: unchecked" in check("unknown.md", "--verbose").stdout


def test_strict_says_when_it_fails_because_nothing_was_checked():
    assert "Nothing was checked" in check("prose.md", "--strict").stdout


def test_a_missing_inclusion_is_always_reported_and_fails_if_strict():
    Path("paper.tex").write_text("$a + a = 2a$\n\\input{gone}")
    result = check("paper.tex")
    assert result.stdout.startswith(
        "paper.tex:2: unread: \\input{gone}\n    gone: there is no such"
    )
    assert result.stdout.endswith("0 unchecked. 1 file could not be read.\n")
    assert (result.exit_code, check("paper.tex", "--strict").exit_code) == (0, 1)


def test_a_pool_is_for_long_jobs_and_changes_nothing(monkeypatch):
    pools = []

    class Pool(concurrent.futures.ProcessPoolExecutor):
        def __init__(self, workers, **options):
            pools.append(workers)
            super().__init__(workers, **options)

    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", Pool)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1}, raising=False)
    alone = check(".", "--verbose").stdout
    assert not pools
    with Path("wrong.md").open("a") as file:
        file.write("\n\n" + "Some more words.\n" * 3_000)
    assert check(".", "--verbose").stdout == alone
    assert pools == [2]


def test_finding_no_maths_is_said():
    assert check("prose.md").stdout.startswith("No maths found in 1 file")


def test_verbose_shows_how_each_formula_was_read():
    output = check("right.md", "--verbose").stdout
    assert re.search(r"right.md:1: defin\w+: .*f\(x\)", output)
    assert "right.md:3: proved" in output


def test_the_other_files_are_checked_after_one_that_is_not_utf8():
    Path("old.md").write_bytes(b"caf\xe9")
    result = check("old.md", "wrong.md")
    assert result.exit_code == 2
    assert "old.md: not UTF-8" in result.stderr
    assert "1 refuted" in result.stdout


def test_json_has_one_record_for_each_claim():
    records = json.loads(check(".", "--format", "json").stdout)
    assert [(one["path"], one["line"], one["verdict"]) for one in records] == [
        ("right.md", 3, "proved"),
        ("unknown.md", 1, "unchecked"),
        ("wrong.md", 3, "refuted"),
    ]
    keys = "path line cell claim verdict detail remedy counterexample suggestion reading"
    assert list(records[0]) == keys.split()
    assert set(records[2]["counterexample"]) == {"values", "left", "right"}


def test_github_annotations():
    lines = check("wrong.md", "unknown.md", "--format", "github", "-v").stdout.splitlines()
    assert lines[0].startswith("::error file=wrong.md,line=3,title=refuted::f'(x)")
    assert lines[1].startswith("::warning file=unknown.md,line=1,title=unchecked::")


def test_the_hook_takes_the_files_that_can_be_checked():
    hook = (ROOT / ".pre-commit-hooks.yaml").read_text()
    files = re.search(r"files: (.*)", hook)[1]
    assert "entry: chalkproof check\n" in hook
    assert all(re.search(files, f"notes{suffix}") for suffix in SUFFIXES)
    assert not re.search(files, "notes.py")


@pytest.mark.parametrize(
    ("option", "outcome"),
    [
        ("--chalkproof", "1 failed, 1 passed, 2 skipped"),
        ("--chalkproof-strict", "2 failed, 1 passed"),
    ],
)
def test_pytest_collects_documents(option, outcome, capsys, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytest.main(["-p", f"derivations.documents.plugin.{PLUGIN}", "-p", "no:cacheprovider", option])
    output = capsys.readouterr().out
    assert outcome in output
    assert "wrong.md:3: refuted" in output


def test_pytest_checks_an_included_file_with_its_root(capsys, monkeypatch):
    Path("paper").mkdir()
    Path("paper/main.tex").write_text(r"\documentclass{article}\input{part}\input{gone}")
    Path("paper/part.tex").write_text("$a + a = 2a$")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytest.main(["-p", f"derivations.documents.plugin.{PLUGIN}", "--chalkproof", "paper"])
    output = capsys.readouterr().out
    assert "1 passed, 1 skipped" in output
    assert "gone: there is no such file" in output


THEIR_TEST = """import derivations.documents, numerics

def test_it():
    import derivations.documents as again
    assert again is derivations.documents and again.OWNER == numerics.OWNER == "them"
"""


@pytest.mark.parametrize(
    ("options", "outcome"), [([], "2 passed"), (["--chalkproof"], "1 failed, 3 passed, 2 skipped")]
)
def test_the_installed_plugin_works_beside_packages_that_are_named_like_ours(options, outcome):
    for package in ("derivations", "derivations/documents", "numerics"):
        Path(package).mkdir()
        Path(package, "__init__.py").write_text("OWNER = 'them'")
    for name in ("a_test.py", "z_test.py"):  # one runs before the documents, and one after
        Path(name).write_text(THEIR_TEST)
    run = subprocess.run([sys.executable, "-m", "pytest", *options], capture_output=True, text=True)
    assert outcome in run.stdout, run.stdout + run.stderr


def test_neither_the_plugin_nor_the_help_imports_the_engine():
    modules = f"derivations.documents.plugin.{PLUGIN}, derivations.documents.command"
    script = f"import sys, {modules}; sys.exit('sympy' in sys.modules or 'lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0
