"""The public face of a primal problem."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from derivations.engine.derivation import Displayable, Entry
from derivations.engine.duality.dual import Dual
from derivations.engine.duality.problem import Constraint, Problem, ProblemError
from derivations.engine.notation.terms import Operand, Relation, Variable

# Pickled estimators look for `Constraint` in this module.
__all__ = ["Constraint", "Primal", "ProblemError"]

_STATEMENT = "objective", "variables", "_relations", "_shown"


class Primal(Problem, Displayable):
    """Minimise a convex objective over some variables, subject to convex constraints.

    `subject_to` maps the name of each multiplier to its constraint. A constraint with an index
    holds for each value of it, and one between vectors holds entry by entry. Every other variable
    is data. `shown` limits a chapter to the named entries of the derivation.

    >>> from derivations.engine import matrix, sizes, vector
    >>> m, n = sizes("m n")
    >>> A, b, c, x = matrix("A", m, n), vector("b", m), vector("c", n), vector("x", n)
    >>> dual = Primal(c.T @ x, [x], {"y": A @ x >= b, "s": x >= 0}).dual
    >>> dual.objective, dual.constraints
    (bᵀ y, [y ≥ 0, Aᵀ y ≤ c])
    """

    def __init__(
        self,
        minimise: Operand,
        over: Sequence[Variable],
        subject_to: Mapping[str, Relation] = {},
        shown: Sequence[str] | None = None,
    ) -> None:
        super().__init__(minimise, over, subject_to)
        self._shown = shown

    def __repr__(self) -> str:
        # Short, because an estimator shows it among its parameters. `print` gives the derivation.
        return f"Primal({self.objective!r}, ...)"

    def __getstate__(self) -> dict[str, Any]:
        # Only the statement is stored. All that follows from it is derived again on loading.
        return {name: vars(self)[name] for name in _STATEMENT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Primal.__init__(self, *(state[name] for name in _STATEMENT))

    @cached_property
    def dual(self) -> Dual:
        """The dual problem. Raises `ProblemError`, with advice, if it cannot be derived."""
        return Dual(self)

    @property
    def entries(self) -> dict[str, Entry]:
        everything = self.dual.entries
        if self._shown is None:
            return everything
        if unknown := [name for name in self._shown if name not in everything]:
            raise ProblemError(
                f"there is no entry {unknown[0]}; choose from {', '.join(everything)}"
            )
        # A name brings the steps that belong to it, such as way_back.steps.w.
        return {
            key: entry
            for name in self._shown
            for key, entry in everything.items()
            if key.partition(".")[0] == name or key == name
        }
