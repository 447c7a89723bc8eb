"""Models that a release has pickled open, whole, in every later one.

`models.py` wrote the files in `version_1/`, with the code of commit b60a3ee. Never write them
again. If one stops loading, put back the class that it names, or migrate its state.
"""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from numerics import base
from numerics.logistic import LogisticRegression
from numerics.svm import SVC
from tests.numerics.pickles.models import DATA, models, outputs

pytestmark = pytest.mark.filterwarnings("ignore::numerics.svm.IndefiniteKernelWarning")

FOLDER = Path(__file__).parent / "version_1"
ANSWERS = json.loads((FOLDER / "answers.json").read_text(encoding="utf-8"))
FITTED = [name for name in ANSWERS if ANSWERS[name]["data"]]


def released(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def assert_answers(model, name, tolerance):
    expected = ANSWERS[name]["outputs"]
    found = outputs(model, ANSWERS[name]["data"])
    for method, values in expected.items():
        if np.asarray(values).dtype.kind == "f":
            assert_allclose(found[method], values, rtol=tolerance, atol=tolerance)
        else:
            assert_array_equal(found[method], values)


@pytest.mark.parametrize("name", FITTED)
def test_it_answers_as_it_did_and_so_does_a_new_pickle_of_it(name):
    model = released(name)
    for each in model, pickle.loads(pickle.dumps(model)):
        assert_answers(each, name, 1e-10)
        assert set(ANSWERS[name]["attributes"]) <= set(dir(each))


@pytest.mark.parametrize("name", FITTED)
def test_it_and_its_clone_can_be_fitted_again(name):
    model = released(name)
    for each in clone(model), model:
        assert_answers(each.fit(*DATA[ANSWERS[name]["data"]]), name, 1e-3)


@pytest.mark.parametrize("name", ["logistic_unfitted", "svc_unfitted"])
def test_an_unfitted_model_keeps_its_parameters(name):
    model = released(name)
    assert model.get_params() == type(model)(C=3).get_params()
    assert model.fit(*DATA["two"]).score(*DATA["two"]) > 0.7


def test_a_limit_of_100_becomes_no_limit_only_where_it_meant_that():
    assert released("logistic_binary").max_iter is None
    assert released("logistic_limited").max_iter == 50
    assert released("linear_huber").max_iter == 100
    assert pickle.loads(pickle.dumps(LogisticRegression(max_iter=100))).max_iter == 100


@pytest.mark.parametrize("name", ["logistic_inference", "softmax_frame_inference"])
def test_it_keeps_its_standard_errors(name):
    inference = pickle.loads(pickle.dumps(released(name))).inference()
    assert str(inference) == ANSWERS[name]["inference"]
    assert_array_equal(inference.covariance, ANSWERS[name]["covariance"])


def test_standard_errors_that_it_got_wrong_or_never_had_ask_for_a_new_fit():
    with pytest.raises(ValueError, match="Fit it again"):
        released("logistic_class_weight").inference()
    with pytest.raises(ValueError, match="Fit it again"):
        released("logistic_inference").inference("sampling")
    with pytest.raises(ValueError, match="no penalty"):
        released("logistic_binary").inference()


def test_its_kernel_function_is_still_given_arrays_of_floats():
    model, given = released("svc_function_frame"), []
    function = model._kernel
    model._kernel = lambda A, B: given.extend([A, B]) or function(A, B)
    model.predict(DATA["frame"][0].round().astype(int))
    assert [each.dtype for each in given] == [np.float64] * 2


def test_it_keeps_its_column_names():
    frame = DATA["frame"][0]
    for name in "softmax_frame_inference", "linear_huber", "svc_linear_frame", "svc_function_frame":
        with pytest.raises(ValueError, match="feature names"):
            released(name).predict(frame[["dose", "age"]])


def test_its_loss_has_a_derivation():
    assert "Hessian" in released("linear_probit").derivation.export("markdown")


def test_its_primal_has_the_derivation_that_it_would_have_today():
    name = "own_classifier_printed"
    assert str(released(name).primal) == str(models()[name][0].primal)


def classes_in(pickled):
    found = set()

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            found.add(f"{module}.{name}")
            return super().find_class(module, name)

    Recorder(io.BytesIO(pickled)).load()
    return {name for name in found if not name.startswith("numpy.")}


@pytest.mark.parametrize("name", FITTED)
def test_a_fit_adds_only_plain_data_to_a_pickle(name):
    model = clone(released(name))
    before = classes_in(pickle.dumps(model))
    model.fit(*DATA[ANSWERS[name]["data"]])
    added = classes_in(pickle.dumps(model)) - before
    assert not [each for each in added if each.startswith(("numerics.", "derivations."))]


@pytest.mark.parametrize("model", [LogisticRegression(), SVC()], ids=repr)
def test_a_newer_format_is_refused(model, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(base, "FORMAT_VERSION", base.FORMAT_VERSION + 1)
        pickled = pickle.dumps(model)
    with pytest.raises(pickle.UnpicklingError, match=r"newer Chalkproof.*Upgrade"):
        pickle.loads(pickled)
