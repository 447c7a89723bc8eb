"""The Python behind a site: its chapters, its worked examples and its own blocks."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from os.path import relpath
from pathlib import Path
from types import ModuleType

from derivations import report
from derivations.scripts import Script, ScriptError, forget, load_module, load_scripts


@dataclass(frozen=True)
class Sources:
    """Where the Python is. A chapter's worked examples are in the file of the same name."""

    chapters: tuple[Path, ...]
    examples: Path
    blocks: tuple[Path, ...] = ()

    @property
    def paths(self) -> list[Path]:
        return [*self.chapters, self.examples, *self.blocks]

    def files(self, pattern: str) -> list[Path]:
        return [
            file
            for path in self.paths
            for file in (path.glob(pattern) if path.is_dir() else [path])
            if file.is_file()
        ]


class Library:
    """The sources, once they have been run. It exists only if no step in them is refuted."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._examples: dict[str, ModuleType] = {}
        self.scripts: dict[str, Script] = {}
        for source in sources.chapters:
            if not source.exists():
                raise ScriptError(f"{source} does not exist. Set `chapters` to where they are.")
            for script in load_scripts(Path(relpath(source))):
                first = self.scripts.setdefault(script.chapter.name, script)
                if first.path != script.path:
                    raise ScriptError(f"Two chapters have one name: {first.path}, {script.path}.")
        if faults := [line for script in self.scripts.values() for line in _faults(script)]:
            raise ScriptError("\n".join(["The site is not built, as its maths is wrong.", *faults]))

    def script(self, chapter: str) -> Script:
        if chapter not in self.scripts:
            raise unknown("There is no chapter", chapter, list(self.scripts))
        return self.scripts[chapter]

    def examples(self, chapter: str) -> ModuleType:
        if chapter not in self._examples:
            self._examples[chapter] = load_module(self._sources.examples / f"{chapter}.py")
        return self._examples[chapter]

    @cached_property
    def blocks(self) -> dict[str, Callable[..., str]]:
        files = map(load_module, self._sources.blocks)
        return {name: block for file in files for name, block in file.BLOCKS.items()}


_opened: dict[Sources, tuple[dict[Path, int], Library | None]] = {}


def open_library(sources: Sources) -> Library:
    """The library as its files now stand. They are run and proved again only after a change."""
    stamps = {file: file.stat().st_mtime_ns for file in sources.files("**/*.py")}
    before, library = _opened.get(sources, (stamps, None))
    if before != stamps:
        forget([file for file in sources.files("*.py") if file.name != "__init__.py"])
    if before != stamps or library is None:
        # Noted first, so that the repair of a file that fails here counts as a change.
        _opened[sources] = stamps, None
        library = Library(sources)
        _opened[sources] = stamps, library
    return library


def unknown(lack: str, name: str, choices: list[str]) -> LookupError:
    """The error for a name that is not among the choices."""
    near = get_close_matches(name, choices, 1)
    hint = f"Did you mean {near[0]!r}?" if near else f"There are: {', '.join(choices) or 'none'}."
    return LookupError(f"{lack} {name!r}. {hint}")


def _faults(script: Script) -> list[str]:
    failing = [step for step in script.chapter.verify() if not step.in_order]
    lines = [line for step in failing for line in report.step_lines(step)]
    return [f"{script.path}:", *lines] if lines else []
