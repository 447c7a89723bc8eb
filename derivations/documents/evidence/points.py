"""Points at which terms are evaluated. Every value comes from a hash, so runs agree."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import Any, TypeAlias

from derivations.documents.scope.givens import Declaration
from derivations.documents.trees.tree import letter

Atom: TypeAlias = tuple[Any, ...]  # a name, then its subscripts
GENTLE, LARGE, MIXED, SIGNED = range(4)
_LABELS = {"signed labels": (-1.0, 1.0), "binary labels": (0.0, 1.0)}
_SIZES = ((3, 2, 4, 2, 3), (2, 4, 3, 3, 2), (4, 3, 2, 3, 4), (3, 3, 3, 2, 2), (4, 2, 2, 2, 3))


@lru_cache(maxsize=200_000)
def uniform(*key: object) -> float:
    digest = hashlib.blake2b(repr(key).encode(), digest_size=4).digest()
    return int.from_bytes(digest) / 2**32


@dataclass
class Point:
    """Gentle values lie between 0 and 1, where most of what authors leave unsaid is true."""

    seed: int
    style: int
    variables: Mapping[str, Declaration]
    sizes: list[str]  # the names that are whole numbers, in the order in which they were met
    random: frozenset[str] = frozenset()
    dependents: frozenset[str] = frozenset()
    conventions: frozenset[str] = frozenset()
    atoms: dict[Atom, float] = field(default_factory=dict)  # all that were read, or were set
    totals: dict[object, float] = field(default_factory=dict)  # that densities are divided by
    work: Iterator[int] = field(default_factory=count)  # shared by the points of one reading

    def size(self, text: str) -> int:
        total = 0
        for part in text.split("+"):
            total += int(part) if part.isdigit() else int(self.value((part,), is_size=True))
        return total

    def value(self, atom: Atom, *, is_size: bool = False) -> float:
        if atom not in self.atoms:
            self.atoms[atom] = self._drawn(atom, is_size)
        return self.atoms[atom]

    def _drawn(self, atom: Atom, is_size: bool) -> float:
        text = atom[0]
        declared = self.variables.get(text) or Declaration()
        share = uniform(self.seed, *atom)
        if declared.values:
            return float(declared.values[int(share * len(declared.values))])
        if not declared.is_stated and letter(text) in "yt" and text not in self.sizes:
            for convention, labels in _LABELS.items():
                if convention in self.conventions:
                    return labels[share < 0.5]
        if declared.last:
            return float(1 + int(share * self.size(declared.last)))
        is_whole = "integer" in declared.traits
        if len(atom) == 1 and (is_size or is_whole or text in self.sizes or text[0] in "?|"):
            self.sizes += [text] * (text not in self.sizes)
            least = int(declared.lower[0]) if declared.lower else 0
            return float(max(_SIZES[self.seed % 5][self.sizes.index(text) % 5], least + 1))
        if is_whole:
            return float(1 + int(3 * share))
        style = self.style
        if style == MIXED:
            style = int(uniform(self.seed, text) < 0.5)
        spread = 1.2 + 2 * share if style == LARGE else 0.15 + 0.7 * share
        if style == SIGNED:
            spread = (0.1 + 2.5 * share**2) * (1 if uniform(self.seed, "sign", *atom) < 0.5 else -1)
        low = 0 if "positive" in declared.traits else declared.lower and declared.lower[0]
        high = declared.upper and declared.upper[0]
        if low is not None and high is not None:
            return round(float(low) + float(high - low) * (0.1 + 0.8 * share), 4)
        if low is not None or high is not None:
            spread = (
                float(high) - abs(spread) if high is not None else float(low or 0) + abs(spread)
            )
        return round(spread, 4)
