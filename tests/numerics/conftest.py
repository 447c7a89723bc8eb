import importlib.util
import sys
from pathlib import Path

import pytest

from derivations import book


@pytest.fixture
def rewrite(monkeypatch, tmp_path_factory):
    """Put a chapter in the book from another file, which has one piece of its text replaced.

    A chapter goes by its name in the book, or is given as a module.
    """

    def rewritten(chapter, old, new):
        original = book.module(chapter) if isinstance(chapter, str) else chapter
        source = Path(original.__file__).read_text("utf-8")
        assert source.count(old) == 1
        path = tmp_path_factory.mktemp("mutant") / "chapter.py"
        path.write_text(source.replace(old, new), "utf-8")
        spec = importlib.util.spec_from_file_location(original.__name__, path)
        mutant = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(mutant)
        monkeypatch.setitem(sys.modules, original.__name__, mutant)
        return mutant

    return rewritten
