"""Kernel machines. Each is a primal problem, whose derived dual goes to one SMO solver."""

# First, because SciPy and scikit-learn take up to a quarter longer to import from deep inside other
# imports: CPython then keeps mapping and unmapping a piece of its stack.
import sklearn.base  # noqa: F401

from numerics.solvers.smo import PrecisionError, Progress
from numerics.svm.classifier import SVC, KernelClassifier
from numerics.svm.definiteness import IndefiniteKernelWarning
from numerics.svm.general import Optimum, solve
from numerics.svm.outliers import KernelOutlierDetector, OneClassSVM
from numerics.svm.regressor import SVR, KernelRegressor

__all__ = [
    "SVC",
    "SVR",
    "IndefiniteKernelWarning",
    "KernelClassifier",
    "KernelOutlierDetector",
    "KernelRegressor",
    "OneClassSVM",
    "Optimum",
    "PrecisionError",
    "Progress",
    "solve",
]
