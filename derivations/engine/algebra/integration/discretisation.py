"""Integrals as finite weighted sums, so that what is proved of all such sums holds for them.

Richter's theorem: for any finitely many integrable functions, there are finitely many nodes and
positive weights whose weighted sums are exactly their integrals. An integral that depends on the
variable of another, or that is differentiated, involves infinitely many functions, and is kept.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from derivations.engine.algebra.inequalities.visible import VisibleSigns
from derivations.engine.algebra.normalise import normal_form
from derivations.engine.algebra.subterms import replaced, subterms
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import NONNEGATIVE, POSITIVE, REAL, SIZE, Domain
from derivations.engine.notation.meanings import as_sum, at, meaning
from derivations.engine.notation.nodes import Node, walk
from derivations.engine.notation.scope import bound_by, free, free_indices, fresh_index, substitute
from derivations.engine.notation.shapes import is_entrywise, is_inhabited
from derivations.engine.notation.terms import ONE, Relation, Term

Problem = tuple[Relation, tuple[Relation, ...]]  # a claim, and its assumptions


def discretised(claim: Relation, facts: Sequence[Relation]) -> Iterator[Problem]:
    """The problem with each expectation as a plain mean; and as an integral of its density."""
    seen = [claim]
    has_logarithm = any(
        isinstance(node, m.Divergence) or _is_call(node, "log") for node in walk(claim)
    )
    for by_density in has_logarithm, not has_logarithm:
        rewriter = _Rewriter(facts, by_density)
        changed, *given = (rewriter.changed(each, frozenset()) for each in (claim, *facts))
        if changed not in seen:
            seen.append(changed)
            yield changed, (*given, *rewriter.known)


def values_between(lower: Term | None, upper: Term | None) -> Domain:
    """A domain that holds both limits, and all that lies between them."""
    bounds = [normal_form(limit).bounds for limit in (lower, upper) if limit is not None]
    if not bounds:
        return REAL
    hull = bounds[0] | bounds[-1]
    below = None if lower is None or hull.lower == -math.inf else Fraction(hull.lower)
    above = None if upper is None or hull.upper == math.inf else Fraction(hull.upper)
    return Domain(below, above, hull.open_below, hull.open_above)


@dataclass(frozen=True)
class _Rule:
    """The weights of one measure. A name with a NUL in it is no author's."""

    name: str
    weights: t.Variable

    def nodes(self, name: str, shape: t.Shape, domain: Domain) -> t.Variable:
        count, name = self.weights.shape[0], f"{name}{self.name}"
        if shape[1] == ONE:
            return t.Variable(name, (count, shape[0]), domain)
        return t.Family(name, shape, domain, count=count)

    def index(self, *avoiding: Node) -> t.Index:
        return fresh_index(t.Index("j", self.weights.shape[0]), *avoiding)


class _Rewriter:
    def __init__(self, facts: Sequence[Relation], by_density: bool) -> None:
        self._facts, self._by_density = facts, by_density
        self._rules: dict[object, _Rule] = {}
        self._names: dict[Node, str] = {}
        self.known: dict[Relation, None] = {}  # what holds of the weights and the nodes

    def changed(self, node: Any, bound: frozenset[t.Variable]) -> Any:
        """The node, inside integrals over the variables in `bound`."""
        if isinstance(node, t.Derivative | t.Function | t.ForAll | t.Variable):
            return node
        if self._by_density and _may_skip_a_part(node):
            return node  # a law in a case that is not taken need not be a distribution
        if isinstance(node, t.Call) and _can_be_written_out(node):
            values = dict(zip(node.function.parameters, node.arguments, strict=True))
            return self.changed(substitute(node.function.body, values), bound)
        if isinstance(node, m.Likelihood) and not isinstance(node.law, m.Normal):
            return self.changed(meaning(node), bound)
        if not m.variables_of(node) and not isinstance(node, m.Divergence):
            return node.map_children(lambda part: self.changed(part, bound))
        if not bound.isdisjoint(free(node)) or isinstance(node, m.Law):
            return node
        if isinstance(node, m.Divergence) and self._by_density:
            self._normalised(node.second, bound)
        if isinstance(node, m.Shorthand):
            return self.changed(meaning(node), bound)
        if isinstance(node, m.Expectation):
            return self._expectation(node, bound)
        return self._integral(node, bound)

    def _expectation(self, mean: m.Expectation, bound: frozenset[t.Variable]) -> Term:
        if any(map(free_indices, mean.over)):
            return mean
        if self._by_density and len(mean.over) == 1 and mean.over[0].count is None:
            (draw,) = mean.over
            if isinstance(draw.law, m.Bernoulli | m.Categorical):
                return self.changed(as_sum(mean.body, draw), bound)
            if self._has_density(draw.law, mean.body) and (
                point := self._normalised(draw.law, bound)
            ):
                point = fresh_index(point, mean)
                body = _density(draw.law, point) * at(mean.body, {draw: point})
                return self._integral(m.over_domain(body, point), bound)
        # With others held fixed, the mean is over a distribution of its own.
        is_partial = any(isinstance(part, m.Random) for part in free(mean))
        rule = self._rule(mean.over if is_partial else "all", POSITIVE, ONE)
        nodes = {x: rule.nodes(self._name(x), x.shape, x.domain) for x in mean.over}
        return self._sum(rule, self.changed(mean.body, bound.union(mean.over)), nodes)

    def _integral(self, whole: m.Integral | m.Series, bound: frozenset[t.Variable]) -> Term:
        x, weights, mass = whole.variable, POSITIVE, None
        limits = (whole.lower, whole.upper) if isinstance(whole, m.Integral) else (None, None)
        if any(limit is not None and free_indices(limit) for limit in limits):
            return whole
        domain = values_between(*limits)
        if isinstance(whole, m.Series):
            domain = Domain(Fraction(whole.first), integer=True)
        elif whole.lower is not None and whole.upper is not None:
            mass, signs = whole.upper - whole.lower, VisibleSigns(self._facts, ())
            if not signs.show(mass >= 0):
                return whole
            weights = POSITIVE if signs.show(mass > 0) else NONNEGATIVE
        rule = self._rule((x.shape, domain, *limits), weights, mass)
        nodes, j = rule.nodes("x", x.shape, domain), rule.index(whole)
        for limit, kind in zip(limits, ("≥", "≤"), strict=True):
            if limit is not None and free(limit) and weights == POSITIVE:
                self.known[Relation(kind, nodes[j], limit)] = None  # type: ignore[arg-type]
        body = self.changed(whole.body, bound | {x})
        places: dict[t.Variable, t.Variable] = {x: nodes}
        # A density's formula would only hide its logarithm from the search, so it gets a name.
        names = {}
        for part in _positive_parts(body, x) if self._by_density else ():
            linear = replace(part, scale="linear") if isinstance(part, m.Likelihood) else part
            name = self._name(substitute(linear, {x: t.Variable(rule.name, x.shape)}))
            height = t.Variable(name, domain=POSITIVE)
            places[height] = rule.nodes(name, t.SCALAR, POSITIVE)
            names[part] = height if linear == part else t.Apply("log", (height,))
            if whole == m.Integral(whole.body, x) and _is_density_of(part, x):
                self._know_total(rule.weights[j] * places[height][j], j, ONE)
        body = replaced(body, names)
        return self._sum(rule, body, places)

    def _has_density(self, law: m.Law, body: Term) -> bool:
        """A normal law has none if its covariance is singular."""
        if not isinstance(law, m.Normal):
            return True
        if any(isinstance(part, m.Likelihood) and part.law == law for part in subterms(body)):
            return True
        match law.covariance:
            case t.Variable(structure="definite") | t.Member(t.Family(structure="definite")):
                return True
            case t.Identity():
                return True
            case t.Multiply((*scales, t.Identity())):
                spread: Term = t.Multiply(tuple(scales))
            case t.Diagonal(spread) if not law.covariance.is_scalar:
                pass
            case spread if not spread.is_scalar:
                return False
        return VisibleSigns(self._facts, ()).show(spread > 0) is not None

    def _normalised(self, law: m.Law, bound: frozenset[t.Variable]) -> t.Variable | None:
        """If the law has a density, note that its integral is 1, and return its variable."""
        if not isinstance(law, m.Normal | m.WithDensity) or free_indices(law) or bound:
            return None
        shape, domain = m.one_draw(law)
        point = fresh_index(t.Variable("z", shape, domain), law)
        mass = self._integral(m.over_domain(_density(law, point), point), bound)
        if isinstance(law, m.WithDensity):
            self.known[Relation("=", mass, ONE)] = None
        return point

    def _rule(self, measure: object, domain: Domain, mass: Term | None) -> _Rule:
        if measure not in self._rules:
            name = f"\0{len(self._rules)}"
            weights = t.Variable(f"w{name}", (t.Variable(f"m{name}", domain=SIZE), ONE), domain)
            rule = self._rules[measure] = _Rule(name, weights)
            if mass is not None:
                self._know_total(weights[rule.index(mass)], rule.index(mass), mass)
        return self._rules[measure]

    def _know_total(self, body: Term, index: t.Index, total: Term) -> None:
        self.known[Relation("=", t.Reduce("sum", body, index), total)] = None

    def _name(self, node: Node) -> str:
        return self._names.setdefault(node, f"v\0{len(self._names)}")

    def _sum(self, rule: _Rule, body: Term, nodes: dict[Any, t.Variable]) -> Term:
        j = rule.index(body)
        values = {variable: each[j] for variable, each in nodes.items()}
        return t.Reduce("sum", rule.weights[j] * at(body, values), j)


def _density(law: m.Law, point: t.Variable) -> Term:
    if isinstance(law, m.WithDensity):
        return at(law.formula, {law.variable: point})
    return m.Likelihood(law, point)


def _positive_parts(body: Term, x: t.Variable) -> Iterator[Term]:
    """The densities and exponentials that vary with x, and with nothing else that is bound."""
    parts = walk(body)
    rebound = {name for part in parts for name in bound_by(part)}
    if x in rebound or any(isinstance(part, t.Derivative) for part in parts):
        return
    for part in _outside_functions(body):
        is_normal = isinstance(part, m.Likelihood) and isinstance(part.law, m.Normal)
        is_positive = is_normal or _is_undefined_density(part) or _is_call(part, "exp")
        is_own = x in free(part) and rebound.isdisjoint(free(part)) and not free_indices(part)
        if is_positive and is_own and isinstance(part, Term) and part.is_scalar:
            yield part


def _is_density_of(part: Term, x: t.Variable) -> bool:
    """Whether it is a density at x, whose parameters are fixed."""
    if isinstance(part, m.Likelihood):
        return part.value == x and x not in free(part.law)
    if not isinstance(part, t.Call):
        return False
    value, *given = part.arguments
    return value == x and not any(x in free(each) for each in given)


def _is_undefined_density(node: Node) -> bool:
    match node:
        case t.Call(t.Function(_, parameters, m.UnknownDensity(_, arguments))):
            return parameters == arguments
    return False


def _may_skip_a_part(node: Node) -> bool:
    if isinstance(node, t.Reduce):
        return node.where is not None or not is_inhabited(node.index)
    return isinstance(node, t.Cases)


def _is_call(node: Node, name: str) -> bool:
    return isinstance(node, t.Apply) and node.name == name


def _outside_functions(node: Node) -> Iterator[Node]:
    """The parts, except where the same letters may stand for a function's parameters."""
    yield node
    for child in () if isinstance(node, t.Function) else node.children:
        yield from _outside_functions(child)


def _can_be_written_out(call: t.Call) -> bool:
    """Whether it is a function with an integral or a density in it, and no derivative."""
    inside = walk(call.function.body)
    has_integral = any(isinstance(part, m.Integrating | m.Shorthand) for part in inside)
    has_density = any(isinstance(part, m.UnknownDensity) for part in inside[:-1])
    is_plain = not any(isinstance(part, t.Derivative) for part in inside) and not is_entrywise(call)
    return is_plain and (has_integral or has_density)
