"""Second readings. A claim that holds under one of them is never refuted."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Alternative:
    """With a `remedy`, it is an assumption that the author must confirm in a comment.

    Without one, the notation is ambiguous, and either reading is as good as the other.
    """

    description: str
    remedy: str = ""


def _convention(description: str, name: str) -> Alternative:
    return Alternative(description, f"assume {name}")


ROW_GRADIENTS = _convention("gradients are rows", "row gradients")
TRANSPOSED_JACOBIANS = _convention("a Jacobian has a row for each input", "transposed jacobians")
ROW_VECTORS = _convention("a vector before a matrix or a vector is a row", "row vectors")
ENTRYWISE = _convention("arrays side by side multiply entry by entry", "entrywise products")
BROADCASTING = _convention("a vector is added to each row of a matrix", "broadcasting")
CONVENTIONS = (ROW_GRADIENTS, TRANSPOSED_JACOBIANS, ROW_VECTORS, ENTRYWISE, BROADCASTING)

SHORT_REACH = Alternative("an operator applies to the next factor only")
LONG_REACH = Alternative("an operator applies to all the factors after it")
SHORT_SUM = Alternative("a sum ends at the next + or -")
LONG_DENOMINATOR = Alternative("all the factors after / are in the denominator")
POWER_INSIDE = Alternative("a power after a function's bracket belongs to its argument")
ENTRYWISE_DOT = Alternative("a dot or a power acts entry by entry")
ROW_LISTS = Alternative("a list in brackets is a row")
COLUMNS = Alternative("a subscript picks a column of a matrix")
SAMPLES = Alternative("a subscript numbers vectors, and not the entries of one")
ENTRY_OF_INVERSE = Alternative("subscripts pick an entry of the inverse")
