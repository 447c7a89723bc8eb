"""Run the benchmarks: `python -m tests.benchmarks [WORD]...`, with the `benchmarks` extra.

Runs the workloads whose group and name hold every WORD, from each `*_workloads.py` here.
"""

import os
import platform
import sys
import warnings
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

# These pin OpenBLAS to slower kernels, and it reads them when NumPy is first imported.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

PACKAGES = ("numpy", "scipy", "numba", "scikit-learn", "scikit-learn-intelex", "glum")


def workloads(words):
    for path in sorted(Path(__file__).parent.glob("*_workloads.py")):
        for workload in import_module(f"{__package__}.{path.stem}").WORKLOADS:
            if all(word.lower() in f"{workload.group} {workload.name}".lower() for word in words):
                yield workload


def table(group, rows):
    peers = list(dict.fromkeys(peer for row in rows for peer in row.peers))
    lines = [
        [group, "ours", *peers, "speed-up", "our excess"],
        ["---"] + ["---:"] * (len(peers) + 3),
    ]
    for row in rows:
        times = [row.ours, *map(row.peers.get, peers)]
        cells = ["–" if time is None else f"{1000 * time:,.1f}" for time in times]
        lines.append([row.name, *cells, f"{row.speedup:.1f}x", row.note])
    speedups = [row.speedup for row in rows if any(row.peers.values())]
    if speedups:
        mean = f"**{geometric_mean(speedups):.1f}x**"
        lines.append(["geometric mean", *[""] * (len(peers) + 1), mean, ""])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def hardware():
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.split(": ")[1] for line in lines if line.startswith("model name"))
    packages = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    processor = next(models, platform.processor())
    return f"{processor}, {os.cpu_count()} cores; Python {platform.python_version()}, {packages}."


def main(words):
    # Peers warn at the loose tolerances that the search begins with.
    warnings.simplefilter("ignore")
    groups = {}
    for workload in workloads(words):
        for row in workload.measure():
            print(f"{row.group}, {row.name}: {row.speedup:.1f}x", file=sys.stderr)
            groups.setdefault(row.group, []).append(row)
    if not groups:
        sys.exit(f"No workload matches {' '.join(words)!r}.")
    for group, rows in groups.items():
        print(table(group, rows), end="\n\n")
    print("Median milliseconds. A dash: not run, or still short of the objective when another peer")
    print("had long finished. Excess: our objective over the best one, relatively.")
    print(hardware())


main(sys.argv[1:])
