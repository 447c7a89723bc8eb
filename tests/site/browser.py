"""The built site in Chromium: `mkdocs build --strict && pytest tests/site/browser.py`.

The file's name keeps it out of a plain `pytest`, which must not need a browser.
"""

import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import sympy
from playwright.sync_api import expect, sync_playwright
from scipy.special import expit

from derivations import book
from derivations.engine import Exercise
from numerics.newton import find_root

ROOT = Path(__file__).parents[2]
PAGES = [
    re.sub(r"(^index)?\.md$", "/", path.relative_to(ROOT / "docs").as_posix()).lstrip("/")
    for path in sorted((ROOT / "docs").rglob("*.md"))
    if "examples" not in path.relative_to(ROOT).parts
]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "color_scheme": "dark"}
DESK = {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"}
PLAYGROUNDS = {"logistic": "logistic", "newton": "newton", "svm": "kernels"}

RAW = re.compile(r".{0,20}(?:\$|\\[a-zA-Z(\[]|[_^]\{|\{\{|```).{0,20}")
PROSE = """() => {
    const copy = document.querySelector("article").cloneNode(true);
    copy.querySelectorAll("code, script").forEach((each) => each.remove());
    return copy.textContent;
}"""
VERDICTS = """() => Object.fromEntries([...document.querySelectorAll(".entry")].map((entry) => [
    entry.id, [...entry.querySelectorAll(".verdict")].map((mark) => mark.textContent),
]))"""
#: Wide code, tables and formulas scroll in their own boxes, which must themselves fit.
STICKING_OUT = """() => [...document.querySelectorAll("article *")]
    .filter((each) => !each.parentElement.closest("pre, table, svg, math, .formula, .scrolling"))
    .filter((each) => each.getBoundingClientRect().right > innerWidth + 1)
    .filter((each) => !each.matches("table, .md-typeset__table, div.maths > *"))
    .map((each) => each.outerHTML.slice(0, 120))"""
OVERLAPPING_SIGNS = """() => [...document.querySelectorAll(".chain .sign")]
    .filter((sign) => sign.scrollWidth > sign.clientWidth + 1)
    .map((sign) => sign.parentElement.textContent)"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def translate_path(self, path):
        # On GitHub Pages, a project's site is not at the root of its host.
        inside = path.startswith("/project/")
        return super().translate_path(path.removeprefix("/project") if inside else "/absent")


@pytest.fixture(scope="module")
def site():
    assert (ROOT / "site/index.html").exists(), "Run `mkdocs build --strict` first."
    handler = partial(QuietHandler, directory=ROOT / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/project/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "Install Chromium, and put it on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, site):
    """Open a page. The test fails if it logs an error, or asks another host for anything."""
    contexts, problems = [], []

    def refuse(route):
        problems.append(f"a request for {route.request.url}")
        route.abort()

    def open_page(path, device=DESK, **options):
        contexts.append(browser.new_context(**device, **options))
        page = contexts[-1].new_page()
        page.route(re.compile(f"^(?!{re.escape(site)})"), refuse)
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        assert page.goto(site + path).ok
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


def broken(links, site):
    for link in set(links):
        if link.startswith(site):
            parts = urlsplit(link.removeprefix(site))
            file = ROOT / "site" / parts.path
            file = file / "index.html" if file.is_dir() else file
            anchor = f'id="{unquote(parts.fragment)}"' if parts.fragment else ""
            if not file.is_file() or anchor not in file.read_text(encoding="utf-8"):
                yield link
        elif urlsplit(link).hostname == urlsplit(site).hostname:
            yield link


def assert_fits(page):
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    page.evaluate("document.fonts.ready")
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert page.evaluate(STICKING_OUT) == []
    assert page.evaluate(OVERLAPPING_SIGNS) == []


@pytest.mark.parametrize("path", PAGES)
def test_a_page_has_no_raw_markup_no_broken_link_and_no_overflow(visit, site, path):
    page = visit(path)
    assert RAW.findall(page.evaluate(PROSE)) == []
    links = page.eval_on_selector_all("a[href]", "links => links.map((link) => link.href)")
    assert list(broken(links, site)) == []
    ids = page.eval_on_selector_all("article [id]", "found => found.map((each) => each.id)")
    assert len(ids) == len(set(ids))
    assert page.locator(".drawing > svg:not([aria-label])").count() == 0
    assert_fits(page)
    page.set_viewport_size(PHONE["viewport"])
    assert_fits(page)


@pytest.mark.parametrize("chapter", book.CHAPTERS)
def test_every_step_is_published_with_its_verdict(visit, chapter):
    page, loaded = visit(f"chapters/{chapter}/"), book.load(chapter)
    expected = {}
    for step in loaded.verify():
        expected.setdefault(step.derivation, []).append(str(step.outcome.verdict))
    found = page.evaluate(VERDICTS)
    assert {key: found.get(key) for key in expected} == expected
    for key, entry in loaded.entries.items():
        if isinstance(entry, Exercise):
            expect(page.locator(f'[id="{key}"] .chain')).to_be_hidden()
    assert (
        page.evaluate("""document.fonts.load('1em "STIX Two Math"').then((f) => f.length)""") == 1
    )


def test_a_figure_takes_its_ink_from_the_theme(visit):
    page = visit("chapters/logistic/")
    label = page.locator("#figure-curves svg text").first
    ink = partial(label.evaluate, "(text) => getComputedStyle(text).fill")
    by_day = ink()
    page.get_by_title("Switch to the dark theme").click()
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    assert ink() != by_day


def test_search_finds_a_chapter(visit):
    page = visit("")
    page.get_by_role("textbox", name="Search").press_sequentially("complementary slackness")
    expect(page.locator('.md-search-result a[href*="chapters/svm/"]').first).to_be_visible()


def test_a_result_can_be_copied(visit):
    page = visit("chapters/logistic/", permissions=["clipboard-read", "clipboard-write"])
    page.locator("#hessian").get_by_role("button", name="Copy LaTeX").click()
    expect(page.locator("#hessian .copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == r"\nabla^{2}_{\beta} L = X^{\top} W X"


def playground(visit, name, device=DESK, **options):
    return visit(f"chapters/{PLAYGROUNDS[name]}/", device, **options).locator(f"#play-{name}")


@pytest.mark.parametrize("name", PLAYGROUNDS)
@pytest.mark.parametrize("way", ["keyboard", "mouse", "touch"])
def test_each_slider_changes_its_figure(visit, name, way):
    figure = playground(visit, name, PHONE if way == "touch" else DESK)
    drawing, sliders = figure.locator(".live .drawing"), figure.get_by_role("slider").all()
    assert sliders
    for slider in sliders:
        before, near_the_left = drawing.inner_html(), {"x": 12, "y": 16}
        if way == "keyboard":
            slider.press("ArrowRight")
        else:
            (slider.tap if way == "touch" else slider.click)(position=near_the_left)
        assert drawing.inner_html() != before


@pytest.mark.parametrize("name", PLAYGROUNDS)
def test_a_still_figure_shows_without_javascript(visit, name):
    figure = playground(visit, name, java_script_enabled=False)
    expect(figure.locator(".still > .drawing > svg")).to_be_visible()
    expect(figure.locator(".live")).to_be_hidden()


def test_the_logistic_curve_has_the_right_height(visit):
    figure = playground(visit, "logistic")
    figure.locator("[name=intercept]").fill("-3")
    figure.locator("[name=slope]").fill("2")
    expect(figure.locator(".status")).to_contain_text(f"{expit(-3 + 2 * 2):.3f} at x = 2")


def test_newton_takes_the_solvers_steps(visit):
    figure, x = playground(visit, "newton"), sympy.Symbol("x")
    drawing, status = figure.locator(".live .drawing"), figure.locator(".status")
    figure.locator("[name=start]").fill("-2.5")
    pictures = [drawing.inner_html()]
    for guess in find_root(x**3 - 2 * x + 2, x, -2.5).path[1:4]:
        figure.get_by_role("button", name="Step").press("Enter")
        expect(status).to_contain_text(f"x = −{-guess:.8f}")
        pictures.append(drawing.inner_html())
    assert len(set(pictures)) == len(pictures)
    figure.get_by_role("button", name="Back").click()
    assert drawing.inner_html() == pictures[-2]
    drawing.locator("> svg").click()
    expect(status).to_contain_text("Start")


@pytest.mark.parametrize(
    ("curve", "start", "remark"),
    [(0, "0", "a cycle"), (1, "0", "flat"), (1, "2", "a root"), (2, "1.5", "flying off")],
)
def test_newton_says_how_it_ends(visit, curve, start, remark):
    figure = playground(visit, "newton")
    figure.get_by_role("combobox").select_option(index=curve)
    figure.locator("[name=start]").fill(start)
    for _ in range(8):
        figure.get_by_role("button", name="Step").press("Enter")
    expect(figure.locator(".status")).to_contain_text(remark)
