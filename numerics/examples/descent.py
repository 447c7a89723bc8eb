"""Gradient descent and Newton's method on one logistic objective, beside the proved bound."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from matplotlib.figure import Figure as Sheet

from derivations import descent as chapter
from derivations import newton
from derivations.engine import derive, substitute
from numerics.examples.style import BLUE, DASHED, GREEN, INK, ORANGE
from numerics.examples.tools import data, plots
from numerics.examples.tools.figure import figure
from numerics.examples.tools.formulas import lambdified, relative_error
from numerics.examples.tools.report import Report, Table, below, scientific, small
from numerics.logistic import LogisticRegression
from numerics.validation import Array

_STRENGTH, _STEPS, _NEWTON_STEPS = 30.0, 600, 12


class Problem:
    """The chapter's objective J on some data, with both methods' steps."""

    def __init__(self, X: Array, y: Array, strength: float) -> None:
        given = {"w": chapter.w, "X": chapter.X, "y": chapter.y, "strength": chapter.strength}
        terms = [chapter.J, *(derive(chapter.J, *[chapter.w] * k).result for k in (1, 2))]
        self._functions = [lambdified(term, **given) for term in terms]
        self._data, self.start = (X, y, strength), np.zeros(X.shape[1])
        # At w = 0 every weight is 1/4, so that is where J curves most.
        self.L, self.mu = np.linalg.eigvalsh(self.derivative(2, self.start))[-1], strength
        self._descend = lambdified(chapter.w_next, w=chapter.w, g=chapter.slope, L=chapter.L)
        self._jump = lambdified(newton.s, g=newton.g, H=newton.H)

    def derivative(self, order: int, w: Array) -> Array:
        return self._functions[order](w, *self._data)

    def descent(self, steps: int) -> list[Array]:
        path = [self.start]
        for _ in range(steps):
            path.append(self._descend(path[-1], self.derivative(1, path[-1]), self.L))
        return path

    def newton(self, steps: int) -> list[Array]:
        path = [self.start]
        for _ in range(steps):
            path.append(path[-1] + self._jump(*(self.derivative(k, path[-1]) for k in (1, 2))))
        return path


@dataclass(frozen=True)
class _Race:
    problem: Problem
    minimiser: Array
    descent: Array  # the error after each step
    newton: Array
    bound: Array


@cache
def _race() -> _Race:
    tumours = data.breast_cancer()
    problem = Problem(tumours.X, 2.0 * tumours.y - 1, _STRENGTH)
    paths = problem.descent(_STEPS), problem.newton(_NEWTON_STEPS)
    descent, jumps = (np.array([problem.derivative(0, w) for w in path]) for path in paths)
    given = {"error": chapter.e(chapter.w), "mu": chapter.mu, "L": chapter.L}
    shrunk, bound = lambdified(chapter.linear.result, **given), [descent[0] - jumps[-1]]
    for _ in range(_STEPS):
        bound.append(shrunk(bound[-1], problem.mu, problem.L))
    return _Race(problem, paths[1][-1], descent - jumps[-1], jumps - jumps[-1], np.array(bound))


@cache
def tumours() -> Report:
    race, rows = _race(), data.breast_cancer()
    model = LogisticRegression(C=1 / _STRENGTH, fit_intercept=False).fit(rows.X, rows.y)

    def newton_cell(step: int) -> str:
        return scientific(race.newton[step]) if step <= 6 else ""

    table = [
        (str(k), scientific(race.bound[k]), scientific(race.descent[k]), newton_cell(k))
        for k in (0, 1, 2, 4, 6, 100, 300, 600)
    ]
    shares = race.descent[1:400] / race.descent[:399]
    return Report(
        "Two ways down the same hill",
        f"{len(rows.X)} tumours, {rows.X.shape[1]} standardised features, λ = {_STRENGTH:g} and no "
        f"intercept. Then L = {race.problem.L:.0f} and μ = λ, so the condition number is "
        f"{race.problem.L / _STRENGTH:.0f}. Each entry is an error e(w).",
        [Table(("steps", "proved bound", "gradient descent", "Newton"), table)],
        [
            below(
                "most of the error that a step keeps", shares.max(), race.bound[1] / race.bound[0]
            ),
            small(
                "Newton against LogisticRegression",
                relative_error(race.minimiser, model.coef_[0]),
                1e-7,
            ),
        ],
    )


@figure(
    caption="A function f of one variable, from four made-up rows. At the current point w, a bowl "
    "of curvature L touches it from above, and one of curvature μ from below. The step goes to "
    "the bottom of the upper one.",
    alt="A convex curve between a narrow parabola above and a wide one below. All three touch at "
    "w. The next point is under the lowest point of the narrow parabola.",
)
def bowls(sheet: Sheet) -> None:
    problem = Problem(np.array([[1.0], [2], [-1], [1.5]]), np.array([1.0, 1, -1, -1]), 1.2)
    problem.start = np.array([-2.5])
    (w, w_next), axes = problem.descent(1), sheet.subplots()
    points = np.linspace(-3, 4, 120)[:, None]
    given = {"f": chapter.f(chapter.u), "g": chapter.g(chapter.u), "u": chapter.u, "v": chapter.v}
    here = problem.derivative(0, w), problem.derivative(1, w), w
    axes.plot(points, [problem.derivative(0, v) for v in points], color=BLUE, label="f")
    for assumption, constant, value, colour, name in (
        (chapter.smooth, chapter.L, problem.L, ORANGE, "curvature L"),
        (chapter.strongly_convex, chapter.mu, problem.mu, GREEN, "curvature μ"),
    ):
        tangent = {chapter.T(chapter.u, chapter.v): chapter.T.body}
        bowl = lambdified(substitute(assumption.right, tangent), constant=constant, **given)
        heights = [bowl(value, *here, v) for v in points]
        axes.plot(points, heights, color=colour, linewidth=1.5, linestyle=DASHED, label=name)
    for name, point in ("w", w), ("w₊", w_next):
        height = problem.derivative(0, point)
        axes.plot(point, height, "o", color=INK, zorder=3)
        axes.annotate(name, (point[0], height), (2, 6), textcoords="offset points")
    axes.set(xlim=(-3, 4), ylim=(-3, 19), xticks=[], yticks=[])
    plots.legend(sheet)


@figure(
    caption="The error of each method on the tumour data. On these scales, losing a fixed share "
    "at each step is a straight line. Newton's curve leaves the plot after six steps.",
    alt="Error against steps, with a logarithmic vertical axis. Gradient descent falls along a "
    "straight line, below the dashed line of its bound. Newton's error drops almost vertically.",
)
def race(sheet: Sheet) -> None:
    axes, found = sheet.subplots(), _race()
    axes.plot(found.bound, color=INK, linewidth=1.2, linestyle=DASHED, label="proved bound")
    axes.plot(found.descent, color=BLUE, label="descent")
    axes.plot(np.maximum(found.newton, 1e-12), "o-", color=ORANGE, label="Newton")
    plots.powers_of_ten(axes, "y", range(-9, 4, 3))
    axes.set(xlabel="steps", ylabel="error", xlim=(-10, _STEPS), ylim=(1e-9, 1e3))
    plots.legend(sheet)


HEADLINES = (chapter.linear,)
REPORTS = (tumours,)
FIGURES = (bowls, race)
