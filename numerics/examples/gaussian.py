"""One Gaussian, and a mixture of three, fitted to the iris flowers."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure as Sheet

from derivations import gaussian as chapter
from numerics.codegen import Formula, Function, to_function
from numerics.examples.style import BLUE, CLASSES, DASHED, INK, ORANGE
from numerics.examples.tools import data, plots
from numerics.examples.tools.figure import figure
from numerics.examples.tools.formulas import against_differences, lambdified, relative_error
from numerics.examples.tools.report import Report, Table, above, fixed, small
from numerics.validation import Array

_MAX_ROUNDS = 500


class Mixture(NamedTuple):
    weights: Array
    means: Array
    covariances: Array


class _Formulas(NamedTuple):
    joint: Function
    likelihood: Function
    bound: Function
    e_step: Function
    m_step: tuple[Function, ...]


@cache
def _formulas() -> _Formulas:
    c = chapter
    shared = {"X": c.X, "R": c.R}
    return _Formulas(
        lambdified(c.joint, X=c.X, w=c.weights, mu=c.means, Sigma=c.covariances),
        lambdified(c.L(c.P), P=c.P),
        lambdified(c.B(c.P, c.R), P=c.P, R=c.R),
        lambdified(c.gamma, P=c.P),
        (
            lambdified(c.new_weights, **shared),
            lambdified(c.new_means, **shared),
            to_function("covariances", Formula(shared, c.new_covariance, [c.k])),
        ),
    )


def rounds(X: Array, mixture: Mixture) -> Iterator[tuple[Mixture, Array]]:
    """The start and each round of EM, with the matrix P of each, until nothing is gained."""
    formulas, before = _formulas(), -np.inf
    for _ in range(_MAX_ROUNDS):
        joint = formulas.joint(X, *mixture)
        yield mixture, joint
        if (likelihood := formulas.likelihood(joint)) - before < 1e-10:
            return
        # A responsibility that has rounded to 0 is positive all the same.
        shares = np.maximum(formulas.e_step(joint), np.finfo(float).tiny)
        mixture, before = Mixture(*(update(X, shares) for update in formulas.m_step)), likelihood


def start(X: Array) -> Mixture:
    """Round Gaussians of equal weight, on the first, the middle and the last row."""
    return Mixture(np.full(3, 1 / 3), X[[0, len(X) // 2, -1]], np.array([np.eye(X.shape[1])] * 3))


@cache
def one_gaussian() -> Report:
    flowers, c = data.iris(), chapter
    X, given = flowers.X, {"X": c.X, "mu": c.mu, "Sigma": c.Sigma}
    mean, covariance = (lambdified(term, X=c.X)(X) for term in (c.mean, c.S))
    likelihood = lambdified(c.ell(c.mu, c.Sigma), **given)
    gradient = lambdified(c.mean_gradient.result, **given)
    best = likelihood(X, mean, covariance)
    moves = np.eye(4) + np.random.default_rng(0).normal(scale=0.02, size=(20, 4, 4))
    nearby = max(likelihood(X, mean, move @ covariance @ move.T) for move in moves)
    columns = {"measurement": flowers.columns, "mean": fixed(mean, 3)}
    return Report(
        "One Gaussian for all the flowers",
        f"150 flowers, 4 measurements. The log-likelihood of the fit is {best:.2f}.",
        [Table.of_columns(columns | {"variance": fixed(np.diag(covariance), 3)})],
        [
            against_differences(
                "gradient by the mean",
                gradient(X, X[0], covariance),
                lambda mu: likelihood(X, mu, covariance),
                X[0],
            ),
            above("lead over 20 covariances nearby", best - nearby, 0),
        ],
    )


@cache
def three_gaussians() -> Report:
    flowers, formulas = data.iris(), _formulas()
    mixtures, joints = zip(*rounds(flowers.X, start(flowers.X)), strict=True)
    likelihoods = np.array(list(map(formulas.likelihood, joints)))
    shares = list(map(formulas.e_step, joints))
    touching = np.array(list(map(formulas.bound, joints, shares)))
    raised = np.array(list(map(formulas.bound, joints[1:], shares)))
    shown = [0, 1, 2, 5, 10, len(raised) - 1]
    progress: dict[str, Any] = {
        "round": [turn + 1 for turn in shown],
        "log-likelihood before": fixed(likelihoods[shown], 2),
        "bound after the M step": fixed(raised[shown], 2),
        "log-likelihood after": fixed(likelihoods[1:][shown], 2),
    }
    found = shares[-1].argmax(axis=1)
    clusters: dict[str, Any] = {
        "component": [1, 2, 3],
        "weight": fixed(mixtures[-1].weights, 3),
    } | {
        name: np.bincount(found[flowers.y == species], minlength=3)
        for species, name in enumerate(flowers.classes)
    }
    return Report(
        "A mixture of three",
        "EM is not told the species. In each round, of an E step and an M step, "
        "the bound lands between the old "
        "log-likelihood and the new. The second table counts the flowers of each species by the "
        "component that is most responsible for them.",
        [Table.of_columns(progress), Table.of_columns(clusters)],
        [
            small(
                "bound against likelihood, after an E step",
                relative_error(touching, likelihoods),
                1e-12,
            ),
            small(
                "greatest fall of the bound in an M step",
                max(0, *(likelihoods[:-1] - raised)),
                1e-9,
            ),
            small("greatest excess of the bound", max(0, *(raised - likelihoods[1:])), 1e-9),
            small("gain of the last round", likelihoods[-1] - likelihoods[-2], 1e-9),
        ],
    )


@figure(
    caption="The length and width of 150 petals, and three Gaussians as EM fits them. An ellipse "
    "lies two standard deviations from its mean, and a flower is marked by the component that is "
    "most responsible for it.",
    alt="Four panels of the same points. Three large circles at the start become three narrow "
    "ellipses: one around the small petals, and two that overlap along the large ones.",
    height=4.0,
)
def fitting(sheet: Sheet) -> None:
    X = data.petals().X
    path = list(rounds(X, start(X)))
    turn = np.linspace(0, 2 * np.pi, 60)
    circle = 2 * np.array([np.cos(turn), np.sin(turn)])
    stages = {"the start": path[0], "after 1 round": path[1], "after 5 rounds": path[5]}
    stages["at the end"] = path[-1]
    for axes, (title, (mixture, joint)) in zip(
        sheet.subplots(2, 2).flat, stages.items(), strict=True
    ):
        parts = zip(CLASSES, mixture.means, mixture.covariances, strict=True)
        for place, ((colour, marker), mean, covariance) in enumerate(parts):
            axes.plot(*X[joint.argmax(axis=1) == place].T, marker, color=colour, markersize=3)
            outline = mean[:, None] + np.linalg.cholesky(covariance) @ circle
            axes.plot(*outline, color=colour, linewidth=1.2)
        axes.set(title=title, xlim=(-0.8, 7.6), ylim=(-2, 4), aspect=1)
        plots.bare(axes)


@figure(
    caption="The petals' log-likelihood as one component's mean moves along the length axis, with "
    "the other parameters fixed. The E step builds a bound that touches it at the current mean. At "
    "the top of that bound, the likelihood is higher still.",
    alt="A curve with one peak, and a narrower dashed parabola below it that touches it left of "
    "the peak. From the top of the parabola, a short line leads up to the curve.",
)
def jensen(sheet: Sheet) -> None:
    axes, X, formulas = sheet.subplots(), data.petals().X, _formulas()
    mixture, _ = next(islice(rounds(X, start(X)), 1, None))

    def joint(length: float) -> Array:
        means = mixture.means.copy()
        means[2, 0] = length
        return formulas.joint(X, mixture.weights, means, mixture.covariances)

    now, lengths = 4.2, np.linspace(3.8, 5.8, 81)
    shares, joints = formulas.e_step(joint(now)), list(map(joint, lengths))
    curve = np.array(list(map(formulas.likelihood, joints)))
    bound = np.array([formulas.bound(each, shares) for each in joints])
    top = bound.argmax()
    axes.plot(lengths, curve, color=BLUE, label="log-likelihood L")
    axes.plot(lengths, bound, color=ORANGE, linestyle=DASHED, label="bound B")
    axes.plot([lengths[top]] * 2, [bound[top], curve[top]], "o-", color=INK, linewidth=1)
    axes.plot(now, formulas.likelihood(joint(now)), "o", color=INK)
    axes.annotate(
        "now",
        (now, formulas.likelihood(joint(now))),
        (-4, 6),
        textcoords="offset points",
        ha="right",
    )
    axes.annotate(
        "next", (lengths[top], curve[top]), (-4, 6), textcoords="offset points", ha="right"
    )
    axes.set(
        xlabel="mean petal length of the component (cm)", ylim=(curve.min() - 5, curve.max() + 5)
    )
    plots.legend(sheet)


def flower_count() -> int:
    return len(data.iris().y)


HEADLINES = (chapter.summary, chapter.bound)
REPORTS = (one_gaussian, three_gaussians)
FIGURES = (fitting, jensen)
VALUES = (flower_count,)
