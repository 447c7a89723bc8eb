"""Comparisons: the links of a chain, and the conditions inside a formula."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from derivations.documents.errors import UnreadableError
from derivations.documents.parsing import syntax as s
from derivations.documents.parsing.vocabulary import COMPARISONS
from derivations.documents.reading.sets import members_of
from derivations.documents.reading.subscripts import extent, read_subscript
from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import REAL
from derivations.engine.notation.shapes import ShapeError, describe

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

ORDERS = {r"\succeq": r"\ge", r"\succ": ">", r"\preceq": r"\le", r"\prec": "<"}


@dataclass(frozen=True)
class Link:
    """Two neighbouring sides of a chain."""

    left: s.Syntax
    relation: str
    right: s.Syntax
    line: int = 0
    is_later: bool = False  # it is not the first link of its chain

    def __str__(self) -> str:
        return f"{self.left} {self.relation} {self.right}"


def read_link(reader: Reader, link: Link) -> t.Relation:
    if link.relation in ORDERS:
        return _definiteness(reader, link)
    if link.relation == r"\in":
        return _membership(reader, link)
    if is_about_indices(reader.glossary.usage.index_letters, link.left, link.right):
        left, right = _place(reader, link.left), _place(reader, link.right)
    else:
        left, right = reader.read(link.left), reader.read(link.right)
    if right == t.ONE and left.shape[0] != t.ONE == left.shape[1] and link.relation == "=":
        right = t.Ones(left.shape)
    return _comparison(reader, link.relation, left, right)


def is_about_indices(letters: frozenset[str], left: s.Syntax, right: s.Syntax) -> bool:
    return str(left) in letters and (str(right) in letters or str(right).isdigit())


def _definiteness(reader: Reader, link: Link) -> t.Relation:
    r"""`A \succeq B` says that `v^\top (A - B) v \ge 0` for every v."""
    difference = reader.read(s.Sum((("+", link.left), ("-", link.right))))
    if link.relation in (r"\succ", r"\prec") or difference.shape[0] != difference.shape[1]:
        raise UnreadableError("only semidefiniteness of a square matrix can be checked")
    direction = t.Variable("v_*", (difference.shape[0], t.ONE))
    form = direction.T @ difference @ direction
    return _comparison(reader, ORDERS[link.relation], form, t.ZERO)


def _membership(reader: Reader, link: Link) -> t.Relation:
    r"""`X^\top X \in \mathbb{R}^{p \times p}` claims a shape, and nothing more."""
    value, members = reader.read(link.left), members_of(link.right)
    if members.sizes is None or members.domain != REAL or members.structure != "general":
        raise UnreadableError(f"membership of {link.right} cannot be checked")
    rows, columns, *_ = *map(reader.size, members.sizes), t.ONE, t.ONE
    upright = value.T if len(members.sizes) == 1 and value.shape[0] == t.ONE else value
    reader.fit_shapes(upright, t.Ones((rows, columns)))
    if upright.shape != (rows, columns):
        raise ShapeError(f"{describe(value)}, and not {rows} × {columns}")
    return t.Relation("=", value, value)


def read_condition(reader: Reader, syntax: s.Syntax) -> t.Condition:
    kind: Any = "and"
    if isinstance(syntax, s.Group) and r"\mid" not in syntax.separators:
        kind = "or" if r"\lor" in syntax.separators else "and"
        parts = [read_condition(reader, item) for item in syntax.items]
    elif isinstance(syntax, s.Chain) and set(syntax.relations) <= set(COMPARISONS):
        sides = [_place(reader, side) for side in syntax.sides]
        links = zip(syntax.relations, sides, sides[1:], strict=False)
        parts = [_comparison(reader, *link) for link in links]
    else:
        raise UnreadableError(f"{syntax} is not a condition that can be read")
    return parts[0] if len(parts) == 1 else t.Connective(kind, tuple(parts))


def _place(reader: Reader, syntax: s.Syntax) -> t.Term:
    """A side of a condition, in which an undeclared i or j is an index."""
    is_index = str(syntax).rstrip("'") in reader.glossary.usage.index_letters
    return read_subscript(reader, syntax) if is_index else reader.read(syntax)


def _comparison(reader: Reader, relation: str, left: t.Term, right: t.Term) -> t.Relation:
    reader.fit_shapes(left, right)
    ranges = extent(reader, left), extent(reader, right)
    if ranges[0] is not None and ranges[1] is not None:  # indices that are compared range alike
        reader.fit(ranges[0], ranges[1])
    kind: Any = COMPARISONS[relation]
    return t.Relation(kind, left, right)
