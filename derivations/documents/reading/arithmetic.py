"""Products, powers and sums, whose meaning depends on the shapes of their operands."""

from __future__ import annotations

from functools import reduce
from operator import matmul
from typing import TYPE_CHECKING

from derivations.documents.errors import UnreadableError
from derivations.documents.reading import alternatives as other
from derivations.engine.notation import terms as t

if TYPE_CHECKING:
    from derivations.documents.reading.reader import Reader

_LARGEST_MATRIX_POWER = 8


def is_column(term: t.Term) -> bool:
    return term.shape[1] == t.ONE and not term.is_scalar


def is_matrix(term: t.Term) -> bool:
    return t.ONE not in term.shape


def times(reader: Reader, left: t.Term, sign: str, right: t.Term) -> t.Term:
    """`sign` is empty for two factors side by side."""
    if sign in ("/", r"\oslash"):
        return quotient(reader, left, right)
    if left.is_scalar or right.is_scalar:
        return left * right
    if sign == r"\otimes" and is_column(left) and is_column(right):
        return left @ right.T
    if sign == r"\otimes":
        raise UnreadableError("a Kronecker product cannot be read")
    if sign == r"\odot" or (sign and _is_entrywise(reader, left, sign, right)):
        return t.Multiply(tuple(alike(reader, [left, right])))
    if sign == r"\cdot" and is_column(left) and is_column(right):
        return inner(reader, left, right)
    reader.fit(left.shape[1], right.shape[0])
    if left.shape[1] != right.shape[0]:
        if left.shape == right.shape and reader.takes(other.ENTRYWISE):
            return left * right
        # In a claim, a missing transpose is a mistake, unless the definitions leave it out too.
        may_be_row = reader.expanding or other.ROW_VECTORS in reader.taking
        if is_column(left) and may_be_row and reader.takes(other.ROW_VECTORS):
            return times(reader, left.T, sign, right).T
    return left @ right


def _is_entrywise(reader: Reader, left: t.Term, sign: str, right: t.Term) -> bool:
    if left.shape != right.shape:
        return False
    is_usual = (sign == "*" and left.shape[0] != left.shape[1]) or (
        is_matrix(left) and left.shape[0] != left.shape[1]
    )
    return is_usual != reader.takes(other.ENTRYWISE_DOT)


def inner(reader: Reader, left: t.Term, right: t.Term) -> t.Term:
    reader.fit_shapes(left, right)
    if is_matrix(left):
        return t.Trace(left.T @ right)
    return left.T @ right if left.shape[1] == t.ONE else left @ right.T


def quotient(reader: Reader, above: t.Term, below: t.Term) -> t.Term:
    if is_matrix(below) and below.shape[0] == below.shape[1]:
        reader.doubt("it divides by a square matrix, which is read entry by entry")
    above, below = alike(reader, [above, below])
    return above / below


def power(reader: Reader, base: t.Term, exponent: t.Term) -> t.Term:
    if not is_matrix(base):
        return t.Apply("sqrt", (base,)) if exponent == t.ONE / 2 else base**exponent
    if exponent == -t.ONE:
        reader.fit(*base.shape)
        return t.Inverse(base)
    if base.shape[0] != base.shape[1] or reader.takes(other.ENTRYWISE_DOT):
        return base**exponent
    plain = base.definition if isinstance(base, t.Named) else base
    match plain, exponent:
        case _, t.Number(count) | t.Negation(t.Number(count)) if count in range(
            1, _LARGEST_MATRIX_POWER + 1
        ):
            factor = base if isinstance(exponent, t.Number) else t.Inverse(base)
            return reduce(matmul, [factor] * int(count))
        case t.Diagonal(entries), _:
            return t.Diagonal(entries**exponent)
    raise UnreadableError(f"a matrix to the power {exponent} cannot be read")


def alike(reader: Reader, terms: list[t.Term]) -> list[t.Term]:
    """The operands of an entry-by-entry operation, made to fit as far as they can be."""
    arrays = [term for term in terms if not term.is_scalar]
    matrix = next(filter(is_matrix, arrays), None)
    for array in arrays[1:]:
        if is_matrix(array) == is_matrix(arrays[0]):
            reader.fit_shapes(arrays[0], array)
    for symbol, value in reader.undeclared.items():
        if arrays and value.is_scalar and value in terms:
            reason = f"{symbol} is undeclared, and is read as a scalar beside an array"
            reader.doubt(reason, rf"{symbol} \in \mathbb{{R}}", firm=False)
    return terms if matrix is None else [_broadcast(reader, term, matrix) for term in terms]


def _broadcast(reader: Reader, term: t.Term, matrix: t.Term) -> t.Term:
    if term.is_scalar or is_matrix(term):
        return term
    rows, columns = matrix.shape
    row = term.T if is_column(term) else term
    if row.shape[1] not in matrix.shape or not reader.takes(other.BROADCASTING):
        return term
    if row.shape[1] == columns:
        return t.Ones((rows, t.ONE)) @ row
    return row.T @ t.Ones((t.ONE, columns))
