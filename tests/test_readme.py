"""The README's code runs, and its sample output is real. `.ci/run` runs its shell commands."""

from pathlib import Path

from markdown_it import MarkdownIt

from derivations import logistic

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")


def blocks(language):
    return [token.content for token in MarkdownIt().parse(README) if token.info == language]


def test_the_example_fits_and_proves(capsys):
    (example,) = blocks("python")
    exec(example, {})
    assert "[proved]" in capsys.readouterr().out


def test_the_sample_output_is_what_the_chapter_prints():
    (sample,) = blocks("text")
    assert sample.rstrip() in logistic.gradient_entry.export("text")
