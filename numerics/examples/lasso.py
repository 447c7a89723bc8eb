"""The lasso on the diabetes data: its path, and the gap that certifies a fit."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure as Sheet

from derivations import lasso as chapter
from derivations import ridge
from numerics.examples.style import BLUE, DASHED, GREEN, INK, ORANGE, PURPLE
from numerics.examples.tools import data, plots
from numerics.examples.tools.figure import figure
from numerics.examples.tools.formulas import lambdified, relative_error
from numerics.examples.tools.report import Report, Table, fixed, same, small
from numerics.linear import LinearModel
from numerics.validation import Array

_STRENGTH = 1000
_DATA = {"X": chapter.X, "y": chapter.y}


def _fit(strength: float) -> Array:
    patients = data.diabetes()
    model = LinearModel(ridge.loss, C=1 / strength, l1_ratio=1)
    return model.fit(patients.X, patients.y).coef_


def _centred() -> tuple[Array, Array]:
    """The columns are centred, so the intercept takes the mean and the formulas need none."""
    patients = data.diabetes()
    return patients.X, patients.y - patients.y.mean()


@cache
def diabetes() -> Report:
    (X, y), best = _centred(), _fit(_STRENGTH)
    slopes = lambdified(chapter.g, **_DATA, beta=chapter.beta)
    given = _DATA | {"beta": chapter.beta, "strength": chapter.strength}
    objective = lambdified(chapter.J, **given)
    gap = lambdified(chapter.duality_gap.start, **given, s=chapter.s)

    def gap_at(beta: Array) -> float:
        share = lambdified(chapter.share)(_STRENGTH, np.abs(slopes(X, y, beta)).max())
        return float(gap(X, y, beta, _STRENGTH, share))

    g, lowest, start = slopes(X, y, best), objective(X, y, best, _STRENGTH), 0 * best
    stepped = lambdified(chapter.step)(best, g, (X**2).sum(axis=0), _STRENGTH)
    is_bounded = all(
        objective(X, y, each, _STRENGTH) - lowest <= gap_at(each)
        for each in (start, best / 2, _fit(2 * _STRENGTH), _fit(_STRENGTH / 2))
    )
    columns = {
        "feature": data.diabetes().columns,
        "coefficient": [f"{each:.3f}" if each else "0" for each in best],
        "slope over λ": fixed(g / _STRENGTH, 3),
    }
    return Report(
        "Which measurements matter",
        f"{len(y)} patients, {len(best)} standardised features, λ = {_STRENGTH}. The slope of a "
        "coefficient that is kept just balances the penalty. The others are too shallow to move.",
        [Table.of_columns(columns)],
        [
            small("change made by one more soft threshold", relative_error(stepped, best), 1e-6),
            small("duality gap, relative to the objective", gap_at(best) / lowest, 1e-6),
            same("the gap bounds what four worse fits have left to gain", is_bounded, True),
        ],
    )


@figure(
    caption="The ten coefficients of the diabetes fit as the strength λ of the penalty grows. Each "
    "reaches exactly zero. The last to go are the body mass index, bmi, and the blood measurement "
    "s5.",
    alt="Ten curves of coefficient against penalty, on a logarithmic axis. They fan out on the "
    "left, and meet the zero line one after another towards the right.",
)
def path(sheet: Sheet) -> None:
    axes, patients, strengths = sheet.subplots(), data.diabetes(), np.logspace(0, 4.5, 70)
    paths = np.transpose([_fit(each) for each in strengths])
    named = {"s5": GREEN, "bmi": PURPLE, "s2": BLUE, "s1": ORANGE}
    plots.zero_line(axes)
    for name, curve in zip(patients.columns, paths, strict=True):
        if name in named:
            axes.plot(strengths, curve, color=named[name], zorder=3)
            height = curve[0] + (2.5 if name == "bmi" else -1.5 if name == "s2" else 0)
            axes.text(0.88, height, name, color=named[name], ha="right", va="center")
        else:
            axes.plot(strengths, curve, color=INK, linewidth=1, alpha=0.45)
    plots.powers_of_ten(axes, "x", range(5))
    axes.set(
        xlabel="penalty λ", ylabel="coefficient", xlim=(0.3, 10**4.5), yticks=range(-40, 41, 20)
    )


@figure(
    caption="The soft threshold with τ = 1. It moves v towards zero by τ, and stops there.",
    alt="A dashed diagonal line, and a solid one that runs parallel to it on both sides and is "
    "flat at zero between −1 and 1.",
)
def threshold(sheet: Sheet) -> None:
    axes, v = sheet.subplots(), np.linspace(-3, 3, 7)
    plots.zero_line(axes)
    axes.plot(v, v, color=INK, linewidth=1, linestyle=DASHED, label="no penalty")
    axes.plot(v, lambdified(chapter.soft)(v, 1), color=BLUE, label="soft threshold", zorder=3)
    axes.set(xlabel="v", ylabel="best t", xlim=(-3, 3), ylim=(-3, 3))
    plots.legend(sheet)


HEADLINES = (chapter.soft_threshold, chapter.duality_gap)
REPORTS = (diabetes,)
FIGURES = (path, threshold)
