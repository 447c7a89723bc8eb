"""Work through chapters: prove each, solve its examples and draw its figures."""

from __future__ import annotations

import multiprocessing
import signal
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from derivations import book
from numerics import examples

if TYPE_CHECKING:
    from derivations.engine import Derivation
    from derivations.engine.chapter import StepReport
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
    figures: Mapping[str, Figure] = field(default_factory=dict)

    @property
    def checks(self) -> list[Check]:
        return [check for report in self.reports for check in report.checks]

    @property
    def holds(self) -> bool:
        return all(step.in_order for step in self.steps)

    @property
    def passed(self) -> bool:
        return self.holds and all(report.passed for report in self.reports)


def work_through(names: Sequence[str]) -> Generator[Result]:
    """The result of each chapter in turn. Nothing is computed from a refuted one."""
    with _proofs(names) as proofs:
        for proved in proofs:
            yield _with_examples(proved) if proved.holds else proved


@contextmanager
def _proofs(names: Sequence[str]) -> Iterator[Iterator[Result]]:
    """Proving and solving take about as long, so a second process proves the chapters ahead."""
    if len(names) == 1:
        yield map(_prove, names)
        return
    # With the default handler, Ctrl-C ends that process at once and without a traceback.
    spawn, interrupt = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_DFL)
    prover = ProcessPoolExecutor(1, spawn, signal.signal, interrupt)
    try:
        yield prover.map(_prove, names)
    finally:
        prover.shutdown(cancel_futures=True)


def _prove(name: str) -> Result:
    chapter = book.load(name)
    return Result(name, chapter.title, chapter.verify())


def _with_examples(proved: Result) -> Result:
    name = proved.name
    return replace(
        proved,
        headlines=examples.headlines(name),
        reports=[solve() for solve in examples.reports(name).values()],
        figures={f"{name}-{key}.svg": draw() for key, draw in examples.figures(name).items()},
    )
