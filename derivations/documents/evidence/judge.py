"""Gives one step its verdict.

It holds if it does in some fair reading. It is refuted if it fails in every one, and either one
small edit makes it hold or nothing in it is unknown. Otherwise it is unchecked.
"""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import chain, islice

from derivations.documents import limits
from derivations.documents.evidence.excuses import in_words, rests_on_a_fact
from derivations.documents.evidence.floats import Frame, largest
from derivations.documents.evidence.identities import closed
from derivations.documents.evidence.mending import mended, rearranged
from derivations.documents.evidence.screening import Screen
from derivations.documents.evidence.shapes import misfit, shapes
from derivations.documents.evidence.trial import Ruling, Trial, is_declared
from derivations.documents.findings import Judgement, Verdict, unchecked
from derivations.documents.readings.choices import (
    Reading,
    build,
    readings,
    variants,
)
from derivations.documents.readings.terms import Misfit
from derivations.documents.scope.roles import is_head
from derivations.documents.scope.steps import Side
from derivations.documents.trees import vocabulary as v
from derivations.documents.trees.tree import (
    Tree,
    bare,
    is_capital,
    is_index_letter,
    letter,
    node,
    terms,
)

_NOT_CLAIMS = {
    "update": ("it updates a name", "skip"),
    "condition": ("it is a condition", "assume"),
    "redefinition": ("it defines a name anew", "define"),
}
_CONSTANT = re.compile(r"(?i)\\mathrm\{const(ant)?\}|.*const\..*")
_OFTEN_FUNCTIONS = v.commands("Delta Gamma Phi delta phi psi sigma varphi")
_PROOF_SECONDS = 0.4


def ruling(trial: Trial) -> Ruling:
    step = trial.step
    if step.relation == r"\in" or (step.role == "definition" and not step.previous):
        return Ruling(shapes(trial))
    if step.role == "definition":
        return rearranged(trial) or Ruling(shapes(trial))
    if doubt := _prepare(trial):
        return Ruling(doubt)
    if not (trial.step.left.tree.names | trial.step.right.tree.names) - {"e", r"\pi"}:
        return (
            Ruling(unchecked("it gives a name a value"))
            if is_head(step.left.tree)
            else _arithmetic(trial)
        )
    first, held = _screened(trial)
    if held is not None and not held.doubt and (found := _holding(trial, held)):
        return Ruling(found)
    if (found := _from_facts(trial, first)) is not None:
        return Ruling(found)
    if step.role == "claim":
        return mended(trial) or Ruling(_last_word(trial, first))
    is_weak = held is not None and held.builder.is_flat and bool(trial.failures)
    if held is not None and not is_weak:
        fault = misfit(trial, first) if held.builder.is_flat else None
        return fault or Ruling(unchecked(held.doubt or "it is not settled", held.remedy))
    if step.role in _NOT_CLAIMS:
        return rearranged(trial) or Ruling(unchecked(*_NOT_CLAIMS[step.role]))
    if doubt := in_words(trial):
        return Ruling(doubt)
    if step.previous and (ruling := rearranged(trial)) and ruling.judgement.holds:
        return ruling
    if held is not None:
        trial.failures = [pair for pair in trial.failures if not pair[0].reading.builder.is_flat]
    ruling = mended(trial) or (None if held else closed(trial, first)) or rearranged(trial)
    if ruling and ruling.judgement.verdict == Verdict.REFUTED and rests_on_a_fact(trial, first):
        return Ruling(unchecked("it holds given an earlier equation"))
    if held is not None:
        return ruling or misfit(trial, first) or Ruling(unchecked(held.doubt, held.remedy))
    return ruling or misfit(trial, first) or Ruling(_unsettled(trial, first))


def _prepare(trial: Trial) -> Judgement | None:
    """Work out what is being compared. A judgement says why nothing can be."""
    step, head = trial.step, bare(trial.step.head)
    trial.relation = step.relation if step.relation in v.ORDERS else "="
    sides = [step.left, step.right]
    kept = [[t for t in terms(s.tree) if not _CONSTANT.fullmatch(t.text)] for s in sides]
    has_constant = [len(k) for k in kept] != [len(terms(side.tree)) for side in sides]
    extremes = [
        side.tree
        for side in sides
        if side.tree.kind == "big" and side.tree.text[-3:] in ("max", "min")
    ]
    if step.relation in (r"\approx", r"\gets", r"\ne"):
        return unchecked("it is no identity or inequality")
    if any(side.tree.has("pm") for side in sides):
        return unchecked("it has a ±")
    if len(extremes) == 2 and all(
        not is_index_letter(n) for s in extremes for n in s.parts[0].names
    ):
        trial.relation = "rising"
        trial.over = sorted({letter(n) for one in extremes for n in one.parts[0].names})
    elif (step.relation == r"\propto" or has_constant) and all(kept):
        head = bare(head.parts[0]) if head.kind == "fn" else head
        count = head.text.replace(";", "|").find("|")
        arguments = head.parts[1 : count + 1 if count > 0 else None] if head.kind == "call" else ()
        trial.over = sorted({letter(name) for one in arguments for name in one.names})
        trial.relation = "offset" if has_constant else "factor"
        if has_constant:
            left, right = (Side(node("add", *some)) for some in kept)
            trial.step = replace(step, left=left, right=right)
        if not trial.over:
            return unchecked("what its constant may depend on is not said")
    return None


def _screened(trial: Trial) -> tuple[Reading, Reading | None]:
    """The first reading, and the best one in which the step holds."""
    found = readings(trial.step, trial.scope)
    first, held = next(found), None
    early = variants(first, is_last_resort=False)
    is_brief = trial.step.role in _NOT_CLAIMS or trial.relation in v.ORDERS  # no edit is sought
    for reading in chain([first], early, islice(found, 2 if is_brief else None)):
        if not (held and reading.doubt):
            held = trial.tried(reading) or held
        if held and not held.builder.is_flat:
            break
    return first, held


def _holding(trial: Trial, held: Reading) -> Judgement | None:
    builder = held.builder
    if any("complex" in one.traits for one in builder.variables.values()):
        return unchecked("it is about numbers that are not real")
    shapes = (one.shape for one in builder.variables.values() if one.shape)
    if r"\times" in _source(trial) and ("3", "1") in shapes:
        return unchecked("its × may be a cross product")
    if trial.relation == "rising" and "arg" not in trial.step.right.tree.text:
        is_equal = Screen(held, trial.deadline).outcome(*held.terms) is True
        if not is_equal:
            return unchecked("the two have their optimum at the same place, and no more")
    guesses = [one for one in builder.guesses if "is a function" not in one]
    guesses += _risks(trial, held)
    if not guesses and not trial.over and (exact := trial.exact(held)):
        seconds = (
            limits.CLAIM_SECONDS / 2
            if builder.has_arrays or trial.step.role == "claim"
            else _PROOF_SECONDS
        )
        if exact.is_proved(seconds):
            return Judgement(Verdict.PROVED, reading=str(exact.claim))
        is_rough = trial.relation in v.ORDERS or any(one.has("rel", "cases") for one in held.terms)
        if is_rough and exact.outcome(1.0).verdict == Verdict.REFUTED:
            return None
    if trial.relation in v.ORDERS and any(not t.names and t.text != "0" for t in held.trees):
        return None  # small points never pass a large bound
    if any("rel:=" in term.key for term in held.terms) and not is_declared(held):
        return None  # two numbers that are drawn at random are never equal
    endless = [r"const:\infty" in term.key or term.has("lim") for term in held.terms]
    if endless[0] != endless[1] and "exact limits" not in builder.sizes.conventions:
        return None  # a number stood in for the limit, which is fair only on both sides
    detail = f"it was read with a guess at {guesses[0]}" if guesses else "no proof was found"
    return Judgement(Verdict.TESTED, detail.replace("at that", "that"), reading=str(trial.step))


def _source(trial: Trial) -> str:
    return "".join(token.text for token in trial.step.passage.tokens).replace(r"\left", "")


def _risks(trial: Trial, held: Reading) -> list[str]:
    """Undeclared names are read as numbers that stand alone. That may be a guess."""
    keys = "".join(term.key for term in held.terms)
    variables, counts = held.builder.variables, held.builder.integers
    free = [text for text, one in variables.items() if not one.is_stated and text not in counts]
    capitals = [text for text in free if is_capital(text) and "_" not in text]
    commands = [text for text in free if letter(text)[0] == "\\" and letter(text) not in v.LETTERS]
    means = [text for text in free if letter(text) == "E"]
    derived = [m for text in variables for m in trial.scope.meanings(text) if m.body.names]
    risks = {
        "that its capitals are no matrices": len(capitals) + ("fn:abs" in keys) > 1,
        "that a letter before a bracket is a factor": any(
            f"{text}(" in _source(trial) for text in free if text in _OFTEN_FUNCTIONS
        ),
        "that each of its signs is a number": commands or means,
        "what is held fixed": derived and "deriv:" in keys and trial.step.role != "claim",
    }
    return [risk for risk, applies in risks.items() if applies]


def _from_facts(trial: Trial, first: Reading) -> Judgement | None:
    if first.error or not any(one.asserts for one in trial.facts(first)):
        return None
    is_forced = trial.step.role == "claim"
    is_bound = trial.relation in v.ORDERS or any(one.relation != "=" for one in trial.facts(first))
    if not is_forced and not ((is_bound and is_declared(first)) or rests_on_a_fact(trial, first)):
        return None
    exact, _ = trial.given(first)
    if exact is None or not exact.is_proved(
        limits.CLAIM_SECONDS / 2 if is_forced else _PROOF_SECONDS
    ):
        return None
    return Judgement(Verdict.PROVED, "given what is assumed", reading=str(exact.claim))


def _last_word(trial: Trial, first: Reading) -> Judgement:
    """A comment has called it a claim, so it is refuted if it fails."""
    exact, facts = trial.given(first)
    if exact:
        outcome = exact.outcome(limits.CLAIM_SECONDS)
        remedy = "skip" * (outcome.verdict == Verdict.UNCHECKED)
        return Judgement(outcome.verdict, outcome.detail, remedy, outcome.counterexample)
    if isinstance(first.error, Misfit):
        return Judgement(Verdict.REFUTED, str(first.error))
    failures = [pair for pair in trial.failures if pair[0].reading is first]
    if failures and not facts and not any(t.has("unknown", "int", "mean") for t in first.terms):
        return Judgement(Verdict.REFUTED, "", "", failures[0][0].counterexample(failures[0][1]))
    return _unsettled(trial, first)


def _unsettled(trial: Trial, first: Reading) -> Judgement:
    if first.error and not trial.failures:
        return unchecked(f"it cannot be read: {first.error}")
    if not trial.failures:
        return unchecked("it has no value at the points that were tried")
    if trial.step.role == "restatement":
        return unchecked("it does not follow from the earlier meaning of its name", "define")
    remedy = "assume" if trial.step.role == "equation" else "skip"
    return unchecked("it is no identity as it stands, and may rest on something else", remedy)


def _arithmetic(trial: Trial) -> Ruling:
    """Numbers are compared to the digits shown."""
    step = trial.step
    sides = (step.left.tree, step.right.tree)
    reading = build(sides, trial.scope, {})
    screen = trial.screen(reading)
    if reading.error or reading.builder.guesses or not (frame := screen.frame(0, 0)):
        return Ruling(unchecked("it cannot be read as arithmetic"))
    agrees = screen.agrees(frame, *reading.terms)
    if agrees is None:
        return Ruling(unchecked("a number in it is too large, or is not defined"))
    if agrees:
        return Ruling(_holding(trial, reading) or unchecked("it is not settled"))
    slack = _rounding(reading, frame)

    if largest(frame(reading.terms[0]) - frame(reading.terms[1])) <= slack:
        return Ruling(unchecked("it holds to the digits shown"))
    left, right = (largest(frame(side)) for side in reading.terms)
    if abs(100 * left - right) <= 0.01 * right and right:
        return Ruling(unchecked("it may be a percentage"))
    if doubt := unchecked("it is a condition") if step.role in _NOT_CLAIMS else in_words(trial):
        return Ruling(doubt)
    for flip in step.left.parser.choices | step.right.parser.choices:
        other = build([side.read([flip]) for side in (step.left, step.right)], trial.scope, {})
        if not other.error and trial.screen(other).outcome(*other.terms) is True:
            return Ruling(
                Judgement(Verdict.TESTED, "it was read with a guess at how it is to be parsed")
            )
    return Ruling(Judgement(Verdict.REFUTED, "", "", screen.counterexample(frame)))


def _rounding(reading: Reading, frame: Frame) -> float:
    """How far the sides can move if each decimal is off in its last digit."""

    slack = 0.0
    for side, term in zip(reading.trees, reading.terms, strict=True):
        for decimal in (one for one in side.walk() if one.kind == "num" and "." in one.text):
            unit = 10.0 ** -len(decimal.text.split(".")[1]) * (1 if decimal is bare(side) else 0.5)
            if decimal is not bare(side) and len(decimal.text.strip("0.")) < 2:
                continue  # 0.5 and 0.03 are seldom rounded
            moved = Tree("num", repr(float(decimal.text) + unit))
            other = side.replaced(decimal, moved)
            slack += largest(frame(reading.read(other)) - frame(term))
    is_round = any(
        re.search(r"pow:\(num:10\(|^num:\d+00\(", side.key) for side in reading.trees[1:]
    )
    return slack * 1.001 + is_round * 0.05 * largest(frame(reading.terms[1]))
