"""Sequential minimal optimisation for a quadratic programme with a box and at most one equality.

The solver knows no model. It is given a `BoxProblem` and a `Gram` matrix in one of several forms.
"""

from numerics.solvers.smo.gram import DenseGram, FeatureGram, Gram, SparseGram
from numerics.solvers.smo.kernel_function import KernelFunction
from numerics.solvers.smo.kernel_gram import KernelGram
from numerics.solvers.smo.problem import (
    BoxProblem,
    PrecisionError,
    Progress,
    Settings,
    Solution,
)
from numerics.solvers.smo.solver import solve_box

__all__ = [
    "BoxProblem",
    "DenseGram",
    "FeatureGram",
    "Gram",
    "KernelFunction",
    "KernelGram",
    "PrecisionError",
    "Progress",
    "Settings",
    "Solution",
    "SparseGram",
    "solve_box",
]
