"""A finished figure, and the decorator that makes one from a function that draws."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from xml.etree.ElementTree import Element

import matplotlib.style
from matplotlib.figure import Figure as Sheet

from numerics.examples.style import SETTINGS, WIDTH
from numerics.examples.tools.svg import to_text, to_tree

Drawing = Callable[[Sheet], None]


@dataclass(frozen=True)
class Figure:
    """`svg` is for use inside a page: it is transparent, and inherits the font and the ink."""

    caption: str
    alt: str
    svg: str

    def standalone(self) -> str:
        """A file for any viewer, so with a font and a background of its own."""
        opening, _, content = self.svg.partition(">")
        return (
            f'{opening} width="720" color="#222" font-family="sans-serif">'
            f"<title>{escape(self.caption)}</title>"
            f'<rect width="100%" height="100%" fill="white"/>{content}\n'
        )


def render(draw: Drawing, height: float, alt: str) -> Element:
    """Draw in our style, whatever the user's own Matplotlib settings are."""
    with matplotlib.style.context(["default", SETTINGS]):
        sheet = Sheet(figsize=(WIDTH, height))
        draw(sheet)
        return to_tree(sheet, f"{draw.__module__}.{draw.__name__}", alt)


def figure(
    *, caption: str, alt: str, height: float = 3.3
) -> Callable[[Drawing], Callable[[], Figure]]:
    """A decorator that makes a page's figure from a function that draws on a Matplotlib figure.

    The figure takes its ink from the site's theme. `alt` describes it to those who cannot see it,
    and `height` is in inches.

    Examples
    --------
    >>> from numerics.examples.tools.figure import figure
    >>> def parabola(sheet):
    ...     sheet.subplots().plot([r**2 for r in range(-9, 10)])
    >>> figure(caption="The loss of one row.", alt="A parabola.")(parabola)().svg[:4]
    '<svg'
    """

    def decorate(draw: Drawing) -> Callable[[], Figure]:
        @functools.cache
        @functools.wraps(draw)
        def finished() -> Figure:
            return Figure(caption, alt, to_text(render(draw, height, alt)))

        return finished

    return decorate
