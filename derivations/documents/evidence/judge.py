"""Gives one step its verdict.

It holds if it does in some fair reading. It is refuted if it fails in every one, and either one
small edit makes it hold or nothing in it is unknown. Otherwise it is unchecked.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING

from derivations.documents import limits
from derivations.documents.evidence import edits as e
from derivations.documents.evidence.floats import UNDEFINED, Frame
from derivations.documents.evidence.screening import Screen
from derivations.documents.findings import Judgement, Verdict, unchecked
from derivations.documents.readings.choices import (
    Reading,
    build,
    definitions,
    letters,
    readings,
    variants,
)
from derivations.documents.readings.terms import ONE, Misfit, Unreadable
from derivations.documents.scope import prose
from derivations.documents.scope.declarations import member_of
from derivations.documents.scope.givens import Fact, Scope, slot
from derivations.documents.scope.steps import Side, Step
from derivations.documents.trees import vocabulary as v
from derivations.documents.trees.tree import (
    SCALAR,
    Tree,
    bare,
    is_bold,
    is_index_letter,
    letter,
    light,
    node,
    root,
    terms,
)

if TYPE_CHECKING:
    from derivations.documents.evidence.exact import Exact

_CLAIMS = ("claim", "link", "equation", "restatement", "result")
_NOT_CLAIMS = {
    "update": ("it updates a name", "skip"),
    "condition": ("it is a condition", "assume"),
    "redefinition": ("it defines a name anew", "define"),
}
_CONSTANT = re.compile(r"(?i)\\mathrm\{const(ant)?\}|.*const\..*")
_PROOF_SECONDS = 0.4


@dataclass(frozen=True)
class Ruling:
    judgement: Judgement
    span: tuple[int, int] | None = None
    line: int = 0  # of the edit


@dataclass
class Judge:
    """`failed` has the positions of the statements that have been refuted."""

    step: Step
    scope: Scope
    failed: Collection[int]
    deadline: float
    relation: str = "="
    over: Sequence[str] = ()
    failures: list[tuple[Screen, Frame]] = field(default_factory=list)
    budget: int = limits.EDITS

    def ruling(self) -> Ruling:
        step = self.step
        if step.relation == r"\in" or (step.role == "definition" and not step.previous):
            return Ruling(self._shapes())
        if step.role == "definition":
            return self._rearranged() or Ruling(self._shapes())
        if doubt := self._prepare():
            return Ruling(doubt)
        if not (self.step.left.tree.names | self.step.right.tree.names) - {"e", r"\pi"}:
            return self._arithmetic()
        first, held = self._screened()
        if held is not None and not held.doubt and (found := self._holding(first, held)):
            return Ruling(found)
        if (found := self._from_facts(first)) is not None:
            return Ruling(found)
        if step.role == "claim":
            return self._mended() or Ruling(self._last_word(first))
        is_weak = held is not None and held.builder.is_flat and bool(self.failures)
        if held is not None and not is_weak:
            fault = self._misfit(first) if held.builder.is_flat else None
            return fault or Ruling(unchecked(held.doubt or "it is not settled", held.remedy))
        if step.role in _NOT_CLAIMS:
            return self._rearranged() or Ruling(unchecked(*_NOT_CLAIMS[step.role]))
        if doubt := self._excuse():
            return Ruling(doubt)
        if step.previous and (ruling := self._rearranged()) and ruling.judgement.holds:
            return ruling
        if held is not None:
            self.failures = [pair for pair in self.failures if not pair[0].reading.builder.is_flat]
        ruling = self._mended() or (None if held else self._closed(first)) or self._rearranged()
        if ruling and ruling.judgement.verdict == Verdict.REFUTED and self._rests_on_a_fact(first):
            return Ruling(unchecked("it holds given an earlier equation"))
        if held is not None:
            return ruling or self._misfit(first) or Ruling(unchecked(held.doubt, held.remedy))
        return ruling or self._misfit(first) or Ruling(self._unsettled(first))

    def _prepare(self) -> Judgement | None:
        """Work out what is being compared. A judgement says why nothing can be."""
        step, head = self.step, bare(self.step.head)
        self.relation = step.relation if step.relation in v.ORDERS else "="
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
            self.relation = "rising"
            self.over = sorted({letter(n) for one in extremes for n in one.parts[0].names})
        elif (step.relation == r"\propto" or has_constant) and all(kept):
            head = bare(head.parts[0]) if head.kind == "fn" else head
            count = head.text.replace(";", "|").find("|")
            arguments = (
                head.parts[1 : count + 1 if count > 0 else None] if head.kind == "call" else ()
            )
            self.over = sorted({letter(name) for one in arguments for name in one.names})
            self.relation = "offset" if has_constant else "factor"
            if has_constant:
                left, right = (Side(node("add", *some)) for some in kept)
                self.step = replace(step, left=left, right=right)
            if not self.over:
                return unchecked("what its constant may depend on is not said")
        return None

    def _screen(self, reading: Reading, facts: Sequence[tuple[Tree, Tree]] = ()) -> Screen:
        return Screen(reading, self.deadline, self.relation, self.over, facts)

    def _screened(self) -> tuple[Reading, Reading | None]:
        """The first reading, and the best one in which the step holds."""
        found = readings(self.step, self.scope)
        first, held = next(found), None
        early = variants(first, is_last_resort=False)
        for reading in chain([first], early, found):
            if not (held and reading.doubt):
                held = self._tried(reading) or held
            if held and not held.builder.is_flat:
                break
        return first, held

    def _tried(self, reading: Reading) -> Reading | None:
        """The reading, if the step holds in it. A failure is kept."""
        if reading.error:
            return None
        screen, sides = self._screen(reading), reading.terms
        outcome = screen.outcome(*sides, signed=24 * (self.relation in v.ORDERS))
        if isinstance(outcome, Frame):
            self.failures.append((screen, outcome))
        if outcome is not True:
            return None
        is_zero = any(not tree.names for tree in reading.trees)
        is_suspect = bool(reading.doubt or reading.builder.used) or "deriv:" in sides[0].key
        is_suspect &= self.step.role != "claim" and (bool(self.failures) or not is_zero)
        if is_suspect and screen.vanishes(*sides):
            return None  # what makes both sides 0 would excuse any factor
        if screen.has_dependents:
            reading.builder.guesses["what depends on what"] = None
        if reading.doubt or self.over or screen.outcome(*sides, signed=4) is True:
            return reading
        names = ", ".join(sorted(reading.builder.variables.keys() & reading.trees[0].names))
        remedy = f"declare {names} > 0" if names else "skip"
        return replace(reading, doubt="it holds only for some signs", remedy=remedy)

    def _holding(self, first: Reading, held: Reading) -> Judgement | None:
        builder = held.builder
        if any("complex" in one.traits for one in builder.variables.values()):
            return unchecked("it is about complex numbers")
        if self.relation == "rising" and "arg" not in self.step.right.tree.text:
            is_equal = Screen(held, self.deadline).outcome(*held.terms) is True
            if not is_equal:
                return unchecked("the two have their optimum at the same place, and no more")
        guesses = [one for one in builder.guesses if "is a function" not in one]
        if not guesses and not self.over and (exact := self._exact(held)):
            seconds = (
                limits.CLAIM_SECONDS / 2
                if builder.has_arrays or self.step.role == "claim"
                else _PROOF_SECONDS
            )
            if exact.is_proved(seconds):
                return Judgement(Verdict.PROVED, reading=str(exact.claim))
            is_rough = self.relation in v.ORDERS or any(
                one.has("rel", "cases") for one in held.terms
            )
            if is_rough and exact.outcome(1.0).verdict == Verdict.REFUTED:
                return None
        detail = f"it was read with a guess at {guesses[0]}" if guesses else "no proof was found"
        return Judgement(Verdict.TESTED, detail.replace("at that", "that"), reading=str(self.step))

    def _exact(self, reading: Reading, facts: Sequence[Fact] = ()) -> Exact | None:
        from derivations.documents.evidence.exact import exact  # SymPy is slow to import

        return None if reading.error or self.over else exact(reading, self.relation, facts)

    def _facts(self, first: Reading) -> list[Fact]:
        bodies = [one.body for one in first.builder.used.values()]
        names = {name for tree in (*first.trees, *bodies) for name in tree.names}
        names |= {text for text in names if len(text) == 1 for text in (text.upper(), text.lower())}
        return [one for one in self.scope.facts(names) if one.place.position not in self.failed]

    def _given(self, first: Reading) -> tuple[Exact | None, list[Fact]]:
        """The step for the engine, with all that the text asserts."""
        facts = [
            one
            for one in self._facts(first)
            if one.asserts and one.relation in v.ORDERS | {"=", r"\ne"}
        ]
        trees = [*first.trees, *(side for one in facts for side in (one.left, one.right))]
        reading = build(trees, self.scope, definitions(trees, self.scope)) if facts else first
        if any("is a function" not in guess for guess in reading.builder.guesses):
            return None, facts
        return self._exact(reading, facts), facts

    def _from_facts(self, first: Reading) -> Judgement | None:
        if first.error or not any(one.asserts for one in self._facts(first)):
            return None
        is_forced = self.step.role == "claim"
        is_bound = self.relation in v.ORDERS or any(
            one.relation != "=" for one in self._facts(first)
        )
        if not is_forced and not (
            (is_bound and self._is_stated(first)) or self._rests_on_a_fact(first)
        ):
            return None
        exact, _ = self._given(first)
        if exact is None or not exact.is_proved(
            limits.CLAIM_SECONDS / 2 if is_forced else _PROOF_SECONDS
        ):
            return None
        return Judgement(Verdict.PROVED, "given what is assumed", reading=str(exact.claim))

    def _last_word(self, first: Reading) -> Judgement:
        """A comment has called it a claim, so it is refuted if it fails."""
        exact, facts = self._given(first)
        if exact:
            outcome = exact.outcome(limits.CLAIM_SECONDS)
            remedy = "skip" * (outcome.verdict == Verdict.UNCHECKED)
            return Judgement(outcome.verdict, outcome.detail, remedy, outcome.counterexample)
        if isinstance(first.error, Misfit):
            return Judgement(Verdict.REFUTED, str(first.error))
        failures = [pair for pair in self.failures if pair[0].reading is first]
        if failures and not facts and not any(t.has("unknown", "int", "mean") for t in first.terms):
            return Judgement(Verdict.REFUTED, "", "", failures[0][0].counterexample(failures[0][1]))
        return self._unsettled(first)

    def _excuse(self) -> Judgement | None:
        passage = self.step.passage
        words = f"{passage.before} {prose.SENTENCE_END.split(passage.after)[0][:80]}"
        if passage.statement and passage.statement.oddity:
            return unchecked(passage.statement.oddity)
        if all(
            re.search(r"[(,]d,(?!d\b)[a-zA-Z\\]+[,)]", s.tree.key)
            for s in (self.step.left, self.step.right)
        ):
            return unchecked("it may be about differentials")
        if prose.LOOSENS.is_in(words) or (
            self.step.role != "link" and prose.APPROXIMATES.is_in(words)
        ):
            return unchecked("it is said to be inexact")
        if self.step.role == "restatement" and prose.VARIES.is_in(passage.sentence):
            return unchecked("it may be a variant of what was defined", "define")
        return None

    def _unsettled(self, first: Reading) -> Judgement:
        if first.error and not self.failures:
            return unchecked(f"it cannot be read: {first.error}")
        if not self.failures:
            return unchecked("it has no value at the points that were tried")
        if self.step.role == "restatement":
            return unchecked("it does not follow from the earlier meaning of its name", "define")
        remedy = "assume" if self.step.role == "equation" else "skip"
        return unchecked("it is no identity as it stands, and may rest on something else", remedy)

    def _rests_on_a_fact(self, first: Reading) -> bool:
        facts = [one for one in self._facts(first) if one.relation == "="][:4]
        for some in [[one] for one in facts] + [facts] * (len(facts) > 1):
            trees = [*first.trees, *(side for one in some for side in (one.left, one.right))]
            for meanings, is_flat in ((first.builder.meanings, False), ({}, True)):
                reading = build(trees, self.scope, meanings, is_flat=is_flat)
                if reading.error:
                    continue
                screen = self._screen(
                    reading, [*zip(reading.terms[2::2], reading.terms[3::2], strict=True)]
                )
                sides = reading.terms[:2]
                if screen.outcome(*sides) is True and not screen.vanishes(*sides):
                    return True
                break
        return False

    def _rests_on_a_total(self, reading: Reading) -> bool:
        """Whether it holds if some shares add up to 1."""
        totals = {}
        for whole in (one for side in reading.terms for one in side.walk() if one.kind == "big"):
            index = whole.parts[0]
            for member in whole.parts[1].walk():
                if (
                    member.kind in ("var", "entry")
                    and member.shape == SCALAR
                    and [p.key for p in member.parts[-1:]] == [index.key]
                ):
                    totals[member.key] = Tree("big", "sum", (index, member))
        for total in [
            one for key, one in totals.items() if not re.search(r"var:\W*(mathbf.)?[xX]", key)
        ][:4]:
            screen = self._screen(reading, [(total, ONE)])
            if screen.outcome(*reading.terms) is True and not screen.vanishes(*reading.terms):
                return True
        return False

    def _mended(self) -> Ruling | None:
        """A refutation, if one small edit makes the step hold."""
        if self.relation in v.ORDERS:
            return None
        ranked = sorted(self.failures, key=lambda pair: pair[0].reading.strays)
        ranked = [
            p
            for p in ranked
            if not p[0].reading.builder.sizes.conventions
            - self.scope.declaration("").traits
            - {"exact limits", "densities"}
        ]
        for screen, frame in ranked[:4]:
            reading = screen.reading
            if reading.strays > min(ranked[0][0].reading.strays + 2, 4):
                break
            for side, edit in self._mending(screen, frame, (1, 0)):
                if not self._is_a_sign(reading, side, edit):
                    continue
                return self._tacit(reading) or self._refuted(screen, frame, edit)
        return None

    def _tacit(self, reading: Reading) -> Ruling | None:
        """The last check before a refutation: the assumptions that authors leave unsaid."""
        if self.step.role == "claim":
            return None
        if held := next(filter(None, map(self._tried, variants(reading))), None):
            return Ruling(unchecked(held.doubt or "it is not settled", held.remedy))
        if not self.over and self._rests_on_a_total(reading):
            return Ruling(unchecked("it holds if something in it adds up to 1"))
        return None

    def _mending(
        self, screen: Screen, frame: Frame, sides: Sequence[int]
    ) -> Iterator[tuple[int, e.Edit]]:
        reading = screen.reading
        builder = replace(reading.builder, guesses={}, wanted={}, used={})
        builder.sizes = replace(builder.sizes, is_open=False)
        trees, bodies = reading.trees, [one.body for one in reading.builder.used.values()]
        is_free = (
            not reading.strays or self._is_stated(reading) or any(t.has("deriv") for t in trees)
        )
        most = e.DIGIT if not is_free else e.NAME if self._is_plain(reading) else e.INDEX
        most = e.RENAME if self._is_stated(reading) else most
        found = [
            (side, edit)
            for side in sides
            for edit in e.edits(trees[side], [trees[1 - side], *bodies], most)
        ]
        for side, edit in sorted(found, key=lambda pair: pair[1].kind):
            self.budget -= 1
            if self.budget < 0:
                return
            try:
                pair = list(reading.terms[:2])
                pair[side] = builder.read(edit.whole, reading.bound)
                signed = 6 * screen.has_kinks
                if (
                    not screen.agrees(frame, *pair)
                    or screen.outcome(*pair, signed=signed) is not True
                ):
                    continue
                is_zero = edit.kind == e.SIGN and screen.vanishes(reading.terms[1 - side])
                if is_zero or not screen.vanishes(*pair):
                    yield side, edit
            except (Unreadable, *UNDEFINED):
                continue

    def _is_plain(self, reading: Reading) -> bool:
        """Whether a lost factor or a wrong name is more likely a slip than something meant."""
        is_derivative = any(tree.has("deriv") for tree in reading.trees)
        return self.step.role in ("claim", "link") or is_derivative or self._is_stated(reading)

    def _is_a_sign(self, reading: Reading, side: int, edit: e.Edit) -> bool:
        """Whether an edit that mends the step shows a slip, and not something that was meant."""
        role, used = self.step.role, reading.builder.used.values()
        if role == "claim":
            return not any(one.asserts for one in self._facts(reading))
        edited, other = reading.trees[side], reading.trees[1 - side]
        is_derivative = any(term.has("deriv") for term in reading.terms)
        is_stated = self._is_stated(reading)
        twins = [other, *(one.body for one in used if one.head.key == other.key or not side)]
        in_order = role == "link"  # a step of a chain may do no more than reorder
        if role != "result" and any(
            _jumbled(edit.whole, in_order) == _jumbled(twin, in_order) for twin in twins
        ):
            return False  # it only makes the sides identical, or turns one case into another
        names = edited.names | other.names
        if any(
            is_bold(one) and light(one) in names and f"({light(one)}," not in edited.key + other.key
            for one in names
        ):
            return False  # a letter is in two weights, which may be meant as one
        if (
            edit.kind >= e.NAME
            and not is_stated
            and (
                reading.doubt
                or "which members a set has" in reading.builder.guesses
                or edited.has("dots")
            )
        ):
            return False
        if (edit.kind > e.DIGIT and not other.names) or not (edited.names or is_derivative or used):
            return False
        is_reused = any(
            len({m.place for m in self.scope.meanings(slot(one.head))}) > 1 for one in used
        )
        if edit.kind > e.DIGIT and is_reused and not is_stated:
            return False  # the name may have yet another meaning here
        if (
            edit.new.key.endswith("neg:(num:1()))")
            and reading.builder.has_arrays
            and role != "link"
        ):
            return is_stated
        if edit.new.kind == "pow" and node("T", edit.old).key in edited.key + other.key:
            return False  # the matrix may be orthogonal
        is_whole = bare(edit.old).key == bare(edited).key and edit.kind != e.INDEX
        if is_whole and any(not one.asserts for one in used):
            return False  # a loss is often restated with another sign or scale
        if role == "link":
            return True
        if any(one.place.section != self.scope.place.section for one in used) and not is_stated:
            return False
        if role == "restatement" and not is_derivative:
            return (
                side == 1
                and not is_whole
                and (is_stated or (len(list(edited.walk())) > 9 and edit.kind <= e.FACTOR))
            )
        is_small = not other.names and not (is_derivative and side)
        is_repeated = any(
            (edited.key + other.key).count(f",{n})") > 1 for n in edit.old.names - edit.new.names
        )
        return role == "result" or not (
            is_small or (edit.kind == e.INDEX and is_repeated and not is_stated)
        )

    def _refuted(self, screen: Screen, frame: Frame, edit: e.Edit) -> Ruling:
        reading, found, detail = screen.reading, screen.counterexample(frame), ""
        is_exact = not reading.builder.guesses and not screen.facts
        if is_exact and (exact := self._exact(reading)):
            outcome = exact.outcome(1.5)
            found, detail = (
                outcome.counterexample or found,
                outcome.detail * bool(outcome.counterexample),
            )
        fix = edit.fix(self.step.passage.tokens)
        judgement = Judgement(Verdict.REFUTED, detail, "", found, str(edit), str(self.step), fix)
        return Ruling(judgement, (edit.old.start, edit.old.end), edit.old.line)

    def _is_stated(self, reading: Reading) -> bool:
        builder = reading.builder
        unstated = [text for text, one in builder.variables.items() if not one.is_stated]
        is_read = not any(one.has("chance") or "unknown:opaque" in one.key for one in reading.terms)
        return is_read and all(text in builder.integers for text in unstated)

    def _closed(self, first: Reading) -> Ruling | None:
        """A refutation without an edit, if the step is plainly meant as an identity."""
        if not any(screen.reading is first for screen, _ in self.failures):
            return None
        if not (rule := self._why_closed(first)):
            return None
        if tacit := self._tacit(first):
            return tacit
        exact, _ = self._given(first)
        if exact:
            outcome = exact.outcome(limits.CLAIM_SECONDS / 2)
            if outcome.verdict != Verdict.REFUTED or not outcome.counterexample:
                return None
            return Ruling(
                Judgement(Verdict.REFUTED, outcome.detail, "", outcome.counterexample, rule=rule)
            )
        screen, frame = self.failures[0]
        if rule in ("its reverse holds", "it follows from definitions") and not self._facts(first):
            return Ruling(
                Judgement(Verdict.REFUTED, "", "", screen.counterexample(frame), rule=rule)
            )
        return None

    def _why_closed(self, first: Reading) -> str:
        step, builder, passage = self.step, first.builder, self.step.passage
        counts = {one.lower() for one in builder.integers}
        left, right = (letters(tree, self.scope, builder.meanings) - counts for tree in first.trees)
        traits = {trait for one in builder.variables.values() for trait in one.traits}
        if traits & {"special", "dependent", "complex"} or self.over:
            return ""
        is_stated = self._is_stated(first)
        is_concluded = prose.CONCLUDES.is_in(passage.before) and not prose.SOLVES.is_in(
            passage.sentence
        )
        is_near = all(one.place.section == passage.place.section for one in builder.used.values())
        screen = self.failures[0][0]
        if self.relation in v.ORDERS:
            if (
                not is_stated
                or left != right
                or self._facts(first)
                or any(t.has("unknown", "chance") for t in first.terms)
            ):
                return ""
            if prose.FOR_ALL.is_in(passage.sentence) and not builder.guesses:
                return "it is said to hold for all"
            return "its reverse holds" * (
                is_concluded and screen.outcome(*first.terms[::-1], signed=24) is True
            )
        is_derivative = bare(first.trees[0]).kind == "deriv" or root(first.trees[0]).endswith("'")
        if is_derivative and first.terms[0].has("deriv") and not right:
            is_alone = is_concluded and not passage.displayed and bool(builder.used)
            is_fresh = all(
                one.place.paragraph == passage.place.paragraph for one in builder.used.values()
            )
            return "it follows from definitions" * (is_alone and is_fresh)
        if builder.guesses and any("is a function" not in guess for guess in builder.guesses):
            return ""
        if not is_stated and (screen.has_kinks or any(ok for _, ok in screen.trials(*first.terms))):
            return ""
        if is_derivative and first.terms[0].has("deriv") and right <= left and is_near:
            return "it is a derivative of what is written out" * (
                not screen.vanishes(first.terms[0])
                and not first.terms[0].has("unknown")
                and not screen.has_dependents
            )
        if (
            not right
            or not left
            or not is_near
            or any(t.has("unknown") for t in first.terms) > is_stated
        ):
            return ""
        is_defined = bool(builder.used) and (step.role != "equation" or first.builder.has_arrays)
        has_arrays = any(one.shape not in (None, SCALAR) for one in builder.variables.values())
        is_meant = is_defined or not prose.SOLVES.is_in(passage.sentence)
        if (
            left == right
            and has_arrays
            and is_meant
            and (is_stated or (is_defined and step.role == "restatement"))
        ):
            if not is_defined and self._tried(build(first.trees, self.scope, {}, is_flat=True)):
                return ""  # such as AB = BA, which is said of some matrices
            return "its names are all declared or defined"
        if (
            is_stated
            and right <= left
            and (is_concluded or prose.OTHERWISE.is_in(passage.before))
            and not has_arrays
        ):
            return "it is concluded of declared numbers" * (not builder.guesses)
        is_product = first.trees[0].kind in ("mul", "pow") and first.trees[0].has("add")
        is_polynomial = not any(
            tree.has("fn", "div", "call", "big", "root") for tree in first.trees
        )
        is_asserted = is_concluded or (len(left) > 1 and not prose.SOLVES.is_in(passage.sentence))
        if is_product and left == right and first.trees[1].kind == "add" and is_asserted:
            return "it multiplies out" * (
                is_polynomial and not builder.has_arrays and not builder.used
            )
        if (
            is_stated
            and is_concluded
            and right <= left
            and any(f.asserts for f in self._facts(first))
        ):
            return "it is concluded from what is assumed"
        return ""

    def _rearranged(self) -> Ruling | None:
        """The equation holds if the solutions of the one before it satisfy it."""
        step = self.step
        if not step.previous:
            return None
        sides = (step.left.tree, step.right.tree)
        ours, theirs = (
            {one for tree in pair for one in letters(tree, self.scope, {})}
            for pair in (sides, step.previous)
        )
        if len(ours ^ theirs) > 1 or len(ours & theirs) < 2:
            return None
        failures = []
        for is_flat in (False, True):
            reading = build((*sides, *step.previous), self.scope, {}, is_flat=is_flat)
            if reading.error or (is_flat and not reading.builder.has_arrays):
                continue
            terms_ = reading.terms
            if Screen(reading, self.deadline).outcome(*terms_[2:]) is True:
                return None
            screen = Screen(reading, self.deadline, facts=[(terms_[2], terms_[3])])
            outcome = screen.outcome(*terms_[:2])
            if outcome is True:
                detail = "it follows from the equation before it"
                return Ruling(unchecked(detail) if is_flat else Judgement(Verdict.TESTED, detail))
            if (
                Screen(reading, self.deadline, facts=[(terms_[0], terms_[1])]).outcome(*terms_[2:])
                is True
            ):
                return None
            failures += [(screen, outcome)] if isinstance(outcome, Frame) else []
        for screen, frame in failures[::-1][:1] if step.role != "condition" else ():
            for side, edit in self._mending(screen, frame, (1, 0)):
                pair = {_jumbled(edit.whole), _jumbled(sides[1 - side])}
                is_twin = pair == set(map(_jumbled, step.previous))
                if edit.kind <= e.FACTOR and not is_twin and len(pair) == 2:
                    return self._refuted(screen, frame, edit)
        return None

    def _misfit(self, first: Reading) -> Ruling | None:
        """A shape fault needs shapes that the text states, in this section."""
        builder = first.builder
        if not isinstance(first.error, Misfit) or builder.guesses or builder.wanted:
            return None
        shapes = [one for one in builder.variables.values() if one.shape]
        if not self._is_stated(first) or not all(one.is_near for one in shapes):
            return None
        for convention in (
            "row gradients",
            "transposed jacobians",
            "row vectors",
            "entrywise products",
            "broadcasting",
        ):
            if not build(first.trees, self.scope, builder.meanings, conventions=[convention]).error:
                return Ruling(
                    unchecked(f"its shapes fit with {convention}", f"assume {convention}")
                )
        return Ruling(Judgement(Verdict.REFUTED, str(first.error)))

    def _shapes(self) -> Judgement:
        """A definition must be well formed, and `X^T X ∈ ℝ^{p×p}` is a claim."""
        step = self.step
        is_member = step.relation == r"\in"
        tree = step.left.tree if is_member else step.right.tree
        if not any(self.scope.declaration(name).shape not in (None, SCALAR) for name in tree.names):
            return unchecked("its shapes are not declared")
        reading = build([tree], self.scope, definitions([tree], self.scope))
        if ruling := self._misfit(reading):
            return ruling.judgement
        if (
            not is_member
            or reading.error
            or reading.builder.guesses
            or not self._is_stated(reading)
        ):
            return unchecked("its shapes are not all declared")
        found, stated = reading.terms[0].shape, dict(member_of(step.right.tree))["shape"]
        if (
            found == stated
            and "mathbb{R}" in step.right.tree.key
            and "_" not in step.right.tree.key
        ):
            return Judgement(Verdict.PROVED) if not step.optional else unchecked("")
        is_near = all(one.is_near for one in reading.builder.variables.values() if one.shape)
        if sorted(found) == sorted(stated) or not is_near:
            return unchecked("its shapes may follow another convention")
        return Judgement(Verdict.REFUTED, f"it is {' × '.join(found)}, not {' × '.join(stated)}")

    def _arithmetic(self) -> Ruling:
        """Numbers are compared to the digits shown."""
        step = self.step
        sides = (step.left.tree, step.right.tree)
        reading = build(sides, self.scope, {})
        screen = self._screen(reading)
        if reading.error or reading.builder.guesses or not (frame := screen.frame(0, 0)):
            return Ruling(unchecked("it cannot be read as arithmetic"))
        agrees = screen.agrees(frame, *reading.terms)
        if agrees is None:
            return Ruling(unchecked("a number in it is too large, or is not defined"))
        if agrees:
            return Ruling(self._holding(reading, reading) or unchecked("it is not settled"))
        slack = _rounding(reading, frame)
        from derivations.documents.evidence.floats import largest

        if largest(frame(reading.terms[0]) - frame(reading.terms[1])) <= slack:
            return Ruling(unchecked("it holds to the digits shown"))
        if doubt := unchecked("it is a condition") if step.role in _NOT_CLAIMS else self._excuse():
            return Ruling(doubt)
        for flip in step.left.parser.choices | step.right.parser.choices:
            other = build([side.read([flip]) for side in (step.left, step.right)], self.scope, {})
            if not other.error and self._screen(other).outcome(*other.terms) is True:
                return Ruling(
                    Judgement(Verdict.TESTED, "it was read with a guess at how it is to be parsed")
                )
        return Ruling(Judgement(Verdict.REFUTED, "", "", screen.counterexample(frame)))


def _rounding(reading: Reading, frame: Frame) -> float:
    """How far the sides can move if each decimal is off in its last digit."""
    from derivations.documents.evidence.floats import largest

    slack = 0.0
    for side, term in zip(reading.trees, reading.terms, strict=True):
        for decimal in (one for one in side.walk() if one.kind == "num" and "." in one.text):
            unit = 10.0 ** -len(decimal.text.split(".")[1]) * (1 if decimal is bare(side) else 0.5)
            moved = Tree("num", repr(float(decimal.text) + unit))
            other = side.replaced(decimal, moved)
            slack += largest(frame(reading.read(other)) - frame(term))
    is_round = any(
        re.search(r"pow:\(num:10\(|^num:\d+00\(", side.key) for side in reading.trees[1:]
    )
    return slack * 1.001 + is_round * 0.05 * largest(frame(reading.terms[1]))


def _jumbled(tree: Tree, in_order: bool = False) -> str:
    """A key that does not depend on brackets, or on the order of terms and factors."""
    while bare(tree).kind == "T" or (bare(tree).kind == "pow" and bare(tree).parts[1].text == "1"):
        tree = bare(tree).parts[0]
    tree = bare(tree)
    parts = [
        _jumbled(p, in_order) for p in tree.parts if tree.kind != "mul" or bare(p).key != ONE.key
    ]
    if tree.kind == "mul" and len(parts) == 1:
        return parts[0]
    is_free = tree.kind in ("add", "mul") and not in_order
    return f"{tree.kind}{tree.text}({sorted(parts) if is_free else parts})"
