"""A convex function lies above its tangents: f(x) ≥ f(a) + ∇f(a)ᵀ (x - a).

A formula is convex if it is smooth throughout its variable's domain, and curves upward along every
line. An undefined function can also be assumed to lie below its chords.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

from derivations.engine.algebra.assumptions import apart, can_stand_for
from derivations.engine.algebra.entries import Entry
from derivations.engine.algebra.functions import Exp, Log, Opaque
from derivations.engine.algebra.grounds import Ground, Proof, each, first
from derivations.engine.algebra.matrices import Determinant
from derivations.engine.algebra.normalise import normal_form
from derivations.engine.algebra.polynomial import Atom, Polynomial
from derivations.engine.algebra.powers import Base
from derivations.engine.algebra.subterms import subterms
from derivations.engine.algebra.sums import Total
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import POSITIVE, REAL, between
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free, free_indices, fresh_index, substitute
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import ONE, ZERO, Relation, Term
from derivations.engine.notation.words import at, diff

Prover = Callable[[Relation, Sequence[Relation]], Proof | None]
_MAX_VARIABLES, _MAX_POINTS = 2, 4
_WAYS: list[tuple[int, t.Comparison]] = [(1, "≥"), (-1, "≤")]  # convex, or concave
_KINKS = ("abs", "max", "min", "sign")


def by_a_tangent(
    surplus: Term,
    strictly: bool,
    facts: Sequence[Relation],
    prove: Prover,
    *,
    at_named_points: bool,
) -> Proof | None:
    """Show that a term is above zero, as it is convex in a variable and a tangent of it is.

    `at(f, x, a)` names both the variable and the point. Otherwise they are guessed, among scalars.
    """
    variables = [part for part in free(surplus) if isinstance(part, t.Variable)]
    guesses: dict[t.Variable, list[Term]] = {}
    calls = [part for part in subterms(surplus) if isinstance(part, t.Call) and at_named_points]
    for call in calls:
        if not call.function.name:
            for x, point in zip(call.function.parameters, call.arguments, strict=True):
                guesses.setdefault(x, []).append(point)
    guesses = {x: points for x, points in guesses.items() if x in variables}
    if not at_named_points:
        scalars = [x for x in variables if x.is_scalar and not x.domain.integer]
        guesses = {x: [ZERO, ONE, *scalars] for x in scalars[:_MAX_VARIABLES]}
    for x, wanted in guesses.items() if surplus.is_scalar else ():
        # The point may be an open end of the domain, if the formula is smooth there too.
        whole = replace(x, domain=replace(x.domain, open_below=False, open_above=False))
        loose = whole if _is_smooth(substitute(surplus, {x: whole}), whole) else x
        points = [a for a in wanted if x not in free(a) and can_stand_for(loose, a, facts)]
        if points and (convex := _convex(surplus, x, facts, prove)) is not None:
            tangents = (_tangent(surplus, x, a, x) for a in points[:_MAX_POINTS])
            claims = (tangent > 0 if strictly else tangent >= 0 for tangent in tangents)
            if (found := first(prove(claim, facts) for claim in claims)) is not None:
                return each([found, convex], Ground.TANGENT)
    return None


def tangent_bounds(
    claim: Relation, facts: Sequence[Relation], prove: Prover
) -> Iterator[tuple[Relation, Proof]]:
    """For each convex or concave function in the claim, its bounds between its arguments."""
    for function, arguments in _applications(claim).items():
        (x,) = function.parameters
        points = [a for a in arguments if can_stand_for(x, a, facts)][:_MAX_POINTS]
        for sign, kind in _WAYS if len(points) > 1 else ():
            if (proof := _convex(sign * function.body, x, facts, prove)) is not None:
                for u, v in map(apart, permutations(points, 2)):
                    bound = Relation(kind, function(u), _tangent(function.body, x, v, u))
                    yield bound, proof | {Ground.TANGENT}
                break


def _applications(claim: Relation) -> dict[t.Function, list[Term]]:
    found: dict[t.Function, list[Term]] = {}
    for part in subterms(claim):
        match part:
            case t.Call(t.Function(name, (_,), body) as function, (argument,)) if name:
                if body.is_scalar and not free_indices(function):
                    found.setdefault(function, []).append(argument)
            case t.Power(base, exponent) if not free(exponent) and exponent != t.as_term(2):
                for domain in REAL, POSITIVE:
                    x = t.Variable("x", domain=domain)
                    found.setdefault(t.Function("power", (x,), x**exponent), []).append(base)
    return found


def _tangent(term: Term, x: t.Variable, point: Term, elsewhere: Term) -> Term:
    step = fresh_index(t.Variable("t"), term, point, elsewhere)
    slope = at(diff(at(term, x, point + step * (elsewhere - point)), step), step, 0)
    return at(term, x, point) + slope


def _convex(term: Term, x: t.Variable, facts: Sequence[Relation], prove: Prover) -> Proof | None:
    # What is assumed of x itself need not hold on the way from x to the tangent's point.
    others = [fact for fact in facts if x not in free(fact)]
    with suppress(UnsupportedError):
        if x.domain.integer or x.domain.values or not _is_smooth(term, x):
            return None
        step, share = (
            fresh_index(t.Variable("t", domain=d), term, *facts) for d in (REAL, between(0, 1))
        )
        direction = fresh_index(t.Variable("d", x.shape), term, step, *facts)
        claims = [at(diff(at(term, x, x + step * direction), step, step), step, 0) >= 0]
        if any(isinstance(fact, t.ForAll) and len(fact.variables) > 2 for fact in others):
            y = fresh_index(x, term, share, *facts)
            between_them = at(term, x, share * x + (1 - share) * y)
            claims.insert(0, between_them <= share * term + (1 - share) * at(term, x, y))
        return first(prove(claim, others) for claim in claims)
    return None


def _is_smooth(term: Term, x: t.Variable) -> bool:
    """Whether the term is defined, and has no kink, as x moves through its domain."""
    nodes = walk(term)
    moving = {x}.union(*(node.parameters for node in nodes if isinstance(node, t.Function)))
    for node in nodes:
        is_kink = isinstance(node, t.Condition) or getattr(node, "name", "") in _KINKS
        if (is_kink or getattr(node, "order", 2) == 1) and moving.intersection(free(node)):
            return False
    return _is_regular(normal_form(term), Entry(x, []).head + "(")


def _is_regular(form: Polynomial, head: str) -> bool:
    return all(
        ((power > 0 and power.denominator == 1) or atom.bounds.is_positive)
        and _is_smooth_kind(atom)
        and all(_is_regular(argument, head) for argument in atom.arguments)
        for factors, _ in form
        for atom, power in factors
        if head in atom.key
    )


def _is_smooth_kind(atom: Atom) -> bool:
    if isinstance(atom, Log):
        return atom.arguments[0].bounds.is_positive
    if isinstance(atom, Opaque):
        is_undefined = atom.label.startswith("(")
        return is_undefined or atom.label in ("erf", "sin", "cos", "atan", "asinh")
    return type(atom) in (Entry, Exp, Base, Total, Determinant)
