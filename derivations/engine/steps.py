"""The steps that a derivation is made of, and what each must show."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from derivations.engine.algebra.assumptions import within
from derivations.engine.notation.scope import free
from derivations.engine.notation.terms import Comparison, Operand, Relation, Term, Variable, as_term
from derivations.engine.notation.words import at

Obligation: TypeAlias = tuple[Relation, tuple[Relation, ...]]  # a claim, and its assumptions
CONNECTIVES = ("⇒", "⇔")


@dataclass(frozen=True)
class Step:
    """One line of a chain: how it relates to the line before, and why."""

    relation: Comparison | Literal["⇒", "⇔"]
    term: Term
    reason: str
    optimum: tuple[Variable, Term] | None = None  # a variable, and its best value

    def after(self, line: Term) -> Step:
        """The step as it follows a line. Only one that names an optimum depends on that line."""
        return replace(self, term=at(line, *self.optimum)) if self.optimum else self

    def obligations(self, line: Term, assumptions: tuple[Relation, ...]) -> list[Obligation]:
        """What must hold, if this step is to follow the line. The step's own claim comes first."""
        if self.relation == "⇒" or self.relation == "⇔":
            assert isinstance(line, Relation) and isinstance(self.term, Relation)
            back = [(line, (self.term, *assumptions))] * (self.relation == "⇔")
            return [(self.term, (line, *assumptions)), *back]
        allowed = _is_allowed(*self.optimum, assumptions) if self.optimum else []
        claims = [Relation(self.relation, line, self.term), *allowed]
        return [(claim, assumptions) for claim in claims]


def _is_allowed(x: Variable, value: Term, assumptions: tuple[Relation, ...]) -> list[Relation]:
    """That x may take the value, by its domain, its structure, and what is assumed of it."""
    claims = within(x.domain, value)
    if x.structure != "general":
        claims.append(Relation("=", value.T, value))
    if "definite" in x.structure:
        direction = Variable("any direction", (x.shape[0], as_term(1)))
        claims.append(direction.T @ value @ direction >= 0)
    constraints = (fact for fact in assumptions if x in free(fact))
    return claims + [
        replace(fact, left=at(fact.left, x, value), right=at(fact.right, x, value))
        for fact in constraints
    ]


def equals(term: Operand, reason: str) -> Step:
    """The step "the line before equals `term`".

    Examples
    --------
    >>> from derivations.engine import Derivation, equals, scalar
    >>> x = scalar("x")
    >>> Derivation("Expand", (x + 1) ** 2, equals(x**2 + 2 * x + 1, "multiply out")).conclusion
    (x + 1)² = x² + 2 x + 1
    """
    return Step("=", as_term(term), reason)


def at_least(term: Operand, reason: str) -> Step:
    """The step "the line before is at least `term`".

    Examples
    --------
    >>> from derivations.engine import Derivation, at_least, exp, scalar
    >>> x = scalar("x")
    >>> Derivation("Bound", exp(x), at_least(1 + x, "its tangent at 0")).conclusion
    exp(x) ≥ 1 + x
    """
    return Step("≥", as_term(term), reason)


def at_most(term: Operand, reason: str) -> Step:
    """The step "the line before is at most `term`".

    Examples
    --------
    >>> from derivations.engine import Derivation, at_most, scalar
    >>> x = scalar("x")
    >>> Derivation("Bound", 1 - x**2, at_most(1, "drop the square")).conclusion
    1 − x² ≤ 1
    """
    return Step("≤", as_term(term), reason)


def more_than(term: Operand, reason: str) -> Step:
    """The step "the line before is greater than `term`".

    Examples
    --------
    >>> from derivations.engine import Derivation, more_than, scalar
    >>> x = scalar("x")
    >>> Derivation("Bound", 1 + x**2, more_than(0, "1 plus a square")).conclusion
    1 + x² > 0
    """
    return Step(">", as_term(term), reason)


def less_than(term: Operand, reason: str) -> Step:
    """The step "the line before is less than `term`".

    Examples
    --------
    >>> from derivations.engine import Derivation, exp, less_than, scalar
    >>> x = scalar("x")
    >>> Derivation("Bound", 1 - exp(x), less_than(1, "an exponential is positive")).conclusion
    1 − exp(x) < 1
    """
    return Step("<", as_term(term), reason)


def implies(relation: Relation, reason: str) -> Step:
    """The step "this relation follows from the one before", at all values of its indices.

    Examples
    --------
    >>> from derivations.engine import Derivation, Eq, implies, scalar
    >>> x = scalar("x")
    >>> print(Derivation("Square", Eq(x, 3), implies(Eq(x**2, 9), "square")).outcomes[0].verdict)
    proved
    """
    return Step("⇒", _relation(relation), reason)


def iff(relation: Relation, reason: str) -> Step:
    """The step "this relation and the one before follow from each other". Both ways are checked.

    Examples
    --------
    >>> from derivations.engine import Derivation, Eq, iff, scalar
    >>> x = scalar("x")
    >>> print(Derivation("Solve", Eq(2 * x, 6), iff(Eq(x, 3), "halve")).outcomes[0].verdict)
    proved
    """
    return Step("⇔", _relation(relation), reason)


def least_at(variable: Variable, value: Operand, reason: str) -> Step:
    """The step "the line before is least at `variable = value`". The next line is the minimum.

    It claims that no allowed value does better, and that `value` is itself allowed: it is in the
    variable's domain, and meets each assumption that mentions the variable.

    Examples
    --------
    >>> from derivations.engine import Derivation, least_at, scalar
    >>> x = scalar("x")
    >>> least = Derivation("Minimise", x**2 - 2 * x, least_at(x, 1, "it is flat there"))
    >>> print(least.outcomes[0].verdict)
    proved
    """
    return _optimum("≥", variable, as_term(value), reason)


def greatest_at(variable: Variable, value: Operand, reason: str) -> Step:
    """The step "the line before is greatest at `variable = value`", checked as `least_at` is.

    Examples
    --------
    >>> from derivations.engine import Derivation, greatest_at, half, scalar
    >>> q = scalar("q")
    >>> greatest = Derivation("Maximise", q * (1 - q), greatest_at(q, half, "it is flat there"))
    >>> print(greatest.outcomes[0].verdict)
    proved
    """
    return _optimum("≤", variable, as_term(value), reason)


def _relation(relation: object) -> Relation:
    if not isinstance(relation, Relation):
        raise TypeError(f"write an equation as Eq(a, b), not a == b; this step has {relation!r}")
    return relation


def _optimum(relation: Comparison, variable: Variable, value: Term, reason: str) -> Step:
    if not isinstance(variable, Variable) or variable.domain.integer or variable.domain.values:
        raise TypeError(
            f"an optimum is taken over a continuous variable, and {variable} is not one"
        )
    if variable in free(value):
        raise ValueError(f"the best value of {variable} cannot depend on {variable}")
    return Step(relation, value, reason, (variable, value))
