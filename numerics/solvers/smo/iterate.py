"""A feasible point with its gradient."""

from dataclasses import dataclass, replace

import numpy as np

from numerics.solvers.smo.gram import Gram
from numerics.solvers.smo.problem import Array, Indices, totals


@dataclass
class Iterate:
    """Minimises 1/2 v'Qv + linear'v, where Q = diag(scale) K diag(scale) + diag(diagonal)."""

    gram: Gram
    #: The variables before this one are in the equality.
    n_tied: int
    #: The multiplier that each variable stands for. The slack comes after them all.
    origin: Indices
    point: Indices
    scale: Array
    diagonal: Array
    lower: Array
    upper: Array
    value: Array
    gradient: Array
    objective: float = 0.0

    def move(self, variables: Indices, change: Array) -> None:
        """Add a change to some variables, and update the gradient."""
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
        self.objective += float(change @ (self.gradient[variables] + response[variables] / 2))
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

    def violation(self) -> tuple[float, slice]:
        """By how much the worst pair breaks the KKT conditions, and its group."""
        worst = -np.inf, slice(0)
        for group in self.groups():
            rising, falling = self.slopes(group)
            if not (excess := greatest(falling) - least(rising)) <= worst[0]:
                worst = excess, group
        return worst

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


# On short arrays these take a quarter of the time of `min` and `max`.
def least(values: Array) -> float:
    return float(values[values.argmin()])


def greatest(values: Array) -> float:
    return float(values[values.argmax()])
