"""What goes into code generation, and what comes out. Neither needs SymPy to be imported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Formula:
    """An expression, or a tuple of them, as a function of named arguments.

    `arguments` maps each name in the generated code to what it stands for, in calling order.
    The symbols' own names are never printed, so they may be a user's.

    The expression is scalar SymPy, or a term of the engine. Any part of a term may be an argument,
    and each of its free `indices` becomes an axis of the result, in the order given. A derivative
    in a term is taken by `derive`, and a `Derivation` stands for its result.
    """

    arguments: Mapping[str, Any]
    expression: Any
    indices: Sequence[Any] = ()

    @classmethod
    def of(cls, term: Any, *names: str) -> "Formula":
        """The term as a function of its symbols, or defined parts, that have these names.

        Its free indices become the axes of the result.

        >>> from derivations.engine import scalar, vector
        >>> Formula.of(scalar("lambda") * vector("w", 3), "w", "lam").arguments
        {'w': w, 'lam': λ}
        """
        from numerics.codegen.names import arguments_called

        arguments, indices = arguments_called(names, term)
        return cls(arguments, term, indices)


@dataclass(frozen=True)
class Source:
    """The code that `lambdify` wrote for one formula."""

    name: str
    numpy: str
    #: None for a matrix formula, and for one that uses a function which Numba lacks.
    scalar: str | None
    #: The number of dimensions of each argument. None if the formula acts entry by entry.
    ranks: Sequence[int] | None
