"""From a Matplotlib figure to a small SVG that takes its font and its ink from the page."""

import io
import re
from collections import defaultdict
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import matplotlib
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure as Sheet

from numerics.examples.style import INK

_NAMESPACE = "http://www.w3.org/2000/svg"
_LINK = "{http://www.w3.org/1999/xlink}href"
_FONT_FAMILY = re.compile(r"font-family:[^;]*;? ?")
_EXCESS_DIGITS = re.compile(r"(\.\d)\d+")
#: Groups whose id starts with this keep it. Matplotlib's own ids would repeat across a page.
KEPT = "kept-"


def to_tree(sheet: Sheet, name: str, alt: str) -> Element:
    """The drawing, with ids that no figure of another name has."""
    for contours in sheet.findobj(ContourSet):
        _thin(contours)
    text = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": name}):
        sheet.savefig(text, format="svg", transparent=True)
    drawn = ElementTree.fromstring(text.getvalue().replace(INK, "currentColor"))
    for element in drawn.iter():
        _simplify(element)
    root = Element("svg", xmlns=_NAMESPACE, viewBox=drawn.attrib["viewBox"], role="img")
    root.attrib |= {"aria-label": alt, "stroke-linejoin": "round"}
    shared = ElementTree.SubElement(root, "defs")
    shared.extend(part for defs in drawn.iter("defs") for part in defs if part.tag != "style")
    root.extend(_content(drawn))
    return root


def to_text(element: Element) -> str:
    return ElementTree.tostring(element, encoding="unicode")


def lift_out(root: Element, slot: str) -> dict[str, str]:
    """Remove the kept groups, and leave an empty group of class `slot` beneath what remains."""
    layers: dict[str, str] = defaultdict(str)
    for group in [child for child in root if child.get("id", "").startswith(KEPT)]:
        root.remove(group)
        name = group.attrib.pop("id").removeprefix(KEPT)
        layers[name] += to_text(group)
    root.insert(0, Element("g", {"class": slot}))
    return layers


def _thin(contours: ContourSet) -> None:
    """Drop the vertices that add nothing to see. Matplotlib does so only for plain lines."""
    to_pixels = contours.get_transform()
    paths = [path.cleaned(to_pixels, simplify=True) for path in contours.get_paths()]
    contours.set_paths([path.transformed(to_pixels.inverted()) for path in paths])


def _simplify(element: Element) -> None:
    element.tag = element.tag.removeprefix(f"{{{_NAMESPACE}}}")
    element.tail = None
    if element.tag != "text":
        element.text = None
    if _LINK in element.attrib:
        element.set("href", element.attrib.pop(_LINK))
    if element.get("transform", "").startswith("rotate(-0 "):
        del element.attrib["transform"]
    if style := element.get("style"):
        element.set("style", _FONT_FAMILY.sub("", style))
    # A marker's outline is only a few points wide, so it keeps its digits.
    for key in {"d", "x", "y"} & set(element.attrib) if "id" not in element.attrib else ():
        element.set(key, _EXCESS_DIGITS.sub(r"\1", " ".join(element.attrib[key].split())))
    # After a move or a line, a further pair of coordinates is a line anyway.
    if "d" in element.attrib and not {"C", "Q"} & set(element.attrib["d"]):
        element.set("d", element.attrib["d"].replace(" L ", " "))


def _content(parent: Element) -> list[Element]:
    """The children that draw something, without the groups that only name them."""
    content = []
    for child in parent:
        if child.tag in ("defs", "metadata"):
            continue
        child[:] = _content(child)
        if not child.get("id", "").startswith(KEPT):
            child.attrib.pop("id", None)
        _share_style(child)
        content += list(child) if child.tag == "g" and not child.attrib else [child]
    return content


def _share_style(group: Element) -> None:
    """Write the style of a series of markers once, and not on each of them."""
    styles = {child.get("style") if child.tag == "use" else None for child in group}
    if len(styles) == 1 and (style := styles.pop()) and "style" not in group.attrib:
        group.set("style", style)
        for marker in group:
            del marker.attrib["style"]
