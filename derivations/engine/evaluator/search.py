"""Look for a point at which a claim fails, and then for a small one."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from derivations.engine.evaluator import styles
from derivations.engine.evaluator.arithmetic import OutOfRangeError, arithmetic
from derivations.engine.evaluator.comparison import agrees, compare
from derivations.engine.evaluator.exactness import is_rough
from derivations.engine.evaluator.points import allowed, drawn
from derivations.engine.evaluator.sampling import Style, variables_of
from derivations.engine.evaluator.universal import own_values, samples
from derivations.engine.evaluator.values import Evaluation, derivative_order
from derivations.engine.limits import LimitError, time_limit
from derivations.engine.notation.claims import split_assumptions
from derivations.engine.notation.scope import free_indices
from derivations.engine.notation.terms import ForAll, Relation
from derivations.engine.verdicts import Counterexample

_INDEX_VALUES_PER_POINT = 4
_SAMPLES_FOR_A_REFUTATION = 30


@dataclass
class Findings:
    """At how many points the claim held, and where it failed, if it did."""

    agreements: int = 0
    counterexample: Counterexample | None = None
    obstacle: str = ""  # why the last point that was skipped could not be used


def search(
    claim: Relation, assumptions: Sequence[Relation] = (), *, points: int, widely: bool = False
) -> Findings:
    """Evaluate the claim until it has held at so many general points, or has failed at one.

    A few degenerate points follow, or, if `widely`, all the special ones.
    """
    trial = _Trial(claim, assumptions, index_values=_INDEX_VALUES_PER_POINT * points)
    findings = trial.findings
    try:
        trial.run(islice(styles.general(), 3 * points + 20), points)
        if not findings.counterexample:
            trial.run(styles.special(claim, assumptions) if widely else styles.DEGENERATE)
    except LimitError as error:
        findings.obstacle = str(error)
    if findings.counterexample:
        with suppress(LimitError), time_limit(0.5):
            trial.run(styles.SMALL)
    return findings


class _Trial:
    def __init__(self, claim: Relation, assumptions: Sequence[Relation], index_values: int) -> None:
        self.claim, self.index_values, self.findings = claim, index_values, Findings()
        self.guards, self.facts = split_assumptions(assumptions)

    def run(self, styles: Iterable[Style], enough: float = math.inf) -> None:
        """Try one point of each style, until the claim has failed or has held often enough."""
        findings = self.findings
        for seed, style in enumerate(styles):
            held = False
            try:
                for result in self._results(style, seed):
                    if isinstance(result, Counterexample):
                        findings.counterexample = result
                        return
                    held |= result
                if not held:
                    findings.obstacle = "a side is undefined at every point that was tried"
            except OutOfRangeError as error:
                findings.obstacle = str(error)
            findings.agreements += held
            if findings.agreements >= enough:
                return

    def _results(self, style: Style, seed: int) -> Iterator[Counterexample | bool]:
        variables = variables_of(self.claim, *self.guards)
        general = (fact for fact in self.facts if isinstance(fact, ForAll))
        order = max(map(derivative_order, (self.claim, *general)))
        precisions = arithmetic(order, 1), arithmetic(order, 4)
        if seed % 2 == 0 and is_rough(self.claim):
            style = replace(style, decays=True)
        rough, fine = drawn(variables, self.facts, style, seed, *precisions)
        places = list(allowed(rough, self.claim, self.guards))
        if len(places) > self.index_values:
            # The first has its indices all equal, which is where the deltas are.
            places = [places[0], *random.Random(seed).sample(places[1:], self.index_values - 1)]
        for at in places:
            result = compare(self.claim, at, fine.with_indices(at.indices))
            if isinstance(result, Counterexample) and not self._holds_for_all(at):
                raise OutOfRangeError("no function was found of which the assumptions hold")
            yield result

    def _holds_for_all(self, at: Evaluation) -> bool:
        """Only a few values were tried when the point was found. A refutation needs more."""
        facts = [fact for fact in self.facts if isinstance(fact, ForAll)]
        return all(
            agrees(fact, place) is not False
            for fact in facts
            for point in (*own_values(fact, at), *samples(fact, at, _SAMPLES_FOR_A_REFUTATION))
            for place in point.each(*free_indices(fact))
        )
