"""A feasible point with its gradient, in the form that SMO works on.

Each multiplier is rescaled by its coefficient in the equality, which then only fixes a sum.
Multipliers that the equality leaves out get a sum of their own, with one extra variable that
costs nothing and takes up the slack. So every step raises one variable and lowers another.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from numerics.codegen.functions import Generated
from numerics.solvers.smo.gram import FeatureGram, Gram
from numerics.solvers.smo.problem import EPSILON, FLAT, Array, BoxProblem, Indices

_SURVEYED_POINTS = 128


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

    @classmethod
    def start(cls, problem: BoxProblem, gram: Gram) -> tuple["Iterate", Array]:
        """A feasible iterate, and the factors by which its variables exceed the multipliers."""
        point, scale, diagonal, linear, equality, lower, upper, total, _ = problem
        if not (lower <= upper).all():
            raise ValueError("The dual has no feasible point: a lower bound exceeds its upper.")
        tied = (equality != 0) & (total is not None)
        unit = np.where(tied, equality, 1.0)
        ends = lower * unit, upper * unit
        columns = [np.arange(len(point)), point, scale / unit, diagonal / unit**2]
        columns += [np.minimum(*ends), np.maximum(*ends), np.zeros(len(point)), linear / unit]
        n_tied = int(np.count_nonzero(tied))
        if n_tied < len(point):
            order = np.argsort(~tied, kind="stable")
            slack = len(point), 0, 0, 0, -np.inf, np.inf, 0, 0
            columns = [np.append(c[order], s) for c, s in zip(columns, slack, strict=True)]
        iterate = cls(gram, n_tied, *columns)
        if total or iterate.lower.max() > 0 or iterate.upper.min() < 0:
            iterate.jump(iterate._feasible_values(total or 0.0))
        return iterate, unit

    def _feasible_values(self, total: float) -> Array:
        """Leave zero as the box demands, then meet the equality with the cheapest variables."""
        values = np.clip(0.0, self.lower, self.upper)
        tied = slice(self.n_tied)
        lacking = total - values[tied].sum()
        sign = np.copysign(1.0, lacking)
        room = np.minimum(
            abs((self.upper if sign > 0 else self.lower) - values)[tied], abs(lacking)
        )
        if room.sum() < abs(lacking) * (1 - 1e-12):
            raise ValueError("The dual has no feasible point: its bounds contradict its equality.")
        if not lacking:
            return values
        # The gradient at an even spread, estimated from a sample, says where the weight will go.
        sample = np.flatnonzero(room)
        sample = sample[:: 1 + len(sample) // _SURVEYED_POINTS]
        spread = lacking * room[sample] / room[sample].sum()
        surveyor = FeatureGram(g.features) if isinstance(g := self.gram, FeatureGram) else g
        gradient = self.gradient + replace(self, gram=surveyor).response(sample, spread)
        order = np.argsort(sign * gradient[tied], kind="stable")
        before = np.cumsum(room[order]) - room[order]
        shares = np.clip(abs(lacking) - before, 0, room[order])
        values[order] += sign * np.where(shares > EPSILON * abs(lacking), shares, 0)
        return np.clip(values, self.lower, self.upper)

    def response(self, variables: Indices, change: Array) -> Array:
        """How the gradient moves when these variables do."""
        coefficients = np.bincount(self.point[variables], self.scale[variables] * change)
        (points,) = coefficients.nonzero()
        response = self.scale * self.gram.product(points, coefficients[points])[self.point]
        response[variables] += self.diagonal[variables] * change
        return response

    def move(self, variables: Indices, change: Array, response: Array | None = None) -> None:
        """Add a change. One that uses all the room that there is lands exactly on the bound."""
        value, lower, upper = self.value[variables], self.lower[variables], self.upper[variables]
        moved = np.where(change >= upper - value, upper, value + change)
        self.value[variables] = np.where(change <= lower - value, lower, moved)
        if response is None:
            response = self.response(variables, change)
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
        arrays = self.scale, self.diagonal, self.lower, self.upper, self.value, self.gradient
        return Iterate(
            self.gram.take(points),
            int(np.searchsorted(variables, self.n_tied)),
            self.origin[variables],
            point,
            *(array[variables] for array in arrays),
            objective=self.objective,  # type: ignore[misc]
        )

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
            if not (excess := float(falling.max() - rising.min())) <= worst[0]:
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

    def rounding_error(self) -> float:
        """About how wrong the gradient can be, for multipliers as large as these."""
        (used,) = self.value.nonzero()
        sizes = np.abs(self.gram.diagonal())[self.point[used]] * self.scale[used] ** 2 + FLAT
        spread = np.sqrt(sizes @ self.value[used] ** 2) * np.sqrt(sizes.max(initial=0))
        return float(4 * self.gram.resolution * spread)

    def multiplier(self, formulas: Generated) -> tuple[float, tuple[float, float]]:
        """The equality's multiplier, and how far the KKT conditions pull it down and up.

        If no free variable fixes it, it is the middle of its range.
        """
        rising, falling = self.slopes(slice(self.n_tied))
        low, high = rising.min(initial=np.inf), falling.max(initial=-np.inf)
        if (free := rising[rising == falling]).size:
            ends = [free.sum() / free.size]
        else:
            ends = [end for end in (low, high) if math.isfinite(end)] or [0.0]
        multiplier = float(formulas["multiplier"].bare(ends[0], ends[-1]))
        return multiplier, (min(-high - multiplier, 0.0), max(-low - multiplier, 0.0))

    def gap(self, multiplier: float, tolerance: float, formulas: Generated) -> float:
        """The primal objective less the dual: what each variable could gain if it were alone."""
        slope = self.gradient.copy()
        slope[: self.n_tied] += multiplier
        best = -slope / np.maximum(self.diagonal, FLAT)
        best = np.minimum(np.maximum(best, self.lower - self.value), self.upper - self.value)
        if (endless := np.abs(best) > FLAT**-0.5).any():
            # A hard constraint of the primal is broken, which matters only beyond the tolerance.
            if np.abs(slope[endless]).max() > tolerance:
                return np.inf
            best[endless] = 0
        return float(formulas["gap"].bare(slope, self.diagonal, best).sum())
