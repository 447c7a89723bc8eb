"""How a finding is shown, and baselines. A stand-in for the reader refutes each minus sign."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from derivations.cli import app
from derivations.documents.findings import Finding, Fix, Judgement, Verdict, unchecked
from derivations.documents.sources.pieces import Formula


def refute_minus_signs(pieces, progress):
    findings = []
    for formula in (piece for piece in pieces if isinstance(piece, Formula)):
        span = formula.tokens[0].start, formula.tokens[-1].end
        for token in formula.tokens:
            fix = Fix(token.start, token.end, "+") if token.text == "-" else None
            if fix or token.text == "!":
                judgement = Judgement(Verdict.REFUTED, fix=fix, rule="minus")
                findings.append(Finding(token.line, formula.latex, judgement, span))
            elif token.text == "?":
                findings.append(Finding(token.line, formula.latex, unchecked("unknown")))
    return findings, []


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("derivations.documents.checker.proofread", refute_minus_signs)


def check(text, *options, name="a.md"):
    Path(name).write_text(text, encoding="utf-8")
    return CliRunner().invoke(app, ["check", name, *options], catch_exceptions=False)


def excerpt(text, name="a.md"):
    return [line for line in check(text, name=name).stdout.splitlines() if line[5:7] == " |"]


def test_the_part_to_change_is_marked_and_the_line_is_shown_mended():
    assert excerpt("So\n\n> $a - b$, then") == [
        "    3 | > $a - b$, then",
        "      |      ^",
        "  fix | > $a + b$, then",
    ]


@pytest.mark.parametrize(
    ("lead", "width"), [("勾配は", 6), ("e\u0301", 1), ("a\t\t", 3), ("\x1b[1m", 4), ("##[", 4)]
)
def test_the_mark_stays_under_its_part(lead, width):
    source, carets, _ = excerpt(lead + "$-b$")
    assert carets == "      | " + " " * (width + 1) + "^"
    assert source.isprintable()


def test_a_long_line_is_cut_to_the_part():
    source, carets, _ = excerpt("word " * 500 + "$a - b$" + " word" * 500)
    assert source[carets.index("^")] == "-"
    assert len(source) <= 100
    assert source.count("…") == 2


def test_without_a_fix_the_side_is_marked_on_each_of_its_lines():
    assert excerpt("$a +\n  b!$.") == [
        "    1 | $a +",
        "      |  ^^^",
        "    2 |   b!$.",
        "      |   ^^",
    ]


def test_a_notebook_shows_the_cells_text_at_the_files_line():
    cells = [{"cell_type": "markdown", "source": ["So\n", "$\\beta - b$"]}]
    assert excerpt(json.dumps({"cells": cells}, indent=1), "a.ipynb")[0] == "    7 | $\\beta - b$"


@pytest.mark.parametrize("format", ["text", "github"])
def test_a_documents_text_cannot_become_a_command_or_an_escape(format):
    text = "$$! = \\text{\x1b[2J\n::error::made up [red] 100\\%0A}$$"
    output = check(text, "--format", format, name="::error,a%0A.md").stdout
    commands = re.findall(r"(?m)^\s*::.*", output)
    assert "\x1b" not in output
    assert "[red]" in output
    assert len(commands) == (format == "github")
    assert all(line.startswith("::error file=%3A%3Aerror%2Ca%250A.md,") for line in commands)
    assert all(r"100\%250A" in line for line in commands)


def test_verbose_names_the_rule():
    assert "rule: minus" not in check("$-b$").stdout
    assert "rule: minus" in check("$-b$", "--verbose").stdout


def sarif(text, *options, name="a.md"):
    log = json.loads(check(text, "--format", "sarif", *options, name=name).stdout)
    assert log["version"] == "2.1.0"
    return log["runs"][0]


def test_sarif_has_the_place_from_the_top_of_the_repository_and_the_fix(monkeypatch):
    Path(".git").mkdir()
    Path("my notes").mkdir()
    monkeypatch.chdir("my notes")
    run = sarif("\n𝔼 $a - b$ $?$")
    (result,) = run["results"]
    region = {"startLine": 2, "startColumn": 6, "endLine": 2, "endColumn": 7}
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20notes/a.md"},
        "region": region,
    }
    (edit,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert edit == {"deletedRegion": region, "insertedContent": {"text": "+"}}
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]


def test_sarif_gives_no_columns_in_a_notebook():
    cells = [{"cell_type": "markdown", "source": "$-b$"}]
    (result,) = sarif(json.dumps({"cells": cells}), name="a.ipynb")["results"]
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 1}
    assert "fixes" not in result


def test_sarif_keeps_a_formula_from_becoming_a_link_or_a_placeholder():
    (result,) = sarif("$-[a](b) x^{0}$")["results"]
    assert result["message"]["text"] == "-[a] (b) x^{ 0}"


def test_sarif_tells_of_a_file_that_could_not_be_read():
    (invocation,) = sarif("{", name="a.ipynb")["invocations"]
    assert not invocation["executionSuccessful"]
    assert "not a Jupyter" in invocation["toolExecutionNotifications"][0]["message"]["text"]


USE = ("--baseline", "known.json")
UPDATE = (*USE, "--update-baseline")


def known():
    return [(one["path"], one["claim"]) for one in json.loads(Path(USE[1]).read_text())["findings"]]


def test_a_baseline_excuses_a_finding_wherever_it_moves():
    assert check("$a - b$", *UPDATE).exit_code == 0
    result = check("More.\n\nSo $a-b$", *USE)
    assert result.exit_code == 0
    assert result.stdout.endswith("1 refuted, 0 unchecked. The baseline holds 1 of these.\n")
    assert sarif("$a - b$", *USE)["results"] == []


@pytest.mark.parametrize("new", ["$c - d$", "$a - b$"])
def test_a_new_finding_fails_even_if_it_is_a_copy(new):
    check("$a - b$", *UPDATE)
    result = check(f"$a - b$\n\n{new}", *USE)
    assert result.exit_code == 1
    assert result.stdout.count(": refuted: ") == result.stdout.count("a.md:3: refuted: ") == 1


def test_a_baseline_works_from_any_folder(monkeypatch):
    Path("docs").mkdir()
    check("$-b$", *UPDATE, name="docs/a.md")
    monkeypatch.chdir("docs")
    assert check("$-b$", "--baseline", "../known.json").exit_code == 0


def test_an_update_drops_what_is_mended_or_deleted_and_keeps_the_rest():
    check("$-a$ $-b$ $?$", *UPDATE, "--strict")
    check("$-c$", *UPDATE, name="c.md")
    check("$-d$", *UPDATE, name="d.md")
    Path("d.md").unlink()
    check("$-b$ $?$ $e?$", *UPDATE)
    assert known() == [("a.md", "-b"), ("a.md", "?"), ("c.md", "-c")]


def test_a_baseline_of_version_1_is_read():
    entry = {"path": "a.md", "kind": "refuted", "claim": "a-b"}
    Path(USE[1]).write_text(json.dumps({"version": 1, "findings": [entry]}))
    assert check("$a - b$", *USE).exit_code == 0


@pytest.mark.parametrize(
    ("content", "cause"), [("# Notes", "not a baseline"), ('{"version": 2}', "later Chalkproof")]
)
def test_a_file_that_is_no_baseline_is_refused_and_kept(content, cause):
    Path(USE[1]).write_text(content)
    result = check("$-b$", *UPDATE)
    assert (result.exit_code, Path(USE[1]).read_text()) == (2, content)
    assert cause in result.stderr


def test_a_baseline_that_cannot_be_written_says_why():
    result = check("$-b$", "--baseline", "nowhere/known.json", "--update-baseline")
    assert result.exit_code == 2
    assert "nowhere/known.json: No such file" in result.stderr


def test_a_missing_baseline_says_how_to_write_it():
    result = check("$-b$", *USE)
    assert result.exit_code == check("$-b$", "--update-baseline").exit_code == 2
    assert "--update-baseline" in result.stderr
