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

    Every other symbol is data. Printing a primal shows the derivation of its dual.

    Parameters
    ----------
    minimise, over
        The objective, and a list of the variables.
    subject_to
        Each constraint, under the name of its multiplier. A constraint with an index holds for
        each value of it, and one between vectors holds entry by entry.
    shown
        The names of the entries that a chapter shows, if not all.

    Attributes
    ----------
    multipliers
        Each constraint's multiplier, under its name.
    dual
        The dual's `objective`, `constraints` and `way_back` as formulas, and the `multipliers`
        that it is maximised over. `dual.stated.objective` is the objective as it is printed,
        which is in kernel form if it has one.
    entries
        Each part of the derivation, under its name.

    Examples
    --------
    >>> from derivations.engine import Primal, matrix, sizes, vector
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
