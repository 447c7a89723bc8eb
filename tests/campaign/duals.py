"""The tangents that duals are made from, with a slip in them or with their slopes out of range."""

from derivations.engine import Eq, exp, log, maximum
from derivations.engine.duality import tangents as rules
from tests.campaign.drawing import a, b, q, r, share
from tests.derivations.engine.mutants import slipped


def dual_bounds(draw):
    u, weight, slope = draw.scalar(0), draw.choice([q, q, r, b]), draw.choice([a, r, share])
    rule, function, arguments = draw.choice(
        [
            (rules.MAXIMUM, maximum(0, u), (0 * u, u)),
            (rules.ABSOLUTE, abs(u), (u,)),
            (rules.SQUARE, u**2, (u,)),
            (rules.SQUARED_HINGE, maximum(0, u) ** 2, (u,)),
            (rules.EXPONENTIAL, exp(u), (u,)),
            (rules.MINUS_LOG, -log(u), (u,)),
            (rules.ENTROPY, u * log(u / q), (u, q)),
            (rules.SOFTPLUS, log(1 + exp(u)), (u,)),
        ]
    )
    line = rule.line(weight, slope, *arguments)
    split = Eq(weight * function, line.value + line.gap)
    claim = draw.choice([split, split, split, weight * function >= line.value, line.gap >= 0])
    claim = draw.choice([claim, draw.choice([changed for _, changed in slipped(claim)] or [claim])])
    return claim, [limit for limit in line.limits if draw.choice([True, False])]
