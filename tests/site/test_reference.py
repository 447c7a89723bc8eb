"""Each public name has a docstring whose example runs, and the reference leaves nothing out."""

import doctest
import inspect
import re
import warnings
from html import unescape
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import sympy
from sklearn.base import BaseEstimator
from sklearn.datasets import make_classification

from derivations import one_class, svm, svr
from derivations.scripts import load_module
from numerics.typesetting.extension import BLOCK

DOCS = Path(__file__).parents[2] / "docs"
#: The public names of each module. `None` stands for its `__all__`.
PUBLIC = {
    "derivations.book": ["CHAPTERS", "PARTS", "load"],
    "derivations.documents": None,
    "derivations.engine": None,
    "derivations.engine.losses": ["Loss", "stable"],
    "numerics.codegen": ["Formula", "to_function"],
    "numerics.examples.tools.figure": ["figure"],
    "numerics.examples.tools.report": ["Report", "small"],
    "numerics.linear": ["LinearModel", "NonConvexWarning"],
    "numerics.logistic": None,
    "numerics.newton": None,
    "numerics.svm": None,
    "numerics.testing": None,
}
NAMES = [
    (module, name)
    for module, names in PUBLIC.items()
    for name in names or import_module(module).__all__
]


def find(module, name):
    return getattr(import_module(module), name)


def is_estimator(subject):
    return inspect.isclass(subject) and issubclass(subject, BaseEstimator)


ESTIMATORS = [each for each in NAMES if is_estimator(find(*each))]


@pytest.fixture(scope="module")
def api_block():
    return load_module(DOCS / "api.py").api_block


def text_of(html):
    return unescape(re.sub("<[^>]+>", "", html))


@pytest.mark.parametrize(("module", "name"), NAMES)
def test_a_public_name_has_a_docstring_whose_example_runs(module, name):
    subject = find(module, name)
    # A constant is described by its module. A class does not inherit `__doc__`.
    docstring = (subject if callable(subject) else import_module(module)).__doc__ or ""
    contract, _, examples = inspect.cleandoc(docstring).partition("\nExamples\n--------\n")
    assert contract.strip()
    test = doctest.DocTestParser().get_doctest(examples, {"__name__": "__main__"}, name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    report = []
    results = runner.run(test, out=report.append)
    assert results.attempted, "There is no example."
    assert not results.failed, "".join(report)
    assert callable(subject) or name in examples


def test_each_public_name_is_in_the_reference_once():
    listed = [
        (module, name)
        for page in (DOCS / "reference").glob("*.md")
        for block in BLOCK.finditer(page.read_text(encoding="utf-8"))
        if block["kind"] == "api"
        for module, *names in [block["arguments"].split()]
        for name in names
    ]
    assert sorted(listed) == sorted(NAMES)


@pytest.mark.parametrize(("module", "name"), NAMES)
def test_an_entry_shows_its_summary_and_its_example(api_block, module, name):
    html, subject = api_block(SimpleNamespace(memory={}), module, name), find(module, name)
    assert f'id="{module}.{name}"' in html
    assert ">>> " in text_of(html)
    if callable(subject):
        summary = subject.__doc__.strip().splitlines()[0]
        assert re.sub(r"\W", "", summary) in re.sub(r"\W", "", text_of(html))


def listed_under(title, html):
    """The names that have a meaning in one of an entry's lists."""
    found = re.search(f">{title}</p><dl>(.*?)</dl>", html, re.DOTALL)
    rows = re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", found[1] if found else "", re.DOTALL)
    explained = "".join(names for names, meaning in rows if text_of(meaning).strip())
    return set(re.findall(r"<code>(\w+)", explained))


def fitted(estimator_type):
    """The estimator, fitted so that it has as many attributes as it can."""
    y, z = sympy.symbols("y z")
    given = {
        "LinearModel": [sympy.Lambda((y, z), (y - z) ** 2)],
        "KernelClassifier": [svm.weighted],
        "KernelRegressor": [svr.weighted],
        "KernelOutlierDetector": [one_class.weighted],
    }
    estimator = estimator_type(*given.get(estimator_type.__name__, ()))
    if "kernel" in estimator.get_params():
        estimator.set_params(kernel="linear")
    if estimator_type.__name__ == "KernelRegressor":
        estimator.set_params(parameters={"epsilon": 0.1})
    X, labels = make_classification(30, 4, random_state=0)
    return estimator.fit(pd.DataFrame(X, columns=list("abcd")), labels)


@pytest.mark.parametrize(("module", "name"), ESTIMATORS)
def test_an_estimators_entry_has_all_its_parameters_attributes_and_methods(api_block, module, name):
    html, estimator = (
        api_block(SimpleNamespace(memory={}), module, name),
        fitted(find(module, name)),
    )
    with warnings.catch_warnings(action="ignore"):
        public = {key for key in dir(estimator) if key[0] != "_" and hasattr(estimator, key)}
    parameters = set(estimator.get_params(deep=False))
    methods = {key for key in public - parameters if inspect.isroutine(getattr(estimator, key))}
    assert listed_under("parameters", html) == parameters
    assert listed_under("attributes", html) == public - parameters - methods
    assert listed_under("methods", html) >= methods


def test_what_a_page_has_said_is_only_named_again(api_block):
    page = SimpleNamespace(memory={})
    first, second = (
        api_block(page, "derivations.engine", name) for name in ("Derivation", "Primal")
    )
    assert "export" in listed_under("methods", first)
    assert "export" not in listed_under("methods", second)
    assert "As for Derivation: export(format='text')." in text_of(second)
