"""Splits a formula into statements, and each statement into its sides."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import vocabulary as v
from derivations.documents.parsing.bars import CLOSINGS, OPENINGS, paired
from derivations.documents.parsing.parser import parse
from derivations.documents.parsing.syntax import UNREADABLE, Syntax
from derivations.documents.parsing.tidy import tidy
from derivations.documents.parsing.words import is_prose
from derivations.documents.sources.tokens import Token, joined

_PUNCTUATION = frozenset([",", ";", ".", r"\land"])
_JOINING = v.RELATIONS | v.SIGNS | v.TIMES
_ARROWS = (r"\implies", r"\because", r"\forall")
_QUANTIFIER = re.compile(
    r"(?i)for|all|any|where|each|with|because|implies|\\\\\\\\|任意|所有|すべて"
)
_NUMBERING = r"[(\[][\d.,a-z*-]*\d[\d.,a-z*-]*[)\]]|\([ivxa-f*]+\)"
_LABEL = re.compile(rf"(\\dots)*({_NUMBERING}|\(\\(text|mathrm)\{{.*\)|\\mathrm\{{.*\}})?")


@dataclass
class Side:
    """What stands between two relations. It is parsed apart, so one bad side spoils two links."""

    line: int
    tokens: list[Token] = field(default_factory=list)

    @cached_property
    def syntax(self) -> Syntax:
        return parse(self.tokens)

    @cached_property
    def parsed(self) -> Syntax:
        try:
            return self.syntax
        except UnreadableError:
            return UNREADABLE

    def __str__(self) -> str:
        as_tokens = " ".join(token.text for token in self.tokens)
        return as_tokens if self.parsed is UNREADABLE else str(self.parsed)


@dataclass
class Statement:
    """A chain of sides. `lead` is the prose or the arrow that comes before it in the formula."""

    sides: list[Side]
    relations: list[str]
    lead: str = ""
    continues: bool = False  # its first side is the last of an earlier formula
    oddity: str = ""  # a sign that the formula was not split as its author meant

    @property
    def parsed(self) -> list[Syntax]:
        return [side.parsed for side in self.sides]

    def __str__(self) -> str:
        links = zip(self.relations, self.sides[1:], strict=True)
        return str(self.sides[0]) + "".join(f" {relation} {side}" for relation, side in links)


@dataclass
class _Part:
    """Tokens between two possible breaks. A bracket and all that it holds is one unit."""

    gap: list[str]
    units: list[list[Token]] = field(default_factory=list)
    alignments: int = 0  # relations with an & beside them
    is_interrupted: bool = False  # another statement stands between two of its rows

    @property
    def has_relation(self) -> bool:
        return any(unit[0].text in v.RELATIONS for unit in self.units)

    @property
    def text(self) -> str:
        return "".join(map(joined, self.units))


def statements(tokens: list[Token]) -> list[Statement]:
    """The statements of a formula. An expression that stands alone is one with a single side."""
    merged: list[_Part] = []
    chain = None  # a row that starts with a relation goes on from here, and not from a remark
    for part in _with_lists(_parts(paired(tidy(tokens)))):
        is_new_row = "\\\\" in part.gap and part.units[0][0].text in v.RELATIONS
        if chain and is_new_row:
            chain.units += part.units
            chain.is_interrupted |= chain is not merged[-1] and r"\because" not in merged[-1].gap
        elif merged and _continues(merged[-1], part):
            merged[-1].units += part.units
        elif not (merged and _is_remark(part)):
            merged.append(part)
            starts_row = chain is None or "\\\\" in part.gap or part.alignments
            chain = part if starts_row and r"\because" not in part.gap else chain
    return [_statement(part, after) for part, after in zip_longest(merged, merged[1:])]


def _units(tokens: list[Token]) -> Iterator[list[Token]]:
    depth, unit = 0, []
    for token in tokens:
        unit.append(token)
        depth += (token.text in OPENINGS) - (token.text in CLOSINGS)
        if depth <= 0:
            yield unit
            depth, unit = 0, []
    if unit:
        if any(token.text in v.RELATIONS for token in unit):
            raise UnreadableError(f"{unit[0].text} is never closed")
        yield unit


def _parts(tokens: list[Token]) -> list[_Part]:
    parts = [_Part([])]
    pending = list(_units(tokens))[::-1]
    while pending:
        unit, last = pending.pop(), parts[-1]
        text, follows = unit[0].text, pending[-1][0].text if pending else ""
        precedes = last.units[-1][0].text if last.units else ""
        if text == "&" and precedes and {precedes, follows} & _JOINING:
            last.alignments += follows in v.RELATIONS
        elif _is_break(text, precedes, follows):
            parts += [_Part([])] if last.units else []
            parts[-1].gap.append(text)
        elif _holds_statements(unit, last) and follows not in ("^", "_"):
            lead = Token(r"\because" if text == "(" else r"\implies", unit[0].line)
            pending += [[lead._replace(text=r"\quad")], *reversed(list(_units(unit[1:-1]))), [lead]]
        else:
            last.units.append(unit)
    return [part for part in parts if part.units]


def _is_break(text: str, precedes: str, follows: str) -> bool:
    """Prose is a break, unless it is an operand, as in `\\text{true rate} = …`."""
    if is_prose(text):
        return precedes not in _JOINING and (bool(precedes) or follows not in v.RELATIONS)
    return text in v.BREAKS or text in _PUNCTUATION


def _holds_statements(unit: list[Token], part: _Part) -> bool:
    """Whether this is a system of equations, or a bracketed remark such as `(i = 1, …, n)`."""
    if part.units or not (unit[0].text == r"\cases" or (unit[0].text == "(" and part.gap)):
        return False
    return any(inner[0].text in v.RELATIONS for inner in _units(unit[1:-1]))


def _continues(previous: _Part, part: _Part) -> bool:
    start = part.units[0][0].text
    if start in v.RELATIONS or previous.units[-1][0].text in _JOINING:
        return True
    if any(is_prose(text) or text in _ARROWS for text in part.gap):
        return False
    if not previous.has_relation and set(part.gap) == {r"\quad"}:
        return not _is_remark(previous) and r"\forall" not in previous.gap
    if start in _JOINING:
        return not part.has_relation or ("&" in part.gap and not part.alignments)
    return not part.has_relation and not _is_remark(part) and part.gap[0] not in _PUNCTUATION


def _with_lists(parts: list[_Part]) -> list[_Part]:
    merged: list[_Part] = []
    for part in parts:
        if merged and _is_listed(merged[-1], part):
            merged[-1].units += [[Token(",", part.units[0][0].line)], *part.units]
        else:
            merged.append(part)
    return merged


def _is_listed(previous: _Part, part: _Part) -> bool:
    """Whether a comma is inside one statement, as in `x, y > 0` and `i = 1, …, n`."""
    if "," not in part.gap or part.units[0][0].text in v.RELATIONS:
        return False
    if not previous.has_relation:
        return previous.units[0][0].text not in _JOINING and "\\\\" not in part.gap
    is_range = re.search(r"=[01](,|$)", previous.text) is not None
    return is_range and part.gap == [","] and not part.has_relation


def _is_remark(part: _Part) -> bool:
    return not part.has_relation and bool(_LABEL.fullmatch(part.text))


def _oddity(part: _Part, after: _Part | None) -> str:
    if part.alignments > 1:
        return "a break between two of its rows seems to be missing"
    if part.is_interrupted:
        return "its rows may be separate cases"
    if after and not after.has_relation and not _QUANTIFIER.search(" ".join(after.gap)):
        return "more follows it, which may be part of it"
    return ""


def _statement(part: _Part, after: _Part | None) -> Statement:
    lead = " ".join(text.removeprefix(r"\text{").rstrip("}") for text in part.gap)
    statement = Statement([Side(part.units[0][0].line)], [], lead, oddity=_oddity(part, after))
    for unit in part.units:
        if unit[0].text not in v.RELATIONS:
            statement.sides[-1].tokens += unit
        elif statement.sides[-1].tokens or not statement.relations:
            # An `=` that ends one row and also starts the next counts once.
            statement.relations.append(unit[0].text)
            statement.sides.append(Side(unit[0].line))
    return statement
