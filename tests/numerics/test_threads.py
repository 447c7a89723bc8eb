import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

from numerics.threads import for_each, stop_if_cancelled, tiles


@given(st.integers(0, 500), st.integers(1, 60))
def test_tiles_cover_the_range_once(count, most):
    parts = [range(count)[part] for part in tiles(count, most)]
    assert [k for part in parts for k in part] == list(range(count))
    assert all(0 < len(part) <= most for part in parts)


def test_nested_calls_do_every_item_once_and_give_blas_its_threads_back():
    before, seen = threadpool_info(), []
    for_each(lambda tens: for_each(lambda k: seen.append(tens + k), range(10)), range(0, 50, 10))
    assert sorted(seen) == list(range(50))
    assert threadpool_info() == before


@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_reaches_the_caller_and_stops_the_rest(failing):
    started = []

    def task(item):
        started.append(item)
        if item == failing:
            raise KeyError(item)
        for _ in range(50):
            time.sleep(0.002)
            stop_if_cancelled()

    with pytest.raises(KeyError):
        for_each(task, range(100), most_threads=2)
    assert len(started) <= 2
