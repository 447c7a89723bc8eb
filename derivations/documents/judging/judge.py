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
        if first.judgement.holds:
            return first.judgement
        if first.judgement.verdict == Verdict.REFUTED or isinstance(
            first.error, FaultyDefinitionError
        ):
            for other in other_readings(first):
                if other.is_promising() and other.judgement.holds:
                    return self._under_other_reading(other)
        if first.judgement.verdict != Verdict.REFUTED:
            return first.judgement
        doubts = [*self.doubts, *first.reader.doubts, *guards.from_form(first, self.restates)]
        shown = first
        for given in self.conditions.to_try(self.link) if first.error is None else ():
            attempt = Attempt(self.link, self.glossary, [*first.given, *(c.link for c in given)])
            lines = ", ".join(sorted({str(condition.link.line) for condition in given}))
            if attempt.judgement.holds and all(condition.is_stated for condition in given):
                return replace(attempt.judgement, detail=f"given the condition on line {lines}")
            if attempt.judgement.holds:
                remedy = "assume " + ", ".join(str(condition.link) for condition in given)
                return unchecked(f"it holds only if the equation on line {lines} does", remedy)
            if attempt.error or attempt.judgement.verdict == Verdict.UNCHECKED:
                doubts.append(Doubt(f"it may depend on the condition on line {lines}", firm=False))
            elif given == self.conditions.relevant(self.link) and all(c.is_stated for c in given):
                shown = attempt  # its counterexample meets the conditions
        return self._refutation(shown, [] if self.is_claimed else doubts)

    def _under_other_reading(self, attempt: Attempt) -> Judgement:
        taken = sorted(attempt.taking, key=lambda alternative: alternative.description)
        description = " and ".join(alternative.description for alternative in taken)
        self.glossary.uses_rows |= ROW_GRADIENTS in taken
        remedy = next((alternative.remedy for alternative in taken if alternative.remedy), "")
        if remedy:
            return unchecked(f"it holds if {description}", remedy)
        return replace(attempt.judgement, detail=f"read so that {description}")

    def _refutation(self, attempt: Attempt, doubts: list[Doubt]) -> Judgement:
        doubt = next((doubt for doubt in doubts if doubt.firm), None)
        edit = "" if doubt else suggestion(attempt)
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
