"""The one route from formulas to code.

A *recipe* is a function that derives `Formula`s. `generate` runs it, lambdifies them, and keeps
the source on disk, so that a later process imports neither SymPy nor the chapters. The result
holds a NumPy function for each formula, and a scalar one that `bind` puts into a hand-written loop.
Such a loop is interpreted until it has earned its machine code.

`sympy.lambdify` is given the formula and writes the function. The printers that it calls are ours,
as SymPy's would form a diagonal matrix or an inverse, and know nothing of the engine's terms.
"""

from numerics.codegen.cache import cache_directory
from numerics.codegen.chapters import Stated
from numerics.codegen.earnings import start_fit
from numerics.codegen.formula import Formula
from numerics.codegen.functions import Function, Generated, Scalar
from numerics.codegen.loops import Loop, bind, slot
from numerics.codegen.recipes import generate, to_function

__all__ = [
    "Formula",
    "Function",
    "Generated",
    "Loop",
    "Scalar",
    "Stated",
    "bind",
    "cache_directory",
    "generate",
    "slot",
    "start_fit",
    "to_function",
]
