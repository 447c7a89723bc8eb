"""Softmax regression on the three species of iris."""

from functools import cache, partial

import numpy as np
from matplotlib.figure import Figure as Sheet

from derivations import softmax as chapter
from derivations.engine import Term
from numerics.codegen import Formula, to_function
from numerics.examples.style import CLASSES, DASHED
from numerics.examples.tools import data, plots
from numerics.examples.tools.classification import accuracy, per_class
from numerics.examples.tools.figure import figure
from numerics.examples.tools.formulas import against_differences, relative_error, somewhere
from numerics.examples.tools.report import Report, small
from numerics.logistic import LogisticRegression


@cache
def iris() -> Report:
    train, test = data.iris().split()
    model = LogisticRegression().fit(train.X, train.y)

    def of_coefficients(term: Term, *indices: Term) -> partial:
        formula = Formula({"X": chapter.X, "y": chapter.y, "B": chapter.B}, term, indices)
        # The chapter counts classes from 1.
        return partial(to_function("formula", formula), train.design, train.y + 1)

    loss = of_coefficients(chapter.L)
    gradient = of_coefficients(chapter.gradient.result, chapter.j, chapter.k)
    hessian = of_coefficients(chapter.hessian.result, chapter.j, chapter.k, chapter.h, chapter.m)
    fit = np.vstack([model.intercept_, model.coef_.T])
    point = somewhere(*fit.shape)
    balance = relative_error(-model.C * gradient(fit)[1:], model.coef_.T)
    return Report(
        "Three species of iris",
        f"Trained on {len(train.y)} standardised rows with C = 1, in {model.n_iter_[0]} Newton "
        f"steps. {accuracy(model, test)}",
        [per_class(model, test)],
        [
            against_differences("gradient Xᵀ(P − T)", gradient(point), loss, point),
            against_differences("Hessian", hessian(point), gradient, point),
            small("gradient at the fit against the penalty's pull", balance, 1e-7),
        ],
    )


@figure(
    caption="Each species takes the region where its score is highest, so the borders are "
    "straight. Beyond a dashed curve, that species has a probability above 80%.",
    alt="Iris petals by length and width, in three clusters along a diagonal. Two straight borders "
    "divide the plane into three tinted bands, with dashed curves on both sides of each border.",
    height=3.6,
)
def regions(sheet: Sheet) -> None:
    axes, flowers = sheet.subplots(), data.petals()
    model = LogisticRegression().fit(flowers.X, flowers.y)
    plots.frame_around(axes, flowers.X)
    plots.territories(axes, model.decision_function)
    across, up, chances = plots.surface(axes, model.predict_proba)
    for place, (colour, _) in enumerate(CLASSES):
        axes.contour(
            across, up, chances[..., place], [0.8], colors=colour, linewidths=1, linestyles=[DASHED]
        )
    plots.classes(axes, flowers.X, flowers.y, flowers.classes)
    axes.set(xlabel=flowers.columns[0], ylabel=flowers.columns[1], yticks=range(3))
    plots.legend(sheet)


HEADLINES = (chapter.gradient, chapter.hessian)
REPORTS = (iris,)
FIGURES = (regions,)
