"""The judgement on one link. It is refuted only when every fair reading of it fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derivations.documents import limits
from derivations.documents.findings import Judgement, unchecked
from derivations.documents.judging import guards
from derivations.documents.judging.claims import Attempt, Link
from derivations.documents.judging.conditions import Conditions
from derivations.documents.judging.suggestions import suggestion
from derivations.documents.reading.alternatives import ROW_GRADIENTS, Alternative
from derivations.documents.reading.definitions import FaultyDefinitionError
from derivations.documents.reading.glossary import Glossary
from derivations.documents.reading.reader import Doubt
from derivations.engine.limits import LimitError, time_limit
from derivations.engine.verdicts import Verdict

_MOST_READINGS = 12


@dataclass
class Judge:
    """`is_claimed` is set when a comment says that the link is a claim: no doubt then counts."""

    glossary: Glossary
    conditions: Conditions
    link: Link
    doubts: Sequence[Doubt] = ()
    is_claimed: bool = False
    restates: bool = False  # its left side is a name that has a definition

    def judge(self) -> Judgement:
        try:
            with time_limit(limits.CLAIM_SECONDS):
                return self._judge()
        except LimitError as error:
            return unchecked(str(error))
        except RecursionError:
            return unchecked("it is nested too deeply, counting the definitions that it uses")

    def _judge(self) -> Judgement:
        first = Attempt(self.link, self.glossary, self.conditions.assumed(self.link))
        fails = first.judgement.verdict == Verdict.REFUTED
        if fails or isinstance(first.error, FaultyDefinitionError):
            for other in other_readings(first):
                needs_consent = any(alternative.remedy for alternative in other.taking)
                if self.is_claimed and needs_consent:
                    continue
                if other.is_promising() and other.judgement.holds:
                    return self._under_other_reading(other)
        if not fails:
            return first.judgement
        doubts = [*self.doubts, *first.reader.doubts, *guards.from_form(first, self.restates)]
        doubts = [] if self.is_claimed else doubts
        if first.error or any(doubt.is_condition and doubt.firm for doubt in doubts):
            return self._refutation(first, doubts)
        return self._under_conditions(first, doubts)

    def _under_conditions(self, first: Attempt, doubts: list[Doubt]) -> Judgement:
        """A claim that fails in general may hold under conditions that came before it."""
        is_condition, shown, editable = any(doubt.is_condition for doubt in doubts), first, first
        for given in self.conditions.to_try(self.link):
            attempt = Attempt(self.link, self.glossary, [*first.given, *(c.link for c in given)])
            lines = ", ".join(map(str, sorted({condition.link.line for condition in given})))
            if attempt.judgement.holds:
                if is_condition and not all(condition.is_stated for condition in given):
                    return self._refutation(first, doubts)
                return replace(attempt.judgement, detail=f"given the condition on line {lines}")
            if attempt.error or attempt.judgement.verdict == Verdict.UNCHECKED:
                doubts.append(Doubt(f"it may depend on the condition on line {lines}", firm=False))
            elif not is_condition and (editable is first or len(given) > 1):
                editable = attempt
                # A counterexample should meet what the prose imposes.
                shown = attempt if all(condition.is_stated for condition in given) else shown
        return self._refutation(shown, doubts, editable)

    def _under_other_reading(self, attempt: Attempt) -> Judgement:
        taken = sorted(attempt.taking, key=lambda alternative: alternative.description)
        description = " and ".join(alternative.description for alternative in taken)
        self.glossary.uses_rows |= ROW_GRADIENTS in taken
        remedy = next((alternative.remedy for alternative in taken if alternative.remedy), "")
        if remedy:
            return unchecked(f"it holds if {description}", remedy)
        return replace(attempt.judgement, detail=f"read so that {description}")

    def _refutation(
        self, attempt: Attempt, doubts: list[Doubt], editable: Attempt | None = None
    ) -> Judgement:
        doubt = next((doubt for doubt in doubts if doubt.firm), None)
        edit = "" if doubt else suggestion(editable or attempt)
        if edit or not doubts:
            return replace(attempt.judgement, suggestion=edit)
        doubt = doubt or doubts[0]
        if any(doubt.is_condition for doubt in doubts):
            self.conditions.add(self.link, is_stated=doubt in self.doubts and doubt.firm)
        remedy = "assume" if doubt.is_condition else doubt.remedy
        return replace(unchecked(doubt.reason, remedy), reading=attempt.judgement.reading)


def other_readings(first: Attempt) -> Iterator[Attempt]:
    """The readings that take one alternative, and then those that take two."""
    offered = list(first.reader.offered)
    waiting: list[frozenset[Alternative]] = [frozenset([one]) for one in offered]
    for taking in waiting:
        if waiting.index(taking) == _MOST_READINGS:
            return
        attempt = Attempt(first.link, first.reader.glossary, first.given, taking)
        yield attempt
        pairs = (taking | {one} for one in attempt.reader.offered if len(taking) == 1)
        waiting += [pair for pair in pairs if pair not in waiting]
