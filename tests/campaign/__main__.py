"""Put false claims to the prover alone: `python -m tests.campaign [COUNT] [--seed SEED]`."""

import argparse
import gc
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import count

from tests.campaign.families import FAMILIES
from tests.campaign.trial import tried

# A search for a sign is slow to give up, so the other families are drawn more often.
SHARES = {"laws": 150, "slips": 200, "guarded_zeros": 200, "spikes": 150, "singular_slopes": 60}
SHARES |= {"empty_ranges": 50, "signs": 50, "assumed": 80, "for_all_values": 8}
OTHER_SHARE = 15


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=100_000)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--only", nargs="+", metavar="FAMILY")
    options = parser.parse_args()
    families = [each for each in FAMILIES if each.__name__ in (options.only or [each.__name__])]
    shares = [SHARES.get(family.__name__, OTHER_SHARE) for family in families]
    results = {}
    with ProcessPoolExecutor(
        options.workers, initializer=gc.set_threshold, initargs=(10**6,)
    ) as pool:
        for turn in count():
            seeds = [f"{options.seed} {turn}"] * len(families)
            for batch in pool.map(tried, families, seeds, shares):
                for result in batch:
                    # A claim that is drawn twice counts once.
                    if len(results) < options.count and result.text not in results:
                        results[result.text] = result
                        if result.is_proved:
                            print(f"PROVED  {result.text}\n  but {result.witness}", flush=True)
            if len(results) == options.count:
                break
    print(f"{'':16}{'false':>8}{'degenerate':>12}{'timed out':>11}{'proved':>8}")
    for name in [*Counter(result.family for result in results.values()), "in all"]:
        rows = [result for result in results.values() if name in (result.family, "in all")]
        columns = zip(*((r.is_degenerate, r.timed_out, r.is_proved) for r in rows), strict=True)
        print("{:16}{:8}{:12}{:11}{:8}".format(name, len(rows), *map(sum, columns)))
    return any(result.is_proved for result in results.values())


if __name__ == "__main__":
    sys.exit(main())
