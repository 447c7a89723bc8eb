"""A chapter's entries as HTML: chains, results, cited theorems, exercises and mistakes."""

import shlex
from collections import Counter
from html import escape
from itertools import groupby
from os.path import relpath
from pathlib import Path

from derivations.engine import Cited, Exercise, Mistake, Statement, Verdict
from derivations.engine.derivation import Entry
from derivations.engine.notation.nodes import Node
from derivations.engine.printing.context import Defined
from derivations.engine.printing.prose import prose_in_formula

from .chains import chain_of, mark
from .formulas import display, labelled, pieces, setting
from .markup import heading, prose, tag, unsearched
from .sheet import Sheet


def entry_block(sheet: Sheet, *names: str) -> str:
    """Entries, each with its assumptions, its steps and their verdicts."""
    return _entries(sheet, names, is_result=False)


def result_block(sheet: Sheet, *names: str) -> str:
    """Entries whose conclusions are boxed and numbered."""
    return _entries(sheet, names, is_result=True)


def folded_block(sheet: Sheet, *names: str) -> str:
    """Entries that repeat an earlier argument, folded away until the reader asks for them."""
    taken = {key: entry for name in names for key, entry in sheet.take(name).items()}
    # What is folded may never be read, so it introduces no symbol to the rest of the page.
    known = dict(sheet.known)
    body = [_typeset(sheet, key, entry) for key, entry in taken.items()]
    sheet.known = known
    return tag("details.folded", unsearched("summary", "Show the steps"), *body)


def define_block(sheet: Sheet, *names: str) -> str:
    """Symbols that the prose is about to use: their domains, or their definitions."""
    nodes = [sheet.find(name) for name in names]
    defined = [node for node in nodes if isinstance(node, Defined)]
    return tag("div.definitions", display(defined) * bool(defined), setting(nodes, sheet.known))


def rule_block(sheet: Sheet, name: str) -> str:
    """A definition that is a result in itself, such as an update rule: boxed and numbered."""
    node, (_, key) = sheet.find(name), sheet.locate(name)
    box = _boxed(sheet, key, display([node]), _latex(node))
    return tag("section.entry.rule", box, setting([node], sheet.known), id=key)


def tally_block(sheet: Sheet, *, command: str = "") -> str:
    """The chapter's number, its count of verdicts, and the command that checks it."""
    script = sheet.library.script(sheet.locate("")[0])
    counts = Counter(step.outcome.verdict for step in script.chapter.verify())
    nouns = {Verdict.CITED: "theorem", Verdict.REFUTED: "mistake"}
    tallies = [
        mark(sheet, verdict, f"{count} {nouns.get(verdict, 'step')}{'s' * (count > 1)} ")
        for verdict in Verdict
        if (count := counts[verdict])
    ]
    number = tag("span", f"Chapter {sheet.chapter_number}") if sheet.chapter_number else ""
    path = Path(relpath(script.path, sheet.site.root)).as_posix()
    command = command or shlex.join(["chalkproof", "verify", path])
    return unsearched("p.tally", number, *tallies, tag("code", escape(command)))


def contents_block(sheet: Sheet) -> str:
    """Every chapter that has a page, with its summary, grouped as the navigation groups them."""
    sections = sheet.site.sections
    is_divided = len({sections.get(page) for page in sheet.contents.values()}) > 1
    parts, first = [], 1
    for title, chapters in groupby(sheet.contents.items(), lambda each: sections.get(each[1])):
        items = [_summarised(sheet, name, page) for name, page in chapters]
        header = tag("h3", prose(title)) if title and is_divided else ""
        parts.append(header + tag("ol.contents", *items, start=str(first)))
        first += len(items)
    return "".join(parts)


def _summarised(sheet: Sheet, name: str, page: str) -> str:
    chapter = sheet.library.script(name).chapter
    link = tag("a", prose(chapter.title), href=sheet.site.link(page))
    return tag("li", link, tag("p", prose(chapter.summary)))


def _entries(sheet: Sheet, names: tuple[str, ...], is_result: bool) -> str:
    return "".join(
        _typeset(sheet, key, entry, is_result)
        for name in names
        for key, entry in sheet.take(name).items()
    )


def _typeset(sheet: Sheet, key: str, entry: Entry, is_result: bool = False) -> str:
    """One entry, which can be linked to by its key."""
    title = heading(entry.title, key)
    if isinstance(entry, Cited):
        header = tag("header", title, mark(sheet, Verdict.CITED))
        return tag("section.entry.cited", header, tag("p", prose(entry.statement)), id=key)
    if isinstance(entry, Statement):
        given, lines = setting(entry.terms, sheet.known), _posed(entry)
        body = _boxed(sheet, key, lines, _aligned(entry)) if is_result else lines
        note = tag("p", prose(entry.note)) if entry.note else ""
        return tag("section.entry", tag("header", title), given, body, note, id=key)

    given, chain = setting(entry, sheet.known), chain_of(sheet, entry)
    if isinstance(entry, Exercise):
        label = tag("span.label", f"Exercise {sheet.number('exercise')}")
        solution = tag("details.folded", unsearched("summary", "Solution"), chain)
        return tag("section.entry.exercise", tag("header", label, title), given, solution, id=key)
    if isinstance(entry, Mistake):
        header = tag("header", tag("span.label", "Wrong"), title)
        return tag("section.entry.mistake", header, given, chain, id=key)
    if is_result and len(entry.steps) == 1 and not entry.is_argument:
        chain = _boxed(sheet, key, chain, _latex(entry.conclusion))
    elif is_result:
        chain += _boxed(sheet, key, display([entry.conclusion]), _latex(entry.conclusion))
    return tag("section.entry", tag("header", title), given, chain, id=key)


def _posed(statement: Statement) -> str:
    return labelled((label, pieces(term)) for label, term in statement.lines)


def _latex(node: Node) -> str:
    return " ".join(pieces(node)).replace(r"\coloneqq", ":=")


def _aligned(statement: Statement) -> str:
    rows = (f"&{prose_in_formula(label)} && {_latex(term)}" for label, term in statement.lines)
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def _boxed(sheet: Sheet, key: str, body: str, latex: str) -> str:
    number = tag("a.number", f"({sheet.number('result')})", href=f"#{key}")
    button = tag("button.copy", "Copy LaTeX", type="button", data_latex=latex, hidden="")
    return tag("div.boxed", body, unsearched("div.margin", number, button))
