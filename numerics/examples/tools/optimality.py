"""The KKT residuals and the duality gap of a fitted kernel machine."""

from typing import Any

import numpy as np

from numerics.validation import Array

#: A stopping tolerance for examples that show what holds at the optimum itself.
TIGHT = 1e-9


def expansion(model: Any) -> Array:
    """The coefficient of every training row in a model that is one function, zeros included."""
    coefficients = np.zeros(model.shape_fit_[0])
    coefficients[model.support_] = model.dual_coef_[0]
    return coefficients


def multipliers(model: Any) -> Array:
    """The α of every training row of a two-class model."""
    return np.abs(expansion(model))
