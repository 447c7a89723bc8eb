"""Other ways to write a claim's integrals, of the same value, in which more may cancel."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from derivations.engine.algebra.subterms import replaced, subterms
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.meanings import at, drawn_from
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free
from derivations.engine.notation.terms import Relation, Term

_MAX_COVARIANCES = 6


def readings(claim: Relation) -> Iterator[Relation]:
    """Claims that say the same as this one."""
    if (ordered := _in_the_authors_order(claim)) != claim:
        yield ordered
    for whole in subterms(claim):
        if isinstance(whole, m.Integral) and not whole.variable.is_scalar:
            for covariance in islice(_covariances(whole), _MAX_COVARIANCES):
                yield replaced(claim, {whole: _under_a_normal_law(whole, covariance)})


def _in_the_authors_order(claim: Relation) -> Relation:
    """One mean over several draws may take them in any order: so as the claim's nested means do."""
    means = [node for node in walk(claim) if isinstance(node, m.Expectation | m.Covariance)]
    partial = (mean for mean in means if any(isinstance(x, m.Random) for x in free(mean)))
    inner = {draw for mean in partial for draw in mean.over}

    def is_late(draw: m.Random) -> bool:
        return not inner.isdisjoint(free(draw))  # which a draw inherits from its parameters

    def ordered(node: Any) -> Any:
        node = node.map_children(ordered)
        if isinstance(node, m.Expectation | m.Covariance):
            return replace(node, over=tuple(sorted(node.over, key=is_late)))
        return node

    return ordered(claim) if inner else claim


def _covariances(whole: m.Integral) -> Iterator[Term]:
    """Definite matrices that the exponent of a Gaussian integral may hold."""
    size, outside = whole.variable.shape[0], set(free(whole))
    parts = [part for part in walk(whole.body) if outside.issuperset(free(part))]
    for part in parts:
        match part:
            case t.Family():
                pass
            case t.Variable(structure="definite") | t.Member(t.Family(structure="definite")):
                yield from (part, t.Inverse(part)) if part.shape[0] == size else ()
    yield from (t.Identity(size), t.Identity(size) / 2)


def _under_a_normal_law(whole: m.Integral, covariance: Term) -> Term:
    """∫ f = E[f(z) / p(z)], for z drawn from a density p that is nowhere 0."""
    law = m.Normal(t.ZERO, covariance)
    z = drawn_from(law, whole)
    return m.Expectation(at(whole.body, {whole.variable: z}) / m.Likelihood(law, z), (z,))
