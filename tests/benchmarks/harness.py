"""Time our estimators beside their peers, at equal accuracy."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from statistics import geometric_mean, median

import numpy as np

TOLERANCES = [10 ** (-half_decades / 2) for half_decades in range(2, 25)]
# A peer this much slower than another, and still short of the objective, cannot be the fastest.
HOPELESS = 1.5
# Thread pools spin for a while after a job, on the cores that the next contestant needs.
SETTLE_SECONDS = 0.2


@dataclass
class Row:
    """One line of the table: our seconds, and each peer's (None if it never got there)."""

    group: str
    name: str
    ours: float
    peers: dict[str, float | None]
    note: str = ""

    @property
    def speedup(self):
        return min(filter(None, self.peers.values()), default=float("nan")) / self.ours

    def cells(self, peers):
        return [
            *map(milliseconds, [self.ours, *map(self.peers.get, peers)]),
            f"{self.speedup:.1f}x",
            self.note,
        ]

    @staticmethod
    def table(rows):
        peers = list(dict.fromkeys(peer for row in rows for peer in row.peers))
        lines = [[rows[0].group, "ours", *peers, "speed-up", "our excess"]]
        lines += [[row.name, *row.cells(peers)] for row in rows]
        speedups = [row.speedup for row in rows if any(row.peers.values())]
        if len(speedups) > 1:
            mean = f"**{geometric_mean(speedups):.1f}x**"
            lines.append(["geometric mean", *[""] * (len(peers) + 1), mean, ""])
        return lines if any(row.note for row in rows) else [line[:-1] for line in lines]


@dataclass
class ProcessRow:
    """A whole script's seconds: with scikit-learn, and with ours and an empty or a warm cache."""

    group: str
    name: str
    theirs: float
    empty: float
    warm: float

    @staticmethod
    def table(rows):
        lines = [[rows[0].group, "scikit-learn", "warm cache", "ratio", "empty cache", "ratio"]]
        for row in rows:
            lines.append([row.name, milliseconds(row.theirs)])
            for ours in (row.warm, row.empty):
                lines[-1] += [milliseconds(ours), f"{ours / row.theirs:.2f}"]
        return lines


def milliseconds(time):
    return "–" if time is None else f"{1000 * time:,.{int(time < 0.1)}f}"


def seconds(job, budget=0.6):
    """The median time of a job that has already run once: 3 to 25 runs, or one long one."""
    time.sleep(SETTLE_SECONDS)
    times = [timed(job)[0]]
    while times[0] < 2 * budget and (len(times) < 3 or (sum(times) < budget and len(times) < 25)):
        times.append(timed(job)[0])
    return median(times)


def timed(job):
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result


@dataclass
class Workload:
    """A data set, and the estimators that race on it.

    `ours()` makes our estimator at its defaults, and `peers[name](tol)` makes a peer; list the
    likely winner first. `objective(model, X, y)` is what they all minimise. Each must come within
    `accuracy`, relatively, of the objective of `reference()`.
    """

    group: str
    name: str
    data: Callable
    ours: Callable
    peers: dict[str, Callable]
    objective: Callable
    reference: Callable
    accuracy: float
    time_predict: bool = False
    tolerances: list[float] = field(default_factory=lambda: TOLERANCES)

    def measure(self):
        X, y = self.data()
        best = self.objective(self.reference().fit(X, y), X, y)

        def excess(model):
            return (self.objective(model, X, y) - best) / abs(best)

        ours = self.ours().fit(X, y)
        our_excess = excess(ours)
        verdict = "" if our_excess <= self.accuracy else " (MISSED)"
        our_time = seconds(lambda: self.ours().fit(X, y))
        fit = Row(self.group, self.name, our_time, {}, f"{our_excess:.0e}{verdict}")
        fitted = {}
        for name, make in self.peers.items():
            to_beat = min(filter(None, fit.peers.values()), default=float("inf"))
            fitted[name], fit.peers[name] = self._race(make, X, y, excess, to_beat)
        yield fit
        if self.time_predict:
            peers = {name: seconds(lambda m=model: m.predict(X)) for name, model in fitted.items()}
            yield Row(f"{self.group} predict", self.name, seconds(lambda: ours.predict(X)), peers)

    def _race(self, make, X, y, excess, to_beat):
        """Fit a peer at the loosest tolerance that is accurate enough; return it and its time."""

        def fit(tol):
            return make(tol).fit(X, y)

        # Every other tolerance, and then the one that was skipped last.
        for position in range(0, len(self.tolerances), 2):
            tol = self.tolerances[position]
            elapsed, model = timed(partial(fit, tol))
            if position and excess(model) <= self.accuracy:
                looser = fit(self.tolerances[position - 1])
                if excess(looser) <= self.accuracy:
                    tol, model = self.tolerances[position - 1], looser
            if excess(model) <= self.accuracy:
                return model, seconds(partial(fit, tol))
            # The first fit may include an import, and a short one is mostly noise.
            is_hopeless = position and elapsed > HOPELESS * to_beat + 0.05
            if is_hopeless or 0 < getattr(model, "max_iter", 0) <= np.max(
                getattr(model, "n_iter_", 0)
            ):
                break
        return model, None
