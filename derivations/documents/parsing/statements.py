"""Splits a formula into statements, and each statement into its sides."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import vocabulary as v
from derivations.documents.parsing.bars import CLOSINGS, OPENINGS, paired
from derivations.documents.parsing.parser import parse
from derivations.documents.parsing.syntax import Syntax
from derivations.documents.parsing.tidy import tidy
from derivations.documents.parsing.tokens import Token, joined
from derivations.documents.parsing.words import is_prose

_PUNCTUATION = frozenset([",", ";", ".", r"\land"])
_JOINING = v.RELATIONS | v.SIGNS | v.TIMES
_LABEL = re.compile(
    r"(\\dots)*([(\[][\d.,a-z*-]*\d[\d.,a-z*-]*[)\]]|\(\\(text|mathrm)\{.*\)|\\mathrm\{.*\})?"
)


@dataclass
class Side:
    """What stands between two relations. It is parsed apart, so one bad side spoils two links."""

    line: int
    tokens: list[Token] = field(default_factory=list)

    @cached_property
    def syntax(self) -> Syntax:
        return parse(self.tokens)

    @cached_property
    def parsed(self) -> Syntax | None:
        try:
            return self.syntax
        except UnreadableError:
            return None

    def __str__(self) -> str:
        return str(self.parsed or " ".join(token.text for token in self.tokens))


@dataclass
class Statement:
    """A chain of sides. `lead` is the prose or the arrow that comes before it in the formula."""

    sides: list[Side]
    relations: list[str]
    lead: str = ""
    continues: bool = False  # its first side is the last of an earlier formula

    def __str__(self) -> str:
        links = zip(self.relations, self.sides[1:], strict=True)
        return str(self.sides[0]) + "".join(f" {relation} {side}" for relation, side in links)


@dataclass
class _Part:
    """Tokens between two possible breaks. A bracket and all that it holds is one unit."""

    gap: list[str]
    units: list[list[Token]] = field(default_factory=list)

    @property
    def has_relation(self) -> bool:
        return any(unit[0].text in v.RELATIONS for unit in self.units)

    @property
    def text(self) -> str:
        return "".join(map(joined, self.units))


def statements(tokens: list[Token]) -> list[Statement]:
    """The statements of a formula. An expression that stands alone is one with a single side."""
    merged: list[_Part] = []
    for part in _parts(paired(tidy(tokens))):
        if merged and _continues(merged[-1], part):
            commas = [[Token(",", part.units[0][0].line)]] if _is_listed(merged[-1], part) else []
            merged[-1].units += commas + part.units
        elif not (merged and _is_remark(part)):
            merged.append(part)
    return [_statement(part) for part in merged]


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
        unit = pending.pop()
        text, last = unit[0].text, parts[-1]
        follows = pending[-1][0].text if pending else ""
        is_operand = (last.units and last.units[-1][0].text in _JOINING) or (
            not last.units and not last.gap and follows in v.RELATIONS
        )
        if text in v.BREAKS or text in _PUNCTUATION or (is_prose(text) and not is_operand):
            parts += [_Part([])] if last.units else []
            parts[-1].gap.append(text)
        elif _holds_statements(unit, last) and follows not in ("^", "_"):
            gap = [Token(r"\quad", unit[0].line)]
            pending += [gap, *reversed(list(_units(unit[1:-1]))), gap]
        else:
            last.units.append(unit)
    return [part for part in parts if part.units]


def _holds_statements(unit: list[Token], part: _Part) -> bool:
    """Whether this is a system of equations, or a bracketed remark such as `(i = 1, …, n)`."""
    if part.units or not (unit[0].text == r"\cases" or (unit[0].text == "(" and part.gap)):
        return False
    return any(inner[0].text in v.RELATIONS for inner in _units(unit[1:-1]))


def _continues(previous: _Part, part: _Part) -> bool:
    start = part.units[0][0].text
    if start in v.RELATIONS or previous.units[-1][0].text in _JOINING:
        return True
    if any(is_prose(text) or text in (r"\implies", r"\forall") for text in part.gap):
        return False
    if _is_listed(previous, part):
        return True
    if start in _JOINING:
        return not part.has_relation or part.gap[-1] == "&"
    return not part.has_relation and not _is_remark(part)


def _is_listed(previous: _Part, part: _Part) -> bool:
    """Whether a comma is inside one statement, as in `x, y > 0` and `i = 1, …, n`."""
    if "," not in part.gap or part.units[0][0].text in v.RELATIONS:
        return False
    is_range = re.search(r"=[01](,|$)", previous.text) is not None
    return not previous.has_relation or (is_range and not part.has_relation)


def _is_remark(part: _Part) -> bool:
    return not part.has_relation and bool(_LABEL.fullmatch(part.text))


def _statement(part: _Part) -> Statement:
    lead = " ".join(text.removeprefix(r"\text{").rstrip("}") for text in part.gap)
    statement = Statement([Side(part.units[0][0].line)], [], lead)
    for unit in part.units:
        if unit[0].text not in v.RELATIONS:
            statement.sides[-1].tokens += unit
        elif (
            statement.sides[-1].tokens or not statement.relations
        ):  # `=` may end a row and start the next
            statement.relations.append(unit[0].text)
            statement.sides.append(Side(unit[0].line))
    return statement
