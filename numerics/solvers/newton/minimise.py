"""The iteration: Newton steps, with each Hessian kept for as long as that is the cheaper way."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from numerics.solvers.newton.curvature import Secant
from numerics.solvers.newton.line_search import ROUNDING, search
from numerics.solvers.newton.problem import Array, ConvergenceError, Curvature, Objective, Point

# In an exponential tail, full steps advance by a constant. After this many we look further.
_PREFERRED_FULL_STEPS = 25
_MOST_STEPS = 20_000
_MOST_STALLS = 5
_NEARLY = 1
# What is accepted when rounding puts the tolerance out of reach.
_STALLED_DECREASE, _STALLED_MOVEMENT = 1e-10, 1e-12


@dataclass(frozen=True)
class Goal:
    """A step is the last if it lowers the objective, and moves, by at most these shares.

    With `confirm`, it must also come from the best Hessian that the objective has.
    """

    decrease: float
    movement: float = math.inf
    confirm: bool = False
    precise: bool = True


@dataclass(frozen=True)
class Proposal:
    """A step, the decrease that it promises, and how many times too large that is to stop."""

    step: Array
    decrease: float
    excess: float


@dataclass(frozen=True)
class Iterate:
    """Where a step led, how it was chosen, and how many Hessians have been formed so far."""

    x: Array
    value: float
    proposal: Proposal
    curvature: Curvature
    hessians: int
    converged: bool


def minimise(objective: Objective, point: Point, goal: Goal) -> Iterator[Iterate]:
    """Yield each iterate. The last has converged, or else `ConvergenceError` is raised."""
    last = len(objective.costs) - 1
    level, hessians, stalls = -1, 0, 0
    model: Secant | None = None
    before = Proposal(point.x, math.inf, math.inf)
    for _ in range(_MOST_STEPS):
        price = objective.costs[min(level + 1, last)]
        if model and price and not stalls:
            proposal = _propose(objective, point, model, goal)
            unconfirmed = goal.confirm and proposal.excess <= 1
            if unconfirmed or _worth_replacing(model, price, before.excess, proposal.excess):
                model, level = None, last if unconfirmed else level
        else:
            model = None
        if model is None:
            level, model = _next_model(objective, point, min(level + 1, last))
            proposal, hessians = _propose(objective, point, model, goal), hessians + 1
        if goal.precise and (stalls or proposal.excess <= _NEARLY) and objective.sharpen():
            point, stalls = objective.evaluate(point.x), 0
            proposal = _propose(objective, point, model, goal)
        settled = proposal.excess <= 1 and (level == last or not goal.confirm)
        if settled or (stalls and level == last and _is_rounding(objective, point, proposal)):
            x, value = point.x + proposal.step, point.value - proposal.decrease
            yield Iterate(x, value, proposal, model.curvature, hessians, converged=True)
            return
        after = search(
            objective, point, proposal.step, prefer_full=hessians <= _PREFERRED_FULL_STEPS
        )
        yield Iterate(after.x, after.value, proposal, model.curvature, hessians, converged=False)
        fell = point.value - after.value > ROUNDING * abs(point.value)
        closer = after is not point and proposal.decrease < 0.9 * before.decrease
        stalls = 0 if fell or closer else stalls + 1
        if stalls > _MOST_STALLS + last:
            raise ConvergenceError("Newton's method stalled short of a minimum.")
        model.learn(point, after)
        point, before = after, proposal
    raise ConvergenceError(f"Newton's method had not converged after {_MOST_STEPS} steps.")


def _next_model(objective: Objective, point: Point, lowest: int) -> tuple[int, Secant]:
    for level in range(lowest, len(objective.costs)):
        if curvature := objective.curvature(point, level):
            return level, Secant(curvature)
    raise ConvergenceError("The curvature overflowed.")


def _propose(objective: Objective, point: Point, model: Secant, goal: Goal) -> Proposal:
    step = -model.solve(point.gradient)
    decrease = -float(np.vdot(point.gradient, step)) / 2
    if not math.isfinite(decrease):
        raise ConvergenceError("The Newton step overflowed.")
    excess = model.curvature.slack * decrease / max(goal.decrease * abs(point.value), math.ulp(0))
    if excess <= 1 and goal.movement < math.inf:
        # A coefficient that few rows depend on can be far out while the objective looks done.
        movement = objective.movement(point.x, step, model.curvature.exact) / goal.movement
        excess = max(excess, movement * movement)
    return Proposal(step, decrease, excess)


def _worth_replacing(model: Secant, price: float, excess_before: float, excess: float) -> bool:
    """Whether, at the present rate, finishing with this model costs more than a better one."""
    # One slow step says little, so a dear Hessian waits until part of its price has been spent.
    if excess <= 1 or model.steps < price / 4:
        return False
    gain = math.log(max(excess_before / excess, 1))
    return not math.log(excess) < gain * (price + 3)


def _is_rounding(objective: Objective, point: Point, proposal: Proposal) -> bool:
    return (
        proposal.decrease <= _STALLED_DECREASE * abs(point.value)
        or objective.movement(point.x, proposal.step, True) <= _STALLED_MOVEMENT
    )
