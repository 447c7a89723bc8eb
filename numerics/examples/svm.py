"""The support vector classifier on iris."""

from functools import cache
from itertools import combinations

import numpy as np
from matplotlib.figure import Figure as Sheet

from derivations import kernels
from derivations import svm as chapter
from derivations.engine import to_sympy
from numerics.examples.tools import data, plots
from numerics.examples.tools.classification import accuracy, per_class
from numerics.examples.tools.figure import figure
from numerics.examples.tools.formulas import lambdified
from numerics.examples.tools.optimality import (
    TIGHT,
    expansion,
    gradient,
    optimal,
    rbf_features,
    residuals,
)
from numerics.examples.tools.report import Columns, Report, Table, fixed
from numerics.svm import SVC
from numerics.validation import Array

_PAIRS = list(combinations(range(3), 2))


def _pair_residuals(model: SVC, train: data.Data, pair: tuple[int, int]) -> dict[str, float]:
    """The KKT residuals of the machine for two classes, the first of which is its positive one."""
    first, second = pair
    coefficients = np.zeros((len(model.dual_coef_), len(train.y)))
    coefficients[:, model.support_] = model.dual_coef_
    rows = np.isin(train.y, pair)
    y = np.where(train.y[rows] == first, 1, -1)
    # A support vector has one coefficient for each class but its own.
    alpha = y * np.where(y > 0, coefficients[second - 1, rows], coefficients[first, rows])
    X = rbf_features(train.X[rows], lambdified(kernels.scale)(train.X.shape[1], train.X.var()))
    return residuals(
        chapter.soft, X=X, y=y, C=model.C, alpha=alpha, b=model.intercept_[_PAIRS.index(pair)]
    )


@cache
def iris() -> Report:
    train, test = data.iris().split()
    model = SVC(kernel="rbf", C=1, gamma="scale").fit(train.X, train.y)
    support: Columns = {"class": train.classes, "support vectors": model.n_support_}
    machines: Columns = {
        "pair": map(" / ".join, combinations(train.classes, 2)),
        "intercept": fixed(model.intercept_, 3),
        "dual objective": fixed(model.dual_objective_, 3),
    }
    return Report(
        "Three species of iris",
        f"Trained on {len(train.y)} standardised rows with the RBF kernel, C = 1 and the default "
        f"gamma: one machine for each pair of species, and a vote. {accuracy(model, test)}",
        [per_class(model, test), Table.of_columns(support), Table.of_columns(machines)],
        # The solver may stop when every condition holds to within `tol`.
        optimal(*(_pair_residuals(model, train, pair) for pair in _PAIRS), limit=model.tol),
    )


@cache
def separable() -> Report:
    flowers = data.iris().only_classes(0, 1)
    model = SVC(kernel="linear", C=np.inf, tol=TIGHT).fit(flowers.X, flowers.y)
    X, y, (b,) = flowers.X, flowers.signs, model.intercept_
    alpha, margins = y * expansion(model), y * model.decision_function(X)
    rows = [
        (f"{row + 1} ({flowers.classes[flowers.y[row]]})", *fixed([alpha[row], margins[row]]))
        for row in model.support_
    ]
    return Report(
        "Setosa against versicolor, with a hard margin",
        f"A plane separates these two species, so C can be infinite. Of the {len(flowers.y)} "
        f"flowers, {len(rows)} hold it in place, each {1 / np.linalg.norm(model.coef_):.3f} cm "
        "from it.",
        [Table(("row", "multiplier", "y f(x)"), rows)],
        optimal(residuals(chapter.hard, X=X, y=y, alpha=alpha, b=b)),
    )


@figure(
    caption="Two simulated clouds, the boundary, and a dashed kerb on either side of it. The "
    "ringed points are the support vectors. One that is past its own kerb pays in proportion to "
    "the distance.",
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
    hinge = lambdified(to_sympy(chapter.slack_is_at_least_the_hinge.result), m=to_sympy(chapter.m))
    slack, w = hinge(rows.signs * model.decision_function(rows.X)), model.coef_[0]
    plots.slack_lines(axes, rows.X, rows.X + np.outer(rows.signs * slack, w) / (w @ w))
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


HEADLINES = (gradient(chapter.soft, "w"), chapter.decision_function)
REPORTS = (iris, separable)
FIGURES = (margin, species)
