"""The support vector classifier on iris."""

from functools import cache
from itertools import combinations

import numpy as np
from matplotlib.figure import Figure as Sheet

from numerics.examples.tools import data, plots
from numerics.examples.tools.classification import accuracy, per_class
from numerics.examples.tools.figure import figure
from numerics.examples.tools.optimality import TIGHT, multipliers
from numerics.examples.tools.report import Report, Table, fixed, same
from numerics.svm import SVC
from numerics.validation import Array


@cache
def iris() -> Report:
    train, test = data.iris().split()
    model = SVC(kernel="rbf", C=1, gamma="scale").fit(train.X, train.y)
    pairs = list(combinations(range(len(train.classes)), 2))
    rows = [
        (f"{train.classes[first]} / {train.classes[second]}", *fixed(numbers, 3))
        for (first, second), *numbers in zip(
            pairs, model.intercept_, model.dual_objective_, strict=True
        )
    ]
    return Report(
        "Three species of iris",
        f'Trained on {len(train.y)} standardised rows with the RBF kernel, C = 1 and gamma = "scale": '
        f"one machine for each pair of species, and a vote. {accuracy(model, test)}",
        [
            per_class(model, test),
            Table(
                ("class", "support vectors"),
                list(zip(train.classes, map(str, model.n_support_), strict=True)),
            ),
            Table(("pair", "intercept", "dual objective"), rows),
        ],
        [],
    )


@cache
def separable() -> Report:
    flowers = data.iris().only_classes(0, 1)
    model = SVC(kernel="linear", C=np.inf, tol=TIGHT).fit(flowers.X, flowers.y)
    alpha, margins = multipliers(model), flowers.signs * model.decision_function(flowers.X)
    rows = [
        (f"{row + 1} ({flowers.classes[flowers.y[row]]})", *fixed([alpha[row], margins[row]]))
        for row in model.support_
    ]
    return Report(
        "Setosa against versicolor, with a hard margin",
        f"A plane separates these two species, so C can be infinite. Of the {len(flowers.y)} flowers, "
        f"{len(rows)} hold it in place, each {1 / np.linalg.norm(model.coef_):.3f} cm from it.",
        [Table(("row", "multiplier", "y f(x)"), rows)],
        [same("rows on the wrong side", int(np.sum(margins <= 0)), 0)],
    )


@figure(
    caption="The boundary, and the margin on either side of it. Only the ringed points have a "
    "multiplier above 0. A point that is past its own margin pays for the distance as slack.",
    alt="Two clouds of points with a straight boundary between them and a dashed line on each "
    "side. Points on or past their dashed line are ringed, and a short line joins each to it.",
    height=3.4,
)
def margin(sheet: Sheet) -> None:
    axes, rows = sheet.subplots(), data.clouds()
    model = SVC(kernel="linear", C=0.5).fit(rows.X, rows.y)
    plots.frame_around(axes, rows.X)
    plots.boundary(axes, model.decision_function, steps=2)
    plots.classes(axes, rows.X, rows.y, size=6)
    plots.rings(axes, model.support_vectors_, size=11)
    plots.slack(axes, model, rows)
    axes.set(aspect="equal")
    plots.bare(axes)
    plots.legend(sheet)


@figure(
    caption="An RBF machine on the two petal measurements of iris. The support vectors lie at the "
    "edges of the clusters, most of them where versicolor meets virginica.",
    alt="Iris petals by length and width, in three clusters. Curved borders divide the plane into "
    "three tinted regions. Ringed points crowd along the border of the two upper clusters.",
    height=3.6,
)
def species(sheet: Sheet) -> None:
    axes, flowers = sheet.subplots(), data.petals()
    model = SVC(decision_function_shape="ovo").fit(flowers.X, flowers.y)

    def closest_contest(points: Array) -> Array:
        """For each class, its lead in the pair where that is least. Unlike a vote, it is smooth."""
        first_second, first_third, second_third = model.decision_function(points).T
        leads = (
            (first_second, first_third),
            (-first_second, second_third),
            (-first_third, -second_third),
        )
        return np.min(leads, axis=1).T

    plots.frame_around(axes, flowers.X)
    plots.territories(axes, closest_contest)
    plots.classes(axes, flowers.X, flowers.y, flowers.classes, size=4.5)
    plots.rings(axes, model.support_vectors_, size=8.5, label="")
    axes.set(xlabel=flowers.columns[0], ylabel=flowers.columns[1], yticks=range(3))
    plots.legend(sheet)


HEADLINES = ()
REPORTS = (iris, separable)
FIGURES = (margin, species)
