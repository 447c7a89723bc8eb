"""Claims about the inverses, and the determinants, of different matrices.

An equation may be multiplied by what is invertible. That alone proves the identities of Sherman and
Morrison, of Woodbury, and the push-through identity. Inside a larger formula they are used as one
lemma, in which C = I + V X⁻¹ U:

    det(X + U V) = det(X) det(C)        (X + U V)⁻¹ = X⁻¹ - X⁻¹ U C⁻¹ V X⁻¹
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from derivations.engine.algebra.matrices import InverseEntry
from derivations.engine.algebra.normalise import normal_form
from derivations.engine.algebra.rewriting import rewrite
from derivations.engine.algebra.subterms import replaced, subterms
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import free, free_indices
from derivations.engine.notation.shapes import UnsupportedError
from derivations.engine.notation.terms import ONE, Relation, Term
from derivations.engine.notation.words import at

_MAX_MULTIPLIERS, _MAX_REWRITINGS = 3, 24


def multiples(term: Term, facts: Sequence[Relation]) -> Iterator[Term]:
    """Terms that are zero only if this one is."""
    units = _invertible(term, facts)[:_MAX_MULTIPLIERS]
    yield from (unit * term for unit in units if unit.is_scalar)
    matrices = [unit for unit in units if not unit.is_scalar]
    # The inverse may be a factor of an assumed equation.
    matrices += [t.Inverse(M) for M in matrices if t.Inverse(M) in subterms(*facts)]
    lefts, rights = ([M for M in matrices if M.shape[0] == size] for size in term.shape)
    yield from (M @ term for M in lefts)
    yield from (term @ M for M in rights)
    yield from (M @ term @ N for M, N in product(lefts, rights))


def reparametrised(term: Term, facts: Sequence[Relation]) -> Iterator[Term]:
    """The term at M x in place of x. Those are the same values, and M cancels in xᵀ M⁻¹ x."""
    inverses = [part for part in subterms(term) if isinstance(part, t.Inverse)]
    variables = [part for part in free(term) if type(part) is t.Variable]
    for x, inverse in product(variables, inverses):
        is_loose = x == t.Variable(x.name, x.shape)
        fits = x.shape[0] == inverse.shape[0] != ONE and not free_indices(inverse)
        if is_loose and fits and not any(x in free(part) for part in (*facts, inverse)):
            other = at(term, x, inverse.operand @ x)
            if InverseEntry.__name__ not in rewrite(normal_form(other)).key:
                yield other


def by_the_lemma(term: Term, facts: Sequence[Relation]) -> Iterator[Term]:
    """The term, with the lemma used on some of its inverses and determinants."""
    units = _invertible(term, facts)
    parts = [part for part in subterms(term) if isinstance(part, t.Inverse | t.Determinant)]
    options = [[part, *_expansions(part, units)] for part in parts]
    for choice in islice(product(*options), 1, _MAX_REWRITINGS):
        yield replaced(term, dict(zip(parts, choice, strict=True)))


def _invertible(term: Term, facts: Sequence[Relation]) -> list[Term]:
    """Matrices and scalars that have an inverse wherever the term is defined, the largest first."""
    found = []
    for fact in facts:
        if type(fact) is Relation and fact.kind in "<>≠" and (fact.left - fact.right).is_scalar:
            found.append(fact.left - fact.right)
            if isinstance(fact.left, t.Determinant) and fact.right == t.ZERO:
                found.append(fact.left.operand)
    for part in subterms(term, *facts):
        if isinstance(part, t.Inverse):
            found.append(part.operand)
        elif (isinstance(part, t.Variable) and part.structure == "definite") or (
            isinstance(part, t.Member) and part.family.structure == "definite"
        ):
            found.append(part)
    usable = (each for each in dict.fromkeys(found) if set(free_indices(each)) <= set(free(term)))
    return sorted(usable, key=lambda each: -len(walk(each)))


def _expansions(part: t.Inverse | t.Determinant, units: list[Term]) -> Iterator[Term]:
    matrix = part.operand
    while isinstance(matrix, t.Named):
        matrix = matrix.definition
    if not isinstance(matrix, t.Add) or any(each.is_scalar for each in matrix.terms):
        return
    for place, X in enumerate(matrix.terms):
        if _is_invertible(X, units):
            others = matrix.terms[:place] + matrix.terms[place + 1 :]
            scale, factors = _as_product(t.Add(others) if others[1:] else others[0])
            for cut in range(1, len(factors) + 1):
                U, V = _joined(factors[:cut]), _joined(factors[cut:] or [t.Identity(X.shape[0])])
                inverse = t.Inverse(X)
                C = t.Identity(V.shape[0]) + scale * (V @ inverse @ U)
                if isinstance(part, t.Determinant):
                    yield t.Determinant(X) * t.Determinant(C)
                else:
                    yield inverse - scale * (inverse @ U @ t.Inverse(C) @ V @ inverse)


def _is_invertible(matrix: Term, units: list[Term]) -> bool:
    scale, factors = _as_product(matrix)
    with suppress(UnsupportedError):
        return normal_form(scale).bounds.is_nonzero and all(
            factor in units or isinstance(factor, t.Identity | t.Inverse) for factor in factors
        )
    return False


def _as_product(term: Term) -> tuple[Term, list[Term]]:
    """A scalar and matrices whose product is the term."""
    match term:
        case t.Negation(operand):
            scale, factors = _as_product(operand)
            return -scale, factors
        case t.Quotient(above, below) if below.is_scalar:
            scale, factors = _as_product(above)
            return scale / below, factors
        case t.Multiply(parts) if sum(not part.is_scalar for part in parts) == 1:
            scale, factors = _as_product(next(part for part in parts if not part.is_scalar))
            return t.Multiply((scale, *(part for part in parts if part.is_scalar))), factors
        case t.MatrixProduct(left, right):
            (a, before), (b, after) = _as_product(left), _as_product(right)
            return a * b, before + after
    return ONE, [term]


def _joined(factors: list[Term]) -> Term:
    return factors[0] if len(factors) == 1 else _joined(factors[:-1]) @ factors[-1]
