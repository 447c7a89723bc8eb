"""Refutes a step by finding the one small edit that makes it hold."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from derivations.documents.evidence import edits as e
from derivations.documents.evidence.excuses import tacit
from derivations.documents.evidence.floats import UNDEFINED, Frame
from derivations.documents.evidence.screening import Screen
from derivations.documents.evidence.trial import Ruling, Trial, is_declared
from derivations.documents.findings import Judgement, Verdict, unchecked
from derivations.documents.readings.choices import (
    Reading,
    build,
    letters,
)
from derivations.documents.readings.terms import ONE, Unreadable
from derivations.documents.scope.givens import Meaning
from derivations.documents.trees import vocabulary as v
from derivations.documents.trees.tree import (
    Tree,
    bare,
    is_bold,
    light,
    node,
    relatives,
    root,
)


def mended(trial: Trial) -> Ruling | None:
    """A refutation, if one small edit makes the step hold."""
    if trial.relation in v.ORDERS:
        return None
    sides = (trial.step.left.tree, trial.step.right.tree)
    if trial.step.role == "equation" and not sides[1].names and not sides[0].has("deriv", "call"):
        return None  # an equation that is set to a number is a condition
    ranked = sorted(trial.failures, key=lambda pair: _cost(pair[0].reading))
    ranked = [
        p
        for p in ranked
        if not p[0].reading.builder.sizes.conventions
        - trial.scope.declaration("").traits
        - {"exact limits", "densities"}
    ]
    for screen, frame in ranked[:4]:
        reading = screen.reading
        if reading.strays > min(ranked[0][0].reading.strays + 2, 4):
            break
        found = (_Mend(trial, reading, *pair) for pair in _mending(trial, screen, frame))
        if (first := next(found, None)) is None:
            continue
        edits = e.edits(first.edited, (), first.edit.kind)
        if any(_makes_a_twin(replace(first, edit=edit)) for edit in [first.edit, *edits]):
            continue
        for mend in filter(_is_a_sign, chain([first], found)):
            if not _makes_a_twin(mend):
                return tacit(trial, reading) or _refuted(trial, screen, frame, mend.edit)
    return None


def rearranged(trial: Trial) -> Ruling | None:
    """The equation holds if the solutions of the one before it satisfy it."""
    step = trial.step
    if not step.previous:
        return None
    sides = (step.left.tree, step.right.tree)
    ours, theirs = (
        {one for tree in pair for one in letters(tree, trial.scope, {})}
        for pair in (sides, step.previous)
    )
    if len(ours ^ theirs) > 1 or len(ours & theirs) < 2:
        return None
    failures = []
    for is_flat in (False, True):
        reading = build((*sides, *step.previous), trial.scope, {}, is_flat=is_flat)
        if reading.error or (is_flat and not reading.builder.has_arrays):
            continue
        terms_ = reading.terms
        if Screen(reading, trial.deadline).outcome(*terms_[2:]) is True:
            return None
        screen = Screen(reading, trial.deadline, facts=[(terms_[2], terms_[3])])
        outcome = screen.outcome(*terms_[:2])
        if outcome is True:
            detail = "it follows from the equation before it"
            return Ruling(unchecked(detail) if is_flat else Judgement(Verdict.TESTED, detail))
        if (
            Screen(reading, trial.deadline, facts=[(terms_[0], terms_[1])]).outcome(*terms_[2:])
            is True
        ):
            return None
        failures += [(screen, outcome)] if isinstance(outcome, Frame) else []
    for screen, frame in failures[::-1][:1] if step.role != "condition" else ():
        for side, edit in _mending(trial, screen, frame):
            pair = {_jumbled(edit.whole), _jumbled(sides[1 - side])}
            is_twin = pair == set(map(_jumbled, step.previous))
            if edit.kind <= e.FACTOR and not is_twin and len(pair) == 2:
                return _refuted(trial, screen, frame, edit)
    return None


def _cost(reading: Reading) -> tuple[int, bool]:
    """The likeliest readings come first, and of those the quickest, whose sizes are all 1."""
    return reading.strays, not reading.builder.is_flat


def _mending(trial: Trial, screen: Screen, frame: Frame) -> Iterator[tuple[int, e.Edit]]:
    reading = screen.reading
    builder = replace(reading.builder, guesses={}, wanted={}, used={})
    builder.sizes = replace(builder.sizes, is_open=False)
    trees, bodies = reading.trees, [one.body for one in reading.builder.used.values()]
    is_dear = not builder.is_flat and builder.has_arrays and any(t.has("deriv") for t in trees)
    is_free = not reading.strays or is_declared(reading) or any(t.has("deriv") for t in trees)
    most = e.DIGIT if not is_free else e.NAME if _is_plain(trial, reading) else e.INDEX
    most = e.RENAME if is_declared(reading) else most
    found = [
        (side, edit)
        for side in (1, 0)
        for edit in e.edits(trees[side], [trees[1 - side], *bodies], most)
    ]
    for side, edit in sorted(found, key=lambda pair: pair[1].kind):
        trial.budget -= 1 + 4 * is_dear
        if trial.budget < 0:
            return
        try:
            pair = list(reading.terms[:2])
            pair[side] = builder.read(edit.whole, reading.bound)
            signed = 6 * screen.has_kinks
            if not screen.agrees(frame, *pair) or screen.outcome(*pair, signed=signed) is not True:
                continue
            is_zero = edit.kind == e.SIGN and screen.vanishes(reading.terms[1 - side])
            if is_zero or not screen.vanishes(*pair):
                yield side, edit
        except (Unreadable, *UNDEFINED):
            continue


def _is_plain(trial: Trial, reading: Reading) -> bool:
    """Whether a lost factor or a wrong name is more likely a slip than something meant."""
    is_derivative = any(tree.has("deriv") for tree in reading.trees)
    return trial.step.role in ("claim", "link") or is_derivative or is_declared(reading)


@dataclass(frozen=True)
class _Mend:
    """An edit that makes a step hold. It may show a slip, or only something that was meant."""

    trial: Trial
    reading: Reading
    side: int
    edit: e.Edit

    @property
    def role(self) -> str:
        return self.trial.step.role

    @property
    def edited(self) -> Tree:
        return self.reading.trees[self.side]

    @property
    def other(self) -> Tree:
        return self.reading.trees[1 - self.side]

    @property
    def used(self) -> list[Meaning]:
        return list(self.reading.builder.used.values())

    @property
    def is_derivative(self) -> bool:
        return any(term.has("deriv") for term in self.reading.terms)

    @property
    def is_whole(self) -> bool:
        return bare(self.edit.old).key == bare(self.edited).key and self.edit.kind != e.INDEX


def _makes_a_twin(mend: _Mend) -> bool:
    """Whether it only makes the sides identical, or turns one case into another."""
    bodies = [one.body for one in mend.used if one.head.key == mend.other.key or not mend.side]
    in_order = mend.role == "link"  # a step of a chain may do no more than reorder
    mended = _jumbled(mend.edit.whole, in_order)
    return mend.role not in ("result", "claim") and any(
        mended == _jumbled(twin, in_order) for twin in (mend.other, *bodies)
    )


def _has_two_weights(mend: _Mend) -> bool:
    """A letter is both bold and light, and the two may be meant as one."""
    names, keys = mend.edited.names | mend.other.names, mend.edited.key + mend.other.key
    return any(is_bold(n) and light(n) in names and f"({light(n)}," not in keys for n in names)


def _only_gives_a_number(mend: _Mend) -> bool:
    """It changes a value, or turns a whole side into one."""
    is_value = not (mend.edited.names or mend.is_derivative or mend.used)
    is_alone = mend.role == "equation" and not (mend.is_derivative and mend.side)
    return is_value or (not mend.other.names and (mend.edit.kind > e.DIGIT or is_alone))


def _may_be_a_property(mend: _Mend) -> bool:
    """A matrix may be orthogonal, or have the x_i as its columns."""
    old, new, keys = mend.edit.old, mend.edit.new, mend.edited.key + mend.other.key
    if mend.edit.kind == e.ARRAY:
        own = root(old.parts[0] if old.kind == "T" else old)
        return any(n != own and own in relatives(n) for n in mend.edited.names | mend.other.names)
    is_inverse = new.key.endswith("neg:(num:1()))") and mend.reading.builder.has_arrays
    return new.kind == "pow" and (
        node("T", old).key in keys or (is_inverse and new.key not in keys)
    )


def _rests_on_a_guess(mend: _Mend) -> bool:
    """A larger edit, where a name has several meanings or a part is not understood."""
    reading, kind = mend.reading, mend.edit.kind
    if "densities" in reading.builder.sizes.conventions:
        return kind > e.SIGN
    is_reused = mend.trial.reused(reading)
    if any(not one.body.names for one in is_reused):
        return True  # the numbers of a worked example change from one line to the next
    norms = {
        t.text
        for one in (*reading.trees, *(m.body for m in mend.used))
        for t in one.walk()
        if t.kind == "norm"
    }
    if reading.builder.is_flat and "1" in norms and len(norms) > 1:
        return True  # at size 1, all norms are alike
    if kind >= e.NAME and any(one.has("mean") for one in reading.terms):
        return True  # the mean of what is left may just be 0
    if mend.role != "link" and mend.trial.screen(reading).has_dependents:
        return True
    is_vague = reading.doubt or mend.edited.has("dots") or "var:|" in reading.terms[0].key
    return not is_declared(reading) and bool(
        (kind > e.DIGIT and is_reused) or (kind >= e.NAME and is_vague)
    )


def _may_be_a_variant(mend: _Mend) -> bool:
    """A loss is often stated again with another sign or scale, and a short formula may be new."""
    if mend.is_whole and not all(one.asserts for one in mend.used):
        return True
    if mend.is_whole and mend.edit.new.kind == "pow":
        return True  # MM = M says that M is a projection
    is_far = any(one.place.section != mend.trial.scope.place.section for one in mend.used)
    is_stated, kind = is_declared(mend.reading), mend.edit.kind
    if mend.role != "restatement" or mend.is_derivative:
        return is_far and not is_stated and mend.role != "link"
    is_long = len(list(mend.edited.walk())) > 9 and (is_stated or (kind <= e.FACTOR and not is_far))
    return not mend.side or mend.is_whole or not (is_long or (is_stated and kind == e.INDEX))


def _may_be_summed(mend: _Mend) -> bool:
    """An index that is repeated may be summed over, as physicists write."""
    keys, lost = mend.edited.key + mend.other.key, mend.edit.old.names - mend.edit.new.names
    is_repeated = mend.edit.kind == e.INDEX and any(keys.count(f",{n})") > 1 for n in lost)
    return is_repeated and mend.role != "link" and not is_declared(mend.reading)


def _is_too_short(mend: _Mend) -> bool:
    """Some edit will mend almost any short formula, and the larger edits are the more likely to."""
    trees = (*mend.reading.trees, *(one.body for one in mend.used if one.asserts))
    size = sum(1 for tree in trees for _ in tree.walk())
    least = 20 if mend.edit.kind == e.RENAME else 11 if mend.edit.kind > e.DIGIT else 0
    return size < least and not mend.is_derivative


_NO_SIGN = (
    _is_too_short,
    _has_two_weights,
    _only_gives_a_number,
    _may_be_a_property,
    _rests_on_a_guess,
    _may_be_a_variant,
    _may_be_summed,
)


def _is_a_sign(mend: _Mend) -> bool:
    if mend.role == "claim":
        return not any(one.asserts for one in mend.trial.facts(mend.reading))
    return not any(doubt(mend) for doubt in _NO_SIGN)


def _refuted(trial: Trial, screen: Screen, frame: Frame, edit: e.Edit) -> Ruling:
    reading, found, detail = screen.reading, screen.counterexample(frame), ""
    is_exact = not reading.builder.guesses and not screen.facts
    if is_exact and (exact := trial.exact(reading)):
        outcome = exact.outcome(1.5)
        found, detail = (
            outcome.counterexample or found,
            outcome.detail * bool(outcome.counterexample),
        )
    fix = edit.fix(trial.step.passage.tokens)
    judgement = Judgement(Verdict.REFUTED, detail, "", found, str(edit), str(trial.step), fix)
    return Ruling(judgement, (edit.old.start, edit.old.end))


def _jumbled(tree: Tree, in_order: bool = False) -> str:
    """A key that does not depend on brackets, or on the order of terms and factors."""
    while bare(tree).kind == "T" or (bare(tree).kind == "pow" and bare(tree).parts[1].text == "1"):
        tree = bare(tree).parts[0]
    tree = bare(tree)
    parts = [
        _jumbled(p, in_order) for p in tree.parts if tree.kind != "mul" or bare(p).key != ONE.key
    ]
    if (tree.kind == "mul" and len(parts) == 1) or (tree.kind == "div" and parts[1] == "num1([])"):
        return parts[0]
    is_free = tree.kind in ("add", "mul") and not in_order
    return f"{tree.kind}{tree.text}({sorted(parts) if is_free else parts})"
