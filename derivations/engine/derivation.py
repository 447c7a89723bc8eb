"""Derivations: a start and a chain of steps, each with its reason."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, singledispatch
from typing import Literal

from derivations.engine.checking import check_claim
from derivations.engine.notation.terms import Comparison, Operand, Relation, Term, as_term
from derivations.engine.verdicts import Outcome


@dataclass(frozen=True)
class Step:
    """One line of a chain: how it relates to the line before, and why."""

    relation: Comparison
    term: Term
    reason: str


def equals(term: Operand, reason: str) -> Step:
    """The line before equals `term`."""
    return Step("=", as_term(term), reason)


def at_least(term: Operand, reason: str) -> Step:
    """The line before is at least `term`: what it has beyond `term` is visibly non-negative."""
    return Step("≥", as_term(term), reason)


def at_most(term: Operand, reason: str) -> Step:
    """The line before is at most `term`."""
    return Step("≤", as_term(term), reason)


def more_than(term: Operand, reason: str) -> Step:
    """The line before is greater than `term`."""
    return Step(">", as_term(term), reason)


def less_than(term: Operand, reason: str) -> Step:
    """The line before is less than `term`."""
    return Step("<", as_term(term), reason)


@singledispatch
def exported(subject: object, format: str) -> str:
    """The document for an entry or a chapter. `printing.export` registers the writers."""
    raise TypeError(f"a {type(subject).__name__} cannot be exported")


class Displayable:
    """Shown as text in a terminal, and as typeset maths in Jupyter."""

    def export(self, format: Literal["text", "latex", "markdown"] = "text") -> str:
        """A document, with the verdict on each step."""
        return exported(self, format)

    def __str__(self) -> str:
        return self.export("text")

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return self.export("markdown")


class Derivation(Displayable):
    """A chain of steps from `start`. Each is checked against the line before it.

    The domains of the variables are assumed, and so is each relation in `assuming`, for all values
    of the indices in it.
    """

    def __init__(
        self, title: str, start: Operand, *steps: Step, assuming: Iterable[Relation] = ()
    ) -> None:
        self.title = title
        self.start = as_term(start)
        self.steps = steps
        self.assumptions = tuple(assuming)
        if not steps or not all(isinstance(step, Step) for step in steps):
            raise TypeError(f"{title}: after the start come steps, such as equals(term, reason)")
        if not all(isinstance(assumption, Relation) for assumption in self.assumptions):
            raise TypeError(f"{title}: write an assumption as Eq(a, b) or a >= b, not a == b")
        relations = {step.relation for step in steps}
        if relations & {"<", "≤"} and relations & {">", "≥"}:
            raise ValueError(f"{title}: a chain that goes both up and down proves nothing")

    @property
    def result(self) -> Term:
        """The last line."""
        return self.steps[-1].term

    @property
    def conclusion(self) -> Relation:
        """What the chain shows: the relation of its first line to its last."""
        used = {step.relation for step in self.steps}
        by_strength: tuple[Comparison, ...] = ("<", ">", "≤", "≥", "=")
        return Relation(next(kind for kind in by_strength if kind in used), self.start, self.result)

    @property
    def claims(self) -> list[Relation]:
        """What each step asserts."""
        before = [self.start, *(step.term for step in self.steps[:-1])]
        pairs = zip(before, self.steps, strict=True)
        return [Relation(step.relation, line, step.term) for line, step in pairs]

    @property
    def terms(self) -> tuple[Term, ...]:
        """Every formula in it."""
        return (self.start, *(step.term for step in self.steps), *self.assumptions)

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """The outcome of each step."""
        return [check_claim(claim, self.assumptions) for claim in self.claims]


class Exercise(Derivation):
    """A derivation whose title is a question, and whose chain is the solution."""


class Mistake(Derivation):
    """A derivation that is wrong on purpose. It is in order only while a step is refuted."""


@dataclass(frozen=True, repr=False)
class Cited(Displayable):
    """A named theorem that is used and not proved."""

    title: str
    statement: str


@dataclass(frozen=True, repr=False)
class Statement(Displayable):
    """Formulas that are posed and not claimed, such as a problem or its optimality conditions."""

    title: str
    lines: tuple[tuple[str, Term], ...]
    note: str = ""

    @property
    def terms(self) -> tuple[Term, ...]:
        """Every formula in it."""
        return tuple(term for _, term in self.lines)


Entry = Derivation | Cited | Statement
