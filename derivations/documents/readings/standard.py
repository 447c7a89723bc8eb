"""The functions and distributions that need no definition."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.documents.readings import terms as t
from derivations.documents.readings.terms import ONE, TWO, Sizes, term, transposed
from derivations.documents.trees.tree import SCALAR, Tree, letter

_LOG_TWO_PI = term("fn", term("mul", TWO, term("const", text=r"\pi")), text="log")
# A single letter may be the author's own, so reading it as the usual function is a guess.
GUESSED = {r"\sigma": "that σ is the sigmoid", "B": "that B is the beta function"}


def standard(sizes: Sizes, text: str, marks: str, values: Sequence[Tree]) -> Tree | None:
    """The call of the name `text`, if it is one of them. `marks` are its brackets and commas."""

    def apply(function: str, *arguments: Tree) -> Tree:
        return sizes.entrywise("fn", *arguments, text=function)

    if "'" in text or "^" in text:
        return None
    match letter(text).lower() if text != r"\Gamma" else text, marks, values:
        case "sigmoid" | "sigm" | "expit" | r"\sigma", _, [x] if letter(text) != r"\Sigma":
            below = sizes.entrywise("add", ONE, apply("exp", sizes.entrywise("neg", x)))
            return sizes.entrywise("div", ONE, below)
        case "relu", _, [x]:
            return apply("max", x, t.ZERO)
        case "softmax", _, [x] if t.is_vector(x):
            return sizes.entrywise("div", apply("exp", x), _total(sizes, apply("exp", x)))
        case r"\Gamma", _, [x]:
            return apply("gamma", x)
        case "b" | "beta", "(, )", [a, b] if text != "b" and a.shape == b.shape == SCALAR:
            above = term("mul", apply("gamma", a), apply("gamma", b))
            return term("div", above, apply("gamma", term("add", a, b)))
        case "n", "(;, )" | "(|, )", [x, mean, spread] if _is_spread_of(sizes, x, spread):
            constant = term("mul", t.size(x.shape[0]), _LOG_TWO_PI)
            distance = _distance(sizes, x, mean, spread)
            total = term("add", constant, _log_det(sizes, spread), distance)
            return apply("exp", term("neg", term("div", total, TWO)))
    return None


def divergence(sizes: Sizes, law: str, ours: list[Tree], theirs: list[Tree]) -> Tree | None:
    """The Kullback-Leibler divergence between two laws of one kind, by their parameters."""
    match letter(law), ours, theirs:
        case "N", [a, first], [b, second] if _is_spread_of(sizes, a, first):
            ratio = sizes.square("tr", sizes.product(sizes.square("inv", second), first))
            less = term("neg", term("add", _log_det(sizes, first), t.size(a.shape[0])))
            parts = (ratio, _distance(sizes, a, b, second), _log_det(sizes, second), less)
            return term("div", term("add", *parts), TWO)
        case "Categorical", [p], [q] if t.is_vector(p):
            logs = sizes.entrywise("fn", sizes.entrywise("div", p, q), text="log")
            return _total(sizes, sizes.entrywise("mul", p, logs))
    return None


def _is_spread_of(sizes: Sizes, x: Tree, spread: Tree) -> bool:
    return x.shape[1] == "1" and all(sizes.fit(x.shape[0], size) for size in spread.shape)


def _total(sizes: Sizes, vector: Tree) -> Tree:
    return sizes.product(transposed(term("ones", shape=t.column(vector).shape)), t.column(vector))


def _log_det(sizes: Sizes, matrix: Tree) -> Tree:
    return term("fn", sizes.square("det", matrix), text="log")


def _distance(sizes: Sizes, x: Tree, mean: Tree, spread: Tree) -> Tree:
    gap = sizes.entrywise("add", x, sizes.entrywise("neg", mean))
    return sizes.product(sizes.product(transposed(gap), sizes.square("inv", spread)), gap)
