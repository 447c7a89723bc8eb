"""`pytest --chalkproof` collects documents as tests. Without the option, nothing is imported.

pytest loads this module in every project, and a project may have a `derivations` package of its
own. So the module is installed at the top level, and not as a part of ours.
"""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

_PACKAGE = "derivations"
_JOBS = pytest.StashKey[dict[Path, Any]]()
_our_modules: dict[str, ModuleType] = {}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("chalkproof", "checking the maths in documents")
    group.addoption(
        "--chalkproof", action="store_true", help="collect Markdown, .tex and .ipynb files as tests"
    )
    group.addoption(
        "--chalkproof-strict", action="store_true", help="the same, and fail on unchecked claims"
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if not (parent.config.option.chalkproof or parent.config.option.chalkproof_strict):
        return None
    with _our_package():
        from derivations.documents.sources.files import is_document

    return DocumentFile.from_parent(parent, path=file_path) if is_document(file_path) else None


class DocumentFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield MathsItem.from_parent(self, name="maths")


class MathsItem(pytest.Item):
    """One test for a document. It is skipped, with the reason, if nothing in it was checked."""

    def runtest(self) -> None:
        with _our_package():
            self._check()

    def _check(self) -> None:
        from derivations.documents.checker import check_job
        from derivations.documents.reports.text import summary, text_lines
        from derivations.documents.sources.projects import plan

        stash, strict = self.session.stash, self.config.option.chalkproof_strict
        if _JOBS not in stash:
            paths = [item.path for item in self.session.items if isinstance(item, MathsItem)]
            stash[_JOBS] = {job.path: job for job in plan(paths)}
        if self.path not in stash[_JOBS]:
            pytest.skip("it is checked with the document that includes it")
        report = check_job(stash[_JOBS][self.path])
        lines = text_lines(report, strict=strict, verbose=False)
        if report.error or report.failures(strict=strict):
            pytest.fail(report.error or "\n".join([*lines, summary([report])]), pytrace=False)
        if lines:  # about included files that could not be read
            self.warn(pytest.PytestWarning("\n".join(lines)))
        if not report.settled:
            pytest.skip(summary([report]))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"the maths in {self.path.name}"


@contextmanager
def _our_package() -> Iterator[None]:
    """Make the name `derivations` mean Chalkproof's package, and then give it back."""
    loaded = getattr(sys.modules.get(_PACKAGE), "__file__", None)
    if loaded and Path(loaded).resolve() == _our_file():
        yield
        return
    theirs = _take_modules()
    sys.modules.update(_our_modules or {_PACKAGE: _load()})
    try:
        yield
    finally:
        _our_modules.update(_take_modules())
        sys.modules.update(theirs)


def _take_modules() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] == _PACKAGE]
    return {name: sys.modules.pop(name) for name in names}


def _our_file() -> Path:
    """The package is around this module in a checkout, and beside it once installed."""
    folder = Path(__file__).resolve().parent
    return (folder.parents[1] if folder.name == "plugin" else folder / _PACKAGE) / "__init__.py"


def _load() -> ModuleType:
    spec = importlib.util.spec_from_file_location(_PACKAGE, _our_file())
    assert spec and spec.loader
    package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    return package
