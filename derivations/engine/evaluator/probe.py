"""A quick first look at a claim, for choosing among many that share most of their parts."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from derivations.engine.evaluator.arithmetic import OutOfRangeError, arithmetic
from derivations.engine.evaluator.comparison import agrees
from derivations.engine.evaluator.points import allowed, drawn
from derivations.engine.evaluator.sampling import Style, variables_of
from derivations.engine.evaluator.values import Evaluation, derivative_order
from derivations.engine.notation.claims import split_assumptions
from derivations.engine.notation.terms import Relation, Variable

_STYLES = [Style(sizes, Fraction(2)) for sizes in [(2, 3), (3, 2), (2,), (3,), (1, 2), (2, 3, 4)]]
_INDEX_VALUES = 4


def seems_to_hold(claim: Relation, assumptions: Sequence[Relation] = ()) -> bool:
    """Whether it holds at the first point where it is defined. This is no verdict either way."""
    guards, facts = split_assumptions(assumptions)
    variables = tuple(variables_of(claim, *guards))
    for seed in range(len(_STYLES)):
        with suppress(OutOfRangeError):
            point = _point(variables, tuple(facts), derivative_order(claim), seed)
            places = islice(allowed(point, claim, guards), _INDEX_VALUES)
            results = (agrees(claim, at) for at in places)
            if answers := [result for result in results if result is not None]:
                return all(answers)
    return False


@lru_cache(maxsize=32)
def _point(
    variables: tuple[Variable, ...], facts: tuple[Relation, ...], order: int, seed: int
) -> Evaluation:
    """Kept, with the values found at it, since the next claim will need most of them again."""
    return drawn(variables, facts, _STYLES[seed], seed, arithmetic(order, 1))[0]
