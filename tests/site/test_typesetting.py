"""The blocks say what the derivations say, and refuse to publish what is wrong."""

import html
import re
from types import SimpleNamespace

import pytest
from markdown import Markdown
from markdown.preprocessors import Preprocessor
from math_core import LatexToMathML
from mkdocs.exceptions import Abort

from derivations import descent
from numerics.typesetting.breaking import fragments
from numerics.typesetting.formulas import pieces
from numerics.typesetting.markup import prose

WRONG = "Derivation('A square', (x + 1) ** 2, WRONG)"
EXAMPLES = """
from numerics.examples.tools.figure import figure
from numerics.examples.tools.report import Report, small

@figure(caption="A <line>.", alt="It rises.")
def line(sheet):
    sheet.subplots().plot([0, 1])

def fit():
    return Report("A fit", "", [], [small("error", 0.1, 1e-9)])

FIGURES, REPORTS = [line], [fit]
"""


@pytest.fixture
def refusal(project, caplog):
    """What a build that must fail says."""

    def refused(*arguments, **settings):
        caplog.clear()
        with pytest.raises(Abort):
            project.show(*arguments, **settings)
        return caplog.text

    return refused


def copied(page):
    return html.unescape(re.search(r'data-latex="([^"]*)"', page)[1])


def test_a_result_has_its_reason_verdict_number_and_latex(project):
    page = project.show("{{ result it }}")
    assert all(part in page for part in ("multiply out", ">proved<", "(1.1)", 'id="it"'))
    assert copied(page) == "(x + 1)^{2} = x^{2} + 2 x + 1"


def test_an_assumption_for_all_values_keeps_its_quantifier():
    assert pieces(descent.smooth)[-1] == r"\quad \forall u, v"


def test_a_problem_is_copied_with_its_labels(project):
    problem = "Statement('A problem', (('minimise', x**2), ('subject to', x >= 1)))"
    latex = copied(project.show("{{ result it }}", problem))
    typeset = LatexToMathML().convert_with_local_state(latex, displaystyle=True)
    assert "<mtext>minimise</mtext>" in typeset


@pytest.mark.parametrize(("directories", "page"), [(True, "a/b/index.html"), (False, "a/b.html")])
def test_a_page_loads_the_styles_the_script_and_the_font(project, directories, page):
    project.write({"docs/a/b.md": "# On $x$"})
    project.build(use_directory_urls=directories)
    built = project.root / "site" / page
    styles, script = re.findall(r'(?:href|src)="([^"]+)"', project.read(page))
    (font,) = re.findall(r'url\("(.+?)"\)', project.read(built.parent / styles))
    assert (built.parent / script).is_file()
    assert (built.parent / styles).with_name(font).read_bytes().startswith(b"wOFF")


def test_a_refuted_step_stops_the_build_even_if_no_page_shows_it(project, refusal):
    project.write({"chapters/hidden.py": project.chapter(WRONG)})
    said = refusal("Only prose.")
    assert "hidden.py:\n  it, step 1 (multiply out)" in said
    assert "the left side is" in said
    assert "Traceback" not in said


def test_each_build_sees_the_python_as_it_now_stands(project, refusal):
    project.write({"chapters/_shared.py": "TWO = 2"})
    entry = "Derivation('Twice', x + x, equals(__import__('_shared').TWO * x, 'add'))"
    assert ">proved<" in project.show("{{ entry it }}", entry)
    project.write({"chapters/_shared.py": "TWO = 3"})
    assert "refuted" in refusal("{{ entry it }}")
    project.write({"chapters/_shared.py": "TWO = 2"})
    assert project.build().watch == [str(project.root / "chapters")]


def test_a_chapter_is_run_again_even_if_its_package_was_imported(project, refusal, monkeypatch):
    project.write({"my_book/__init__.py": "", "my_book/square.py": project.chapter()})
    monkeypatch.syspath_prepend(project.root)
    import my_book.square  # noqa: F401

    project.show("{{ entry it }}", options={"chapters": "my_book"})
    project.write({"my_book/square.py": project.chapter(WRONG)})
    assert "refuted" in refusal("{{ entry it }}", options={"chapters": "my_book"})


def test_chapters_are_numbered_and_linked_as_the_navigation_has_them(project):
    pages = {"docs/z/the-cube.md": "{{ result it }}", "docs/square/index.md": "{{ tally }}"}
    home = "{{ contents }}\n\n[An entry](z/the-cube.md#it)"
    project.write(pages | {"docs/index.md": home, "chapters/the_cube.py": project.chapter()})
    project.build(nav=["index.md", {"Part": [{"Cube": "z/the-cube.md"}]}, "square/index.md"])
    assert re.findall('<li><a href="(.*?)"', project.read("index.html")) == [
        "z/the-cube/",
        "square/",
    ]
    assert "(1.1)" in project.read("z/the-cube/index.html")
    tally = project.read("square/index.html")
    assert "Chapter 2" in tally
    assert "chalkproof verify chapters/square.py" in tally


def test_a_heading_leaves_an_entry_its_id(project):
    assert re.findall(' id="(.+?)"', project.show("## It\n\n{{ entry it }}")) == ["it_1", "it"]


def test_a_verdict_links_to_the_page_that_is_named(project, refusal):
    project.write({"docs/trust.md": "Why."})
    assert 'href="../trust/"' in project.show("{{ entry it }}", options={"verdicts": "trust.md"})
    assert "not a page" in refusal("Prose.", options={"verdicts": "absent.md"})


def test_a_site_can_have_blocks_of_its_own(project):
    project.write({"mine.py": "BLOCKS = {'name': lambda sheet, key: sheet.find(key).title}"})
    assert "A square" in project.show("{{ name it }}", options={"blocks": "mine.py"})


def test_a_mistake_shows_its_counterexample(project):
    page = project.show("{{ entry it }}", "Mistake('A square', (x + 1) ** 2, WRONG)")
    at, left = re.search(r"x = (.+?)</span>.*left side is <b>(.+?)</b>", page).groups()
    assert float(left) == (float(at.replace("−", "-")) + 1) ** 2


def test_a_mistake_that_is_right_stops_the_build(refusal):
    assert "listed as a mistake" in refusal("Prose.", "Mistake('A square', (x + 1) ** 2, RIGHT)")


def test_a_figure_is_drawn_and_a_worked_example_that_fails_stops_the_build(project, refusal):
    project.write({"examples/square.py": EXAMPLES})
    page = project.show("{{ figure line }}")
    assert all(part in page for part in ("Figure 1.1", "A &lt;line&gt;.", "<svg"))
    assert "fails its checks" in refusal("{{ report fit }}")
    assert "Did you mean 'line'?" in refusal("{{ figure lines }}")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ entry its }}", "no entry 'its'. Did you mean 'it'?"),
        ("{{ entry it it }}", "not on the page already"),
        ("{{ entry sqaure/it }}", "Did you mean 'square'?"),
        ("{{ define nothing }}", "has no name 'nothing'"),
        ("{{ source nothing }}", "assigns 'nothing'"),
        ("{{ reslut it }}", "Did you mean 'result'?"),
        ("{{ figure line }}", "square.py: no such file"),
        (r"$\frac{1}$", r"Cannot typeset \frac{1}"),
    ],
)
def test_a_slip_on_a_page_stops_the_build(refusal, source, cause):
    assert re.search(rf"square\.md: .*{re.escape(cause)}", refusal(source))


def test_a_slip_in_the_entry_or_in_a_chapter_stops_the_build(project, refusal):
    assert "Set `chapters`" in refusal("Prose.", options={"chapters": "absent"})
    project.write({"more/square.py": project.chapter()})
    assert "one name" in refusal("Prose.", options={"chapters": ["chapters", "more"]})
    assert "square.py:8: ZeroDivisionError" in refusal("Prose.", "1 / 0")
    assert "Did you mean 'chapters'" in refusal("Prose.", options={"chapter": "chapters"})
    assert "takes a path" in refusal("Prose.", options={"chapters": None})


def test_under_zensical_a_link_is_left_for_it_to_resolve(project):
    project.write({"docs/a b/square.md": "", "docs/c/d.md": ""})
    config = {"root_dir": project.root, "docs_dir": "docs", "site_dir": "site", "nav": []}
    context = Preprocessor()
    context.config, context.page = config, SimpleNamespace(path="c/d.md")
    md = Markdown(extensions=["numerics.typesetting"])
    md.preprocessors.register(context, "rendering_context", 0)
    context.run = list
    links = re.findall('href="(.+?)"', md.convert("{{ contents }}"))
    assert links == ["../assets/chalkproof/blocks.css", "../a%20b/square.md"]


def test_an_argument_and_a_proof_by_a_theorem_say_so(project):
    entries = (
        "Derivation('Solve', Eq(2 * x, 6), iff(Eq(x, 3), 'halve'))\n"
        "(n,) = sizes('n'); (i,) = indices('i', n); v = vector('v', n)\n"
        "to = Derivation('Means', exp(Sum(v[i], i) / n), at_most(Sum(exp(v[i]), i) / n, 'convex'))"
    )
    argument, bound, _ = project.show("{{ entry it to }}", entries).split("</section>")
    assert 'class="chain argument' in argument
    assert "⟺" in argument
    assert "By Jensen’s inequality." in bound


def test_maths_is_set_on_a_site_that_already_has_arithmatex(project):
    assert "<mi>x</mi>" in project.show("$x$", others=["pymdownx.arithmatex"])


def test_a_symbol_is_introduced_once(project):
    entries = (
        "Derivation('A', S := define('S', (x + 1) ** 2), RIGHT)\nto = Derivation('B', S, RIGHT)"
    )
    first, second, _ = project.show("{{ entry it to }}", entries).split("</section>")
    assert "<dt>where</dt>" in first
    assert "<dt>where</dt>" not in second


@pytest.mark.parametrize("text", ["```\n{{ entry it }}\n```", "{{ page.title }}", "$5, or $6"])
def test_what_is_neither_a_block_nor_maths_is_left_alone(project, text):
    assert text.strip("`\n") in project.show(text)


def test_titles_and_reasons_stay_text(project):
    entry = "Derivation('<script>', x, equals(x, '*a* <b>$b$</b> {{ tally }}'))"
    page = project.show("{{ result it }}", entry)
    assert "&lt;script&gt;" in page
    assert "*a* &lt;b&gt;$b$&lt;/b&gt; {{ tally }}" in page


def test_a_listing_drops_the_underscore_of_a_private_name_and_no_other(project):
    entry = "Derivation('(a)_i', _y := x + 1, equals(_x := _y, ''))"
    code = html.unescape(re.sub("<.*?>", "", project.show("{{ source it }}", entry)))
    assert "Derivation('(a)_i', y := x + 1, equals(_x := y, ''))" in code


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
