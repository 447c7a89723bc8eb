"""A chapter: the derivations of one module, in the order in which they are written."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from derivations.engine.derivation import Cited, Derivation, Displayable, Entry, Mistake
from derivations.engine.verdicts import Outcome, Verdict


@dataclass(frozen=True)
class StepReport:
    """The verdict on one step. A mistake's steps are `in_order` as long as one is refuted."""

    chapter: str
    derivation: str
    step: int
    claim: str
    reason: str
    outcome: Outcome
    is_mistake: bool = False
    in_order: bool = True


@dataclass(frozen=True, repr=False)
class Chapter(Displayable):
    """The entries of a module, in the order in which they are written.

    An entry is a `Derivation`, a `Cited`, a `Statement` or a part of a `Primal`, with a public name
    at the top level of the module.

    Attributes
    ----------
    name
        The module's name.
    title, summary
        The first line of its docstring, and the rest.
    entries
        Each entry under its name, which is also its anchor on a page.

    Examples
    --------
    >>> from derivations.engine import Chapter
    >>> from derivations import logistic
    >>> chapter = Chapter.of(logistic)
    >>> chapter.title, chapter.entries["hessian"] is logistic.hessian
    ('Logistic regression', True)
    """

    name: str
    title: str
    summary: str
    entries: dict[str, Entry]

    @classmethod
    def of(cls, module: Any, name: str = "") -> Chapter:
        """The chapter of a module, or of a dictionary such as `globals()`."""
        namespace = module if isinstance(module, Mapping) else vars(module)
        name = name or namespace["__name__"].rpartition(".")[2]
        title, _, summary = (namespace.get("__doc__") or name).strip().partition("\n")
        found: dict[int, tuple[str, Entry]] = {}
        for key, entry in _entries(namespace):
            found.setdefault(id(entry), (key, entry))
        return cls(name, title.rstrip("."), " ".join(summary.split()), dict(found.values()))

    def verify(self) -> list[StepReport]:
        """A report on each step, which has its `outcome` and says whether it is `in_order`."""
        return [
            report for key, entry in self.entries.items() for report in self._reports(key, entry)
        ]

    def _reports(self, key: str, entry: Entry) -> Iterator[StepReport]:
        if isinstance(entry, Cited):
            yield StepReport(
                self.name, key, 1, entry.statement, entry.title, Outcome(Verdict.CITED)
            )
        elif isinstance(entry, Derivation):
            is_mistake = isinstance(entry, Mistake)
            refuted = [outcome.verdict == Verdict.REFUTED for outcome in entry.outcomes]
            for place, (step, outcome) in enumerate(zip(entry.steps, entry.outcomes, strict=True)):
                claim = f"{entry.lines[place]} {step.relation} {step.term}"
                in_order = any(refuted) if is_mistake else not refuted[place]
                yield StepReport(
                    self.name, key, place + 1, claim, step.reason, outcome, is_mistake, in_order
                )


def _entries(namespace: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Entry]]:
    for key, value in namespace.items():
        if key.startswith("_") or not isinstance(value, Displayable):
            continue
        if isinstance(value, Entry):
            yield prefix + key, value
        else:
            yield from _entries(getattr(value, "entries", {}), f"{prefix}{key}.")


def main() -> None:
    """Print the chapter that is being run as a script, and exit with 1 if a step is refuted.

    Examples
    --------
    >>> import subprocess, sys
    >>> script = "from derivations.engine import *; it = Cited('Mercer', 'A theorem.'); main()"
    >>> "Cited: Mercer" in subprocess.check_output([sys.executable, "-c", script], text=True)
    True
    """
    chapter = Chapter.of(sys.modules["__main__"])
    print(chapter)
    sys.exit(not all(report.in_order for report in chapter.verify()))
