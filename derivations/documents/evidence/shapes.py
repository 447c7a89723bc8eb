"""Faults of shape, which need shapes that the text states."""

from __future__ import annotations

from derivations.documents.evidence.trial import Ruling, Trial, is_declared
from derivations.documents.findings import Judgement, Verdict, unchecked
from derivations.documents.readings.choices import (
    Reading,
    build,
    definitions,
)
from derivations.documents.readings.terms import Misfit
from derivations.documents.scope.declarations import member_of
from derivations.documents.scope.steps import CONVENTIONS
from derivations.documents.trees.tree import (
    SCALAR,
)


def misfit(trial: Trial, first: Reading) -> Ruling | None:
    """A shape fault needs shapes that the text states, in this section."""
    builder = first.builder
    if not isinstance(first.error, Misfit) or builder.guesses or builder.wanted:
        return None
    if str(first.error).startswith("the left side") and trial.step.role != "link":
        return None  # the name on the left may be a new one
    if "index:" in str(first.error):
        return None  # a size with a subscript differs from one member of a family to the next
    shapes = [one for one in builder.variables.values() if one.shape]
    if not is_declared(first) or not all(one.is_near for one in shapes):
        return None
    for convention in CONVENTIONS:
        if not build(first.trees, trial.scope, builder.meanings, conventions=[convention]).error:
            return Ruling(unchecked(f"its shapes fit with {convention}", f"assume {convention}"))
    return Ruling(Judgement(Verdict.REFUTED, str(first.error)))


def shapes(trial: Trial) -> Judgement:
    """A definition must be well formed, and `X^T X ∈ ℝ^{p×p}` is a claim."""
    step = trial.step
    is_member = step.relation == r"\in"
    tree = step.left.tree if is_member else step.right.tree
    if not any(trial.scope.declaration(name).shape not in (None, SCALAR) for name in tree.names):
        return unchecked("its shapes are not declared")
    reading = build([tree], trial.scope, definitions([tree], trial.scope))
    if ruling := misfit(trial, reading):
        return ruling.judgement
    if not is_member or reading.error or reading.builder.guesses or not is_declared(reading):
        return unchecked("its shapes are not all declared")
    found, stated = reading.terms[0].shape, dict(member_of(step.right.tree))["shape"]
    if found == stated and "mathbb{R}" in step.right.tree.key and "_" not in step.right.tree.key:
        return Judgement(Verdict.PROVED) if not step.optional else unchecked("")
    is_near = all(one.is_near for one in reading.builder.variables.values() if one.shape)
    if sorted(found) == sorted(stated) or not is_near:
        return unchecked("its shapes may follow another convention")
    return Judgement(Verdict.REFUTED, f"it is {' × '.join(found)}, not {' × '.join(stated)}")
