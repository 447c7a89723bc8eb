"""Running a recipe, or finding that it need not be run."""

import functools
import importlib
import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from numerics.codegen import cache
from numerics.codegen.formula import Formula, Source
from numerics.codegen.functions import Function, Generated

Recipe = Callable[..., Mapping[str, Any]]

# The contents of each module that a recipe imported, taken before anyone could replace them.
_as_written: dict[str, dict[str, Any]] = {}


@dataclass(frozen=True)
class Stated:
    """Names something that a chapter states, without importing it: `Stated("logistic", "loss")`."""

    chapter: str
    name: str

    @property
    def module(self) -> str:
        return f"derivations.{self.chapter}"

    def get(self) -> Any:
        """What the chapter states at this moment."""
        return getattr(importlib.import_module(self.module), self.name)


@dataclass(frozen=True)
class _Live:
    """A chapter's object that may differ from the one in its file. It is compared by identity."""

    identity: int
    get: Callable[[], Any] = field(compare=False)


def generate(recipe: Recipe, *inputs: Any) -> Generated:
    """Lambdify the formulas that `recipe(*inputs)` returns. Asking again costs microseconds.

    The recipe returns a dict of `Formula`s and of facts (JSON data). It imports SymPy inside its
    body, and takes every statement of a model as an input. A `Stated` input arrives as the object
    that it names; any other must be hashable. When all are `Stated` or plain values, the result
    is kept on disk. The functions do not check domains: a solver checks its data once, beforehand.
    """
    return _generate(recipe, *map(_current, inputs))


def to_function(name: str, formula: Formula) -> Function:
    """Lambdify one formula, with no cache.

    The function raises a `ValueError` for an argument that is outside its declared domain, or
    whose size disagrees with another's.

    >>> from derivations.engine import SIGN, vector
    >>> y = vector("y", 2, SIGN)
    >>> to_function("square", Formula({"y": y}, y.T @ y))([0, 1])
    Traceback (most recent call last):
    ValueError: y holds 0, which is outside its domain: it must be -1 or 1.
    """
    from numerics.codegen.declarations import check_arguments
    from numerics.codegen.lambdify import as_declared, write_source

    check = functools.partial(check_arguments, as_declared(formula))
    return Function(write_source(name, formula), check)


def _current(given: Any) -> Any:
    if not isinstance(given, Stated) or given.module not in sys.modules:
        return given
    # The import is slower, but it waits for a thread that is still running the chapter.
    stated = vars(sys.modules[given.module])
    value = stated[given.name] if given.name in stated else given.get()
    if value is _as_written.get(given.module, {}).get(given.name):
        return given
    return _Live(id(value), lambda: value)


@functools.lru_cache(maxsize=256, typed=True)
def _generate(recipe: Recipe, *inputs: Any) -> Generated:
    key = _disk_key(recipe, inputs)
    record = cache.load(key) if key else None
    if record is None:
        trusted = all(_is_as_written(name) for name in _imported_chapters())
        before = set(sys.modules)
        record = _run(recipe, inputs)
        if trusted:
            for name in set(sys.modules) - before:
                if name.startswith("derivations."):
                    _as_written[name] = dict(vars(sys.modules[name]))
            if key:
                cache.store(key, record)
    return Generated([Source(**fields) for fields in record["sources"]], record["facts"])


def _run(recipe: Recipe, inputs: tuple[Any, ...]) -> dict[str, Any]:
    from numerics.codegen.lambdify import write_source

    results = recipe(*(each.get() if isinstance(each, Stated | _Live) else each for each in inputs))
    formulas = {name: each for name, each in results.items() if isinstance(each, Formula)}
    facts = {name: each for name, each in results.items() if name not in formulas}
    sources = [asdict(write_source(name, formula)) for name, formula in formulas.items()]
    # Through JSON now, so that a first run sees the same types as every later one.
    return json.loads(json.dumps({"sources": sources, "facts": facts}))


def _disk_key(recipe: Recipe, inputs: tuple[Any, ...]) -> str | None:
    """None unless files and plain values alone decide what the recipe returns."""
    file = Path(recipe.__code__.co_filename)
    plain = all(isinstance(each, Stated | str | int | float | None) for each in inputs)
    if not plain or "<" in recipe.__qualname__ or not file.is_file():
        return None
    return cache.digest(file.read_bytes(), recipe.__qualname__, inputs)


def _imported_chapters() -> list[str]:
    return [
        name
        for name, module in list(sys.modules.items())
        if name.rpartition(".")[0] == "derivations" and not hasattr(module, "__path__")
    ]


def _is_as_written(module: str) -> bool:
    now = vars(sys.modules[module])
    return module in _as_written and all(
        now.get(name) is value for name, value in _as_written[module].items()
    )
