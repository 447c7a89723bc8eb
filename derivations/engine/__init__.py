"""The engine: a notation, a prover for all sizes, and an independent evaluator.

Attributes
----------
REAL, POSITIVE, NONNEGATIVE
    Domains: all real numbers, which is the default; those above 0; those not below 0.
SIGN, BINARY, COUNT
    Domains: −1 and 1; 0 and 1; the whole numbers from 0 up.
half, pi
    The exact numbers ½ and π.
oo
    Infinity, as a limit of an `Integral`.

Examples
--------
>>> from derivations.engine import BINARY, COUNT, NONNEGATIVE, POSITIVE, REAL, SIGN, Eq
>>> from derivations.engine import Integral, check_claim, exp, half, oo, pi, scalar, sqrt
>>> x, y, k = scalar("x", POSITIVE), scalar("y", SIGN), scalar("k", COUNT)
>>> a, b, c = scalar("a", REAL), scalar("b", BINARY), scalar("c", NONNEGATIVE)
>>> print(check_claim(x + k + b + c + a**2 + y**2 > 1).verdict)
proved
>>> Eq(Integral(exp(-half * a**2), a, -oo, oo), sqrt(2 * pi))
∫ exp(−½ a²) da = √(2 π)
"""

from derivations.engine.assuming import concave, convex, for_all
from derivations.engine.calculus.chain import DerivativeError, derive
from derivations.engine.chapter import Chapter, main
from derivations.engine.checking import check_claim
from derivations.engine.derivation import (
    Cited,
    Derivation,
    Exercise,
    Mistake,
    Statement,
)
from derivations.engine.duality.primal import Primal, ProblemError
from derivations.engine.duality.standard import NoSolverError
from derivations.engine.notation.domains import (
    BINARY,
    COUNT,
    NONNEGATIVE,
    POSITIVE,
    REAL,
    SIGN,
    between,
    finite,
    labels,
)
from derivations.engine.notation.probability import (
    KL,
    Bernoulli,
    Categorical,
    Cov,
    Distribution,
    E,
    Integral,
    Normal,
    Series,
    Var,
    WithDensity,
    density,
    draw,
    factorial,
    interchange,
    log_pdf,
    oo,
    pdf,
    random,
)
from derivations.engine.notation.scope import substitute
from derivations.engine.notation.terms import Term, as_term
from derivations.engine.notation.to_sympy import to_sympy
from derivations.engine.notation.words import (
    Eq,
    Largest,
    Ne,
    Product,
    Smallest,
    Sum,
    apply,
    at,
    cases,
    define,
    det,
    diag,
    diff,
    erf,
    exp,
    function,
    half,
    identity,
    indicator,
    indices,
    inverse,
    log,
    matrices,
    matrix,
    maximum,
    minimum,
    norm,
    ones,
    pi,
    scalar,
    sizes,
    sqrt,
    table,
    tanh,
    trace,
    unknown,
    vector,
)
from derivations.engine.printing import export as _export  # noqa: F401 (registers the writers)
from derivations.engine.printing import latex, text
from derivations.engine.steps import (
    at_least,
    at_most,
    equals,
    greatest_at,
    iff,
    implies,
    least_at,
    less_than,
    more_than,
)
from derivations.engine.verdicts import Outcome, Verdict

__all__ = [
    "BINARY",
    "COUNT",
    "KL",
    "NONNEGATIVE",
    "POSITIVE",
    "REAL",
    "SIGN",
    "Bernoulli",
    "Categorical",
    "Chapter",
    "Cited",
    "Cov",
    "Derivation",
    "DerivativeError",
    "Distribution",
    "E",
    "Eq",
    "Exercise",
    "Integral",
    "Largest",
    "Mistake",
    "Ne",
    "NoSolverError",
    "Normal",
    "Outcome",
    "Primal",
    "ProblemError",
    "Product",
    "Series",
    "Smallest",
    "Statement",
    "Sum",
    "Term",
    "Var",
    "Verdict",
    "WithDensity",
    "apply",
    "as_term",
    "at",
    "at_least",
    "at_most",
    "between",
    "cases",
    "check_claim",
    "concave",
    "convex",
    "define",
    "density",
    "derive",
    "det",
    "diag",
    "diff",
    "draw",
    "equals",
    "erf",
    "exp",
    "factorial",
    "finite",
    "for_all",
    "function",
    "greatest_at",
    "half",
    "identity",
    "iff",
    "implies",
    "indicator",
    "indices",
    "interchange",
    "inverse",
    "labels",
    "latex",
    "least_at",
    "less_than",
    "log",
    "log_pdf",
    "main",
    "matrices",
    "matrix",
    "maximum",
    "minimum",
    "more_than",
    "norm",
    "ones",
    "oo",
    "pdf",
    "pi",
    "random",
    "scalar",
    "sizes",
    "sqrt",
    "substitute",
    "table",
    "tanh",
    "text",
    "to_sympy",
    "trace",
    "unknown",
    "vector",
]
