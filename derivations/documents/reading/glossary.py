"""What a document has said about its names so far."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TypeAlias

from derivations.documents.parsing import names
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.alternatives import Alternative
from derivations.documents.reading.usage import Usage, symbols_in
from derivations.engine.notation.domains import REAL, SIZE, Domain
from derivations.engine.notation.terms import Structure

_NEARBY_SECTIONS = 2
_MOST_SCRIPTS = 4  # among which indices are looked for; more than that spell a word

# For each script of a name: its text if it is a label, as in `W_h`, or None if it is an index.
Pattern: TypeAlias = tuple[str | None, ...]


@dataclass(frozen=True)
class Declaration:
    """`sizes` is empty for a scalar, and None if only a bound or a structure is known."""

    sizes: tuple[s.Syntax, ...] | None = None
    domain: Domain = REAL
    classes: s.Syntax | None = None
    structure: Structure = "general"
    is_function: bool = False
    takes_scalars: bool = False
    caveat: str = ""  # something that was said of the name, and that cannot be put to use
    section: int = 0

    def with_details_of(self, other: Declaration) -> Declaration:
        """This declaration, and whatever it leaves open as `other` has it."""
        blank = Declaration()
        given = {k: v for k, v in vars(self).items() if v != getattr(blank, k) or k == "section"}
        return replace(other, **given)


@dataclass(frozen=True, eq=False)
class Definition:
    """It is kept as syntax and read at each use, so it may use names that are defined later."""

    head: s.Symbol
    indices: tuple[s.Syntax, ...]
    parameters: s.Group | None
    body: s.Syntax
    line: int = 0
    section: int = 0
    is_standard: bool = False  # the usual meaning of a name that the document does not define


@dataclass(eq=False)
class Meaning:
    name: str
    pattern: Pattern
    declaration: Declaration | None = None
    definition: Definition | None = None
    by_arity: dict[int, Definition] = field(default_factory=dict)  # H(p) may stand beside H(p, q)

    def taking(self, arguments: int) -> Meaning:
        overload = self.by_arity.get(arguments)
        is_current = overload and self.definition and overload.section == self.definition.section
        return replace(self, definition=overload) if is_current else self

    @property
    def sizes(self) -> tuple[s.Syntax, ...]:
        return (self.declaration and self.declaration.sizes) or ()

    @property
    def section(self) -> int:
        """The last section that declared or defined it."""
        return max(
            (said.section for said in (self.declaration, self.definition) if said), default=0
        )


@dataclass
class Glossary:
    usage: Usage = field(default_factory=Usage)
    section: int = 0
    position: int = 0  # the characters of prose so far
    superscripts: set[str] = field(default_factory=set)  # those that are labels, as in W^l
    ranges: dict[str, tuple[s.Syntax, s.Syntax]] = field(default_factory=dict)
    constant_sizes: dict[str, tuple[s.Syntax, ...]] = field(default_factory=dict)  # of I and 1
    rivals: dict[Definition, Definition] = field(default_factory=dict)  # refuted restatements
    conventions: set[Alternative] = field(default_factory=set)
    topics: set[str] = field(default_factory=set)  # what the prose has spoken of
    uses_rows: bool = False  # a claim has held with gradients as rows
    _meanings: dict[str, dict[Pattern, Meaning]] = field(default_factory=dict)

    def begin_section(self, sides: Iterable[s.Syntax]) -> None:
        self.section += 1
        self.constant_sizes = {}
        self.usage.begin_section(sides)
        self.usage.index_letters |= {name for name in self.ranges if not self.knows(name)}
        for letter in filter(self.is_size, self.usage.summed):  # n was a size, and is now an index
            del self._meanings[letter][()]

    def release(self, name: str, *, as_function: bool = False) -> None:
        """The section introduces the name, so what distant ones meant by it no longer counts."""
        for weight in names.weights(name):
            for pattern, old in list(self._meanings.get(weight, {}).items()):
                is_other_kind = as_function and not old.definition and old.section < self.section
                is_signature = old.declaration and old.declaration.is_function
                if (self.is_distant(old.section) or is_other_kind) and not is_signature:
                    del self._meanings[weight][pattern]

    def of_this_section(self) -> Glossary:
        """A glossary that has forgotten the earlier sections."""
        fresh = replace(self, _meanings={})
        for old in (meaning for named in self._meanings.values() for meaning in named.values()):
            if old.declaration and old.declaration.section == self.section:
                fresh.entry(old.name, old.pattern).declaration = old.declaration
            if old.definition and old.definition.section == self.section:
                fresh.entry(old.name, old.pattern).definition = old.definition
        return fresh

    def get(self, name: str, pattern: Pattern = ()) -> Meaning | None:
        """The meaning of the name as it is written, or else in the other weight."""
        found = (self._meanings.get(weight, {}).get(pattern) for weight in names.weights(name))
        return next(filter(None, found), None)

    def exact(self, name: str, pattern: Pattern = ()) -> Meaning | None:
        return self._meanings.get(name, {}).get(pattern)

    def entry(self, name: str, pattern: Pattern) -> Meaning:
        return self._meanings.setdefault(name, {}).setdefault(pattern, Meaning(name, pattern))

    def knows(self, name: str) -> bool:
        return any(self._meanings.get(weight) for weight in names.weights(name))

    def definition_of(self, syntax: s.Syntax) -> Definition | None:
        meanings = self.matches(syntax) if isinstance(syntax, s.Symbol) else ()
        return next((meaning.definition for meaning in meanings), None)

    def parameters_of(self, syntax: s.Syntax) -> s.Group | None:
        definition = self.definition_of(syntax)
        return definition.parameters if definition else None

    def is_label(self, symbol: s.Symbol) -> bool:
        """Whether the name has been introduced with just these scripts."""
        return any(any(meaning.pattern) for meaning in self.matches(symbol))

    def gives(self, symbol: s.Symbol) -> bool:
        return self.is_label(symbol) or self.definition_of(symbol) is not None

    def matches(self, symbol: s.Symbol) -> Iterator[Meaning]:
        """The meanings whose patterns begin the symbol's scripts, the most particular first."""
        labels = labels_of(symbol)
        prefixes = (labels[:n] for n in range(min(len(labels), _MOST_SCRIPTS) + 1))
        patterns: dict[Pattern, None] = {labels: None}
        patterns |= {
            pattern: None
            for prefix in prefixes
            for pattern in product(*((x, None) for x in prefix))
        }
        found = (self.exact(name, p) for name in names.weights(symbol.name) for p in patterns)
        yield from sorted(
            filter(None, found), key=lambda m: (-len(m.pattern), m.pattern.count(None))
        )

    def pattern_of(self, symbol: s.Symbol, also: Set[str] = frozenset()) -> Pattern:
        """Which scripts of a name that is being introduced are indices."""

        def is_index(mark: s.Syntax) -> bool:
            letters = self.usage.index_letters | also
            return str(mark) in letters and not self.is_size(str(mark))

        marks = zip(symbol.marks, labels_of(symbol), strict=True)
        return tuple(None if is_index(mark) else label for mark, label in marks)

    def is_distant(self, section: int) -> bool:
        """Whether a section is so far back that its names may have been put to other uses."""
        return self.section - section > _NEARBY_SECTIONS

    def closure(self, *roots: s.Syntax) -> set[s.Symbol]:
        """The symbols in the syntax, and in the definitions that it uses."""
        found: set[s.Symbol] = set()
        waiting = [symbol for root in roots for symbol in symbols_in(root)]
        while waiting:
            if (symbol := waiting.pop()) not in found:
                found.add(symbol)
                if definition := self.definition_of(symbol):
                    bound = definition.parameters.items if definition.parameters else ()
                    waiting += [part for part in symbols_in(definition.body) if part not in bound]
        return found

    def is_size(self, name: str) -> bool:
        meaning = self.exact(name)
        return bool(meaning and meaning.declaration and meaning.declaration.domain == SIZE)

    def declare(self, symbol: s.Symbol, declaration: Declaration) -> None:
        meaning = self.entry(symbol.name, self.pattern_of(symbol))
        declaration = replace(declaration, section=self.section)
        earlier = meaning.declaration
        if earlier and (declaration.sizes is None or earlier.section == self.section):
            declaration = declaration.with_details_of(earlier)
        meaning.declaration = declaration
        if declaration.sizes is not None:
            self._forget_earlier(meaning)

    def define(self, pattern: Pattern, definition: Definition) -> Meaning:
        meaning = self.entry(definition.head.name, pattern)
        meaning.definition = definition
        if definition.parameters:
            meaning.by_arity[len(definition.parameters.items)] = definition
        self._forget_earlier(meaning)
        return meaning

    def _forget_earlier(self, new: Meaning) -> None:
        """A name that is introduced afresh loses what earlier sections said of it and its parts."""
        namesakes = (self._meanings.get(new.name + "'" * primes, {}) for primes in range(3))
        for old in [meaning for meanings in namesakes for meaning in meanings.values()]:
            if old.pattern != new.pattern and any((*old.pattern, *new.pattern)):
                continue
            is_sum_of_terms = old.pattern != new.pattern and names.is_capital(new.name)  # L and L_i
            is_declared_whole = not new.definition and not new.pattern
            if is_declared_whole and old.declaration and old.declaration.section != self.section:
                old.declaration = None
            is_stale = old.definition is None or old.definition.section != self.section
            if is_stale and not (new.definition and old is not new and is_sum_of_terms):
                self.forget(old)

    def forget(self, meaning: Meaning) -> None:
        """Drop the definition, and with it the name unless it is declared."""
        meaning.definition = None
        if meaning.declaration is None and self.exact(meaning.name, meaning.pattern) is meaning:
            del self._meanings[meaning.name][meaning.pattern]

    def declare_size(self, symbol: s.Symbol) -> None:
        meaning = self.entry(symbol.name, labels_of(symbol))
        meaning.declaration, meaning.definition = Declaration((), SIZE, section=self.section), None


def labels_of(symbol: s.Symbol) -> tuple[str, ...]:
    return (*(f"({tag})" for tag in symbol.tags), *map(str, symbol.subscripts))
