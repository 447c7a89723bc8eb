"""An equation with a name on one side: a definition, an update, or the same thing said again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from derivations.documents import limits
from derivations.documents.errors import UnreadableError
from derivations.documents.findings import Judgement, Note, unchecked
from derivations.documents.judging import guards, prose
from derivations.documents.judging.claims import Attempt, Link
from derivations.documents.judging.conditions import Conditions
from derivations.documents.judging.judge import Judge, other_readings
from derivations.documents.judging.naming import Head, head_of
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.statements import Side
from derivations.documents.reading.definitions import FaultyDefinitionError
from derivations.documents.reading.derivatives import takes_derivative
from derivations.documents.reading.glossary import Definition, Glossary, Meaning
from derivations.documents.reading.reader import Doubt
from derivations.documents.reading.usage import symbols_in
from derivations.engine.limits import LimitError, time_limit
from derivations.engine.notation.shapes import ShapeError
from derivations.engine.verdicts import Verdict

_NEARBY_CHARACTERS = 400
_MANY_VARIANTS = 4


@dataclass
class Definer:
    glossary: Glossary
    conditions: Conditions
    seen: set[s.Symbol] = field(default_factory=set)
    prose_read: int = 0
    _made_at: dict[Definition, int] = field(default_factory=dict)
    _left_sides: Counter[s.Syntax | None] = field(default_factory=Counter)
    _unreadable: list[Meaning] = field(default_factory=list)

    def begin_section(self, left_sides: Iterable[s.Syntax | None]) -> None:
        """A definition that could not be read is forgotten, so that it spoils no more claims."""
        self._left_sides = Counter(left_sides)
        while self._unreadable:
            self.glossary.forget(self._unreadable.pop())

    def take(
        self,
        left: Side,
        relation: str,
        right: Side,
        setting: prose.Setting,
        order: str,
        *,
        is_first: bool,
        is_chain: bool,
    ) -> Note | Judgement | None:
        """A note if the link defines, a judgement if it has been dealt with, or else None."""
        is_explicit = relation != "=" or order == "define"
        head = None
        if (is_first or is_explicit) and relation != "=:":
            head = self._head(left, is_explicit)
        if head is None:
            head, left, right = self._head(right, is_explicit), right, left
            if head is None or not (is_explicit or self._names_result(head, right, is_chain)):
                return None
        if order == "assume" and not is_explicit and self._is_known(head):
            return None
        body, line = right.parsed, right.line
        meaning = head.meaning(self.glossary, body)
        if meaning and meaning.definition and body is not None and not is_explicit:
            return self._again(head, meaning, Link(left.syntax, "=", body, line), setting)
        if body is not None and head.recurs_in(self.glossary, body):
            return unchecked(f"it is an update rule, or a condition on {head.symbol}")
        if body is not None and not is_explicit and self._is_value(head, body):
            if head.is_part_of(self.glossary):
                return None
            self.conditions.add(Link(left.syntax, "=", body, line), is_stated=True)
            return Note(line, "a case", f"{left} = {right}")
        meaning = self._define(head, body, line)
        outcome = self._inspected(left, right, line)
        if isinstance(outcome, Judgement) and not outcome.remedy.startswith("assume"):
            self._unreadable.append(meaning)
        return outcome

    def _head(self, side: Side, is_explicit: bool) -> Head | None:
        """`f'(x) = …` is a claim about f, unless it is written with `:=`."""
        head = head_of(side.parsed, self.glossary) if side.parsed else None
        if head and head.symbol.name.endswith("'") and not is_explicit:
            plain = self.glossary.get(
                head.symbol.name.rstrip("'"), head.pattern(self.glossary, None)
            )
            if head.parameters or (plain and (plain.definition or plain.sizes)):
                return None
        return head

    def _is_known(self, head: Head) -> bool:
        symbol = head.symbol
        capital = bool(symbol.marks) and self.glossary.knows(names.other_case(symbol.name))
        return capital or self.glossary.knows(symbol.name)

    def _names_result(self, head: Head, other: Side, is_chain: bool) -> bool:
        """Whether a new name on the right names a derivative, a mean or the end of a chain."""
        symbol, glossary, value = head.symbol, self.glossary, other.parsed or s.Dots()
        if self._is_known(head) or names.light(symbol.name) in ("I", r"\delta"):
            return False
        if any(part.name == symbol.name for part in glossary.closure(value)):
            return False
        is_result = is_chain or takes_derivative(s.factors_of(value)[0])
        return r"\bar" in symbol.name or (is_result and symbol not in self.seen)

    def _is_value(self, head: Head, body: s.Syntax) -> bool:
        """Whether it gives one value of something in use, as "when y = 1" does."""
        if head.is_part_of(self.glossary):
            return True
        is_plain = not symbols_in(body) and not isinstance(s.core(body), s.Matrix | s.Group)
        is_index = str(head.symbol) in self.glossary.usage.index_letters
        is_in_use = head.symbol in self.seen or head.meaning(self.glossary, body) is not None
        return head.parameters is None and is_plain and (is_in_use or is_index)

    def _define(self, head: Head, body: s.Syntax | None, line: int) -> Meaning:
        definition = head.definition(self.glossary, body, line)
        meaning = self.glossary.define(head.pattern(self.glossary, body), definition)
        self._made_at[definition] = self.prose_read
        if meaning in self._unreadable:
            self._unreadable.remove(meaning)
        return meaning

    def _inspected(self, left: Side, right: Side, line: int) -> Note | Judgement:
        """A definition claims nothing, but its parts must fit together and be read whole."""
        try:
            with time_limit(limits.CLAIM_SECONDS):
                attempt = Attempt(Link(left.syntax, "=", right.syntax, line), self.glossary)
                error = attempt.error
                if isinstance(error, FaultyDefinitionError) and error.definition.line == line:
                    return self._misshapen(attempt, str(error.__cause__))
        except (UnreadableError, LimitError, RecursionError) as refusal:
            return unchecked(f"it cannot be read: {refusal}")
        if error is None:
            return Note(line, "defined", f"{left} as {attempt.relations[0].right}")
        if isinstance(error, ShapeError) or getattr(error, "remedy", "skip") == "skip":
            return unchecked(f"it is taken as a definition, but {error}")
        return Note(line, "defined", f"{left} as {right}")

    def _misshapen(self, attempt: Attempt, fault: str) -> Judgement:
        for other in other_readings(attempt):
            if other.error is None:
                taken = min(other.taking, key=lambda alternative: alternative.description)
                return unchecked(f"its shapes fit if {taken.description}", taken.remedy or "skip")
        doubts = [*attempt.reader.doubts, *guards.from_form(attempt)]
        if doubts:
            return unchecked(f"{fault}; but the names may mean something else", "declare …")
        return Judgement(Verdict.REFUTED, fault)

    def _again(
        self, head: Head, meaning: Meaning, link: Link, setting: prose.Setting
    ) -> Judgement | Note:
        """A defined name is on the left again. If that is not a claim, it is a new definition."""
        earlier = meaning.definition
        assert earlier is not None
        is_recursive = head.recurs_in(self.glossary, link.right)
        doubts = self._signs_of_a_new_definition(head, earlier, link, setting)
        if is_recursive and not head.parameters:
            doubts.insert(
                0, Doubt(f"it is an update rule, or a condition on {head.symbol}", "skip")
            )
        judgement = Judge(self.glossary, self.conditions, link, doubts, restates=True).judge()
        is_constant = not symbols_in(link.right) and bool(symbols_in(earlier.body or s.Dots()))
        if judgement.holds:
            self._made_at[earlier] = self.prose_read
        elif judgement.verdict == Verdict.REFUTED and not is_recursive:
            rival = head.definition(self.glossary, link.right, link.line)
            if len(rival.indices) == len(earlier.indices):
                self.glossary.rivals[earlier] = rival
        elif judgement.verdict == Verdict.UNCHECKED and not is_recursive and not is_constant:
            self._define(head, link.right, link.line)
        return judgement

    def _signs_of_a_new_definition(
        self, head: Head, earlier: Definition, link: Link, setting: prose.Setting
    ) -> list[Doubt]:
        def anew(because: str, *, firm: bool = True) -> Doubt:
            return Doubt(
                f"it is taken to define {head.symbol} anew, since {because}", "define", firm
            )

        doubts = []
        if earlier.section != self.glossary.section:
            doubts.append(anew("it is in a new section"))
        if setting.says(prose.DEFINES):
            doubts.append(anew("the words beside it say so"))
        if (
            len(getattr(earlier.parameters, "items", ()))
            != len(getattr(head.parameters, "items", ()))
            and earlier.parameters
            and head.parameters
        ):
            doubts.append(anew("it has other arguments"))
        if self.prose_read - self._made_at[earlier] > _NEARBY_CHARACTERS:
            doubts.append(anew("it is far from the earlier one", firm=False))
        if self._left_sides[link.left] >= _MANY_VARIANTS:
            doubts.append(anew("the section lists several formulas for it", firm=False))
        if setting.says(prose.VARIES) or setting.says(prose.MAY_VARY):
            doubts.append(anew("the words before it suggest so", firm=setting.says(prose.VARIES)))
        return doubts + list(guards.from_prose(setting, link, restates=True))
