"""Every page, at a desk and on a phone."""

import re
from functools import partial
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from derivations import book
from derivations.engine import Exercise
from tests.site.browser.built import PAGES, PHONE, ROOT

RAW = re.compile(r".{0,20}(?:\$|\\[a-zA-Z(\[]|[_^]\{|\{\{|```).{0,20}")
PROSE = """() => {
    const copy = document.querySelector("article").cloneNode(true);
    copy.querySelectorAll("code, script").forEach((each) => each.remove());
    return copy.textContent;
}"""
VERDICTS = """() => Object.fromEntries([...document.querySelectorAll(".entry")].map((entry) => [
    entry.id, [...entry.querySelectorAll(".verdict")].map((mark) => mark.textContent),
]))"""
#: Wide code, formulas and tables of numbers scroll in their own boxes, which must themselves fit.
STICKING_OUT = """() => [...document.querySelectorAll("article *")]
    .filter((each) => !each.parentElement.closest("pre, table, svg, math, .formula, .scrolling"))
    .filter((each) => each.getBoundingClientRect().right > innerWidth + 1)
    .filter((each) => !each.matches("table, .md-typeset__table, div.maths > *"))
    .map((each) => each.outerHTML.slice(0, 120))"""
OVERLAPPING_SIGNS = """() => [...document.querySelectorAll(".chain .sign")]
    .filter((sign) => sign.scrollWidth > sign.clientWidth + 1)
    .map((sign) => sign.parentElement.textContent)"""
CUT_OFF_TABLES = """() => [...document.querySelectorAll("article table:not([class])")]
    .filter((table) => [...table.querySelectorAll("td, td code")]
        .some((cell) => cell.getBoundingClientRect().right > innerWidth))
    .map((table) => table.rows[0].textContent)"""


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
    page.evaluate("document.fonts.ready.then(() => new Promise(requestAnimationFrame))")
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert page.evaluate(STICKING_OUT) == []
    assert page.evaluate(OVERLAPPING_SIGNS) == []
    assert page.evaluate(CUT_OFF_TABLES) == []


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


def test_a_result_can_be_copied(visit):
    page = visit("chapters/logistic/", permissions=["clipboard-read", "clipboard-write"])
    page.locator("#hessian").get_by_role("button", name="Copy LaTeX").click()
    expect(page.locator("#hessian .copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == r"\nabla^{2}_{\beta} L = X^{\top} W X"


def test_a_table_is_stacked_only_while_it_is_too_wide(visit):
    page = visit("reference/proving/")
    stacked = page.locator("table[data-stacked]")
    expect(stacked).to_have_count(0)
    page.set_viewport_size({"width": 320, "height": 800})
    cell = stacked.first.locator("td").nth(1)
    label = cell.evaluate("(cell) => getComputedStyle(cell, '::before').content")
    assert stacked.first.locator("th").nth(1).text_content() in label


@pytest.mark.parametrize("width", [390, 1000, 1280, 1900])
def test_all_of_the_home_page_keeps_to_one_column(visit, width):
    page = visit("", {"viewport": {"width": width, "height": 800}})
    edges = page.eval_on_selector_all(
        "article > :is(div, h2, p, ul)", "parts => parts.map((part) => part.offsetLeft)"
    )
    heading = page.locator("h1").bounding_box()["x"]
    assert all(heading - 1 <= edge <= heading + 16 for edge in edges)


def test_the_home_page_and_the_navigation_have_the_parts_of_the_book(visit):
    page = visit("")
    assert page.locator("h3:has(+ .contents)").all_text_contents() == list(book.PARTS)
    for part, chapters in book.PARTS.items():
        listed = page.locator(f"h3:text-is('{part}') + .contents")
        assert listed.get_attribute("start") == str(book.CHAPTERS.index(chapters[0]) + 1)
        in_navigation = page.locator(f".md-nav[data-md-level='2']:has(> label:has-text('{part}'))")
        for links in listed, in_navigation:
            addresses = [link.get_attribute("href") for link in links.locator("a").all()]
            assert addresses == [f"chapters/{chapter}/" for chapter in chapters]
