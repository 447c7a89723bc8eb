import inspect
import sys
import types

import pytest

from derivations import book


@pytest.fixture
def rewrite(monkeypatch):
    """Run a chapter again with one piece of its text replaced, and put it in the book."""

    def rewritten(chapter, old, new):
        original = book.module(chapter)
        source = inspect.getsource(original)
        assert source.count(old) == 1
        mutant = types.ModuleType(original.__name__)
        exec(source.replace(old, new), vars(mutant))
        monkeypatch.setitem(sys.modules, original.__name__, mutant)
        return mutant

    return rewritten
