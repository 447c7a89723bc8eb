"""Sparing the garbage collector work that is known to be futile."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def making_lasting_objects() -> Iterator[None]:
    """Put off collections, which would add a quarter to importing and starting SymPy or Numba."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if not gc.get_freeze_count():
                gc.freeze()  # There and back moves every object to the oldest generation,
                gc.unfreeze()  # which it would otherwise reach by being searched twice.
            gc.enable()
