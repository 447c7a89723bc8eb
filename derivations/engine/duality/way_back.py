"""From the dual's solution back to the primal variables. What is not proved is left out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain

from derivations.engine.derivation import Derivation
from derivations.engine.duality import roles
from derivations.engine.duality.minimisation import Part
from derivations.engine.duality.recovery import Recovery, are_proved
from derivations.engine.duality.reduction import Reduction
from derivations.engine.duality.slacks import from_constraints
from derivations.engine.duality.stationarity import from_square, from_tangent
from derivations.engine.duality.tools import involves
from derivations.engine.notation.terms import Term, Variable
from derivations.engine.notation.words import Eq


class WayBack(Mapping[Variable, Term]):
    """Maps a primal variable to its value at the optimum.

    A formula involves the multipliers, the variables before it here, and those that have no
    formula because they are multipliers of the dual: see `multipliers`.
    """

    def __init__(self, dual: Reduction) -> None:
        self.dual = dual

    def __getitem__(self, variable: Variable) -> Term:
        # The slacks cost more to prove, and a chapter or a fit seldom needs them.
        found = self._stationary if variable in self._stationary else self.recoveries
        return found[variable].value

    def __iter__(self) -> Iterator[Variable]:
        return iter(self.recoveries)

    def __len__(self) -> int:
        return len(self.recoveries)

    def __repr__(self) -> str:
        return repr(dict(self))

    @cached_property
    def recoveries(self) -> dict[Variable, Recovery]:
        """The formulas with their proofs."""
        found: dict[Variable, Recovery] = {}
        unknown = [v for v in self.dual.primal.variables if v not in self.multipliers]
        candidates = {variable: [each] for variable, each in self._stationary.items()}
        for part in self.dual.linear:
            if part.variable in unknown and part.variable not in candidates:
                candidates[part.variable] = list(from_constraints(self.dual, part))
        while ready := next(self._ready(candidates, unknown), None):
            found[ready.variable] = ready
            unknown.remove(ready.variable)
        # These involve a variable that only the solver of the dual can supply.
        return found | {v: each for v, each in self._stationary.items() if v not in found}

    @cached_property
    def multipliers(self) -> dict[Variable, Term]:
        """For the variable of each of the dual's equations, the multiplier of that equation."""
        dual = self.dual
        found = {part.variable: roles.of_equation(dual, part) for part in dual.equations}
        return found if found and self.role_proofs else {}

    @cached_property
    def role_proofs(self) -> list[Derivation]:
        """That the dual's constraints have primal quantities for multipliers; or no steps."""
        known = [Eq(variable, each.value) for variable, each in self._stationary.items()]
        steps = roles.proofs(self.dual, known)
        return steps if are_proved(*steps) else []

    @cached_property
    def _stationary(self) -> dict[Variable, Recovery]:
        def first_proved(part: Part) -> Iterator[Recovery]:
            candidates = (from_tangent if part.is_linear else from_square)(self.dual, part)
            proved = next((each for each in candidates if are_proved(*each.proofs)), None)
            return iter([proved] if proved else [])

        found = chain.from_iterable(map(first_proved, reversed(self.dual.parts)))
        return {each.variable: each for each in sorted(found, key=self._place)}

    def _place(self, recovery: Recovery) -> tuple[bool, int]:
        variables = self.dual.primal.variables
        return involves(recovery.value, variables), variables.index(recovery.variable)

    def _ready(
        self, candidates: dict[Variable, list[Recovery]], unknown: list[Variable]
    ) -> Iterator[Recovery]:
        """The proved formulas that involve no unknown variable, so that none is circular."""
        for variable in (variable for variable in candidates if variable in unknown):
            for candidate in list(candidates[variable]):
                if not involves(candidate.value, unknown):
                    candidates[variable].remove(candidate)
                    if variable in self._stationary or are_proved(*candidate.proofs):
                        yield candidate
