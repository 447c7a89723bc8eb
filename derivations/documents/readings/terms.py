"""Terms: trees in which every name, shape and range is explicit.

num, const, var, idx      a var's parts are its subscripts; an idx has a first and a last value
named                     a defined name: its body, and its subscripts
entry, array              a part of an array, and the array of a body over indices
table, eye, ones          a matrix that is written out, in rows of blocks; I; a vector of ones
add, neg, mul, div, pow, fn, rel, all, any, cases       entry by entry
matmul, T, inv, det, tr, diag, norm
big, int, mean, extreme, lim, deriv, at                 these bind a variable
unknown                   any smooth function of its parts
chance, event             the probability of some events, each of which is a value of a variable
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from derivations.documents.errors import UnreadableError
from derivations.documents.trees.tree import SCALAR, Shape, Tree, number

ZERO, ONE, TWO = number(0), number(1), number(2)


class Unreadable(UnreadableError):
    """A tree has no meaning in this reading."""


class Misfit(Unreadable):
    """The shapes of some terms do not fit together. The message has a gap for each."""

    def __init__(self, message: str, *terms: Tree) -> None:
        self.shapes = [one.shape for one in terms]
        shown = ("a scalar" if shape == SCALAR else " × ".join(shape) for shape in self.shapes)
        super().__init__(message.format(*shown))


def term(kind: str, *parts: Tree, text: str = "", shape: Shape = SCALAR) -> Tree:
    return Tree(kind, text, parts, shape)


def size(dimension: str) -> Tree:
    parts = [number(p) if p.isdigit() else Tree("var", p) for p in dimension.split("+")]
    return parts[0] if len(parts) == 1 else term("add", *parts)


def dimension(last: Tree) -> str:
    """The inverse of `size`, or "" if the term is no size."""
    if last.kind == "add":
        parts = list(map(dimension, last.parts))
        return total(parts) if all(parts) else ""
    return last.text if last.kind in ("var", "num") and not last.parts else ""


def total(dimensions: Iterable[str]) -> str:
    parts = [part for one in dimensions for part in one.split("+")]
    constant = sum(int(part) for part in parts if part.isdigit())
    names = sorted((part for part in parts if not part.isdigit()), reverse=True)
    return "+".join(names + [str(constant)] * (constant > 0))


def is_vector(tree: Tree) -> bool:
    return tree.shape != SCALAR and "1" in tree.shape


def length(vector: Tree) -> str:
    return vector.shape[vector.shape[0] == "1"]


def transposed(tree: Tree) -> Tree:
    return tree if tree.shape == SCALAR else term("T", tree, shape=(tree.shape[1], tree.shape[0]))


def column(tree: Tree) -> Tree:
    return transposed(tree) if tree.shape[0] == "1" else tree


@dataclass
class Sizes:
    """Builds terms whose shapes fit. A size that starts with `?` is found by unification."""

    conventions: frozenset[str] = frozenset()
    found: dict[str, str] = field(default_factory=dict)
    is_open: bool = True

    def resolved(self, size: str) -> str:
        while size in self.found:
            size = self.found[size]
        return size

    def fit(self, one: str, other: str) -> bool:
        """Whether two sizes are the same, or can be made so. A vector, `?v`, stays a vector."""
        one, other = sorted(map(self.resolved, (one, other)), key=_firmness)
        if one == other:
            return True
        if (
            not self.is_open
            or one[0] != "?"
            or (one[1] == "v" and other == "1")
            or one in other.split("+")
        ):
            return False
        self.found[one] = other
        return True

    def alike(self, one: Tree, other: Tree) -> bool:
        return all(self.fit(a, b) for a, b in zip(one.shape, other.shape, strict=True))

    def entrywise(self, kind: str, *parts: Tree, text: str = "") -> Tree:
        arrays = sorted((p for p in parts if p.shape != SCALAR), key=is_vector)
        for array in arrays[1:]:
            if self.alike(arrays[0], array):
                continue
            if "broadcasting" not in self.conventions or not is_vector(array):
                raise Misfit("shapes differ: {}, but {}", arrays[0], array)
            rows, columns = arrays[0].shape
            if length(array) == columns:
                wide = self.product(term("ones", shape=(rows, "1")), transposed(column(array)))
            else:
                wide = self.product(column(array), term("ones", shape=("1", columns)))
            return self.entrywise(kind, *[wide if p is array else p for p in parts], text=text)
        return Tree(kind, text, parts, arrays[0].shape if arrays else SCALAR)

    def product(self, left: Tree, right: Tree) -> Tree:
        if SCALAR in (left.shape, right.shape):
            return self.entrywise("mul", left, right)
        is_alike = left.shape == right.shape and "entrywise products" in self.conventions
        if is_alike:
            return self.entrywise("mul", left, right)
        if not self.fit(left.shape[1], right.shape[0]):
            raise Misfit("cannot multiply {} by {}", left, right)
        return term("matmul", left, right, shape=(left.shape[0], right.shape[1]))

    def products(self, factors: Sequence[tuple[bool, Tree]]) -> Tree:
        """Each factor comes with whether a dot is before it. A run that is a scalar closes."""
        done: list[Tree] = []
        for is_dotted, factor in factors:
            waiting = next((n for n in range(len(done))[::-1] if done[n].shape != SCALAR), None)
            if waiting is None or factor.shape == SCALAR:
                done.append(factor)
                continue
            left = done[waiting]
            are_columns = left.shape[1] == factor.shape[1] == "1"
            if are_columns and is_dotted and "entrywise products" not in self.conventions:
                left = transposed(left)
            elif left.shape[1] == "1" and factor.shape[0] != "1" and factor.shape[1] != "1":
                raise Misfit("cannot multiply {} by {}", left, factor)
            done[waiting] = self.product(left, factor)
        if len(done) > 1 and len(arrays := [one for one in done if one.shape != SCALAR]) < 2:
            return Tree("mul", "", done, arrays[0].shape if arrays else SCALAR)
        return done[0]

    def square(self, kind: str, matrix: Tree) -> Tree:
        if matrix.shape == SCALAR:
            return term("div", ONE, matrix) if kind == "inv" else matrix
        if not self.fit(*matrix.shape):
            raise Misfit("a square matrix is needed, but this is {}", matrix)
        return term(kind, matrix, shape=matrix.shape if kind == "inv" else SCALAR)

    def entry(self, base: Tree, subscripts: Sequence[Tree]) -> Tree:
        """An entry or, with one subscript of a matrix, a row as a column."""
        sizes = [length(base)] if is_vector(base) else list(base.shape)
        if base.shape == SCALAR or len(subscripts) > len(sizes):
            raise Unreadable("it has more subscripts than its array has")
        if any(subscript.shape != SCALAR for subscript in subscripts):
            raise Unreadable("a subscript is an array")
        for subscript, extent in zip(subscripts, sizes, strict=False):
            if subscript.kind == "idx" and (last := dimension(subscript.parts[1])):
                self.fit(last, extent)
        shape = SCALAR if len(subscripts) == len(sizes) else (sizes[1], "1")
        return term("entry", base, *subscripts, shape=shape)

    def table(self, rows: Sequence[Sequence[Tree]]) -> Tree:
        if len({len(row) for row in rows}) != 1 or not rows[0]:
            raise Unreadable("the rows of a matrix differ in length")

        def common(sizes: list[str]) -> str:
            if not all(self.fit(sizes[0], other) for other in sizes):
                raise Unreadable("the blocks of a matrix do not fit")
            return self.resolved(sizes[0]) if sizes else "1"

        heights = [common([c.shape[0] for c in row if c.key != ZERO.key]) for row in rows]
        columns = zip(*rows, strict=True)
        widths = [common([c.shape[1] for c in cells if c.key != ZERO.key]) for cells in columns]
        filled = [
            [
                c if c.shape == (h, w) else term("mul", c, term("ones", shape=(h, w)), shape=(h, w))
                for c, w in zip(row, widths, strict=True)
            ]
            for row, h in zip(rows, heights, strict=True)
        ]
        whole = [term("row", *row) for row in filled]
        shape = (total(heights), total(widths))
        return filled[0][0] if shape == SCALAR else term("table", *whole, shape=shape)


def _firmness(size: str) -> int:
    return 2 if size[0] != "?" else int(size[1] == "v")
