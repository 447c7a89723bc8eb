"""The functions that `Apply` can name, and the SymPy function that each one is."""

from typing import Any

import sympy

_SAME_NAME = ["exp", "log", "sqrt", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "asinh"]
_SAME_NAME += ["erf", "erfc", "gamma", "loggamma", "sign"]

FUNCTIONS: dict[str, Any] = {name: getattr(sympy, name) for name in _SAME_NAME} | {
    "abs": sympy.Abs,
    "max": sympy.Max,
    "min": sympy.Min,
}
