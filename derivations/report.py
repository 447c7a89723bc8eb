"""The verdicts on a chapter's steps, for a terminal and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from derivations.engine import Verdict
from derivations.engine.chapter import StepReport

_UNSETTLED = (Verdict.TESTED, Verdict.UNCHECKED)


def tally(name: str, steps: Sequence[StepReport]) -> str:
    """One line that counts the verdicts."""
    counts = Counter(map(_label, steps))
    listed = ", ".join(f"{count} {label}" for label, count in counts.most_common())
    return f"{name:<15}{len(steps):>4} {'step: ' if len(steps) == 1 else 'steps:'} {listed}"


def chapter_lines(name: str, steps: Sequence[StepReport]) -> Iterator[str]:
    """The tally, then each step that needs its author's attention."""
    yield tally(name, steps)
    for step in steps:
        if not passes(step, strictly=True):
            yield from step_lines(step)


def step_lines(step: StepReport) -> Iterator[str]:
    """Where a step is, what it claims, and its verdict."""
    yield f"  {step.derivation}, step {step.step} ({step.reason}):"
    yield f"      {step.claim}"
    surprise = ", but it is listed as a mistake" * (step.is_mistake and not step.in_order)
    yield f"    {step.outcome}{surprise}"


def passes(step: StepReport, *, strictly: bool) -> bool:
    """Whether a step lets `verify` succeed. Strictly, it must be settled: not merely tested."""
    return step.in_order and not (strictly and step.outcome.verdict in _UNSETTLED)


def as_record(step: StepReport) -> dict[str, Any]:
    """A step as a JSON object."""
    record = asdict(step)
    outcome = record.pop("outcome")
    return record | outcome


def _label(step: StepReport) -> str:
    verdict = step.outcome.verdict
    return "refuted as expected" if step.is_mistake and verdict == Verdict.REFUTED else verdict
