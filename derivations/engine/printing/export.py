"""A chapter, or one entry of it, as a document in plain text, Markdown or LaTeX."""

from __future__ import annotations

import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Literal

from derivations.engine.chapter import Chapter
from derivations.engine.derivation import (
    Cited,
    Derivation,
    Displayable,
    Entry,
    Exercise,
    Mistake,
    Statement,
    exported,
)
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import Node
from derivations.engine.printing import LATEX, TEXT, unambiguous
from derivations.engine.printing.context import Declared, context, declaration, definition
from derivations.engine.printing.printer import Printer
from derivations.engine.printing.prose import prose_in_latex

Format = Literal["text", "latex", "markdown"]
#: About so many characters of a formula in Unicode fill a line of a LaTeX article.
_PAGE_WIDTH = 64
_LABELS = {Exercise: "Exercise: ", Mistake: "Mistake: ", Cited: "Cited: "}


@exported.register(Displayable)
def export(subject: Any, format: Format = "text") -> str:
    """A chapter, an entry or anything that has `entries`, with the verdict on each step."""
    writer = _WRITERS[format]()
    blocks = []
    if isinstance(subject, Chapter):
        blocks += [writer.heading(subject.title, 1), writer.prose(subject.summary)]
    for entry in subject.entries.values() if hasattr(subject, "entries") else [subject]:
        blocks += writer.entry(entry)
    return "\n\n".join(filter(None, blocks))


class _Writer(ABC):
    printer: Printer

    def __init__(self) -> None:
        self.known: dict[str, Node] = {}

    @abstractmethod
    def heading(self, title: str, level: int) -> str: ...

    @abstractmethod
    def prose(self, text: str) -> str: ...

    @abstractmethod
    def chain(self, derivation: Derivation) -> str: ...

    def formulas(self, lead: str, formulas: list[str]) -> str:
        listed = ", ".join(f"${formula}$" for formula in formulas)
        return f"{self.prose(lead)} {listed}." if formulas else ""

    def entry(self, entry: Entry) -> Iterator[str]:
        yield self.heading(_LABELS.get(type(entry), "") + entry.title, 2)
        if isinstance(entry, Cited):
            yield self.prose(entry.statement)
            return
        printer, new = self.printer, context(entry.terms, self.known)
        posed = entry.terms if isinstance(entry, Statement) else ()
        yield self.declarations(new.declared)
        yield self.formulas(
            "Define", [definition(printer, d) for d in new.defined if d not in posed]
        )
        if isinstance(entry, Statement):
            for label, term in entry.lines:
                shown = (
                    definition(printer, term) if isinstance(term, t.Named) else printer.show(term)
                )
                yield self.posed(label, shown, term)
            yield self.prose(entry.note)
        else:
            yield self.assumptions(list(map(printer.show, entry.assumptions)))
            yield self.chain(entry)

    def declarations(self, nodes: list[Declared]) -> str:
        return self.formulas("Let", [s for node in nodes for s in declaration(self.printer, node)])

    def posed(self, label: str, formula: str, term: t.Term) -> str:
        return self.formulas(f"{label[:1].upper()}{label[1:]}:", [formula])

    def assumptions(self, formulas: list[str]) -> str:
        return self.formulas("Assume", formulas)

    def aligned(self, derivation: Derivation) -> str:
        start, steps = self.lines(derivation)
        if derivation.is_argument:
            rows = [rf"{sign} \quad & {line}" for sign, line in steps]
            return " \\\\\n".join([f"& {start}", *rows])
        return f"{start}\n" + " \\\\\n".join(f"&{sign} {line}" for sign, line in steps)

    def lines(self, derivation: Derivation) -> tuple[str, list[tuple[str, str]]]:
        """The start, and each step's sign and line."""
        start, *lines = map(self.printer.show, unambiguous(*derivation.lines))
        signs = (self.printer.forms[step.relation] for step in derivation.steps)
        return start, list(zip(signs, lines, strict=True))

    def reasons(self, derivation: Derivation) -> list[str]:
        pairs = zip(derivation.steps, derivation.outcomes, strict=True)
        return [self.prose(f"{step.reason} ({outcome})") for step, outcome in pairs]


class _TextWriter(_Writer):
    printer = TEXT

    def heading(self, title: str, level: int) -> str:
        return f"{title}\n{'=-'[level - 1] * min(len(title), 100)}"

    def prose(self, text: str) -> str:
        return textwrap.fill(text, 100)

    def formulas(self, lead: str, formulas: list[str]) -> str:
        one_line = f"{lead} {',  '.join(formulas)}"
        if len(one_line) > 100:
            return "\n    ".join([lead, *formulas])
        return one_line if formulas else ""

    def chain(self, derivation: Derivation) -> str:
        start, steps = self.lines(derivation)
        lines = [f"  {sign} {line}" for sign, line in steps]
        width = max((len(line) for line in lines if len(line) <= 56), default=8)
        rows = [f"    {start}"]
        for line, step, outcome in zip(lines, derivation.steps, derivation.outcomes, strict=True):
            lead = line.ljust(width) if len(line) <= width else f"{line}\n{'':{width}}"
            rows.append(f"{lead}   {step.reason}  [{outcome}]")
        return "\n".join(rows)


class _MarkdownWriter(_Writer):
    printer = LATEX

    def heading(self, title: str, level: int) -> str:
        return f"{'#' * level} {self.prose(title)}"

    def prose(self, text: str) -> str:
        special = r"[\\`*_\[\]<>&$#~]"
        return re.sub(special, lambda found: f"&#{ord(found[0])};", " ".join(text.split()))

    def declarations(self, nodes: list[Declared]) -> str:
        # On its own, `y > 0` would be read as a bound on an earlier vector y.
        variables = (node for node in nodes if isinstance(node, t.Variable))
        bounded = [node for node in variables if r"\in" not in declaration(LATEX, node)[0]]
        scalars = (_comment(rf"declare {LATEX.show(node)} \in \mathbb{{R}}") for node in bounded)
        return " ".join([super().declarations(nodes), *scalars])

    def posed(self, label: str, formula: str, term: t.Term) -> str:
        line = super().posed(label, formula, term)
        return line if isinstance(term, t.Named) else f"{line} {_comment('skip')}"

    def assumptions(self, formulas: list[str]) -> str:
        listed = ", ".join(f"{_comment('assume')}${formula}$" for formula in formulas)
        return f"Assume {listed}." if formulas else ""

    def chain(self, derivation: Derivation) -> str:
        order = _comment("skip" if isinstance(derivation, Mistake) else "claim")
        formula = f"$$\n\\begin{{aligned}}\n{self.aligned(derivation)}\n\\end{{aligned}}\n$$"
        reasons = (f"{number}. {line}" for number, line in enumerate(self.reasons(derivation), 1))
        return f"{order}\n\n{formula}\n\n" + "\n".join(reasons)


def _comment(order: str) -> str:
    """What `chalkproof check` needs to know of a formula, and the page does not show."""
    return f"<!-- chalkproof: {order} -->"


class _LatexWriter(_Writer):
    printer = LATEX

    def heading(self, title: str, level: int) -> str:
        return rf"\{'sub' * (level - 1)}section*{{{self.prose(title)}}}"

    def prose(self, text: str) -> str:
        return prose_in_latex(" ".join(text.split()))

    def aligned(self, derivation: Derivation) -> str:
        """Paper cannot scroll, so a wide chain has its start on a row alone, and breaks sums."""
        start, *lines = unambiguous(*derivation.lines)
        width = len(TEXT.show(start)) + max(len(TEXT.show(line)) for line in lines)
        if derivation.is_argument or width <= _PAGE_WIDTH:
            return super().aligned(derivation)
        signs = [r"\quad", *(LATEX.forms[step.relation] for step in derivation.steps)]
        rows = zip(signs, map(_broken, [start, *lines]), strict=True)
        return " \\\\\n".join(f"&{sign} {line}" for sign, line in rows)

    def chain(self, derivation: Derivation) -> str:
        reasons = "".join(f"\\item{{}} {line}\n" for line in self.reasons(derivation))
        formula = f"\\begin{{align*}}\n{self.aligned(derivation)}\n\\end{{align*}}"
        return f"{formula}\n\\begin{{enumerate}}\n{reasons}\\end{{enumerate}}"


def _broken(line: t.Term) -> str:
    """The LaTeX of a line, with a new row before each summand that would not fit."""
    pieces, used = [], 0
    for piece, plain in zip(LATEX.summands(line), TEXT.summands(line), strict=True):
        if used and used + len(plain) > _PAGE_WIDTH:
            pieces.append("\\\\\n&\\qquad")
            used = 0
        pieces.append(piece)
        used += len(plain)
    return " ".join(pieces)


_WRITERS: dict[str, type[_Writer]] = {
    "text": _TextWriter,
    "markdown": _MarkdownWriter,
    "latex": _LatexWriter,
}
