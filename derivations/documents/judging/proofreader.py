"""Goes through a document in order, and gives each statement its role."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.documents.errors import UnreadableError
from derivations.documents.findings import Finding, Judgement, Note, unchecked
from derivations.documents.judging import guards, prose
from derivations.documents.judging.claims import unreadable
from derivations.documents.judging.conditions import Conditions
from derivations.documents.judging.defining import Definer
from derivations.documents.judging.heads import head_of, release_names
from derivations.documents.judging.judge import Judge
from derivations.documents.judging.naming import Equation
from derivations.documents.judging.passages import Parsed, Passage
from derivations.documents.judging.properties import stated_properties, stated_shapes
from derivations.documents.parsing.statements import Statement
from derivations.documents.parsing.syntax import UNREADABLE
from derivations.documents.parsing.vocabulary import COMPARISONS
from derivations.documents.reading.alternatives import CONVENTIONS
from derivations.documents.reading.declarations import declare, record, subjects_of
from derivations.documents.reading.glossary import Declaration, Glossary
from derivations.documents.reading.reader import Doubt
from derivations.documents.reading.relations import ORDERS, Link, is_about_indices
from derivations.documents.reading.usage import symbols_in

_NOT_EQUATIONS = {
    r"\approx": "an approximation has no exact meaning to check",
    r"\propto": "it holds only up to a factor that is not stated",
    r"\gets": "it is an update rule",
}
_EQUALS = ("=", ":=", "=:")
_CLAIMING = {*COMPARISONS, *ORDERS, *_NOT_EQUATIONS, *_EQUALS, r"\in"}


class Proofreader:
    def __init__(self) -> None:
        self.glossary = Glossary()
        self.conditions = Conditions(self.glossary)
        self.definer = Definer(self.glossary, self.conditions)
        self.findings: list[Finding] = []
        self.notes: list[Note] = []

    def begin(self, section: Sequence[Passage]) -> None:
        """Look ahead: a name may be declared, or show its kind, after its first use."""
        glossary = self.glossary
        parts = [part for passage in section for part in passage.parts]
        statements = [one for part in parts if part.order != "skip" for one in part.statements]
        glossary.begin_section(side for one in statements for side in one.parsed)
        glossary.topics.update(*(prose.topics_near(part.formula) for part in parts))
        self.conditions.begin_section()
        self.definer.begin_section(statement.parsed[0] for statement in statements)
        for part in (part for part in parts if part.order in ("", "declare", "define")):
            for statement in part.statements:
                release_names(glossary, statement)
        for subject, sizes in stated_shapes(parts):
            record(glossary, subject, Declaration(sizes))
        memberships = [one for one in statements if one.relations == [r"\in"]]
        first_of_each = {one.parsed[0]: one for one in reversed(memberships)}
        for statement in reversed(first_of_each.values()):
            declare(glossary, statement.parsed, statement.relations)

    def take(self, passage: Passage) -> None:
        for formula in passage.formulas:
            self.glossary.position += len("".join(formula.before.split()))
        parts = list(filter(self._has_statements, passage.parts))
        queue = [(part, statement) for part in parts for statement in part.statements]
        for part, statement in sorted(queue, key=lambda pair: not self._is_needed(passage, *pair)):
            self._statement(part, statement)
            for side in statement.parsed if statement.relations else ():
                self.definer.naming.seen.update(symbols_in(side))

    def _has_statements(self, part: Parsed) -> bool:
        """Deal with a formula that has no statements to take, and say whether this one has."""
        line, latex = part.formula.line, part.source
        convention = next((c for c in CONVENTIONS if c.remedy == f"assume {latex.lower()}"), None)
        if part.order == "skip":
            self.notes.append(Note(line, "skipped", latex))
        elif part.is_comment and convention:
            self.glossary.conventions.add(convention)
            self.notes.append(Note(line, "assumed", convention.description))
        elif part.error is not None:
            self.findings.append(Finding(line, latex, unreadable(part.error)))
        elif part.is_comment and not all(statement.relations for statement in part.statements):
            reason = "a comment must declare, define, assume, claim or skip"
            self.findings.append(Finding(line, latex, unchecked(reason, "")))
        else:
            return True
        return False

    def _is_needed(self, passage: Passage, part: Parsed, statement: Statement) -> bool:
        """Whether it must be taken before the formula that it follows, to read that one."""
        if self._is_qualifier(statement):
            return True
        is_aside = part is not passage.main or prose.explains(statement.lead)
        subject = statement.parsed[0]
        if not is_aside or any(subject == main.parsed[0] for main in passage.main.statements[:1]):
            return False
        head = head_of(subject, self.glossary)
        earlier = head and self.glossary.definition_of(head.symbol)
        is_new = head is not None and not (earlier and earlier.section == self.glossary.section)
        return is_new or set(statement.relations).isdisjoint(_EQUALS)

    def _is_qualifier(self, statement: Statement) -> bool:
        r"""Whether it only restricts indices, as `i \ne j` does."""
        is_comparison = len(statement.sides) == 2 and statement.relations[0] in COMPARISONS
        letters = self.glossary.usage.index_letters
        return is_comparison and is_about_indices(letters, *statement.parsed)

    def _statement(self, part: Parsed, statement: Statement) -> None:
        sides, relations = statement.parsed, statement.relations
        # A bound that a comment assumes lasts for one section, and so is no declaration.
        is_passing = part.order == "assume" and set(relations) <= set(COMPARISONS)
        may_declare = bool(relations) and part.order != "claim" and not is_passing
        if not relations or (may_declare and declare(self.glossary, sides, relations)):
            self._described(part, statement)
            return
        if relations[-1] == r"\in" and relations[0] in _EQUALS:
            declare(self.glossary, [sides[0], sides[-1]], [r"\in"])
            if may_declare and declare(self.glossary, sides[:-1], relations[:-1]):
                self._described(part, statement)
                return
        for position in (n for n, relation in enumerate(relations) if relation in _CLAIMING):
            left, right = statement.sides[position : position + 2]
            match self._link(part, statement, position):
                case Note() as note:
                    self.notes.append(note)
                case Judgement() as judgement:
                    is_parsed = UNREADABLE not in (left.parsed, right.parsed)
                    claim = f"{left} {relations[position]} {right}" if is_parsed else part.source
                    self.findings.append(Finding(right.line, claim, judgement))

    def _described(self, part: Parsed, statement: Statement) -> None:
        """A name has been declared or mentioned, and the prose may say more about it."""
        if statement.relations:
            self.notes.append(Note(statement.sides[0].line, "declared", str(statement)))
        for subject in subjects_of(statement.parsed[0]):
            for link in stated_properties(self.glossary, subject, part.formula):
                self.conditions.add(link, is_stated=True)

    def _link(self, part: Parsed, statement: Statement, position: int) -> Note | Judgement:
        relation = statement.relations[position]
        if relation in _NOT_EQUATIONS:
            return unchecked(_NOT_EQUATIONS[relation])
        setting = part.setting_of(statement).of_link(position, len(statement.relations))
        if relation in _EQUALS and part.order != "claim" and not self._is_qualifier(statement):
            outcome = self.definer.take(_equation(part, statement, position, setting))
            if outcome is not None:
                return outcome
        left, right = statement.sides[position : position + 2]
        try:
            relation = "=" if relation in _EQUALS else relation
            link = Link(left.syntax, relation, right.syntax, right.line, is_later=position > 0)
        except UnreadableError as error:
            return unreadable(error)
        if relation == r"\in" and position:
            return Note(link.line, "declared", str(link))
        return self._claim(part, statement, link, setting)

    def _claim(
        self, part: Parsed, statement: Statement, link: Link, setting: prose.Setting
    ) -> Note | Judgement:
        is_claimed = part.order == "claim"
        is_supposed = setting.says(prose.ASSUMES) and len(statement.sides) == 2
        if part.order in ("assume", "declare"):
            self.conditions.assume(link)
        elif not is_claimed and (is_supposed or self._is_qualifier(statement)):
            self.conditions.add(link, is_stated=True)
        else:
            doubts = list(guards.from_prose(setting, link))
            doubts += [Doubt(statement.oddity)] if statement.oddity else []
            return Judge(self.glossary, self.conditions, link, doubts, is_claimed).judge()
        return Note(link.line, "assumed", str(link))


def _equation(
    part: Parsed, statement: Statement, position: int, setting: prose.Setting
) -> Equation:
    sides, relation = statement.sides[position : position + 2], statement.relations[position]
    is_first = statement.relations[position - 1] == ":" if position else not statement.continues
    left, right = reversed(sides) if relation == "=:" else sides
    return Equation(
        left,
        right,
        setting,
        is_explicit=relation != "=" or (part.order == "define" and is_first),
        is_assumed=part.order == "assume",
        is_first=is_first,
        is_in_chain=len(statement.sides) > 2,
    )
