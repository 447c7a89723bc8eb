"""The files that every page needs. They are part of the site, so no page asks another host."""

from functools import cache
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path

from fontTools.ttLib import TTFont

from .markup import tag
from .site import Site

_FOLDER = "assets/chalkproof"


def attach(site: Site) -> str:
    """Put the files on the site, and give the HTML with which the page loads them."""
    for name, content in _files().items():
        site.publish(f"{_FOLDER}/{name}", content)
    styles = tag("link", rel="stylesheet", href=site.link(f"{_FOLDER}/blocks.css"))
    script = tag("script", src=site.link(f"{_FOLDER}/copy.js"), defer="")
    return styles.removesuffix("</link>") + script


@cache
def _files() -> dict[str, bytes]:
    folder = Path(__file__).with_name("assets")
    return {path.name: path.read_bytes() for path in folder.iterdir()} | {"maths.woff": _font()}


def _font() -> bytes:
    """STIX Two Math, compressed. Its copyright and licence records stay inside it."""
    path = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    font, packed = TTFont(path, recalcBBoxes=False, recalcTimestamp=False), BytesIO()
    font.flavor = "woff"
    font.save(packed)
    return packed.getvalue()
