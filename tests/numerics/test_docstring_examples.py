"""The examples in the docstrings run."""

import doctest

import pytest

from numerics import codegen
from numerics.svm import classifier, machine, outliers, regressor

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run(tests):
    runner = doctest.DocTestRunner(optionflags=FLAGS)
    results = [runner.run(test) for test in tests]
    assert sum(result.attempted for result in results)
    assert not any(result.failed for result in results)


@pytest.mark.parametrize("name", codegen.__all__)
def test_a_name_of_the_code_generator(name):
    run(doctest.DocTestFinder().find(getattr(codegen, name), name, globs={}))


@pytest.mark.parametrize("module", [classifier, machine, outliers, regressor])
def test_the_methods_of_the_kernel_machines(module):
    run(doctest.DocTestFinder().find(module, globs={}))
