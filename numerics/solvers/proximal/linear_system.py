"""Solving with a Hessian: by conjugate gradients, until forming the matrix is the cheaper way."""

from typing import SupportsFloat

import numpy as np
from scipy.linalg import blas, lapack

from numerics.solvers.newton import Array
from numerics.solvers.proximal.problem import Hessian, Mask

_MOST_PRODUCTS = 1000


class System:
    """The Hessian, with `damping` times its diagonal added, so that no direction is flat."""

    def __init__(self, hessian: Hessian, damping: float, expected_products: int) -> None:
        self.hessian, self._damping = hessian, damping * hessian.diagonal if damping else None
        self._expected, self.products = expected_products, 0
        self._matrix: Array | None = None

    @property
    def is_factorised(self) -> bool:
        """Whether solves are exact."""
        return self._matrix is not None

    def times(self, direction: Array) -> Array:
        if self._matrix is None:
            self.products += 1
            product = self.hessian.times(direction)
        else:
            product = np.dot(self._matrix, direction.ravel()).reshape(direction.shape)
        if self._damping is not None:
            product += self._damping * direction
        return product

    def solve(
        self, slope: Array, forcing: float, orthant: tuple[Array, Array] | None = None
    ) -> tuple[Array, Array]:
        """A move that leaves at most the share `forcing` of the slope, and the Hessian times it.

        `orthant` is a point and the signs that it should keep. An unknown with no sign stays put,
        unless it is an intercept. A move that breaks the signs badly is returned unfinished.
        """
        free = np.ones(slope.shape, bool) if orthant is None else orthant[1] != 0
        free[0] = True
        if self._matrix is None and max(self.products, self._expected) >= self.hessian.price:
            self._matrix = self.hessian.matrix()
        if self._matrix is None:
            return self._conjugate_gradients(slope, forcing, free, orthant)
        move, chosen = np.zeros(slope.shape), np.flatnonzero(free)
        part = self._matrix.take(chosen, axis=0).take(chosen, axis=1)
        damping = 0.0 if self._damping is None else self._damping[free]
        move[free] = _solve_semidefinite(part, part.diagonal() + damping, -slope[free])
        return move, self.times(move)

    def _conjugate_gradients(
        self, slope: Array, forcing: float, free: Mask, orthant: tuple[Array, Array] | None
    ) -> tuple[Array, Array]:
        precondition = self.hessian.preconditioner(free)
        move, reached = np.zeros(slope.shape), slope.copy()
        direction = precondition(reached)
        left = np.vdot(slope, direction)
        enough = forcing**2 * left
        for count in range(int(min(_MOST_PRODUCTS, self.hessian.price + 1))):
            product = self.times(direction)
            if not (curvature := np.vdot(direction, product)) > 0:
                break
            _add_multiple(move, -left / curvature, direction)
            _add_multiple(reached, -left / curvature, product)
            steepest = np.ascontiguousarray(precondition(reached))
            before, left = left, np.vdot(reached, steepest)
            if left <= enough:
                break
            if orthant is not None and count % 2:
                # Stopping the unknowns at zero would undo more than is left to solve.
                beyond = np.minimum((orthant[0] + move) * orthant[1], 0)
                if 3 * np.vdot(beyond, beyond * self.hessian.diagonal) > left:
                    break
            direction = _add_multiple(steepest, left / before, direction)
        reached -= slope
        return move, reached


def _add_multiple(total: Array, factor: SupportsFloat, term: Array) -> Array:
    """Add in place. On wide data, NumPy's two passes rival a product with X."""
    assert total.flags.c_contiguous
    blas.daxpy(term.ravel(), total.ravel(), a=factor)
    return total


def _solve_semidefinite(matrix: Array, diagonal: Array, right: Array) -> Array:
    """Solve with this diagonal, which is raised until rounding leaves the matrix definite."""
    for raised in 1e-14, 1e-12, 1e-10, 1e-8, 1e-4:
        np.fill_diagonal(matrix, diagonal * (1 + raised) + 1e-300)
        _, solution, failed = lapack.dposv(matrix.T, right)
        if not failed:
            return solution
    return right / matrix.diagonal()
