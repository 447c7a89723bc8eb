"""A time limit that long computations check as they go."""

from __future__ import annotations

import gc
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_checks = count()


class LimitError(Exception):
    """A computation was stopped for its time or size. That says nothing about the claim."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Limit processor time, so that a busy machine does not change a verdict."""
    token = _deadline.set(min(_deadline.get(), time.thread_time() + seconds))
    # In a large process, one garbage collection could use up the whole allowance.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        _deadline.reset(token)
        if was_collecting:
            gc.enable()


def check_time() -> None:
    # Reading the clock costs more than most of the steps between two checks.
    if not next(_checks) % 32 and time.thread_time() > _deadline.get():
        raise LimitError("the time limit was reached")
