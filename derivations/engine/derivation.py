"""Derivations: a start and a chain of steps, each with its reason."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, singledispatch
from typing import Literal

from derivations.engine.checking import check_claim
from derivations.engine.notation.terms import Comparison, Operand, Relation, Term, as_term
from derivations.engine.steps import CONNECTIVES, Obligation, Step
from derivations.engine.verdicts import Outcome, Verdict


@singledispatch
def exported(subject: object, format: str) -> str:
    """The document for an entry or a chapter. `printing.export` registers the writers."""
    raise TypeError(f"a {type(subject).__name__} cannot be exported")


class Displayable:
    """Shown as text in a terminal, and as typeset maths in Jupyter."""

    def export(self, format: Literal["text", "latex", "markdown"] = "text") -> str:
        """The document as `"text"`, `"latex"` or `"markdown"`, with the verdict on each step."""
        return exported(self, format)

    def __str__(self) -> str:
        return self.export("text")

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return self.export("markdown")


class Derivation(Displayable):
    """A chain of steps from `start`. Each is checked against the line before it.

    If the start is an equation or an inequality, so is every line, and the steps are `implies` and
    `iff`. Printing a derivation shows each step with its verdict, and Jupyter typesets it.

    The variables' domains are assumed, and so is each relation in `assuming`, for all values of its
    indices. One that compares indices, such as `Ne(i, k)`, restricts the indices of the claim
    instead. To assume something of one row only, name that row's quantities as scalars.

    Attributes
    ----------
    result
        The last line.
    conclusion
        How the first line relates to the last; in a chain of relations, the last line itself.
    claims
        What each step asserts.
    outcomes
        The `Outcome` of each step.
    assumptions
        The relations that are assumed.

    Examples
    --------
    >>> from derivations.engine import Derivation, at_least, equals, scalar
    >>> x = scalar("x")
    >>> square = equals((x - 1) ** 2 + 1, "complete the square")
    >>> bound = Derivation("A bound", x**2 - 2 * x + 2, square, at_least(1, "drop the square"))
    >>> bound.conclusion
    x² − 2 x + 2 ≥ 1
    >>> [str(outcome.verdict) for outcome in bound.outcomes]
    ['proved', 'proved']
    """

    def __init__(
        self, title: str, start: Operand, *steps: Step, assuming: Iterable[Relation] = ()
    ) -> None:
        self.title = title
        self.start = as_term(start)
        self.assumptions = tuple(assuming)
        if not steps or not all(isinstance(step, Step) for step in steps):
            raise TypeError(f"{title}: after the start come steps, such as equals(term, reason)")
        if not all(isinstance(assumption, Relation) for assumption in self.assumptions):
            raise TypeError(f"{title}: write an assumption as Eq(a, b) or a >= b, not a == b")
        self.steps: tuple[Step, ...] = ()
        for step in steps:
            self.steps += (step.after(self.lines[-1]),)
        relations = {step.relation for step in steps}
        if any(isinstance(self.start, Relation) != (kind in CONNECTIVES) for kind in relations):
            raise TypeError(
                f"{title}: an equation or an inequality is followed by implies(...) or iff(...),"
                " and a formula by steps such as equals(...)"
            )
        if relations & {"<", "≤"} and relations & {">", "≥"}:
            raise ValueError(f"{title}: a chain that goes both up and down proves nothing")

    @property
    def result(self) -> Term:
        """The last line."""
        return self.steps[-1].term

    @property
    def is_argument(self) -> bool:
        """Whether its lines are equations or inequalities, each of which follows from the last."""
        return self.steps[0].relation in CONNECTIVES

    @property
    def conclusion(self) -> Relation:
        """The relation of the first line to the last; or, in an argument, the last line itself."""
        if isinstance(self.result, Relation):
            return self.result
        used = {step.relation for step in self.steps}
        by_strength: tuple[Comparison, ...] = ("<", ">", "≤", "≥", "=")
        return Relation(next(kind for kind in by_strength if kind in used), self.start, self.result)

    @property
    def lines(self) -> list[Term]:
        """The start, and the line that each step reaches."""
        return [self.start, *(step.term for step in self.steps)]

    @property
    def obligations(self) -> list[list[Obligation]]:
        """For each step, the claims that must hold, each with its assumptions."""
        pairs = zip(self.lines, self.steps, strict=False)
        return [step.obligations(line, self.assumptions) for line, step in pairs]

    @property
    def claims(self) -> list[Relation]:
        """What each step asserts. In an argument, that is given the line before."""
        return [claim for (claim, _), *_ in self.obligations]

    @property
    def terms(self) -> tuple[Term, ...]:
        """Every formula in it."""
        return (*self.lines, *self.assumptions)

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """The outcome of each step."""
        return [_weakest(obligations) for obligations in self.obligations]


def _weakest(obligations: list[Obligation]) -> Outcome:
    (claim, assumptions), *others = obligations
    outcome = check_claim(claim, assumptions)
    for claim, assumptions in others:
        other = check_claim(claim, assumptions)
        if list(Verdict).index(other.verdict) > list(Verdict).index(outcome.verdict):
            detail = "; ".join(filter(None, [f"the step also needs {claim}", other.detail]))
            outcome = replace(other, detail=detail)
    return outcome


class Exercise(Derivation):
    """A `Derivation` whose title is a question, and whose chain is the solution.

    Examples
    --------
    >>> from derivations.engine import Exercise, diff, equals, scalar
    >>> x = scalar("x")
    >>> Exercise("What is the slope of x²?", diff(x**2, x), equals(2 * x, "the power rule")).result
    2 x
    """


class Mistake(Derivation):
    """A `Derivation` that is wrong on purpose. It is in order only while a step is refuted.

    Examples
    --------
    >>> from derivations.engine import Mistake, equals, scalar
    >>> x = scalar("x")
    >>> slip = Mistake("A slip", (x + 1) ** 2, equals(x**2 + 1, "square each term"))
    >>> print(slip.outcomes[0].verdict)
    refuted
    """


@dataclass(frozen=True, repr=False)
class Cited(Displayable):
    """A named theorem that is used and not proved. Both arguments are plain text.

    Examples
    --------
    >>> from derivations.engine import Chapter, Cited
    >>> theorem = Cited("Weierstrass", "A continuous function on a compact set has a minimum.")
    >>> print(Chapter.of({"theorem": theorem}, "notes").verify()[0].outcome)
    cited
    """

    title: str
    statement: str


@dataclass(frozen=True, repr=False)
class Statement(Displayable):
    """Formulas that are posed and not claimed, such as a problem or its optimality conditions.

    Each of `lines` is a label and a term. `note` is plain text, which follows them.

    Examples
    --------
    >>> from derivations.engine import Statement, scalar
    >>> x = scalar("x")
    >>> problem = Statement("A problem", (("minimise", x**2), ("subject to", x >= 1)))
    >>> str(problem).splitlines()[-1]
    'Subject to: x ≥ 1'
    """

    title: str
    lines: tuple[tuple[str, Term], ...]
    note: str = ""

    @property
    def terms(self) -> tuple[Term, ...]:
        """Every formula in it."""
        return tuple(term for _, term in self.lines)


Entry = Derivation | Cited | Statement
