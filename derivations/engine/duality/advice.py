"""What to tell the author of a problem whose dual cannot be derived."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.engine.duality.tools import involves, negated
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.terms import Relation, Term

_KNOWN = "squares, abs, maximum, the 1-norm, exp, −log, u log u, log(1 + exp u) and log Σ exp"


def _subject(constraint: Relation | None) -> str:
    return "the objective" if constraint is None else f"the constraint {constraint}"


def curved_equation(relation: Relation) -> str:
    return (
        f"the equation {relation} is not linear, so the problem is not convex; "
        "write it as an inequality, if the optimum makes that one tight"
    )


def wrong_sign(core: Term, weight: Term, is_concave: bool, constraint: Relation | None) -> str:
    """For a convex function whose weight is not known to be positive."""
    if not is_concave:
        return (
            f"{_subject(constraint)} is convex only if {weight}, the weight of {core}, is not "
            "negative; declare the data in it POSITIVE or NONNEGATIVE"
        )
    remedy = (
        "to maximise a concave function, minimise its negative"
        if constraint is None
        else "a convex function can be bounded only from above, and a concave one from below"
    )
    return f"{_subject(constraint)} is not convex: {negated(core)} curves the wrong way; {remedy}"


def curved_argument(core: Term, argument: Term) -> str:
    return f"{core} need not be convex, because {argument} is not linear in the variables"


def not_visibly_convex(core: Term, is_concave: bool, constraint: Relation | None) -> str:
    """For a quadratic term that is not known to curve upward."""
    subject = _subject(constraint)
    match core:
        case t.Power(t.Variable() as root, t.Number(2)) if constraint is not None:
            return (
                f"{subject} is not convex in {root}; "
                f"if only {core} matters, make that a variable in its place"
            )
        case _ if is_concave:
            return wrong_sign(core, -t.ONE, is_concave, constraint)
        case t.MatrixProduct(t.MatrixProduct(_, t.Variable() as middle), _):
            return (
                f"{subject} is convex only if {middle} is positive semidefinite; "
                'declare it with structure="semidefinite"'
            )
    return (
        f"{subject} is not visibly convex, because of {core}; write its quadratic terms as "
        "squares, with weights that are declared POSITIVE or NONNEGATIVE"
    )


def unknown_function(core: Term, variables: Sequence[t.Variable]) -> str:
    """For a term that no tangent is known for."""
    match core:
        case t.Norm():
            remedy = "square it, or square both sides of its constraint"
        case t.Apply("sqrt", (u,)):
            remedy = f"square it or, to maximise it, put a variable s with s² ≤ {u} in its place"
        case t.Cases() | t.Indicator():
            remedy = "write a convex function with several pieces as a maximum or a sum of maxima"
        case t.Quotient(_, bottom) if involves(bottom, variables):
            remedy = f"if {bottom} is positive, write its reciprocal as exp(−log({bottom}))"
        case t.Multiply((_, t.Apply("log"))):
            remedy = "an entropy must be u log(u/q), where q is positive data"
        case t.Multiply() | t.MatrixProduct():
            remedy = "a product of variables is seldom convex; try their logarithms as variables"
        case _ if any(isinstance(node, t.Unknown) for node in walk(core)):
            remedy = "an undefined function may be applied only to data"
        case _:
            remedy = f"the known convex terms are {_KNOWN}"
    return f"no dual is known for the term {core}: {remedy}"
