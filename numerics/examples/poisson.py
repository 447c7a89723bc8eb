"""Poisson regression on simulated counts, whose true rate is known."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure as Sheet

from derivations import poisson as chapter
from derivations import ridge
from numerics.examples.style import BLUE, DASHED, INK, ORANGE
from numerics.examples.tools import plots
from numerics.examples.tools.data import Data
from numerics.examples.tools.figure import figure
from numerics.examples.tools.formulas import lambdified, relative_error
from numerics.examples.tools.objective import Objective, coefficients
from numerics.examples.tools.report import Columns, Report, Table, fixed, small
from numerics.linear import LinearModel

_TRUTH = np.array([-0.5, 0.8])


@cache
def _fit() -> tuple[Data, LinearModel]:
    random = np.random.default_rng(2)
    x = np.sort(random.uniform(0, 4, 100))
    rows = Data(x[:, None], random.poisson(lambdified(chapter.mean)(np.polyval(_TRUTH[::-1], x))))
    return rows, LinearModel(chapter.loss, C=np.inf).fit(rows.X, rows.y)


@cache
def counts() -> Report:
    rows, model = _fit()
    objective, beta = Objective(chapter.loss, rows, rows.y), coefficients(model)
    errors = np.sqrt(np.diag(np.linalg.inv(objective.hessian(beta))))
    columns: Columns = {
        "term": ("intercept", "slope"),
        "true": fixed(_TRUTH, 3),
        "fitted": fixed(beta, 3),
        "std. error": fixed(errors, 3),
    }
    total = lambdified(chapter.mean)(model.predict(rows.X)).sum()
    return Report(
        "Recovering a rate",
        f"{len(rows.y)} simulated counts, which add up to {rows.y.sum()}, and a fit with no "
        "penalty. The standard errors come from the inverse of the Hessian.",
        [Table.of_columns(columns)],
        [
            *objective.checks(model),
            small(
                "sum of the fitted means against the counts",
                relative_error(total, rows.y.sum()),
                1e-9,
            ),
        ],
    )


@figure(
    caption="Simulated counts against a measurement x. They spread out as their mean grows, and "
    "never go below zero. The Poisson fit follows them; "
    "a least-squares line predicts negative counts on the left.",
    alt="A hundred counts that rise from about 0 to about 15. An exponential curve runs through "
    "them. A dashed straight line starts below zero, and is too low at both ends.",
)
def rates(sheet: Sheet) -> None:
    axes, (rows, model) = sheet.subplots(), _fit()
    line = LinearModel(ridge.loss, C=np.inf).fit(rows.X, rows.y)
    x = np.linspace(0, 4, 130)[:, None]
    plots.zero_line(axes)
    axes.plot(rows.X, rows.y, "o", color=INK, markersize=4, alpha=0.55)
    axes.plot(x, lambdified(chapter.mean)(model.predict(x)), color=BLUE, label="Poisson")
    axes.plot(x, line.predict(x), color=ORANGE, linestyle=DASHED, label="least squares")
    axes.set(xlabel="x", ylabel="count", xticks=range(5), yticks=range(0, 21, 5))
    axes.legend(loc="upper left")


HEADLINES = (chapter.totals_match,)
REPORTS = (counts,)
FIGURES = (rates,)
