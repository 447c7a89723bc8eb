"""Wald inference: the inverse of XᵀWX is the covariance of an unpenalised estimate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from numerics.regression.watch import Fit
from numerics.solvers.newton import Cholesky
from numerics.validation import Array, check_number


@dataclass(frozen=True, eq=False)
class Inference:
    """One entry for each term, the intercept first. Print it for a table.

    With three or more classes, the terms of each later class in turn, against the first class.
    """

    terms: list[str]
    estimates: Array
    standard_errors: Array
    covariance: Array

    @property
    def z_values(self) -> Array:
        return self.estimates / self.standard_errors

    @property
    def p_values(self) -> Array:
        """Two-sided."""
        return 2 * special.ndtr(-np.abs(self.z_values))

    def intervals(self, level: float = 0.95) -> Array:
        """The lower and upper confidence limit of each term."""
        check_number("level", level, above=0, at_most=1)
        margin = special.ndtri((1 + level) / 2) * self.standard_errors
        return np.column_stack([self.estimates - margin, self.estimates + margin])

    def __str__(self) -> str:
        width = max(map(len, self.terms))
        headings = ("estimate", "std. error", "z", "p", "2.5%", "97.5%")
        columns = [self.estimates, self.standard_errors, self.z_values, self.p_values]
        lines = [" " * width + "".join(f"{heading:>12}" for heading in headings)]
        for term, row in zip(
            self.terms, np.column_stack([*columns, self.intervals()]), strict=True
        ):
            lines.append(f"{term:<{width}}" + "".join(f"{number:>12.4g}" for number in row))
        return "\n".join(lines)


def infer(fit: Fit, names: NDArray[Any] | None, classes: NDArray[Any]) -> Inference:
    """From the Hessian that confirmed an unpenalised fit."""
    assert fit.last is not None and isinstance(fit.last.curvature, Cholesky)
    first = 0 if fit.design.unit else 1
    coefficients = fit.coefficients
    width, n_scores = coefficients.shape
    root = fit.last.curvature.inverse_root()
    root = fit.design.to_original(root.reshape(width, -1)).reshape(width, n_scores, -1)
    columns = [f"x{column}" for column in range(width - 1)] if names is None else list(names)
    terms = ["intercept", *columns][first:]
    if n_scores > 1:
        coefficients, root = coefficients[:, 1:] - coefficients[:, :1], root[:, 1:] - root[:, :1]
        terms = [f"{label}: {term}" for label in classes[1:] for term in terms]
    root = root[first:].swapaxes(0, 1).reshape(len(terms), -1)
    # The length of each row, without squares: for a huge column they would underflow.
    errors = np.hypot.reduce(root, axis=1)
    with np.errstate(over="ignore"):
        return Inference(terms, coefficients[first:].T.ravel(), errors, root @ root.T)
