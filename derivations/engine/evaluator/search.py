"""Look for a point at which a claim fails, and then for a small one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import cycle, islice

import numpy as np

from derivations.engine.evaluator.arithmetic import SIGNS_ALLOWED, OutOfRangeError, Real, arithmetic
from derivations.engine.evaluator.constraints import feasible_point
from derivations.engine.evaluator.sampling import Sampler, Style, variables_of
from derivations.engine.evaluator.values import Evaluation, derivative_order
from derivations.engine.limits import LimitError, time_limit
from derivations.engine.notation.claims import split_assumptions
from derivations.engine.notation.domains import SIZE
from derivations.engine.notation.scope import free_indices
from derivations.engine.notation.terms import Relation
from derivations.engine.printing.names import in_unicode
from derivations.engine.verdicts import Counterexample

_TOLERANCE = 1e-45
# Sizes differ from one another, so that a transpose or a swapped index cannot hide.
_SIZES = [(3, 2, 4), (2, 3, 4), (4, 3, 2), (2, 4, 3), (1, 2, 3), (3, 1, 2), (2, 2, 2)]
_SPREADS = [Fraction(spread) for spread in (2, 2, 0, 12, 1, 40)]
_SMALL_SIZES = [(1,), (2, 1), (1, 2), (2,), (3, 2), (2, 3)]


@dataclass
class Findings:
    """At how many points the claim held, and where it failed, if it did."""

    agreements: int = 0
    counterexample: Counterexample | None = None
    obstacle: str = ""  # why the last point that was skipped could not be used


def search(claim: Relation, assumptions: Sequence[Relation] = (), *, points: int) -> Findings:
    """Evaluate the claim until it has held at so many points, or has failed at one."""
    findings = Findings()
    styles = map(Style, cycle(_SIZES), cycle(_SPREADS))
    try:
        _try(claim, assumptions, islice(styles, 3 * points + 20), findings, points)
    except LimitError as error:
        findings.obstacle = str(error)
    if findings.counterexample:
        small = (Style(sizes, Fraction(0)) for sizes in _SMALL_SIZES for _ in range(6))
        with suppress(LimitError), time_limit(0.5):
            _try(claim, assumptions, small, findings, np.inf)
    return findings


def _try(
    claim: Relation,
    assumptions: Sequence[Relation],
    styles: Iterable[Style],
    findings: Findings,
    enough: float,
) -> None:
    guards, facts = split_assumptions(assumptions)
    order = derivative_order(claim)
    for seed, style in enumerate(styles):
        try:
            point = feasible_point(tuple(facts), style, seed)
            if point is None:
                findings.obstacle = "no point was found at which the assumptions hold"
                continue
            sampler = Sampler(style, seed)
            point = sampler.extended(point, variables_of(claim, *guards))
            rough, fine = (
                sampler.evaluation(point, arithmetic(order, effort)) for effort in (1, 4)
            )
            results = list(_results(claim, guards, rough, fine))
        except OutOfRangeError as error:
            findings.obstacle = str(error)
            continue
        if failure := next((r for r in results if isinstance(r, Counterexample)), None):
            findings.counterexample = failure
            return
        if not any(results):
            findings.obstacle = "a side is undefined at every point that was tried"
        findings.agreements += any(results)
        if findings.agreements >= enough:
            return


def _results(
    claim: Relation, guards: list[Relation], rough: Evaluation, fine: Evaluation
) -> Iterator[Counterexample | bool]:
    """For each value of the indices: a counterexample, True if it holds, False if undefined."""
    indices = list(
        dict.fromkeys(index for part in (claim, *guards) for index in free_indices(part))
    )
    for at, precisely in zip(rough.each(*indices), fine.each(*indices), strict=True):
        if any(at(guard)[0, 0] != 1 for guard in guards):
            continue
        left, right = np.broadcast_arrays(at(claim.left), at(claim.right))
        if any(gap != gap for gap in (left - right).flat):
            yield False
            continue
        wrong = [p for p in np.ndindex(left.shape) if _fails(claim.kind, left[p], right[p])]
        if not wrong:
            yield True
            continue
        # A real gap is the same with four times the digits; rounding and truncation are not.
        gap = (left - right)[wrong[0]]
        again = (precisely(claim.left) - precisely(claim.right))[wrong[0]]
        if abs(again - gap) <= 1e-9 * abs(gap) + at.arithmetic.rounding * (gap == again):
            yield _counterexample(at, left, right)
            return
        yield claim.kind in "=≤≥" and abs(again) < _TOLERANCE


def _fails(kind: str, left: Real, right: Real) -> bool:
    gap = left - right
    if kind in "<>≠":
        # A gap too small to see does not show that a strict inequality fails.
        exactly_equal = gap == 0 and (left == 0 or abs(left) > _TOLERANCE)
        return exactly_equal or (abs(gap) > _TOLERANCE and _sign(gap) not in SIGNS_ALLOWED[kind])
    is_visible = abs(gap) > _TOLERANCE * max(1, abs(left), abs(right))
    return is_visible and _sign(gap) not in SIGNS_ALLOWED[kind]


def _sign(value: Real) -> int:
    return 1 if value > 0 else -1


def _counterexample(at: Evaluation, left: np.ndarray, right: np.ndarray) -> Counterexample:
    # Enough digits that the two sides look different.
    digits = next((d for d in (5, 10, 20, 50) if _written(left, d) != _written(right, d)), 5)
    sizes_first = sorted(at.variables, key=lambda variable: variable.domain != SIZE)
    values = {repr(variable): _written(at(variable), 5) for variable in sizes_first}
    values.update((repr(index), str(value)) for index, value in at.indices.items())
    values.update((in_unicode(name), text) for name, text in at.stand_ins.described.items())
    return Counterexample(values, _written(left, digits), _written(right, digits))


def _written(matrix: np.ndarray, digits: int) -> str:
    context = arithmetic(0, 1).context

    def number(value: Real) -> str:
        return context.nstr(value * (abs(value) > _TOLERANCE), digits).removesuffix(".0")

    rows = [", ".join(map(number, row)) for row in matrix]
    if matrix.shape[1] == 1:
        return rows[0] if len(rows) == 1 else f"[{', '.join(rows)}]"
    return "[" + ", ".join(f"[{row}]" for row in rows) + "]"
