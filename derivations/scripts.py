"""Read a user's Python file as a chapter."""

from __future__ import annotations

import runpy
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path

from derivations.engine import Chapter


class ScriptError(ValueError):
    """The file cannot be read, fails when it is run, or has nothing to verify."""


def load_script(source: str) -> Chapter:
    """Run the file as Python would import it, and collect its derivations."""
    path = Path(source)
    if not path.is_file():
        raise ScriptError(f"{source}: no such file")
    sys.path.insert(0, str(path.parent))
    try:
        # What the file prints must not end up in a JSON report.
        with redirect_stdout(sys.stderr):
            chapter = Chapter.of(runpy.run_path(source, run_name=path.stem), path.stem)
    except (Exception, SystemExit) as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == source
        ]
        place = f"{source}:{lines[-1]}" if lines else source
        raise ScriptError(f"{place}: {type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(str(path.parent))
    if not chapter.entries:
        raise ScriptError(f"{source} has no derivation. Assign each to a name at the top level.")
    return chapter
