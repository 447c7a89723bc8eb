"""Keeping Ctrl-C alive during one long call into compiled code."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")

# Matrices narrower than this are factorised in well under a second.
_QUICK_WIDTH = 400


def interruptibly(job: Callable[[], Result], width: int) -> Result:
    """Wait for the job from outside, if it is wide. After Ctrl-C it runs on, and is ignored."""
    if width < _QUICK_WIDTH:
        return job()
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(job())
        except Exception as error:
            outcome.set_exception(error)

    # The context carries NumPy's settings for floating-point errors.
    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return outcome.result()
