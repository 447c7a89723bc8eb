"""A chain of steps as HTML: each line with its reason, its verdict and any counterexample."""

from derivations.engine import Derivation, Outcome, Verdict
from derivations.engine.algebra.grounds import METHODS
from derivations.engine.notation.terms import Relation, Term
from derivations.engine.printing import LATEX, latex_terms, text, unambiguous

from .formulas import pieces
from .markup import mathml, prose, sentence, tag, unsearched, wrapping
from .sheet import Sheet

#: A start of at most this many characters shares a line with the first step: on a phone, or at all.
_TINY_START, _SHORT_START = 2, 16
#: A line of more than this many leaves no room for a reason beside it.
_LONG_LINE = 62
_PROMISES = {
    Verdict.PROVED: "Holds for all sizes, by exact algebra",
    Verdict.CITED: "A theorem that is used and not proved",
    Verdict.TESTED: "Held at every point that was tried, but no proof was found",
    Verdict.UNCHECKED: "Could be neither proved nor tested",
    Verdict.REFUTED: "Is false",
}


def chain_of(sheet: Sheet, derivation: Derivation) -> str:
    """The steps, one to a row. A single step shares its row with the start."""
    rows = []
    if _is_one_line(derivation):
        lines = [wrapping(pieces(derivation.conclusion))]
    else:
        start, *terms = unambiguous(*derivation.lines)
        rows.append(tag("div.start", wrapping(_pieces(start))))
        lines = [
            tag("span.sign", mathml(LATEX.forms[step.relation])) + wrapping(_pieces(term))
            for step, term in zip(derivation.steps, terms, strict=True)
        ]
    for line, step, outcome in zip(lines, derivation.steps, derivation.outcomes, strict=True):
        why = tag("div.why", tag("span", prose(step.reason)), mark(sheet, outcome.verdict))
        rows.append(tag("div.step", tag("div.line", line), why, _grounds(outcome)))
    return unsearched("step-chain.chain" + _layout(derivation), *rows)


def _is_one_line(derivation: Derivation) -> bool:
    return len(derivation.steps) == 1 and not derivation.is_argument


def _pieces(line: Term) -> list[str]:
    return pieces(line) if isinstance(line, Relation) else latex_terms(line)


def _layout(derivation: Derivation) -> str:
    """Classes that tell the style sheet how much room the lines need."""
    start = len(text(derivation.start))
    longest = max(len(text(step.term)) for step in derivation.steps)
    shares_a_line = _is_one_line(derivation) or (
        start <= _SHORT_START and not derivation.is_argument
    )
    classes = {
        ".tiny": start <= _TINY_START and len(derivation.steps) > 1,
        ".argument": derivation.is_argument,
        ".short": shares_a_line,
        ".long": start * shares_a_line + longest > _LONG_LINE,
    }
    return "".join(name for name, applies in classes.items() if applies)


def mark(sheet: Sheet, verdict: Verdict, lead: str = "") -> str:
    """A verdict, which says what it promises, and links to more if the site has a page for that."""
    promise, words = _PROMISES[verdict], lead + verdict
    if not sheet.verdicts:
        return unsearched(f"abbr.verdict.{verdict}", words, title=promise)
    return unsearched(
        f"a.verdict.{verdict}", words, title=promise, href=sheet.site.link(sheet.verdicts)
    )


def _grounds(outcome: Outcome) -> str:
    """The theorem that a proof used, a counterexample, an error of shape, or what was lacking."""
    is_worth_saying = outcome.detail and outcome.detail.removeprefix("by ") not in METHODS
    parts = [tag("p", sentence(outcome.detail), ".")] if is_worth_saying else []
    if example := outcome.counterexample:
        values = (tag("span", prose(f"{name} = {value}")) for name, value in example.values.items())
        point = f"Take {', '.join(values)}. Then the" if example.values else "The"
        left, right = (tag("b", prose(side)) for side in (example.left, example.right))
        parts.append(tag("p", f"{point} left side is {left}, and the right side is {right}."))
    return tag("div.grounds", *parts) if parts else ""
