"""A claim as it is written, and one attempt to read and check it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from derivations.documents import limits
from derivations.documents.errors import UnreadableError
from derivations.documents.findings import Judgement, unchecked
from derivations.documents.parsing import syntax as s
from derivations.documents.reading.alternatives import Alternative
from derivations.documents.reading.expressions import comparison
from derivations.documents.reading.glossary import Glossary
from derivations.documents.reading.reader import Reader
from derivations.documents.reading.sums import read_place
from derivations.engine.checking import check_claim
from derivations.engine.evaluator.search import search
from derivations.engine.notation import terms as t
from derivations.engine.notation.claims import check_claim_shapes
from derivations.engine.notation.shapes import ShapeError, UnsupportedError
from derivations.engine.printing import latex
from derivations.engine.verdicts import Verdict

ORDERS = {r"\succeq": r"\ge", r"\succ": r">", r"\preceq": r"\le", r"\prec": "<"}


@dataclass(frozen=True)
class Link:
    """Two neighbouring sides of a chain."""

    left: s.Syntax
    relation: str
    right: s.Syntax
    line: int = 0

    def __str__(self) -> str:
        return f"{self.left} {self.relation} {self.right}"


class Attempt:
    """One reading of a link, under some assumptions. `error` is why it failed, if it did."""

    def __init__(
        self,
        link: Link,
        glossary: Glossary,
        given: Sequence[Link] = (),
        taking: frozenset[Alternative] = frozenset(),
    ) -> None:
        self.link, self.given, self.taking = link, given, taking
        self.reader = Reader(glossary, taking)
        self.relations: list[t.Relation] = []
        self.error: Exception | None = None
        try:
            self.relations = self.reader.run(lambda r: [_read(r, one) for one in (link, *given)])
            check_claim_shapes(self.relations[0], self.relations[1:])
        except (UnreadableError, UnsupportedError, ShapeError) as error:
            self.error = error
        self.error = undeclared_arrays(self.reader) or self.error

    @cached_property
    def judgement(self) -> Judgement:
        match self.error:
            case ShapeError():
                return Judgement(Verdict.REFUTED, str(self.error))
            case UnreadableError():
                return unchecked(str(self.error), self.error.remedy)
            case UnsupportedError():
                return unchecked(str(self.error))
        claim, *assumptions = self.relations
        outcome = check_claim(claim, assumptions, seconds=limits.CLAIM_SECONDS / 2)
        remedy = "skip" if outcome.verdict == Verdict.UNCHECKED else ""
        return Judgement(
            outcome.verdict, outcome.detail, remedy, outcome.counterexample, "", str(claim)
        )

    def is_promising(self) -> bool:
        """Whether it holds at a first point, which is much quicker to learn than a verdict."""
        if self.error:
            return False
        findings = search(self.relations[0], self.relations[1:], points=1)
        return findings.agreements > 0 and not findings.counterexample


def _read(reader: Reader, link: Link) -> t.Relation:
    if link.relation in ORDERS:
        return _definiteness(reader, link)
    sides = (link.left, link.right)
    on_indices = all(
        isinstance(side, s.Number) or str(side) in reader.glossary.usage.index_letters
        for side in sides
    )
    left, right = (read_place(reader, side) if on_indices else reader.read(side) for side in sides)
    if link.right == s.Number("1") and left.shape[1] == t.ONE and link.relation == "=":
        right = t.ONE if left.is_scalar else t.Ones(left.shape)
    return comparison(reader, link.relation, left, right)


def _definiteness(reader: Reader, link: Link) -> t.Relation:
    r"""`A \succeq B` says that `v^\top (A - B) v \ge 0` for every v."""
    difference = reader.read(s.Sum((("+", link.left), ("-", link.right))))
    if link.relation in (r"\succ", r"\prec") or difference.shape[0] != difference.shape[1]:
        raise UnreadableError("only semidefiniteness of a square matrix can be checked")
    direction = t.Variable("v_*", (difference.shape[0], t.ONE))
    return comparison(reader, ORDERS[link.relation], direction.T @ difference @ direction, t.ZERO)


def undeclared_arrays(reader: Reader) -> UnreadableError | None:
    """The error for names that are plainly vectors or matrices, with shapes that would fit."""
    arrays = {symbol: value for symbol, value in reader.undeclared.items() if not value.is_scalar}
    if not arrays:
        return None
    declarations = [
        rf"{symbol} \in \mathbb{{R}}^{{"
        + r" \times ".join(latex(n) for n in value.shape if n != t.ONE)
        + "}"
        for symbol, value in arrays.items()
    ]
    verb = (
        "is plainly a vector or matrix" if len(arrays) == 1 else "are plainly vectors or matrices"
    )
    reason = f"{', '.join(map(str, arrays))} {verb}, of no declared shape"
    return UnreadableError(reason, "declare " + ", ".join(declarations))
