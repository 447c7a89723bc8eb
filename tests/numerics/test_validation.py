import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from numerics.validation import check_targets, check_weights, encode_classes, name_columns

LABELS = st.one_of(
    st.lists(st.integers(-4, 4)).map(np.array),
    st.lists(st.integers(-128, 127)).map(lambda y: np.array(y, np.int8)),
    st.lists(st.sampled_from([-1.0, 0.0, 3.0, 1e9])).map(np.array),
    st.lists(st.booleans()).map(np.array),
    st.lists(st.sampled_from(["b", "a", "é", "B"])).map(np.array),
    st.lists(st.sampled_from(["b", "a", "10"])).map(lambda y: np.array(y, object)),
).filter(lambda y: len(set(y)) > 1)


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@given(LABELS)
def test_classes_are_those_that_sorting_finds(y):
    classes, codes, _ = encode_classes(y, None, None)
    np.testing.assert_array_equal(classes, np.unique(y), strict=True)
    np.testing.assert_array_equal(classes[codes], y)


def test_balanced_classes_end_with_equal_weight():
    y, weights = np.array([0, 0, 1, 2]), np.array([1.0, 3, 2, 6])
    _, codes, factors = encode_classes(y, weights, "balanced")
    np.testing.assert_allclose(np.bincount(codes, weights * factors[codes]), 4)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0.5, 1, 2], "continuous"),
        ([0, 1, np.nan], "NaN"),
        (["a", None, "b"], "NoneType, str"),
        ([0, 1], "3 rows but y has 2"),
        (["a", "a", "a"], "only one class, 'a'"),
    ],
)
def test_bad_labels_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        encode_classes(check_targets(y, 3), None, None)


@pytest.mark.parametrize("weights", [[1, -1], [0, 0], [1, np.nan], [1, np.inf], [1], [[1, 1]]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        check_weights(weights, 2)


def test_a_long_list_of_columns_is_cut_short():
    assert name_columns(range(15), None).endswith("10, 11 and 3 more")
