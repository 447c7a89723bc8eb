"""The blocks say what the derivations say, and refuse to publish what is wrong."""

import html
import re

import pytest
from markdown import markdown
from math_core import LatexError, LatexToMathML
from mkdocs.exceptions import PluginError

from derivations import book
from derivations.engine import Chapter, Derivation, Mistake, Statement, define, equals, scalar
from docs.typesetting.breaking import fragments
from docs.typesetting.extension import BookExtension
from docs.typesetting.markup import prose
from docs.typesetting.sheet import Sheet
from numerics import examples
from numerics.examples.tools.report import Report, small

x = scalar("x")
RIGHT = equals(x**2 + 2 * x + 1, "multiply out")
WRONG = equals(x**2 + 1, "multiply out")


def convert(source, chapter="logistic"):
    extension = BookExtension()
    extension.sheet = Sheet(f"chapters/{chapter}.md", f"chapters/{chapter}/")
    maths = {"generic": True, "tex_inline_wrap": ["", ""], "tex_block_wrap": ["", ""]}
    return markdown(
        source,
        extensions=[extension, "pymdownx.arithmatex", "pymdownx.superfences"],
        extension_configs={"pymdownx.arithmatex": maths},
    )


@pytest.fixture
def shown(monkeypatch):
    def show(entry, block="result"):
        monkeypatch.setattr(book, "load", lambda name: Chapter(name, "", "", {"it": entry}))
        return convert(f"{{{{ {block} it }}}}")

    return show


def copied(page):
    return html.unescape(re.search(r'data-latex="([^"]*)"', page)[1])


def test_a_result_has_its_reason_verdict_number_and_latex(shown):
    page = shown(Derivation("A square", (x + 1) ** 2, RIGHT))
    assert all(part in page for part in ("multiply out", ">proved<", "(1.1)", 'id="it"'))
    assert copied(page) == "(x + 1)^{2} = x^{2} + 2 x + 1"


def test_a_problem_is_copied_with_its_labels(shown):
    latex = copied(shown(Statement("A problem", (("minimise", x**2), ("subject to", x >= 1)))))
    typeset = LatexToMathML().convert_with_local_state(latex, displaystyle=True)
    assert "<mtext>minimise</mtext>" in typeset


def test_a_refuted_step_stops_the_build(shown):
    with pytest.raises(PluginError, match=r"chapters/logistic\.md.*A step of it is refuted"):
        shown(Derivation("A square", (x + 1) ** 2, WRONG))


def test_a_refuted_step_stops_the_build_even_if_its_page_leaves_it_out(monkeypatch):
    entries = {"hidden": Derivation("A square", (x + 1) ** 2, WRONG)}
    monkeypatch.setattr(book, "load", lambda name: Chapter(name, "", "", entries))
    with pytest.raises(PluginError, match="A step of hidden is refuted"):
        convert("{{ tally }}")


def test_a_mistake_shows_its_counterexample(shown):
    mistake = Mistake("A square", (x + 1) ** 2, WRONG)
    example = mistake.outcomes[0].counterexample
    assert f"left side is <b>{prose(example.left)}</b>" in shown(mistake, "entry")


def test_a_mistake_that_is_right_stops_the_build(shown):
    with pytest.raises(PluginError, match="no step of it is refuted"):
        shown(Mistake("A square", (x + 1) ** 2, RIGHT), "entry")


def test_a_worked_example_that_fails_stops_the_build(monkeypatch):
    report = Report("A fit", "", [], [small("error", 0.1, 1e-9)])
    monkeypatch.setattr(examples, "reports", lambda chapter: {"fit": lambda: report})
    with pytest.raises(PluginError, match="fails its checks"):
        convert("{{ report fit }}")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ entry gradeint }}", "no entry 'gradeint'"),
        ("{{ entry log_odds log_odds }}", "not on the page already"),
        ("{{ source nothing }}", "assigns 'nothing'"),
        ("{{ reslut gradient }}", "reslut"),
    ],
)
def test_a_slip_in_a_block_stops_the_build(source, cause):
    with pytest.raises(PluginError, match=cause):
        convert(source)


def test_malformed_maths_stops_the_build():
    with pytest.raises(LatexError):
        convert(r"$\frac{1}$")


def test_a_symbol_is_introduced_once():
    first, second = convert("{{ entry other_class probabilities_sum_to_one }}").split("</section>")[
        :2
    ]
    assert "<dt>where</dt>" in first
    assert "<dt>where</dt>" not in second


def test_a_name_that_is_a_whole_line_is_defined(shown):
    square = define("S", (x + 1) ** 2)
    assert "<dt>where</dt>" in shown(Derivation("A square", square, RIGHT))


def test_a_block_inside_code_is_left_alone():
    assert "{{ entry gradient }}" in convert("```\n{{ entry gradient }}\n```")


def test_titles_and_reasons_stay_text(shown):
    page = shown(Derivation("<script>", x, equals(x, "*a* <b>$b$</b>")))
    assert "&lt;script&gt;" in page
    assert "*a* &lt;b&gt;$b$&lt;/b&gt;" in page


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("XᵀWX and yᵢ²", "X<sup>T</sup>WX and y<sub>i</sub><sup>2</sup>"),
        ("[-1, 2e-16], one-class, L-2", "[−1, 2e−16], one-class, L-2"),
        ("Newton's f'(x)", "Newton’s f&#x27;(x)"),
    ],
)
def test_prose_is_typeset(text, expected):
    assert prose(text) == expected


def test_a_long_term_breaks_only_where_each_fragment_is_a_formula():
    whole = r"\frac{a + b}{c} " * 6 + r"\left\lVert \left(d + e\right) \right\rVert"
    cut = fragments(rf"\nabla \left({whole} - f (g + h)\right)")
    assert cut == [rf"\nabla \biggl({whole}", " - f (g", r" + h)\biggr)"]
    assert fragments("a (b + c)") == ["a (b + c)"]
