"""Values at which to try an assumption that is made for all values."""

from __future__ import annotations

import random
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product

import numpy as np

from derivations.engine.evaluator.sampling import Sampler, Style
from derivations.engine.evaluator.values import Evaluation
from derivations.engine.notation.domains import REAL, SIZE
from derivations.engine.notation.terms import ForAll, Variable

_SPREADS = [Fraction(spread) for spread in (2, 2, 2, 0, Fraction(1, 10), 12)]
_MAX_OWN_VALUES = 300


def samples(fact: ForAll, at: Evaluation, count: int = 3) -> Iterator[Evaluation]:
    """The point, at so many values of the fact's variables, and with them one entry apart."""
    sizes = {v: np.array([[Fraction(at.whole(v))]]) for v in at.variables if v.domain == SIZE}
    for seed in range(count):
        sampler = Sampler(Style((2,), _SPREADS[seed % len(_SPREADS)]), seed)
        drawn = {variable: sampler.value(variable, sizes) for variable in fact.variables}
        values = sampler.evaluation(drawn, at.arithmetic).variables
        yield at.with_values(values)
    # A quadratic's extreme curvatures lie along the axes, which chance would miss.
    arrays = [v for v in fact.variables if v == Variable(v.name, v.shape) and not v.is_scalar]
    for variable in arrays[:1]:
        zeros = {other: values[other] * 0 for other in arrays}
        for unit in np.eye(values[variable].size, dtype=int):
            step = zeros[variable] + unit.reshape(values[variable].shape)
            yield at.with_values({**values, **zeros, variable: step})


def own_values(fact: ForAll, at: Evaluation) -> Iterator[Evaluation]:
    """The point, with the fact's variables at the values that have been computed there."""
    known = [value for value in at.known.values() if isinstance(value, np.ndarray)]
    distinct = list({(value.shape, *value.flat): value for value in known}.values())
    choices = [[value for value in distinct if _fits(v, value, at)] for v in fact.variables]
    combinations = list(islice(product(*choices), 20 * _MAX_OWN_VALUES))
    for values in random.Random(0).sample(combinations, min(len(combinations), _MAX_OWN_VALUES)):
        yield at.with_values(dict(zip(fact.variables, values, strict=True)))


def _fits(variable: Variable, value: np.ndarray, at: Evaluation) -> bool:
    if value.shape != at.dimensions(variable.shape) or variable.structure != "general":
        return False
    domain = variable.domain
    return all(x == x and (domain == REAL or Fraction(str(x)) in domain) for x in value.flat)
