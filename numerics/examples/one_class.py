"""The one-class SVM on iris, with no labels."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure as Sheet
from numpy.typing import NDArray

from derivations import one_class as chapter
from numerics.examples.style import BLUE, INK
from numerics.examples.tools import data, plots
from numerics.examples.tools.figure import figure
from numerics.examples.tools.optimality import (
    TIGHT,
    expansion,
    gradient,
    optimal,
    rbf_features,
    residuals,
)
from numerics.examples.tools.report import Columns, Report, Table, fixed, same
from numerics.svm import OneClassSVM

_NU, _GAMMA = 0.1, 0.5


def _flowers() -> data.Data:
    return data.iris().only_columns(0, 2)


@cache
def _fit(nu: float) -> OneClassSVM:
    return OneClassSVM(nu=nu, gamma=_GAMMA, tol=TIGHT).fit(_flowers().X)


def _outside(model: OneClassSVM) -> NDArray[np.bool_]:
    """A row on the frontier scores 0 only up to the solver's tolerance."""
    return model.decision_function(_flowers().X) < -100 * TIGHT


@cache
def shares() -> Report:
    n, nus = len(_flowers().X), np.array([0.05, _NU, 0.25, 0.5])
    outside = np.array([_outside(_fit(nu)).mean() for nu in nus])
    support = np.array([len(_fit(nu).support_) / n for nu in nus])
    columns: Columns = {
        "ν": nus,
        "outside": fixed(outside, 3),
        "support vectors": fixed(support, 3),
    }
    broken = np.sum((outside > nus) | (support < nus))
    model, X = _fit(_NU), rbf_features(_flowers().X, _GAMMA)
    errors = residuals(
        chapter.weighted, X=X, c=np.ones(n), s=_NU * n, alpha=expansion(model), rho=model.offset_[0]
    )
    return Report(
        "ν bounds two shares",
        f"The sepal and petal lengths of {n} irises, with the RBF kernel and gamma = {_GAMMA}. At "
        "most a share ν is outside, and at least that share are support vectors. The KKT checks "
        f"are for ν = {_NU}.",
        [Table.of_columns(columns)],
        [same("fits that break either bound", broken, 0), *optimal(errors)],
    )


@figure(
    caption=f"The region that a one-class SVM draws around the irises, for ν = {_NU}. It is given "
    "no species, and leaves at most that share of the flowers outside.",
    alt="Irises by sepal and petal length, in a small cluster and a long one. A closed curve "
    "with a narrow waist surrounds both, and a few points at their fringes are marked as outside.",
    height=3.6,
)
def frontier(sheet: Sheet) -> None:
    axes, flowers, model = sheet.subplots(), _flowers(), _fit(_NU)
    plots.frame_around(axes, flowers.X)
    grid, outside = plots.surface(axes, model.decision_function), _outside(model)
    axes.contourf(*grid, [0, np.inf], colors=BLUE, alpha=plots.TINT)
    axes.contour(*grid, [0], colors=INK, linewidths=1.4)
    plots.classes(axes, flowers.X, outside, ("inside, or on the frontier", "outside"))
    axes.set(xlabel=flowers.columns[0], ylabel=flowers.columns[1], xticks=range(4, 9))
    plots.legend(sheet)


HEADLINES = (gradient(chapter.weighted, "rho"), chapter.outlier_bound)
REPORTS = (shares,)
FIGURES = (frontier,)
