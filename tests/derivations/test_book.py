"""The chapters as a whole, and the commands that print and verify them."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from derivations import book
from derivations.cli import app
from derivations.engine import Exercise, Mistake

HEADER = """
from derivations.engine import *
(n,) = sizes("n")
(i,) = indices("i", n)
x = vector("x", n)
print("chatter")
"""


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture
def script(tmp_path):
    def write(body):
        path = tmp_path / "mine.py"
        path.write_text(HEADER + body, encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize("name", book.CHAPTERS)
def test_every_step_is_proved_or_cited(name):
    for report in book.load(name).verify():
        expected = ["refuted"] if report.is_mistake else ["proved", "cited"]
        assert report.outcome.verdict in expected, report


@pytest.mark.parametrize("name", sorted(set(book.CHAPTERS) - {"mistakes"}))
def test_each_chapter_has_two_or_three_exercises(name):
    assert sum(isinstance(entry, Exercise) for entry in book.load(name).entries.values()) in (2, 3)


def test_each_mistake_has_its_correction():
    entries = book.load("mistakes").entries
    wrong = [key for key, entry in entries.items() if isinstance(entry, Mistake)]
    assert len(wrong) == 11
    assert all(f"{key}_corrected" in entries for key in wrong)


def test_a_chapter_runs_as_a_script_without_the_numeric_half():
    command = [sys.executable, "-X", "importtime", "-X", "utf8", "-m", "derivations.squared_slack"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "The KKT conditions" in result.stdout
    assert " numerics" not in result.stderr


def test_chapters_are_verified_in_parallel_and_in_order():
    names = ["poisson", "pointwise"]
    assert [reports[0].chapter for reports in book.verify(names)] == names


def test_show_lists_the_chapters_and_prints_one():
    assert [line.split()[0] for line in run("show").stdout.splitlines()] == list(book.CHAPTERS)
    assert "Xᵀ W X" in run("show", "logistic").stdout
    assert r"\begin{align*}" in run("show", "logistic", "--format", "latex").stdout
    assert "$$" in run("show", "Logistic", "--format", "markdown").stdout


@pytest.mark.parametrize("command", ["show", "verify"])
def test_a_mistyped_chapter_gets_a_suggestion(command):
    result = run(command, "logistc")
    assert result.exit_code == 2
    assert "Did you mean 'logistic'?" in result.stderr


def test_version():
    assert run("--version").stdout.startswith("chalkproof 0.")


def test_expected_refutations_keep_verify_green():
    result = run("verify", "mistakes", "--format", "json")
    records = json.loads(result.stdout)
    assert result.exit_code == 0
    assert {record["verdict"] for record in records} == {"proved", "refuted"}
    assert {"chapter", "derivation", "step", "counterexample"} <= records[0].keys()


@pytest.mark.parametrize(
    ("kind", "factor", "status", "said"),
    [
        ("Derivation", 2, 0, "1 proved"),
        ("Derivation", 3, 1, "the left side is"),
        ("Mistake", 3, 0, "refuted as expected"),
        ("Mistake", 2, 1, "listed as a mistake"),
    ],
)
def test_a_users_file_is_verified(script, kind, factor, status, said):
    path = script(f'd = {kind}("t", diff(Sum(x[i] ** 2, i), x), equals({factor} * x, "why"))')
    result = run("verify", path)
    assert (result.exit_code, said in result.stdout) == (status, True)
    assert json.loads(run("verify", path, "--format", "json").stdout)[0]["derivation"] == "d"


@pytest.mark.parametrize(
    ("step", "status"),
    [
        ("x[i] ** 2, equals(x[i] * x[i]", 0),
        ("det(-x @ x.T) ** 2, equals(det(x @ x.T) ** 2", 1),
        ("log(-1 - x[i] ** 2), equals(0", 1),
    ],
)
def test_strict_also_fails_on_a_step_that_is_tested_or_unchecked(script, step, status):
    path = script(f'd = Derivation("t", {step}, "why"))\nc = Cited("Mercer", "A theorem.")')
    assert run("verify", path).exit_code == 0
    assert run("verify", "--strict", path).exit_code == status


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("1 / 0", "mine.py:7: ZeroDivisionError"),
        ("def", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("", "has no derivation"),
        ("p = Primal(-norm(x) ** 2, [x], {'a': x >= 0})", "not convex"),
    ],
)
def test_a_file_that_cannot_be_verified_is_refused_by_its_cause(script, body, said):
    result = run("verify", script(body))
    assert (result.exit_code, said in result.stderr) == (2, True)


def test_a_missing_file_is_refused():
    assert run("verify", "absent.py").exit_code == 2
