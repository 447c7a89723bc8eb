"""What a worked example finds: tables to read, and checks that can fail."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

Columns = Mapping[str, Iterable[object]]


@dataclass(frozen=True)
class Table:
    """Cells of formatted text. The first column names the row."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    @classmethod
    def of_columns(cls, columns: Columns) -> Self:
        """From each heading and the cells beneath it."""
        rows = zip(*columns.values(), strict=True)
        return cls(tuple(columns), [tuple(map(str, row)) for row in rows])


@dataclass(frozen=True)
class Check:
    """Something that the derivations predict, beside what the computation found."""

    label: str
    found: str
    expected: str
    passed: bool


def small(label: str, error: float, limit: float) -> Check:
    """A check for a `Report`: an error that would be zero in exact arithmetic is within `limit`.

    Examples
    --------
    >>> from numerics.examples.tools.report import small
    >>> small("error", 0.1 + 0.2 - 0.3, 1e-15)
    Check(label='error', found='5.6e-17', expected='≤ 1e-15', passed=True)
    """
    return Check(label, scientific(error), f"≤ {limit:.0e}", bool(abs(error) <= limit))


def above(label: str, value: float, bound: float) -> Check:
    return Check(label, f"{value:.4g}", f"> {bound:.4g}", bool(value > bound))


def below(label: str, value: float, bound: float) -> Check:
    return Check(label, f"{value:.4g}", f"< {bound:.4g}", bool(value < bound))


def same(label: str, found: object, expected: object) -> Check:
    return Check(label, str(found), f"= {expected}", bool(found == expected))


@dataclass(frozen=True)
class Report:
    """A worked example: its setting, its results, and the checks on them.

    `title` and `summary` are plain text, and `tables` may be empty.

    Attributes
    ----------
    passed
        Whether every one of the `checks` passed. If not, the site is not built.

    Examples
    --------
    >>> from numerics.examples.tools.report import Report, small
    >>> Report("Rounding", "A sum is nearly right.", [], [small("error", 1e-3, 1e-15)]).passed
    False
    """

    title: str
    summary: str
    tables: Sequence[Table]
    checks: Sequence[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


def scientific(error: float) -> str:
    return f"{error:.1e}" if error else "0"


def fixed(numbers: Iterable[float], decimals: int = 4) -> list[str]:
    """Each number as a cell. One that rounds to zero loses its sign."""
    return [f"{number:z.{decimals}f}" for number in numbers]
