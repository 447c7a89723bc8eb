"""Integrals, infinite sums, distributions and expectations, as they are written down.

Each has a value only where it converges absolutely.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import BINARY, POSITIVE, REAL, Domain, labels
from derivations.engine.notation.nodes import Node
from derivations.engine.notation.operations import spelled
from derivations.engine.notation.terms import ONE, SCALAR, Shape, Term, Variable


@dataclass(frozen=True, eq=False, repr=False)
class Integral(Term):
    """The integral over a scalar, or over all values of a vector. A limit of None is infinite."""

    body: Term
    variable: Variable
    lower: Term | None = None
    upper: Term | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Series(Term):
    """The sum over all whole numbers from `first` on."""

    body: Term
    variable: Variable
    first: int = 0


class Law(Node):
    """A probability distribution."""

    def __repr__(self) -> str:
        return spelled(self, "text")


@dataclass(frozen=True, eq=False, repr=False)
class Normal(Law):
    """The normal distribution of a scalar or a vector. The covariance may be singular."""

    mean: Term
    covariance: Term


@dataclass(frozen=True, eq=False, repr=False)
class Bernoulli(Law):
    probability: Term


@dataclass(frozen=True, eq=False, repr=False)
class Categorical(Law):
    """The label k has the probability `probabilities[k]`."""

    probabilities: Term


@dataclass(frozen=True, eq=False, repr=False)
class WithDensity(Law):
    """The distribution, on the domain of `variable`, that has `formula` as its density or mass."""

    formula: Term
    variable: Variable


@dataclass(frozen=True, eq=False, repr=False)
class Arbitrary(Law):
    """Any distribution. All those that are `joint` are marginals of one, and may be dependent."""

    name: str
    size: Term = ONE
    domain: Domain = REAL
    joint: bool = False

    @property
    def stand_in(self) -> tuple[Variable, Variable]:
        """The evaluator's small distribution: each outcome's value, as a row, and their odds."""
        outcomes = t.as_term(4 if self.joint else 3)
        odds = "odds" if self.joint else f"odds of {self.name}"
        return (
            Variable(f"outcomes of {self.name}", (outcomes, self.size), self.domain),
            Variable(odds, (outcomes, ONE), POSITIVE),
        )


@dataclass(frozen=True, eq=False, repr=False)
class Random(Variable):
    """A draw from `law`, or `count` independent ones. Outside an expectation, it is any value.

    Given its law's parameters, a draw is independent of every other, unless both laws are joint.
    """

    law: Law = Arbitrary("P")
    count: Term | None = None

    @property
    def is_joint(self) -> bool:
        return isinstance(self.law, Arbitrary) and self.law.joint


@dataclass(frozen=True, eq=False, repr=False)
class Expectation(Term):
    """The mean over random variables, each of which comes after those that its law mentions."""

    body: Term
    over: tuple[Random, ...]

    def peeled(self) -> tuple[tuple[Random, ...], Term]:
        """The first draw, or all the joint variables; and the expectation over the others."""
        outer = tuple(each for each in self.over if each.is_joint) or self.over[:1]
        inner = tuple(each for each in self.over if each not in outer)
        return outer, Expectation(self.body, inner) if inner else self.body


Integrating = Integral | Series | Expectation


class Shorthand(Term):
    """A term that prints in its own way, and stands for a longer one: see `meanings`."""


@dataclass(frozen=True, eq=False, repr=False)
class Covariance(Shorthand):
    """E[(a - E a) (b - E b)ᵀ]. With one argument, the variance or the covariance matrix."""

    arguments: tuple[Term, ...]
    over: tuple[Random, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Likelihood(Shorthand):
    """The density or the probability of a value, or the logarithm of that."""

    law: Law
    value: Term
    scale: Literal["linear", "log"] = "linear"


@dataclass(frozen=True, eq=False, repr=False)
class Divergence(Shorthand):
    """KL(first ‖ second)."""

    first: Law
    second: Law


@dataclass(frozen=True, eq=False, repr=False)
class UnknownDensity(t.Unknown):
    """An undefined, smooth and positive function, whose integral over its first argument is 1."""


def variables_of(node: Node) -> tuple[Variable, ...]:
    """The variables that the node integrates or averages over."""
    if isinstance(node, Integral | Series | WithDensity):
        return (node.variable,)
    return node.over if isinstance(node, Expectation | Covariance) else ()


def one_draw(law: Law) -> tuple[Shape, Domain]:
    """The shape and the domain of a value of the law."""
    match law:
        case Normal(_, covariance):
            return (covariance.shape[0], ONE), REAL
        case Bernoulli():
            return SCALAR, BINARY
        case Categorical(probabilities):
            return SCALAR, labels(probabilities.shape[0])
        case WithDensity(_, variable):
            return variable.shape, variable.domain
        case Arbitrary(_, size, domain):
            return (size, ONE), domain
    raise TypeError(f"expected a distribution, such as Normal(0, 1), not {law!r}")


def over_domain(body: Term, variable: Variable) -> Integral | Series:
    """The integral over the variable's domain or, if that holds whole numbers, the sum."""
    domain = variable.domain
    if domain.integer and domain.lower is not None:
        return Series(body, variable, math.ceil(domain.lower) + domain.open_below)
    lower, upper = (None if end is None else t.as_term(end) for end in (domain.lower, domain.upper))
    return Integral(body, variable, lower, upper)
