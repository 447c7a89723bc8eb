"""Numba, with a disk cache that is keyed on everything that went into the machine code."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import filelock
import numba
from numba.core.ccallback import CFunc

from numerics.codegen import cache, elementary
from numerics.codegen.functions import Scalar

_OWN_SOURCE = [Path(file).read_bytes() for file in (__file__, elementary.__file__)]
_configuring = threading.Lock()


class Compiler:
    """Compiles the functions of one bound loop."""

    def __init__(self, fingerprint: str, liberties: tuple[str, ...]) -> None:
        self.key = cache.digest(fingerprint, liberties, _OWN_SOURCE)
        self.liberties = set(liberties)

    def loop(self, function: Callable[..., Any], is_entry: bool) -> Any:
        options = {"fastmath": self.liberties, "error_model": "numpy", "nogil": True}
        # Wrappers are much of the compile time, and only Python's way in needs one.
        options |= {"no_cfunc_wrapper": True, "no_cpython_wrapper": not is_entry}
        return numba.njit(**options)(self._named(function))

    def callback(self, dispatcher: Any, prototype: Any) -> Any:
        signature = numba.typeof(prototype()).sig
        options = {"fastmath": self.liberties, "error_model": "numpy"}
        function = CFunc(dispatcher.py_func, (signature.args, signature.return_type), {}, options)
        self.keep_on_disk(function).compile()
        return function

    def formula(self, scalar: Scalar) -> Any:
        function = scalar.define(elementary.functions(scalar.real))
        return elementary.inlined(self._named(function))

    def _named(self, function: Callable[..., Any]) -> Callable[..., Any]:
        # Numba links by name, so two loops loaded from disk must not share one.
        function.__qualname__ += f"_{self.key}"
        return function

    def keep_on_disk(self, dispatcher: Any) -> Any:
        """Cache the dispatcher's code, where there is a source file and the disk allows it."""
        directory = cache.cache_directory() / "compiled" / self.key
        lock = filelock.FileLock(directory / "lock")
        try:
            directory.mkdir(parents=True, exist_ok=True)
            (directory / "lock").touch()
            _enable_caching(dispatcher, directory)
        except (OSError, RuntimeError):
            return dispatcher
        compile_unlocked = dispatcher.compile

        def compile_locked(*signature: Any) -> Any:
            # Two processes that save different signatures at once can pick the same file name.
            with lock:
                return compile_unlocked(*signature)

        dispatcher.compile = compile_locked
        return dispatcher


def _enable_caching(dispatcher: Any, directory: Path) -> None:
    # Numba has one setting for the directory, and reads it when caching is turned on.
    with _configuring:
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(directory)
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = theirs
