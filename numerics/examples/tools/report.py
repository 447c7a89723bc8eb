"""What a worked example finds: tables to read, and checks that can fail."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    """Cells of formatted text. The first column names the row."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        rule = "| --- |" + " ---: |" * (len(self.header) - 1)
        head, *body = (f"| {' | '.join(map(_escaped, row))} |" for row in (self.header, *self.rows))
        return "\n".join([head, rule, *body])


@dataclass(frozen=True)
class Check:
    """Something that the derivations predict, beside what the computation found."""

    label: str
    found: str
    expected: str
    passed: bool

    @property
    def cells(self) -> tuple[str, str, str]:
        return self.label, self.found, self.expected


def small(label: str, error: float, limit: float) -> Check:
    """An error that would be zero in exact arithmetic."""
    return Check(label, scientific(error), f"≤ {limit:.0e}", bool(abs(error) <= limit))


def above(label: str, value: float, bound: float) -> Check:
    return Check(label, f"{value:.4g}", f"> {bound:.4g}", bool(value > bound))


def below(label: str, value: float, bound: float) -> Check:
    return Check(label, f"{value:.4g}", f"< {bound:.4g}", bool(value < bound))


def same(label: str, found: object, expected: object) -> Check:
    return Check(label, str(found), f"= {expected}", bool(found == expected))


@dataclass(frozen=True)
class Report:
    """A worked example: its setting, its results, and the checks on them."""

    title: str
    summary: str
    tables: Sequence[Table]
    checks: Sequence[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def markdown(self) -> str:
        """Everything but the title, whose level is for the page to choose."""
        rows = [(*check.cells, "✓" if check.passed else "✗") for check in self.checks]
        tables = [*self.tables, Table(("check", "found", "expected", ""), rows)]
        return "\n\n".join([_escaped(self.summary), *(table.markdown() for table in tables)])


def scientific(error: float) -> str:
    return f"{error:.1e}" if error else "0"


def fixed(numbers: Iterable[float], decimals: int = 4) -> list[str]:
    """Each number as a cell. One that rounds to zero loses its sign."""
    return [f"{number:z.{decimals}f}" for number in numbers]


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]|$]", r"\\\g<0>", text).replace("<", "&lt;")
