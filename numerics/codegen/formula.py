"""What goes into code generation, and what comes out. Neither needs SymPy to be imported."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Formula:
    """An expression, or a tuple of them, as a function of named arguments.

    `arguments` maps each name in the generated code to what it stands for, in calling order.
    The symbols' own names are never printed, so they may be a user's.
    """

    arguments: Mapping[str, Any]
    expression: Any


@dataclass(frozen=True)
class Source:
    """The code that `lambdify` wrote for one formula."""

    name: str
    numpy: str
    #: None for a matrix formula, and for one that uses a function which Numba lacks.
    scalar: str | None
    elementwise: bool
