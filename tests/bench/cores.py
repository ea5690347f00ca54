#!/usr/bin/env python3
"""Measures scaling from one core to two, as ranks and as threads, and what a checkpoint costs.

Each figure is from the fastest of a few runs, taken in turn. Other options go to `evowatt fit`.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEFAULT_INTERVAL_S = 600


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--program", default=ROOT / "build" / "evowatt")
    parser.add_argument("--islands", type=int, default=8, help="on one core")
    parser.add_argument("--generations", type=int, default=300)
    parser.add_argument("--repeats", type=int, default=2)
    given, options = parser.parse_known_args()
    search = [given.program, "fit", ROOT / "inputs" / "simulated_node.h5", "--target", "node_w"]
    search += ["--exclude", "cpu_w,gpu_w", "--generations", given.generations, "--overwrite", *options]
    environment = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    # Ranks, threads, and the factor on the islands.
    layouts = [(1, 1, 1), (2, 1, 1), (1, 2, 1), (2, 1, 2), (1, 2, 2)]
    times: dict[tuple[int, int, int], list[dict[str, float]]] = {layout: [] for layout in layouts}
    with tempfile.TemporaryDirectory() as out:
        for ranks, threads, factor in layouts * given.repeats:
            command = ["mpirun", "-np", ranks] if ranks > 1 else []
            command += [*search, "--threads", threads, "--islands", factor * given.islands, "--out", out]
            subprocess.run(list(map(str, command)), env=environment, capture_output=True, check=True)
            times[ranks, threads, factor].append(json.loads(Path(out, "summary.json").read_text())["timings"])

    seconds = {layout: min(run["searching_s"] for run in runs) for layout, runs in times.items()}
    print("ranks  threads  islands  seconds  efficiency")
    for (ranks, threads, factor), own_s in seconds.items():
        efficiency = seconds[1, 1, 1] * factor / (own_s * ranks * threads)
        print(f"{ranks:5}  {threads:7}  {factor * given.islands:7}  {own_s:7.2f}  {efficiency:10.1%}")
    writing_s, choosing_s = (min(run[key] for run in times[1, 1, 1]) for key in ("io_s", "choosing_s"))
    share = (writing_s + choosing_s) / DEFAULT_INTERVAL_S
    print(f"A checkpoint takes {writing_s:.3f} s and its model {choosing_s:.2f} s: {share:.3%} of ten minutes.")


if __name__ == "__main__":
    main()
