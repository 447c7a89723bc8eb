"""Numba, with a disk cache that is keyed on everything that went into the machine code."""

import pickle
from collections.abc import Callable
from typing import Any

import numba
from numba.core import serialize, sigutils
from numba.core.caching import NullCache
from numba.core.ccallback import CFunc
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from numerics.codegen import cache, elementary
from numerics.codegen.earnings import note_compiled
from numerics.codegen.functions import Scalar


def is_switched_off() -> bool:
    """Whether the user has set NUMBA_DISABLE_JIT, as one does to debug or to measure coverage."""
    return bool(numba.config.DISABLE_JIT)


class Compiler:
    """Compiles the functions of one bound loop."""

    def __init__(self, key: str, liberties: tuple[str, ...]) -> None:
        self.key, self.liberties = key, set(liberties)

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
        pointer: Any = function.ctypes
        pointer.owner = function  # The machine code lasts only as long as this does.
        return pointer

    def formula(self, scalar: Scalar) -> Any:
        function = scalar.define(elementary.functions(scalar.real, "contract" in self.liberties))
        # A formula keeps its order, but its products are fused with sums if the loop's are.
        options = elementary.INLINED | {"fastmath": self.liberties & {"contract"}}
        return numba.njit(**options)(self._named(function))

    resolved = staticmethod(elementary.resolved)

    def _named(self, function: Callable[..., Any]) -> Callable[..., Any]:
        # Numba links by name, so two loops loaded from disk must not share one.
        function.__qualname__ += f"_{self.key}"
        return function

    def keep_on_disk(self, dispatcher: Any) -> Any:
        """Have the dispatcher look for its machine code in the cache before it compiles."""
        dispatcher._cache = _MachineCode(self.key)
        return dispatcher


class _MachineCode(NullCache):
    """Takes the place of Numba's cache, which runs damaged code and raises on a full disk."""

    def __init__(self, key: str) -> None:
        self.key = key

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would load all that it needs to compile, which takes ten times as long.
        rtsys.initialize(context)
        content = cache.read("machine", self._name(signature, context.codegen()))
        return None if content is None else CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, result: Any) -> None:
        # Code that holds an address in this process would be wrong in any other.
        if not result.library.has_dynamic_globals:
            content = serialize.dumps(result._reduce())
            cache.write("machine", self._name(signature, result.codegen), content)
            note_compiled(self.key)

    def _name(self, signature: Any, codegen: Any) -> str:
        types, processor = sigutils.normalize_signature(signature), codegen.magic_tuple()
        return cache.digest(self.key, types, processor)
