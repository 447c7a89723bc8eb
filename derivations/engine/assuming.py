"""Assumptions about a function at all points."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derivations.engine.notation import terms as t
from derivations.engine.notation.domains import between
from derivations.engine.notation.scope import fresh_index


def for_all(variables: Sequence[t.Variable], relation: t.Relation) -> t.ForAll:
    """The relation at all values of the variables. As an assumption, it is used at any of them.

    Examples
    --------
    >>> from derivations.engine import check_claim, for_all, scalar, unknown
    >>> u, x = scalar("u"), scalar("x")
    >>> f = unknown("f", [u])
    >>> print(check_claim(f(x + 1) > x, [for_all([u], f(u) >= u)]))
    proved: by an assumption for all values
    """
    if not isinstance(relation, t.Relation):
        raise TypeError("write what holds for all values as Eq(a, b) or a >= b, not a == b")
    if not all(isinstance(variable, t.Variable) for variable in variables):
        raise TypeError("for_all takes a list of variables; an index already means 'for each'")
    inner = relation.variables if isinstance(relation, t.ForAll) else ()
    return t.ForAll(relation.kind, relation.left, relation.right, (*variables, *inner))


def convex(function: t.Function) -> t.ForAll:
    """The assumption that a function of one argument lies below its chords.

    Examples
    --------
    >>> from derivations.engine import check_claim, convex, scalar, unknown
    >>> x = scalar("x")
    >>> f = unknown("f", [x])
    >>> print(check_claim(f(0) <= (f(x) + f(-x)) / 2, [convex(f)]).verdict)
    proved
    """
    if len(function.parameters) != 1:
        raise ValueError(f"{function.name} must take one argument, a scalar, a vector or a matrix")
    u, v = (fresh_index(replace(function.parameters[0], name=name)) for name in "uv")
    share = t.Variable("theta", domain=between(0, 1))
    chord = share * function(u) + (1 - share) * function(v)
    return for_all([u, v, share], function(share * u + (1 - share) * v) <= chord)


def concave(function: t.Function) -> t.ForAll:
    """The assumption that a function of one argument lies above its chords.

    Examples
    --------
    >>> from derivations.engine import check_claim, concave, scalar, unknown
    >>> x = scalar("x")
    >>> f = unknown("f", [x])
    >>> print(check_claim(f(0) >= (f(x) + f(-x)) / 2, [concave(f)]).verdict)
    proved
    """
    return replace(convex(function), kind="≥")
