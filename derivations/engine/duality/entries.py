"""Write a dual up as statements and derivations, so that each computed formula is proved."""

from __future__ import annotations

from collections.abc import Iterator

from derivations.engine.algebra.prover import prove
from derivations.engine.derivation import (
    Cited,
    Derivation,
    Entry,
    Statement,
    Step,
    at_least,
    equals,
)
from derivations.engine.duality.dual import Dual, is_zero
from derivations.engine.duality.minimisation import Part
from derivations.engine.duality.standard import NoSolverError
from derivations.engine.duality.tools import added, as_array, entry, involves, summands
from derivations.engine.notation import terms as t
from derivations.engine.notation.terms import Relation, Term
from derivations.engine.notation.words import Eq, diff
from derivations.engine.printing.names import in_latex, split_name

STRONG_DUALITY = Cited(
    "Strong duality",
    "If a convex quadratic or linear objective has a minimum subject to linear constraints, then "
    "the dual has a maximum of the same value, and a point is optimal exactly when it satisfies "
    "the KKT conditions with some multipliers.",
)


def write_up(dual: Dual) -> Iterator[tuple[str, Entry]]:
    primal = dual.primal
    listed = ", ".join(map(repr, primal.variables))
    problem = [(f"minimise over {listed}", primal.objective)]
    problem += [("subject to", constraint.relation) for constraint in primal.constraints]
    yield "problem", Statement("The primal problem", tuple(problem))
    convention = "the objective, less each multiplier times its constraint's slack"
    yield "lagrangian", Statement("The Lagrangian", ((convention, primal.lagrangian),))
    gradients = {variable.name: _gradient(dual, variable) for variable in primal.variables}
    yield from ((f"gradient_{name}", gradient) for name, gradient in gradients.items())
    yield "kkt", _kkt(dual, list(gradients.values()))
    yield "dual_function", _dual_function(dual)
    for elimination in dual.eliminations:
        if not elimination.constraint.is_equation:
            price = entry(elimination.constraint.multiplier, elimination.part.indices)
            yield (
                f"bound_{elimination.constraint.multiplier.name}",
                Derivation(
                    f"The multiplier {price} leaves only a bound behind",
                    elimination.value,
                    equals(price, f"the coefficient of {elimination.part.variable} is zero"),
                    at_least(0, "the multiplier of an inequality is not negative"),
                    assuming=dual.conditions,
                ),
            )
    if steps := _final_steps(dual):
        title = "The dual objective" + " in kernel form" * bool(dual.kernel_form)
        needed = dual.conditions if dual.objective != dual.function else []
        yield "dual_objective", Derivation(title, dual.function, *steps, assuming=needed)
    yield "dual_problem", _dual_problem(dual)
    yield "gap", _gap(dual)
    yield "strong_duality", STRONG_DUALITY
    back = [("the way back", _is(variable, value)) for variable, value in dual.way_back.items()]
    back += [
        (f"the variable {p.variable} is the multiplier of", is_zero(p.pull)) for p in dual.equations
    ]
    back += [
        (f"the variable {e.part.variable} is the multiplier of", e.value >= 0)
        for e in dual.eliminations
        if e.part.variable not in dual.way_back
    ]
    yield "way_back", Statement("From the multipliers back to the primal variables", tuple(back))


def _is(variable: Term, value: Term) -> Relation:
    if isinstance(value, t.Array):
        return Eq(entry(variable, value.indices), value.body)
    return Eq(variable, value)


def _gradient(dual: Dual, variable: t.Variable) -> Derivation:
    simplify, lagrangian = dual.simplify, dual.primal.lagrangian
    indices = simplify.indices(variable.shape)
    by, result = entry(variable, indices), simplify(diff(lagrangian, entry(variable, indices)))
    if any(part.variable == variable and part.is_geometric for part in dual.quadratic):
        by, result = variable, as_array(result, indices)
    relevant = added(
        -diff(term.operand, by) if isinstance(term, t.Negation) else diff(term, by)
        for term in summands(lagrangian.definition)
        if involves(term, [variable])
    )
    return Derivation(
        f"The derivative of the Lagrangian by {variable}",
        diff(lagrangian, by),
        equals(relevant, f"only these terms involve {variable}"),
        equals(result, "differentiate each"),
    )


def _kkt(dual: Dual, gradients: list[Derivation]) -> Statement:
    constraints = dual.primal.constraints
    inequalities = [constraint for constraint in constraints if not constraint.is_equation]
    lines = [("stationarity", is_zero(gradient.result)) for gradient in gradients]
    lines += [("primal feasibility", constraint.relation) for constraint in constraints]
    lines += [("dual feasibility", constraint.price >= 0) for constraint in inequalities]
    lines += [("complementary slackness", Eq(c.price * c.slack, 0)) for c in inequalities]
    return Statement("The KKT conditions", tuple(lines))


def _squares(dual: Dual) -> list[Term]:
    def best(part: Part) -> t.Named:
        stem, below, above = split_name(part.variable.name)
        name = rf"\hat{{{in_latex(stem)}}}" + f"_{below}" * bool(below) + f"^{above}" * bool(above)
        return t.Named(dual.simplify.unused_name(name), part.solution)

    return [part.square(part.variable - best(part)) for part in dual.quadratic]


def _dual_function(dual: Dual) -> Derivation:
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
    unsigned = [part for part in dual.quadratic if not _is_known_convex(part)]
    assumed = [part.curvature > 0 for part in unsigned if part.is_diagonal]
    if squares and len(assumed) == len(unsigned):
        steps.append(at_least(dual.function, "a square is at least 0, and can be made 0"))
    title = "The least value of the Lagrangian"
    return Derivation(title, dual.primal.lagrangian, *steps, assuming=[*dual.conditions, *assumed])


def _is_known_convex(part: Part) -> bool:
    if part.is_diagonal:
        return prove(part.curvature > 0)
    return isinstance(part.curvature, t.Variable) and part.curvature.structure == "definite"


def _final_steps(dual: Dual) -> list[Step]:
    steps = []
    if dual.objective != dual.function:
        steps.append(equals(dual.objective, "insert the multipliers that were solved for"))
    if kernel := dual.kernel_form:
        steps.append(equals(kernel.in_inner_products, "a squared norm is a double sum"))
        steps.append(equals(kernel.objective, "the rows occur only in inner products"))
    return steps


def _dual_problem(dual: Dual) -> Statement:
    objective = dual.kernel_form.objective if dual.kernel_form else dual.objective
    lines = [(f"maximise over {', '.join(map(repr, dual.multipliers))}", objective)]
    lines += [("subject to", constraint) for constraint in dual.constraints]
    lines += [
        (f"provided that the curvature in {part.variable} is positive definite", part.curvature)
        for part in dual.quadratic
        if not _is_known_convex(part)
    ]
    try:
        _ = dual.standard
    except NoSolverError as error:
        return Statement("The dual problem", tuple(lines), note=str(error))
    return Statement("The dual problem", tuple(lines))


def _gap(dual: Dual) -> Derivation:
    primal, squares = dual.primal, _squares(dual)
    least = t.Named(dual.simplify.unused_name(r"\mathcal{D}"), dual.function)
    costs = [constraint.cost for constraint in primal.constraints]
    steps = [
        equals(
            added([*costs, primal.lagrangian]) - least,
            "the objective is the Lagrangian plus each multiplier times its slack",
        ),
        equals(added([*costs, *squares]), "insert the completed square"),
    ]
    feasible = []
    if all(map(_is_known_convex, dual.quadratic)):
        steps.append(at_least(0, "no multiplier, slack or square is negative"))
        feasible = [
            Relation("=" if c.is_equation else "≥", c.slack, t.ZERO) for c in primal.constraints
        ]
    gap = added([primal.objective]) - least
    return Derivation("The duality gap", gap, *steps, assuming=[*dual.conditions, *feasible])
