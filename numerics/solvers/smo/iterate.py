"""A feasible point with its gradient."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
from numpy.typing import ArrayLike

from numerics.solvers.smo.gram import Gram
from numerics.solvers.smo.problem import Array, Indices, totals

#: Up to these numbers of variables, in one problem and in all, time is of no concern.
_TINY, _TINY_STACK = 128, 512


@dataclass
class Iterate:
    """Minimises 1/2 v'Qv + linear'v, where Q = diag(scale) K diag(scale) + diag(diagonal).

    It may hold a stack of problems, which all move at once by `apply`, or one by one when `alone`.
    """

    gram: Gram
    #: The variables before this one are in the equality.
    n_tied: int
    #: Each problem's first variable, and its objective.
    starts: Indices
    objectives: Array
    #: The multiplier that each variable stands for. The slack comes after them all.
    origin: Indices
    point: Indices
    scale: Array
    diagonal: Array
    lower: Array
    upper: Array
    value: Array
    gradient: Array

    @property
    def objective(self) -> float:
        return self.objectives.item()

    @cached_property
    def sizes(self) -> Indices:
        return np.concatenate([self.starts[1:], [len(self.value)]]) - self.starts

    @cached_property
    def longest(self) -> int:
        return int(self.sizes.max())

    @property
    def is_tiny(self) -> bool:
        """Whether the problems are so small that solving them to seven more digits is cheap."""
        return self.longest <= _TINY and len(self.value) <= _TINY_STACK

    def each(self, operation: np.ufunc, values: ArrayLike) -> Array:
        """Reduce the variables' values to one for each problem."""
        return operation.reduceat(values, self.starts)

    @contextmanager
    def alone(self, k: int) -> Iterator["Iterate"]:
        """Problem k as an iterate of its own, whose moves are kept."""
        if len(self.starts) == 1:
            yield self
            return
        variables = self.starts[k] + np.arange(self.sizes[k])
        part = self.restricted(variables)
        part.starts, part.objectives = self.starts[:1], self.objectives[k : k + 1]
        yield part
        self.value[variables], self.gradient[variables] = part.value, part.gradient
        self.objectives[k] = part.objective

    def move(self, variables: Indices, change: Array) -> None:
        """Add a change to some variables, and update the gradient."""
        if not len(variables):
            return
        after = self.value.copy()
        after[variables] += change
        self.gram.expect(self.point[(self.lower < after) & (after < self.upper)])
        coefficients = totals(self.point[variables], self.scale[variables] * change)
        (points,) = coefficients.nonzero()
        response = self.scale * self.gram.product(points, coefficients[points])[self.point]
        response[variables] += self.diagonal[variables] * change
        self.apply(variables, change, response)

    def apply(self, variables: Indices | slice, change: Array, response: Array) -> None:
        """Add a change whose effect on the gradient is known."""
        value, lower, upper = self.value[variables], self.lower[variables], self.upper[variables]
        # A change that uses all the room that there is lands exactly on the bound.
        moved = np.where(change >= upper - value, upper, value + change)
        self.value[variables] = np.where(change <= lower - value, lower, moved)
        rise = change * (self.gradient[variables] + response[variables] / 2)
        self.objectives = self.objectives + self.each(np.add, rise)
        self.gradient += response

    def jump(self, values: Array) -> None:
        """Move to the given values."""
        (changed,) = np.nonzero(values != self.value)
        self.move(changed, values[changed] - self.value[changed])

    def copy(self, gram: Gram) -> "Iterate":
        """An iterate that moves on its own, with another form of the same Gram matrix."""
        return replace(self, gram=gram, value=self.value.copy(), gradient=self.gradient.copy())

    def restricted(self, variables: Indices) -> "Iterate":
        """A copy in which only these variables, given in order, can move."""
        points, point = np.unique(self.point[variables], return_inverse=True)
        names = "origin", "scale", "diagonal", "lower", "upper", "value", "gradient"
        kept = {name: getattr(self, name)[variables] for name in names}
        n_tied = int(np.searchsorted(variables, self.n_tied))
        return replace(self, gram=self.gram.take(points), n_tied=n_tied, point=point, **kept)

    def groups(self) -> list[slice]:
        """The sets of variables whose sums are fixed."""
        both = slice(0, self.n_tied), slice(self.n_tied, len(self.value))
        return [group for group in both if group.start < group.stop]

    def slopes(self, group: slice) -> tuple[Array, Array]:
        """The gradients of the variables that can rise, and of those that can fall.

        The others' are infinite. At the optimum none of the first is below any of the second.
        """
        value, gradient = self.value[group], self.gradient[group]
        return (
            np.where(value < self.upper[group], gradient, np.inf),
            np.where(value > self.lower[group], gradient, -np.inf),
        )

    def violations(self) -> Array:
        """By how much the worst pair of each problem breaks the KKT conditions."""
        return reduce(np.maximum, map(self._excess, self.groups()))

    def violation(self) -> tuple[float, slice]:
        """The same for a single problem, and the group of that pair."""
        excesses = [self._excess(group).item() for group in self.groups()]
        worst = np.argmax(excesses)
        return excesses[worst], self.groups()[worst]

    def _excess(self, group: slice) -> Array:
        rising, falling = self.slopes(group)
        return self.each(np.maximum, falling) - self.each(np.minimum, rising)

    def unsettled(self) -> Indices:
        """The variables that are in a violating pair, or are free."""
        found = []
        for group in self.groups():
            rising, falling = self.slopes(group)
            settled = (rising > falling.max()) & (falling < rising.min())
            found.append(group.start + np.flatnonzero(~settled))
        return np.concatenate(found)

    def free(self) -> Indices:
        """The variables that are strictly inside their boxes."""
        return np.nonzero((self.lower < self.value) & (self.value < self.upper))[0]
