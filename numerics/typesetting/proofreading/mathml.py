"""What a typeset formula shows. Prose and blocks both end as MathML, so one reader serves both."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import pairwise
from typing import Self
from xml.etree.ElementTree import Element, TreeBuilder

_VOID = {"br", "hr", "img", "input", "link"}
#: The Unicode and the LaTeX of these letters differ, and a script capital has a variant mark.
_ONE_SPELLING = str.maketrans("ϕϵ", "φε", "\ufe00")
_SYMBOL = r"a(\(a([,∣|∥‖]a)*\))?"
_NAMING = re.compile(rf"\(?{_SYMBOL}(,(\.\.\.,)?{_SYMBOL})*\)?([∈≻≔].*|:=.*)?")


def spelling(symbol: str) -> str:
    return symbol.translate(_ONE_SPELLING)


@dataclass
class Formula:
    """`outline` is the formula without its subscripts, and with `a` for every symbol.

    A symbol is a letter or an operator's name, with its accent. So x̄ is not x, but x₁ and x′ are.
    """

    outline: str = ""
    symbols: list[str] = field(default_factory=list)
    #: The letters in subscripts and in the limits of sums, and both letters of ∫ … dx.
    bound: set[str] = field(default_factory=set)
    numbers: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, element: Element) -> Self:
        formula = cls()
        formula._read(element)
        if "∫" in formula.outline:
            pairs = pairwise(formula.symbols)
            formula.bound.update(*(pair for pair in pairs if pair[0] == "d"))
        return formula

    @property
    def is_relation(self) -> bool:
        """Whether it says that something is so. A condition in square brackets does not."""
        return bool(re.search(r"(?<!:)[=<>≤≥≠≈]", re.sub(r"\[[^][]*\]", "", self.outline)))

    @property
    def named(self) -> list[str]:
        """The symbols, if they stand on their own; or those before ∈, ≻ or ≔."""
        if not _NAMING.fullmatch(self.outline):
            return []
        return self.symbols[: re.split("[∈≻≔:]", self.outline)[0].count("a")]

    def _read(self, element: Element) -> None:
        text, children = spelling("".join(element.itertext())), list(element)
        if element.tag in ("msub", "msubsup", "munder", "munderover") and text[:1] != "∇":
            # Both limits of a sum go with its sign. On a letter, only the subscript does.
            for script in children[1 : 3 if children[0].tag == "mo" else 2]:
                children.remove(script)
                inner = Formula.of(script)
                self.bound |= {*inner.symbols, *inner.bound}
        if element.tag in ("mi", "mover") and text[:1].isalpha():
            self.outline += "a"
            self.symbols.append(text)
        elif element.tag == "mn":
            self.outline += "0"
            self.numbers.append(text)
        elif element.tag == "mo":
            self.outline += text.strip("′″∗*\u2061")
        else:
            # A fraction or a power is more than a name, although it has no sign.
            is_decorated = element.tag == "msup" and text.endswith((*"′″∗*",))
            self.outline += "^" * (element.tag in ("mfrac", "msqrt", "msup") and not is_decorated)
            for child in children:
                self._read(child)


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.builder = TreeBuilder()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag not in _VOID:
            self.builder.start(tag, {name: value or "" for name, value in attrs})

    def handle_endtag(self, tag: str) -> None:
        if tag not in _VOID:
            self.builder.end(tag)

    def handle_data(self, data: str) -> None:
        self.builder.data(data)


def parsed(html: str) -> Element:
    """The elements of a piece of HTML, inside one more."""
    parser = _Parser()
    parser.feed(f"<div>{html}</div>")
    return parser.builder.close()
