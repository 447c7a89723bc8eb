"""The block `{{ api MODULE NAME... }}`, which sets the docstrings of public names as reference.

Griffe parses each docstring, in the numpydoc format, from the object itself. So a page says just
what `help()` says.
"""

import inspect
from collections.abc import Iterable, Iterator
from html import escape
from importlib import import_module
from itertools import groupby
from types import ModuleType
from typing import Any, NamedTuple

from markdown import Markdown
from pygments.lexers import PythonConsoleLexer

from derivations.engine import REAL
from derivations.engine.duality.problem import Problem
from derivations.engine.notation.nodes import Node
from numerics.typesetting.markup import listing, tag, unsearched
from numerics.typesetting.sheet import Sheet

#: Base classes whose methods serve the engine, and not its users.
_INTERNAL = (Node, Problem)
_LISTS = ("parameters", "attributes", "returns", "raises", "warns")
_prose = Markdown().convert


class _Row(NamedTuple):
    """A parameter, an attribute, a method or an error. `name` is HTML, and `meaning` Markdown."""

    name: str
    meaning: str
    type: str = ""


def api_block(sheet: Sheet, module_name: str, *names: str) -> str:
    """Each name's signature, contract and example."""
    module = import_module(module_name)
    constants = [name for name in names if not callable(getattr(module, name))]
    described = [_described(sheet, module, name) for name in names if name not in constants]
    return (_constants(module, constants) if constants else "") + "".join(described)


def _described(sheet: Sheet, module: ModuleType, name: str) -> str:
    subject, key = getattr(module, name), f"{module.__name__}.{name}"
    parameters = _parameters(subject)
    parts, example = [], ""
    for kind, content in _sections(subject):
        if kind == "text":
            parts.append(_prose(content))
        elif kind == "examples":
            example = _example(content)
        elif kind in _LISTS:
            known = parameters if kind == "parameters" else {}
            rows = [row for each in content for row in _rows(each, known)]
            parts.append(_listed(sheet, key, kind, rows))
        else:
            raise ValueError(f"The docstring of {key} has a section that is not set: {kind}.")
    if inspect.isclass(subject):
        parts.append(_listed(sheet, key, "methods", _methods(subject)))
    # As a heading, the name is a search result of its own.
    signature = unsearched("span", escape(_signature(parameters))) if parameters else ""
    heading = tag("h3", tag("code", tag("a", name, href=f"#{key}"), signature), id=key)
    return tag("section.api", heading, *parts, example)


def _constants(module: ModuleType, names: list[str]) -> str:
    """A constant has no docstring of its own, so its module's lists it under `Attributes`."""
    sections = dict(_sections(module))
    meanings = {
        name: each.description for each in sections["attributes"] for name in each.name.split(", ")
    }
    rows = [
        _Row(tag("code", name, id=f"{module.__name__}.{name}"), meanings[name]) for name in names
    ]
    header = unsearched("p.label", "Constants")
    return tag("section.api", header, _definitions(rows), _example(sections["examples"]))


def _sections(subject: Any) -> list[tuple[str, Any]]:
    import griffe  # only the reference pages need it

    sections = griffe.Docstring(inspect.getdoc(subject) or "").parse("numpy", warnings=False)
    return [(section.kind.value, section.value) for section in sections]


def _parameters(subject: Any) -> dict[str, inspect.Parameter]:
    """What a call takes. It is nothing for an error, an enumeration or an abstract class."""
    function = subject.__init__ if inspect.isclass(subject) else subject
    if not inspect.isfunction(function) or function.__module__ == "enum":
        return {}
    parameters = inspect.signature(function).parameters
    return {name: each for name, each in parameters.items() if name != "self"}


def _signature(parameters: dict[str, inspect.Parameter]) -> str:
    bare = [
        each.replace(annotation=each.empty, default=_default(each)) for each in parameters.values()
    ]
    return str(inspect.Signature(bare))


class _Code(str):
    def __repr__(self) -> str:
        return self


def _default(parameter: inspect.Parameter) -> Any:
    """The default as a user would write it."""
    if parameter.default is REAL:
        return _Code("REAL")
    if inspect.isclass(parameter.default) and parameter.default is not parameter.empty:
        return _Code(parameter.default.__name__)
    return parameter.default


def _rows(item: Any, parameters: dict[str, inspect.Parameter]) -> Iterator[_Row]:
    """A row for each name of an item, with its default. An error or a result has only a type."""
    names, meaning = getattr(item, "name", ""), item.description.strip()
    if not names:
        yield _Row(tag("code", escape(item.annotation or "")), meaning)
        return
    for name in names.split(", "):
        if name in parameters and parameters[name].default is not inspect.Parameter.empty:
            name += f"={_default(parameters[name])!r}"
        yield _Row(tag("code", escape(name)), meaning, item.annotation or "")


def _methods(subject: type) -> list[_Row]:
    ours, inherited = [], []
    for name, method in inspect.getmembers(subject, inspect.isroutine):
        if name.startswith("_") or any(hasattr(base, name) for base in _INTERNAL):
            continue
        package = (getattr(method, "__module__", None) or "").partition(".")[0]
        if package == "sklearn":
            inherited.append(_Row(tag("code", name), "As in scikit-learn."))
        elif package in ("derivations", "numerics") and callable(method):
            signature = escape(_signature(_parameters(method)))
            ours.append(_Row(tag("code", name, signature), _in_full(method)))
    return ours + inherited


def _in_full(method: Any) -> str:
    """A method's docstring as Markdown, without its example."""
    parts = []
    for kind, content in _sections(method):
        if kind == "text":
            parts.append(content)
        elif kind in _LISTS:
            lead = "" if kind == "parameters" else f"{kind.title()} "
            parts += [
                f"{lead}`{getattr(each, 'name', '') or each.annotation}`: {each.description}"
                for each in content
            ]
    return "\n\n".join(parts)


def _listed(sheet: Sheet, key: str, title: str, rows: Iterable[_Row]) -> str:
    """A list of names and meanings. One that the page has given already is only named."""
    first_places = sheet.memory.setdefault("api", {})
    by_place: dict[str, list[_Row]] = {}
    for row in rows:
        by_place.setdefault(first_places.setdefault(row, key), []).append(row)
    parts = [_definitions(by_place.pop(key))] if key in by_place else []
    for place, repeated in by_place.items():
        link = tag("a", place.rpartition(".")[2], href=f"#{place}")
        parts.append(tag("p", f"As for {link}: {', '.join(row.name for row in repeated)}."))
    return unsearched("p.label", title) + "".join(parts) if parts else ""


def _definitions(rows: Iterable[_Row]) -> str:
    """Neighbours that have one meaning share a line."""
    listed = []
    for (meaning, kind), group in groupby(rows, lambda row: (row.meaning, row.type)):
        names = ", ".join(row.name for row in group)
        listed += [tag("dt", f"{names} ", tag("i", escape(kind)), " "), tag("dd", _prose(meaning))]
    return tag("dl", *listed)


def _example(parts: list[tuple[Any, str]]) -> str:
    shown = (
        _prose(text) if kind.value == "text" else listing(text, PythonConsoleLexer())
        for kind, text in parts
    )
    return unsearched("details.folded", tag("summary", "Example"), *shown)


BLOCKS = {"api": api_block}
