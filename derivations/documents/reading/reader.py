"""The state of one reading of a formula.

What is learnt part of the way through, such as the size of an `I` or the range of an index, may
change what was read before. So whenever something is learnt, the reading starts again.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, NoReturn, TypeVar

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.alternatives import Alternative
from derivations.documents.reading.expressions import read_expression
from derivations.documents.reading.glossary import Definition, Glossary
from derivations.documents.reading.subscripts import total_size
from derivations.engine.limits import check_time
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import REAL, SIZE
from derivations.engine.notation.scope import free

Result = TypeVar("Result")
_USUAL_COUNTS = "nNmM"


@dataclass(frozen=True)
class Doubt:
    """A reason why a claim that fails may still be no mistake, and the comment that settles it.

    A doubt that is not `firm` gives way when one small edit makes the claim provable.
    """

    reason: str
    remedy: str = "claim"
    firm: bool = True
    is_condition: bool = False


class _LearntError(Exception):
    """Start again."""


class Reader:
    def __init__(self, glossary: Glossary, taking: frozenset[Alternative] = frozenset()) -> None:
        self.glossary = glossary
        self.taking = taking | glossary.conventions
        self.offered: dict[Alternative, None] = {}
        self.facts: set[tuple[str, Any]] = set()
        self._holes: dict[Hashable, t.Variable] = {}
        self._letters: dict[t.Term, str] = {}
        self._solved: dict[t.Term, t.Term] = {}
        self._reset()

    def resume(self, other: Reader, *, with_sizes: bool) -> None:
        """Start from what was learnt in reading a formula that is nearly the same."""
        self.facts = set(other.facts)
        if with_sizes:
            self._holes, self._letters = dict(other._holes), dict(other._letters)
            self._solved = dict(other._solved)

    def _reset(self) -> None:
        self.indices: Mapping[s.Syntax, t.Term] = {}
        self.parameters: Mapping[s.Syntax, t.Term] = {}  # these reach into definitions too
        self.expanding: list[Definition] = []
        self.depending: list[s.Symbol] = []
        self.distant: list[str] = []  # arrays that were declared several sections ago
        self._occurrences: Counter[Hashable] = Counter()
        self.expanded: dict[Hashable, t.Term] = {}
        self.used: dict[Definition, None] = {}
        self.doubts: dict[Doubt, None] = {}
        self.undeclared: dict[s.Symbol, t.Term] = {}
        self.is_array: dict[s.Syntax, bool] = {}
        self.ranges: set[s.Syntax | None] = set()  # the named sets that are summed over
        self.undefined: list[str] = []  # functions that are not even declared
        self.summed: list[t.Index] = []

    def run(self, reading: Callable[[Reader], Result]) -> Result:
        """Repeat the reading until it learns nothing new."""
        while True:
            self._reset()
            try:
                result = reading(self)
                self._settle_ranges()
            except _LearntError:
                continue
            return result

    def read(self, syntax: s.Syntax) -> t.Term:
        check_time()
        term = read_expression(self, syntax)
        self.is_array[syntax] = not term.is_scalar
        return term

    def takes(self, alternative: Alternative) -> bool:
        """Whether this reading takes an alternative. If not, another reading may try it."""
        self.offered[alternative] = None
        return alternative in self.taking

    def doubt(self, reason: str, remedy: str = "claim", *, firm: bool = True) -> None:
        self.doubts[Doubt(reason, remedy, firm)] = None

    def knows(self, kind: str, subject: Hashable) -> bool:
        return (kind, subject) in self.facts

    def learn(self, kind: str, subject: Hashable) -> None:
        if not self.knows(kind, subject):
            self.facts.add((kind, subject))
            self._solved.clear()
            raise _LearntError

    @contextmanager
    def binding(
        self,
        indices: Mapping[s.Syntax, t.Term],
        parameters: Mapping[s.Syntax, t.Term] | None = None,
    ) -> Iterator[None]:
        outer = self.indices, self.parameters
        self.indices, self.parameters = indices, {**self.parameters, **(parameters or {})}
        try:
            yield
        finally:
            self.indices, self.parameters = outer

    def unknown_size(self, key: Hashable, letter: str = "") -> t.Term:
        """A size that the formula does not state. `letter` is the index that runs over it."""
        if key not in self._holes:
            taken = self.glossary.usage.names | {hole.name for hole in self._holes.values()}
            spare = chain("nmpdqrs", (f"n_{number}" for number in count(1)))
            name = next(name for name in spare if name not in taken)
            self._holes[key] = t.Variable(name, domain=SIZE)
            self._letters[self._holes[key]] = letter
        size: t.Term = self._holes[key]
        while size in self._solved:
            size = self._solved[size]
        return size

    def own_size(self, letter: str = "") -> t.Term:
        """An unknown size for this one place in the formula: each `I` may have a different size."""
        place = self.expanding[-1] if self.expanding else None
        self._occurrences[place] += 1
        return self.unknown_size((place, self._occurrences[place]), letter)

    def is_unknown(self, size: t.Term) -> bool:
        return size in self._letters

    def fit(self, first: t.Term, second: t.Term) -> None:
        """Make two sizes equal, if one of them is still unknown."""
        if first == second or t.ONE in (first, second):
            return
        for hole, size in ((first, second), (second, first)):
            is_whole = all(getattr(part, "domain", REAL).integer for part in free(size))
            if self.is_unknown(hole) and hole not in free(size) and is_whole:
                self._solve(hole, size)

    def fit_shapes(self, first: t.Term, second: t.Term) -> None:
        for sizes in zip(first.shape, second.shape, strict=True):
            self.fit(*sizes)

    def _solve(self, hole: t.Term, size: t.Term) -> NoReturn:
        self._solved[hole] = size
        if self.is_unknown(size):
            self._letters[size] = self._letters[size] or self._letters[hole]
        raise _LearntError

    def _settle_ranges(self) -> None:
        """An index that no array bounds has its stated range, or else runs to the count in use."""
        for hole, letter in list(self._letters.items()):
            if hole not in self._solved and letter in self.glossary.ranges:
                with self.binding({}):
                    last = self.size(self.glossary.ranges[letter][1])
                self.fit(
                    hole, total_size([last, t.ONE]) if self.knows("counts", "from 0") else last
                )
        counts = [symbol for symbol in self.undeclared if str(symbol) in _USUAL_COUNTS]
        for index in self.summed:
            if counts and self.is_unknown(index.last):
                self.fit(index.last, self.size(counts[0]))

    def size(self, syntax: s.Syntax) -> t.Term:
        """Read a size or a limit, in which an undeclared name is a whole number."""
        for symbol in s.plain_symbols(syntax):
            if symbol.name == r"\infty":
                raise UnreadableError("an infinite range cannot be checked")
            if symbol not in self.indices and not self.glossary.is_size(str(symbol)):
                self.learn("size", symbol)
        return self.read(syntax)
