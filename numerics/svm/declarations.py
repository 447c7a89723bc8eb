"""Holding data to what a primal problem declares of it, which its derivation has relied on."""

from typing import Any

import numpy as np

from numerics.validation import Array


def declared_data(primal: Any) -> dict[str, Any]:
    """The variables of a primal that need values, by name. Sizes are among them."""
    from derivations.engine import Primal
    from derivations.engine.notation.scope import free
    from derivations.engine.notation.terms import Variable

    if not isinstance(primal, Primal):
        raise TypeError(f"Expected a derivations.engine.Primal; got {type(primal).__name__}.")
    found = (part for term in primal.terms for part in free(term) if isinstance(part, Variable))
    return {each.name: each for each in found if each not in primal.variables}


def dimensions(variable: Any) -> list[Any]:
    """The sizes of the array that holds a variable."""
    from derivations.engine.notation.terms import ONE

    return [size for size in variable.shape if size != ONE]


def check_declaration(variable: Any, value: Array) -> None:
    """Refuse a value whose rank, entries or structure are not as declared."""
    name, rank = variable.name, len(dimensions(variable))
    domain = variable.domain
    if value.ndim != rank:
        kind = ("a number", "a vector", "a matrix")[rank]
        raise ValueError(f"The primal declares {name} as {kind}, but it has shape {value.shape}.")
    allowed = ~np.isnan(value)
    if domain.values:
        allowed &= np.isin(value, np.array(domain.values, float))
    if domain.integer:
        allowed &= value == value.round()
    if domain.lower is not None:
        allowed &= (np.greater if domain.open_below else np.greater_equal)(
            value, float(domain.lower)
        )
    if domain.upper is not None:
        allowed &= (np.less if domain.open_above else np.less_equal)(value, float(domain.upper))
    if not allowed.all():
        stray = value[~allowed].flat[0]
        raise ValueError(f"{name} holds {stray:g}, which is outside its domain in the primal.")
    if variable.structure != "general" and not _has_structure(value, variable.structure):
        raise ValueError(f"The primal declares {name} as {variable.structure}, and it is not.")


def _has_structure(matrix: Array, structure: str) -> bool:
    rounding = 1e-12 * np.abs(matrix).max()
    if np.abs(matrix - matrix.T).max() > rounding:
        return False
    if structure == "symmetric":
        return True
    lowest = np.linalg.eigvalsh(matrix)[0]
    return bool(lowest > (-rounding if structure == "semidefinite" else 0))
