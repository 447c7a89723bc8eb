"""Ridge regression on the diabetes data, three ways."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure as Sheet

from derivations import ridge as chapter
from numerics.examples.style import BLUE, GREEN, INK, ORANGE, PURPLE
from numerics.examples.tools import data, plots
from numerics.examples.tools.figure import figure
from numerics.examples.tools.formulas import lambdified, relative_error
from numerics.examples.tools.objective import Objective
from numerics.examples.tools.report import Report, Table, fixed, small
from numerics.linear import LinearModel

_ARGUMENTS = {"X": chapter.X, "y": chapter.y, "strength": chapter.strength}


@cache
def diabetes() -> Report:
    patients, strength = data.diabetes(), 10
    model = LinearModel(chapter.loss, C=1 / strength).fit(patients.X, patients.y)
    # The columns are centred, so the intercept takes the mean and the formulas need none.
    primal, dual = (
        lambdified(term, **_ARGUMENTS)(patients.X, patients.y - patients.y.mean(), strength)
        for term in (chapter.estimate, chapter.X.T @ chapter.alpha)
    )
    rows = [
        (patients.columns[j], *fixed([model.coef_[j], primal[j], dual[j]], 5))
        for j in np.argsort(-np.abs(primal))[:5]
    ]
    n, p = patients.X.shape
    return Report(
        "The progress of diabetes",
        f"{n} patients, {p} standardised features, λ = {strength}. The solver, the closed form in "
        f"{p} unknowns and the dual in {n} give the same coefficients. These are the largest.",
        [Table(("feature", "solver", "closed form", "dual"), rows)],
        [
            small("solver against the closed form", relative_error(model.coef_, primal), 1e-9),
            small("dual against the closed form", relative_error(dual, primal), 1e-9),
            *Objective(chapter.loss, patients, patients.y, model.C).checks(model),
        ],
    )


@figure(
    caption="The ten coefficients of the diabetes fit as the penalty λ grows. The correlated "
    "blood measurements s1 and s2 start large and opposed, and are the first to give way.",
    alt="Ten curves of coefficient against penalty, on a logarithmic axis. They fan out from −38 "
    "to 36 on the left, and all shrink to zero on the right.",
)
def shrinkage(sheet: Sheet) -> None:
    axes, patients = sheet.subplots(), data.diabetes()
    estimate, strengths = lambdified(chapter.estimate, **_ARGUMENTS), np.logspace(-1, 5, 60)
    paths = np.transpose([estimate(patients.X, patients.y, each) for each in strengths])
    named = {"s5": GREEN, "bmi": PURPLE, "s2": BLUE, "s1": ORANGE}
    plots.zero_line(axes)
    for name, path in zip(patients.columns, paths, strict=True):
        if name in named:
            axes.plot(strengths, path, color=named[name], zorder=3)
            height = path[0] + (2.5 if name == "bmi" else -1.5 if name == "s2" else 0)
            axes.text(0.085, height, name, color=named[name], ha="right", va="center")
        else:
            axes.plot(strengths, path, color=INK, linewidth=1, alpha=0.45)
    plots.powers_of_ten(axes, "x", range(-1, 6))
    axes.set(xlabel="penalty λ", ylabel="coefficient", xlim=(0.018, 1e5), yticks=range(-40, 41, 20))


def patient_count() -> int:
    return len(data.diabetes().y)


HEADLINES = (chapter.least_squares_gradient,)
REPORTS = (diabetes,)
FIGURES = (shrinkage,)
VALUES = (patient_count,)
