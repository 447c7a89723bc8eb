"""The common mistakes that algebra cannot show. Each check passes when the mistake shows."""

from functools import cache

import numpy as np
import sympy
from matplotlib.figure import Figure as Sheet

from derivations import logistic, newton
from derivations.engine.losses import Loss, stable
from numerics.codegen import Function
from numerics.examples.newton import attempt, solve
from numerics.examples.style import BLUE, DASHED, INK, ORANGE
from numerics.examples.tools import data, optimality, plots
from numerics.examples.tools.figure import figure
from numerics.examples.tools.formulas import lambdified
from numerics.examples.tools.report import Report, Table, above, below, fixed, same, small
from numerics.newton import CycleError
from numerics.svm import SVC
from numerics.validation import Array


def _sigmoids() -> tuple[Function, Function]:
    """The probability as it is written, and in the form that is proved equal to it."""
    safe = sympy.Lambda(Loss.z, stable(logistic.probability(Loss.z)))
    return lambdified(logistic.probability), lambdified(safe)


@cache
def overflow() -> Report:
    z = np.array([0, 30, 709, 710, 800])
    written, safe = (probability(z) for probability in _sigmoids())
    return Report(
        "Mistake: exp(z) / (1 + exp(z)) as code",
        "The formula is right, but exp(710) is too large for a float, and ∞/∞ is not a number. "
        "The solver is lambdified from an equal form that cannot overflow.",
        [Table.of_columns({"z": z, "as written": fixed(written), "safe form": fixed(safe)})],
        [
            same(f"as written, at z = {z[-1]}", str(written[-1]), "nan"),
            same(f"safe form, at z = {z[-1]}", safe[-1], 1.0),
        ],
    )


@cache
def cycle() -> Report:
    stuck, found = attempt(newton.cubic, 0), solve(newton.cubic, -2)
    rows = [
        (f"{path[0]:g}", " → ".join(f"{x:.6g}" for x in path[1:4]))
        for path in (stuck.path.ravel(), found.path)
    ]
    return Report(
        "Mistake: Newton's iterates always approach a root",
        f"Only from nearby. The one real root of x³ − 2x + 2 is {found.root:.6f}.",
        [Table(("start", "next iterates"), rows)],
        [same("from 0", type(stuck).__name__, CycleError.__name__)],
    )


def _sepals() -> data.Data:
    return data.iris().only_classes(0, 1).only_columns(0, 1)


@cache
def _fit(C: float) -> tuple[Array, Array]:
    """The multiplier and the value of y f(x) of each row."""
    flowers = _sepals()
    model = SVC(kernel="linear", C=C, tol=optimality.TIGHT).fit(flowers.X, flowers.y)
    return flowers.signs * optimality.expansion(model), flowers.signs * model.decision_function(
        flowers.X
    )


@cache
def zero_multipliers() -> Report:
    alpha, _ = _fit(np.inf)
    zeros = int(np.sum(alpha == 0))
    return Report(
        "Mistake: every multiplier is positive",
        "Most are 0. This is the hard margin between setosa and versicolor, by their sepals.",
        [Table(("multiplier", "rows"), [("α = 0", str(zeros)), ("α > 0", str(np.sum(alpha > 0)))])],
        [above("share of multipliers that are 0", zeros / len(alpha), 0.5)],
    )


@cache
def slack_constraints() -> Report:
    alpha, margins = _fit(np.inf)
    tight = np.isclose(margins, 1)
    rows = [("y f(x) = 1", str(tight.sum())), ("y f(x) > 1", str(np.sum(~tight & (margins > 1))))]
    return Report(
        "Mistake: every row has y f(x) = 1",
        "In the same fit, only the rows on the margin do. The others are further out, and none is "
        "on the boundary, where f(x) = 0.",
        [Table(("constraint", "rows"), rows)],
        [
            above("greatest y f(x)", margins.max(), 1),
            small("distance from 1 where α > 0", np.abs(margins[alpha > 0] - 1).max(), 1e-6),
        ],
    )


@cache
def unbounded_multipliers() -> Report:
    C = 1
    (hard, hard_margins), (soft, soft_margins) = _fit(np.inf), _fit(C)
    rows = [
        ("α ≥ 0", *fixed([hard.max(), hard_margins.min()], 3)),
        (f"0 ≤ α ≤ {C}", *fixed([soft.max(), soft_margins.min()], 3)),
    ]
    return Report(
        "Mistake: the hard margin's dual has 0 ≤ α ≤ C",
        f"It has no upper bound. Impose C = {C} on the same data, and the answer breaks the hard "
        "margin's constraints: that bound belongs to the problem with slack.",
        [Table(("dual with", "greatest α", "least y f(x)"), rows)],
        [
            above("greatest multiplier of the hard margin", hard.max(), C),
            below("least y f(x) with the bound", soft_margins.min(), 1),
        ],
    )


def largest_float() -> str:
    return f"$10^{{{np.finfo(float).maxexp * np.log10(2):.0f}}}$"


def first_overflow() -> int:
    """The least whole number whose exponential is too large for a float."""
    return int(np.log(np.finfo(float).max)) + 1


@figure(
    caption="The same probability, computed in two ways. As it is usually written, it is NaN for "
    f"every score z from {first_overflow()} up.",
    alt="Two curves that step from 0 to 1 at z = 0. One goes on to the right edge. The other ends "
    "at z = 709, where a shaded region marked NaN begins.",
    height=2.7,
)
def nan_region(sheet: Sheet) -> None:
    axes, z = sheet.subplots(), np.arange(-200.0, 1001)
    written, safe = (probability(z) for probability in _sigmoids())
    last = z[np.isfinite(written)][-1]
    axes.axvspan(last, z[-1], color=ORANGE, alpha=plots.TINT, linewidth=0)
    axes.plot(z, written, color=ORANGE, linewidth=5.5, alpha=0.75, label="as written")
    axes.plot(z, safe, color=BLUE, label="safe form")
    axes.text((last + z[-1]) / 2, 0.5, "NaN", ha="center", va="center")
    axes.set(
        xlabel="score z",
        ylabel="probability",
        xlim=z[[0, -1]],
        xticks=[0, last],
        yticks=[0, 0.5, 1],
    )
    plots.legend(sheet)


@figure(
    caption="Each flower's multiplier against its constraint, for a hard margin. Only a row with "
    "y f(x) = 1 can have α > 0, and nothing holds that α below C.",
    alt="Points in the shape of an L. Nearly all lie along the axis at multiplier 0, to the right "
    "of 1. A few stand in a column at 1, far above a dashed line at C = 1.",
    height=3,
)
def multipliers(sheet: Sheet) -> None:
    axes, flowers, (alpha, margins) = sheet.subplots(), _sepals(), _fit(np.inf)
    axes.axhline(1, color=INK, linewidth=1, linestyle=DASHED)
    axes.annotate("C = 1", (margins.max(), 1), (0, 5), textcoords="offset points", ha="right")
    plots.classes(axes, np.column_stack([margins, alpha]), flowers.y, flowers.classes, size=6)
    axes.set(xlabel="y f(x)", ylabel="multiplier α", xticks=[1, 5, 10], xlim=(0, None))
    axes.legend(loc="upper right")


HEADLINES = ()
REPORTS = (overflow, cycle, zero_multipliers, slack_constraints, unbounded_multipliers)
FIGURES = (nan_region, multipliers)
VALUES = (largest_float, first_overflow)
