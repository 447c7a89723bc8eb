"""Errors for data that has no unique finite estimate: the cause, the columns and the remedy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from numerics.regression.objective import LinearObjective
from numerics.regression.rank import Factorisation
from numerics.regression.separation import separates_completely, separating_direction
from numerics.validation import Array, name_columns


class CollinearityError(ValueError):
    """Without a penalty, many coefficients fit the data equally well."""


class SeparationError(ValueError):
    """The loss never rises as some coefficients grow without limit."""


def refuse_collinear(factorisation: Factorisation, names: NDArray[Any] | None) -> None:
    design = factorisation.design
    dtype = design.rows.X.dtype
    resolution = float(np.finfo(dtype if dtype.kind == "f" else float).eps)
    basis, related = factorisation.row_space(resolution)
    if not related.size:
        return
    n_columns, rank = basis.shape
    outcome = "constant, like the intercept" if design.unit else "zero"
    if n_columns + design.unit > len(design.rows):
        cause = f"{len(design.rows)} samples cannot determine so many coefficients, and some"
    else:
        cause = "some"
    raise CollinearityError(
        f"X is collinear, so the coefficients are not unique: {cause} multiple or combination of "
        f"{name_columns(related, names)} is {outcome}. Drop {n_columns - rank} of these, "
        "or use a finite C."
    )


def refuse_separated(
    objective: LinearObjective, x: Array, ridge: float, names: NDArray[Any] | None
) -> None:
    free = np.append(objective.design.unit > 0, np.full(len(x) - 1, not ridge))
    direction = separating_direction(objective, x, free) if free.any() else None
    if direction is None:
        return
    columns = np.flatnonzero(direction[1:].any(axis=1))
    if not columns.size:
        raise SeparationError(
            "The loss is unbounded below, or has no finite minimum, for this y: it never rises as "
            "the intercept grows in size. Check the sign of the loss, and how y is coded."
        )
    kind = "complete" if separates_completely(objective, x) else "quasi-complete"
    raise SeparationError(
        f"There is {kind} separation by {name_columns(columns, names)}: no row's loss rises as "
        "the coefficients grow without limit, so there is no unique finite estimate. Use a "
        "finite C, or drop or merge the columns that give the outcome away."
    )
