"""`chalkproof run`, as a user calls it."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from derivations import book
from derivations.engine import Chapter, Derivation, equals, scalar
from numerics import examples
from numerics.cli import app
from numerics.examples import newton
from numerics.examples.tools.report import Report, small


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(app, ["run", *arguments], catch_exceptions=False)


def test_by_default_each_chapter_runs_and_writes_its_figures(folder, monkeypatch):
    monkeypatch.setattr(book, "CHAPTERS", ("newton", "squared_slack"))
    result = run()
    assert result.exit_code == 0
    assert "✗" not in result.output
    assert "It takes 11 iterations." in " ".join(result.output.split())
    expected = {f"{name}-{key}.svg" for name in book.CHAPTERS for key in examples.figures(name)}
    assert {path.name for path in (folder / "figures").iterdir()} == expected
    assert all(
        ElementTree.parse(folder / "figures" / file).find("{*}title").text for file in expected
    )


def test_one_chapter_goes_to_a_new_folder_whose_name_stays_text(folder):
    result = run("Newton", "--out", "[red]図/:smile:")
    assert result.exit_code == 0
    assert "3 figures in the folder [red]図/:smile:" in result.output
    assert len(list((folder / "[red]図" / ":smile:").iterdir())) == 3


def test_a_mistyped_chapter_gets_a_suggestion(folder):
    result = run("logistc")
    assert result.exit_code == 2
    assert "Did you mean 'logistic'?" in result.output
    assert not list(folder.iterdir())


@pytest.mark.parametrize("out", ["notes.txt", "notes.txt/figures"])
def test_a_folder_that_cannot_be_made_is_refused_before_any_work(folder, out):
    (folder / "notes.txt").write_text("kept")
    result = run("--out", out)
    assert result.exit_code == 2
    assert result.output.startswith(f"Error: Cannot write to {out}: ")
    assert (folder / "notes.txt").read_text() == "kept"


def test_a_figure_that_cannot_be_written_is_named(folder):
    (folder / "figures" / "newton-path.svg").mkdir(parents=True)
    result = run("newton")
    assert result.exit_code == 2
    assert "newton-path.svg" in result.output.splitlines()[-1]


def test_a_refuted_step_is_shown_and_nothing_is_computed_from_it(folder, monkeypatch):
    x = scalar("x")
    slip = Derivation("A slip", (x + 1) ** 2, equals(x**2 + 1, "square each term"))
    monkeypatch.setattr(book, "load", lambda name: Chapter(name, "Newton", "", {"slip": slip}))
    result = run("newton")
    assert result.exit_code == 1
    assert "✗ 1 step: 1 refuted" in result.output
    assert "square each term" in result.output
    assert not list((folder / "figures").iterdir())


def test_a_failed_check_fails_the_run(monkeypatch):
    def off():
        return Report("Off", "", [], [small("gradient error", 0.5, 1e-6)])

    monkeypatch.setattr(newton, "REPORTS", (off,))
    result = run("newton")
    assert result.exit_code == 1
    assert "✗ gradient error" in result.output
    assert "✗ 0 of 1 numeric checks passed" in result.output


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-c", "from numerics.cli import app; app()"]
    done = subprocess.run([*command, "run", "--help"], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"sympy", "numpy", "matplotlib", "sklearn", "numba"}
