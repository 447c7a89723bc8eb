"""The dual of a primal problem: what to maximise, subject to what, and the way back."""

from __future__ import annotations

from functools import cached_property

from derivations.engine.derivation import Displayable, Entry
from derivations.engine.duality.box import BoxDual, box_form
from derivations.engine.duality.entries import write_up
from derivations.engine.duality.kernel_form import KernelForm, kernel_form
from derivations.engine.duality.reduction import DualProblem, Elimination, Reduction
from derivations.engine.duality.standard import StandardDual, standard_form
from derivations.engine.duality.way_back import WayBack

# Pickled estimators look for `Elimination` in this module.
__all__ = ["Dual", "Elimination"]


class Dual(Reduction, Displayable):
    """Maximise `objective` over `multipliers`, subject to `constraints`."""

    @cached_property
    def kernel_form(self) -> KernelForm | None:
        """The objective in inner products of the rows, if it depends on them in no other way."""
        return kernel_form(self)

    @cached_property
    def stated(self) -> DualProblem:
        """The dual problem as it is printed. The solvers read their formulas from this alone."""
        objective = self.kernel_form.objective if self.kernel_form else self.objective
        return DualProblem(objective, tuple(self.multipliers), tuple(self.restrictions))

    @cached_property
    def way_back(self) -> WayBack:
        """A formula for each primal variable, where one is proved."""
        return WayBack(self)

    @cached_property
    def standard(self) -> StandardDual:
        """The matrices for a solver. Raises `NoSolverError` with the reason, if there are none."""
        return standard_form(self.stated, self.simplify)

    @cached_property
    def box(self) -> BoxDual:
        """The scalar formulas for a kernel machine, or `NoSolverError`."""
        return box_form(self.standard, self.kernel_form, self.way_back)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return dict(write_up(self, self.kernel_form, self.stated, self.way_back))
