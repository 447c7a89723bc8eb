"""Put assumptions in the forms that the algebra can use: narrower domains, and instances."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

from derivations.engine.algebra.inequalities.visible import VisibleSigns
from derivations.engine.algebra.normalise import normal_form
from derivations.engine.algebra.polynomial import Polynomial, is_total
from derivations.engine.algebra.subterms import subterms
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import Domain
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free_indices, substitute
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import ONE, Relation, Term

_MAX_CANDIDATES, _MAX_INSTANCES = 8, 64


def narrowed(claim: Relation, facts: Sequence[Relation]) -> tuple[Relation, tuple[Relation, ...]]:
    """The same problem, with each assumption such as x > 0 moved into the domain of x."""
    nodes = walk(claim, *facts)
    # A name that is differentiated by must stay one name, inside a function and outside it.
    if any(
        isinstance(node, t.Derivative) and t.Named in map(type, walk(node.by)) for node in nodes
    ):
        return claim, tuple(facts)
    domains: dict[t.Variable, Domain] = {}
    kept = []
    for fact in facts:
        if bound := _simple_bound(fact):
            variable, limit = bound[0], bound[1:]
            domains[variable] = _limited(domains.get(variable, variable.domain), *limit)
        else:
            kept.append(fact)
    new = {old: replace(old, domain=domain) for old, domain in domains.items()}
    if not new:
        return claim, tuple(facts)
    return substitute(claim, new), tuple(substitute(fact, new) for fact in kept)


def _simple_bound(fact: Relation) -> tuple[t.Variable, Fraction, bool, bool] | None:
    """A whole variable, the number that bounds it, whether from below, and whether strictly."""
    if fact.kind in "=≠" or isinstance(fact, t.ForAll):
        return None
    for side, other, above in (fact.left, fact.right, ">≥"), (fact.right, fact.left, "<≤"):
        if isinstance(side, t.Subscript) and _covers(side):
            side = side.base
        is_negative = isinstance(other, t.Negation)
        number = other.operand if isinstance(other, t.Negation) else other
        if type(side) is t.Variable and isinstance(number, t.Number) and not side.domain.integer:
            value = -number.value if is_negative else number.value
            return (
                None if side.domain.values else (side, value, fact.kind in above, fact.kind in "<>")
            )
    return None


def _covers(entry: t.Subscript) -> bool:
    sizes = [size for size in entry.base.shape if size != ONE]
    return len(set(entry.subscripts)) == len(sizes) and all(
        isinstance(index, t.Index) and (index.first, index.last) == (ONE, size)
        for index, size in zip(entry.subscripts, sizes, strict=True)
    )


def _limited(domain: Domain, end: Fraction, is_lower: bool, is_open: bool) -> Domain:
    if is_lower and (domain.lower is None or (end, is_open) > (domain.lower, domain.open_below)):
        return replace(domain, lower=end, open_below=is_open)
    if not is_lower and (
        domain.upper is None or (-end, is_open) > (-domain.upper, domain.open_above)
    ):
        return replace(domain, upper=end, open_above=is_open)
    return domain


def instances_of(claim: Relation, facts: Sequence[Relation]) -> Iterator[Relation]:
    """Each assumption for all values, at the values that the claim and the others mention."""
    general = [fact for fact in facts if isinstance(fact, t.ForAll)]
    parts = subterms(claim, *facts) if general else []
    places = {_place(part, {}) for part in parts if isinstance(part, t.Unknown)}
    for fact in general:
        inside = subterms(fact.left, fact.right)
        choices = [_candidates(variable, inside, parts, facts) for variable in fact.variables]
        calls = [part for part in inside if isinstance(part, t.Unknown)]
        fitting = (
            values
            for values in product(*choices)
            if all(
                _place(call, dict(zip(fact.variables, values, strict=True))) in places
                for call in calls
            )
        )
        # Only an instance about values of a function that the claim has is likely to help.
        for values in islice(fitting, _MAX_INSTANCES):
            sides = (t.Function("", fact.variables, side) for side in (fact.left, fact.right))
            yield Relation(fact.kind, *(side(*apart(values)) for side in sides))


def _place(call: t.Unknown, values: dict[t.Variable, Term]) -> tuple[str, ...]:
    """The function and its arguments, in a form that does not depend on the names of indices."""
    with suppress(UnsupportedError):
        return call.name, *(normal_form(substitute(a, values)).outline for a in call.arguments)
    return ()


def apart(values: Sequence[Term]) -> list[Term]:
    """The terms, with their indices renamed so that no two share one."""
    return [
        substitute(value, {i: replace(i, name=f"{i.name} {place}") for i in free_indices(value)})
        for place, value in enumerate(values)
    ]


def _candidates(
    variable: t.Variable, inside: list[Term], parts: list[Term], facts: Sequence[Relation]
) -> list[Term]:
    # Where the variable is a function's argument, only that function's arguments can help.
    names = {p.name for p in inside if isinstance(p, t.Unknown) and variable in p.arguments}
    calls = [part for part in parts if isinstance(part, t.Unknown) and part.name in names]
    found = [a for call in calls for a in call.arguments] if names else [*parts, ONE / 2]
    distinct: dict[Polynomial, Term] = {}
    for value in sorted(found, key=lambda value: len(walk(value))):
        if not isinstance(value, t.Condition) and can_stand_for(variable, value, facts):
            distinct.setdefault(normal_form(value), value)
    return list(distinct.values())[:_MAX_CANDIDATES]


def can_stand_for(variable: t.Variable, value: Term, facts: Sequence[Relation]) -> bool:
    """Whether the value has the variable's shape and is in its domain, at all of its indices."""
    with suppress(UnsupportedError):
        if value.shape != variable.shape:
            return False
        form = normal_form(value)
        if free_indices(value) and not all(map(is_total, form.terms)):
            return False
        domain = variable.domain
        if domain.integer or domain.values or variable.structure != "general":
            return isinstance(value, t.Variable) and replace(value, name=variable.name) == variable
        signs = VisibleSigns(facts, ())
        return all(signs.show(limit) is not None for limit in within(domain, value))
    return False


def within(domain: Domain, value: Term) -> list[Relation]:
    """That the value is between the ends of the domain."""
    limits = []
    if domain.lower is not None:
        limits.append(value > domain.lower if domain.open_below else value >= domain.lower)
    if domain.upper is not None:
        limits.append(value < domain.upper if domain.open_above else value <= domain.upper)
    return limits
