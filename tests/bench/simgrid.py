#!/usr/bin/env python3
"""Weak scaling of the real program on simulated ranks, one island on each (SimGrid's SMPI).

First it runs a search for real and records the processor time of every generation on every island.
Then it replays those times at each size, while the program's own loop, migration, reductions and
checkpoint run over the simulated network. simgrid.c is that compute model. Other options go to
`evowatt fit`. Efficiency is the first size's time over each size's, and the script exits with 1 if
one is below --least. `computing` is the share of its time that the mean rank does not wait.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build-simgrid"
CORES = 16
PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="n" suffix="" radical="0-{last}" core="{cores}" speed="1Gf"
           bw="10Gbps" lat="2us" loopback_bw="40Gbps" loopback_lat="0.5us"/>
</platform>
"""


def build() -> None:
    subprocess.run(["cmake", "-S", ROOT, "-B", BUILD, "-GNinja", "-DEVOWATT_SIMGRID=ON"], check=True, stdout=sys.stderr)
    subprocess.run(["cmake", "--build", BUILD, "--target", "evowatt"], check=True, stdout=sys.stderr)


def launch(out: Path, islands: int, generations: int, search: list[str], model: dict[str, object]) -> None:
    folder = out.parent
    # Tracing on one rank gives all islands the same copy of the code, and warm caches.
    ranks = 1 if "OUT" in model else islands
    nodes = -(-ranks // CORES)
    (folder / "platform.xml").write_text(PLATFORM.format(last=nodes - 1, cores=CORES))
    (folder / "hosts").write_text("".join(f"n{node}:{CORES}\n" for node in range(nodes)))
    command = f"smpirun -np {ranks} -platform {folder}/platform.xml -hostfile {folder}/hosts".split()
    command += ["--log=root.thres:error", "--cfg=smpi/simulate-computation:no", f"--cfg=smpi/tmpdir:{folder}"]
    command += ["--cfg=smpi/allreduce:rdb", "--cfg=smpi/bcast:binomial_tree", str(BUILD / "evowatt"), "fit", *search]
    command += f"--islands {islands} --generations {generations} --out {out} --overwrite".split()
    # PMIX_RANK makes the program start MPI, as it would under a launcher.
    environment = {**os.environ, "PMIX_RANK": "0", **{f"EVOWATT_TRACE_{key}": str(model[key]) for key in model}}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr[-4000:])


def simulate(out: Path, islands: int, generations: int, search: list[str], model: dict[str, object]) -> Any:
    """Returns the run's summary."""
    if not (out / "summary.json").exists():
        launch(out, islands, generations, search, model)
    return json.loads((out / "summary.json").read_text())


def describe(records: npt.NDArray[np.float64], interval: int) -> None:
    seconds, generations = records[:, :, 0], records.shape[1]
    stretches = seconds[:, : generations // interval * interval].reshape(len(seconds), -1, interval).sum(axis=2)
    totals = seconds.sum(axis=1)
    low, high = 1e3 * np.percentile(seconds, [5, 95])
    print(
        f"Measured on {len(seconds)} islands x {generations} generations: {1e3 * seconds.mean():.3f} ms a generation"
        f" (5% to 95%: {low:.3f} to {high:.3f}), messages of up to {records[:, :, 1].max():.0f} bytes.\n"
        f"Deviation between islands: {(stretches.std(axis=0) / stretches.mean(axis=0)).mean():.1%} between two"
        f" exchanges, {totals.std() / totals.mean():.1%} over the whole run."
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--ranks", type=int, nargs="+", default=[16, 64, 256, 1024])
    parser.add_argument("--generations", type=int, default=2000, help="in each simulated run")
    parser.add_argument("--traced-islands", type=int, default=48)
    parser.add_argument("--traced-generations", type=int, default=1000)
    parser.add_argument("--kinds", type=int, default=1, help="island i is of kind i mod this: a network's species")
    parser.add_argument("--linger", type=int, default=1, help="replay each traced time this often, as in longer rounds")
    parser.add_argument("--keep", type=Path, help="a folder for the runs; those that are there are not made again")
    parser.add_argument("--least", type=float, default=0.9)
    given, options = parser.parse_known_args()
    search = [str(ROOT / "inputs" / "simulated_node.h5"), "--target", "node_w", "--exclude", "cpu_w,gpu_w", *options]
    build()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        trace = folder / "trace"
        model: dict[str, object] = {"GENERATIONS": given.traced_generations, "KINDS": given.kinds}
        size = given.traced_islands, given.traced_generations
        traced = simulate(folder / "traced", *size, search, {**model, "OUT": trace})
        records = np.fromfile(trace).reshape(-1, given.traced_generations, 2)
        describe(records, traced["settings"]["migration-interval"])
        records.repeat(given.linger, axis=1).tofile(folder / "replay")
        model |= {"IN": folder / "replay", "GENERATIONS": given.traced_generations * given.linger}

        print("\nSimulated. The checkpoint at the end is counted as if it came once in ten minutes.")
        print("ranks  nodes  search s  checkpoint s  efficiency  computing")
        first_s, worst = 0.0, 1.0
        for ranks in given.ranks:
            out = folder / f"replayed-{ranks}x{given.generations}x{given.linger}"
            summary = simulate(out, ranks, given.generations, search, model)
            times = summary["timings"]
            search_s = times["searching_s"] - times["io_s"]
            total_s = search_s * (1 + times["io_s"] / summary["settings"]["checkpoint-every"])
            first_s = first_s or total_s
            worst = min(worst, first_s / total_s)
            print(f"{ranks:5}  {summary['layout']['nodes']:5}  {search_s:8.3f}  {times['io_s']:12.3f}", end="")
            print(f"  {first_s / total_s:10.1%}  {times['computing_s'] / total_s:9.1%}", flush=True)
    return int(worst < given.least)


if __name__ == "__main__":
    sys.exit(main())
