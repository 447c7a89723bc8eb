"""A network of two layers, trained on three spirals by the derived gradients."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from matplotlib.figure import Figure as Sheet

from derivations import backprop as chapter
from numerics.codegen import Formula, Function, to_function
from numerics.examples.tools import plots
from numerics.examples.tools.figure import figure
from numerics.examples.tools.formulas import against_differences
from numerics.examples.tools.report import Check, Report, Table, above, below, fixed
from numerics.validation import Array

CLASSES, UNITS, PASSES, RATE = 3, 12, 60, 0.05
WEIGHTS = {"W": chapter.W, "b": chapter.b, "V": chapter.V, "c": chapter.c}
GRADIENTS = (
    chapter.by_hidden_weights,
    chapter.by_hidden_biases,
    chapter.by_output_weights,
    chapter.by_output_biases,
)


def spirals(rows: int, seed: int) -> tuple[Array, Array]:
    """Points on three arms that wind round each other, and their labels as rows of 0s and a 1."""
    random = np.random.default_rng(seed)
    arms, radius = np.arange(rows) % CLASSES, random.uniform(0.3, 2, rows)
    angle = 2 * np.pi * arms / CLASSES + 2 * radius + random.normal(scale=0.22, size=rows)
    return (radius * [np.cos(angle), np.sin(angle)]).T, np.eye(CLASSES)[arms]


@cache
def of_one_case(expression: object) -> Function:
    return to_function("network", Formula({"x": chapter.x, "y": chapter.y, **WEIGHTS}, expression))


def descent(X: Array, Y: Array) -> Iterator[list[Array]]:
    """The weights at the start, and after each pass through the cases in a random order."""
    random = np.random.default_rng(0)
    shapes = (UNITS, X.shape[1]), (UNITS,), (CLASSES, UNITS), (CLASSES,)
    weights = [random.normal(scale=0.5, size=shape) for shape in shapes]
    gradients = of_one_case(GRADIENTS).bare
    yield weights
    for _ in range(PASSES):
        for row in random.permutation(len(X)):
            slopes = gradients(X[row], Y[row], *weights)
            weights = [weight - RATE * slope for weight, slope in zip(weights, slopes, strict=True)]
        yield weights


@cache
def history() -> list[list[Array]]:
    return list(descent(*spirals(120, seed=1)))


def scores(X: Array, weights: list[Array]) -> Array:
    score = of_one_case(chapter.s).bare
    return np.array([score(x, None, *weights) for x in X])


def mean_loss(X: Array, Y: Array, weights: list[Array]) -> float:
    loss = of_one_case(chapter.L).bare
    return float(np.mean([loss(x, y, *weights) for x, y in zip(X, Y, strict=True)]))


@cache
def training() -> Report:
    (X, Y), (X_test, Y_test) = spirals(120, seed=1), spirals(300, seed=2)
    passes = [0, 5, 20, PASSES]
    stages = [history()[number] for number in passes]
    losses = [mean_loss(X, Y, weights) for weights in stages]
    right = [np.mean(scores(X_test, w).argmax(axis=1) == Y_test.argmax(axis=1)) for w in stages]
    start, loss = stages[0], of_one_case(chapter.L)
    slopes = of_one_case(GRADIENTS)(X[0], Y[0], *start)

    def against(place: int, name: str) -> Check:
        def moved(value: Array) -> Array:
            return loss(X[0], Y[0], *start[:place], value, *start[place + 1 :])

        return against_differences(f"gradient by {name}", slopes[place], moved, start[place])

    table = Table.of_columns(
        {"passes": passes, "mean loss": fixed(losses), "new points right": fixed(right, 3)}
    )
    return Report(
        "Three spirals",
        f"A network with {UNITS} hidden units, trained on {len(X)} simulated points, one at a "
        f"time, with the step size {RATE}. It is tested on {len(X_test)} new points from the same "
        "spirals.",
        [table],
        [
            *(against(place, name) for place, name in enumerate(WEIGHTS)),
            below("mean loss, as a share of that at the start", losses[-1] / losses[0], 0.1),
            above("share of new points that are classified right", right[-1], 0.95),
        ],
    )


@figure(
    caption=f"Three simulated spirals, and the class that a network with {UNITS} hidden units "
    "gives to each point x of the plane. Softmax regression could draw only straight borders.",
    alt="Three spiral arms of points wind round a common centre. Curved borders run between the "
    "arms, and divide the plane into three tinted regions, one for each arm.",
    height=3.9,
)
def regions(sheet: Sheet) -> None:
    axes, (X, Y) = sheet.subplots(), spirals(120, seed=1)
    plots.frame_around(axes, X)
    plots.territories(axes, lambda points: scores(points, history()[-1]), steps=70)
    plots.classes(axes, X, Y.argmax(axis=1))
    axes.set(xlabel="x₁", ylabel="x₂", xticks=[-2, 0, 2], yticks=[-2, 0, 2], aspect="equal")


HEADLINES = (chapter.by_output_weights, chapter.by_hidden_weights)
REPORTS = (training,)
FIGURES = (regions,)
