"""An equation with a name on one side: a definition, a case, an update, or a restatement."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from derivations.documents.findings import Judgement, Note, unchecked
from derivations.documents.judging import prose
from derivations.documents.judging.claims import Attempt, UndeclaredError
from derivations.documents.judging.conditions import Conditions
from derivations.documents.judging.heads import Head, head_of
from derivations.documents.judging.inspection import inspected
from derivations.documents.judging.judge import Judge
from derivations.documents.judging.restating import Restatements
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.leibniz import takes_derivative
from derivations.documents.parsing.statements import Side
from derivations.documents.reading.callees import is_moment
from derivations.documents.reading.glossary import Definition, Glossary, Meaning
from derivations.documents.reading.relations import Link
from derivations.documents.reading.sets import numbers_in
from derivations.documents.reading.usage import symbols_in
from derivations.engine.verdicts import Verdict


@dataclass(frozen=True)
class Equation:
    """A link with `=` or `:=`, and its place in its chain."""

    left: Side
    right: Side
    setting: prose.Setting
    is_explicit: bool  # it has `:=`, or a comment says that it defines
    is_assumed: bool
    is_first: bool
    is_in_chain: bool


class Definer:
    def __init__(self, glossary: Glossary, conditions: Conditions) -> None:
        self.glossary, self.conditions = glossary, conditions
        self.restatements = Restatements(glossary)
        self.seen: set[s.Symbol] = set()
        self._forms: dict[Definition, s.Syntax] = {}  # how each was solved for its name
        self._passing: set[Meaning] = set()

    def begin_section(self, left_sides: Iterable[s.Syntax]) -> None:
        """An example's numbers, and a definition that could not be read, last for one section."""
        self.restatements.begin_section(left_sides)
        while self._passing:
            self.glossary.forget(self._passing.pop())

    def take(self, equation: Equation) -> Note | Judgement | None:
        """A note if it defines, a judgement if it is dealt with, or None for a plain claim."""
        found = self._named_side(equation)
        if found is None:
            return None
        head, name, value = found
        link = Link(name.parsed, "=", value.parsed, value.line)
        meaning, is_plain = head.meaning(self.glossary, link.right), not equation.is_explicit
        if is_plain and equation.is_assumed and self._is_known(head.symbol):
            return None
        earlier = meaning.definition if meaning and is_plain else None
        if earlier and self._is_about(head, earlier):
            return None
        if earlier and self.restatements.may_restate(head, earlier, link, equation.setting):
            return self._again(head, earlier, link, equation.setting)
        is_constant = meaning and head.parameters and not symbols_in(link.right)  # F(x) = 0
        if is_plain and (is_constant or self._is_part(head.symbol)):
            return None
        if head.needs_itself(self.glossary, link.right):
            return unchecked(f"it is an update rule, or a condition on {head.symbol}")
        if is_plain and self._is_case(head, link.right, equation.setting):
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

    def _named_side(self, equation: Equation) -> tuple[Head, Side, Side] | None:
        """The name, the side that it is, and the side that gives its value."""
        left, right, is_explicit = equation.left, equation.right, equation.is_explicit
        if (equation.is_first or is_explicit) and (head := self._head(left, is_explicit)):
            return head, left, right
        if (head := self._head(left, is_explicit)) and self._is_new_in_chain(head, right.parsed):
            return head, left, right
        head = self._head(right, is_explicit)
        if head and (
            is_explicit or (not head.parameters and self._names_result(head.symbol, equation))
        ):
            return head, right, left
        return None

    def _head(self, side: Side, is_explicit: bool) -> Head | None:
        """`f'(x) = …` and `Var[x] = …` are claims, unless they are written with `:=`."""
        head = head_of(side.parsed, self.glossary)
        match side.parsed:
            case s.Product((s.Symbol() as name, s.Group() as listed)) if is_moment(name, listed):
                return head if is_explicit else None
        if head and head.symbol.name.endswith("'") and not is_explicit:
            plain = replace(head.symbol, name=head.symbol.name.rstrip("'"))
            is_transpose = any(len(known.sizes) == 2 for known in self.glossary.matches(plain))
            if head.parameters or is_transpose or self.glossary.definition_of(plain):
                return None
        return head

    def _is_known(self, symbol: s.Symbol) -> bool:
        is_entry = bool(symbol.marks) and self.glossary.knows(names.other_case(symbol.name))
        return is_entry or self.glossary.knows(symbol.name)

    def _is_new_in_chain(self, head: Head, value: s.Syntax) -> bool:
        """Whether a link further along defines a name, as in `y = f(x) = x^2`."""
        is_standard = names.is_word(head.symbol.name) or head.symbol.name == r"\mathcal{N}"
        is_new = not self._is_known(head.symbol) and (
            head.parameters or head.symbol not in self.seen
        )
        return bool(is_new and not is_standard and symbols_in(value))

    def _names_result(self, symbol: s.Symbol, equation: Equation) -> bool:
        """Whether a new name on the right names a derivative, a mean or the end of a chain."""
        value = equation.left.parsed
        is_used = any(part.name == symbol.name for part in self.glossary.closure(value))
        if is_used or self._is_known(symbol) or names.light(symbol.name) in ("I", r"\delta"):
            return False
        is_result = equation.is_in_chain or takes_derivative(s.factors_of(value)[0])
        return r"\bar" in symbol.name or (is_result and symbol not in self.seen)

    def _is_about(self, head: Head, earlier: Definition) -> bool:
        r"""Whether it only uses the name: as `h(y^*)` does, or `\log L` after `L = …`."""
        own, given = (getattr(x.parameters, "items", ()) for x in (earlier, head))
        is_at_a_point = own and any(self.glossary.definition_of(x) for x in given if x not in own)
        is_near = earlier.section == self.glossary.section
        return is_near and bool(is_at_a_point or head.solved != self._forms[earlier])

    def _is_part(self, symbol: s.Symbol) -> bool:
        """Whether it is an entry of an array that has a definition, or one numbered entry."""
        pattern = self.glossary.pattern_of(symbol)
        is_numbered = any(str(mark).isdigit() and str(mark) != "0" for mark in symbol.subscripts)
        if s.Number("0") in symbol.marks or not (is_numbered or None in pattern):
            return False
        capital = replace(symbol, name=names.other_case(symbol.name))
        wholes = [symbol, capital] if len(symbol.marks) == 2 else [symbol]
        for whole in (meaning for name in wholes for meaning in self.glossary.matches(name)):
            if whole.definition and None in whole.pattern and whole.pattern != pattern:
                return True
            if len(whole.pattern) < len(pattern) and whole.definition:
                return self._may_be_array(whole.definition)
            if len(whole.pattern) < len(pattern) and whole.sizes and is_numbered:
                return True
        return False

    def _may_be_array(self, definition: Definition) -> bool:
        attempt = Attempt(Link(definition.head, "=", definition.head), self.glossary)
        if attempt.error:
            return isinstance(attempt.error, UndeclaredError)
        return not attempt.relations[0].left.is_scalar

    def _is_case(self, head: Head, body: s.Syntax, setting: prose.Setting) -> bool:
        """Whether it gives one value of something in use, as "when y = 1" does."""
        if head.parameters or not numbers_in(body):
            return False
        if setting.says(prose.RESTRICTS):
            return True
        is_index = str(head.symbol) in self.glossary.usage.index_letters
        return is_index or head.symbol in self.seen or bool(head.meaning(self.glossary, body))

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
