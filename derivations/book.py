"""The chapters, in reading order."""

from __future__ import annotations

from difflib import get_close_matches
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derivations.engine import Chapter

CHAPTERS = (
    "logistic",
    "newton",
    "svm",
    "kernels",
    "smo",
    "mistakes",
    "pointwise",
    "ridge",
    "poisson",
    "probit",
    "softmax",
    "svr",
    "one_class",
    "squared_slack",
)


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


@cache
def load(name: str) -> Chapter:
    """A chapter by its name."""
    from derivations.engine import Chapter

    name = resolve(name)
    package = "derivations.engine" if name == "pointwise" else "derivations"
    return Chapter.of(import_module(f"{package}.{name}"))
