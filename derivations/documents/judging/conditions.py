"""The equations that a document imposes rather than claims. A later claim may rely on them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from derivations.documents.judging.claims import Link
from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.derivatives import takes_derivative
from derivations.documents.reading.glossary import Glossary
from derivations.engine.notation.nodes import walk

_MOST_CONDITIONS = 4


@dataclass(frozen=True)
class Condition:
    """It `is_stated` if the prose imposes it, and is not merely an equation that failed."""

    link: Link
    is_stated: bool
    subjects: frozenset[str]


@dataclass
class Conditions:
    glossary: Glossary
    _assumed: list[Condition] = field(default_factory=list)
    _noticed: list[Condition] = field(default_factory=list)

    def assume(self, link: Link) -> None:
        """A comment imposes it on the rest of the section."""
        self._assumed.append(Condition(link, True, self._subjects(link)))

    def begin_section(self) -> None:
        self._assumed.clear()

    def add(self, link: Link, *, is_stated: bool) -> None:
        """A later case, such as `i ≠ j` after `i = j`, replaces the earlier."""
        others = [old for old in self._noticed[-50:] if old.link.left != link.left]
        self._noticed = [*others, Condition(link, is_stated, self._subjects(link))]

    def assumed(self, claim: Link) -> list[Link]:
        """The assumptions that share a name with the claim, or with another that does."""
        subjects = self._subjects(claim) if self._assumed else frozenset()
        letters = self.glossary.usage.index_letters
        found: list[Condition] = []
        for _ in self._assumed:
            found = [c for c in self._assumed if (c.subjects - letters or c.subjects) & subjects]
            subjects = subjects.union(*(condition.subjects for condition in found))
        return [condition.link for condition in found]

    def relevant(self, claim: Link) -> list[Condition]:
        """The latest conditions that speak only of names which the claim has."""
        subjects = self._subjects(claim)
        letters = self.glossary.usage.index_letters
        found = [
            condition
            for condition in self._noticed
            if (condition.subjects - letters or condition.subjects) <= subjects
            and condition.subjects
            # Where a gradient is zero, any multiple of it would pass for the gradient.
            and not (_has_derivative(condition.link) and _has_derivative(claim))
        ]
        return found[-_MOST_CONDITIONS:]

    def to_try(self, claim: Link) -> Iterator[list[Condition]]:
        """Each relevant condition alone, since they may be different cases, and then all together."""
        found = self.relevant(claim)
        yield from ([condition] for condition in reversed(found))
        if len(found) > 1:
            yield found

    def _subjects(self, link: Link) -> frozenset[str]:
        """The letters in the link and its definitions, leaving out constants and sizes."""
        symbols = self.glossary.closure(link.left, link.right)
        letters = {
            names.letter(symbol.name).lower() or symbol.name
            for symbol in symbols
            if not self.glossary.is_size(str(symbol))
            and not any(m.definition for m in self.glossary.matches(symbol))
            and names.light(symbol.name) not in ("I", "1", "e", r"\pi")
        }
        return frozenset(letters)


def _has_derivative(link: Link) -> bool:
    parts = walk(link.left, link.right)
    return any(takes_derivative(part) for part in parts if isinstance(part, s.Syntax))
