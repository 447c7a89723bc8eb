"""Random primals beside CVXPY: the dual's value, and all that comes back from it."""

import numpy as np
import pytest

from derivations.engine import Chapter, NoSolverError, Verdict
from derivations.engine.notation.nodes import walk
from numerics.svm import KernelClassifier, solve
from numerics.svm.declarations import declared_data
from tests.derivations.engine import peer, random_primals

QUICK, THOROUGH = 4, 200


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(THOROUGH if metafunc.config.option.exhaustive else QUICK))


@pytest.mark.parametrize("kind", [random_primals.programme, random_primals.convex])
def test_a_random_primal(kind, seed):
    primal, data = kind(seed), random_primals.data(seed)
    translation = peer.Translation(primal, data)
    least = translation.minimum()
    given = {name: data[name] for name in declared_data(primal)}
    if not np.isfinite(least):
        with pytest.raises(ValueError):
            solve(primal, **given)
        return

    value, multipliers = peer.NumericDual(primal, data).maximum()
    assert value == pytest.approx(least, abs=1e-5)
    # A smooth dual is maximised by differences, which leave the multipliers fewer digits.
    returned = [(peer.recovered(primal, multipliers), 2e-3 if primal.dual.tangents else 1e-4)]
    try:
        optimum = solve(primal, **given)
    except NoSolverError:
        pass
    else:
        assert optimum.objective == pytest.approx(least, abs=1e-6)
        returned.append((optimum.variables, 1e-4))
    returned += [(variables, 1e-4) for variables in by_a_kernel_machine(primal, given)]
    for variables, near in returned:
        # What is left out is free to adapt, so only a wrong value can raise the minimum.
        assert translation.minimum_given(variables, near) == pytest.approx(least, abs=1e-5)

    verdicts = {report.outcome.verdict for report in Chapter.of({"p": primal}, "p").verify()}
    assert verdicts == {Verdict.PROVED, Verdict.CITED}


def by_a_kernel_machine(primal, given):
    """The weights and the intercept of a machine with the linear kernel, if there is one."""
    try:
        _ = primal.dual.box
    except NoSolverError:
        return []
    parameters = {name: value for name, value in given.items() if name not in "Xnp"}
    model = KernelClassifier(primal, kernel="linear", tol=1e-9, parameters=parameters)
    model.fit(given["X"], given.get("y", np.resize([1, -1], len(given["X"]))))
    b, written = random_primals.b, walk(*primal.terms)
    factor = 2 if 2 * b in written else -1 if -b in written else 1
    return [{"w": model.coef_[0], "b": model.intercept_[0] / factor}]
