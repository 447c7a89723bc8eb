"""One solver, several losses."""

from functools import cache

import numpy as np
import sympy
from matplotlib.figure import Figure as Sheet

from derivations import ridge
from derivations.engine import pointwise as chapter
from numerics.examples.style import BLUE, DASHED, INK, ORANGE
from numerics.examples.tools import plots
from numerics.examples.tools.data import Data
from numerics.examples.tools.figure import figure
from numerics.examples.tools.formulas import lambdified
from numerics.examples.tools.objective import Objective, coefficients
from numerics.examples.tools.report import Report, Table, fixed
from numerics.linear import LinearModel

# No chapter knows this loss. It is stated as a reader would state it, and the rest is derived.
y, z = sympy.symbols("y z", real=True)
PSEUDO_HUBER = sympy.Lambda((y, z), sympy.sqrt(1 + (y - z) ** 2) - 1)

_LINE = (1.0, 2.0)


@cache
def _fits() -> tuple[Data, dict[str, LinearModel]]:
    x = np.linspace(0, 5, 30)
    targets = np.polyval(_LINE[::-1], x) + np.random.default_rng(1).normal(0, 0.5, x.size)
    targets[[22, 25, 27, 29]] -= 11
    rows, stated = Data(x[:, None], targets), {"squared": ridge.loss, "pseudo-Huber": PSEUDO_HUBER}
    return rows, {
        name: LinearModel(loss, C=np.inf).fit(rows.X, rows.y) for name, loss in stated.items()
    }


@cache
def outliers() -> Report:
    rows, models = _fits()
    lines = {"true line": _LINE} | {f"{name} loss": coefficients(m) for name, m in models.items()}
    return Report(
        "A loss that no chapter has",
        f"{len(rows.y)} simulated points near a line, four of them far too low. The pseudo-Huber "
        "loss √(1 + (y − z)²) − 1 goes through the general theorem, and the checks are on it.",
        [Table(("", "intercept", "slope"), [(name, *fixed(b, 3)) for name, b in lines.items()])],
        Objective(PSEUDO_HUBER, rows, rows.y).checks(models["pseudo-Huber"]),
    )


@figure(
    caption="Two losses, and the lines that they fit to simulated points (x, y). The squared loss "
    "grows ever faster, so four stray points drag its line down. "
    "The pseudo-Huber loss levels off to a constant slope.",
    alt="On the left, a parabola and a rounded V. On the right, points along a rising line with "
    "four far below it. The squared fit tilts towards those four; the pseudo-Huber fit hardly "
    "does.",
    height=3.1,
)
def losses(sheet: Sheet) -> None:
    (left, right), (rows, models) = sheet.subplots(1, 2, width_ratios=[2, 3]), _fits()
    errors = np.linspace(-4, 4, 200)
    right.plot(rows.X, rows.y, "o", color=INK, markersize=4, alpha=0.7)
    for (name, model), colour, dashes in zip(
        models.items(), (ORANGE, BLUE), (DASHED, "-"), strict=True
    ):
        look = {"color": colour, "linestyle": dashes}
        left.plot(errors, lambdified(model.loss)(errors, 0), label=name, **look)
        right.plot(rows.X, model.predict(rows.X), **look)
    left.set(xlabel="error", ylabel="loss", xticks=[-3, 0, 3])
    right.set(xlabel="x", ylabel="y", yticks=[0, 5, 10])
    plots.legend(sheet)


HEADLINES = (chapter.gradient, chapter.hessian)
REPORTS = (outliers,)
FIGURES = (losses,)
