"""The words for integrals, infinite sums, distributions and expectations."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import sympy

from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import REAL, Domain
from derivations.engine.notation.nodes import Node
from derivations.engine.notation.scope import free, fresh_index, substitute
from derivations.engine.notation.shapes import differentiated
from derivations.engine.notation.terms import ONE, Operand, Term, as_term

oo = math.inf


def Integral(body: Operand, over: t.Variable, lower: Operand = None, upper: Operand = None) -> Term:
    """The integral over a variable. The limits may be `-oo` and `oo`; they default to its domain.

    >>> x = scalar("x")
    >>> Integral(exp(-x), x, 0, oo)
    ∫_(0…∞) exp(−x) dx
    """
    _require_variable(over)
    if over.domain.integer or over.domain.values:
        raise ValueError(f"{over} takes separate values: use Sum or Series, and not Integral")
    if (lower is None) != (upper is None):
        raise TypeError("give both limits of an integral, or neither")
    if lower is None:
        return m.over_domain(as_term(body), over)
    if _is_infinite(lower, 1) or _is_infinite(upper, -1):
        raise ValueError("an integral cannot start at oo or end at -oo: exchange its limits")
    start = None if _is_infinite(lower, -1) else as_term(lower)
    end = None if _is_infinite(upper, 1) else as_term(upper)
    limits = [limit for limit in (start, end) if limit is not None]
    if any(over in free(limit) for limit in limits):
        renamed = fresh_index(over, as_term(body), *limits)
        return m.Integral(substitute(as_term(body), {over: renamed}), renamed, start, end)
    return m.Integral(as_term(body), over, start, end)


def Series(body: Operand, over: t.Variable, first: int | None = None) -> Term:
    """The sum over the whole numbers from `first` on, or else from the start of the domain.

    >>> k = scalar("k", COUNT)
    >>> Series(half**k, k)
    Σ_(k=0…∞) (½)^k
    """
    _require_variable(over)
    if not over.domain.integer or over.domain.upper is not None or over.domain.classes:
        raise ValueError(f"a series runs over whole numbers: declare scalar({over.name!r}, COUNT)")
    if first is None and over.domain.lower is not None:
        return m.over_domain(as_term(body), over)
    if not isinstance(first, int):
        raise TypeError(f"a series starts at a Python integer, not at {first!r}")
    return m.Series(as_term(body), over, first)


def factorial(number: Operand) -> Term:
    """k!, which is Γ(k + 1)."""
    return t.Apply("gamma", (t.Add((as_term(number), ONE)),))


def Normal(mean: Operand, variance: Operand) -> m.Law:
    """The normal distribution. A vector's `variance` is a matrix, or a multiple of I."""
    mean, variance = as_term(mean), as_term(variance)
    if variance.is_scalar and not mean.is_scalar:
        identity = t.Identity(mean.shape[0])
        variance = identity if variance == ONE else variance * identity
    return m.Normal(mean, variance)


def Bernoulli(probability: Operand) -> m.Law:
    """1 with this probability, and otherwise 0."""
    return m.Bernoulli(as_term(probability))


def Categorical(probabilities: Term) -> m.Law:
    """The label k with probability `probabilities[k]`. Assume that these add up to 1."""
    return m.Categorical(as_term(probabilities))


def Distribution(name: str, size: Operand = 1, domain: Domain = REAL) -> m.Law:
    """An undefined distribution of a scalar or a vector: the proof holds for all of them."""
    return m.Arbitrary(name, as_term(size), domain)


def WithDensity(formula: Operand, variable: t.Variable) -> m.Law:
    """The distribution that has this density on the variable's domain, or this mass on `COUNT`."""
    _require_variable(variable)
    domain = variable.domain
    if domain.values or (domain.integer and (domain.upper is not None or domain.classes)):
        raise ValueError(f"{variable} has finitely many values: use Categorical or Bernoulli")
    return m.WithDensity(as_term(formula), variable)


def density(name: str, variable: t.Variable, *given: t.Variable) -> t.Function:
    """An undefined positive density of a real scalar or vector, which may have parameters.

    >>> z, phi = scalar("z"), scalar("phi")
    >>> density("q", z, phi)(z, phi)
    q(z | φ)
    """
    if variable.domain != REAL:
        raise ValueError(f"an undefined density is over all real values, and {variable} is not")
    parameters = (variable, *given)
    return t.Function(name, parameters, m.UnknownDensity(name, parameters))


def random(name: str, size: Operand = 1, domain: Domain = REAL) -> m.Random:
    """A random scalar or vector with any distribution. It may depend on every other `random`."""
    law = m.Arbitrary(name, as_term(size), domain, joint=True)
    return m.Random(name, *m.one_draw(law), law=law)


def draw(name: str, law: m.Law, count: Operand = None) -> m.Random:
    """A new draw from the law, independent of all else but the law's parameters.

    With `count`, so many independent draws: the entries of a vector, or the rows of a matrix.

    >>> x = draw("x", Normal(0, 1))
    >>> check_claim(Eq(E(x**4), 3)).verdict
    <Verdict.PROVED: 'proved'>
    """
    shape, domain = m.one_draw(law)
    if count is None or as_term(count) == ONE:
        return m.Random(name, shape, domain, law=law)
    if isinstance(law, m.WithDensity):
        raise ValueError("repeated draws need a named law, or a Distribution")
    return m.Random(name, (as_term(count), shape[0]), domain, law=law, count=as_term(count))


def E(body: Operand, *over: m.Random) -> Term:
    """The expectation over all the random variables in it, or over `over` with the others given."""
    return m.Expectation(as_term(body), _averaged(over, as_term(body)))


def Var(body: Operand, *over: m.Random) -> Term:
    """The variance of a scalar, or the covariance matrix of a vector. `over` is as in `E`."""
    return m.Covariance((as_term(body),), _averaged(over, as_term(body)))


def Cov(left: Operand, right: Operand, *over: m.Random) -> Term:
    """E[(left - E left) (right - E right)ᵀ]. `over` is as in `E`."""
    arguments = as_term(left), as_term(right)
    return m.Covariance(arguments, _averaged(over, *arguments))


def pdf(law: m.Law, value: Operand) -> Term:
    """The law's density at a value or, for a discrete law, the value's probability."""
    return m.Likelihood(law, as_term(value))


def log_pdf(law: m.Law, value: Operand) -> Term:
    """The logarithm of `pdf`, which for a normal law involves no exponential."""
    return m.Likelihood(law, as_term(value), "log")


def KL(first: m.Law, second: m.Law) -> Term:
    """The mean, under `first`, of the logarithm of its density over that of `second`."""
    return m.Divergence(first, second)


def interchange(term: Term) -> t.Relation:
    """The assumption that the two outer operations of the term may be taken in the other order.

    The inner one is an integral, a series or an expectation. The outer is one too, or a derivative.

    >>> x, a = scalar("x"), scalar("a")
    >>> interchange(diff(Integral(exp(a * x), x, 0, 1), a))
    ∂/∂a (∫_(0…1) exp(a x) dx) = ∫_(0…1) ∂/∂a exp(a x) dx
    """
    outer: Any = term
    is_derivative = isinstance(outer, t.Derivative)
    inner: Any = outer.operand if is_derivative else getattr(outer, "body", None)
    while isinstance(inner, t.Named):
        inner = inner.definition
    if not (
        isinstance(inner, m.Integrating) and (is_derivative or isinstance(outer, m.Integrating))
    ):
        raise ValueError(f"{term} is not a derivative or an integral of an integral")
    moved = [differentiated(outer.by)[0]] if is_derivative else m.variables_of(outer)
    frame = replace(inner, body=ONE)
    if any(part == each or part in free(frame) for part in moved for each in m.variables_of(inner)):
        raise ValueError(
            f"in {term}, the inner limits or distribution depend on the outer variable: "
            "write an integral with fixed limits, and with the density as a factor"
        )
    swapped = replace(outer, **{"operand" if is_derivative else "body": inner.body})
    return t.Relation("=", term, replace(inner, body=swapped))


def _averaged(chosen: tuple[m.Random, ...], *bodies: Term) -> tuple[m.Random, ...]:
    """The variables of an expectation, with each after those that its law mentions."""
    if not all(isinstance(each, m.Random) for each in chosen):
        raise TypeError("an expectation is over random variables, made by `draw` or `random`")
    found = dict.fromkeys(chosen or (each for body in bodies for each in _random_in(body)))
    return tuple(sorted(found, key=lambda each: (len(_random_in(each)), each.name)))


def _random_in(node: Node) -> list[m.Random]:
    return [part for part in free(node) if isinstance(part, m.Random)]


def _is_infinite(limit: Operand, sign: int) -> bool:
    return not isinstance(limit, Term) and limit in (sign * math.inf, sign * sympy.oo)


def _require_variable(variable: object) -> None:
    if not isinstance(variable, t.Variable):
        raise TypeError(f"expected a variable, made by `scalar` or `vector`, not {variable!r}")
