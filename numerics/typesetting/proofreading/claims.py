"""Each relation in the prose is a claim, which `check` judges in the chapter's own scope."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from derivations.documents.checker import check_file
from derivations.engine.notation.nodes import Node
from derivations.engine.printing import LATEX
from derivations.engine.printing.context import context, declaration, definition
from derivations.verdicts import Verdict

from .prose import Maths, Paragraph
from .symbols import symbol_of

_ROUNDED = re.compile(
    r"(?P<exact>.+)\\approx *(?P<digits>-?\d+(\.\d+)?)( *\\times *10\^\{?(?P<power>-?\d+)\}?)?"
)


@dataclass(frozen=True)
class Ruling:
    """The verdict on one claim, and what to tell its author if it does not hold."""

    verdict: Verdict
    fault: str = ""


def rulings(paragraph: Paragraph, known: Mapping[str, Node]) -> Iterator[Ruling]:
    """A ruling on each claim, given the paragraph's conditions and definitions before it."""
    givens: list[str] = []
    mentioned: set[str] = set()
    for maths in paragraph.maths:
        mentioned |= {*maths.formula.symbols, *maths.formula.bound}
        if maths.is_claim:
            yield _ruling(maths.latex, [*_scope(mentioned, known), *givens])
        elif order := _as_given(maths):
            givens.append(f"{order} {maths.latex}".replace(r"\coloneqq", ":="))


def _as_given(maths: Maths) -> str:
    """How the checker is to take a formula that is no claim, if at all."""
    if maths.order:
        return maths.order * (maths.order != "skip")
    if re.search("≔|:=", maths.formula.outline):
        return "define"
    return "declare" * bool(re.search("[∈≻]", maths.formula.outline))


def _scope(mentioned: set[str], known: Mapping[str, Node]) -> list[str]:
    """The page's latest meaning of each symbol, and all that those meanings rest on."""
    # The entries of a matrix X are written with a small x.
    wanted = mentioned | {symbol.upper() for symbol in mentioned}
    used = context(node for name, node in known.items() if symbol_of(name) in wanted)
    declared = [f"declare {line}" for node in used.declared for line in declaration(LATEX, node)]
    return declared + [f"define {definition(LATEX, node)}" for node in used.defined]


def _exactly(latex: str) -> list[str]:
    r"""`a \approx 1.6` says that a rounds to 1.6, which is a bound on their difference."""
    if not (rounded := _ROUNDED.fullmatch(latex)):
        return [latex]
    value = Decimal(f"{rounded['digits']}e{rounded['power'] or 0}")
    half_a_digit = Decimal(5).scaleb(int(value.as_tuple().exponent) - 1)
    *chain, last = rounded["exact"].split(" = ")
    # `check` tests an inequality only if it has a variable, so both sides get the same one.
    bound = rf"\upsilon + \left| ({last}) - ({value:f}) \right| \le \upsilon + {half_a_digit:f}"
    return [rounded["exact"]] * bool(chain) + [bound]


def _ruling(latex: str, orders: list[str]) -> Ruling:
    lines = [f"<!-- chalkproof: {order} -->" for order in orders]
    lines += [f"<!-- chalkproof: claim -->\n$${claim}$$" for claim in _exactly(latex)]
    with TemporaryDirectory() as folder:
        path = Path(folder, "claim.md")
        path.write_text("\n\n".join(lines), encoding="utf-8")
        judgements = [finding.judgement for finding in check_file(path).findings]
    if not judgements:
        return Ruling(Verdict.UNCHECKED, f"${latex}$ is not read as a claim.")
    worst = max(judgements, key=lambda each: (not each.holds, each.verdict != Verdict.PROVED))
    if worst.holds:
        return Ruling(worst.verdict)
    grounds = worst.counterexample or worst.detail
    return Ruling(worst.verdict, f"${latex}$ is {worst.verdict}: {grounds}")
