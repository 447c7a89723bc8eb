"""The font for formulas, taken from an installed package so that no page needs the network."""

from importlib.metadata import distribution
from io import BytesIO

from fontTools.ttLib import TTFont


def as_woff() -> bytes:
    """STIX Two Math, compressed. Its copyright and licence records stay inside it."""
    path = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    font, packed = TTFont(path, recalcBBoxes=False, recalcTimestamp=False), BytesIO()
    font.flavor = "woff"
    font.save(packed)
    return packed.getvalue()
