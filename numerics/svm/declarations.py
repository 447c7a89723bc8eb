"""Holding data to what a primal problem declares of it, which its derivation has relied on."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from numerics.validation import Array

if TYPE_CHECKING:
    from derivations.engine import Primal, Term
    from derivations.engine.notation.terms import Variable


def declared_data(primal: Primal) -> dict[str, Variable]:
    """The variables of a primal that need values, by name. Sizes are among them."""
    from derivations.engine import Primal
    from derivations.engine.notation.scope import free
    from derivations.engine.notation.terms import Variable

    if not isinstance(primal, Primal):
        raise TypeError(f"Expected a derivations.engine.Primal; got {type(primal).__name__}.")
    found = (part for term in primal.terms for part in free(term) if isinstance(part, Variable))
    return {each.name: each for each in found if each not in primal.variables}


def dimensions(variable: Variable) -> list[Term]:
    """The sizes of the array that holds a variable."""
    from derivations.engine.notation.terms import ONE

    return [size for size in variable.shape if size != ONE]


def check_declaration(variable: Variable, value: Array) -> None:
    """Refuse a value whose rank, entries or structure are not as declared."""
    from numerics.codegen.declarations import check_domain, check_structure

    name, rank = variable.name, len(dimensions(variable))
    if value.ndim != rank:
        kind = ("a number", "a vector", "a matrix")[rank]
        raise ValueError(f"The primal declares {name} as {kind}, but it has shape {value.shape}.")
    if np.isnan(value).any():
        raise ValueError(f"{name} holds nan, which is outside its domain.")
    check_domain(name, variable.domain, value, {})
    check_structure(name, variable.structure, value)
