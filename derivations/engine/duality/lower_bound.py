"""Weak duality, step by step: objective ≥ Lagrangian ≥ Lagrangian with tangents ≥ dual."""

from __future__ import annotations

from derivations.engine.algebra.prover import prove
from derivations.engine.derivation import Derivation
from derivations.engine.duality.minimisation import Part
from derivations.engine.duality.reduction import Reduction
from derivations.engine.duality.tools import added, involves
from derivations.engine.notation import terms as t
from derivations.engine.notation.terms import ZERO, Relation, Term
from derivations.engine.printing.names import in_latex, split_name
from derivations.engine.steps import at_least, equals


def lemmas(dual: Reduction) -> dict[str, Derivation]:
    """The signs that the gaps need, and that cannot be seen at a glance."""
    return {
        each.multiplier.name: Derivation(
            "A part of the gap above a tangent is not negative",
            each.line.lemma,
            at_least(0, "take cases"),
        )
        for each in dual.tangents
        if each.line.lemma is not None
    }


def tangent_bound(dual: Reduction) -> Derivation:
    gaps = [tangent.gap for tangent in dual.tangents]
    return Derivation(
        "Each convex term lies above its tangent",
        dual.primal.lagrangian,
        equals(added([dual.lagrangian, *gaps]), "split each into a tangent, and the gap above it"),
        at_least(dual.lagrangian, "no gap is negative, and the right slope makes it 0"),
        assuming=_in_range(dual),
    )


def dual_function(dual: Reduction) -> Derivation:
    squares, pulls = _squares(dual), [part.pulled for part in dual.linear]
    steps = []
    if not any(involves(part.pull, dual.primal.variables) for part in dual.quadratic):
        own = [term for p in dual.quadratic for term in (p.square(p.variable), p.pulled)]
        steps.append(
            equals(added([*own, *pulls, dual.constant]), "collect the terms in each variable")
        )
    if squares:
        steps.append(equals(added([*squares, *pulls, dual.function]), "complete the square"))
    if dual.conditions:
        reason = "a linear term must have the coefficient 0, or the minimum is −∞"
        steps.append(equals(added([*squares, dual.function]), reason))
    if squares:
        steps.append(at_least(dual.function, "a square is at least 0, and can be made 0"))
    assumed = [*dual.conditions, *_convex(dual), *dual.relaxation.limits]
    title = "The least value of the Lagrangian"
    return Derivation(title, dual.lagrangian, *steps, assuming=assumed)


def gap(dual: Reduction) -> Derivation:
    primal, gaps = dual.primal, [tangent.gap for tangent in dual.tangents]
    least = t.Named(dual.simplify.unused_name(r"\mathcal{D}"), dual.function)
    costs = [constraint.cost for constraint in primal.constraints]
    feasible = [Relation("=" if c.is_equation else "≥", c.slack, ZERO) for c in primal.constraints]
    reason = "the objective is the Lagrangian plus each multiplier times its surplus"
    steps = [equals(added([*costs, primal.lagrangian]) - least, reason)] * bool(costs)
    return Derivation(
        "The duality gap",
        added([primal.objective]) - least,
        *steps,
        equals(
            added([*costs, *gaps, *_squares(dual)]),
            "insert " + "the tangents, and " * bool(gaps) + "the completed square",
        ),
        at_least(0, f"no multiplier, surplus{', gap' * bool(gaps)} or square is negative"),
        assuming=[*dual.conditions, *_convex(dual), *_in_range(dual), *feasible],
    )


def _in_range(dual: Reduction) -> list[Relation]:
    """That each function is defined and has its slope; and what the lemmas have shown."""
    defined = [need for each in dual.tangents for need in each.line.needs if not prove(need)]
    shown = [lemma.conclusion for lemma in lemmas(dual).values()]
    return [*dual.relaxation.limits, *defined, *shown]


def _convex(dual: Reduction) -> list[Relation]:
    """What the squares need in order not to be negative, where their form does not show it."""
    pairs = zip(dual.quadratic, _squares(dual), strict=True)
    return [
        part.curvature > 0 if part.is_diagonal else square >= 0
        for part, square in pairs
        if not part.is_known_convex and (part.is_diagonal or not prove(square >= 0))
    ]


def _squares(dual: Reduction) -> list[Term]:
    def best(part: Part) -> t.Named:
        stem, below, above = split_name(part.variable.name)
        name = rf"\hat{{{in_latex(stem)}}}" + f"_{below}" * bool(below) + f"^{above}" * bool(above)
        return t.Named(dual.simplify.unused_name(name), part.solution)

    return [part.square(part.variable - best(part)) for part in dual.quadratic]
