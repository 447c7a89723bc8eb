"""Imports within the engine run one way, wherever in a file they are written."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import derivations.engine

ENGINE = Path(derivations.engine.__file__).parent


def import_graph(package):
    """The modules that each module imports, in functions and under `TYPE_CHECKING` too."""
    root = package.parents[1]
    sources = {
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): path
        for path in package.rglob("*.py")
    }

    def imported(node):
        if isinstance(node, ast.Import):
            return [alias.name for alias in node.names]
        if not isinstance(node, ast.ImportFrom):
            return []
        assert not node.level, "a relative import would escape this test"
        names = (f"{node.module}.{alias.name}" for alias in node.names)
        return [name if name in sources else node.module for name in names]

    return {
        name: {
            target
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            for target in imported(node)
            if target in sources
        }
        for name, path in sources.items()
    }


def test_the_engine_has_no_import_circle():
    graph = import_graph(ENGINE)
    assert "derivations.engine.notation.terms" in graph["derivations.engine.notation.shapes"]
    TopologicalSorter(graph).prepare()


def test_a_circle_that_hides_in_a_function_is_found(tmp_path):
    package = tmp_path / "outer" / "inner"
    package.mkdir(parents=True)
    (package / "low.py").write_text("def f():\n    from outer.inner import high\n")
    (package / "high.py").write_text("from outer.inner.low import f\n")
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(package)).prepare()
