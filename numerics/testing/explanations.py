"""Say what is wrong with a function, where one cause accounts for all that it returned."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from derivations.engine.notation import terms as t
from numerics.testing.calling import ResultError
from numerics.testing.edits import edits
from numerics.testing.reference import Reference, is_continuous, is_size
from numerics.testing.trials import Judge, Result, Trial

_MOST_EDITS = 1500


def explanation(judge: Judge, failure: Trial, ordinary: Sequence[Trial]) -> str:
    """A clause for the message, or nothing if no single cause fits."""
    if not any(trial.fails for trial in ordinary):
        return _at_an_extreme(judge, failure)
    return _convention(judge, ordinary) or _one_edit(judge, ordinary) or _symptom(failure)


def _convention(judge: Judge, ordinary: Sequence[Trial]) -> str:
    """The code may be right, and called in the wrong way."""
    caller = judge.caller
    other = 1 - caller.first_label
    single = np.dtype(np.float32)
    alternatives = {
        f"it matches if labels count from {other}; if they do, pass first_label={other}": replace(
            judge, caller=replace(caller, first_label=other)
        ),
        "it matches only to the precision of float32, so look for a cast or a small added "
        "constant; if that is meant, pass dtype=np.float32 or a tolerance": replace(
            judge, precision=single
        ),
    }
    for words, alternative in alternatives.items():
        if all(alternative(trial.point).result == Result.AGREES for trial in ordinary):
            return words
    return ""


def _one_edit(judge: Judge, ordinary: Sequence[Trial]) -> str:
    samples = [trial for trial in ordinary if trial.actual.size and np.isfinite(trial.actual).all()]
    if len(samples) < 3 or not any(trial.fails for trial in samples):
        return ""
    # A failing sample comes first, since it rules most edits out at once.
    samples.sort(key=lambda trial: not trial.fails)
    numbers = judge.reference.quick_arithmetic()

    def accounts_for(edited: Reference, trial: Trial) -> bool:
        value = edited.value(trial.point, numbers)
        return value is not None and judge.is_close(trial.actual, value, trial.point)

    for words, edited in islice(edits(judge.reference, samples), _MOST_EDITS):
        if all(accounts_for(edited, trial) for trial in samples):
            return words
    return ""


def _symptom(failure: Trial) -> str:
    if failure.result == Result.WRONG_SHAPE:
        return f"its result has shape {failure.actual.shape}, and not {failure.expected.shape}"
    error = failure.answer.error
    if isinstance(error, ResultError):
        return str(error)
    if isinstance(error, TypeError | AttributeError) and "numpy" in str(error):
        return "it cannot take NumPy arrays; for another kind, pass convert="
    return f"it raises {type(error).__name__}" if error else ""


def _at_an_extreme(judge: Judge, failure: Trial) -> str:
    """The function is right at ordinary points, so what is unusual about this one?"""
    events, place = failure.answer.events, _unusual(judge, failure)
    is_lost = failure.result in (Result.NOT_FINITE, Result.RAISES)
    if "overflow" in events or isinstance(failure.answer.error, OverflowError):
        return f"it overflows{place}"
    if is_lost and "underflow" in events:
        return f"it underflows to 0{place}"
    if is_lost and "divide by zero" in events:
        return f"it divides by 0, or takes the logarithm of 0,{place}".rstrip(",")
    if failure.result == Result.NOT_FINITE:
        return f"it gives {'nan' if np.isnan(failure.actual).any() else 'inf'}{place}"
    if symptom := _symptom(failure):
        return symptom + place
    return (
        f"it is right at ordinary inputs, but not{place or ' here'}; "
        "look for a clip, an added epsilon, a wrong branch or a cancellation"
    )


def _unusual(judge: Judge, failure: Trial) -> str:
    """The argument that is farthest from 1 in scale; failing that, a zero, or the sizes."""
    found = []
    arguments = judge.caller.arguments(failure.point)
    for name, symbol in judge.caller.target.arguments.items():
        if isinstance(symbol, t.Variable) and not is_size(symbol) and not symbol.domain.values:
            array = np.asarray(arguments[name])
            for place, value in np.ndenumerate(array):
                gaps = [abs(float(value))]
                if is_continuous(symbol) and symbol.domain.upper is not None:
                    gaps.append(float(symbol.domain.upper) - float(value))
                oddness = max(
                    abs(np.log10(gap)) if gap else 0.6 * is_continuous(symbol) for gap in gaps
                )
                where = f"[{', '.join(map(str, place))}]" if place else ""
                found.append((oddness, f"{name}{where} = {str(value).removesuffix('.0')}"))
    oddness, words = max(found, default=(0, ""), key=lambda pair: pair[0])
    if oddness < 0.9 and failure.result in (Result.RAISES, Result.WRONG_SHAPE, Result.WRONG_VALUE):
        sizes = (f"{s} = {value[0, 0]}" for s, value in failure.point.items() if is_size(s))
        words = ", ".join(sizes) if failure.result != Result.WRONG_VALUE else ""
    return (
        f" at {words}" if words and (oddness > 0.5 or failure.result != Result.NOT_FINITE) else ""
    )
