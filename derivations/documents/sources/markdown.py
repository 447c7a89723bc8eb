"""The pieces of a Markdown file: GitHub, MkDocs, MyST or Quarto."""

from __future__ import annotations

import re
from dataclasses import replace
from textwrap import dedent

from markdown_it import MarkdownIt
from markdown_it.token import Token

from derivations.documents import limits
from derivations.documents.sources.pieces import Formula, Piece
from derivations.documents.sources.scanner import DOLLARS, MATHS, between, scan

_BLOCKS = MarkdownIt("commonmark").disable("inline")
_HEADING_MARK = "\x01"
_PATTERN = re.compile(
    "|".join(
        [
            f"(?P<heading>{_HEADING_MARK})",
            r"<!--(?P<comment1>.*?)(?:-->|\Z)",
            r"(?<![^\n])%(?P<comment2> *chalkproof[^\n]*)",
            r"<(?:pre|code|script|style)\b.*?(?:</(?:pre|code|script|style)>|\Z)",
            r"\$`(?P<inline3>[^`]+)`\$",
            r"(?:\{math\}|:math:)`(?P<inline4>[^`]+)`",
            r"(?<!`)(?:```[^\n]*?```|``[^\n]*?``|`(?:(?!\n\n)[^`])++`)",
            between(r"\\\\\(", "inline5", r"\\\\\)"),
            between(r"\\\\\[", "display4", r"\\\\\]"),
            *MATHS,
            r"\$(?=\d[^$\\=^_]*+(?:\$\d|(?<=\s)\$|\Z))",  # a price
            DOLLARS,
        ]
    ),
    re.DOTALL,
)
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_MATH_FENCE = re.compile(r"math$|\{math\}")
_PROSE_FENCE = re.compile(
    r"\{(?:admonition|attention|caution|danger|dropdown|exercise|hint|important|margin|note"
    r"|prf:\w+|seealso|sidebar|solution|tab-item|tab-set|tip|toggle|topic|warning)\}"
)
_INDENTED_PROSE = re.compile(r'\s*(?:!!!|\?\?\?|=== "|: |\[\^)')  # admonitions, tabs, footnotes
_ESCAPES = {r"\_": "_", r"\*": "*", "&lt;": "<", "&gt;": ">", "&amp;": "&", "\\" * 4: "\\" * 2}


def markdown_pieces(*cells: str) -> list[Piece]:
    """The pieces of a file, or of a notebook's cells, each of which Jupyter renders alone."""
    pieces = scan(["\n".join(_without_code(cell)) for cell in cells], _PATTERN)
    return [_unescaped(piece) if isinstance(piece, Formula) else piece for piece in pieces]


def _without_code(text: str, depth: int = 0) -> list[str]:
    """The lines of the text, with code blanked, headings marked and maths fences as `$$`."""
    written = text.split("\n")
    lines = list(written)
    if depth > limits.NESTING:
        return lines
    in_display, counted = False, 0
    for block in _BLOCKS.parse(text):
        if block.map is None:
            continue
        start, end = block.map
        in_display ^= _CODE_SPAN.sub("", "\n".join(lines[counted:start])).count("$$") % 2 == 1
        counted = max(counted, start)
        if block.type == "blockquote_open":
            lines[start:end] = [re.sub(r"^\s*> ?", "", line) for line in lines[start:end]]
        elif block.type == "heading_open" and not in_display:
            # A line of `=` inside a formula is no underline.
            if block.markup[0] == "#" or "$" not in "".join(lines[start:end]):
                lines[start] = _HEADING_MARK + lines[start]
        elif block.type == "fence":
            lines[start:end] = _padded(_fenced(block, depth), end - start)
        elif block.type == "code_block" and not in_display:
            inside = dedent("\n".join(lines[start:end]))
            prose = _without_code(inside, depth + 1) if _is_prose(written, start) else []
            lines[start:end] = _padded(prose, end - start)
    return lines


def _fenced(block: Token, depth: int) -> list[str]:
    info, inside = block.info.strip(), block.content.removesuffix("\n")
    if _MATH_FENCE.match(info):
        return ["$$", *re.sub(r"(?m)^\s*:[\w-]+:.*", "", inside + "\n$$").split("\n")]
    return ["", *_without_code(inside, depth + 1)] if _PROSE_FENCE.match(info) else []


def _is_prose(lines: list[str], start: int) -> bool:
    """Whether an indented block is the body of an admonition, and so is not code."""
    above = (lines[number] for number in reversed(range(start)))
    opener = next((line for line in above if line.strip() and not line.startswith("    ")), "")
    return bool(_INDENTED_PROSE.match(opener))


def _padded(lines: list[str], length: int) -> list[str]:
    return (lines + [""] * length)[:length]


def _unescaped(formula: Formula) -> Formula:
    """Undo the escapes that authors add to get LaTeX past a Markdown renderer."""
    latex = formula.latex
    for escaped, meant in _ESCAPES.items():
        latex = latex.replace(escaped, meant)
    if r"\\}" in latex and r"\\{" in latex:
        latex = re.sub(r"\\\\([{}|])", r"\\\1", latex)
    return replace(formula, latex=latex)
