"""Sharing tiles of work between threads.

A tile's matrix product is too small for BLAS to share well, and the kernel's formula is not
BLAS's work at all. So BLAS is held to one thread, and we use as many as it would have.
"""

import contextlib
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")

_lock = threading.Lock()
_limit = contextlib.ExitStack()
_holders = 0
_threads = 1


@functools.cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="chalkproof")


@contextlib.contextmanager
def blas_threads_taken() -> Iterator[int]:
    """Hold BLAS to one thread until the last holder leaves, and give the number that it had."""
    global _holders, _threads
    with _lock:
        if not _holders:
            counts = [library.num_threads for library in _blas().lib_controllers]
            _threads = min(counts, default=os.cpu_count() or 1)
            _limit.enter_context(_blas().limit(limits=1))
        _holders += 1
    try:
        yield _threads
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


def for_each(task: Callable[[Item], None], items: Sequence[Item]) -> None:
    """Run the task on every item. The caller works too, so Ctrl-C is seen between items."""
    if len(items) == 1:
        task(items[0])
        return
    remaining = iter(items)

    def work() -> None:
        try:
            for item in remaining:
                task(item)
        finally:
            deque(remaining, maxlen=0)  # After an error, leave nothing for the others to start.

    with blas_threads_taken() as threads:
        helpers = [_pool(os.getpid()).submit(work) for _ in range(min(threads, len(items)) - 1)]
        try:
            work()
        finally:
            started = [helper for helper in helpers if not helper.cancel()]
            wait(started)
    for helper in started:
        helper.result()


def tiles(count: int, most: int) -> list[slice]:
    """Cut range(count) into nearly equal slices that are no longer than `most`."""
    pieces = -(-count // max(most, 1))
    return [slice(count * k // pieces, count * (k + 1) // pieces) for k in range(pieces)]
