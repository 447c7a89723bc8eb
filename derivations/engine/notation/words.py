"""The words that a chapter is written in: declarations, sums, derivatives and functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import sympy

from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import REAL, SIZE, Domain
from derivations.engine.notation.scope import substitute
from derivations.engine.notation.terms import ONE, Operand, Term, as_term

pi = t.Constant("pi")
half = ONE / 2


def sizes(names: str) -> tuple[t.Variable, ...]:
    """Symbolic sizes, each a whole number from 1 up.

    Wherever a size is asked for, a number or a formula such as `p + 1` will do as well.

    Examples
    --------
    >>> from derivations.engine import matrix, sizes
    >>> n, p = sizes("n p")
    >>> matrix("X", n, p + 1).shape
    (n, p + 1)
    """
    return tuple(t.Variable(name, domain=SIZE) for name in names.split())


def indices(names: str, size: Operand) -> tuple[t.Index, ...]:
    """Indices that run from 1 to `size`. Outside a sum, an index means "for each".

    Examples
    --------
    >>> from derivations.engine import Sum, indices, vector
    >>> i, k = indices("i k", 5)
    >>> x = vector("x", 5)
    >>> x[i] - Sum(x[k], k)
    xᵢ − Σₖ xₖ
    """
    return tuple(t.Index(name, as_term(size)) for name in names.split())


def scalar(name: str, domain: Domain = REAL) -> t.Variable:
    r"""A number in the domain.

    A name is written as in LaTeX, where a Greek letter needs no backslash.

    Examples
    --------
    >>> from derivations.engine import POSITIVE, scalar
    >>> scalar("beta") * scalar("w_0") + scalar(r"\hat{y}", POSITIVE)
    β w₀ + ŷ
    """
    return t.Variable(name, domain=domain)


def vector(name: str, size: Operand, domain: Domain = REAL) -> t.Variable:
    """A column whose entries are in the domain. `x[i]` is an entry.

    Examples
    --------
    >>> from derivations.engine import SIGN, Eq, check_claim, vector
    >>> y = vector("y", 3, SIGN)
    >>> print(check_claim(Eq(y.T @ y, 3)).verdict)
    proved
    """
    return t.Variable(name, (as_term(size), ONE), domain)


def matrix(
    name: str,
    rows: Operand,
    columns: Operand,
    domain: Domain = REAL,
    structure: t.Structure = "general",
) -> t.Variable:
    """A matrix with entries in the domain. `X[i, j]` is one, and `X[i]` is row i as a column.

    `structure` is `"general"`, `"symmetric"`, `"semidefinite"` or `"definite"`.

    Examples
    --------
    >>> from derivations.engine import check_claim, matrix, sizes, vector
    >>> (n,) = sizes("n")
    >>> K, a = matrix("K", n, n, structure="semidefinite"), vector("a", n)
    >>> print(check_claim(a.T @ K @ a >= 0).verdict)
    proved
    """
    return t.Variable(name, (as_term(rows), as_term(columns)), domain, structure)


def matrices(
    name: str,
    count: Operand,
    rows: Operand,
    columns: Operand,
    domain: Domain = REAL,
    structure: t.Structure = "general",
) -> t.Family:
    """A family of `count` matrices, such as Σₖ, each declared as by `matrix`.

    `S[k]` is a member: you can invert it, take its determinant, or differentiate by it.

    Examples
    --------
    >>> from derivations.engine import derive, det, indices, log, matrices
    >>> (k,) = indices("k", 3)
    >>> S = matrices("Sigma", 3, 2, 2, structure="definite")
    >>> derive(log(det(S[k])), S[k]).result
    Σₖ⁻¹
    """
    return t.Family(name, (as_term(rows), as_term(columns)), domain, structure, as_term(count))


def define(name: str, definition: Operand, *over: t.Index) -> t.Named:
    """A formula that prints as its name, and is computed as its definition.

    With one index or two, it is the vector or the matrix that has these entries.

    Examples
    --------
    >>> from derivations.engine import Eq, check_claim, define, indices, vector
    >>> (i,) = indices("i", 3)
    >>> y, z = vector("y", 3), vector("z", 3)
    >>> r = define("r", z[i] - y[i], i)
    >>> print(check_claim(Eq(r, z - y)).verdict)
    proved
    """
    return t.Named(name, t.Array(as_term(definition), over) if over else as_term(definition))


def function(name: str, parameters: Sequence[t.Variable], body: Operand) -> t.Function:
    """A named function. One of scalars applies to an array entry by entry.

    `body` is a formula in the parameters, or a `sympy.Lambda` of as many arguments.

    Examples
    --------
    >>> from derivations.engine import Eq, check_claim, exp, function, scalar
    >>> t = scalar("t")
    >>> sigma = function("sigma", [t], 1 / (1 + exp(-t)))
    >>> print(check_claim(Eq(sigma(t) + sigma(-t), 1)).verdict)
    proved
    """
    if isinstance(body, sympy.Lambda):
        body = apply(body, *parameters)
    return t.Function(name, tuple(parameters), as_term(body))


def unknown(name: str, parameters: Sequence[t.Variable], size: Operand = 1) -> t.Function:
    """An undefined smooth function: what is proved of it holds for all of them.

    Its value is a scalar, or a vector of `size` entries.

    Examples
    --------
    >>> from derivations.engine import derive, scalar, unknown
    >>> x = scalar("x")
    >>> f = unknown("f", [x])
    >>> derive(f(x**2), x).result
    2 x f′(x²)
    """
    return function(name, parameters, t.Unknown(name, tuple(parameters), (as_term(size), ONE)))


def apply(formula: sympy.Lambda, *arguments: Operand) -> Term:
    """A `sympy.Lambda` written out at the arguments, with its terms in a fixed order.

    Examples
    --------
    >>> import sympy
    >>> from derivations.engine import apply, vector
    >>> y, z = sympy.symbols("y z")
    >>> apply(sympy.Lambda((y, z), (y - z) ** 2), 1, vector("s", 3)[2])
    (1 − s₂)²
    """
    values = zip(formula.variables, arguments, strict=True)
    return substitute(as_term(formula.expr), {as_term(old): as_term(new) for old, new in values})


def at(term: Operand, variable: t.Variable, value: Operand) -> Term:
    """The term at `variable = value`, after any derivative in it has been taken.

    Examples
    --------
    >>> from derivations.engine import Eq, at, check_claim, diff, scalar
    >>> x = scalar("x")
    >>> print(check_claim(Eq(at(diff(x**3, x), x, 2), 12)).verdict)
    proved
    """
    return t.Function("", (variable,), as_term(term))(value)


def _reduced(
    kind: Any, body: Operand, over: tuple[t.Index, ...], where: t.Condition | None
) -> Term:
    result: Term = t.Reduce(kind, as_term(body), over[-1], where)
    for index in reversed(over[:-1]):
        result = t.Reduce(kind, result, index)
    return result


def Sum(body: Operand, *over: t.Index, where: t.Condition | None = None) -> Term:
    """The sum over one index or more, of the terms that the condition `where` allows.

    Examples
    --------
    >>> from derivations.engine import Ne, Sum, indices, vector
    >>> i, k = indices("i k", 4)
    >>> x = vector("x", 4)
    >>> Sum(x[i] * x[k], i, k, where=Ne(i, k))
    Σᵢ Σ_(k: i ≠ k) xᵢ xₖ
    """
    return _reduced("sum", body, over, where)


def Product(body: Operand, *over: t.Index, where: t.Condition | None = None) -> Term:
    """The product over indices, written as `Sum` is.

    Examples
    --------
    >>> from derivations.engine import Eq, Product, Sum, check_claim, exp, indices, vector
    >>> (i,) = indices("i", 4)
    >>> x = vector("x", 4)
    >>> print(check_claim(Eq(Product(exp(x[i]), i), exp(Sum(x[i], i)))).verdict)
    proved
    """
    return _reduced("product", body, over, where)


def Largest(body: Operand, *over: t.Index, where: t.Condition | None = None) -> Term:
    """The maximum over indices, written as `Sum` is.

    Examples
    --------
    >>> from derivations.engine import Largest, indices, vector
    >>> i, k = indices("i k", 4)
    >>> x = vector("x", 4)
    >>> Largest(x[i], i) >= x[k]
    maxᵢ xᵢ ≥ xₖ
    """
    return _reduced("max", body, over, where)


def Smallest(body: Operand, *over: t.Index, where: t.Condition | None = None) -> Term:
    """The minimum over indices, written as `Sum` is.

    Examples
    --------
    >>> from derivations.engine import Smallest, indices, vector
    >>> i, k = indices("i k", 4)
    >>> x = vector("x", 4)
    >>> Smallest(x[i], i) <= x[k]
    minᵢ xᵢ ≤ xₖ
    """
    return _reduced("min", body, over, where)


def diff(term: Operand, *by: Term) -> Term:
    """The derivative by each of `by` in turn, not worked out: `diff(L, w, w)` is a Hessian.

    Differentiate by a variable or a defined name, or by an entry or a row of one. A scalar's
    derivative has the shape of what it is taken by. A Jacobian has one row for each output.

    Examples
    --------
    >>> from derivations.engine import Eq, check_claim, diff, vector
    >>> w = vector("w", 3)
    >>> print(check_claim(Eq(diff(w.T @ w, w), 2 * w)).verdict)
    proved
    """
    result = as_term(term)
    for variable in by:
        result = t.Derivative(result, variable)
    return result


def exp(x: Operand) -> Term:
    """The exponential of each entry.

    Examples
    --------
    >>> from derivations.engine import exp, vector
    >>> exp(-vector("z", 3))
    exp(−z)
    """
    return t.Apply("exp", (as_term(x),))


def log(x: Operand) -> Term:
    """The natural logarithm of each entry.

    Examples
    --------
    >>> from derivations.engine import POSITIVE, check_claim, log, scalar
    >>> x = scalar("x", POSITIVE)
    >>> print(check_claim(log(x) <= x - 1).verdict)
    proved
    """
    return t.Apply("log", (as_term(x),))


def sqrt(x: Operand) -> Term:
    """The square root of each entry.

    Examples
    --------
    >>> from derivations.engine import scalar, sqrt
    >>> sqrt(1 + scalar("r") ** 2)
    √(1 + r²)
    """
    return t.Apply("sqrt", (as_term(x),))


def tanh(x: Operand) -> Term:
    """The hyperbolic tangent of each entry.

    Examples
    --------
    >>> from derivations.engine import derive, scalar, tanh
    >>> x = scalar("x")
    >>> derive(tanh(x), x).result
    1 − tanh(x)²
    """
    return t.Apply("tanh", (as_term(x),))


def erf(x: Operand) -> Term:
    """The error function of each entry: 2/√π times the integral of exp(−t²) from 0 to it.

    Examples
    --------
    >>> from derivations.engine import derive, erf, scalar
    >>> x = scalar("x")
    >>> derive(erf(x), x).result
    2 exp(−x²)/√π
    """
    return t.Apply("erf", (as_term(x),))


def maximum(*terms: Operand) -> Term:
    """The largest of the terms, entry by entry.

    Examples
    --------
    >>> from derivations.engine import maximum, vector
    >>> maximum(0, 1 - vector("m", 3))
    max(0, 1 − m)
    """
    return t.Apply("max", tuple(map(as_term, terms)))


def minimum(*terms: Operand) -> Term:
    """The smallest of the terms, entry by entry.

    Examples
    --------
    >>> from derivations.engine import minimum, scalar
    >>> minimum(scalar("alpha"), scalar("C"))
    min(α, C)
    """
    return t.Apply("min", tuple(map(as_term, terms)))


def inverse(A: Operand) -> Term:
    """The inverse of a square matrix.

    Examples
    --------
    >>> from derivations.engine import Eq, check_claim, identity, inverse, matrix
    >>> A = matrix("A", 3, 3)
    >>> print(check_claim(Eq(A @ inverse(A), identity(3))).verdict)
    proved
    """
    return t.Inverse(as_term(A))


def det(A: Operand) -> Term:
    """The determinant of a square matrix.

    Examples
    --------
    >>> from derivations.engine import derive, det, log, matrix
    >>> A = matrix("A", 3, 3)
    >>> derive(log(det(A)), A).result
    A⁻ᵀ
    """
    return t.Determinant(as_term(A))


def trace(A: Operand) -> Term:
    """The sum of a square matrix's diagonal.

    Examples
    --------
    >>> from derivations.engine import Eq, check_claim, matrix, trace
    >>> A, B = matrix("A", 2, 3), matrix("B", 3, 2)
    >>> print(check_claim(Eq(trace(A @ B), trace(B @ A))).verdict)
    proved
    """
    return t.Trace(as_term(A))


def diag(x: Operand) -> Term:
    """The diagonal matrix of a vector, or the diagonal of a square matrix as a vector.

    Examples
    --------
    >>> from derivations.engine import diag, matrix, vector
    >>> diag(vector("w", 3)).shape, diag(matrix("A", 3, 3)).shape
    ((3, 3), (3, 1))
    """
    return t.Diagonal(as_term(x))


def identity(size: Operand) -> Term:
    """The identity matrix with `size` rows.

    Examples
    --------
    >>> from derivations.engine import Eq, check_claim, identity, trace
    >>> print(check_claim(Eq(trace(identity(3)), 3)).verdict)
    proved
    """
    return t.Identity(as_term(size))


def norm(x: Operand, order: Literal[1, 2] = 2) -> Term:
    """The 2-norm or the 1-norm of all the entries. For a matrix, the first is the Frobenius norm.

    Examples
    --------
    >>> from derivations.engine import norm, vector
    >>> w = vector("w", 3)
    >>> norm(w) ** 2 + norm(w, 1)
    ‖w‖² + ‖w‖₁
    """
    return t.Norm(as_term(x), order)


def indicator(condition: t.Condition) -> Term:
    """1 where the condition holds, and 0 elsewhere.

    Examples
    --------
    >>> from derivations.engine import Eq, check_claim, indicator, maximum, scalar
    >>> z = scalar("z")
    >>> print(check_claim(Eq(z * indicator(z > 0), maximum(z, 0))).verdict)
    proved
    """
    return t.Indicator(condition)


def ones(size: Operand) -> Term:
    """The vector whose entries are all 1.

    Examples
    --------
    >>> from derivations.engine import ones, vector
    >>> ones(3).T @ vector("x", 3)
    𝟏ᵀ x
    """
    return t.Ones((as_term(size), ONE))


def table(*rows: Sequence[Operand]) -> Term:
    """A matrix of fixed size, written out row by row.

    Examples
    --------
    >>> from derivations.engine import Eq, check_claim, det, table
    >>> print(check_claim(Eq(det(table([1, 2], [3, 4])), -2)).verdict)
    proved
    """
    return t.Table(tuple(tuple(map(as_term, row)) for row in rows))


def cases(*branches: tuple[Operand, t.Condition], otherwise: Operand) -> Term:
    """The value of the first `(value, condition)` whose condition holds, or else `otherwise`.

    Examples
    --------
    >>> from derivations.engine import Eq, cases, check_claim, scalar
    >>> z = scalar("z")
    >>> print(check_claim(Eq(cases((z, z > 0), otherwise=-z), abs(z))).verdict)
    proved
    """
    return t.Cases(tuple((as_term(value), when) for value, when in branches), as_term(otherwise))


def Eq(left: Operand, right: Operand) -> t.Relation:
    """The condition `left = right`.

    Examples
    --------
    >>> from derivations.engine import Eq, scalar
    >>> Eq(2 * scalar("x"), 1)
    2 x = 1
    """
    return t.Relation("=", as_term(left), as_term(right))


def Ne(left: Operand, right: Operand) -> t.Relation:
    """The condition `left ≠ right`.

    Examples
    --------
    >>> from derivations.engine import Ne, indices
    >>> Ne(*indices("i k", 4))
    i ≠ k
    """
    return t.Relation("≠", as_term(left), as_term(right))
