"""Newton's method for minimising a smooth function. It knows no model."""

from numerics.solvers.newton.curvature import Cholesky
from numerics.solvers.newton.minimise import Goal, Iterate, minimise
from numerics.solvers.newton.problem import (
    Array,
    ConvergenceError,
    Curvature,
    Objective,
    Point,
    UnboundedError,
)

__all__ = [
    "Array",
    "Cholesky",
    "ConvergenceError",
    "Curvature",
    "Goal",
    "Iterate",
    "Objective",
    "Point",
    "UnboundedError",
    "minimise",
]
