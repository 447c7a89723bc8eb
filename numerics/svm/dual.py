"""From a primal problem's derived dual to the arrays that the SMO solver takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from numerics.codegen import Formula, generate
from numerics.solvers.smo import BoxProblem

_BLOCK_FIELDS = ("expansion", "diagonal", "linear", "equality", "lower", "upper")


class KernelDual:
    """The dual of a `Primal`, or of a `Stated` one, in kernel form and lambdified."""

    def __init__(self, primal: Any) -> None:
        self.generated = generate(_recipe, primal)
        #: What the dual depends on: data with a value for each row, and parameters.
        self.names: list[str] = self.generated.facts["names"]
        self.intercept_sign: int = self.generated.facts["intercept_sign"]

    def state(self, n_rows: int, values: Mapping[str, Any]) -> tuple[BoxProblem, float]:
        """The problem for these values, and the constant that it adds to the kernel."""
        if missing := [name for name in self.names if name not in values]:
            raise ValueError(
                f"The primal needs a value for {', '.join(missing)}. Give it in `parameters`."
            )
        arguments = [np.float64(values[name]) for name in self.names]
        with np.errstate(all="ignore"):
            *terms, total, constant, shift = self.generated["dual"].bare(*arguments)
        table = np.empty((len(terms), n_rows))
        for row, term in zip(table, terms, strict=True):
            row[:] = term
        if np.count_nonzero(np.isnan(table)):
            raise ValueError("The dual is undefined for these parameters and data.")
        columns = table.reshape(len(_BLOCK_FIELDS), -1)
        total = float(total) if self.generated.facts["has_equality"] else None
        point = np.arange(columns.shape[1]) % n_rows
        return BoxProblem(point, *columns, total, float(constant)), float(shift)  # type: ignore[call-arg]


def _recipe(primal: Any) -> dict[str, Any]:
    import sympy

    box = _box(primal) if isinstance(primal, str) else primal.dual.box
    terms = [getattr(block, field) for field in _BLOCK_FIELDS for block in box.blocks]
    parts = sympy.Tuple(*terms, box.total or 0, box.constant, box.kernel_shift)
    symbols = sorted(parts.free_symbols, key=str)
    return {
        "dual": Formula({f"value{k}": symbol for k, symbol in enumerate(symbols)}, parts.args),
        "names": [symbol.name for symbol in symbols],
        "has_equality": box.total is not None,
        "intercept_sign": int(box.intercept_sign),
    }


def provisional(name: str) -> Any:
    """Until the chapters state their primals."""
    return name


def _box(name: str) -> Any:
    from types import SimpleNamespace as N

    import sympy

    y, c, epsilon, s = sympy.symbols("y c epsilon s", real=True)
    rows = {
        "svm": [(y, 0, -1, y, 0, c)],
        "svr": [(1, 0, epsilon - y, 1, 0, c), (-1, 0, epsilon + y, -1, 0, c)],
        "one_class": [(1, 0, 0, 1, 0, c)],
    }[name]
    blocks = [N(**dict(zip(_BLOCK_FIELDS, row, strict=True))) for row in rows]
    total = s if name == "one_class" else 0
    return N(blocks=blocks, total=total, constant=0, kernel_shift=0, intercept_sign=1)
