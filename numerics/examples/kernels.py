"""Kernels as dot products, their Gram matrices, and what C and gamma do to a boundary."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import comb

import numpy as np
import sympy
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet
from sklearn.datasets import make_circles

from derivations import kernels as chapter
from numerics.examples.tools import data, plots
from numerics.examples.tools.figure import figure, render
from numerics.examples.tools.formulas import gram, lambdified, relative_error
from numerics.examples.tools.optimality import TIGHT
from numerics.examples.tools.report import Report, Table, below, fixed, small
from numerics.examples.tools.svg import KEPT, lift_out, to_text
from numerics.svm import SVC
from numerics.validation import Array

_SQUARE = chapter.poly.subs({chapter.gamma: 1, chapter.coef0: 0, chapter.degree: 2})
_PLANE = sympy.symbols("x₁ x₂", real=True)


def _rings() -> data.Data:
    return data.Data(*make_circles(70, noise=0.08, factor=0.5, random_state=1))


def _features(X: Array) -> Array:
    """The three features of the squared dot product, for each row."""
    features = chapter.feature_map(_SQUARE, _PLANE)
    return np.column_stack([lambdified(sympy.Lambda(_PLANE, each))(*X.T) for each in features])


@cache
def feature_map() -> Report:
    rows = _rings()
    lifted = _features(rows.X)
    implicit = SVC(kernel="poly", degree=2, gamma=1, tol=TIGHT)
    machines: dict[str, tuple[SVC, Array]] = {
        "a line in the plane": (SVC(kernel="linear"), rows.X),
        "a plane among the features": (SVC(kernel="linear", tol=TIGHT), lifted),
        "the kernel (xᵀz)²": (implicit, rows.X),
    }
    table, scores = [], []
    for name, (model, X) in machines.items():
        scores.append(model.fit(X, rows.y).decision_function(X))
        table.append((name, f"{model.score(X, rows.y):.0%}", *fixed(model.dual_objective_, 6)))
    kernel = gram(_SQUARE, rows.X)
    return Report(
        "A kernel in place of its features",
        f"{len(rows.y)} simulated points, one class in a ring around the other. One machine is "
        "given the features x₁², √2 x₁x₂ and x₂², and another only the kernel.",
        [Table(("boundary", "rows right", "dual objective"), table)],
        [
            small(
                "kernel against the features' dot products",
                relative_error(kernel, lifted @ lifted.T),
                1e-13,
            ),
            small("one machine's scores against the other's", relative_error(*scores[1:]), 1e-6),
        ],
    )


@cache
def gram_matrices() -> Report:
    X = data.iris().standardised().X
    rows, checks = [], []
    for name in ("linear", "poly", "rbf", "sigmoid"):
        least, *_, greatest = np.linalg.eigvalsh(gram(getattr(chapter, name), X, gamma=0.25))
        rows.append((name, f"{least:.2g}", f"{greatest:.1f}"))
        checks.append(
            below(f"{name}: least eigenvalue", least, 0)
            if name == "sigmoid"
            else small(
                f"{name}: negative part, relative to the greatest", max(0, -least) / greatest, 1e-13
            )
        )
    return Report(
        "Four Gram matrices",
        f"The {len(X)} standardised irises, with gamma = 0.25, coef0 = 0 and degree 3. Three "
        "kernels have no negative eigenvalue beyond rounding. The sigmoid does.",
        [Table(("kernel", "least eigenvalue", "greatest"), rows)],
        checks,
    )


@figure(
    caption="Simulated points, with the coordinates x₁ and x₂. No line separates the ring from its "
    "centre. Square each coordinate, and one does. The straight boundary on the right is the "
    "closed curve on the left.",
    alt="On the left, one class of points in a ring around the other, with a round boundary "
    "between them. On the right, the same points by their squared coordinates, split by a line.",
    height=2.9,
)
def lift(sheet: Sheet) -> None:
    (left, right), rows = sheet.subplots(1, 2), _rings()

    def squares(X: Array) -> Array:
        return _features(X)[:, [0, 2]]

    model = SVC(kernel="linear", C=100).fit(squares(rows.X), rows.y)
    for axes, X, score, ends, power in (
        (left, rows.X, lambda X: model.decision_function(squares(X)), (-1.3, 1.3), ""),
        (right, squares(rows.X), model.decision_function, (-0.08, 1.4), "²"),
    ):
        axes.set(xlim=ends, ylim=ends, aspect="equal", xlabel=f"x₁{power}", ylabel=f"x₂{power}")
        plots.boundary(axes, score, margins=False, steps=40)
        plots.classes(axes, X, rows.y, size=4.5)
        axes.locator_params(integer=True)
    left.set_title("the plane")
    right.set_title("two of its features")


def _draw_fit(axes: Axes, C: float, gamma: float, steps: int, *, margins: bool) -> tuple[SVC, list]:
    rows = data.moons()
    model = SVC(C=C, gamma=gamma).fit(rows.X, rows.y)
    plots.frame_around(axes, rows.X)
    plots.bare(axes)
    return model, plots.boundary(axes, model.decision_function, margins=margins, steps=steps)


@figure(
    caption="The RBF kernel on two simulated arcs. A larger γ lets the boundary bend more tightly, "
    "and a larger C makes it use that freedom to chase single points.",
    alt="Six panels of two interlocking arcs of points. The boundary is nearly straight at the "
    "least γ and C, follows the arcs in the middle, and wraps tightly around one at the greatest "
    "γ.",
    height=4.6,
)
def boundaries(sheet: Sheet) -> None:
    panels, rows = sheet.subplots(3, 2), data.moons()
    for axes, (gamma, C) in zip(panels.flat, product((0.1, 1, 20), (1, 100)), strict=True):
        _draw_fit(axes, C, gamma, 44, margins=False)
        plots.classes(axes, rows.X, rows.y, size=3.5)
        place = axes.get_subplotspec()
        axes.set(
            title=f"C = {C}" * place.is_first_row(), ylabel=f"γ = {gamma}" * place.is_first_col()
        )


@dataclass(frozen=True)
class Layer:
    """One fit: its marks, and a line about it."""

    svg: str
    summary: str


@dataclass(frozen=True)
class Frames:
    """A figure to play with. A layer goes into the backdrop's empty `<g class="frame">`.

    `layers` is keyed by a place in `C` and a place in `gamma`.
    """

    C: tuple[float, ...]
    gamma: tuple[float, ...]
    backdrop: str
    layers: Mapping[tuple[int, int], Layer]
    caption: str
    alt: str


@cache
def frames() -> Frames:
    """The fit to the two arcs for each C and gamma."""
    costs, gammas, rows = (0.1, 1, 10, 100, 1000), (0.1, 0.3, 1, 3, 10), data.moons()
    summaries = {}

    def draw(sheet: Sheet) -> None:
        axes = sheet.subplots()
        for (row, C), (column, gamma) in product(enumerate(costs), enumerate(gammas)):
            model, marks = _draw_fit(axes, C, gamma, 60, margins=True)
            for mark in (*marks, plots.rings(axes, model.support_vectors_)):
                mark.set(gid=f"{KEPT}{row}-{column}", zorder=0)
            summaries[row, column] = (
                f"{len(model.support_)} support vectors, "
                f"{model.score(rows.X, rows.y):.0%} of the training rows right"
            )
        plots.classes(axes, rows.X, rows.y)

    alt = "Two interlocking arcs of points, with the boundary and margins of an RBF machine."
    tree = render(draw, 3.4, alt)
    drawn = lift_out(tree, "frame")
    return Frames(
        costs,
        gammas,
        to_text(tree).replace('"frame" />', '"frame"></g>'),
        {key: Layer(drawn["{}-{}".format(*key)], summary) for key, summary in summaries.items()},
        "The same simulated arcs. C is the cost of slack, and a larger γ shortens each point's "
        "reach. The dashed curves are the margins, and the support vectors are ringed.",
        alt,
    )


def measurements() -> int:
    return 100


def products_of_two() -> str:
    return f"{comb(measurements() + 1, 2):,}"


def products_of_five() -> str:
    return f"{comb(measurements() + 4, 5):,}"


HEADLINES = (chapter.gram_is_semidefinite, chapter.rbf_factors)
REPORTS = (feature_map, gram_matrices)
FIGURES = (lift, boundaries)
VALUES = (measurements, products_of_two, products_of_five)
