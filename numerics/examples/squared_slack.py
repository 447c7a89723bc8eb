"""The SVM with squared slack, solved from nothing but its primal problem."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure as Sheet

from derivations import squared_slack as chapter
from numerics.examples.tools import data, plots
from numerics.examples.tools.figure import figure
from numerics.examples.tools.optimality import TIGHT, expansion, gradient, optimal, residuals
from numerics.examples.tools.report import Report, Table, above
from numerics.svm import SVC, KernelClassifier


def _both(rows: data.Data, C: float) -> dict[str, SVC | KernelClassifier]:
    return {
        "slack": SVC(kernel="linear", C=C, tol=TIGHT).fit(rows.X, rows.y),
        "squared slack": KernelClassifier(chapter.primal, kernel="linear", C=C, tol=TIGHT).fit(
            rows.X, rows.y
        ),
    }


@cache
def iris() -> Report:
    flowers, C = data.iris().only_classes(1, 2).standardised(), 1
    models = _both(flowers, C)
    rows = [
        (
            name,
            str(len(model.support_)),
            f"{np.abs(model.dual_coef_).max():.3f}",
            f"{model.score(flowers.X, flowers.y):.0%}",
        )
        for name, model in models.items()
    ]
    squared = models["squared slack"]
    alpha, b = flowers.signs * expansion(squared), squared.intercept_[0]
    return Report(
        "Versicolor against virginica",
        f"{len(flowers.y)} standardised irises, with the linear kernel and C = {C}. Squaring the "
        "slack frees the multipliers from their bound. The checks are on that fit.",
        [Table(("penalty", "support vectors", "greatest α", "rows right"), rows)],
        [
            above("greatest multiplier", alpha.max(), C),
            *optimal(
                residuals(chapter.primal, X=flowers.X, y=flowers.signs, C=C, alpha=alpha, b=b)
            ),
        ],
    )


@figure(
    caption="Each iris's multiplier is its pull on the boundary. With ordinary slack, every row "
    "past its margin pulls with the cost of slack, C. With squared slack, the pull grows with the "
    "slack.",
    alt="Multiplier against label times score, for two machines. Both are 0 to the right of 1. "
    "To the left, "
    "one jumps to a level line at C, and the other rises along a straight slope, well past C.",
)
def pulls(sheet: Sheet) -> None:
    axes, flowers = sheet.subplots(), data.iris().only_classes(1, 2).only_columns(0, 2)
    models = _both(flowers, 1)
    points = [
        np.column_stack([model.decision_function(flowers.X), expansion(model)])
        * flowers.signs[:, None]
        for model in models.values()
    ]
    plots.classes(axes, np.vstack(points), np.repeat([0, 1], len(flowers.y)), list(models), size=6)
    axes.set(
        xlabel="label times score", ylabel="multiplier", xlim=(None, 2.2), xticks=[-1, 0, 1, 2]
    )
    axes.set_yticks(range(4), ["0", "C", "2C", "3C"])
    axes.legend(loc="upper right")


HEADLINES = (gradient(chapter.primal, "xi"),)
REPORTS = (iris,)
FIGURES = (pulls,)
