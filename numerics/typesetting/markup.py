"""Small pieces of HTML: elements, prose, formulas and code."""

import re
import unicodedata
from collections.abc import Iterable
from html import escape
from itertools import groupby

from math_core import LatexToMathML
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import PythonLexer

from .breaking import fragments

_CONVERTER = LatexToMathML()


def tag(name: str, /, *children: str, **attributes: str) -> str:
    """An element, named as in CSS (`p.note`). Children are HTML; attribute values are text."""
    name, *classes = name.split(".")
    named = ({"class": " ".join(classes)} if classes else {}) | attributes
    listed = "".join(f' {key.replace("_", "-")}="{escape(value)}"' for key, value in named.items())
    return f"<{name}{listed}>{''.join(children)}</{name}>"


def unsearched(name: str, /, *children: str, **attributes: str) -> str:
    """An element that search leaves out, up to the first closing tag of its own kind."""
    return tag(name, *children, **attributes, data_search_exclude="")


def prose(text: str) -> str:
    """Plain text. Few fonts have a good ᵢ or ᵀ, so such characters become real scripts."""
    text = re.sub(r"(?<=\w\w)'(?=s\b| )", "’", text)
    text = re.sub(r"((?<!\w)|(?<=\de))-(?=\d)", "−", text)
    pieces = []
    for script, run in groupby(text, _script_of):
        piece = "".join(run)
        pieces.append(
            tag(script, unicodedata.normalize("NFKC", piece)) if script else escape(piece)
        )
    return re.sub(r"(?<=∇)_(\w)", r"<sub>\1</sub>", "".join(pieces))


def _script_of(character: str) -> str:
    kind = unicodedata.decomposition(character).partition(" ")[0]
    return {"<sub>": "sub", "<super>": "sup"}.get(kind, "")


def sentence(text: str) -> str:
    """A label with a capital, unless it opens with a symbol, whose case has a meaning."""
    return prose(re.sub(r"^(?=[a-z][a-z-]|a [a-z])[a-z]", lambda first: first[0].upper(), text))


def heading(title: str, key: str) -> str:
    """The title of an entry, as a link to itself."""
    return f" {tag('a.title', prose(title), href=f'#{key}')} "


def mathml(latex: str, *, block: bool = False) -> str:
    """A formula as MathML. Malformed LaTeX raises an error."""
    return _CONVERTER.convert_with_local_state(latex, displaystyle=block)


def wrapping(pieces: Iterable[str], style: str = r"\displaystyle") -> str:
    """A formula that breaks between its pieces, and inside one only if it is wider than a line."""
    shown = []
    for place, piece in enumerate(pieces):
        # `{}` keeps the space before a sign that continues the formula.
        first, *rest = fragments("{}" * bool(place) + piece)
        parts = [mathml(f"{style} {part}") for part in (first, *("{}" + each for each in rest))]
        # Not a span, whose end would be taken for that of the unsearched formula.
        shown.append(tag("formula-term.term", *parts) if rest else parts[0])
    return unsearched("span.formula", *shown)


def listing(code: str, lexer: Lexer | None = None) -> str:
    """Python, highlighted like a fenced block."""
    return highlight(code, lexer or PythonLexer(), HtmlFormatter(wrapcode=True))
