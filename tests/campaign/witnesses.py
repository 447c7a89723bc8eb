"""Keep the claims that are false, each with a point that shows it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import islice

import numpy as np

from derivations.engine.evaluator.arithmetic import OutOfRangeError, arithmetic
from derivations.engine.evaluator.comparison import agrees, compare
from derivations.engine.evaluator.points import allowed, drawn
from derivations.engine.evaluator.sampling import Style, variables_of
from derivations.engine.evaluator.universal import samples
from derivations.engine.evaluator.values import derivative_order
from derivations.engine.limits import LimitError
from derivations.engine.notation.claims import check_claim_shapes
from derivations.engine.notation.shapes import ShapeError, UnsupportedError
from derivations.engine.notation.terms import ForAll
from derivations.engine.verdicts import Counterexample
from tests.campaign.drawing import VARIABLES, Draw

ZERO, ONE = Fraction(0), Fraction(1)
GENERAL = Style((3, 2), Fraction(2))
STYLES = [
    Style((1,), ZERO, (ZERO,)),
    Style((2,), ZERO, (ZERO, ONE), is_flat=True),
    Style((2,), ZERO, (ZERO, ONE)),
    Style((1, 2), ZERO),
    Style((2,), ZERO),
]
POINTS_OF_EACH_STYLE = 40
MOST_REPEATS = 1000  # in a row, after which a family has no more to give


@dataclass(frozen=True)
class FalseClaim:
    claim: object
    assumptions: tuple
    witness: Counterexample
    is_degenerate: bool  # it does not fail at a point in general position


def false_claims(family, seed):
    """The family's false claims, each once. The same seed gives the same ones."""
    draw = Draw(f"{family.__name__} {seed}")
    seen, repeats = set(), 0
    while repeats < MOST_REPEATS:
        made = family(draw)
        claim, assumptions = made if isinstance(made, tuple) else (made, ())
        repeats = repeats + 1 if (claim, *assumptions) in seen else 0
        if repeats:
            continue
        seen.add((claim, *assumptions))
        with suppress(ShapeError, UnsupportedError):
            check_claim_shapes(claim, assumptions)
            number = draw.randrange(POINTS_OF_EACH_STYLE)
            for style in GENERAL, *STYLES:
                if witness := _witness(claim, assumptions, style, number):
                    yield FalseClaim(claim, tuple(assumptions), witness, style != GENERAL)
                    break


def _witness(claim, assumptions, style, number):
    order = max(map(derivative_order, (claim, *assumptions)))
    if any(isinstance(fact, ForAll) for fact in assumptions):
        style = replace(style, shape=0)  # a quadratic, of which such an assumption can hold
    own = tuple(x for x in variables_of(claim, *assumptions) if x not in VARIABLES)
    rough, fine = (point.with_values({}) for point in _points(own, style, number, order))
    with suppress(OutOfRangeError, LimitError), np.errstate(invalid="ignore"):
        if all(_holds(fact, rough) and _holds(fact, fine) for fact in assumptions):
            for at in islice(allowed(rough, claim, ()), 4):
                found = compare(claim, at, fine.with_indices(at.indices))
                if isinstance(found, Counterexample):
                    return found
    return None


def _holds(fact, point):
    points = samples(fact, point) if isinstance(fact, ForAll) else [point]
    return all(agrees(fact, at) for each in points for at in allowed(each, fact, ()))


@cache
def _points(own, style, number, order):
    return drawn([*VARIABLES, *own], (), style, number, arithmetic(order, 1), arithmetic(order, 4))
