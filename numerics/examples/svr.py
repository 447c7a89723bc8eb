"""Support vector regression on a noisy wave."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure as Sheet

from derivations import svr as chapter
from numerics.examples.style import BLUE, DASHED, INK
from numerics.examples.tools import plots
from numerics.examples.tools.data import Data
from numerics.examples.tools.figure import figure
from numerics.examples.tools.optimality import (
    TIGHT,
    expansion,
    gradient,
    optimal,
    rbf_features,
    residuals,
)
from numerics.examples.tools.report import Report, Table, fixed
from numerics.svm import SVR

_EPSILON, _GAMMA = 0.25, 0.5


@cache
def _wave() -> Data:
    random = np.random.default_rng(5)
    x = np.sort(random.uniform(0, 7, 50))
    return Data(x[:, None], np.sin(x) + random.laplace(0, 0.22, x.size))


@cache
def _fit(epsilon: float) -> SVR:
    return SVR(epsilon=epsilon, gamma=_GAMMA, tol=TIGHT).fit(_wave().X, _wave().y)


@cache
def widths() -> Report:
    wave = _wave()
    rows = [
        (f"{model.epsilon:g}", str(len(model.support_)), *fixed([model.score(wave.X, wave.y)], 3))
        for model in map(_fit, (0, 0.1, _EPSILON, 0.5))
    ]
    model = _fit(_EPSILON)
    # At most one of a row's two multipliers is above 0, and the model keeps their difference.
    alpha, beta = np.maximum(0, [expansion(model), -expansion(model)])
    X, c, (b,) = rbf_features(wave.X, _GAMMA), np.full(len(wave.y), model.C), model.intercept_
    found = residuals(
        chapter.weighted, X=X, y=wave.y, c=c, epsilon=_EPSILON, alpha=alpha, beta=beta, b=b
    )
    return Report(
        "A wider tube keeps fewer rows",
        f"{len(wave.y)} simulated points on a sine wave, with the RBF kernel, gamma = {_GAMMA} and "
        "C = 1. R² is the share of the targets' variance that the fit explains. The checks are on "
        f"the fit with ε = {_EPSILON}.",
        [Table(("ε", "support vectors", "R²"), rows)],
        optimal(found),
    )


@figure(
    caption="Simulated points (x, y), and a tube that reaches ε above and below the fit. Errors "
    "inside it cost nothing, and those rows drop out of the model. The ringed points, on the "
    "tube's edge or outside it, alone decide the curve.",
    alt="Noisy points along a wave, with a fitted curve inside a shaded band. Points on or outside "
    "the band are ringed, and short vertical lines join the outer ones to its edge.",
)
def tube(sheet: Sheet) -> None:
    axes, wave, model = sheet.subplots(), _wave(), _fit(_EPSILON)
    x = np.linspace(0, 7, 90)
    curve, fitted = model.predict(x[:, None]), model.predict(wave.X)
    edges = curve - _EPSILON, curve + _EPSILON
    axes.fill_between(x, *edges, color=BLUE, alpha=plots.TINT, linewidth=0)
    axes.plot(x, np.transpose(edges), color=BLUE, linewidth=0.8, linestyle=DASHED)
    axes.plot(x, curve, color=BLUE, label="fit ± ε")
    points = np.column_stack([wave.X, wave.y])
    axes.plot(*points.T, "o", color=INK, markersize=3.5)
    plots.rings(axes, points[model.support_], size=9)
    nearest = np.clip(wave.y, fitted - _EPSILON, fitted + _EPSILON)
    plots.slack_lines(axes, points, np.column_stack([wave.X, nearest]))
    axes.set(xlabel="x", ylabel="y", yticks=[-1, 0, 1])
    plots.legend(sheet)


HEADLINES = (gradient(chapter.weighted, "w"),)
REPORTS = (widths,)
FIGURES = (tube,)
