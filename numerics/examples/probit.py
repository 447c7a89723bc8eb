"""Probit against logistic regression, on the breast-cancer data."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure as Sheet
from scipy.special import erf

from derivations import logistic
from derivations import probit as chapter
from numerics.examples.style import BLUE, DASHED, ORANGE
from numerics.examples.tools import data, plots
from numerics.examples.tools.figure import figure
from numerics.examples.tools.formulas import lambdified
from numerics.examples.tools.objective import Objective, coefficients
from numerics.examples.tools.report import Columns, Report, Table, fixed
from numerics.linear import LinearModel
from numerics.logistic import LogisticRegression


@cache
def breast_cancer() -> Report:
    tumours = data.breast_cancer().only_columns(0, 1, 4)
    model = LinearModel(chapter.loss, C=np.inf).fit(tumours.X, tumours.signs)
    ours = coefficients(model)
    theirs = coefficients(LogisticRegression(C=np.inf).fit(tumours.X, tumours.y))
    columns: Columns = {
        "term": ("intercept", *tumours.columns),
        "probit": fixed(ours),
        "logistic": fixed(theirs),
        "ratio": fixed(theirs / ours, 2),
    }
    return Report(
        "Probit against logistic",
        f"The {len(tumours.y)} tumours of the breast-cancer data, by three standardised features, "
        "with no penalty. The two models tell the same story on different scales.",
        [Table.of_columns(columns)],
        Objective(chapter.loss, tumours, tumours.signs).checks(model),
    )


@figure(
    caption="The probit curve, and the logistic curve with the same slope at 0. The probabilities "
    "nearly agree, but the losses part in the tail: probit charges more for a confident mistake.",
    alt="On the left, two S-shaped curves that almost coincide. On the right, their losses: as the "
    "score goes negative, the logistic loss rises in a line and the probit loss in a parabola.",
    height=3,
)
def links(sheet: Sheet) -> None:
    left, right = sheet.subplots(1, 2)
    z = np.linspace(-5, 3, 200)
    ours, theirs = (
        model.probability(chapter.score).diff().subs(chapter.score, 0)
        for model in (chapter, logistic)
    )
    for name, model, scores, colour, dashes in (
        ("probit", chapter, z, BLUE, "-"),
        ("logistic, rescaled", logistic, float(ours / theirs) * z, ORANGE, DASHED),
    ):
        look = {"color": colour, "linestyle": dashes}
        left.plot(z, lambdified(model.probability)(scores), label=name, **look)
        right.plot(z, lambdified(model.loss)(1, scores), **look)
    left.set(xlabel="score", ylabel="probability of a yes", xlim=(-3, 3), yticks=[0, 0.5, 1])
    right.set(xlabel="score", ylabel="loss of a yes", xticks=[-4, -2, 0, 2], yticks=[0, 5, 10, 15])
    plots.legend(sheet)


def first_infinite_loss() -> str:
    """The score, to a tenth, at which the probability as it is written first rounds to 0."""
    scores = np.arange(0, -40, -0.1)
    return f"${scores[1 + erf(scores / np.sqrt(2)) == 0][0]:.1f}$"


HEADLINES = (chapter.density,)
REPORTS = (breast_cancer,)
FIGURES = (links,)
VALUES = (first_infinite_loss,)
