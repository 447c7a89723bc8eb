"""Solving with a Hessian, and keeping an old one useful."""

from collections import deque

import numpy as np
from scipy.linalg import lapack

from numerics.solvers.newton.problem import Array, Curvature, Point

# A shifted step along a flat direction is this many times the size of the current point.
_FLAT_REACH = 10.0
_REMEMBERED_STEPS = 20


class Cholesky:
    """A Hessian's factor. One that is not positive definite is shifted until it is."""

    crude = False

    def __init__(self, hessian: Array, point: Point, *, exact: bool) -> None:
        self.exact = exact
        self.conditioning = self._factorise(hessian)
        if not self.conditioning:
            flat = np.abs(point.gradient).ravel() / (_FLAT_REACH * max(np.abs(point.x).max(), 1))
            shift = flat + 1e-13 * np.abs(hessian.diagonal()) + 1e-300
            shift += 2 * np.maximum(-hessian.diagonal(), 0)
            while not self._factorise(hessian + np.diag(shift)):
                shift = 10 * shift + 1e-13 * np.abs(hessian).max()

    def _factorise(self, matrix: Array) -> float:
        diagonal = matrix.diagonal()
        if not diagonal.min() > 0:
            return 0.0
        self._units = 1 / np.sqrt(diagonal)[:, None]
        balanced = matrix * self._units * self._units.T
        try:
            # SciPy's routine holds the GIL, and so would keep Ctrl-C waiting.
            self._factor = np.linalg.cholesky(balanced).T
        except np.linalg.LinAlgError:
            return 0.0
        return lapack.dpocon(self._factor, 1.0)[0]

    def solve(self, gradient: Array) -> Array:
        columns = gradient.reshape(len(self._units), -1) * self._units
        return (lapack.dpotrs(self._factor, columns)[0] * self._units).reshape(gradient.shape)

    def most_gain(self, gradient: Array) -> float:
        return float(np.vdot(gradient, self.solve(gradient))) / 2

    def inverse_root(self) -> Array:
        """A matrix R such that RRᵀ is the inverse."""
        return self._units * lapack.dtrtri(self._factor)[0]


class Secant:
    """A curvature, corrected by the steps taken since it was formed (limited-memory BFGS)."""

    def __init__(self, curvature: Curvature) -> None:
        self.curvature = curvature
        self.steps = 0
        self._history: deque[tuple[Array, Array, float]] = deque(maxlen=_REMEMBERED_STEPS)

    def learn(self, before: Point, after: Point) -> None:
        self.steps += 1
        step, change = after.x - before.x, after.gradient - before.gradient
        if (bend := float(np.vdot(step, change))) > 0:
            self._history.append((step, change, bend))

    def solve(self, gradient: Array) -> Array:
        shares = []
        for step, change, bend in reversed(self._history):
            shares.append(np.vdot(step, gradient) / bend)
            gradient = gradient - shares[-1] * change
        solution = self.curvature.solve(gradient)
        if self._history:
            # Curvature tends to rise or fall in all directions at once.
            _, change, bend = self._history[-1]
            solution *= bend / np.vdot(change, self.curvature.solve(change))
        for step, change, bend in self._history:
            solution += (shares.pop() - np.vdot(change, solution) / bend) * step
        return solution
