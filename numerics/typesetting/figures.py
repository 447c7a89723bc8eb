"""The figures and reports of the worked examples, which are computed while the site is built."""

from collections.abc import Iterable, Sequence
from typing import Any

from numerics.examples.tools.report import Check

from .library import unknown
from .markup import heading, prose, tag, unsearched
from .sheet import Sheet


def figure_block(sheet: Sheet, name: str) -> str:
    """A numbered figure with its caption."""
    chapter, name = sheet.locate(name)
    figure = _computed(sheet, chapter, "FIGURES", name)
    return captioned(sheet, f"figure-{name}", figure.caption, drawing(figure.svg))


def drawing(svg: str) -> str:
    return unsearched("div.drawing", svg)


def captioned(sheet: Sheet, key: str, caption: str, body: str) -> str:
    label = tag("a.label", f"Figure {sheet.number('figure')}", href=f"#{key}")
    return tag("figure", body, tag("figcaption", label, " ", prose(caption)), id=key)


def report_block(sheet: Sheet, name: str) -> str:
    """A worked example's tables and checks. One that fails a check is not published."""
    chapter, name = sheet.locate(name)
    report = _computed(sheet, chapter, "REPORTS", name)
    if not report.passed:
        raise ValueError(f"The worked example {name!r} fails its checks.")
    tables = tag("div.tables", *(_table(table.header, table.rows) for table in report.tables))
    checks = unsearched("ul.checks", *map(_check, report.checks)) if report.checks else ""
    title = heading(report.title, f"example-{name}")
    header = tag("header", tag("span.label", "Computed"), title)
    summary = tag("p", prose(report.summary))
    return tag("section.entry.report", header, summary, tables, checks, id=f"example-{name}")


def _computed(sheet: Sheet, chapter: str, listing: str, name: str) -> Any:
    listed = {each.__name__: each for each in getattr(sheet.library.examples(chapter), listing, ())}
    if name not in listed:
        raise unknown(f"The {listing} of {chapter}'s examples have no", name, list(listed))
    return listed[name]()


def _check(check: Check) -> str:
    is_exact = check.expected == f"= {check.found}"
    finding = check.found if is_exact else f"{check.found} {check.expected}"
    return tag("li", tag("span", prose(check.label)), tag("span.finding", prose(finding)))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def row(kind: str, cells: Sequence[str]) -> str:
        return tag("tr", *(tag(kind, prose(cell)) for cell in cells))

    head, body = tag("thead", row("th", header)), tag("tbody", *(row("td", each) for each in rows))
    return tag("div.scrolling", unsearched("table.numbers", head, body))
