"""A rewrite is used only once it is proved."""

import functools

import sympy
from sympy import Expr

from derivations.engine.algebra.prover import prove
from derivations.engine.losses.rewriting import rewritten
from derivations.engine.losses.writing import written
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.words import Eq

_LARGEST_FACTORED = 10**6


def stable(expression: Expr, *symbols: sympy.Symbol) -> Expr:
    """The same formula in a form that is safe when the real symbols (by default, all) are large.

    If the prover cannot show that the two are equal, the formula is returned as it came.

    Examples
    --------
    >>> from sympy import Symbol, exp, log
    >>> from derivations.engine.losses import stable
    >>> stable(log(1 + exp(Symbol("z"))))
    softplus(z)
    """
    real = {
        each: sympy.Dummy(f"{each.name}{position}", real=True)
        for position, each in enumerate(sympy.ordered(expression.free_symbols))
        if not each.is_real
    }
    varying = {real.get(each, each) for each in symbols or expression.free_symbols}
    original = expression.xreplace(real)
    # SymPy turns exp(t + 0.5) into 1.6487... exp(t), and the prover cannot factor such a fraction
    # to take its logarithm. What holds for any positive number in its place holds for it too.
    unwieldy = [x for x in original.atoms(sympy.Rational) if max(abs(x.p), x.q) > _LARGEST_FACTORED]
    letters = {abs(x): sympy.Dummy(f"c{k}", positive=True) for k, x in enumerate(sorted(unwieldy))}
    for named in ({}, letters) if letters else ({},):
        general = original.xreplace(named | {-x: -letter for x, letter in named.items()})
        proposal = rewritten(general, varying)
        if proposal == general:
            break
        if _are_equal(general, proposal):
            return proposal.xreplace({new: old for old, new in (real | named).items()})
    return expression


@functools.lru_cache(maxsize=1024)
def _are_equal(left: Expr, right: Expr) -> bool:
    try:
        return prove(Eq(written(left), written(right)), seconds=1.0)
    except UnsupportedError:
        return False
