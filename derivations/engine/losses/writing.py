"""A SymPy formula in the engine's notation, where the safe functions keep their names."""

import functools
from typing import Any

import sympy

from derivations.engine.losses import bands, functions, links
from derivations.engine.losses.functions import Safe
from derivations.engine.notation import terms as t
from derivations.engine.notation.elementary import FUNCTIONS
from derivations.engine.notation.words import function

_SAFE = {
    each.__name__: each
    for module in (functions, links, bands)
    for each in vars(module).values()
    if each in Safe.__subclasses__() + bands.Band.__subclasses__()
}
_RESPELLED = {
    sympy.sech: lambda x: 1 / sympy.cosh(x),
    sympy.csch: lambda x: 1 / sympy.sinh(x),
    sympy.coth: lambda x: 1 / sympy.tanh(x),
    sympy.factorial: lambda x: sympy.gamma(x + 1),
}


def written(expression: sympy.Basic) -> t.Term:
    """The term. A function that the engine does not know becomes an undefined one."""

    def rename(call: sympy.Function) -> sympy.Expr:
        if call.func in _RESPELLED:
            return _RESPELLED[call.func](*call.args)
        return sympy.Function(call.func.__name__, real=True)(*call.args)

    known = (*FUNCTIONS.values(), sympy.Piecewise, sympy.Heaviside)
    renamed = expression.replace(
        lambda part: isinstance(part, sympy.Function) and part.func not in known, rename
    )
    return _with_definitions(t.as_term(renamed))


@functools.cache
def named(safe: type[Safe]) -> t.Function:
    """The engine's function for one of the safe functions."""
    letters = "th" if issubclass(safe, bands.Band) else "t"
    body = written(safe.definition(*(sympy.Symbol(letter, real=True) for letter in letters)))
    return function(safe.notation or safe.__name__, list(map(t.Variable, letters)), body)


def _with_definitions(term: Any) -> Any:
    term = term.map_children(_with_definitions)
    if isinstance(term, t.Unknown) and term.name in _SAFE:
        return named(_SAFE[term.name])(*term.arguments)
    return term
