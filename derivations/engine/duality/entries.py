"""Write a dual up as statements and derivations, so that each computed formula is proved."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from derivations.engine.derivation import Cited, Derivation, Entry, Statement
from derivations.engine.duality import roles
from derivations.engine.duality.kernel_form import KernelForm
from derivations.engine.duality.lower_bound import dual_function, gap, lemmas, tangent_bound
from derivations.engine.duality.minimisation import Part
from derivations.engine.duality.problem import Constraint
from derivations.engine.duality.reduction import DualProblem, Reduction, bounds
from derivations.engine.duality.standard import NoSolverError, standard_form
from derivations.engine.duality.stationarity import gradient, stationary
from derivations.engine.duality.tools import added, balanced, entry, involves, negated, summands
from derivations.engine.duality.way_back import WayBack
from derivations.engine.notation import terms as t
from derivations.engine.notation.terms import Relation, Term
from derivations.engine.notation.words import Eq, diff
from derivations.engine.steps import Step, at_least, equals

STRONG_DUALITY = Cited(
    "Strong duality",
    "If a convex quadratic or linear objective has a minimum subject to linear constraints, then "
    "the dual has a maximum of the same value, and a point is optimal exactly when it satisfies "
    "the KKT conditions with some multipliers.",
)
SLATER = Cited(
    "Strong duality, under Slater's condition",
    "If a convex problem has a minimum, and some feasible point lies inside the domains of its "
    "functions and satisfies its nonlinear constraints strictly, then the dual has the same "
    "optimal value, and a point is optimal exactly when it satisfies the KKT conditions with some "
    "multipliers.",
)

Lines = list[tuple[str, Term]]


def write_up(
    dual: Reduction, kernel: KernelForm | None, stated: DualProblem, way_back: WayBack
) -> Iterator[tuple[str, Entry]]:
    primal = dual.primal
    listed = ", ".join(map(repr, primal.variables))
    problem = [(f"minimise over {listed}", primal.objective)]
    problem += [("subject to", constraint.relation) for constraint in primal.constraints]
    yield "problem", Statement("The primal problem", tuple(problem))
    convention = "the objective, less each multiplier times its constraint's surplus"
    yield "lagrangian", Statement("The Lagrangian", ((convention, primal.lagrangian),))
    if dual.tangents:
        yield from ((f"tangents.lemma_{name}", lemma) for name, lemma in lemmas(dual).items())
        yield "tangents", tangent_bound(dual)
    yield from ((f"gradient_{each.name}", _gradient(dual, each)) for each in primal.variables)
    yield "kkt", _kkt(dual)
    yield "dual_function", dual_function(dual)
    yield from _bounds_left_behind(dual)
    if steps := _final_steps(dual, kernel):
        title = "The dual objective" + " in kernel form" * bool(kernel)
        needed = dual.conditions if dual.objective != dual.function else []
        yield "dual_objective", Derivation(title, dual.function, *steps, assuming=needed)
    yield "dual_problem", _dual_problem(dual, stated)
    yield "gap", gap(dual)
    is_programme = dual.relaxation.is_quadratic and dual.relaxation.has_linear_constraints
    yield "strong_duality", STRONG_DUALITY if is_programme else SLATER
    yield from _way_back(dual, way_back)


def _gradient(dual: Reduction, variable: t.Variable) -> Derivation:
    by, result = gradient(dual, variable)
    relevant = added(
        -diff(term.operand, by) if isinstance(term, t.Negation) else diff(term, by)
        for term in summands(dual.lagrangian.definition)
        if involves(term, [variable])
    )
    return Derivation(
        f"The derivative of the Lagrangian by {variable}",
        diff(dual.lagrangian, by),
        equals(relevant, f"only these terms involve {variable}"),
        equals(result, "differentiate each"),
    )


def _kkt(dual: Reduction) -> Statement:
    constraints = dual.primal.constraints
    inequalities = [constraint for constraint in constraints if not constraint.is_equation]
    lines: Lines = [("stationarity", stationary(dual, each)) for each in dual.primal.variables]
    lines += [("primal feasibility", constraint.relation) for constraint in constraints]
    lines += [
        ("dual feasibility", dual.written.relation(b)) for s in dual.sources for b in bounds(s)
    ]
    lines += [("complementary slackness", Eq(c.price * c.slack, 0)) for c in inequalities]
    lines += [("the tangent touches", tangent.touches) for tangent in dual.tangents]
    return Statement("The KKT conditions", tuple(lines))


def _bounds_left_behind(dual: Reduction) -> Iterator[tuple[str, Entry]]:
    for elimination in dual.eliminations:
        source, part = elimination.source, elimination.part
        price, value = entry(source.multiplier, part.indices), dual.written(elimination.value)
        steps = [equals(price, f"the coefficient of {part.variable} is zero")]
        if isinstance(source, Constraint) and not source.is_equation:
            steps.append(at_least(0, "the multiplier of an inequality is not negative"))
        if bounds(source):
            title = f"The multiplier {price} leaves only a bound behind"
            proof = Derivation(title, value, *steps, assuming=dual.conditions)
            yield f"bound_{source.multiplier.name}", proof


def _final_steps(dual: Reduction, kernel: KernelForm | None) -> list[Step]:
    lines = [(dual.function, ""), (dual.objective, "insert the multipliers that were solved for")]
    if kernel:
        lines.append((kernel.in_inner_products, "a squared norm is a double sum"))
        lines.append((kernel.objective, "the rows occur only in inner products"))
    return [equals(*line) for before, line in pairwise(lines) if line[0] != before[0]]


def _dual_problem(dual: Reduction, stated: DualProblem) -> Statement:
    listed = ", ".join(map(repr, stated.multipliers))
    lines: Lines = [(f"maximise over {listed}" if listed else "the value", stated.objective)]
    lines += [("subject to", restriction.relation) for restriction in stated.restrictions]
    lines += [
        (f"provided that the curvature in {part.variable} is positive definite", part.curvature)
        for part in dual.provisos
    ]
    try:
        standard_form(stated, dual.simplify)
    except NoSolverError as error:
        return Statement("The dual problem", tuple(lines), note=str(error))
    return Statement("The dual problem", tuple(lines))


def _way_back(dual: Reduction, way_back: WayBack) -> Iterator[tuple[str, Entry]]:
    lines: Lines = []
    for variable, recovery in way_back.recoveries.items():
        lines.append(("the way back", _is(variable, recovery.value)))
        for place, proof in enumerate(recovery.proofs, 1):
            yield f"way_back.steps.{variable.name}" + f"_{place}" * (place > 1), proof
    missing = [each for each in dual.primal.variables if each not in way_back]
    described = {v: line for v, line in _roles(dual) if v in missing}
    if described and way_back.role_proofs:
        lines += described.values()
        missing = [each for each in missing if each not in described]
        for multiplier, proof in zip(dual.multipliers, way_back.role_proofs, strict=True):
            yield f"way_back.steps.slope_{multiplier.name}", proof
    note = f"No way back to {', '.join(map(repr, missing))} was proved." if missing else ""
    title = "From the multipliers back to the primal variables"
    yield "way_back", Statement(title, tuple(lines), note)


def _roles(dual: Reduction) -> Iterator[tuple[t.Variable, tuple[str, Term]]]:
    """For each linear variable, which of the dual's constraints it is the multiplier of."""

    def line(part: Part, role: Term, of: str, shown: Term) -> tuple[t.Variable, tuple[str, Term]]:
        whole = part.indices if dual.written.is_whole(part.indices) else ()
        return part.variable, (f"the quantity {dual.written.array(role, whole)} is {of}", shown)

    for part in dual.equations:
        yield line(part, roles.of_equation(dual, part), "the multiplier of", dual.equation(part))
    for each in dual.eliminations:
        part, role, value = each.part, roles.of_bound(dual, each), dual.reduced(each.value)
        if not involves(role, [part.variable]) or not bounds(each.source):
            continue
        if isinstance(each.source, Constraint):
            bound = dual.written.relation(balanced(value, "≥"), part.indices)
            yield line(part, role, "the multiplier of", bound)
        else:
            whole = part.indices if dual.written.is_whole(part.indices) else ()
            difference = "the upper bound's multiplier less the lower's, for"
            yield line(part, negated(role), difference, dual.written.array(value, whole))


def _is(variable: Term, value: Term) -> Relation:
    if isinstance(value, t.Array):
        return Eq(entry(variable, value.indices), value.body)
    return Eq(variable, value)
