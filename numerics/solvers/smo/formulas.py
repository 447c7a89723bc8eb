"""The formulas of the SMO chapter, as code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from numerics.codegen import Formula, Stated, generate
from numerics.codegen.functions import Generated

if TYPE_CHECKING:
    import sympy

#: The formulas that are compiled into the inner loop.
OF_A_STEP = ("descent", "curvature", "gain", "step", "update")
_NAMES = (*OF_A_STEP, "multiplier", "gap")
_STATED = [Stated("smo", name) for name in _NAMES]


def smo_formulas() -> Generated:
    """The lambdified formulas, under their names in `derivations.smo`."""
    return generate(_recipe, *_STATED)


def _recipe(*functions: sympy.Lambda) -> dict[str, Formula]:
    return {
        name: Formula({symbol.name: symbol for symbol in function.variables}, function.expr)
        for name, function in zip(_NAMES, functions, strict=True)
    }
