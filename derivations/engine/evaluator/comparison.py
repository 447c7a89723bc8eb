"""Compare the two sides of a claim at one point."""

from __future__ import annotations

import numpy as np

from derivations.engine.evaluator.arithmetic import SIGNS_ALLOWED, Matrix, Real, arithmetic
from derivations.engine.evaluator.exactness import ROUGH_TOLERANCE, is_rough
from derivations.engine.evaluator.values import Evaluation
from derivations.engine.notation.domains import SIZE
from derivations.engine.notation.terms import Relation
from derivations.engine.printing.names import in_unicode
from derivations.engine.verdicts import Counterexample

_TOLERANCE = 1e-50


def compare(claim: Relation, at: Evaluation, precisely: Evaluation) -> Counterexample | bool:
    """A counterexample; or True if the claim holds here, and False if that cannot be told."""
    left, right = np.broadcast_arrays(at(claim.left), at(claim.right))
    if any(gap != gap for gap in (left - right).flat):
        return False
    if at.is_rough or is_rough(claim):
        return _compare_roughly(claim, at, precisely)
    place = next((p for p in np.ndindex(left.shape) if _fails(claim.kind, left[p], right[p])), None)
    if place is None:
        return True
    # A real gap is the same with four times the digits; rounding and truncation are not.
    gap, again = (left - right)[place], (precisely(claim.left) - precisely(claim.right))[place]
    if abs(again - gap) <= 1e-9 * abs(gap):
        return _counterexample(at, left, right)
    return claim.kind in "=≤≥" and abs(again) < _TOLERANCE


def agrees(claim: Relation, at: Evaluation) -> bool | None:
    """Whether the claim holds here at these digits alone; None if a side is undefined."""
    left, right = np.broadcast_arrays(at(claim.left), at(claim.right))
    if any(gap != gap for gap in (left - right).flat):
        return None
    tolerance = ROUGH_TOLERANCE if at.is_rough or is_rough(claim) else _TOLERANCE
    pairs = zip(left.flat, right.flat, strict=True)
    return not any(_fails(claim.kind, *pair, tolerance) for pair in pairs)


def _compare_roughly(claim: Relation, at: Evaluation, again: Evaluation) -> Counterexample | bool:
    """A gap counts only if it is far above the error of quadrature, and other nodes give it too."""
    if agrees(claim, at):
        return True
    left, right = np.broadcast_arrays(at(claim.left), at(claim.right))
    for a, b, other in zip(
        left.flat, right.flat, (again(claim.left) - again(claim.right)).flat, strict=True
    ):
        is_wide = abs(a - b) > 100 * ROUGH_TOLERANCE * max(1, abs(a), abs(b))
        if is_wide and _fails(claim.kind, a, b) and abs(other - (a - b)) <= 1e-4 * abs(a - b):
            return _counterexample(at, left, right, floor=1e-8)
    return False


def _fails(kind: str, left: Real, right: Real, tolerance: float = _TOLERANCE) -> bool:
    gap = left - right
    if abs(gap) > tolerance * max(1, abs(left), abs(right)):
        return (1 if gap > 0 else -1) not in SIGNS_ALLOWED[kind]
    # A gap too small to see does not show that a strict inequality fails; an exact tie does.
    return gap == 0 and 0 not in SIGNS_ALLOWED[kind]


def _counterexample(
    at: Evaluation, left: Matrix, right: Matrix, floor: float = 0
) -> Counterexample:
    left, right = (side * (abs(side) >= floor) for side in (left, right))
    # Enough digits that the two sides look different.
    digits = next((d for d in (5, 10, 20, 55) if _written(left, d) != _written(right, d)), 5)
    sizes_first = sorted(at.variables, key=lambda variable: variable.domain != SIZE)
    values = {repr(variable): _written(at(variable), 5) for variable in sizes_first}
    values.update((repr(index), str(value)) for index, value in at.indices.items())
    values.update((in_unicode(name), text) for name, text in at.stand_ins.described.items())
    return Counterexample(values, _written(left, digits), _written(right, digits))


def _written(matrix: Matrix, digits: int) -> str:
    if matrix.ndim == 3:
        return "[" + ", ".join(_written(member, digits) for member in matrix) + "]"
    context = arithmetic(0, 1).context

    def number(value: Real) -> str:
        return context.nstr(value * (abs(value) > _TOLERANCE), digits).removesuffix(".0")

    rows = [", ".join(map(number, row)) for row in matrix]
    if matrix.shape[1] == 1:
        return rows[0] if len(rows) == 1 else f"[{', '.join(rows)}]"
    return "[" + ", ".join(f"[{row}]" for row in rows) + "]"
