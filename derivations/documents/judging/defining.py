"""An equation with a name on one side: a definition, a case, an update, or a restatement."""

from __future__ import annotations

from collections.abc import Iterable

from derivations.documents.findings import Judgement, Note, unchecked
from derivations.documents.judging import prose
from derivations.documents.judging.conditions import Conditions
from derivations.documents.judging.heads import Head
from derivations.documents.judging.inspection import inspected
from derivations.documents.judging.judge import Judge
from derivations.documents.judging.naming import Equation, Naming
from derivations.documents.judging.restating import Restatements
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.glossary import Definition, Glossary, Meaning
from derivations.documents.reading.relations import Link
from derivations.documents.reading.sets import numbers_in
from derivations.documents.reading.usage import symbols_in
from derivations.engine.verdicts import Verdict


class Definer:
    def __init__(self, glossary: Glossary, conditions: Conditions) -> None:
        self.glossary, self.conditions = glossary, conditions
        self.restatements = Restatements(glossary)
        self.naming = Naming(glossary)
        self._forms: dict[Definition, s.Syntax] = {}  # how each was solved for its name
        self._passing: set[Meaning] = set()

    def begin_section(self, left_sides: Iterable[s.Syntax]) -> None:
        """An example's numbers, and a definition that could not be read, last for one section."""
        self.restatements.begin_section(left_sides)
        while self._passing:
            self.glossary.forget(self._passing.pop())

    def take(self, equation: Equation) -> Note | Judgement | None:
        """A note if it defines, a judgement if it is dealt with, or None for a plain claim."""
        found = self.naming.named_side(equation)
        if found is None:
            return None
        head, name, value = found
        link = Link(name.parsed, "=", value.parsed, value.line)
        meaning, is_plain = head.meaning(self.glossary, link.right), not equation.is_explicit
        if is_plain and equation.is_assumed and self.naming.is_known(head.symbol):
            return None
        earlier = meaning.definition if meaning and is_plain else None
        if earlier and self._is_about(head, earlier):
            return None
        if earlier and self.restatements.may_restate(head, earlier, link, equation.setting):
            return self._again(head, earlier, link, equation.setting)
        is_constant = meaning and head.parameters and not symbols_in(link.right)  # F(x) = 0
        if is_plain and (is_constant or self.naming.is_part(head.symbol)):
            return None
        if head.needs_itself(self.glossary, link.right):
            return unchecked(f"it is an update rule, or a condition on {head.symbol}")
        if is_plain and self.naming.is_case(head, link.right, equation.setting):
            self.conditions.add(link, is_stated=True)
            return Note(link.line, "a case", str(link))
        meaning = self._define(head, link)
        steps = head.earlier_steps(self.glossary, link.right)
        if not all(map(self.glossary.is_label, steps)):
            return unchecked(f"it is an update rule for {head.symbol}")
        outcome = inspected(self.glossary, meaning, name, value)
        is_unreadable = isinstance(outcome, Judgement) and not outcome.remedy.startswith("assume")
        if is_unreadable or (is_plain and numbers_in(link.right)):
            self._passing.add(meaning)
        return outcome

    def _is_about(self, head: Head, earlier: Definition) -> bool:
        r"""Whether it only uses the name: as `h(y^*)` does, or `\log L` after `L = …`."""
        own, given = (getattr(x.parameters, "items", ()) for x in (earlier, head))
        is_at_a_point = own and any(self.glossary.definition_of(x) for x in given if x not in own)
        is_near = earlier.section == self.glossary.section
        return is_near and bool(is_at_a_point or head.solved != self._forms[earlier])

    def _define(self, head: Head, link: Link) -> Meaning:
        pattern = head.pattern(self.glossary, link.right)
        definition = head.definition(self.glossary, link.right, link.line)
        meaning = self.glossary.define(pattern, definition)
        if isinstance(link.left, s.Power) and head.symbol.tags == (link.left.exponent,):
            self.glossary.superscripts.add(str(link.left.exponent))
        self.restatements.mention(definition)
        self._forms[definition] = head.solved
        self._passing.discard(meaning)
        return meaning

    def _again(
        self, head: Head, earlier: Definition, link: Link, setting: prose.Setting
    ) -> Judgement:
        """A defined name is on the left again. If that is not a claim, it is a new definition."""
        doubts = list(self.restatements.doubts(head, earlier, link, setting))
        judgement = Judge(self.glossary, self.conditions, link, doubts, restates=True).judge()
        if judgement.holds:
            self.restatements.mention(earlier)
        elif not head.needs_itself(self.glossary, link.right):
            rival = head.definition(self.glossary, link.right, link.line)
            if judgement.verdict == Verdict.REFUTED and rival.indices == earlier.indices:
                self.glossary.rivals[earlier] = rival
            elif judgement.verdict == Verdict.UNCHECKED and not _is_a_value_of(rival, earlier):
                self._define(head, link)
        return judgement


def _is_a_value_of(later: Definition, earlier: Definition) -> bool:
    """`f(x) = 0` is a condition on f, and does not replace its formula."""
    return not symbols_in(later.body) and bool(symbols_in(earlier.body))
