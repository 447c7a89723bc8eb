"""The results of `chalkproof run`, laid out for a terminal."""

from collections.abc import Sequence
from pathlib import Path

from rich import box, table
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from derivations.report import chapter_lines, tally
from numerics.examples.tools.report import Report
from numerics.examples.tools.workbook import Result

# In less than the narrowest, a table would have to split its numbers over two lines.
_NARROWEST, _WIDEST = 64, 88


class Terminal:
    """Prints each chapter as it is finished, then a summary."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # With markup off, brackets in a formula or in the folder's name stay text.
        self.console = Console(markup=False, highlight=False, emoji=False)
        self.console.width = max(_NARROWEST, min(self.console.width, _WIDEST))

    def show(self, result: Result) -> None:
        self.console.rule(Text(result.title, "bold cyan"), align="left", style="cyan")
        _, *attention = chapter_lines(result.name, result.steps)
        self._block(_marked(result.holds, _verdicts(result)), *attention)
        for each in result.headlines:
            self._block(Text(each.title, "dim"), Text(f"  {each.conclusion!r}", "cyan"), by=4)
        for report in result.reports:
            self._report(report)
        self.console.print()
        for file in result.figures:
            self.console.print(f"  Wrote {self.folder / file}", style="dim", soft_wrap=True)
        self.console.print()

    def _report(self, report: Report) -> None:
        self._block(Text(report.title, "bold"), report.summary)
        for each in report.tables:
            self._block(_grid(each.header, each.rows), by=4)
        checks = table.Table.grid(padding=(0, 2))
        checks.add_column(overflow="fold")
        checks.add_column(overflow="fold", justify="right")
        checks.add_column(overflow="fold")
        for check in report.checks:
            checks.add_row(
                _marked(check.passed, check.label), check.found, Text(check.expected, "dim")
            )
        self._block(checks)

    def sum_up(self, results: Sequence[Result]) -> None:
        self.console.rule(Text("Summary", "bold cyan"), align="left", style="cyan")
        if len(results) > 1:
            rows: list[Sequence[RenderableType]] = [
                (
                    _marked(each.passed, each.name),
                    *(str(len(part)) for part in (each.steps, each.checks, each.figures)),
                )
                for each in results
            ]
            self._block(_grid(("  chapter", "steps", "checks", "figures"), rows))
        checks = [check.passed for result in results for check in result.checks]
        figures = sum(len(result.figures) for result in results)
        self._block(
            _marked(all(result.holds for result in results), _verdicts(*results)),
            _marked(all(checks), f"{sum(checks)} of {len(checks)} numeric checks passed"),
            f"  {figures} {'figure' if figures == 1 else 'figures'} in the folder {self.folder}",
        )
        first = next((result for result in results if not result.passed), results[0])
        self._block(
            Text.assemble("Read every step with: ", (f"chalkproof show {first.name}", "bold"))
        )

    def _block(self, *parts: RenderableType, by: int = 2) -> None:
        with self.console.capture() as laid_out:
            for part in parts:
                self.console.print(Padding.indent(part, by))
        # Rich fills each line with spaces, which would wrap in a narrower window or a log.
        lines = [line.rstrip() for line in laid_out.get().splitlines()]
        self.console.print(Text.from_ansi("\n".join(["", *lines])), soft_wrap=True)


def _marked(passed: bool, text: str) -> Text:
    return Text.assemble(("✓ ", "green") if passed else ("✗ ", "bold red"), text)


def _verdicts(*results: Result) -> str:
    return " ".join(tally("", [step for result in results for step in result.steps]).split())


def _grid(header: Sequence[str], rows: Sequence[Sequence[RenderableType]]) -> table.Table:
    grid = table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim", border_style="dim"
    )
    for place, heading in enumerate(header):
        grid.add_column(heading, justify="right" if place else "left", overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid
