"""Pages on paper."""

import re

import pytest

from tests.site.browser.built import DESK

#: Between them they have every kind of block, each figure to play with, and the reference.
PRINTED = ["chapters/logistic/", "chapters/newton/", "chapters/kernels/", "chapters/mistakes/"]
PRINTED += ["chapters/svm/", "reference/api/"]
#: Columns break as pages do, and a script can see where.
SPLIT_BOXES = """() => {
    const article = document.querySelector("article");
    article.style.cssText = "width: 700px; height: 950px; columns: 700px; column-fill: auto";
    return [...article.querySelectorAll(".boxed, .step, figure, .lambdified, tr")]
        .filter((box) => box.getClientRects().length > 1)
        .map((box) => box.textContent.slice(0, 80));
}"""


def pdf(page):
    page.evaluate("document.fonts.ready")
    return re.sub(rb"Date \(.*?\)", b"", page.pdf(print_background=True))


@pytest.mark.parametrize("path", PRINTED)
def test_the_dark_theme_prints_as_the_light_one_does(visit, path):
    light, dark = (visit(path, DESK | {"color_scheme": theme}) for theme in ("light", "dark"))
    assert dark.locator("body").get_attribute("data-md-color-scheme") == "slate"
    is_alike = pdf(dark) == pdf(light)  # named, so that a failure does not print both files
    assert is_alike


@pytest.mark.parametrize("path", PRINTED)
def test_on_paper_nothing_is_folded_or_split_and_there_are_no_controls(visit, path):
    page = visit(path)
    page.emulate_media(media="print")
    controls = "button, input, select, :not(.exercise) > details > summary"
    assert page.locator(f":is({controls}):visible").count() == 0
    folded = page.locator("article details > :not(summary)")
    assert folded.evaluate_all("parts => parts.every((part) => part.checkVisibility())")
    assert page.evaluate(SPLIT_BOXES) == []
