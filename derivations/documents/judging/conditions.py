"""The equations that a document imposes rather than claims. A later claim may rely on them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.leibniz import takes_derivative
from derivations.documents.reading.glossary import Glossary
from derivations.documents.reading.relations import Link
from derivations.documents.reading.usage import symbols_in
from derivations.engine.notation.nodes import walk

_MOST_TRIED, _MOST_KEPT = 4, 50
_CHARACTERS_OF_A_CASE = 300
_CONSTANTS = ("I", "1", "e", r"\pi")


@dataclass(frozen=True)
class Condition:
    """It `is_stated` if the prose imposes it, and is not merely an equation that failed."""

    link: Link
    subjects: frozenset[str]
    is_stated: bool
    section: int
    position: int

    @property
    def is_case(self) -> bool:
        """Whether it is one value of a variable, as in "when λ = 0"."""
        link = self.link
        return (
            isinstance(link.left, s.Symbol) and link.relation == "=" and not symbols_in(link.right)
        )


@dataclass
class Conditions:
    glossary: Glossary
    _assumed: list[Condition] = field(default_factory=list)
    _noticed: list[Condition] = field(default_factory=list)

    def begin_section(self) -> None:
        self._assumed.clear()

    def assume(self, link: Link) -> None:
        """A comment imposes it on the rest of the section."""
        self._assumed.append(self._condition(link, is_stated=True))

    def add(self, link: Link, *, is_stated: bool) -> None:
        """A later case, such as `i ≠ j` after `i = j`, replaces the earlier."""
        others = [old for old in self._noticed[-_MOST_KEPT:] if old.link.left != link.left]
        self._noticed = [*others, self._condition(link, is_stated=is_stated)]

    def assumed(self, claim: Link) -> list[Link]:
        """The assumptions that share a name with the claim, or with another that does."""
        subjects = self._subjects(claim) if self._assumed else frozenset()
        while True:
            found = [one for one in self._assumed if self._beyond_indices(one) & subjects]
            wider = subjects.union(*(condition.subjects for condition in found))
            if wider == subjects:
                return [condition.link for condition in found]
            subjects = wider

    def to_try(self, claim: Link) -> Iterator[list[Condition]]:
        """Each relevant condition alone, since they may be different cases, and then all."""
        subjects = self._subjects(claim)
        found = [
            condition
            for condition in filter(self._is_current, self._noticed)
            if frozenset() < self._beyond_indices(condition) <= subjects
            # Where a gradient is zero, any multiple of it would pass for the gradient.
            and not (_has_derivative(condition.link) and _has_derivative(claim))
        ][-_MOST_TRIED:]
        yield from ([condition] for condition in reversed(found))
        if len(found) > 1:
            yield found

    def _is_current(self, condition: Condition) -> bool:
        """A case is meant only for the text near it."""
        glossary = self.glossary
        if condition.is_case:
            is_near = glossary.position - condition.position <= _CHARACTERS_OF_A_CASE
            return is_near and condition.section == glossary.section
        return not glossary.is_distant(condition.section)

    def _condition(self, link: Link, *, is_stated: bool) -> Condition:
        glossary = self.glossary
        return Condition(link, self._subjects(link), is_stated, glossary.section, glossary.position)

    def _beyond_indices(self, condition: Condition) -> frozenset[str]:
        return (condition.subjects - self.glossary.usage.index_letters) or condition.subjects

    def _subjects(self, link: Link) -> frozenset[str]:
        """The letters of the variables in the link and in its definitions."""
        glossary = self.glossary

        def is_variable(symbol: s.Symbol) -> bool:
            is_fixed = glossary.is_size(str(symbol)) or names.light(symbol.name) in _CONSTANTS
            return not is_fixed and glossary.definition_of(symbol) is None

        symbols = filter(is_variable, glossary.closure(link.left, link.right))
        return frozenset(names.letter(symbol.name).lower() or symbol.name for symbol in symbols)


def _has_derivative(link: Link) -> bool:
    parts = walk(link.left, link.right)
    return any(takes_derivative(part) for part in parts if isinstance(part, s.Syntax))
