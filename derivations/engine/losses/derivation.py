"""A loss's derivation, as a chapter whose steps the engine checks like any other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy
from sympy import Expr, Piecewise, S

from derivations.engine import pointwise
from derivations.engine.chapter import Chapter
from derivations.engine.derivation import Cited, Derivation, Entry, Statement
from derivations.engine.losses import reading
from derivations.engine.losses.bands import band_bend
from derivations.engine.losses.branches import Branch
from derivations.engine.losses.breaks import Break
from derivations.engine.losses.links import gumbel_bend, ndtr_bend, softplus_bend
from derivations.engine.losses.pieces import Piece
from derivations.engine.losses.writing import written
from derivations.engine.notation import terms as t
from derivations.engine.notation import words as w
from derivations.engine.notation.domains import NONNEGATIVE, Domain, finite
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import substitute
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.steps import Step, at_least, equals

Entries = Iterator[tuple[str, Entry]]

_LOG_CONCAVE = {
    ndtr_bend: "Φ(t)",
    gumbel_bend: "1 − exp(−exp(t))",
    softplus_bend: "softplus(t)",
    band_bend: "Φ(t + h) − Φ(t − h)",
}

y, z = w.scalar("y"), w.scalar("z")


def derivation_of(
    value: Expr, branches: Sequence[Branch], breaks: Sequence[Break], convex_targets: sympy.Set
) -> Chapter:
    """Each branch's derivatives and safe forms; then the gradient, the Hessian and convexity."""
    ell = w.function("ell", [y, z], _term(value))
    # At y = 0, a loss of the margin yz is constant: that alone is not worth calling convex.
    convex = convex_targets not in (S.EmptySet, sympy.FiniteSet(0))
    entries: dict[str, Entry] = {}
    if len(branches) > 1:
        entries["loss"] = Statement("The loss", (("for one row", ell(y, z)),))
    defined = [branch for branch in branches if branch.stated is not S.NaN]
    whole = len(branches) == 1
    for number, branch in enumerate(defined, start=1):
        found = dict(_derivatives(branch, ell(y, z) if whole else _term(branch.stated)))
        if convex:
            found |= _sign_of_curvature(branch, convex_targets)
        entries |= {key if whole else f"{key}_{number}": entry for key, entry in found.items()}
    if breaks:
        entries["breaks"] = Statement("Where the formula changes", tuple(map(_described, breaks)))
    entries |= _lifted(branches, convex)
    summary = "The derivatives of the loss, in forms that are safe to compute, lifted through X."
    return Chapter("loss", "A linear model from its loss", summary, entries)


def _term(expression: sympy.Basic) -> Any:
    """The term, with a formula that has gaps carried across them by its last branch."""

    def without_gaps(*branches: Any) -> Expr:
        *others, (last, _) = (pair for pair in branches if pair.expr is not S.NaN)
        return Piecewise(*others, (last, True))

    term = written(expression.replace(Piecewise, without_gaps))
    for part in walk(term):
        if isinstance(part, t.Unknown) and z in walk(part):
            raise UnsupportedError(f"The prover has no rule for {part.name}, so it has no steps.")
    return term


def _place(branch: Branch) -> str:
    return f", where {_term(Piece(branch.region, S.Zero).condition)}" if branch.region else ""


def _derivatives(branch: Branch, start: t.Term) -> Entries:
    place = _place(branch)
    if branch.value.expand() != branch.stated.expand():
        step = equals(_term(branch.value), "regroup, so that nothing overflows or cancels")
        yield "safe_value", Derivation(f"The loss as it is computed{place}", start, step)
    steps = _steps(branch.stated.diff(reading.z), branch.slope)
    yield "slope", Derivation(f"The slope{place}", w.diff(start, z), *steps)
    if branch.slope == 0:
        return
    first = equals(w.diff(_term(branch.slope), z), "the slope, from above")
    steps = _steps(branch.slope.diff(reading.z), branch.curvature)
    yield "curvature", Derivation(f"The curvature{place}", w.diff(start, z, z), first, *steps)


def _steps(derivative: Expr, safe: Expr) -> list[Step]:
    if derivative.expand() == safe.expand():
        return [equals(_term(safe), "differentiate")]
    regrouped = equals(_term(safe), "regroup, so that the tails stay accurate")
    return [equals(_term(derivative), "differentiate"), regrouped]


def _sign_of_curvature(branch: Branch, convex_targets: sympy.Set) -> Entries:
    targets = convex_targets & branch.region.get(reading.y, S.Reals)
    if targets is S.EmptySet or branch.curvature.is_number:
        return
    bounds = {key: where for key, where in branch.region.items() if key != reading.y}
    known = [
        part for part in sympy.And.make_args(Piece(bounds, S.Zero).condition) if part.is_Relational
    ]
    for bend, family in _LOG_CONCAVE.items():
        if calls := list(sympy.ordered(branch.curvature.atoms(bend))):
            known += [sympy.Gt(call, 0, evaluate=False) for call in calls]
            fact = f"The logarithm of {family} has a negative second derivative."
            yield "log_concavity", Cited("Log-concavity", fact)
    target: dict[t.Term, t.Term] = {y: w.scalar("y", _domain(targets))}
    yield (
        "sign",
        Derivation(
            f"The curvature is never negative{_place(branch)}",
            substitute(_term(branch.curvature), target),
            at_least(0, "each part has a known sign"),
            assuming=[substitute(_term(relation), target) for relation in known],
        ),
    )


def _domain(targets: sympy.Set) -> Domain:
    """The set if it is finite, and otherwise its last interval."""
    if targets.is_FiniteSet:
        return finite(*(Fraction(str(target)) for target in targets))
    last = max(targets.atoms(sympy.Interval) or [S.Reals], key=lambda interval: interval.sup)
    lower, upper = (Fraction(str(end)) if end.is_Rational else None for end in (last.inf, last.sup))
    open_below, open_above = (
        lower is not None and last.left_open,
        upper is not None and last.right_open,
    )
    return Domain(lower, upper, bool(open_below), bool(open_above))


def _described(point: Break) -> tuple[str, t.Term]:
    jumping = "value" if point.value_jump != 0 else "slope"
    label = "value and slope are continuous" if point.is_smooth else f"the {jumping} can jump"
    return label, w.Eq(z, written(point.at))


def _lifted(branches: Sequence[Branch], convex: bool) -> Entries:
    """The theorem for any loss, with this one written in where it has a single formula."""
    values: dict[t.Term, t.Term] = {}
    if len(branches) == 1:
        i, (branch,) = pointwise.i, branches
        row: dict[t.Term, t.Term] = {y: pointwise.y[i], z: pointwise.z[i]}
        value, slope, curvature = (
            substitute(_term(part), row) for part in (branch.stated, branch.slope, branch.curvature)
        )
        values[pointwise.L] = w.define("L", w.Sum(value, i))
        values[pointwise.u] = w.define("u", slope, i)
        values[pointwise.w] = w.define("w", curvature, i)
    for key, general in {"gradient": pointwise.gradient, "hessian": pointwise.hessian}.items():
        yield key, _written_in(values, general.title, general.start, general.steps)
    if convex:
        # Only the sign of the curvatures matters here, and that has been shown.
        values = {pointwise.w: w.vector("w", pointwise.n, NONNEGATIVE)}
        start = pointwise.v.T @ pointwise.hessian.result @ pointwise.v
        first, *rest = pointwise.convexity.steps
        steps = [replace(first, reason="regroup"), *rest]
        yield "convexity", _written_in(values, "The objective is convex", start, steps)


def _written_in(
    values: dict[t.Term, t.Term], title: str, start: t.Term, steps: Sequence[Step]
) -> Derivation:
    lines = (replace(step, term=substitute(step.term, values)) for step in steps)
    return Derivation(title, substitute(start, values), *lines)
