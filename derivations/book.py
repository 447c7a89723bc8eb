"""The chapters, in reading order.

Attributes
----------
CHAPTERS
    The chapters' names.
PARTS
    The same names, under the title of each part of the book.

Examples
--------
>>> from derivations.book import CHAPTERS, PARTS
>>> CHAPTERS[:3]
('logistic', 'newton', 'svm')
>>> "svr" in PARTS["Other primal problems"]
True
"""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derivations.engine import Chapter
    from derivations.engine.chapter import StepReport

PARTS = {
    "From a model to its solver": (
        "logistic",
        "newton",
        "svm",
        "kernels",
        "smo",
        "mistakes",
    ),
    "Other losses": (
        "pointwise",
        "ridge",
        "lasso",
        "poisson",
        "probit",
        "softmax",
        "backprop",
    ),
    "Other primal problems": (
        "svr",
        "one_class",
        "squared_slack",
    ),
    "Bounds and probability": (
        "descent",
        "logistic_dual",
        "gaussian",
    ),
}
CHAPTERS = tuple(chapter for chapters in PARTS.values() for chapter in chapters)


class UnknownChapterError(ValueError):
    """No chapter has that name."""


def resolve(name: str) -> str:
    """The chapter that a user means by `name`, in which case and hyphens do not matter."""
    spelled = name.strip().lower().replace("-", "_")
    if spelled in CHAPTERS:
        return spelled
    near = get_close_matches(spelled, CHAPTERS, 1, 0.5) or [c for c in CHAPTERS if c in spelled]
    hint = f"Did you mean {near[0]!r}?" if near else f"The chapters are {', '.join(CHAPTERS)}."
    raise UnknownChapterError(f"There is no chapter {name!r}. {hint}")


def module(name: str) -> ModuleType:
    """The module that a chapter is written in."""
    name = resolve(name)
    package = "derivations.engine" if name == "pointwise" else "derivations"
    return import_module(f"{package}.{name}")


@cache
def load(name: str) -> Chapter:
    """The `Chapter` of that name. Each is also a module, so `logistic.hessian` is the same object.

    Examples
    --------
    >>> from derivations import book
    >>> book.load("logistic").entries["hessian"].conclusion
    ∇²_β L = Xᵀ W X
    """
    from derivations.engine import Chapter

    return Chapter.of(module(name))


def verify(names: Sequence[str]) -> Iterator[list[StepReport]]:
    """The verdicts on each of the chapters in turn. Several are checked at once, on all cores."""
    from concurrent.futures import ProcessPoolExecutor

    workers = min(len(names), os.cpu_count() or 1)
    if workers < 2:
        yield from map(_verify, names)
        return
    import_module("derivations.engine")  # once, for forked workers to share
    with ProcessPoolExecutor(workers, initializer=_prepare_worker) as pool:
        yield from pool.map(_verify, names)


def _prepare_worker() -> None:
    # Proving fills caches and makes little garbage, so collecting it is wasted time.
    gc.disable()


def _verify(name: str) -> list[StepReport]:
    return load(name).verify()
