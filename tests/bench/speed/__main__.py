"""Times every command, method and interface on fresh simulated inputs, beside its peers, and ranks the gaps.

    python tests/bench/speed [CASE...] [--shapes ROWSxINPUTSxWORKLOADS...] [--huge]

Needs GNU time, pyoperon and scikit-learn. Exits with 1 if a search overruns its --time or ends far above the noise,
or if a cost grows faster than 12 times for ten times the input. docs/performance.md gives the method.
"""

import argparse
import itertools
import math
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cases import CASES, HUGE_TABLES, ON_TABLES, Bench, Result, shapes
from running import Runner
from simulated import Shape

Measured = list[tuple[Shape, Result]]
TARGET_RATIOS = {"speed": 2, "error": 1}
GAPS_SHOWN = 12


def describe(shape: Shape, result: Result) -> str:
    versus = f"{result.ratio:6.2f} x {result.peer:7}" if result.ratio else " " * 16
    cost = f"{result.seconds:9.3g} s {result.megabytes:6.0f} MB"
    return f"{result.name:28}{shape!s:>16} {cost} {versus} {result.note}".rstrip()


def growth_faults(measured: Measured) -> Iterator[str]:
    """Compares each result with those on a table that has only more rows, or only more inputs."""
    for (small, before), (large, after) in itertools.permutations(measured, 2):
        factors = sorted([large.rows / max(small.rows, 1), large.inputs / max(small.inputs, 1)])
        alike = (before.name, before.peer, small.workloads) == (after.name, after.peer, large.workloads)
        if not alike or factors[0] != 1 or factors[1] < 10:
            continue
        allowed = 12 ** math.log10(factors[1])
        for what, grown in (("time", after.seconds / before.seconds), ("memory", after.megabytes / before.megabytes)):
            if grown > allowed:
                yield f"{after.name}, {small} to {large}: {what} grows {grown:.1f} times, above {allowed:.0f}"


def print_gaps(measured: Measured, start_s: float) -> None:
    """A run that is mostly evowatt starting has reached its limit, since the peers' start is not counted."""
    for measure, target in TARGET_RATIOS.items():
        gaps = [
            (result.ratio, describe(shape, result))
            for shape, result in measured
            if result.measure == measure and result.ratio and result.ratio < target
            if not start_s / 2 < result.seconds < 2 * start_s
        ]
        print(f"\n{len(gaps)} below {target} times the peer, by {measure}{':' if gaps else ''}")
        for _, line in sorted(gaps)[:GAPS_SHOWN]:
            print(line)


def main() -> None:
    by_name = {case.__name__: case for case in CASES}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"some of {', '.join(by_name)} (all)")
    parser.add_argument("--shapes", nargs="+", help="in place of each case's own")
    parser.add_argument("--huge", action="store_true", help="add two tables that need 16 GB of memory and 20 of disk")
    parser.add_argument("--time", type=float, default=2, help="the seconds of each search (2)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--build", type=Path, default=Path("build"))
    options = parser.parse_args()
    if unknown := set(options.cases) - set(by_name):
        parser.error(f"no case is called {', '.join(unknown)}")
    plan = {
        case: shapes(*options.shapes)
        if options.shapes
        else CASES[case] + HUGE_TABLES * (options.huge and case in ON_TABLES)
        for case in map(by_name.__getitem__, options.cases or by_name)
    }

    measured: Measured = []
    for shape in dict.fromkeys(itertools.chain(*plan.values())):
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(Runner(options.build, Path(folder), options.repeats), shape, options.seed, options.time)
            start_s = bench.run.evowatt("--version").cpu_s
            for result in itertools.chain(*(case(bench) for case in plan if shape in plan[case])):
                measured.append((shape, result))
                print(describe(shape, result), flush=True)
    print_gaps(measured, start_s)
    faults = [f"{result.name}, {shape}: {fault}" for shape, result in measured for fault in result.faults]
    faults += growth_faults(measured)
    print(f"\n{len(faults)} faults", *faults, sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
