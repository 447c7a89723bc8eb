"""The points at which a claim is evaluated: values of its variables, then of its indices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from derivations.engine.evaluator.arithmetic import Arithmetic, OutOfRangeError
from derivations.engine.evaluator.constraints import feasible_point
from derivations.engine.evaluator.exactness import is_rough
from derivations.engine.evaluator.sampling import Sampler, Style
from derivations.engine.evaluator.values import Evaluation
from derivations.engine.notation.scope import free_indices
from derivations.engine.notation.terms import ForAll, Relation, Variable


def drawn(
    variables: Iterable[Variable],
    facts: Sequence[Relation],
    style: Style,
    seed: int,
    *precisions: Arithmetic,
) -> list[Evaluation]:
    """One point at which the facts hold, at each of the precisions."""
    if any(isinstance(fact, ForAll) for fact in facts):
        style = replace(style, shape=seed)
    start = feasible_point(tuple(facts), style, seed)
    if start is None:
        raise OutOfRangeError("no point was found at which the assumptions hold")
    sampler = Sampler(style, seed)
    point = sampler.extended(start, variables)
    rough = any(map(is_rough, facts))
    return [replace(sampler.evaluation(point, numbers), is_rough=rough) for numbers in precisions]


def allowed(point: Evaluation, claim: Relation, guards: Sequence[Relation]) -> Iterator[Evaluation]:
    """The point, at each value of the claim's indices that the guards allow."""
    indices = dict.fromkeys(index for part in (claim, *guards) for index in free_indices(part))
    return (at for at in point.each(*indices) if all(at(guard)[0, 0] == 1 for guard in guards))
