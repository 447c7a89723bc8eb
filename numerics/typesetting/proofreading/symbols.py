"""A symbol is introduced before it is shown: a sentence names it on its own, or `:=` defines it."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from xml.etree.ElementTree import Element

from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import SIZE
from derivations.engine.notation.nodes import Node
from derivations.engine.printing import LATEX
from derivations.engine.printing.context import Defined, definition
from numerics.typesetting.markup import mathml

from .mathml import Formula, parsed, spelling
from .prose import Paragraph

#: What a reader brings from school, or finds on the page about notation.
_STANDARD = {*"eπIℝℕℤ𝔼", "exp", "log", "sin", "cos", "tanh", "max", "min", "det", "diag", "Var"}
#: The symbols in plain text.
_LETTERS = re.compile(
    r"""
    (?!Σ)[Α-ω]                          # a Greek letter, other than the sign for a sum
    | (?<![A-Za-z’']) (?<!\d(?=e))      # a Latin letter on its own, and not the e of 1e−7,
      (?!a\ |(?<![a-z]\ )A\ )           # nor an article,
      [A-Za-z] (?![A-Za-z\d\u0300-\u036f])
    | (?<=\^) [A-Z]{2,3} (?![A-Za-z])   # the capitals after a transpose, as in XᵀWX
    """,
    re.VERBOSE,
)


class Reader:
    """What a reader of one page has been told so far."""

    def __init__(self) -> None:
        self._met = set(_STANDARD)
        self._just_named: set[str] = set()
        self._known: Mapping[str, Node] = {}

    def paragraph(self, paragraph: Paragraph) -> Iterator[str]:
        """Its faults. A paragraph may use a symbol and then say what it is."""
        formulas = [maths.formula for maths in paragraph.maths]
        named = {symbol for formula in formulas for symbol in formula.named}
        self._just_named |= named
        self._met |= named
        bound = {symbol for formula in formulas for symbol in formula.bound}
        shown = [symbol for formula in formulas for symbol in formula.symbols]
        yield from self._strangers(shown, bound)

    def block(self, html: str, known: Mapping[str, Node]) -> Iterator[str]:
        """Its faults. `known` has the symbols that the page has shown by the end of the block."""
        for name, node in known.items():
            if _is_a_count(node):
                self._met.add(symbol_of(name))
            is_named = symbol_of(name) in self._just_named
            if _is_redefined(self._known.get(name), node) and not is_named:
                yield f"{symbol_of(name)} is defined anew, and the text before does not name it."
        self._known, self._just_named = known, set()
        for part in parsed(html):
            yield from self._part(part)

    def _part(self, part: Element) -> Iterator[str]:
        """One entry, figure or report. What its question or caption names is known in it alone."""
        shown: list[str] = []
        local: set[str] = set()
        is_asked = _has(part, "exercise")
        may_go_unread = is_asked or _has(part, "folded")
        for element in _visible(part):
            if element.tag == "math" or _has(element, "formula"):
                formula = Formula.of(element)
                defined = formula.named if "≔" in formula.outline else []
                # A function's parameters follow its name, and mean nothing outside its definition.
                shown += [symbol for symbol in formula.symbols if symbol not in defined]
                local |= {*formula.bound, *defined[:1]}
                if not may_go_unread:
                    self._met.update(defined[:1])
            elif (is_asked and _has(element, "title")) or _describes(element, part):
                local |= set(_letters(element))
            else:
                shown += _letters(element)
        yield from self._strangers(shown, local)

    def _strangers(self, shown: list[str], local: set[str]) -> Iterator[str]:
        for symbol in shown:
            if symbol not in self._met and symbol not in local:
                self._met.add(symbol)  # so that it is reported once
                yield f"{symbol} is shown before it is introduced."


@cache
def symbol_of(name: str) -> str:
    """The symbol that a term of this name is printed as."""
    return next(iter(Formula.of(parsed(mathml(LATEX.name(name).text))).symbols), name)


def _is_a_count(node: Node) -> bool:
    """An index or a size. The range that the small print gives is all that there is to say."""
    return isinstance(node, t.Index) or (isinstance(node, t.Variable) and node.domain == SIZE)


def _is_redefined(old: Node | None, new: Node) -> bool:
    if isinstance(old, Defined) and isinstance(new, Defined):
        return definition(LATEX, old) != definition(LATEX, new)
    return False


def _has(element: Element, kind: str) -> bool:
    return kind in element.get("class", "").split()


def _describes(element: Element, part: Element) -> bool:
    """Whether it is where a figure, a report or a cited theorem explains its own letters."""
    is_statement = element.tag == "p" and (_has(part, "report") or _has(part, "cited"))
    return is_statement or element.tag == "figcaption"


def _visible(element: Element) -> Iterator[Element]:
    """The formulas and the runs of text. Code, counterexamples and ranges are left out."""
    is_range = element.findtext("dt") == "for"
    if is_range or element.tag in ("code", "pre", "template") or _has(element, "grounds"):
        return
    is_text = element.tag in ("p", "figcaption", "text", "th", "td", "li", "dt", "label")
    if (
        is_text
        or element.tag == "math"
        or any(_has(element, c) for c in ("formula", "title", "why"))
    ):
        yield from [element] * (not _has(element, "tally"))
    else:
        for child in element:
            yield from _visible(child)


def _letters(element: Element) -> list[str]:
    """The symbols in plain text. A subscript is an index, and a raised T is a transpose."""

    def flat(node: Element) -> str:
        scripts = {"sub": " ", "sup": "^", "tspan": " "}
        inner = (scripts.get(child.tag) or flat(child) for child in node)
        return (node.text or "") + "".join(
            text + (child.tail or "") for text, child in zip(inner, node, strict=True)
        )

    found = _LETTERS.findall(spelling(flat(element)))
    return [letter for run in found for letter in run]
