"""Refutes a step that carries a part over from one side to the other, but copies it wrongly.

Most steps put one thing for another, by a result from elsewhere, and copy the rest. No reading
makes such a step hold, yet no result turns `x - μ` into `x + μ` inside what is only copied.
"""

from __future__ import annotations

from derivations.documents.evidence import edits as e
from derivations.documents.evidence.alignment import Slip, miscopied
from derivations.documents.evidence.floats import Frame
from derivations.documents.evidence.screening import Screen
from derivations.documents.evidence.trial import Ruling, Trial
from derivations.documents.findings import Judgement, Verdict
from derivations.documents.readings.reading import build
from derivations.documents.scope.givens import slot
from derivations.documents.trees import vocabulary as v
from derivations.documents.trees.spelling import spell
from derivations.documents.trees.tree import (
    NONE,
    Tree,
    is_index_letter,
    is_symbol,
    node,
)


def copied_wrongly(trial: Trial) -> Ruling | None:
    """A refutation, if a part that the step only carries over changes its value on the way."""
    step = trial.step
    is_chained = step.role == "link" or (step.role == "equation" and step.after is not NONE)
    if not is_chained or trial.relation in v.ORDERS or trial.may_be_complex:
        return None
    for slip, blames_left in miscopied(step.before, step.left.tree, step.right.tree, step.after):
        if _may_come_from_a_name(trial, slip):
            continue
        parts = slip.within if slip.is_inside else (slip.old, _negated(slip.old))
        reading = build(parts, trial.scope, {}, is_flat=True)
        screen = Screen(reading)
        if reading.error or not isinstance(frame := screen.outcome(*reading.terms), Frame):
            continue
        wrong = slip.old if blames_left else slip.new
        edit = e.Edit(e.SIGN, wrong, _negated(wrong), NONE)
        detail = f"{spell(slip.within[0])} is carried over as {spell(slip.within[1])}"
        found = (screen.counterexample(frame), str(edit), str(step), edit.fix(step.passage.tokens))
        return Ruling(Judgement(Verdict.REFUTED, detail, "", *found), (wrong.start, wrong.end))
    return None


def _may_come_from_a_name(trial: Trial, slip: Slip) -> bool:
    """Whether a term may have changed because a sum was written for its name, or the reverse."""
    ours, theirs = (
        {slot(one) for one in side.tree.walk() if is_symbol(one)}
        for side in (trial.step.left, trial.step.right)
    )
    bodies = (meaning.body for about in ours ^ theirs for meaning in trial.scope.meanings(about))
    own = {text for text in slip.old.names if not is_index_letter(text)}
    return not slip.is_inside and any(body.kind == "add" and body.names & own for body in bodies)


def _negated(tree: Tree) -> Tree:
    return tree.parts[0] if tree.kind == "neg" else node("neg", tree)
