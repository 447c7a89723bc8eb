"""Every figure can stand in a light or a dark page, beside any other."""

import re
from collections import Counter
from xml.etree import ElementTree

import matplotlib
import pytest

from derivations import book
from numerics import examples
from numerics.examples import logistic, style
from numerics.examples.kernels import frames

PALETTE = {style.BLUE, style.ORANGE, style.GREEN, style.PURPLE}


def drawn(*chapters):
    return [draw() for chapter in chapters for draw in examples.figures(chapter).values()]


def luminance(colour):
    channels = matplotlib.colors.to_rgb(colour)
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def ids(svg):
    return re.findall(r' id="([^"]+)"', svg)


def references(svg):
    return set(re.findall(r'(?:href="|url\()#([^")]+)', svg))


@pytest.mark.parametrize("chapter", book.CHAPTERS)
def test_figures_are_small_legible_and_in_the_pages_ink(chapter):
    assert drawn(chapter)
    for figure in drawn(chapter):
        root = ElementTree.fromstring(figure.svg)
        assert root.get("aria-label") == figure.alt != figure.caption
        assert len(figure.svg) < 50_000
        assert set(re.findall(r"(?:fill|stroke): ([^;\"]+)", figure.svg)) <= PALETTE | {
            "currentColor",
            "none",
        }
        assert root.get("viewBox").split()[2] == "360"
        assert min(map(float, re.findall(r"font(?:-size)?: ([\d.]+)px", figure.svg))) >= 10
        assert "<style" not in figure.svg
        assert references(figure.svg) <= set(ids(figure.svg))


def test_no_two_figures_share_an_id():
    counts = Counter(name for figure in drawn(*book.CHAPTERS) for name in ids(figure.svg))
    assert set(counts.values()) == {1}


@pytest.mark.parametrize("colour", sorted(PALETTE))
def test_each_colour_stands_out_on_white_and_on_slate(colour):
    own = luminance(colour) + 0.05
    assert (luminance("white") + 0.05) / own >= 3
    assert own / (luminance("#1e2129") + 0.05) >= 3


def test_a_users_matplotlib_settings_change_nothing():
    with matplotlib.rc_context({"axes.grid": True, "font.size": 30, "text.usetex": True}):
        afresh = logistic.curves.__wrapped__()
    assert afresh == logistic.curves()


def test_each_frame_differs_and_fits_into_the_backdrop():
    film, slot = frames(), '<g class="frame"></g>'
    assert film.backdrop.count(slot) == 1
    assert len({layer.svg for layer in film.layers.values()}) == len(film.C) * len(film.gamma)
    for layer in film.layers.values():
        whole = film.backdrop.replace(slot, layer.svg)
        ElementTree.fromstring(whole)
        assert references(whole) <= set(ids(whole))
        assert layer.summary.startswith(f"{layer.svg.count('<use')} support vectors")
