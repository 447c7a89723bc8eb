"""The prover's answer to false claims. The evaluator has no part in that answer."""

import time
from itertools import islice
from typing import NamedTuple

from derivations.engine.algebra.prover import prove
from tests.campaign.witnesses import false_claims

SECONDS = 0.3  # most proofs take a tenth of this


class Result(NamedTuple):
    family: str
    text: str
    witness: str
    is_degenerate: bool
    is_proved: bool
    timed_out: bool


def tried(family, seed, count):
    results = []
    for false in islice(false_claims(family, seed), count):
        start = time.thread_time()
        is_proved = prove(false.claim, false.assumptions, seconds=SECONDS, searching=True)
        timed_out = time.thread_time() - start > SECONDS
        text = " if ".join(map(repr, (false.claim, *false.assumptions)))
        witness = str(false.witness)
        results.append(
            Result(family.__name__, text, witness, false.is_degenerate, is_proved, timed_out)
        )
    return results
