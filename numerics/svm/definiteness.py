"""Testing that a matrix can be a Gram matrix."""

import warnings

import numpy as np
from scipy.linalg import lapack

from numerics.solvers.smo import Gram
from numerics.solvers.smo.gram import TILE_ENTRIES
from numerics.solvers.smo.matrices import Matrix
from numerics.solvers.smo.problem import Indices
from numerics.threads import for_each, tiles
from numerics.validation import check_finite

_FEWEST_ROWS, _MOST_ROWS = 600, 2000
_LANES = 4


class IndefiniteKernelWarning(UserWarning):
    """The Gram matrix has a negative eigenvalue, so the dual is not concave.

    The fit is a KKT point, which may be only a local optimum.

    Examples
    --------
    >>> import warnings
    >>> from numerics.svm import SVC
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     _ = SVC(kernel="precomputed").fit([[1, 2], [2, 1]], ["a", "b"])
    >>> caught[0].category.__name__
    'IndefiniteKernelWarning'
    """


def check_symmetric(matrix: Matrix) -> None:
    """Refuse a kernel matrix that is not square and symmetric."""
    if matrix.shape[0] != matrix.shape[1]:
        check_finite(matrix)
        raise ValueError(f"A precomputed kernel must be a square matrix; got shape {matrix.shape}.")
    # Two products with a random vector are far cheaper than a transpose.
    probe = np.random.default_rng(0).standard_normal(matrix.shape[:1])
    right, lefts = np.empty(matrix.shape[0]), np.zeros((_LANES, matrix.shape[0]))
    strips = tiles(matrix.shape[0], TILE_ENTRIES // 2 // (1 + matrix.size // matrix.shape[0]))

    @np.errstate(all="ignore")
    def multiply(lane: int) -> None:
        for strip in strips[lane::_LANES]:  # The second product finds the strip in the cache.
            right[strip] = matrix[strip].dot(probe)
            lefts[lane] += matrix[strip].T.dot(probe[strip])

    for_each(multiply, range(min(_LANES, len(strips))))
    left = lefts.sum(axis=0)
    if not (np.isfinite(left).all() and np.abs(left - right).max() <= 1e-5 * np.abs(left).max()):
        check_finite(matrix)
        raise ValueError("The kernel matrix must be symmetric and finite, and this one is not.")


def is_semidefinite(gram: Gram, support: Indices) -> bool:
    """Test the whole matrix if it is small, and otherwise a sample that favours `support`."""
    size = int(np.clip(len(gram) // 10, _FEWEST_ROWS, _MOST_ROWS))
    priority = np.random.default_rng(0).random(len(gram))
    priority[support[np.argsort(priority[support])[: size // 2]]] = -1
    priority[gram.diagonal().argmin()] = -2
    block = gram.block(np.sort(np.argsort(priority)[:size]))
    # Allow for a matrix that was rounded to float32.
    block.flat[:: len(block) + 1] += 1e-7 * np.sqrt(len(block)) * np.abs(block).max() + 1e-300
    return not lapack.dpotrf(block.T, overwrite_a=True)[1]


def warn_indefinite() -> None:
    warnings.warn(
        "The kernel is indefinite on these data: its Gram matrix is not positive semidefinite. "
        "The fit meets the KKT conditions, but may not be the global optimum, and its duality "
        "gap proves nothing. Try other kernel parameters, or another kernel.",
        IndefiniteKernelWarning,
        stacklevel=5,
    )
