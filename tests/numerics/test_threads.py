import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import scipy.linalg  # noqa: F401  Loads its own BLAS and NumPy's.
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from numerics.threads import _blas, blas_threads_taken, for_each, stop_if_cancelled, tiles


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


def blas_threads():
    blas = [each for each in threadpool_info() if each["user_api"] == "blas"]
    counts = {each["num_threads"] for each in blas if each.get("threading_layer") != "disabled"}
    return counts or pytest.skip("threadpoolctl controls no BLAS here")


@pytest.mark.parametrize("leaving", [(0, 1), (1, 0)])
def test_blas_gets_its_threads_back_whichever_holder_leaves_last(leaving):
    before, holds = blas_threads(), [blas_threads_taken(), blas_threads_taken()]
    # The threads outlive their holds, as those of a pool do.
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        threads = first, second
        for thread, hold in zip(threads, holds, strict=True):
            assert thread.submit(hold.__enter__).result() == min(before)
            assert thread.submit(blas_threads).result() == {1}
        for k in leaving:
            threads[k].submit(holds[k].__exit__, None, None, None).result()
        assert [thread.submit(blas_threads).result() for thread in threads] == [before] * 2
        with threadpool_limits(1):
            assert blas_threads() == {1}
    assert blas_threads() == before


def test_a_blas_that_was_built_without_threads_limits_nothing():
    pytest.importorskip("scs")  # CVXPY's solver brings one.
    _blas.cache_clear()
    before = blas_threads()
    with blas_threads_taken() as threads:
        assert threads == min(before)


def test_a_users_own_limit_is_obeyed_and_kept():
    workers = set()
    with threadpool_limits(1):
        for_each(lambda _: workers.add(threading.current_thread()), range(50))
        assert blas_threads() == {1}
    assert workers == {threading.current_thread()}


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
