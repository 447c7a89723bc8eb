"""The penalty, and all that the solver computes from it by the lasso chapter's formulas."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from numerics.codegen import Function
from numerics.solvers.newton import Array, Point


@dataclass(frozen=True)
class Penalty:
    """`lasso * Σ|x| + ridge * Σx² / 2`. The ridge is smooth, so values and gradients hold it."""

    lasso: float
    ridge: float
    formulas: Mapping[str, Function]

    def value(self, x: Array) -> float:
        """The L1 part."""
        return float(self.formulas["penalty"].bare(self.lasso, x[1:]).sum()) if self.lasso else 0.0

    def best_alone(self, x: Array, gradient: Array, curvature: Array) -> Array:
        """Where each unknown would go if it were the only one to move."""
        best = self.formulas["step"].bare(x, gradient, curvature, self.lasso)
        best[0] = self.formulas["step"].bare(x[0], gradient[0], curvature[0], 0)
        return best

    def slope(self, gradient: Array, signs: Array) -> Array:
        """The whole objective's gradient while the unknowns keep these signs. 0 stays at zero."""
        if not self.lasso:
            return gradient
        slope = np.where(signs, self.formulas["slope"].bare(gradient, self.lasso, signs), 0)
        slope[0] = gradient[0]
        return slope

    def residual(self, x: Array, gradient: Array) -> Array:
        """What is left of the gradient when the L1 part cancels all it can. Zero at the optimum."""
        if not self.lasso:
            return gradient
        left = np.where(x, 0, self.formulas["soft"].bare(gradient, self.lasso))
        left[0] = 0
        return left + self.slope(gradient, np.sign(x))

    def lasso_gap(self, point: Point, size: float) -> float:
        """The lasso's duality gap. It is in proportion to the residual."""
        if not self.lasso:
            return math.inf
        x, gradient = point.x[1:], point.gradient[1:]
        share = self.formulas["share"].bare(self.lasso, np.abs(gradient).max())
        terms = self.formulas["gap_term"].bare(x, share * gradient, self.lasso)
        return float(self.formulas["gap"].bare(share, size, terms.sum()))

    def ridge_gap(self, residual: Array) -> float:
        """The duality gap that a ridge allows. It is in proportion to the residual's square."""
        if not self.ridge:
            return math.inf
        return float(self.formulas["ridge_gap"].bare(residual[1:], self.ridge).sum())
