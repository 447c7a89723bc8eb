"""The report of a failure: what explains it, the input, and both values."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from numerics.testing.calling import ResultError
from numerics.testing.explanations import explanation
from numerics.testing.reference import is_size
from numerics.testing.trials import Judge, Trial

_LONGEST_FORMULA = 300


def failure_message(judge: Judge, failure: Trial, ordinary: Sequence[Trial]) -> str:
    caller = judge.caller
    name = getattr(caller.function, "__name__", "")
    subject = name if name.isidentifier() else "The function"
    if caller.target.is_tuple:
        subject = f"Result {judge.place + 1} of {subject.replace('The ', 'the ')}"
    cause = explanation(judge, failure, ordinary)
    formula = str(judge.reference.term)
    if len(formula) > _LONGEST_FORMULA:
        formula = formula[:_LONGEST_FORMULA] + " …"

    sizes = {str(s): int(value[0, 0]) for s, value in failure.point.items() if is_size(s)}
    given = sizes | caller.arguments(failure.point)
    lines = [
        f"{subject} does not match the formula{': ' + cause if cause else ''}.",
        f"  formula:  {formula}",
        "  smallest failing input found:",
        *(f"    {name} = {_written(np.asarray(value))}" for name, value in given.items()),
    ]
    # Enough digits that the two values look different.
    pair = failure.expected.squeeze(), failure.actual.squeeze()
    digits = next((d for d in (6, 10) if _written(pair[0], d) != _written(pair[1], d)), 17)
    lines.append(f"  the formula gives   {_written(failure.expected, digits)}")
    error = failure.answer.error
    if error and not isinstance(error, ResultError):
        lines.append(f"  the function raises {error!r}")
    elif not error:
        lines.append(f"  the function gives  {_written(failure.actual, digits)}")
    return "\n".join(lines)


def _written(array: np.ndarray, digits: int | None = None) -> str:
    """As a Python list. With no `digits`, as many as are needed to get the same number back."""
    if array.ndim:
        return f"[{', '.join(_written(part, digits) for part in array)}]"
    return str(array).removesuffix(".0") if digits is None else f"{float(array) + 0:.{digits}g}"
