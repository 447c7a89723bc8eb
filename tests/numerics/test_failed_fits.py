"""A fit that does not finish leaves the estimator exactly as it was."""

import pickle
import sys
import warnings

import pytest
import sympy
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from derivations import svm
from numerics.linear import LinearModel
from numerics.logistic import LogisticRegression
from numerics.svm import SVC, SVR, KernelClassifier, OneClassSVM
from tests.numerics.pickles.models import FRAME, THREE, TWO

y, z = sympy.symbols("y z")
SWAPPED = FRAME[["dose", "age"]]
MODELS = [
    LogisticRegression(C=float("inf"), warm_start=True),
    LinearModel(sympy.Lambda((y, z), sympy.exp(z) - y * z)),
    SVC(),
    SVR(kernel="linear"),
    OneClassSVM(),
    KernelClassifier(svm.weighted),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def learned(model):
    return pickle.dumps({k: v for k, v in vars(model).items() if "_" in (k[0], k[-1])})


@each_model
def test_refused_data_changes_nothing(model):
    model = clone(model)
    with pytest.raises(ValueError, match="sample_weight"):
        model.fit(SWAPPED, TWO, -TWO)
    with pytest.raises(NotFittedError):
        model.predict(SWAPPED)
    before = learned(model.fit(FRAME, TWO))
    with pytest.raises(ValueError, match="sample_weight"):
        model.fit(SWAPPED, TWO, -TWO)
    assert learned(model) == before
    with pytest.raises(ValueError, match="feature names"):
        model.predict(SWAPPED)


@each_model
def test_a_warning_that_is_made_an_error_changes_nothing(model):
    model = clone(model).fit(FRAME, THREE)
    before = learned(model)
    with warnings.catch_warnings(action="error"), pytest.raises(ConvergenceWarning):
        model.set_params(max_iter=1).fit(SWAPPED, THREE)
    assert learned(model) == before


@each_model
def test_ctrl_c_as_fit_is_about_to_return_changes_nothing(model):
    def interrupt(frame, event, _):
        if event == "return" and frame.f_code is type(model).fit.__wrapped__.__code__:
            raise KeyboardInterrupt

    model = clone(model).fit(FRAME, TWO)
    before = learned(model)
    sys.setprofile(interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.fit(SWAPPED, TWO)
    finally:
        sys.setprofile(None)
    assert learned(model) == before
