"""The judgement on one link. It is refuted only when every fair reading of it fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derivations.documents.findings import Judgement, unchecked
from derivations.documents.judging import guards
from derivations.documents.judging.claims import Attempt, within_limits
from derivations.documents.judging.conditions import Condition, Conditions
from derivations.documents.judging.suggestions import suggestion
from derivations.documents.judging.tacit import tacit_conditions
from derivations.documents.parsing import names
from derivations.documents.parsing.syntax import Number
from derivations.documents.reading.alternatives import ROW_GRADIENTS
from derivations.documents.reading.definitions import FaultyDefinitionError
from derivations.documents.reading.glossary import Glossary
from derivations.documents.reading.reader import Doubt
from derivations.documents.reading.relations import Link
from derivations.engine.notation.shapes import ShapeError
from derivations.engine.verdicts import Verdict

_MOST_READINGS = 12


@dataclass
class Judge:
    glossary: Glossary
    conditions: Conditions
    link: Link
    doubts: Sequence[Doubt] = ()  # those that the prose gives
    is_claimed: bool = False  # a comment says that it is a claim, so no doubt counts
    restates: bool = False  # its left side is a name that has a definition

    def judge(self) -> Judgement:
        return within_limits(self._judge)

    def _judge(self) -> Judgement:
        first = first_attempt(self.link, self.glossary, self.conditions.assumed(self.link))
        fails = first.judgement.verdict == Verdict.REFUTED
        may_be_misread = fails or isinstance(first.error, FaultyDefinitionError)
        if may_be_misread and (judgement := self._under_other_readings(first)):
            return judgement
        if not fails:
            return first.judgement
        from_form = guards.from_form(first, restates=self.restates)
        doubts = [] if self.is_claimed else [*self.doubts, *first.reader.doubts, *from_form]
        if first.error or any(doubt.is_condition and doubt.firm for doubt in doubts):
            return self._refutation(first, first, doubts)
        return self._under_conditions(first, doubts)

    def _under_other_readings(self, first: Attempt) -> Judgement | None:
        for other in other_readings(first):
            taken = sorted(other.taking, key=lambda alternative: alternative.description)
            remedy = next((alternative.remedy for alternative in taken if alternative.remedy), "")
            if not (remedy and self.is_claimed) and other.is_promising() and other.judgement.holds:
                self.glossary.uses_rows |= ROW_GRADIENTS in taken
                description = " and ".join(alternative.description for alternative in taken)
                if remedy:
                    return unchecked(f"it holds if {description}", remedy)
                return replace(other.judgement, detail=f"read so that {description}")
        return None

    def _under_conditions(self, first: Attempt, doubts: list[Doubt]) -> Judgement:
        """A claim that fails in general may hold under conditions that came before it."""
        is_condition = any(doubt.is_condition for doubt in doubts)
        is_value = isinstance(self.link.right, Number)
        shown = edited = first
        for given in self.conditions.to_try(self.link):
            links = [*first.given, *(condition.link for condition in given)]
            attempt = Attempt(self.link, first.reader.glossary, links)
            if any(doubt.firm for doubt in doubts) and not attempt.is_promising():
                continue
            is_stated = all(condition.is_stated for condition in given)
            if attempt.judgement.holds:
                if is_condition and not is_stated:  # one condition follows from another
                    return self._refutation(first, first, doubts)
                return self._given(attempt, given)
            if attempt.error or attempt.judgement.verdict == Verdict.UNCHECKED:
                doubts.append(Doubt(f"it may depend on {_cited(given)}", firm=False))
            elif any(condition.is_case for condition in given):
                continue  # at one value of a variable, too many edits would pass
            elif (not is_condition or (is_stated and not is_value)) and (
                edited is first or given[1:]
            ):
                # A counterexample should meet what the prose imposes.
                shown, edited = attempt if is_stated else shown, attempt
        return self._tacitly(first, doubts) or self._refutation(shown, edited, doubts)

    def _tacitly(self, first: Attempt, doubts: list[Doubt]) -> Judgement | None:
        if self.is_claimed or any(doubt.firm or doubt.is_condition for doubt in doubts):
            return None
        for link in tacit_conditions(self.glossary, self.link):
            if Attempt(self.link, first.reader.glossary, [*first.given, link]).is_promising():
                return unchecked(f"it seems to hold only if {link}", f"assume {link}")
        return None

    def _given(self, attempt: Attempt, given: list[Condition]) -> Judgement:
        if all(condition.section == self.glossary.section for condition in given):
            return replace(attempt.judgement, detail=f"given {_cited(given)}")
        remedy = "assume " + ", ".join(str(condition.link) for condition in given)
        return unchecked(f"it holds if {_cited(given)} still applies", remedy)

    def _refutation(self, shown: Attempt, edited: Attempt, doubts: list[Doubt]) -> Judgement:
        firm = [doubt for doubt in doubts if doubt.firm]
        edit = "" if firm else suggestion(edited, is_decisive=bool(doubts))
        if edit or not doubts:
            return replace(shown.judgement, suggestion=edit)
        doubt = (firm or doubts)[0]
        if any(doubt.is_condition for doubt in doubts):
            self.conditions.add(self.link, is_stated=doubt in self.doubts)
        return replace(unchecked(doubt.reason, doubt.remedy), reading=shown.judgement.reading)


def _cited(conditions: list[Condition]) -> str:
    lines = sorted({condition.link.line for condition in conditions})
    return f"the condition on line {', '.join(map(str, lines))}"


def first_attempt(link: Link, glossary: Glossary, given: Sequence[Link] = ()) -> Attempt:
    """The plain reading; or one by this section alone, if names from earlier ones spoil it."""
    first = Attempt(link, glossary, given)
    if glossary.section == 1 or (first.error is None and first.judgement.holds):
        return first
    fresh = Attempt(link, glossary.of_this_section(), given)
    if fresh.error is not None:
        return first
    if first.error is not None and not isinstance(first.error, ShapeError):
        return fresh
    is_suspect = first.error or any(old.section < glossary.section for old in first.reader.used)
    is_whole = not {symbol for symbol in fresh.reader.undeclared if names.is_capital(symbol.name)}
    return fresh if is_suspect and is_whole and fresh.is_promising() else first


def other_readings(first: Attempt) -> Iterator[Attempt]:
    """The readings that take one alternative, and then those that take two."""
    waiting = [frozenset([alternative]) for alternative in first.reader.offered]
    for _, taking in zip(range(_MOST_READINGS), waiting, strict=False):
        attempt = Attempt(first.link, first.reader.glossary, first.given, taking)
        yield attempt
        pairs = (taking | {one} for one in attempt.reader.offered if len(taking) == 1)
        waiting += [pair for pair in pairs if pair not in waiting]
