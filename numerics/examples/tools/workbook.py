"""Work through chapters: prove each, solve its examples and draw its figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from derivations import book
from derivations.engine import Derivation
from derivations.engine.chapter import StepReport
from numerics import examples
from numerics.examples.tools.figure import Figure
from numerics.examples.tools.report import Check, Report


@dataclass(frozen=True)
class Result:
    """All that came of one chapter. The figures are keyed by the name of their file."""

    name: str
    title: str
    steps: Sequence[StepReport]
    headlines: Sequence[Derivation] = ()
    reports: Sequence[Report] = ()
    figures: dict[str, Figure] = field(default_factory=dict)

    @property
    def checks(self) -> list[Check]:
        return [check for report in self.reports for check in report.checks]

    @property
    def holds(self) -> bool:
        return all(step.in_order for step in self.steps)

    @property
    def passed(self) -> bool:
        return self.holds and all(report.passed for report in self.reports)


def work_through(names: Sequence[str]) -> Iterator[Result]:
    """The result of each chapter in turn. Nothing is computed from a refuted one."""
    for name in names:
        chapter = book.load(name)
        proved = Result(name, chapter.title, chapter.verify())
        yield _with_examples(proved) if proved.holds else proved


def _with_examples(proved: Result) -> Result:
    name = proved.name
    return replace(
        proved,
        headlines=examples.headlines(name),
        reports=[solve() for solve in examples.reports(name).values()],
        figures={f"{name}-{key}.svg": draw() for key, draw in examples.figures(name).items()},
    )
