"""A curvature that is cheap to solve with: one block, times a number for each score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from numerics.validation import Array


@dataclass(frozen=True)
class Separable:
    """A `newton.Curvature` in a basis where both the block and the ridge are diagonal.

    The first vector of the basis is the intercept.
    """

    into_basis: Callable[[Array], Array]
    out_of_basis: Callable[[Array], Array]
    curvatures: Array
    ridge: Array
    conditioning: float
    exact = False
    crude = True

    @classmethod
    def of_matrix(cls, block: Array, ridge: Array, shares: Array) -> "Separable | None":
        try:
            held, basis = linalg.eigh(np.diag(ridge), block + np.diag(ridge))
        except (linalg.LinAlgError, ValueError):
            return None
        held = held.clip(0, 1)
        curvatures = np.outer(1 - held, shares) + held[:, None]
        conditioning = 1 / ((block.diagonal() + ridge) @ basis**2).max()
        return cls(basis.T.dot, basis.dot, curvatures, held, conditioning)

    @classmethod
    def of_diagonal(
        cls, first_row: Array, diagonal: Array, ridge: Array, shares: Array
    ) -> "Separable | None":
        """As if the columns were uncorrelated. The first is the intercept's."""
        means = np.append(0, first_row[1:] / (diagonal[0] + ridge[0]))
        variances = np.maximum(diagonal - means * first_row, 1e-6 * diagonal)
        curvatures = np.outer(variances, shares) + ridge[:, None]
        if not 0 < curvatures.min() <= curvatures.max() < np.inf:
            return None

        def uncentre(step: Array) -> Array:
            step[0] -= means @ step
            return step

        def centre(gradient: Array) -> Array:
            return gradient - means[:, None] * gradient[0]

        return cls(centre, uncentre, curvatures, ridge, 1.0)

    def solve(self, gradient: Array) -> Array:
        step = self.out_of_basis(self.into_basis(gradient) / self.curvatures)
        # Several scores are known only up to a common shift, so their mean stays at zero.
        return step if step.shape[1] == 1 else step - step.mean(axis=1, keepdims=True)

    def most_gain(self, gradient: Array) -> float:
        # Across the columns and the scores, all the curvature that is certain is the ridge's.
        certain = np.maximum(self.ridge[:, None], 1e-30 * self.curvatures)
        certain[0] = self.curvatures[0]
        return float(np.sum(self.into_basis(gradient) ** 2 / certain)) / 2
