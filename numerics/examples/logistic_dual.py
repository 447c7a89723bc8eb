"""Kernel logistic regression, by Newton's method on the derived dual."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from matplotlib.figure import Figure as Sheet

from derivations import kernels
from derivations import logistic_dual as chapter
from numerics.codegen import Formula, Function, to_function
from numerics.examples.style import BLUE, DASHED, ORANGE
from numerics.examples.tools import data, plots
from numerics.examples.tools.figure import figure
from numerics.examples.tools.formulas import against_differences, gram, lambdified, relative_error
from numerics.examples.tools.optimality import TIGHT
from numerics.examples.tools.report import Report, Table, below, same, small
from numerics.logistic import LogisticRegression
from numerics.svm import SVC
from numerics.validation import Array

_MOST_STEPS, _SETTLED = 200, 1e-20


@dataclass(frozen=True)
class Fit:
    """The dual's maximum. The intercept is the multiplier of its equality constraint."""

    alpha: Array
    intercept: float
    value: float
    steps: int


@cache
def _formulas() -> tuple[Function, Function, Function]:
    """The dual, its gradient and its Hessian, as functions of α, y, K and C."""
    given = {"alpha": chapter.alpha, "y": chapter.y, "K": chapter.K, "C": chapter.C}
    return (
        to_function("dual", Formula(given, chapter.D)),
        to_function("slope", Formula(given, chapter.slope.result, [chapter.i])),
        to_function("curvature", Formula(given, chapter.curvature.result, [chapter.i, chapter.k])),
    )


def fit(K: Array, y: Array, C: float) -> Fit:
    """Maximise the dual for a kernel matrix and labels of −1 and 1."""
    dual, slope, curvature = _formulas()
    # Each class starts at the other's share of the rows, so that Σ αᵢ yᵢ = 0. The steps keep that.
    alpha = C * np.where(y > 0, np.mean(y < 0), np.mean(y > 0))
    for steps in range(_MOST_STEPS):
        gradient = slope(alpha, y, K, C)
        free, tied = np.linalg.solve(-curvature(alpha, y, K, C), np.column_stack([gradient, y])).T
        intercept = (y @ free) / (y @ tied)
        move, value = free - intercept * tied, dual(alpha, y, K, C)
        if (gain := (gradient - intercept * y) @ move) <= _SETTLED * abs(value):
            return Fit(alpha, intercept, value, steps)
        room = np.where(move < 0, alpha, C - alpha)
        length = 1 / max(1, np.max(np.abs(move) / room) / 0.99)
        # Near the top, rounding hides the gain, and the whole step is safe.
        while gain > 1e-9 * abs(value) and dual(alpha + length * move, y, K, C) < value:
            length /= 2
        alpha = alpha + length * move
    raise RuntimeError(f"Newton's method did not settle in {_MOST_STEPS} steps.")


@cache
def iris() -> Report:
    flowers, C = data.iris().only_classes(1, 2).standardised(), 1
    X, y = flowers.X, flowers.signs
    K = gram(kernels.linear, X)
    found, primal = fit(K, y, C), LogisticRegression(C=C, tol=1e-12).fit(X, y)
    ours = np.append(X.T @ (found.alpha * y), found.intercept)
    theirs = np.append(primal.coef_, primal.intercept_)
    wrong = primal.predict_proba(X)[np.arange(len(y)), (y < 0).astype(int)]
    dual, slope, _ = _formulas()
    inside = np.full(len(y), C / 3)
    columns = {
        "": [*flowers.columns, "intercept"],
        "from the dual": [f"{each:.6f}" for each in ours],
        "from the primal": [f"{each:.6f}" for each in theirs],
    }
    return Report(
        "The same fit, by two routes",
        f"{len(y)} standardised irises, versicolor against virginica, with the linear kernel and "
        f"C = {C}. Newton's method took {found.steps} steps on the dual.",
        [Table.of_columns(columns)],
        [
            small("weights and intercept against the primal's", relative_error(ours, theirs), 1e-7),
            small(
                "α/C against the chance of the wrong label",
                relative_error(found.alpha / C, wrong),
                1e-7,
            ),
            against_differences(
                "the slope", slope(inside, y, K, C), lambda a: dual(a, y, K, C), inside
            ),
        ],
    )


_C, _GAMMA = 10, 1


@cache
def _moons() -> tuple[data.Data, Fit, SVC]:
    rows = data.moons()
    machine = SVC(C=_C, gamma=_GAMMA, tol=TIGHT).fit(rows.X, rows.y)
    return rows, fit(gram(kernels.rbf, rows.X, _GAMMA), rows.signs, _C), machine


def _scores(points: Array) -> Array:
    rows, found, _ = _moons()
    kernel = lambdified(kernels.rbf.subs(kernels.gamma, _GAMMA), distance=kernels.distance)
    values = kernel(np.linalg.norm(points[:, None] - rows.X, axis=2))
    return values @ (found.alpha * rows.signs) + found.intercept


@cache
def moons() -> Report:
    rows, found, machine = _moons()
    right = np.mean(np.sign(_scores(rows.X)) == rows.signs), machine.score(rows.X, rows.y)
    used = int(np.count_nonzero(found.alpha)), len(machine.support_)
    columns = {
        "model": ["logistic", "SVM"],
        "multipliers above 0": used,
        "training rows right": [f"{share:.0%}" for share in right],
    }
    return Report(
        "Two arcs, with the RBF kernel",
        f"{len(rows.y)} simulated points, with C = {_C} and γ = {_GAMMA}.",
        [Table.of_columns(columns)],
        [
            same("rows that logistic regression keeps", used[0], len(rows.y)),
            below("rows that the SVM keeps", used[1], len(rows.y) / 2),
            small("Σ αᵢ yᵢ", float(found.alpha @ rows.signs), 1e-9),
        ],
    )


@figure(
    caption="Logistic regression and a support vector machine, on two simulated arcs, with the "
    "same kernel and the same penalty. The dashed lines are where the score is ±1. "
    "Only the machine can forget the rows with no ring.",
    alt="Two panels show the same two interlocking arcs of points, each with a similar winding "
    "boundary between them. In the second, some of the points near the boundary are ringed.",
    height=2.7,
)
def boundaries(sheet: Sheet) -> None:
    rows, _, machine = _moons()
    models = {"logistic regression": _scores, "support vector machine": machine.decision_function}
    for axes, (name, score) in zip(sheet.subplots(1, 2), models.items(), strict=True):
        plots.frame_around(axes, rows.X)
        plots.boundary(axes, score, steps=40)
        plots.classes(axes, rows.X, rows.y, size=4)
        plots.bare(axes)
        axes.set_title(name)
    plots.rings(axes, machine.support_vectors_, size=7)


@figure(
    caption="What each dual pays for one row's multiplier. The entropy is infinitely steep at both "
    "ends, so the best multiplier is never there.",
    alt="Against a multiplier from 0 to C, a straight line rises from 0 to C, and an arch rises "
    "from 0 to about 0.7 C in the middle and falls back to 0.",
    height=2.6,
)
def rewards(sheet: Sheet) -> None:
    axes, shares = sheet.subplots(), (1 - np.cos(np.linspace(0.001, np.pi - 0.001, 80))) / 2
    entropy = lambdified(chapter.H(chapter.q), q=chapter.q)
    axes.plot(shares, [entropy(q) for q in shares], color=BLUE, label="logistic: C H(α/C)")
    axes.plot(shares, shares, color=ORANGE, linestyle=DASHED, label="SVM: α")
    axes.set(xlabel="multiplier α", ylabel="term in the dual")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks([0, 0.5, 1], ["0", "C/2", "C"])
    axes.legend(loc="upper left")


HEADLINES = (chapter.entropy_form,)
REPORTS = (iris, moons)
FIGURES = (boundaries, rewards)
