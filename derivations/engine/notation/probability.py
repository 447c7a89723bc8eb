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
    """The integral over a variable. A limit may be `-oo` or `oo`.

    Without limits, it is over the domain of a scalar, or over all values of a vector.

    Examples
    --------
    >>> from derivations.engine import Eq, Integral, check_claim, exp, oo, scalar
    >>> x = scalar("x")
    >>> print(check_claim(Eq(Integral(exp(-x), x, 0, oo), 1)).verdict)
    proved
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
    """The infinite sum over a `COUNT`, from `first` on, or else from 0.

    Examples
    --------
    >>> from derivations.engine import COUNT, Eq, Series, check_claim, half, scalar
    >>> k = scalar("k", COUNT)
    >>> print(check_claim(Eq(Series(half**k, k, 1), 1)).verdict)
    proved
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
    """k!, which is Γ(k + 1).

    Examples
    --------
    >>> from derivations.engine import COUNT, Eq, Series, check_claim, exp, factorial, scalar
    >>> k, x = scalar("k", COUNT), scalar("x")
    >>> print(check_claim(Eq(Series(x**k / factorial(k), k), exp(x))).verdict)
    proved
    """
    return t.Apply("gamma", (t.Add((as_term(number), ONE)),))


def Normal(mean: Operand, variance: Operand) -> m.Law:
    """The normal law of a scalar or a vector. The variance may be zero, or a singular matrix.

    A vector's `variance` is a matrix, or a scalar that stands for that multiple of the identity.

    Examples
    --------
    >>> from derivations.engine import E, Eq, Normal, check_claim, draw
    >>> print(check_claim(Eq(E(draw("x", Normal(1, 4)) ** 2), 5)).verdict)
    proved
    """
    mean, variance = as_term(mean), as_term(variance)
    if variance.is_scalar and not mean.is_scalar:
        identity = t.Identity(mean.shape[0])
        variance = identity if variance == ONE else variance * identity
    return m.Normal(mean, variance)


def Bernoulli(probability: Operand) -> m.Law:
    """The law that gives 1 with this probability, and otherwise 0.

    Examples
    --------
    >>> from derivations.engine import Bernoulli, Eq, Var, between, check_claim, draw, scalar
    >>> q = scalar("q", between(0, 1))
    >>> print(check_claim(Eq(Var(draw("y", Bernoulli(q))), q * (1 - q))).verdict)
    proved
    """
    return m.Bernoulli(as_term(probability))


def Categorical(probabilities: Term) -> m.Law:
    """The law that gives the label k with probability `probabilities[k]`.

    A draw can be a subscript. Assume that the probabilities add up to 1.

    Examples
    --------
    >>> from derivations.engine import POSITIVE, Categorical, E, Eq, check_claim, draw, ones, vector
    >>> q, z = vector("q", 3, POSITIVE), vector("z", 3)
    >>> mean = E(z[draw("k", Categorical(q))])
    >>> print(check_claim(Eq(mean, q.T @ z), [Eq(ones(3).T @ q, 1)]).verdict)
    proved
    """
    return m.Categorical(as_term(probabilities))


def Distribution(name: str, size: Operand = 1, domain: Domain = REAL) -> m.Law:
    """An undefined law of a scalar or a vector: what is proved of it holds for all of them.

    Examples
    --------
    >>> from derivations.engine import Distribution, Eq, Var, check_claim, draw
    >>> law = Distribution("D")
    >>> x, y = draw("x", law), draw("y", law)
    >>> print(check_claim(Eq(Var(x - y), 2 * Var(x))).verdict)
    proved
    """
    return m.Arbitrary(name, as_term(size), domain)


def WithDensity(formula: Operand, variable: t.Variable) -> m.Law:
    """The law of `variable` that has this density on its domain or, on `COUNT`, this probability.

    Examples
    --------
    >>> from derivations.engine import POSITIVE, E, Eq, WithDensity, check_claim, draw, exp, scalar
    >>> x = scalar("x", POSITIVE)
    >>> print(check_claim(Eq(E(draw("t", WithDensity(exp(-x), x))), 1)).verdict)
    proved
    """
    _require_variable(variable)
    domain = variable.domain
    if domain.values or (domain.integer and (domain.upper is not None or domain.classes)):
        raise ValueError(f"{variable} has finitely many values: use Categorical or Bernoulli")
    return m.WithDensity(as_term(formula), variable)


def density(name: str, variable: t.Variable, *given: t.Variable) -> t.Function:
    """An undefined positive density of a real scalar or vector, with the parameters `given`.

    It is a function, for use in an integral or in `WithDensity`.

    Examples
    --------
    >>> from derivations.engine import density, scalar
    >>> z, phi = scalar("z"), scalar("phi")
    >>> density("q", z, phi)(z, phi)
    q(z | φ)
    """
    if variable.domain != REAL:
        raise ValueError(f"an undefined density is over all real values, and {variable} is not")
    parameters = (variable, *given)
    return t.Function(name, parameters, m.UnknownDensity(name, parameters))


def random(name: str, size: Operand = 1, domain: Domain = REAL) -> m.Random:
    """A random scalar or vector with any distribution. It **may depend** on every other `random`.

    Examples
    --------
    >>> from derivations.engine import E, Eq, check_claim, random
    >>> X, Y = random("X"), random("Y")
    >>> print(check_claim(Eq(E(X * Y), E(X) * E(Y))).verdict)
    refuted
    """
    law = m.Arbitrary(name, as_term(size), domain, joint=True)
    return m.Random(name, *m.one_draw(law), law=law)


def draw(name: str, law: m.Law, count: Operand = None) -> m.Random:
    """A new draw from a law, **independent** of all else but its parameters, which may be random.

    With `count`, so many independent draws: the entries of a vector, or the rows of a matrix.

    Examples
    --------
    >>> from derivations.engine import E, Eq, Normal, check_claim, draw, random
    >>> x, y = draw("x", Normal(0, 1)), random("y")
    >>> print(check_claim(Eq(E(x**2 * y), E(y))).verdict)
    proved
    """
    shape, domain = m.one_draw(law)
    if count is None or as_term(count) == ONE:
        return m.Random(name, shape, domain, law=law)
    if isinstance(law, m.WithDensity):
        raise ValueError("repeated draws need a named law, or a Distribution")
    return m.Random(name, (as_term(count), shape[0]), domain, law=law, count=as_term(count))


def E(body: Operand, *over: m.Random) -> Term:
    """The expectation over all the random variables in it, or over `over` with the others given.

    Examples
    --------
    >>> from derivations.engine import E, check_claim, exp, random
    >>> X = random("X")
    >>> print(check_claim(E(exp(X)) >= exp(E(X))).verdict)
    proved
    """
    return m.Expectation(as_term(body), _averaged(over, as_term(body)))


def Var(body: Operand, *over: m.Random) -> Term:
    """The variance of a scalar, or the covariance matrix of a vector. `over` is as in `E`.

    Examples
    --------
    >>> from derivations.engine import E, Eq, Var, check_claim, random
    >>> X = random("X")
    >>> print(check_claim(Eq(Var(X), E(X**2) - E(X) ** 2)).verdict)
    proved
    """
    return m.Covariance((as_term(body),), _averaged(over, as_term(body)))


def Cov(left: Operand, right: Operand, *over: m.Random) -> Term:
    """The covariance, E[(left − E left) (right − E right)ᵀ]. `over` is as in `E`.

    Examples
    --------
    >>> from derivations.engine import Cov, E, Eq, check_claim, random
    >>> X, Y = random("X"), random("Y")
    >>> print(check_claim(Eq(Cov(X, Y), E(X * Y) - E(X) * E(Y))).verdict)
    proved
    """
    arguments = as_term(left), as_term(right)
    return m.Covariance(arguments, _averaged(over, *arguments))


def pdf(law: m.Law, value: Operand) -> Term:
    """The law's density at a value or, for a discrete law, the value's probability.

    Examples
    --------
    >>> from derivations.engine import Eq, Normal, check_claim, pdf, pi, sqrt
    >>> print(check_claim(Eq(pdf(Normal(0, 1), 0), 1 / sqrt(2 * pi))).verdict)
    proved
    """
    return m.Likelihood(law, as_term(value))


def log_pdf(law: m.Law, value: Operand) -> Term:
    """The logarithm of `pdf`, which for a normal law involves no exponential.

    Examples
    --------
    >>> from derivations.engine import Normal, derive, log_pdf, scalar
    >>> x, mu = scalar("x"), scalar("mu")
    >>> derive(log_pdf(Normal(mu, 1), x), mu).result
    x − μ
    """
    return m.Likelihood(law, as_term(value), "log")


def KL(first: m.Law, second: m.Law) -> Term:
    """The Kullback–Leibler divergence: the mean, under `first`, of log(first / second).

    Examples
    --------
    >>> from derivations.engine import KL, Eq, Normal, check_claim, scalar
    >>> mu = scalar("mu")
    >>> print(check_claim(Eq(KL(Normal(mu, 1), Normal(0, 1)), mu**2 / 2)).verdict)
    proved
    """
    return m.Divergence(first, second)


def interchange(term: Term) -> t.Relation:
    """The assumption that the term's two outer operations may be taken in the other order.

    The inner one is an integral, a series or an expectation. The outer is one too, or a derivative.
    It prints as the equation that it states.

    Examples
    --------
    >>> from derivations.engine import Integral, diff, exp, interchange, scalar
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
