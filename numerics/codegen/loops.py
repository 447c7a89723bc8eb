"""Hand-written loops with generated formulas bound into them.

A loop is a plain function. It calls formulas through module-level slots, and may call other
plain functions, which may use the slots too:

    kernel = slot("kernel")

    def fill(row, distances, gamma):
        for j in range(row.size):
            row[j] = kernel(distances[j], gamma)

    bind(fill, kernel=generated["rbf"].scalar(np.float32))(row, distances, 0.5)
"""

import functools
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from numerics.codegen import cache, passes
from numerics.codegen.earnings import Earnings
from numerics.codegen.functions import ELEMENTARY, Scalar, as_it_is
from numerics.codegen.garbage import making_lasting_objects

Callee = Callable[..., Any]

_COMPILER_FILES = "compiler.py", "elementary.py", "exponentials.py", "passes.py"
# Threads that interpret side by side spend their time in handing over the GIL.
_interpreter = threading.RLock()


@dataclass(frozen=True)
class _Slot:
    name: str

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"No formula is bound to {self.name!r}: call the loop through `bind`.")


def slot(name: str) -> Callee:
    """Stands for the formula that `bind` is given under `name`.

    Examples
    --------
    >>> from numerics.codegen import slot
    >>> slot("kernel")(1.0)
    Traceback (most recent call last):
    TypeError: No formula is bound to 'kernel': call the loop through `bind`.
    """
    return _Slot(name)


@dataclass(frozen=True)
class Loop:
    """A loop and its formulas, as `bind` returns them, to be run with or without Numba.

    Examples
    --------
    >>> from numerics.codegen import bind
    >>> loop = bind(lambda x: 2 * x)
    >>> loop(1.5), loop.has_earned(), loop.has_earned(60)
    (3.0, False, True)
    """

    function: Callee
    formulas: tuple[tuple[str, Scalar], ...]
    #: LLVM's fast-math flags for the loop's own arithmetic.
    liberties: tuple[str, ...]
    earnings: Earnings = field(default_factory=Earnings, compare=False)

    def __call__(self, *arguments: Any) -> Any:
        """Run the loop: interpreted, until that has taken long enough to earn its machine code."""
        return self.compiled(*arguments) if self.has_earned() else self.earning(*arguments)

    def earning(self, *arguments: Any) -> Any:
        """Interpret the loop, and count the time towards its machine code."""
        with _interpreter:
            began = time.thread_time()
            result = self.interpreted(*arguments)
            self.earnings.add(time.thread_time() - began)
        return result

    def has_earned(self, saving: float = 0.0, *, ahead: float = 0.0) -> bool:
        """Whether to use `compiled`, for work on which it would save about this many seconds.

        Savings add up. `ahead` is a forecast of more, which counts for this answer alone.
        Once the answer is yes, it stays so.
        """
        if not self.earnings.are_enough:
            self.earnings.add(saving)
            self.earnings.review(ahead, lambda: self._key_and_size)
        return self.earnings.are_enough

    @functools.cached_property
    def _key_and_size(self) -> tuple[str, int]:
        functions: set[Any] = set()
        reached = list(_fingerprint(self.function, functions))
        sources = [(Path(__file__).parent / name).read_bytes() for name in _COMPILER_FILES]
        versions = cache.versions("numba", "llvmlite", "numpy")
        key = cache.digest(*reached, self.formulas, self.liberties, sources, versions)
        return key, sum(len(function.__code__.co_code) for function in functions)

    @functools.cached_property
    def interpreted(self) -> Callee:
        """The loop in plain Python. It starts at once, and Numba is not imported."""
        is_fused = "contract" in self.liberties
        build = (lambda scalar: scalar.define(ELEMENTARY)) if is_fused else Scalar.on_arrays
        linked = self._link(lambda function, _: function, build, as_it_is)
        return np.errstate(all="ignore")(linked)

    @functools.cached_property
    def compiled(self) -> Callee:
        """The loop in machine code, which releases the GIL and is kept on disk."""
        compiler = self._compiler()
        if compiler is None:
            return self.interpreted
        return compiler.keep_on_disk(self._link(compiler.loop, compiler.formula, compiler.resolved))

    def callback(self, prototype: Any) -> Any:
        """The loop as a C function of this ctypes prototype, for a compiled loop to call."""
        compiler = self._compiler()
        if compiler is None:
            return self.interpreted
        return compiler.callback(
            self._link(compiler.loop, compiler.formula, compiler.resolved), prototype
        )

    def _compiler(self) -> Any:
        with making_lasting_objects():
            from numerics.codegen.compiler import Compiler, is_switched_off

        return None if is_switched_off() else Compiler(self._key_and_size[0], self.liberties)

    def _link(
        self,
        wrap: Callable[[Callee, bool], Callee],
        build: Callable[[Scalar], Callee],
        substitute: Callable[[Callee], Callee],
    ) -> Callee:
        """Copy the loop and all that it calls, with each slot filled."""
        formulas = dict(self.formulas)

        @functools.cache
        def link(function: Any) -> Callee:
            if function in passes.COMPILED:
                return substitute(function)
            if isinstance(function, _Slot):
                if function.name not in formulas:
                    raise TypeError(f"The loop needs a formula for {function.name!r}.")
                return build(formulas[function.name])
            scope = dict(function.__globals__)
            for name, value in _globals_used(function):
                if isinstance(value, _Slot | FunctionType):
                    scope[name] = link(value)
            copy = FunctionType(function.__code__, scope, argdefs=function.__defaults__)
            return wrap(copy, function is self.function)

        return link(self.function)


def bind(
    loop: Callee, *, reorder_sums: bool = False, fuse: bool = True, **formulas: Scalar
) -> Loop:
    """Fill the slots of a module-level function. Asking again costs microseconds.

    `reorder_sums` lets the compiler regroup the loop's own arithmetic, which it must do to
    vectorise a running total. The formulas keep their order, and infinities keep their meaning.
    `fuse=False` rounds each product before it is added, as NumPy does. The loop may then be made
    of `passes`, and gives the same bits whether or not it is compiled.

    Examples
    --------
    >>> from numerics.codegen import bind, slot
    >>> from numerics.solvers.smo.formulas import smo_formulas
    >>> descent = slot("descent")
    >>> def twice(low, high):
    ...     return 2 * descent(low, high)
    >>> float(bind(twice, descent=smo_formulas()["descent"].scalar())(1, 4))
    6.0
    """
    liberties = ("contract",) * fuse + ("reassoc", "nsz") * reorder_sums
    shared = _shared_loop(loop, tuple(sorted(formulas.items())), liberties)
    if not fuse and not all(each.is_repeatable for each in formulas.values()):
        shared.earnings.are_enough = True  # The result must not depend on what ran before.
    return shared


_shared_loop = functools.lru_cache(maxsize=256)(Loop)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _globals_used(function: Any) -> list[tuple[str, Any]]:
    scope = function.__globals__
    return [(name, scope[name]) for name in _names(function.__code__) if name in scope]


def _contents(code: CodeType) -> tuple[object, ...]:
    """What the code does, as data that prints alike in every run."""
    constants = [_contents(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    return code.co_qualname, code.co_code, code.co_names, code.co_varnames, constants


def _fingerprint(function: Any, seen: set[Any]) -> Iterator[object]:
    """All that Numba freezes into the machine code. Its own cache looks at one function only."""
    seen.add(function)
    yield function.__module__, _contents(function.__code__), function.__defaults__
    for _, value in _globals_used(function):
        if isinstance(value, FunctionType):
            if value not in seen:
                yield from _fingerprint(value, seen)
        elif isinstance(value, np.ndarray):
            yield value.dtype, value.tolist()
        elif hasattr(value, "py_func"):  # compiled by its own module, with its own options
            yield from _fingerprint(value.py_func, seen)
        elif isinstance(value, _Slot) or not (callable(value) or isinstance(value, ModuleType)):
            yield value
