"""Goes through a document in order, and gives each statement its role."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.documents.errors import UnreadableError
from derivations.documents.findings import Finding, Judgement, Note, unchecked
from derivations.documents.judging import guards, prose
from derivations.documents.judging.claims import ORDERS, Link
from derivations.documents.judging.conditions import Conditions
from derivations.documents.judging.defining import Definer
from derivations.documents.judging.judge import Judge
from derivations.documents.judging.naming import head_of
from derivations.documents.judging.passages import Parsed, Passage
from derivations.documents.judging.properties import stated_properties, stated_shapes
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.statements import Statement
from derivations.documents.parsing.vocabulary import COMPARISONS
from derivations.documents.reading.alternatives import CONVENTIONS
from derivations.documents.reading.declarations import declare, record, subjects_of
from derivations.documents.reading.glossary import Declaration, Glossary
from derivations.documents.reading.reader import Doubt
from derivations.documents.reading.usage import symbols_in

_NOT_EQUATIONS = {
    r"\approx": "an approximation has no exact meaning to check",
    r"\propto": "it holds only up to a factor that is not stated",
    r"\gets": "it is an update rule",
}
_DEFINING = ("=", ":=", "=:")
_CLAIMING = {*COMPARISONS, *ORDERS, *_NOT_EQUATIONS, *_DEFINING}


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
        glossary.section += 1
        glossary.usage.begin_section()
        self.conditions.begin_section()
        parts = [part for passage in section for part in passage.parts]
        said = " ".join(part.formula.before + part.formula.after for part in parts)
        glossary.speaks_of_sigmoid |= bool(prose.SIGMOID.search(said))
        statements = [one for part in parts if part.order != "skip" for one in part.statements]
        for side in (side.parsed for statement in statements for side in statement.sides):
            glossary.usage.observe(side or s.Dots())
        self.definer.begin_section(statement.sides[0].parsed for statement in statements)
        for subject, sizes in stated_shapes(parts):
            record(glossary, subject, Declaration(sizes))
        declared: set[s.Syntax | None] = set()
        for statement in statements:
            if statement.relations == [r"\in"] and statement.sides[0].parsed not in declared:
                declared.add(statement.sides[0].parsed)
                self._declares(statement)

    def take(self, passage: Passage) -> None:
        self.definer.prose_read += sum(len("".join(f.before.split())) for f in passage.formulas)
        queue = [
            (part, one) for part in passage.parts if self._is_open(part) for one in part.statements
        ]
        heads = [one.sides[0].parsed for one in passage.main.statements[:1]]

        def comes_first(part: Parsed, statement: Statement) -> bool:
            is_aside = part is not passage.main or prose.EXPLAINS.before.match(statement.lead)
            return self._is_qualifier(statement) or bool(
                is_aside and self._introduces(statement, heads)
            )

        for part, statement in sorted(queue, key=lambda pair: not comes_first(*pair)):
            self._statement(part, statement)
            self.definer.seen.update(
                symbol
                for side in statement.sides
                if side.parsed and statement.relations
                for symbol in symbols_in(side.parsed)
            )

    def _is_open(self, part: Parsed) -> bool:
        """Deal with a formula that has no statements to take, and say whether this one has."""
        line, latex = part.formula.line, " ".join(part.formula.latex.split())
        convention = next((c for c in CONVENTIONS if c.remedy == f"assume {latex.lower()}"), None)
        if part.order == "skip":
            self.notes.append(Note(line, "skipped", latex))
        elif part.is_comment and convention:
            self.glossary.conventions.add(convention)
            self.notes.append(Note(line, "assumed", convention.description))
        elif part.error is not None:
            self.findings.append(Finding(line, latex, _unreadable(part.error)))
        elif part.is_comment and not all(statement.relations for statement in part.statements):
            reason = "a comment must declare, define, assume, claim or skip"
            self.findings.append(Finding(line, latex, unchecked(reason, "")))
        else:
            return True
        return False

    def _is_qualifier(self, statement: Statement) -> bool:
        r"""Whether it only restricts indices, as `i \ne j` does."""
        letters = self.glossary.usage.index_letters
        sides = [str(side) for side in statement.sides]
        is_simple = all(side in letters or side.isdigit() for side in sides) and sides[0] in letters
        return is_simple and len(sides) == 2 and statement.relations[0] in COMPARISONS

    def _introduces(self, statement: Statement, heads: Sequence[s.Syntax | None]) -> bool:
        first = statement.sides[0].parsed
        if first is None or first in heads:
            return False
        return not set(statement.relations) & set(_DEFINING) or bool(head_of(first, self.glossary))

    def _declares(self, statement: Statement) -> bool:
        sides = [side.parsed for side in statement.sides]
        readable = [side for side in sides if side is not None]
        return readable == sides and declare(self.glossary, readable, statement.relations)

    def _statement(self, part: Parsed, statement: Statement) -> None:
        sides, relations = statement.sides, statement.relations
        setting = part.setting
        if statement is not part.statements[0] or statement.lead:
            setting = prose.setting(statement.lead.replace("\\\\", "\n\n"), setting.after, setting)
        is_for_section = part.order == "assume" and set(relations) <= set(COMPARISONS)
        may_declare = bool(relations) and part.order != "claim" and not is_for_section
        is_declaration = may_declare and self._declares(statement)
        if is_declaration:
            self.notes.append(Note(sides[0].line, "declared", str(statement)))
        if is_declaration or not relations:
            for subject in subjects_of(sides[0].parsed or s.Dots()):
                for link in stated_properties(self.glossary, subject, part.formula):
                    self.conditions.add(link, is_stated=True)
            return
        if relations[-1] == r"\in" and relations[0] in _DEFINING:
            self._declares(Statement([sides[0], sides[-1]], [r"\in"]))
        for position, relation in enumerate(relations):
            left, right = sides[position : position + 2]
            if relation not in _CLAIMING:
                continue
            is_first = (position == 0 and not statement.continues) or relations[position - 1] == ":"
            judgement = self._link(
                part,
                setting if is_first or position == 0 else prose.Setting(),
                statement,
                position,
                is_first,
            )
            if judgement is not None:
                self.findings.append(Finding(right.line, f"{left} {relation} {right}", judgement))

    def _link(
        self,
        part: Parsed,
        setting: prose.Setting,
        statement: Statement,
        position: int,
        is_first: bool,
    ) -> Judgement | None:
        """The judgement on a link, or None if it only defines or assumes."""
        left, right = statement.sides[position : position + 2]
        relation = statement.relations[position]
        if relation in _NOT_EQUATIONS:
            return unchecked(_NOT_EQUATIONS[relation])
        order = part.order if is_first or part.order != "define" else ""
        if order != "claim" and relation in _DEFINING and not self._is_qualifier(statement):
            role = self.definer.take(
                left,
                relation,
                right,
                setting,
                order,
                is_first=is_first,
                is_chain=len(statement.sides) > 2,
            )
            if isinstance(role, Note):
                self.notes.append(role)
                return None
            if role is not None:
                return role
        try:
            link = Link(
                left.syntax, "=" if relation in _DEFINING else relation, right.syntax, right.line
            )
        except UnreadableError as error:
            return _unreadable(error)
        if order in ("assume", "declare"):
            self.conditions.assume(link)
        elif self._is_qualifier(statement) or (
            order != "claim" and setting.says(prose.ASSUMES) and len(statement.sides) == 2
        ):
            self.conditions.add(link, is_stated=True)
        else:
            doubts = list(guards.from_prose(setting, link))
            if statement.is_run_on:
                doubts.append(Doubt("a break between two of its rows seems to be missing"))
            return Judge(self.glossary, self.conditions, link, doubts, order == "claim").judge()
        self.notes.append(Note(link.line, "assumed", str(link)))
        return None


def _unreadable(error: UnreadableError) -> Judgement:
    return unchecked(f"it cannot be read: {error}", error.remedy)
