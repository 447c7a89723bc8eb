"""Worked examples: one module for each chapter, with its `HEADLINES`, `REPORTS` and `FIGURES`.

A module's `VALUES`, if it has any, compute the numbers in its page's prose.
Every model formula in them is lambdified from the chapters, and every fit is by our own solvers.
Nothing is computed until a report or a figure is called, and then only once.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from derivations import book

if TYPE_CHECKING:
    from derivations.engine import Derivation
    from numerics.examples.tools.figure import Figure
    from numerics.examples.tools.report import Report


def headlines(chapter: str) -> Sequence[Derivation]:
    """The derivations whose results a chapter's examples put to work."""
    return _module(chapter).HEADLINES


def reports(chapter: str) -> dict[str, Callable[[], Report]]:
    """A chapter's reports by name, in reading order."""
    return {solve.__name__: solve for solve in _module(chapter).REPORTS}


def figures(chapter: str) -> dict[str, Callable[[], Figure]]:
    """A chapter's figures by name, in reading order."""
    return {draw.__name__: draw for draw in _module(chapter).FIGURES}


def _module(chapter: str) -> ModuleType:
    return import_module(f"{__name__}.{book.resolve(chapter)}")
