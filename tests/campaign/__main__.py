"""Put false claims to the prover alone: `python -m tests.campaign [COUNT] [--seed SEED]`."""

import argparse
import gc
import sys
from concurrent.futures import ProcessPoolExecutor

from tests.campaign.families import FAMILIES, slips
from tests.campaign.trial import tried

# In thousandths. A search is slow to give up, so the families that need none are drawn most.
SHARES = {"guarded_zeros": 220, "spikes": 150, "laws": 90, "singular_slopes": 40, "assumed": 40}
SHARES |= {"empty_ranges": 25, "signs": 20}
OTHER_SHARE = 5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=100_000)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--only", nargs="+", metavar="FAMILY", help="so many of each of these")
    options = parser.parse_args()
    counts = _counts(options.count, options.only)
    totals = [0] * 4
    print(f"{'':18}{'false':>8}{'degenerate':>12}{'timed out':>11}{'proved':>8}")
    # Proving fills caches and makes little garbage, so each family gets a process of its own.
    with ProcessPoolExecutor(
        options.workers, initializer=gc.set_threshold, initargs=(10**6,), max_tasks_per_child=1
    ) as pool:
        for results in _batches(pool, counts, options):
            rows = ((1, each.is_degenerate, each.timed_out, each.is_proved) for each in results)
            sums = list(map(sum, zip(*rows, strict=True)))
            totals = list(map(sum, zip(totals, sums, strict=True)))
            _print_row(results[0].family, sums)
            for result in (result for result in results if result.is_proved):
                print(f"  PROVED {result.text}\n  but {result.witness}", flush=True)
    _print_row("in all", totals)
    return bool(totals[-1])


def _counts(count, only):
    if only:
        return {family: count for family in FAMILIES if family.__name__ in only}
    shares = {family: SHARES.get(family.__name__, OTHER_SHARE) for family in FAMILIES}
    counts = {family: max(1, count * share // 1000) for family, share in shares.items()}
    return {family: count for family, count in counts.items() if family != slips}


def _batches(pool, counts, options):
    """Each family's results. Some run out of new claims, so `slips` makes up the number."""
    left = options.count
    for results in pool.map(tried, counts, [options.seed] * len(counts), counts.values()):
        left -= len(results)
        yield results
    if not options.only and left > 0:
        yield pool.submit(tried, slips, options.seed, left).result()


def _print_row(name, sums):
    print("{:18}{:8}{:12}{:11}{:8}".format(name, *sums), flush=True)


if __name__ == "__main__":
    sys.exit(main())
