"""`derive`: a derivative, with the proved steps that lead to it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any

from derivations.engine.algebra.prover import prove
from derivations.engine.calculus import functions
from derivations.engine.calculus.lines import Lines
from derivations.engine.calculus.reasons import reason
from derivations.engine.calculus.rules import is_fixed
from derivations.engine.calculus.subscripts import has_indexed_part
from derivations.engine.calculus.sweep import Moment
from derivations.engine.derivation import Derivation
from derivations.engine.limits import LimitError, time_limit
from derivations.engine.notation import measures as m
from derivations.engine.notation import terms as t
from derivations.engine.notation.nodes import walk
from derivations.engine.notation.scope import substitute
from derivations.engine.notation.shapes import (
    ShapeError,
    UnsupportedError,
    check_shapes,
    describe,
    differentiated,
)
from derivations.engine.notation.terms import ONE, Operand, Relation, Term, as_term
from derivations.engine.notation.words import Eq, Ne, diff
from derivations.engine.printing import text
from derivations.engine.steps import Step, equals
from derivations.engine.verdicts import Verdict

MOST_LINES_ON_THE_WAY = 3
SECONDS_TO_FIND = 10.0
SECONDS_TO_PROVE_A_STEP = 2.0
_COLLECT = "collect the terms"


class DerivativeError(ValueError):
    """`derive` cannot write a derivative, or cannot prove what it found. It is a `ValueError`.

    Examples
    --------
    >>> from derivations.engine import DerivativeError, derive, matrix, norm
    >>> W = matrix("W", 2, 3)
    >>> try:
    ...     derive(norm(W) ** 2, W, W)
    ... except DerivativeError as error:
    ...     print(error)
    cannot derive ∇²_W ‖W‖_F²: it has more than two subscripts, since ...
    """


def derive(
    term: Operand,
    *by: Operand,
    assuming: Iterable[Relation] = (),
    names: Iterable[Term] = (),
    title: str = "",
) -> Derivation:
    """The derivative of `term` by each of `by` in turn, as a `Derivation` whose steps are proved.

    Its `result` holds no derivative. It is in matrix form where there is one, and keeps the names
    that the term uses.

    Parameters
    ----------
    by
        Whatever `diff` takes, or a member of a family. Two give a Hessian, or a mixed derivative.
        A matrix's entries move one at a time, even if it is declared symmetric, so the gradient
        of `log(det(S))` is S⁻¹.
    assuming
        Assumptions. An equation's left side is replaced by its right where that is shorter.
    names
        Names that the result may use, besides those in the term.
    title
        The chain's title.

    Examples
    --------
    >>> from derivations.engine import derive, matrix, norm, sizes, vector
    >>> n, p = sizes("n p")
    >>> X, y, w = matrix("X", n, p), vector("y", n), vector("w", p)
    >>> derive(norm(X @ w - y) ** 2, w).result
    2 Xᵀ (X w − y)
    >>> derive(norm(X @ w - y) ** 2, w, w).result
    2 Xᵀ X
    """
    start: Any = diff(term, *map(as_term, by))
    facts, known = tuple(assuming), tuple(map(as_term, names))
    if not by:
        raise TypeError("say what to differentiate by, as in derive(L, w) or derive(L, w, w)")
    if not all(isinstance(fact, Relation) for fact in facts):
        raise TypeError("write an assumption as Eq(a, b) or a >= b, not a == b")
    with _refusing(start):
        _check(start, *facts, *known)
        steps = list(_steps(start, known, facts))
    proved = _provable(start, steps, facts)
    if not proved and (needed := _side_conditions(start)):
        facts += needed
        proved = _provable(start, steps, facts)
    found = Derivation(title or _title(start), start, *proved or [_joined(steps)], assuming=facts)
    for claim, outcome in zip(found.claims, found.outcomes, strict=True):
        if outcome.verdict != Verdict.PROVED:
            raise DerivativeError(f"cannot prove {claim} ({outcome})")
    return found


def without_derivatives(term: Term, given: Collection[Term] = ()) -> Term:
    """The term, with the proved result of `derive` in the place of each derivative.

    The parts that are `given` stay as they are, and a result may use the names among them.
    """
    names = [part for part in given if isinstance(part, t.Named)]

    @cache
    def taken(node: Any) -> Any:
        if node in given or _is_undefined(node):
            return node
        if isinstance(node, t.Derivative):
            return derive(node.operand, node.by, names=names).result
        return node.map_children(taken)

    return taken(term) if any(isinstance(node, t.Derivative) for node in walk(term)) else term


@contextmanager
def _refusing(start: Term) -> Iterator[None]:
    try:
        with time_limit(SECONDS_TO_FIND):
            yield
    except (ShapeError, UnsupportedError, LimitError) as error:
        raise DerivativeError(f"cannot derive {start}: {error}") from None
    except RecursionError:
        raise DerivativeError("cannot derive a formula that is nested so deeply") from None


def _check(*terms: Term) -> None:
    for node in walk(*terms):
        if isinstance(node, t.Derivative):
            check_shapes(node.operand, node.by)
            sides = (node.operand, node.by)
            if not any(s.is_scalar for s in sides) and any(ONE not in s.shape for s in sides):
                raise UnsupportedError(
                    f"it has more than two subscripts, since {' and '.join(map(describe, sides))}; "
                    "take an entry or a row of the matrix"
                )
    check_shapes(*terms)


def _steps(start: t.Derivative, names: Sequence[Term], facts: Sequence[Relation]) -> Iterator[Step]:
    operand, earlier = _inner_derivatives_taken(start, names, facts)
    if earlier:
        yield equals(t.Derivative(operand, start.by), f"the inner derivative: {reason(earlier)}")
    lines = Lines(operand, start.by, [start.operand, *names], facts)
    moments = lines.moments
    for at, moment in reversed(list(enumerate(moments[:-1]))):
        if known := lines.shortcut(moment, names):
            part, name = map(text, known)
            yield equals(lines.line(moment), f"the chain rule: the gradient by {part} is {name}")
            moments = moments[at + 1 :]
            break
    on_the_way = len(moments) - 1
    shown = min(on_the_way, MOST_LINES_ON_THE_WAY - bool(earlier))
    has_lines = len(lines.moments) > 1
    ends = [0, *(on_the_way * line // shown for line in range(1, shown + 1))]
    for first, last in pairwise(ends):
        yield equals(lines.line(moments[last - 1]), reason(moments[first:last]))
    linear = f"{'the rest' if has_lines else 'it'} is linear in {text(start.by)}"
    if not moments[-1].factors:
        linear = f"it does not depend on {text(start.by)}"
    closing = reason(moments[ends[-1] :], linear)
    line = lines.result if has_indexed_part(lines.untidied) else lines.untidied
    if has_lines and lines.is_by_entries(lines.moments[-2]) and not has_indexed_part(line):
        closing += "; gather the entries"
    yield equals(line, closing + f"; {_COLLECT}" * (line != lines.untidied))
    if line != lines.result:
        yield equals(lines.result, _COLLECT)


def _inner_derivatives_taken(
    start: t.Derivative, names: Sequence[Term], facts: Sequence[Relation]
) -> tuple[Term, list[Moment]]:
    """The operand with no derivative in it, and how they were taken.

    It must stay right when one entry of the quantity moves. So it may not rest on the quantity's
    symmetry, on its definition, or on an assumption about it.
    """
    quantity = differentiated(start.by)[0]
    is_plain = isinstance(quantity, t.Variable) and quantity.structure == "general"
    name = text(quantity) if isinstance(quantity, t.Member) else quantity.name
    plain = quantity if is_plain else t.Variable(name, quantity.shape)
    facts = [fact for fact in facts if quantity not in walk(fact)]
    moments: list[Moment] = []

    @cache
    def taken(node: Any) -> Any:
        if _is_undefined(node) or node == quantity:
            return node
        node = node.map_children(taken)
        if not isinstance(node, t.Derivative):
            return node
        node, *known = (substitute(part, {quantity: plain}) for part in (node, *names))
        lines = Lines(node.operand, node.by, known, facts)
        moments.extend(lines.moments)
        return substitute(lines.result, {plain: quantity})

    return taken(start.operand), moments


def _is_undefined(node: Any) -> bool:
    return isinstance(node, t.Function) and functions.is_undefined(node)


def _provable(start: Term, steps: list[Step], facts: Sequence[Relation]) -> list[Step]:
    """The steps, less any line on the way that the prover cannot reach, or none if it fails.

    It cannot differentiate det A, for one, until a later line shows A to be invertible.
    """
    lines = [start, *(step.term for step in steps)]
    ends = [len(steps), *[len(steps) - 1] * (steps[-1].reason == _COLLECT)]

    @cache
    def follows(first: int, last: int) -> bool:
        return prove(Eq(lines[first], lines[last]), facts, seconds=SECONDS_TO_PROVE_A_STEP)

    kept = [0]
    for line in range(1, len(lines)):
        kept += [line] * follows(kept[-1], line)
    for end in ends:
        if end in kept or follows(0, end):
            path = kept[: kept.index(end) + 1] if end in kept else [0, end]
            return [_joined(steps[first:last]) for first, last in pairwise(path)]
    return []


def _joined(steps: Sequence[Step]) -> Step:
    reasons = dict.fromkeys(part for step in steps for part in step.reason.split("; "))
    return equals(steps[-1].term, "; ".join(reasons))


def _side_conditions(start: t.Derivative) -> tuple[Relation, ...]:
    """What the rules for a determinant, a product over an index, and an integral rest on."""
    operand: Any = start
    by: list[Term] = []
    while isinstance(operand, t.Derivative):
        operand, by = operand.operand, [operand.by, *by]
    quantities = [differentiated(part)[0] for part in by]
    moved = {part.family if isinstance(part, t.Member) else part for part in quantities}
    found: list[Relation] = []
    for node in (node for node in walk(operand) if not moved.isdisjoint(walk(node))):
        match node:
            case t.Determinant():
                found.append(Ne(node, 0))
            case t.Reduce("product", factor):
                found.append(Ne(factor, 0))
            case m.Integral() | m.Series() | m.Expectation() if is_fixed(node, moved):
                found.append(Eq(diff(node, *by), replace(node, body=diff(node.body, *by))))
    return tuple(found)


def _title(start: t.Derivative) -> str:
    operand, by = start.operand, start.by
    if isinstance(operand, t.Derivative) and operand.operand.is_scalar:
        if operand.by == by:
            return f"The {'second derivative' if by.is_scalar else 'Hessian'} by {text(by)}"
        return f"The mixed derivative by {text(operand.by)} and {text(by)}"
    kind = "derivative" if by.is_scalar else "gradient" if operand.is_scalar else "Jacobian"
    return f"The {kind} by {text(by)}"
