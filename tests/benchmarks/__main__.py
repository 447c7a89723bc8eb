"""Run the benchmarks: `python -m tests.benchmarks [WORD]...`, with the `benchmarks` extra.

Runs the groups that the words name, from each `*_workloads.py` here. Given other words, it runs
the workloads whose group and name hold every word.
"""

import os
import platform
import sys
import warnings
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

# These pin OpenBLAS to slower kernels, and it reads them when NumPy is first imported.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

PACKAGES = ("numpy", "scipy", "numba", "scikit-learn", "scikit-learn-intelex", "glum", "skglm")


def workloads(words):
    paths = sorted(Path(__file__).parent.glob("*_workloads.py"))
    found = [
        each for path in paths for each in import_module(f"{__package__}.{path.stem}").WORKLOADS
    ]
    if words and set(words) <= {each.group for each in found}:
        return [each for each in found if each.group in words]
    return [
        each
        for each in found
        if all(word.lower() in f"{each.group} {each.name}".lower() for word in words)
    ]


def table(rows):
    head, *body = rows[0].table(rows)
    rule = ["---"] + ["---:"] * (len(head) - 1)
    return "\n".join(f"| {' | '.join(line)} |" for line in [head, rule, *body])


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
    # Repeated fits soon earn their machine code. No timed fit should be the one that compiles it.
    import_module("numerics.codegen").Loop.has_earned = lambda *_, **__: True
    groups = {}
    for workload in workloads(words):
        for row in workload.measure():
            print(" | ".join([row.group, *row.table([row])[1]]), file=sys.stderr)
            groups.setdefault(row.group, []).append(row)
    if not groups:
        sys.exit(f"No workload matches {' '.join(words)!r}.")
    for rows in groups.values():
        print(table(rows), end="\n\n")
    print("Median milliseconds. A dash: not run, or still short of the objective when another peer")
    print("had long finished. Excess: our objective over the best one, relatively.")
    print(hardware())


main(sys.argv[1:])
