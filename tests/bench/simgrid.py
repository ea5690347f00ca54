"""Weak scaling of the real program on simulated ranks, one island on each (SimGrid's SMPI).

First it runs a search for real and records the processor time of every generation on every island.
Then it replays those times at each size, while the program's own loop, migration, reductions and
checkpoint run over the simulated network. simgrid.c is that compute model. Other options go to
`evowatt fit`. Exits with 1 if an efficiency is below --least.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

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


def simulate(folder: Path, ranks: int, generations: int, search: list[str], model: dict[str, object]) -> Path:
    nodes = -(-ranks // CORES)
    (folder / "platform.xml").write_text(PLATFORM.format(last=nodes - 1, cores=CORES))
    (folder / "hosts").write_text("".join(f"n{node}:{CORES}\n" for node in range(nodes)))
    out = folder / f"{'traced' if 'OUT' in model else 'replayed'}-{ranks}"
    command = f"smpirun -np {ranks} -platform {folder}/platform.xml -hostfile {folder}/hosts".split()
    command += ["--log=root.thres:error", "--cfg=smpi/simulate-computation:no", f"--cfg=smpi/tmpdir:{folder}"]
    command += ["--cfg=smpi/allreduce:rdb", "--cfg=smpi/bcast:binomial_tree", str(BUILD / "evowatt"), "fit", *search]
    command += f"--islands {ranks} --generations {generations} --out {out} --overwrite".split()
    # PMIX_RANK makes the program start MPI, as it would under a launcher.
    environment = {**os.environ, "PMIX_RANK": "0", **{f"EVOWATT_TRACE_{key}": str(model[key]) for key in model}}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr[-4000:])
    return out


def describe(trace: Path, generations: int, interval: int) -> float:
    """Prints the trace's spread, and returns the mean time of a generation."""
    records = np.fromfile(trace).reshape(-1, generations, 2)
    seconds = records[:, :, 0]
    stretches = seconds[:, : generations // interval * interval].reshape(len(seconds), -1, interval).sum(axis=2)
    totals = seconds.sum(axis=1)
    low, high = 1e3 * np.percentile(seconds, [5, 95])
    print(
        f"Measured on {len(seconds)} islands x {generations} generations: {1e3 * seconds.mean():.3f} ms a generation"
        f" (5% to 95%: {low:.3f} to {high:.3f}), messages of up to {records[:, :, 1].max():.0f} bytes.\n"
        f"Deviation between islands: {(stretches.std(axis=0) / stretches.mean(axis=0)).mean():.1%} between two"
        f" exchanges, {totals.std() / totals.mean():.1%} over the whole run."
    )
    return float(seconds.mean())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--ranks", type=int, nargs="+", default=[16, 64, 256, 1024])
    parser.add_argument("--generations", type=int, default=2000, help="in each simulated run")
    parser.add_argument("--traced-islands", type=int, default=32)
    parser.add_argument("--traced-generations", type=int, default=1000)
    parser.add_argument("--kinds", type=int, default=1, help="island i is of kind i mod this: a network's species")
    parser.add_argument("--keep", type=Path, help="a folder for the runs; a trace that is there is used again")
    parser.add_argument("--least", type=float, default=0.9)
    given, options = parser.parse_known_args()
    search = [str(ROOT / "inputs" / "simulated_node.h5"), "--target", "node_w", "--exclude", "cpu_w,gpu_w", *options]
    build()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        trace, traced = folder / "trace", folder / f"traced-{given.traced_islands}" / "summary.json"
        model: dict[str, object] = {"GENERATIONS": given.traced_generations, "KINDS": given.kinds}
        if not traced.exists():
            trace.unlink(missing_ok=True)
            simulate(folder, given.traced_islands, given.traced_generations, search, {**model, "OUT": trace})
        interval = json.loads(traced.read_text())["settings"]["migration-interval"]
        ideal_s = given.generations * describe(trace, given.traced_generations, interval)

        print("\nSimulated. Efficiency is against the first size, and against ranks that never wait.")
        print("ranks  nodes  seconds  efficiency  against no waiting")
        first_s, worst = 0.0, 1.0
        for ranks in given.ranks:
            out = simulate(folder, ranks, given.generations, search, {**model, "IN": trace})
            summary = json.loads((out / "summary.json").read_text())
            seconds = summary["timings"]["searching_s"]
            first_s = first_s or seconds
            worst = min(worst, first_s / seconds)
            nodes = summary["layout"]["nodes"]
            print(
                f"{ranks:5}  {nodes:5}  {seconds:7.3f}  {first_s / seconds:10.1%}  {ideal_s / seconds:18.1%}",
                flush=True,
            )
    return int(worst < given.least)


if __name__ == "__main__":
    sys.exit(main())
