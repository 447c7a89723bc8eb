"""Signs that a defined name is being defined anew, and not written in another way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from derivations.documents.judging import guards, prose
from derivations.documents.judging.heads import Head
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.glossary import Definition, Glossary
from derivations.documents.reading.reader import Doubt
from derivations.documents.reading.relations import Link
from derivations.documents.reading.usage import symbols_in

_NEARBY_CHARACTERS = 400
_MANY_VARIANTS = 4


class Restatements:
    def __init__(self, glossary: Glossary) -> None:
        self.glossary = glossary
        self._mentioned_at: dict[Definition, int] = {}
        self._left_sides: Counter[s.Syntax] = Counter()

    def begin_section(self, left_sides: Iterable[s.Syntax]) -> None:
        self._left_sides = Counter(left_sides)

    def mention(self, definition: Definition) -> None:
        self._mentioned_at[definition] = self.glossary.position

    def may_restate(
        self, head: Head, earlier: Definition, link: Link, setting: prose.Setting
    ) -> bool:
        """In a later section, a second sign of a new definition leaves nothing to report."""
        if link.right is s.UNREADABLE or _count(head.parameters) > _count(earlier.parameters) > 0:
            return False
        if earlier.section == self.glossary.section or not symbols_in(link.right):
            return True
        before, now = self._letters(earlier.body), self._letters(link.right)
        return not (setting.says(prose.DEFINES) or (now - before and before - now))

    def _letters(self, syntax: s.Syntax) -> set[str]:
        glossary = self.glossary
        variables = (x for x in glossary.closure(syntax) if glossary.definition_of(x) is None)
        letters = {names.letter(symbol.name).lower() for symbol in variables}
        return letters - glossary.usage.index_letters - {"e", ""}

    def doubts(
        self, head: Head, earlier: Definition, link: Link, setting: prose.Setting
    ) -> Iterator[Doubt]:
        """`guards` adds the last sign, which needs a reading: that it is over other variables."""
        glossary, counts = self.glossary, {_count(head.parameters), _count(earlier.parameters)}
        is_circular = head.parameters is None and head.needs_itself(glossary, link.right)
        if is_circular or not all(map(glossary.gives, head.earlier_steps(glossary, link.right))):
            yield Doubt(f"it is an update rule, or a condition on {head.symbol}", "skip")
        firm = {
            "it is in a new section": earlier.section != glossary.section,
            "the words beside it say so": setting.says(prose.DEFINES, prose.VARIES),
            "it has other arguments": len(counts - {0}) > 1,
        }
        distance = self.glossary.position - self._mentioned_at[earlier]
        weak = {
            "it is far from the earlier one": distance > _NEARBY_CHARACTERS,
            "the section gives it many formulas": self._left_sides[link.left] >= _MANY_VARIANTS,
            "its arguments have other names": 0 not in counts
            and head.parameters != earlier.parameters,
            "the words beside it suggest so": setting.says(prose.MAY_VARY),
        }
        for reason in (reason for reason, applies in (firm | weak).items() if applies):
            yield guards.defined_anew(head.symbol, reason, firm=reason in firm)
        yield from guards.from_prose(setting, link, restates=True)


def _count(parameters: s.Group | None) -> int:
    return len(parameters.items) if parameters else 0
