"""One step on trial: what is compared, what is given for it, and the readings that have failed."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from derivations.documents import limits
from derivations.documents.evidence.floats import Frame
from derivations.documents.evidence.screening import Screen
from derivations.documents.findings import Judgement
from derivations.documents.readings.choices import (
    Reading,
    build,
    definitions,
)
from derivations.documents.scope.givens import Fact, Meaning, Scope, slot
from derivations.documents.scope.steps import Step
from derivations.documents.trees import vocabulary as v
from derivations.documents.trees.tree import (
    Tree,
)

if TYPE_CHECKING:
    from derivations.documents.evidence.exact import Exact


@dataclass(frozen=True)
class Ruling:
    judgement: Judgement
    span: tuple[int, int] | None = None


@dataclass
class Trial:
    """`failed` has the positions of the statements that have been refuted."""

    step: Step
    scope: Scope
    failed: Collection[int]
    deadline: float
    relation: str = "="
    over: Sequence[str] = ()
    failures: list[tuple[Screen, Frame]] = field(default_factory=list)
    budget: int = limits.EDITS

    def screen(self, reading: Reading, facts: Sequence[tuple[Tree, Tree]] = ()) -> Screen:
        return Screen(reading, self.deadline, self.relation, self.over, facts)

    def tried(self, reading: Reading) -> Reading | None:
        """The reading, if the step holds in it. A failure is kept."""
        if reading.error:
            return None
        screen, sides = self.screen(reading), reading.terms
        is_coarse = self.relation in v.ORDERS or "labels" in reading.doubt  # so it may hold by luck
        outcome = screen.outcome(*sides, signed=24 * is_coarse)
        if isinstance(outcome, Frame):
            self.failures.append((screen, outcome))
        if outcome is not True:
            return None
        is_zero = any(not tree.names for tree in reading.trees)
        is_suspect = bool(reading.doubt or reading.builder.used) or "deriv:" in sides[0].key
        is_suspect &= self.step.role != "claim" and (bool(self.failures) or not is_zero)
        if is_suspect and screen.vanishes(*sides):
            return None  # what makes both sides 0 would excuse any factor
        if screen.has_dependents:
            reading.builder.guesses["what depends on what"] = None
        if reading.doubt or self.over or screen.outcome(*sides, signed=4) is True:
            return reading
        names = ", ".join(sorted(reading.builder.variables.keys() & reading.trees[0].names))
        remedy = f"declare {names} > 0" if names else "skip"
        return replace(reading, doubt="it holds only for some signs", remedy=remedy)

    def exact(self, reading: Reading, facts: Sequence[Fact] = ()) -> Exact | None:
        from derivations.documents.evidence.exact import exact  # SymPy is slow to import

        return None if reading.error or self.over else exact(reading, self.relation, facts)

    def facts(self, first: Reading) -> list[Fact]:
        bodies = [one.body for one in first.builder.used.values()]
        names = {name for tree in (*first.trees, *bodies) for name in tree.names}
        names |= {text for text in names if len(text) == 1 for text in (text.upper(), text.lower())}
        return [one for one in self.scope.facts(names) if one.place.position not in self.failed]

    def reused(self, reading: Reading) -> list[Meaning]:
        """The meanings in this reading whose names have also been given another."""
        used = reading.builder.used.values()
        others = (
            {m.place for s in (slot(u.head), u.head.key) for m in self.scope.meanings(s)}
            for u in used
        )
        return [
            one
            for one, places in zip(used, others, strict=True)
            if len(places - {self.scope.place}) > 1
        ]

    def given(self, first: Reading) -> tuple[Exact | None, list[Fact]]:
        """The step for the engine, with all that the text asserts."""
        facts = [
            one
            for one in self.facts(first)
            if one.asserts and one.relation in v.ORDERS | {"=", r"\ne"}
        ]
        trees = [*first.trees, *(side for one in facts for side in (one.left, one.right))]
        reading = build(trees, self.scope, definitions(trees, self.scope)) if facts else first
        if any("is a function" not in guess for guess in reading.builder.guesses):
            return None, facts
        return self.exact(reading, facts), facts


def is_declared(reading: Reading) -> bool:
    """Whether the text says what each of its variables is."""
    builder = reading.builder
    unstated = [text for text, one in builder.variables.items() if not one.is_stated]
    is_read = not any(one.has("chance") or "unknown:opaque" in one.key for one in reading.terms)
    return is_read and all(text in builder.integers for text in unstated)
