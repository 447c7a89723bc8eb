"""A chapter's entries as HTML: chains, results, cited theorems, exercises and mistakes."""

from collections import Counter

from derivations import book
from derivations.engine import Cited, Derivation, Exercise, Mistake, Outcome, Statement, Verdict
from derivations.engine.derivation import Entry
from derivations.engine.notation.nodes import Node
from derivations.engine.printing import LATEX, latex_terms, text
from derivations.engine.printing.context import Defined
from derivations.engine.printing.names import prose_in_latex

from .formulas import display, labelled, pieces, setting
from .markup import mathml, prose, sentence, tag, wrapping
from .sheet import Sheet, chapter_number

#: A start of at most this many characters shares a line with the first step: on a phone, or at all.
_TINY_START, _SHORT_START = 2, 16
#: A line of more than this many leaves no room for a reason beside it.
_LONG_LINE = 62


class RefutedError(ValueError):
    """A page would publish a step that is wrong, or a mistake that is not."""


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
    body = [typeset(sheet, key, entry) for key, entry in taken.items()]
    sheet.known = known
    return tag("details.folded", tag("summary", "Show the steps"), *body)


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


def tally_block(sheet: Sheet) -> str:
    """The chapter's number and its count of verdicts, to stand under the title."""
    chapter, _ = sheet.locate("")
    counts = Counter(step.outcome.verdict for step in book.load(chapter).verify())
    nouns = {Verdict.CITED: "theorem", Verdict.REFUTED: "mistake"}
    tallies = [
        _verdict(sheet, verdict, f"{count} {nouns.get(verdict, 'step')}{'s' * (count > 1)} ")
        for verdict in Verdict
        if (count := counts[verdict])
    ]
    number = tag("span", f"Chapter {chapter_number(chapter)}")
    return tag("p.tally", number, *tallies, tag("code", f"chalkproof run {chapter}"))


def contents_block(sheet: Sheet) -> str:
    """Every chapter, with its summary."""
    items = []
    for name in book.CHAPTERS:
        chapter = book.load(name)
        link = tag("a", prose(chapter.title), href=sheet.link(f"chapters/{name}/"))
        items.append(tag("li", link, tag("p", prose(chapter.summary))))
    return tag("ol.contents", *items)


def _entries(sheet: Sheet, names: tuple[str, ...], is_result: bool) -> str:
    return "".join(
        typeset(sheet, key, entry, is_result)
        for name in names
        for key, entry in sheet.take(name).items()
    )


def typeset(sheet: Sheet, key: str, entry: Entry, is_result: bool = False) -> str:
    """One entry, which can be linked to by its key."""
    title = tag("a.title", prose(entry.title), href=f"#{key}")
    if isinstance(entry, Cited):
        header = tag("header", title, _verdict(sheet, Verdict.CITED))
        return tag("section.entry.cited", header, tag("p", prose(entry.statement)), id=key)
    if isinstance(entry, Statement):
        given, lines = setting(entry.terms, sheet.known), _posed(entry)
        body = _boxed(sheet, key, lines, _aligned(entry)) if is_result else lines
        note = tag("p", prose(entry.note)) if entry.note else ""
        return tag("section.entry", tag("header", title), given, body, note, id=key)

    _refuse_if_wrong(key, entry)
    given, chain = setting(entry.terms, sheet.known, entry.assumptions), _chain(sheet, entry)
    if isinstance(entry, Exercise):
        label = tag("span.label", f"Exercise {sheet.number('exercise')}")
        solution = tag("details.folded", tag("summary", "Solution"), chain)
        return tag("section.entry.exercise", tag("header", label, title), given, solution, id=key)
    if isinstance(entry, Mistake):
        header = tag("header", tag("span.label", "Wrong"), title)
        return tag("section.entry.mistake", header, given, chain, id=key)
    if is_result and len(entry.steps) == 1:
        chain = _boxed(sheet, key, chain, _latex(entry.conclusion))
    elif is_result:
        chain += _boxed(sheet, key, display([entry.conclusion]), _latex(entry.conclusion))
    return tag("section.entry", tag("header", title), given, chain, id=key)


def _refuse_if_wrong(key: str, derivation: Derivation) -> None:
    refuted = [outcome for outcome in derivation.outcomes if outcome.verdict == Verdict.REFUTED]
    if isinstance(derivation, Mistake) and not refuted:
        raise RefutedError(f"{key} is listed as a mistake, but no step of it is refuted.")
    if refuted and not isinstance(derivation, Mistake):
        raise RefutedError(f"A step of {key} is {refuted[0]}.")


def _chain(sheet: Sheet, derivation: Derivation) -> str:
    rows = []
    if len(derivation.steps) == 1:
        lines = [wrapping(pieces(derivation.conclusion))]
    else:
        rows.append(tag("div.start", wrapping(latex_terms(derivation.start))))
        lines = [
            tag("span.sign", mathml(LATEX.forms[step.relation])) + wrapping(latex_terms(step.term))
            for step in derivation.steps
        ]
    for line, step, outcome in zip(lines, derivation.steps, derivation.outcomes, strict=True):
        why = tag("div.why", tag("span", prose(step.reason)), _verdict(sheet, outcome.verdict))
        rows.append(tag("div.step", tag("div.line", line), why, _grounds(outcome)))
    return tag("div.chain" + _layout(derivation), *rows)


def _layout(derivation: Derivation) -> str:
    """Classes that tell the style sheet how much room the lines need."""
    start = len(text(derivation.start))
    longest = max(len(text(step.term)) for step in derivation.steps)
    shares_a_line = start <= _SHORT_START or len(derivation.steps) == 1
    classes = {
        ".tiny": start <= _TINY_START and len(derivation.steps) > 1,
        ".short": shares_a_line,
        ".long": start * shares_a_line + longest > _LONG_LINE,
    }
    return "".join(name for name, applies in classes.items() if applies)


def _verdict(sheet: Sheet, verdict: Verdict, lead: str = "") -> str:
    return tag(f"a.verdict.{verdict}", lead + verdict, href=sheet.link("reference/proving/"))


def _grounds(outcome: Outcome) -> str:
    """Why a step is not proved: a counterexample, an error of shape, or what the prover lacked."""
    parts = [tag("p", sentence(outcome.detail), ".")] if outcome.detail else []
    if example := outcome.counterexample:
        values = (tag("span", prose(f"{name} = {value}")) for name, value in example.values.items())
        point = f"Take {', '.join(values)}. Then the" if example.values else "The"
        left, right = (tag("b", prose(side)) for side in (example.left, example.right))
        parts.append(tag("p", f"{point} left side is {left}, and the right side is {right}."))
    return tag("div.grounds", *parts) if parts else ""


def _posed(statement: Statement) -> str:
    return labelled((label, pieces(term)) for label, term in statement.lines)


def _latex(node: Node) -> str:
    return " ".join(pieces(node)).replace(r"\coloneqq", ":=")


def _aligned(statement: Statement) -> str:
    rows = (
        rf"&\text{{{prose_in_latex(label)}}} && {_latex(term)}" for label, term in statement.lines
    )
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def _boxed(sheet: Sheet, key: str, body: str, latex: str) -> str:
    number = tag("a.number", f"({sheet.number('result')})", href=f"#{key}")
    button = tag("button.copy", "Copy LaTeX", type="button", data_latex=latex, hidden="")
    return tag("div.boxed", body, tag("div.margin", number, button))
